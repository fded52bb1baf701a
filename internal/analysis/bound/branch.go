package bound

import (
	"cmp"
	"slices"

	"github.com/whyopt/whyopt/internal/analysis/replay"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/program/code"
)

// After a misprediction the processor stands empty, and then goes on with the first instruction of the
// right path: the landing. So that instruction seems to hold it up, however cheap it is. Bursts cannot
// tell a pattern that is too long for them from chance, and the samples at the landings can.

const (
	// leastRate is the part of its runs in which a branch must be mispredicted to be suspected.
	leastRate = 0.04
	// From eitherWay, a predictor errs in both directions, whichever the replay happened to favour.
	eitherWay = 0.2
	// mostPerLanded bounds the time lost for each sample at a landing, since the model knows no cache.
	mostPerLanded = 2
	// mostSaved is what is left for the work itself when all mispredictions are gone.
	mostSaved = 0.9
	// Samples alone accuse the branches if cheap landings have leastLanded of the time, and that is
	// standsOut times their part of the instructions.
	leastLanded, standsOut = 0.3, 2.5
)

func (q *inquiry) branches() Wait {
	if counted := q.countedMispredictions(); counted.Share > 0 {
		return counted
	}
	if !q.Stepped {
		return q.sampledLandings()
	}
	// The hotspot's branches may land outside it, as a dispatch does, and others' within it.
	blame := map[*code.Instruction]float64{}
	own := modelledCycles{q.cycles[replay.AsStepped], q.cycles[replay.Foreseeing]}
	all, left := own, q.left
	var atLandings modelledCycles
	var measured float64
	for _, in := range slices.Concat(q.all, q.landingsOutside()) {
		isOutside := !code.Contains(q.hotspot.Ranges, in.Address)
		suspects := q.suspects(in, isOutside)
		if len(suspects) == 0 || q.taken[in] {
			continue
		}
		landed, habit := q.landed(in), q.Behaviour.Of(in)
		measured += landed
		if atLandings.add(habit); isOutside {
			all.add(habit)
			left += landed
		}
		for branch, count := range suspects {
			blame[branch] += landed * float64(count) / float64(suspects.Total())
		}
	}
	with, without := atLandings.stepped/all.stepped, atLandings.foreseen/all.foreseen
	if with <= without || all.lost() <= 0 {
		return Wait{}
	}
	// The model may have more mispredictions than the processor, or fewer. Either way, it knows how much
	// time goes with each that shows at a landing.
	excess := (measured - without*left) / (1 - without)
	perLanded := min(max(all.lost()/all.stepped*(1-without)/(with-without), 1), mostPerLanded)
	// The loads and tests that a flush lays bare are lost time too, and may be all that is in the hotspot.
	inside := min(max(own.lost()/all.lost(), leastRate), 1)
	wait := newWait(min(excess*perLanded*inside, mostSaved*q.left), result.Stepped, culpritsOf(blame))
	if len(q.hotspot.Loops) > 0 && wait.Share > 0 { // the end of a short loop is paid for after it
		wait.Beyond = excess * perLanded * (1 - inside)
	}
	return wait
}

// modelledBranches takes the model's word, for a hotspot with too few samples to check it.
func (q *inquiry) modelledBranches() Wait {
	blame := map[*code.Instruction]float64{}
	for _, in := range q.all {
		for branch, count := range q.suspects(in, false) {
			blame[branch] += float64(count)
		}
	}
	return newWait(mostSaved*q.left*q.spared(replay.Foreseeing), result.Stepped, culpritsOf(blame))
}

// modelledCycles are those of some instructions as they were stepped, and with every branch foreseen.
type modelledCycles struct{ stepped, foreseen float64 }

func (c *modelledCycles) add(habit *replay.Habit) {
	c.stepped, c.foreseen = c.stepped+habit.Cycles[replay.AsStepped], c.foreseen+habit.Cycles[replay.Foreseeing]
}

func (c modelledCycles) lost() float64 { return c.stepped - c.foreseen }

// landingsOutside returns the instructions of the function, but not of the hotspot, that its branches went to.
func (q *inquiry) landingsOutside() (landings []*code.Instruction) {
	for _, in := range q.all {
		for next := range q.Behaviour.Of(in).Next {
			if next != nil && !code.Contains(q.hotspot.Ranges, next.Address) && q.hotspot.Body.InstructionAt(next.Address) == next {
				landings = append(landings, next)
			}
		}
	}
	slices.SortFunc(landings, func(a, b *code.Instruction) int { return cmp.Compare(a.Address, b.Address) })
	return slices.Compact(landings)
}

// suspects counts the mispredictions that led to an instruction, by branch.
func (q *inquiry) suspects(landing *code.Instruction, onlyOwn bool) replay.Tally {
	habit, suspects := q.Behaviour.Of(landing), replay.Tally{}
	for branch, arrivals := range habit.From {
		b := q.Behaviour.Of(branch)
		rate, count := float64(b.Mispredicted)/float64(b.Runs), habit.Refills[branch]
		if rate >= eitherWay {
			count = max(arrivals*b.Mispredicted/b.Runs, 1)
		}
		if rate >= leastRate && count > 0 && q.hotspot.Program.BodyOf(branch) != nil && (!onlyOwn || code.Contains(q.hotspot.Ranges, branch.Address)) {
			suspects[branch] = count
		}
	}
	return suspects
}

// landed returns the part of the time that shows at a landing, or just after it.
func (q *inquiry) landed(in *code.Instruction) float64 {
	heat := q.hotspot.Program.Heat
	samples := heat.Own[in.Address]
	if i := q.hotspot.Body.IndexAt(in.Address); i > 0 && !heat.Precise && q.hotspot.Body.Instructions[i-1].Flow == code.Next {
		samples = 0 // they are those of the instruction that falls through to it
	}
	switch {
	case heat.Precise:
	case in.Flow == code.Next:
		samples += heat.Held(in)
	case in.Flow == code.Jump:
		samples += heat.Own[in.Target] / 2 // others lead there too
	}
	return float64(samples) / float64(q.hotspot.Total())
}

func culpritsOf(blame map[*code.Instruction]float64) (culprits []Culprit) {
	for in, share := range blame {
		culprits = append(culprits, Culprit{in, share})
	}
	// The sum of their shares must not depend on the order of a map.
	slices.SortFunc(culprits, func(a, b Culprit) int { return int(a.In.Address) - int(b.In.Address) })
	return culprits
}

// sampledLandings looks, without behaviour, for time at landings that cannot be slow themselves.
func (q *inquiry) sampledLandings() Wait {
	body, heat := q.hotspot.Body, q.hotspot.Program.Heat
	blame := map[*code.Instruction]float64{}
	var landings, ran int
	for _, in := range q.all {
		block := body.BlockAt(in.Address)
		if in != &block.Instructions[0] || !slices.ContainsFunc(block.Instructions, func(in code.Instruction) bool { return heat.Own[in.Address] > 0 }) {
			continue
		}
		ran += len(block.Instructions)
		at := slices.IndexFunc(block.Predecessors, func(before *code.Block) bool { return len(before.Successors) > 1 })
		// A loop's header gathers the samples of every taken branch.
		if at >= 0 && isCheap(in) && (block.Loop == nil || block.Loop.Header != block) {
			blame[block.Predecessors[at].Last()] += q.held(in)
			landings++
		}
	}
	culprits := culpritsOf(blame)
	landed, expected := totalOf(culprits), float64(landings)/float64(max(ran, 1))
	if landed < leastLanded*q.left || landed < standsOut*expected*q.left {
		return Wait{}
	}
	return newWait(landed, result.Sampled, culprits)
}

func isCheap(in *code.Instruction) bool {
	effects := in.Effects()
	return (!effects.Loads || in.Class.Has(code.Stack) || in.SavesRegisters()) && effects.Operation >= code.OpNop && effects.Operation <= code.OpInteger
}
