package trial

import (
	"slices"
	"time"

	"github.com/whyopt/whyopt/internal/fix/timing"
)

// A goal reports whether a rival has been timed enough.
type goal func(timing.Estimate) bool

// isPromising reports whether an estimate points to a gain, however unsure.
func isPromising(e timing.Estimate) bool { return e.Speedup >= timing.LeastGain }

// isSettled holds once more runs would not change whether there is a gain.
func isSettled(e timing.Estimate) bool {
	return e.CannotGain() || e.IsDecided() && (e.Pairs >= firstPairs || e.IsWithin(1.1))
}

// The numbers of pairs that a rival gets at first, and a winner at least.
const firstPairs, finalPairs = 5, 9

// glance is all that a rival gets for now, if it seems to gain nothing.
func glance(e timing.Estimate) bool { return e.Pairs >= firstPairs || e.Speedup < 1 || isSettled(e) }

// firstLook gives up on what does not promise a gain, until all else has been tried.
func firstLook(e timing.Estimate) bool {
	return isSettled(e) || e.Speedup < 1 || e.Pairs >= firstPairs && !isPromising(e)
}

// closeLook asks whether a rival keeps up with the reference.
func closeLook(e timing.Estimate) bool {
	const most = 15
	return e.Pairs >= most || e.Pairs >= firstPairs && (e.High*timing.LeastGain < 1 || e.Low*timing.LeastGain > 1 || e.IsWithin(1.015))
}

// secondLook asks whether a winner's gain holds in runs that did not choose it.
func secondLook(e timing.Estimate) bool {
	return finalLook(e) || e.Pairs >= firstPairs && e.Gains() && e.IsDecided()
}

// finalLook gives the figure that is reported for the winner.
func finalLook(e timing.Estimate) bool {
	const usual = 25
	isPrecise := e.IsWithin(1.02) || e.Low > decisive && e.IsWithin(1.08)
	return e.Pairs >= finalPairs && (e.CannotGain() || e.IsDecided() && isPrecise || e.Pairs >= usual && (e.Gains() || !isPromising(e)))
}

// racing guesses how long a race of so many rivals takes.
func (s *search) racing(rivals, rounds int) time.Duration {
	return s.running * time.Duration((rivals+1)*rounds)
}

// race times rivals against a reference, one run at a time, and adds to the ratios that each has. A
// round runs each once. Once there are intervals, it stops rather than use the time that is reserved.
func (s *search) race(reference *candidate, ratios map[*candidate][]float64, rivals []*candidate, isDone goal, reserve time.Duration) {
	running := slices.Clone(rivals)
	for order := timing.NewOrder(); ; {
		running = slices.DeleteFunc(running, func(c *candidate) bool {
			e := timing.EstimateOf(ratios[c])
			return e.IsTimed() && (isDone(e) || s.mostPairs > 0 && e.Pairs >= s.mostPairs || s.left() < reserve+s.racing(len(running), 1))
		})
		if len(running) == 0 {
			return
		}
		round := slices.Insert(slices.Clone(running), len(running)/2, reference)
		if order.Reverses() {
			slices.Reverse(round)
		}
		costs, before := map[*candidate]float64{}, s.left()
		for _, c := range round {
			if cost, ok := s.time(c); ok {
				costs[c] = cost
			}
		}
		s.running = (3*s.running + (before-s.left())/time.Duration(len(round))) / 4
		running = slices.DeleteFunc(running, func(c *candidate) bool { return costs[c] == 0 || costs[reference] == 0 })
		for _, c := range running {
			ratios[c] = append(ratios[c], costs[reference]/costs[c])
		}
	}
}

// measure times candidates further against the baseline.
func (s *search) measure(batch []*candidate, isDone goal, reserve time.Duration) {
	batch = slices.DeleteFunc(slices.Clone(batch), func(c *candidate) bool { return !c.isWorthTiming(s.isUnstable()) })
	ratios := map[*candidate][]float64{}
	for _, c := range batch {
		ratios[c] = c.ratios
	}
	// What differs in rounding is refuted anyway, and is timed only to show what a tolerance would buy.
	sound := slices.DeleteFunc(slices.Clone(batch), func(c *candidate) bool { return !c.isSound(s.isUnstable()) })
	s.race(s.baseline, ratios, batch, func(e timing.Estimate) bool { return isDone(e) || e.Pairs >= firstPairs }, reserve)
	s.race(s.baseline, ratios, slices.DeleteFunc(sound, func(c *candidate) bool { return len(ratios[c]) < timing.LeastPairs }), isDone, reserve)
	for _, c := range batch {
		if c.ratios = ratios[c]; len(c.ratios) >= timing.LeastPairs {
			c.speed = timing.EstimateOf(c.ratios)
		}
	}
}
