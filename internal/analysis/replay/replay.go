// Package replay reads bursts of single steps: what each instruction did, and what a model of a
// processor would have waited for. docs/bounds.md gives the method and its limits.
package replay

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/whyopt/whyopt/internal/profile"
	"github.com/whyopt/whyopt/internal/program/code"
)

// A Burst is a profile's burst, with its instructions decoded.
type Burst struct {
	Process, Thread int
	At              time.Duration
	Steps           []Step
}

// A Step is one execution of an instruction, which is nil in code that is not at hand. Data and
// Value are the profile's.
type Step struct {
	In          *code.Instruction
	Data, Value uint64

	habit                 *Habit
	mispredicted, stalled bool
	// source is one more than the index of the step whose store this one loads, or 0.
	source int32
}

// A Habit is what one instruction did in all bursts.
type Habit struct {
	Effects code.Effects
	// Runs counts its executions, and Bursts those in which it ran.
	Runs, Bursts int
	// Next counts where a branch, or a jump or call through a pointer, went; nil stands for unknown
	// code. Turns counts how often that was elsewhere than the time before.
	Next  Tally
	Turns int
	// Mispredicted estimates how many of the Runs no predictor would have foreseen.
	Mispredicted int
	// From counts the instructions in whose Next this one is, and Refills those that were mispredicted.
	From, Refills Tally
	// Access is nil unless the instruction's addresses were seen.
	Access *Access
	// Stalls counts the stores that this load overlapped only in part, while they were in flight.
	Stalls Tally
	// Forwarded counts the loads whose value a store just before them held whole.
	Forwarded int
	// Divisor is the last one, and NewDivisors counts how often it differed from the one before.
	Divisor     uint64
	NewDivisors int
	// Cycles are those for which the instruction was the oldest in the model, under each Ideal.
	Cycles [idealCount]float64
	// Chain is the latency that it added to the dependence chains that held the model up.
	Chain float64

	// burst is one more than the index of the last burst that ran it, where control then went to last.
	burst int
	last  *code.Instruction
}

// A Tally counts instructions.
type Tally map[*code.Instruction]int

func (t *Tally) add(in *code.Instruction) {
	if *t == nil {
		*t = Tally{}
	}
	(*t)[in]++
}

// Total returns the sum of the counts.
func (t Tally) Total() (total int) {
	for _, count := range t {
		total += count
	}
	return total
}

// Top returns the instruction with the highest count, or nil.
func (t Tally) Top() *code.Instruction {
	known := slices.DeleteFunc(slices.Collect(maps.Keys(t)), func(in *code.Instruction) bool { return in == nil })
	if len(known) == 0 {
		return nil
	}
	return slices.MinFunc(known, func(a, b *code.Instruction) int {
		return cmp.Or(cmp.Compare(t[b], t[a]), cmp.Compare(a.Address, b.Address))
	})
}

// Behaviour is the habits of a run's instructions. It is safe for concurrent use.
type Behaviour struct {
	Caches Caches
	habits map[*code.Instruction]*Habit
	bursts []Burst
}

// Replay studies bursts, and keeps them.
func Replay(bursts []Burst, caches []profile.Cache) *Behaviour {
	b := &Behaviour{Caches: cachesOf(caches), habits: map[*code.Instruction]*Habit{}, bursts: bursts}
	b.count()
	b.predict()
	b.followAccesses()
	b.findSharing()
	for i := range bursts {
		forwardStores(bursts[i].Steps)
		for ideal := range Ideal(idealCount) {
			simulate(bursts[i].Steps, ideal)
		}
	}
	return b
}

var unseen Habit

// Of returns an instruction's habit, which the caller must not change. It has no Runs if the
// instruction was never stepped, or b is nil.
func (b *Behaviour) Of(in *code.Instruction) *Habit {
	if b == nil || in == nil {
		return &unseen
	}
	return cmp.Or(b.habits[in], &unseen)
}

// chooses reports whether an instruction may go to one of several places.
func chooses(in *code.Instruction) bool {
	return in != nil && (in.Flow == code.Branch || in.Flow == code.IndirectJump || in.IsCall() && in.Target == 0 && in.Callee == "")
}

// count gives each step its habit, and counts runs, destinations and divisors.
func (b *Behaviour) count() {
	b.habits[nil] = &Habit{Effects: code.Effects{Operation: code.OpInteger}}
	for n, burst := range b.bursts {
		for i := range burst.Steps {
			step := &burst.Steps[i]
			if b.habits[step.In] == nil {
				b.habits[step.In] = &Habit{Effects: step.In.Effects()}
			}
			h := b.habits[step.In]
			step.habit = h
			isAgain := h.burst == n+1
			if !isAgain {
				h.Bursts++
			}
			if isAgain && step.Value != h.Divisor {
				h.NewDivisors++
			}
			h.Runs, h.Divisor, h.burst = h.Runs+1, step.Value, n+1
			if i > 0 && chooses(burst.Steps[i-1].In) {
				h.From.add(burst.Steps[i-1].In)
			}
			if i+1 < len(burst.Steps) && chooses(step.In) {
				next := burst.Steps[i+1].In
				if isAgain && next != h.last {
					h.Turns++
				}
				h.Next.add(next)
				h.last = next
			}
		}
	}
}

// Trips returns the mean number of times that a loop's header ran for each time the loop was left.
// It is a lower limit if the loop was never seen to end, and 0 if it was not seen at all.
func (b *Behaviour) Trips(loop *code.Loop) (trips float64, ended bool) {
	exits := 0
	for _, block := range loop.Blocks {
		for next, count := range b.Of(block.Last()).Next {
			if block.Last().Flow != code.Call && next != nil && !code.Contains(loop.Ranges, next.Address) {
				exits += count
			}
		}
	}
	return float64(b.Of(&loop.Header.Instructions[0]).Runs) / float64(max(exits, 1)), exits > 0
}

// Following counts, for each run of the selected code, the first of some marked instructions to run next.
func (b *Behaviour) Following(selected, marked func(*code.Instruction) bool) (tally Tally) {
	for _, burst := range b.bursts {
		pending := false
		for _, step := range burst.Steps {
			if step.In == nil {
				continue
			}
			if pending && marked(step.In) {
				tally.add(step.In)
				pending = false
			}
			pending = pending || selected(step.In)
		}
	}
	return tally
}
