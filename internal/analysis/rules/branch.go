package rules

import (
	"math"
	"slices"

	"github.com/whyopt/whyopt/internal/kinds/builder"
	"github.com/whyopt/whyopt/internal/program/code"
)

// shortSide is the most instructions on a side of a branch that cost less than guessing it wrong.
const shortSide = 8

// leastRuns is the fewest from which an instruction's habit is stated.
const leastRuns = 12

var branchRule = rule{name: "mispredictions", needs: ofSamples, run: func(s *study) []*draft {
	return s.measure(&s.waits.Branch, s.Sources.Expression, func(in *code.Instruction, d *draft) recordBuilder {
		habit, at := s.habit(in), s.lineOf(in)
		b := builder.MispredictedBranch{Condition: quoted(s.Sources.Expression(at)), Percent: percent(d.saves)}
		if habit.Runs >= leastRuns && habit.Mispredicted > 0 {
			// Always guessing its commoner way, a predictor is right at least half the time.
			rate := float64(habit.Mispredicted) / float64(habit.Runs)
			b.Rate = new(percent(min(rate, 1-1/float64(max(len(habit.Next), 2)))))
		}
		block := s.hotspot.Program.BodyOf(in).BlockAt(in.Address)
		leaves := func(next *code.Block) bool { return block.Loop != nil && !block.Loop.Encloses(next.Loop) }
		switch {
		case in.Flow != code.Branch:
			target := builder.MispredictedTarget{Condition: b.Condition, Rate: b.Rate, Percent: b.Percent}
			if s.hotspot.Dispatch != nil || at != s.hotspot.FrameOf(in).Location { // a dispatch is part of a macro, or has no line
				target.Condition = nil
			}
			if len(habit.Next) > 1 {
				target.Targets = new(uint32(len(habit.Next)))
			}
			return target
		case slices.ContainsFunc(block.Successors, leaves):
			exit := builder.MispredictedExit{Condition: b.Condition, Rate: b.Rate, Percent: b.Percent}
			if trips, _ := s.waits.Behaviour.Trips(block.Loop); s.waits.Stepped && math.Round(trips) > 1 {
				exit.Trips = new(uint32(math.Round(trips)))
			}
			return exit
		case !isShortChoice(block):
			return b
		case s.Sources.HasSelect(at):
			return builder.LostSelect(b)
		}
		return builder.MispredictedChoice(b)
	})
}}

// isShortChoice reports whether both ways of a branch do little, call nothing, and then meet, or end in
// equal copies of what follows.
func isShortChoice(block *code.Block) bool {
	if len(block.Successors) != 2 {
		return false
	}
	a, b := block.Successors[0], block.Successors[1]
	isShort := func(side *code.Block) bool {
		return len(side.Instructions) <= shortSide && !slices.ContainsFunc(side.Instructions, func(in code.Instruction) bool { return in.IsCall() })
	}
	leadsOnlyTo := func(side, end *code.Block) bool {
		return isShort(side) && slices.Equal(side.Successors, []*code.Block{end})
	}
	meet := len(a.Successors) > 0 && len(a.Successors) == len(b.Successors) &&
		!slices.ContainsFunc(a.Successors, func(next *code.Block) bool { return !slices.Contains(b.Successors, next) })
	return leadsOnlyTo(a, b) || leadsOnlyTo(b, a) || isShort(a) && isShort(b) && meet
}
