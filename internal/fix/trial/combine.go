package trial

import (
	"cmp"
	"slices"
	"time"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/fix/remedy"
)

// allies returns the best candidate of each group, fastest first. One that gains nothing for sure
// is among them, since small gains add up and a flag may pay only once a patch has cleared its way.
func (s *search) allies(lead *candidate) (allies []*candidate) {
	groups := map[string][]*candidate{}
	var order []string
	hasPatch := lead != nil && slices.ContainsFunc(lead.changes, func(change *remedy.Change) bool { return change.Edit != nil })
	for _, c := range s.all {
		isFlag := len(c.changes) == 1 && c.changes[0].Edit == nil
		stands := c.speed.isTimed() && s.status(c) != result.Refuted
		if stands && c.speed.speedup > leastGain || isFlag && hasPatch && (stands || c.sameCode && c.changes[0].Blind) {
			if groups[c.group()] == nil {
				order = append(order, c.group())
			}
			groups[c.group()] = append(groups[c.group()], c)
		}
	}
	for _, group := range order {
		allies = append(allies, cmp.Or(s.best(groups[group]), fastest(groups[group])))
	}
	slices.SortStableFunc(allies, func(a, b *candidate) int { return cmp.Compare(b.speed.speedup, a.speed.speedup) })
	return allies
}

// combine tries the allies together, and returns that candidate if it beats the lead, which may be nil.
func (s *search) combine(lead *candidate) *candidate {
	if s.isUnstable() {
		return nil
	}
	allies := s.allies(lead)
	together := s.unite(allies)
	if together != nil && !together.isSound(false) {
		// Some ally does harm in company. Most often that is one that only rounds differently.
		together = s.unite(slices.DeleteFunc(allies, func(c *candidate) bool {
			return c != lead && (s.status(c) != result.Measured || slices.ContainsFunc(c.changes, func(change *remedy.Change) bool { return change.Rounds }))
		}))
	}
	if together == nil || !together.isWorthTiming(false) || lead != nil && together.code == lead.code {
		return nil
	}
	together.speed = s.race(s.baseline, []*candidate{together}, firstRace, 0)[0]
	s.settled(together)
	if s.status(together) != result.Measured || lead != nil && together.speed.speedup < lead.speed.speedup*leastGain {
		return nil
	}
	return together
}

// unite builds as many of the allies as go together. It returns nil if that is nothing new.
func (s *search) unite(allies []*candidate) *candidate {
	var changes []*remedy.Change
	var members []*candidate
	for _, ally := range allies {
		more := slices.Clone(changes)
		for _, change := range ally.changes {
			if !hasKey(more, change.Key) {
				more = append(more, change)
			}
		}
		if len(more) > len(changes) && len(more) <= mostCombined && s.applies(more) {
			changes, members = more, append(members, ally)
		}
	}
	if len(members) < 2 {
		return nil
	}
	together := s.propose(candidate{changes: changes, parent: members[0], combined: true})
	s.prepare(together)
	return together
}

// shrink drops each change that the winner is as fast without, while there is time.
func (s *search) shrink(winner *candidate) *candidate {
	reserve := s.cost(1, finalRace.least+2)
	hasTimeFor := func(n int) bool { return s.hasTimeFor(n, reserve) }
	// Each is timed against the whole set, so that small losses cannot add up unseen.
	whole := winner
	for untested := slices.Clone(winner.changes); len(winner.changes) > 1 && len(untested) > 0 && hasTimeFor(1); {
		// The last have gained least alone.
		batch := untested[max(0, len(untested)-s.width):]
		for len(batch) > 1 && !hasTimeFor(len(batch)) {
			batch = batch[1:]
		}
		untested = untested[:len(untested)-len(batch)]
		var options [][]*remedy.Change
		for _, change := range slices.Backward(batch) {
			options = append(options, []*remedy.Change{change})
		}
		smaller, spare := s.without(whole, winner, options, reserve)
		if len(spare) > 1 && hasTimeFor(1) {
			if smallest, _ := s.without(whole, winner, [][]*remedy.Change{spare}, reserve); smallest != nil {
				smaller, spare = smallest, nil
			}
		}
		if smaller != nil {
			winner, untested = smaller, append(untested, spare[min(1, len(spare)):]...)
		}
	}
	return winner
}

// without tries a winner less each option's changes. It returns the first such candidate that keeps
// up with the whole set, and the changes of all that do.
func (s *search) without(whole, winner *candidate, options [][]*remedy.Change, reserve time.Duration) (first *candidate, spare []*remedy.Change) {
	var rivals []*candidate
	dropped := map[*candidate][]*remedy.Change{}
	for _, option := range options {
		rest := slices.DeleteFunc(slices.Clone(winner.changes), func(change *remedy.Change) bool { return hasKey(option, change.Key) })
		if len(rest) > 0 && s.applies(rest) {
			c := s.propose(candidate{changes: rest, parent: winner, combined: true})
			rivals, dropped[c] = append(rivals, c), option
		}
	}
	s.prepare(rivals...)
	rivals = slices.DeleteFunc(rivals, func(c *candidate) bool {
		return !c.isWorthTiming(false) || !c.isSound(false) || c.speed.isTimed() && c.speed.high*decisive < whole.speed.low
	})
	// Noise must not tell equal programs apart.
	differing := slices.DeleteFunc(slices.Clone(rivals), func(c *candidate) bool { return c.code == winner.code })
	relatives := s.race(whole, differing, closeRace, reserve)
	for _, c := range rivals {
		relative := estimate{1, 1, 1, whole.speed.pairs}
		if at := slices.Index(differing, c); at >= 0 {
			relative = relatives[at]
		}
		keepsUp := relative.keepsUp() && c.isSound(false)
		if relative.isTimed() && (!c.speed.isTimed() || keepsUp && !c.speed.gains()) {
			c.speed = whole.speed.times(relative)
		}
		if keepsUp {
			first, spare = cmp.Or(first, c), append(spare, dropped[c]...)
		}
	}
	return first, spare
}
