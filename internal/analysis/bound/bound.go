// Package bound says what a hotspot waits for. Behaviour names the suspects, and the samples say how
// much time each has. docs/bounds.md gives the method.
package bound

import (
	"cmp"
	"iter"
	"slices"

	"github.com/whyopt/whyopt/internal/analysis/join"
	"github.com/whyopt/whyopt/internal/analysis/replay"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/program/code"
)

const (
	// leastSamples is the fewest from which a hotspot's time is divided among its instructions.
	leastSamples = 10
	// A hotspot is stepped if bursts ran leastSteps of its instructions, and those have leastCover of its samples.
	leastSteps, leastCover = 30, 0.6
)

// A Wait is the part of a hotspot's time that has one sort of cause.
type Wait struct {
	Share    float64
	Evidence result.Evidence
	// Beyond is further time that the culprits cost the code around the hotspot, by the same measure.
	Beyond float64
	// Culprits have the costliest first. A mispredicted branch may be outside the hotspot.
	Culprits []Culprit
}

// A Culprit is an instruction, with its part of the hotspot's time.
type Culprit struct {
	In    *code.Instruction
	Share float64
}

// newWait returns a wait that has a share, which its culprits divide as their own shares weigh.
func newWait(share float64, evidence result.Evidence, culprits []Culprit) Wait {
	total := totalOf(culprits)
	if total <= 0 || share <= 0 {
		return Wait{}
	}
	for i := range culprits {
		culprits[i].Share *= share / total
	}
	slices.SortFunc(culprits, func(a, b Culprit) int {
		return cmp.Or(cmp.Compare(b.Share, a.Share), cmp.Compare(a.In.Address, b.In.Address))
	})
	return Wait{Share: share, Evidence: evidence, Culprits: culprits}
}

func totalOf(culprits []Culprit) (share float64) {
	for _, c := range culprits {
		share += c.Share
	}
	return share
}

// ShareOf returns the part of the hotspot's time that the selected culprits have.
func (w Wait) ShareOf(selected func(*code.Instruction) bool) (share float64) {
	for _, c := range w.Culprits {
		if selected(c.In) {
			share += c.Share
		}
	}
	return share
}

// Waits divide a hotspot's time: their shares add up to 1.
type Waits struct {
	Library, Contention, Memory, Branch, Forwarding, Latency Wait
	// Throughput is the rest. Its Evidence is empty if nothing is known of that rest.
	Throughput Wait
	// Doubtful is a part of the others: the time behind a load that has no reason to be slow.
	Doubtful Wait
	// Behaviour is what was stepped if Stepped, and else a walk along a loop's hottest path, or nil.
	Behaviour *replay.Behaviour
	Stepped   bool
	// Instructions are those of one pass through the hotspot. With every branch foreseen the model takes
	// Cycles for them, and Ideal if none waited for another.
	Instructions, Cycles, Ideal float64
	// Passes counts those that Behaviour has.
	Passes int
	// Calling is the part of the instructions that only enter and leave functions.
	Calling float64
	// Flow is nil in straight-line code. Unrolled is how many copies of its body the main loop has.
	Flow     *Flow
	Unrolled int
}

// An inquiry is the work on one hotspot.
type inquiry struct {
	Waits
	hotspot *join.Hotspot
	all     []*code.Instruction
	// cycles are those that the model spends on all of them, under each ideal.
	cycles [replay.Independent + 1]float64
	// left is the part of the time that no wait has yet, and taken holds the instructions whose time one has.
	left  float64
	taken map[*code.Instruction]bool
}

// Of divides a hotspot's time. Without samples all of it is Throughput, with no evidence.
func Of(h *join.Hotspot) *Waits {
	q := &inquiry{hotspot: h, all: slices.Collect(h.Instructions(h.Ranges)), left: 1, taken: map[*code.Instruction]bool{}}
	if q.Unrolled = 1; len(h.Loops) > 0 {
		q.Flow = flowOf(h.MainLoop(), h.Program.Binary.Machine.StackPointer())
		q.Unrolled = unrolled(h, q.Flow)
	}
	if h.Total() > 0 {
		q.observe()
		q.Library = Wait{Share: float64(h.LibrarySamples) / float64(h.Total()), Evidence: result.Sampled}
		q.left -= q.Library.Share
	}
	if h.Samples >= leastSamples {
		q.Contention = q.take(q.contention())
		q.Memory = q.take(q.memory())
		q.Branch = q.take(q.branches())
		q.Forwarding = q.take(q.forwarding())
	} else if q.Stepped {
		q.Branch = q.take(q.modelledBranches())
	}
	if q.Behaviour != nil {
		q.Latency = q.take(q.latency())
		q.Throughput.Evidence = q.evidence()
	}
	q.Throughput.Share = q.left
	return &q.Waits
}

func (q *inquiry) take(w Wait) Wait {
	if w.Share > q.left {
		w = newWait(q.left, w.Evidence, w.Culprits)
	}
	q.left -= w.Share
	for _, c := range w.Culprits {
		q.taken[c.In] = true
	}
	return w
}

func (q *inquiry) evidence() result.Evidence {
	if q.Stepped {
		return result.Stepped
	}
	return result.Static
}

// observe chooses the behaviour to go by, and sums up a pass through the hotspot.
func (q *inquiry) observe() {
	h := q.hotspot
	stepped := h.Program.Heat.Behaviour()
	var steps int
	var covered int64
	for _, in := range q.all {
		if runs := stepped.Of(in).Runs; runs > 0 {
			steps, covered = steps+runs, covered+h.Program.Heat.Own[in.Address]
		}
	}
	if q.Stepped = steps >= leastSteps && float64(covered) >= leastCover*float64(h.Samples); q.Stepped {
		q.Behaviour = stepped
	} else if q.Behaviour = walk(h); q.Behaviour == nil {
		return
	}
	var passes, runs, calling int
	for _, in := range q.all {
		habit := q.Behaviour.Of(in)
		passes, runs = max(passes, habit.Runs), runs+habit.Runs
		calling += habit.Runs * CallingCost(in)
		for ideal, cycles := range habit.Cycles {
			q.cycles[ideal] += cycles
		}
	}
	q.Passes = passes
	q.Instructions, q.Calling = float64(runs)/float64(passes), min(float64(calling)/float64(runs), 1)
	q.Cycles, q.Ideal = q.cycles[replay.Forwarding]/float64(passes), q.cycles[replay.Independent]/float64(passes)
}

// CallingCost returns how many plain instructions one is worth that only enters or leaves a function, and else 0.
func CallingCost(in *code.Instruction) int {
	// A call also has its arguments moved, and both it and a return end a fetch.
	const call, exit, save = 4, 3, 1
	switch {
	case in.IsCall():
		return call
	case in.Flow == code.Return:
		return exit
	case in.SavesRegisters():
		return save
	}
	return 0
}

// spared returns the part of the model's cycles that an ideal saves over the one before it.
func (q *inquiry) spared(ideal replay.Ideal) float64 {
	return max(1-q.cycles[ideal]/q.cycles[ideal-1], 0)
}

// held returns the part of the hotspot's time for which an instruction held the processor up.
func (q *inquiry) held(in *code.Instruction) float64 {
	return float64(q.hotspot.Program.Heat.Held(in)) / float64(q.hotspot.Total())
}

// Bound returns the sort of wait that has most of the time.
func (w *Waits) Bound() result.Bound {
	// mostlyCalling is the part of the instructions from which being busy is the calls' doing.
	const mostlyCalling = 0.4
	busy := result.BoundThroughput
	switch {
	case w.Throughput.Evidence == "":
		busy = result.BoundUnknown
	case w.Calling >= mostlyCalling:
		busy = result.BoundCall
	}
	bounds := []result.Bound{busy, result.BoundLibrary, result.BoundContention, result.BoundMemory, result.BoundBranch, result.BoundLatency}
	shares := []float64{w.Throughput.Share, w.Library.Share, w.Contention.Share, w.Memory.Share, w.Branch.Share, w.Latency.Share + w.Forwarding.Share}
	return bounds[slices.Index(shares, slices.Max(shares))]
}

// Working returns the part of the time that the model gives to the selected ones of some instructions,
// which are all of the hotspot's, when nothing but chains and busy units holds it up.
func (w *Waits) Working(all iter.Seq[*code.Instruction], selected func(*code.Instruction) bool) float64 {
	var part, total float64
	for in := range all {
		cycles := w.Behaviour.Of(in).Cycles[replay.Forwarding]
		if total += cycles; selected(in) {
			part += cycles
		}
	}
	return (w.Latency.Share + w.Throughput.Share) * part / max(total, 1)
}
