package replay

import (
	"slices"

	"github.com/whyopt/whyopt/internal/program/code"
)

// Bursts are too short to train a predictor as a whole run does. So each outcome is predicted from
// all the others that had the same history, and each branch gets the sort of history that serves it best.

// historyLengths are the numbers of earlier outcomes that a prediction may use.
var historyLengths = [...]int{0, 1, 2, 4, 8, 16}

// The sorts of history.
const (
	ownHistory    = iota // the branch's own outcomes
	globalHistory        // those of all branches
	runHistory           // how long its last outcomes have lasted, as for a loop of a fixed length
	historySorts
)

// An outcome is one execution of a branch.
type outcome struct {
	step, landing *Step
	// histories are hashes, from the least telling to the most.
	histories [historySorts][len(historyLengths)]uint64
}

// A past is a sequence of outcomes, the latest last.
type past []uint64

func (p past) hashes() (hashes [len(historyLengths)]uint64) {
	var hash uint64
	used := 0
	for i, length := range historyLengths {
		for ; used < min(length, len(p)); used++ {
			hash = (hash ^ p[len(p)-1-used]) * 0x9e3779b97f4a7c15
		}
		hashes[i] = hash
	}
	return hashes
}

// A track is a branch's past within one burst. Its runs are pairs of a length and an outcome.
type track struct{ own, runs past }

func (t *track) add(where uint64) {
	if t.own = append(t.own, where); len(t.runs) > 0 && t.runs[len(t.runs)-1] == where {
		t.runs[len(t.runs)-2]++
	} else {
		t.runs = append(t.runs, 1, where)
	}
}

func (b *Behaviour) predict() {
	outcomes := map[*Habit][]outcome{}
	for _, burst := range b.bursts {
		var global past
		tracks := map[*Habit]*track{}
		for i := 0; i+1 < len(burst.Steps); i++ {
			step, landing := &burst.Steps[i], &burst.Steps[i+1]
			// A branch that always goes one way tells nothing, and would push out those that do.
			if len(step.habit.Next) < 2 {
				continue
			}
			if tracks[step.habit] == nil {
				tracks[step.habit] = &track{}
			}
			t := tracks[step.habit]
			outcomes[step.habit] = append(outcomes[step.habit], outcome{step, landing, [...][len(historyLengths)]uint64{
				ownHistory: t.own.hashes(), globalHistory: global.hashes(), runHistory: t.runs.hashes(),
			}})
			where := uint64(1)
			if landing.In != nil {
				where = uint64(landing.In.Address)
			}
			t.add(where)
			global = append(global, where)
		}
	}
	for habit, all := range outcomes {
		for _, o := range leastSurprises(all) {
			habit.Mispredicted++
			o.step.mispredicted = true
			o.landing.habit.Refills.add(o.step.In)
		}
	}
}

// leastSurprises returns the outcomes that the best sort and length of history fails to foresee.
func leastSurprises(all []outcome) (fewest []*outcome) {
	wrong := make([]bool, len(all))
	var best []bool
	least := len(all) + 1
	for sort := range historySorts {
		for length := range historyLengths {
			// A history that was seen only once leaves the shorter one's prediction standing.
			seen := map[uint64]Tally{}
			for i := range all {
				tally := seen[all[i].histories[sort][length]]
				tally.add(all[i].landing.In)
				seen[all[i].histories[sort][length]] = tally
			}
			errors := 0
			for i := range all {
				if isWrong, decided := outvoted(seen[all[i].histories[sort][length]], all[i].landing.In); decided || length == 0 {
					wrong[i] = isWrong
				}
				if wrong[i] {
					errors++
				}
			}
			if errors < least {
				least, best = errors, slices.Clone(wrong)
			}
		}
	}
	for i := range all {
		if best[i] {
			fewest = append(fewest, &all[i])
		}
	}
	return fewest
}

// outvoted reports whether the other outcomes of a history would have predicted another place. A tie
// decides nothing.
func outvoted(tally Tally, went *code.Instruction) (wrong, decided bool) {
	rival := 0
	for in, count := range tally {
		if in != went {
			rival = max(rival, count)
		}
	}
	return rival >= tally[went]-1, rival != tally[went]-1
}
