package trial

import (
	"cmp"
	"slices"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/fix/remedy"
	"github.com/whyopt/whyopt/internal/fix/timing"
)

// allies returns the best candidate of each group, fastest first. One that gains nothing for sure
// is among them, since small gains add up and a flag may pay only once a patch has cleared its way.
func (s *search) allies(lead *candidate) (allies []*candidate) {
	groups := map[string][]*candidate{}
	var order []string
	hasPatch := lead != nil && slices.ContainsFunc(lead.changes, func(change *remedy.Change) bool { return change.Edit != nil })
	for _, c := range s.all {
		isFlag := len(c.changes) == 1 && c.changes[0].Edit == nil && !c.changes[0].Trains
		stands := c.speed.IsTimed() && s.status(c) != result.Refuted
		if !c.combined && (stands && isPromising(c.speed) || isFlag && hasPatch && (stands || c.sameCode && c.changes[0].Blind)) {
			if groups[c.group()] == nil {
				order = append(order, c.group())
			}
			groups[c.group()] = append(groups[c.group()], c)
		}
	}
	for _, group := range order {
		allies = append(allies, cmp.Or(s.best(groups[group]), fastest(groups[group])))
	}
	slices.SortStableFunc(allies, func(a, b *candidate) int { return cmp.Compare(b.speed.Speedup, a.speed.Speedup) })
	return allies
}

// combine tries the allies together, and returns that candidate if it beats the lead, which may be nil.
func (s *search) combine(lead *candidate) *candidate {
	if s.isUnstable() {
		return nil
	}
	allies := s.allies(lead)
	together := s.unite(allies)
	if better := s.beats(together, lead); better != nil || together == nil {
		return better
	}
	// Some ally does harm in company: one whose gain was noise, or one that rounds differently.
	isDoubtful := func(c *candidate) bool {
		return c != lead && (s.status(c) != result.Measured || c.rounds() && !together.isSound(false))
	}
	if sure := s.unite(slices.DeleteFunc(allies, isDoubtful)); sure != together {
		return s.beats(sure, lead)
	}
	return nil
}

// beats times a union, which may be nil, and returns it if it is faster than the lead.
func (s *search) beats(together, lead *candidate) *candidate {
	if together == nil || !together.isSound(false) || !together.isWorthTiming(false) || lead != nil && together.code == lead.code {
		return nil
	}
	// While it is ahead, it is the one to spend the time on.
	s.measure([]*candidate{together}, func(e timing.Estimate) bool {
		return firstLook(e) || lead != nil && e.Pairs >= firstPairs && e.Speedup < lead.speed.Speedup
	}, max(0, s.left()-s.whole/4))
	s.settled(together)
	if s.status(together) != result.Measured || lead != nil && together.speed.Speedup < lead.speed.Speedup*timing.LeastGain {
		return nil
	}
	return together
}

// union returns the changes of as many of the allies as go together and can be built in time, and those allies.
func (s *search) union(allies []*candidate) (changes []*remedy.Change, members []*candidate) {
	for _, ally := range allies {
		more := slices.Clone(changes)
		for _, change := range ally.changes {
			if !hasKey(more, change.Key) {
				more = append(more, change)
			}
		}
		if len(more) > len(changes) && len(more) <= mostCombined && s.applies(more) && (len(members) == 0 || s.cost(more, firstPairs) < s.left()) {
			changes, members = more, append(members, ally)
		}
	}
	return changes, members
}

// unite builds the union of allies. It returns nil if that is nothing new.
func (s *search) unite(allies []*candidate) *candidate {
	changes, members := s.union(allies)
	if len(members) < 2 {
		return nil
	}
	together := s.propose(candidate{changes: changes, parent: members[0], combined: true})
	if !together.examined {
		s.examine([]*candidate{together})
	}
	return together
}

// simplify returns the simplest rival that keeps up with the winner, or the winner. The rivals are
// the flags that any release build has, together, and whatever has come near by itself.
func (s *search) simplify(winner *candidate) *candidate {
	plain, _ := s.union(s.those(func(c *candidate) bool {
		return burdenOf(c.changes) == 1 && c.speed.IsTimed() && s.status(c) != result.Refuted
	}))
	var sets [][]*remedy.Change
	if len(plain) > 1 && winner.speed.Speedup < 2*decisive {
		sets = append(sets, plain)
	}
	for _, c := range s.all {
		if s.status(c) == result.Measured && c.speed.Speedup*clearlyBetter > winner.speed.Low && len(sets) < 3 && burdenOf(c.changes) < burdenOf(winner.changes) {
			sets = append(sets, c.changes)
		}
	}
	sets = slices.DeleteFunc(sets, func(set []*remedy.Change) bool { return burdenOf(set) >= burdenOf(winner.changes) })
	slices.SortStableFunc(sets, func(a, b []*remedy.Change) int { return burdenOf(a) - burdenOf(b) })
	return cmp.Or(append(s.challenge(winner, winner, sets), winner)...)
}

// shrink drops each change that the winner is as fast without, the most troublesome first, while there is time.
func (s *search) shrink(winner *candidate) *candidate {
	// Each is timed against the whole set, so that small losses cannot add up unseen.
	whole := winner
	// Of equal burdens, the last have gained least alone.
	changes := slices.Clone(winner.changes)
	slices.Reverse(changes)
	slices.SortStableFunc(changes, func(a, b *remedy.Change) int { return b.Burden() - a.Burden() })
	for _, dropped := range changes {
		rest := slices.DeleteFunc(slices.Clone(winner.changes), func(change *remedy.Change) bool { return change.Key == dropped.Key })
		if len(rest) > 0 {
			winner = cmp.Or(append(s.challenge(whole, winner, [][]*remedy.Change{rest}), winner)...)
		}
	}
	return winner
}

// widen gives every file the flags that only the hot ones had, if there is time: that is simpler to keep.
func (s *search) widen(winner *candidate) *candidate {
	wide := slices.Clone(winner.changes)
	for i, change := range wide {
		wide[i] = cmp.Or(change.Wide, change)
	}
	if slices.Equal(wide, winner.changes) {
		return winner
	}
	return cmp.Or(append(s.challenge(winner, winner, [][]*remedy.Change{wide}), winner)...)
}

// challenge tries sets of changes in place of a winner, as far as there is time. It returns those
// that keep up with the reference, which the winner does.
func (s *search) challenge(reference, winner *candidate, sets [][]*remedy.Change) (kept []*candidate) {
	reserve := s.racing(1, finalPairs)
	room := s.left() - reserve
	var rivals, unbuilt []*candidate
	for _, set := range sets {
		if !s.applies(set) {
			continue
		}
		c, cost := s.propose(candidate{changes: set, parent: winner, combined: true}), s.racing(1, timing.LeastPairs)
		if !c.examined {
			cost = s.cost(set, timing.LeastPairs)
		}
		if cost < room && !slices.Contains(rivals, c) {
			if rivals, room = append(rivals, c), room-cost; !c.examined {
				unbuilt = append(unbuilt, c)
			}
		}
	}
	s.examine(unbuilt)
	rivals = slices.DeleteFunc(rivals, func(c *candidate) bool {
		return !c.isWorthTiming(false) || !c.isSound(false) || c.speed.IsTimed() && c.speed.High*clearlyBetter < reference.speed.Low
	})
	// Noise must not tell equal programs apart.
	ratios := map[*candidate][]float64{}
	s.race(reference, ratios, slices.DeleteFunc(slices.Clone(rivals), func(c *candidate) bool { return c.code == winner.code }), closeLook, reserve)
	for _, c := range rivals {
		relative := timing.EstimateOf(ratios[c])
		if c.code == winner.code {
			relative = timing.Estimate{Speedup: 1, Low: 1, High: 1, Pairs: reference.speed.Pairs}
		}
		keepsUp := relative.KeepsUp() && c.isSound(false)
		if relative.IsTimed() && (!c.speed.IsTimed() || keepsUp && !c.speed.Gains()) {
			c.speed = reference.speed.Times(relative)
		}
		if keepsUp {
			kept = append(kept, c)
		}
	}
	return kept
}
