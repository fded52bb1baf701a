package bound

import (
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/profile"
	"github.com/whyopt/whyopt/internal/program/code"
)

// penalties are the cycles that one miss costs. Several misses of memory overlap.
var penalties = map[profile.MissKind]float64{profile.BranchMiss: 18, profile.FirstLevelMiss: 8, profile.LastLevelMiss: 100}

// counted returns the instructions that some counters accuse, with their part of the time. A counter's
// sample may be at a later instruction than the one that missed: culprit finds that.
func (q *inquiry) counted(culprit func(*code.Instruction) *code.Instruction, kinds ...profile.MissKind) []Culprit {
	heat := q.hotspot.Program.Heat
	cycles := heat.CyclesPerSample * float64(q.hotspot.Total())
	blame := map[*code.Instruction]float64{}
	for _, in := range q.all {
		for _, kind := range [...]profile.MissKind{profile.BranchMiss, profile.FirstLevelMiss, profile.LastLevelMiss} {
			if !heat.IsTime { // a count of instructions leaves out all waiting
				cycles += penalties[kind] * float64(heat.Misses[kind][in.Address])
			}
		}
		for _, kind := range kinds {
			if misses := heat.Misses[kind][in.Address]; misses > 0 && culprit(in) != nil {
				blame[culprit(in)] += penalties[kind] * float64(misses)
			}
		}
	}
	culprits := culpritsOf(blame)
	for i := range culprits {
		culprits[i].Share /= cycles
	}
	return culprits
}

// atOrBefore returns the nearest selected instruction of a block, up to one of them, or nil.
func (q *inquiry) atOrBefore(in *code.Instruction, selected func(*code.Instruction) bool) (found *code.Instruction) {
	block := q.hotspot.Body.BlockAt(in.Address)
	for i := range block.Instructions {
		if other := &block.Instructions[i]; other.Address <= in.Address && selected(other) {
			found = other
		}
	}
	return found
}

func (q *inquiry) countedMisses() Wait {
	heat := q.hotspot.Program.Heat
	culprits := q.counted(func(in *code.Instruction) *code.Instruction {
		// With skid, a load that follows the one that missed has its samples.
		before := q.atOrBefore(in, func(other *code.Instruction) bool { return accesses(other) && other.Range().End() == in.Address })
		if before != nil && !heat.Precise {
			return before
		}
		return q.atOrBefore(in, accesses)
	}, profile.FirstLevelMiss, profile.LastLevelMiss)
	if heat.IsTime { // a miss that nothing waits for costs nothing
		for i, c := range culprits {
			culprits[i].Share = min(2*c.Share, q.held(c.In))
		}
	}
	return newWait(totalOf(culprits), result.Counted, culprits)
}

func (q *inquiry) countedMispredictions() Wait {
	culprits := q.counted(func(in *code.Instruction) *code.Instruction {
		if in.Flow == code.Branch || in.Flow == code.IndirectJump || in.IsCall() && in.Target == 0 {
			return in
		}
		for _, before := range q.hotspot.Body.BlockAt(in.Address).Predecessors {
			if len(before.Successors) > 1 {
				return before.Last()
			}
		}
		return nil
	}, profile.BranchMiss)
	return newWait(min(totalOf(culprits), mostSaved*q.left), result.Counted, culprits)
}
