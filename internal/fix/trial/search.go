package trial

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/fix/remedy"
)

// A candidate is the program with some changes made. The baseline has none.
type candidate struct {
	changes []*remedy.Change
	// promise is a guess at the part of the program's time that it saves.
	promise float64
	// parent is the candidate that this one goes on from or stands in for, if any.
	parent *candidate
	// combined is set if it was put together, or cut down, from others.
	combined bool
	evidence
	// revealed holds the changes for the blockers that show once these changes are made.
	revealed []*remedy.Change
}

func keyOf(changes []*remedy.Change) string {
	keys := make([]string, len(changes))
	for i, change := range changes {
		keys[i] = change.Key
	}
	slices.Sort(keys)
	return strings.Join(keys, "\n")
}

func (c *candidate) group() string { return c.changes[0].Group }

// A lab does what a search asks, or nothing once its time is up.
type lab interface {
	// applies reports whether changes can be made together.
	applies(changes []*remedy.Change) bool
	// examine builds candidates side by side, and notes all their evidence but their speed.
	examine(batch []*candidate)
	// time runs a candidate alone. It notes any change in the output, and may then fail.
	time(c *candidate) (spent time.Duration, ok bool)
	// settled hears of a candidate whose first trial is over.
	settled(c *candidate)
	// isUnstable reports whether the baseline's output has been seen to vary.
	isUnstable() bool
	left() time.Duration
}

// A search finds the least set of changes that gains most. It decides; its lab does the work.
type search struct {
	lab
	baseline *candidate
	// all holds the candidates in the order in which they were proposed.
	all []*candidate
	// width is the size of a batch.
	width int
	// building is what the last batch took to examine for each candidate, and running how long a run takes.
	building, running time.Duration
}

const (
	longestChain = 4
	mostCombined = 6
	// decisive is the speed-up after which a long shot at the same code is not worth its time.
	decisive, longShot = 1.5, 0.15
	// clearlyBetter is the factor by which a later candidate must beat one that had more promise.
	clearlyBetter = 1.05
)

// propose returns the candidate that has those changes, which it adds if it is new. Promises add up.
func (s *search) propose(c candidate) *candidate {
	key := keyOf(c.changes)
	if at := slices.IndexFunc(s.all, func(known *candidate) bool { return keyOf(known.changes) == key }); at >= 0 {
		s.all[at].promise += c.promise
		return s.all[at]
	}
	s.all = append(s.all, &c)
	return &c
}

func (s *search) status(c *candidate) result.Status {
	status, _ := c.judge(s.isUnstable())
	return status
}

// run returns the winner, or nil if nothing gains.
func (s *search) run() *candidate {
	s.explore()
	winner := s.best(s.all)
	if together := s.combine(winner); together != nil {
		winner = together
	}
	if winner != nil {
		winner = s.shrink(winner)
	}
	// The best of many looks better than it is, so its figure comes from runs that did not choose it.
	for ; winner != nil; winner = s.best(s.all) {
		if again := s.race(s.baseline, []*candidate{winner}, finalRace, 0)[0]; again.pairs >= min(winner.speed.pairs, finalRace.least) {
			winner.speed = again
		}
		if s.status(winner) == result.Measured {
			break
		}
	}
	return winner
}

// explore tries the candidates one by one, best promise first, and those that each leads to.
func (s *search) explore() {
	whole := s.left()
	for first := true; ; first = false {
		reserve := time.Duration(0)
		if s.best(s.all) != nil {
			reserve = whole * 2 / 5
		}
		batch := s.nextBatch()
		for !first && len(batch) > 0 && !s.hasTimeFor(len(batch), reserve) {
			batch = batch[:len(batch)-1]
		}
		if len(batch) == 0 {
			return
		}
		s.prepare(batch...)
		timed := slices.DeleteFunc(slices.Clone(batch), func(c *candidate) bool { return !c.isWorthTiming(s.isUnstable()) })
		// On a noisy machine, one batch must not take the time of all the others.
		for i, speed := range s.race(s.baseline, timed, firstRace, max(reserve, s.left()-whole/8)) {
			timed[i].speed = speed
		}
		for _, c := range batch {
			if !c.examined {
				return
			}
			s.settled(c)
			s.follow(c)
		}
	}
}

// isSpared reports whether a candidate is a long shot at code for which a large gain is known.
func (s *search) isSpared(c *candidate) bool {
	return c.promise < longShot && slices.ContainsFunc(s.all, func(other *candidate) bool {
		return other.group() == c.group() && other.speed.low > decisive && s.status(other) == result.Measured
	})
}

func (s *search) nextBatch() []*candidate {
	waiting := slices.DeleteFunc(slices.Clone(s.all), func(c *candidate) bool { return c.examined || s.isSpared(c) })
	slices.SortStableFunc(waiting, func(a, b *candidate) int { return cmp.Compare(b.promise, a.promise) })
	width := s.width
	for width > 1 && s.cost(width, 2*firstRace.least) > s.left() {
		width--
	}
	return waiting[:min(len(waiting), width)]
}

// hasTimeFor reports whether so many candidates can be built and timed before the reserve is reached.
func (s *search) hasTimeFor(n int, reserve time.Duration) bool {
	return s.left() > reserve+time.Duration(n)*s.building+s.cost(n, leastPairs)
}

// prepare examines those of the candidates that have not been.
func (s *search) prepare(batch ...*candidate) {
	batch = slices.DeleteFunc(slices.Clone(batch), func(c *candidate) bool { return c.examined })
	if before := s.left(); len(batch) > 0 {
		s.examine(batch)
		s.building = (before - s.left()) / time.Duration(len(batch))
	}
}

// follow proposes what comes after a candidate: its fallback if it failed, or else the changes
// for the blockers that it has revealed.
func (s *search) follow(c *candidate) {
	last := len(c.changes) - 1
	add := func(changes []*remedy.Change, promise float64) {
		if s.applies(changes) {
			s.propose(candidate{changes: changes, promise: promise, parent: c})
		}
	}
	if !c.isSound(s.isUnstable()) {
		if fallback := c.changes[last].Fallback; fallback != nil {
			add(append(slices.Clone(c.changes[:last]), fallback), c.promise)
		}
		return
	}
	if !c.flipped || len(c.changes) == longestChain {
		return
	}
	// What is left to gain is the less, the more has been gained.
	promise := 0.9 * c.promise / max(c.speed.speedup, 1)
	for _, next := range c.revealed {
		if !hasKey(c.changes, next.Key) {
			add(append(slices.Clone(c.changes), next), promise)
			promise *= 0.7
		}
	}
}

func hasKey(changes []*remedy.Change, key string) bool {
	return slices.ContainsFunc(changes, func(change *remedy.Change) bool { return change.Key == key })
}

// best returns the fastest measured candidate, or nil. Of two that are close, it takes the one
// with fewer changes, and then the one that the report has more faith in.
func (s *search) best(among []*candidate) *candidate {
	return fastest(slices.DeleteFunc(slices.Clone(among), func(c *candidate) bool { return s.status(c) != result.Measured }))
}

func fastest(among []*candidate) (best *candidate) {
	slices.SortStableFunc(among, func(a, b *candidate) int {
		return cmp.Or(len(a.changes)-len(b.changes), cmp.Compare(b.promise, a.promise))
	})
	for _, c := range among {
		if best == nil || c.speed.speedup > best.speed.speedup*clearlyBetter {
			best = c
		}
	}
	return best
}
