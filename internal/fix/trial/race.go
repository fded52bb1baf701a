package trial

import (
	"slices"
	"time"
)

// Rules say how many rounds a race has.
type rules struct {
	least, most int
	// isSettled reports whether a rival that has run the least rounds need run no more.
	isSettled func(estimate) bool
}

var (
	// firstRace asks whether there is a gain, and roughly how much.
	firstRace = rules{5, 12, func(e estimate) bool { return e.high < leastGain || e.isWithin(1.015) || e.gains() && e.isWithin(1.1) }}
	// closeRace asks whether a rival keeps up with the reference.
	closeRace = rules{5, 15, func(e estimate) bool { return e.high*leastGain < 1 || e.low*leastGain > 1 || e.isWithin(1.01) }}
	// finalRace gives the figure that is reported for the winner.
	finalRace = rules{9, 25, func(e estimate) bool { return e.isWithin(1.015) || e.low > decisive && e.isWithin(1.08) }}
)

// cost guesses how long a race of so many rivals takes.
func (s *search) cost(rivals, rounds int) time.Duration {
	return s.running * time.Duration((rivals+1)*rounds)
}

// race times rivals against a reference, one run at a time. A round runs each once, in an order
// that turns, so that drift in the machine's speed falls on all alike. Once there is an interval,
// it stops rather than use the time that is reserved.
func (s *search) race(reference *candidate, rivals []*candidate, rules rules, reserve time.Duration) []estimate {
	ratios := map[*candidate][]float64{}
	running := slices.Clone(rivals)
	for round := 0; round < rules.most && len(running) > 0; round++ {
		if round >= leastPairs && s.left() < reserve+s.cost(len(running), 1) {
			break
		}
		order := slices.Insert(slices.Clone(running), len(running)/2, reference)
		if round%2 == 1 {
			slices.Reverse(order)
		}
		times := map[*candidate]time.Duration{}
		for _, c := range order {
			if spent, ok := s.time(c); ok {
				times[c] = max(spent, time.Microsecond)
			}
		}
		running = slices.DeleteFunc(running, func(c *candidate) bool {
			if times[c] == 0 || times[reference] == 0 {
				return true
			}
			ratios[c] = append(ratios[c], float64(times[reference])/float64(times[c]))
			return round+1 >= rules.least && rules.isSettled(estimateOf(ratios[c]))
		})
	}
	estimates := make([]estimate, len(rivals))
	for i, c := range rivals {
		estimates[i] = estimateOf(ratios[c])
	}
	return estimates
}
