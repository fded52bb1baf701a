package trial

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/fix/remedy"
	"github.com/whyopt/whyopt/internal/fix/timing"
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
	// confirmed is set once it has been timed afresh, as a winner.
	confirmed bool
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

func burdenOf(changes []*remedy.Change) (sum int) {
	for _, change := range changes {
		sum += change.Burden()
	}
	return sum
}

func (c *candidate) group() string { return c.changes[0].Group }
func (c *candidate) isIdea() bool  { return len(c.changes) == 1 && c.changes[0].IsIdea }

// resembles holds between levers that do much the same, as two allocators or two kinds of LTO do.
func (c *candidate) resembles(other *candidate) bool {
	return c.changes[0].Because != "" && c.changes[0].Because == other.changes[0].Because && c.group() == other.group()
}

func (c *candidate) rounds() bool {
	return slices.ContainsFunc(c.changes, func(change *remedy.Change) bool { return change.Rounds })
}

// A lab does what a search asks, or nothing once its time is up.
type lab interface {
	// applies reports whether changes can be made together.
	applies(changes []*remedy.Change) bool
	// building guesses how long the build of changes takes.
	building(changes []*remedy.Change) time.Duration
	// examine builds candidates side by side, and notes all their evidence but their speed.
	examine(batch []*candidate)
	// time runs a candidate alone. It notes any change in the output, and may then fail.
	time(c *candidate) (cost float64, ok bool)
	// settled hears of a candidate whose timing is over for now.
	settled(c *candidate)
	// isUnstable reports whether the baseline's output has been seen to vary.
	isUnstable() bool
	left() time.Duration
}

// A search finds the simplest set of changes that gains most. It decides; its lab does the work.
type search struct {
	lab
	baseline *candidate
	// all holds the candidates in the order in which they were proposed.
	all []*candidate
	// width is the size of a batch, and mostPairs, if set, limits a race.
	width, mostPairs int
	// whole is the time that it had at first, and running how long a run takes.
	whole, running time.Duration
}

const (
	longestChain = 4
	mostCombined = 6
	// decisive is the speed-up after which a long shot at the same code is not worth its time.
	decisive, longShot = 1.5, 0.15
	// clearlyBetter is the factor by which a candidate must beat one that is simpler, or had more promise.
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

func (s *search) those(holds func(*candidate) bool) []*candidate {
	return slices.DeleteFunc(slices.Clone(s.all), func(c *candidate) bool { return !holds(c) })
}

// run returns the winner, or nil if nothing gains. Time that is kept for choosing among the gains,
// and then not needed, goes to the candidates that are left, and last to those that are undecided.
func (s *search) run() (winner *candidate) {
	s.whole = s.left()
	var weighed []*candidate
	isGain := func(c *candidate) bool { return s.status(c) == result.Measured }
	for first := true; ; first = false {
		if !s.explore(first) && !first && !s.decide(winner) {
			winner = s.confirm(winner)
			s.screen()
			s.polish(winner)
			return s.confirm(winner)
		}
		if gains := s.those(isGain); first || !slices.Equal(gains, weighed) {
			winner = s.choose(winner)
			weighed = s.those(isGain)
		}
	}
}

// choose puts the gains together, and cuts them down. former is the winner so far, or nil.
func (s *search) choose(former *candidate) *candidate {
	lead := s.best(s.all)
	if former != nil && lead != nil && lead.speed.Speedup < former.speed.Speedup*timing.LeastGain {
		lead = former
	}
	if lead = cmp.Or(s.combine(lead), lead); lead != nil && lead != former {
		lead = s.widen(s.shrink(s.simplify(lead)))
	}
	return s.confirm(lead)
}

// confirm times a winner afresh, or the next if it then fails: the best of many looks better than
// it is, so its figure must come from runs that did not choose it.
func (s *search) confirm(winner *candidate) *candidate {
	for ; winner != nil; winner = s.best(s.all) {
		if !winner.confirmed {
			fresh := map[*candidate][]float64{}
			// A small gain is slow to confirm, and what has not been tried may have a larger.
			canWait := func(e timing.Estimate) bool {
				return !secondLook(e) && e.Pairs >= firstPairs && len(s.nextBatch(s.left()-s.racing(1, finalPairs))) > 0
			}
			s.race(s.baseline, fresh, []*candidate{winner}, func(e timing.Estimate) bool { return secondLook(e) || canWait(e) }, 0)
			winner.confirmed = !canWait(timing.EstimateOf(fresh[winner]))
			ratios := fresh[winner]
			// Runs that were cut short say less than all of them together.
			if e := timing.EstimateOf(ratios); !secondLook(e) && (!e.Gains() || e.Pairs < winner.speed.Pairs) {
				ratios = append(ratios, winner.ratios...)
			}
			if e := timing.EstimateOf(ratios); e.Pairs >= min(winner.speed.Pairs, firstPairs) && e.IsTimed() {
				winner.speed, winner.ratios = e, ratios
			}
		}
		if s.status(winner) == result.Measured {
			break
		}
	}
	return winner
}

// polish spends what time is left on the winner's figure.
func (s *search) polish(winner *candidate) {
	if winner == nil {
		return
	}
	ratios := map[*candidate][]float64{winner: winner.ratios}
	s.race(s.baseline, ratios, []*candidate{winner}, finalLook, 0)
	if e := timing.EstimateOf(ratios[winner]); e.Pairs > winner.speed.Pairs {
		winner.ratios, winner.speed = ratios[winner], e
	}
}

// reserve returns the time to keep for choosing among the gains so far. Past the first round, that
// is only the winner's runs.
func (s *search) reserve(first bool) time.Duration {
	lead := s.best(s.all)
	if lead == nil || lead.confirmed && !first {
		return 0
	}
	need := s.racing(1, finalPairs)
	if changes, members := s.union(s.allies(lead)); first && len(members) > 1 {
		need += time.Duration(1+len(changes)) * (s.building(changes) + s.racing(1, 2*firstPairs))
	}
	return min(need, s.whole*2/5)
}

// explore tries the candidates by their promise for their cost, and those that each leads to. It
// reports whether there was room for any.
func (s *search) explore(first bool) (tried bool) {
	for ; ; tried = true {
		reserve := s.reserve(first)
		batch := s.nextBatch(s.left() - reserve)
		if len(batch) == 0 {
			return tried
		}
		s.examine(batch)
		s.measure(batch, glance, reserve)
		// What may be the best so far is timed on before the next build, but must not take the time of
		// all the others. A lesser gain need not be sure to be tried together with it.
		lead := s.best(s.all)
		ahead := slices.DeleteFunc(slices.Clone(batch), func(c *candidate) bool { return lead != nil && c.speed.Speedup <= lead.speed.Speedup })
		s.measure(ahead, firstLook, max(reserve, s.left()-s.whole/6))
		for _, c := range batch {
			if !c.examined {
				return tried
			}
			s.settled(c)
			s.follow(c)
		}
	}
}

// screen spends time that is too short for timing on whether candidates build, take effect and do the same.
func (s *search) screen() {
	for _, c := range s.ranked() {
		if s.building(c.changes)+s.running < s.left() {
			s.examine([]*candidate{c})
			s.settled(c)
		}
	}
}

// undecided returns the candidates for which more runs might change the answer.
func (s *search) undecided(winner *candidate) []*candidate {
	isSmallBeside := func(c *candidate) bool {
		return winner != nil && winner.speed.Low > decisive && c.speed.High < decisive
	}
	return s.those(func(c *candidate) bool {
		if c.isIdea() { // the user has asked, and a loss is an answer too
			return c.isWorthTiming(s.isUnstable()) && c.isSound(s.isUnstable()) && c.speed.Outcome() == timing.Inconclusive
		}
		return c.isOpen(s.isUnstable()) && !isSmallBeside(c) && (!c.combined || winner == nil || c.speed.Speedup > winner.speed.Speedup*timing.LeastGain)
	})
}

// decide times further the undecided candidates, first those that promise. It reports whether there was room.
func (s *search) decide(winner *candidate) bool {
	open := slices.DeleteFunc(s.undecided(winner), func(c *candidate) bool { return s.mostPairs > 0 && len(c.ratios) >= s.mostPairs })
	if promising := slices.DeleteFunc(slices.Clone(open), func(c *candidate) bool { return !isPromising(c.speed) && !c.isIdea() }); len(promising) > 0 {
		open = promising
	}
	pairs := func() (sum int) {
		for _, c := range open {
			sum += len(c.ratios)
		}
		return sum
	}
	before := pairs()
	isDone := isSettled
	if slices.ContainsFunc(open, (*candidate).isIdea) {
		isDone = timing.Estimate.IsDecided
	}
	s.measure(open, isDone, max(s.left()-max(s.whole/6, s.racing(len(open), 2)), 0))
	for _, c := range open {
		if !c.isOpen(s.isUnstable()) && pairs() > before {
			s.settled(c)
		}
	}
	return pairs() > before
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
		if fallback := c.changes[last].Fallback; fallback != nil && c.untested == "" {
			add(append(slices.Clone(c.changes[:last]), fallback), c.promise)
		}
		return
	}
	if !c.flipped || len(c.changes) == longestChain {
		return
	}
	// What is left to gain is the less, the more has been gained.
	promise := 0.9 * c.promise / max(c.speed.Speedup, 1)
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

// best returns the fastest measured candidate, or nil. Of two that are close, it takes the simpler,
// and then the one that the report has more faith in.
func (s *search) best(among []*candidate) *candidate {
	return fastest(slices.DeleteFunc(slices.Clone(among), func(c *candidate) bool { return s.status(c) != result.Measured }))
}

func fastest(among []*candidate) (best *candidate) {
	slices.SortStableFunc(among, func(a, b *candidate) int {
		return cmp.Or(burdenOf(a.changes)-burdenOf(b.changes), cmp.Compare(b.promise, a.promise))
	})
	for _, c := range among {
		if best == nil || c.speed.Speedup > best.speed.Speedup*clearlyBetter || c.speed.Low > best.speed.High {
			best = c
		}
	}
	return best
}
