package bound

import (
	"cmp"
	"slices"

	"github.com/whyopt/whyopt/internal/analysis/join"
	"github.com/whyopt/whyopt/internal/analysis/replay"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/program/code"
)

const (
	// An access can miss only if leastFresh of its lines are new, and it ranges over beyondFirst times the
	// first cache. Within that, the second level answers too soon to matter.
	leastFresh, beyondFirst = 0.1, 4
	// Hits are never believed to explain more than mostHits of the time behind the accesses that can miss.
	mostHits = 0.4
	// A stream of lines comes from the last cache, or from memory, at this many cycles each.
	cachedLine, memoryLine = 3, 10
	// lonelyLoad is the part of the time behind one load from which samples alone accuse it.
	lonelyLoad = 0.5
)

func accesses(in *code.Instruction) bool {
	return in.Class&(code.Load|code.Store) != 0 && in.Class&(code.Stack|code.StringOp) == 0
}

func (q *inquiry) memory() Wait {
	if counted := q.countedMisses(); counted.Share > 0 {
		return counted
	}
	if !q.Stepped {
		return q.lonelyLoad()
	}
	return slices.MaxFunc([]Wait{q.misses(), q.streams(), q.unseenMiss()}, func(a, b Wait) int { return cmp.Compare(a.Share, b.Share) })
}

// unseenMiss accuses a load that has far more time than the model gives it, if bursts saw it too seldom to
// know its footprint: they may have caught a small structure, and missed the large one.
func (q *inquiry) unseenMiss() Wait {
	const fewBursts, unexplained, enoughSamples = 4, 0.4, 40
	if q.hotspot.Samples < enoughSamples {
		return Wait{}
	}
	for _, in := range q.all {
		habit := q.Behaviour.Of(in)
		if habit.Access == nil || habit.Access.Pattern < replay.Strided || 4*habit.Access.Fresh < habit.Access.Count ||
			habit.Bursts > fewBursts || len(habit.Stalls) > 0 || !accesses(in) || q.taken[in] {
			continue
		}
		if held := q.held(in); held >= lonelyLoad && held-habit.Cycles[replay.AsStepped]/q.cycles[replay.AsStepped] >= unexplained && !q.MayMiss(habit.Access) {
			return newWait(held, result.Sampled, []Culprit{{in, 1}})
		}
	}
	return Wait{}
}

// Stride returns the step of a strided access from one iteration of the source's loop to the next.
func (w *Waits) Stride(a *replay.Access) int64 {
	if a.Stride%int64(w.Unrolled) != 0 {
		return a.Stride
	}
	return a.Stride / int64(w.Unrolled)
}

// CompetesForSets reports whether a stride leaves an access at most an eighth of the first cache.
func (w *Waits) CompetesForSets(a *replay.Access) bool {
	return a.Pattern == replay.Strided && w.Stride(a)%(8*w.Behaviour.Caches.Line) == 0
}

// MayMiss reports whether no prefetcher follows an access, and the nearer caches cannot hold what it touches.
func (w *Waits) MayMiss(a *replay.Access) bool {
	caches := w.Behaviour.Caches
	reach := beyondFirst * caches.First
	if a.Pattern < replay.Strided { // only the first line of a run can be late
		reach = caches.Second
	}
	isLarge := a.Footprint >= uint64(reach) && float64(a.Fresh) >= leastFresh*float64(min(a.Count, 2*a.Leaps+1))
	// A line that was evicted is not new to the burst, so there freshness says nothing.
	return !a.IsForeseeable() && (isLarge || w.CompetesForSets(a) && int64(a.Footprint)*int64(w.Unrolled) >= caches.First/4)
}

// misses weighs the accesses that may miss by the time behind them, less what hits would take.
func (q *inquiry) misses() Wait {
	var culprits []Culprit
	var hits float64
	for _, in := range q.all {
		if habit := q.Behaviour.Of(in); habit.Access != nil && accesses(in) && !q.taken[in] && q.MayMiss(habit.Access) {
			culprits = append(culprits, Culprit{in, q.held(in)})
			hits += habit.Cycles[replay.AsStepped] / q.cycles[replay.AsStepped]
		}
	}
	hits = min(hits, mostHits)
	return newWait((totalOf(culprits)-hits*q.left)/(1-hits), result.Stepped, culprits)
}

// streams compares the rate at which the model would take new lines in order with what memory delivers.
func (q *inquiry) streams() Wait {
	caches := q.Behaviour.Caches
	var culprits []Culprit
	for _, in := range q.all {
		a := q.Behaviour.Of(in).Access
		switch {
		case a == nil || !accesses(in) || a.Pattern == replay.Fixed || !a.IsForeseeable() && a.Pattern != replay.Strided:
		case a.Footprint > uint64(caches.Last)/2: // it is seldom the only stream
			culprits = append(culprits, Culprit{in, memoryLine * float64(a.Fresh)})
		case a.Footprint > 2*uint64(caches.Second):
			culprits = append(culprits, Culprit{in, cachedLine * float64(a.Fresh)})
		}
	}
	return newWait(q.left*(1-q.cycles[replay.AsStepped]/totalOf(culprits)), result.Stepped, culprits)
}

// lonelyLoad accuses a load that has most of the time behind it. One that moves in even steps is seldom
// slow, and in a short loop may only be where the samples gather.
func (q *inquiry) lonelyLoad() Wait {
	copies := map[join.Frame][]Culprit{} // unrolling makes several of one load
	for _, in := range q.all {
		if !accesses(in) || !in.Class.Has(code.Load) || in.Class&(code.Atomic|code.IntegerDivide|code.FloatDivide) != 0 {
			continue
		}
		frame := q.hotspot.FrameOf(in)
		if frame.Location.Column == 0 {
			frame.Location.Line = uint32(in.Address)
		}
		copies[frame] = append(copies[frame], Culprit{in, q.held(in)})
	}
	for _, culprits := range copies {
		// No two can have more than half.
		if wait := newWait(totalOf(culprits), result.Sampled, culprits); wait.Share > lonelyLoad {
			if q.Flow == nil || q.Flow.Address[wait.Culprits[0].In] == Irregular {
				return wait
			}
			q.Doubtful = wait
		}
	}
	return Wait{}
}

// contention weighs the accesses to lines that other threads write.
func (q *inquiry) contention() Wait {
	// A line takes some hundred cycles to change cores, though a core keeps it for several accesses. A
	// store's wait also shows on any instruction that finds the store buffer full.
	const cyclesLost, spread = 20, 3
	if !q.Stepped {
		return Wait{}
	}
	var culprits []Culprit
	var lost, held float64
	for _, in := range q.all {
		if a := q.Behaviour.Of(in).Access; a != nil && a.Sharing != nil {
			culprits = append(culprits, Culprit{in, float64(a.Sharing.Count) * (q.held(in) + 0.01)})
			lost, held = lost+cyclesLost*float64(a.Sharing.Count), held+q.held(in)
		}
	}
	modelled := q.left * lost / (lost + q.cycles[replay.AsStepped])
	return newWait(max(held, min(modelled, spread*held)), result.Stepped, culprits)
}

// forwarding weighs the loads that half overlap a store by the model, as far as the samples agree.
func (q *inquiry) forwarding() Wait {
	if !q.Stepped {
		return Wait{}
	}
	var culprits []Culprit
	for _, in := range q.all {
		if habit := q.Behaviour.Of(in); 10*habit.Stalls.Total() >= max(habit.Runs, 1) && !q.taken[in] {
			culprits = append(culprits, Culprit{in, q.held(in)})
		}
	}
	held := totalOf(culprits)
	return newWait(min(max(q.left*q.spared(replay.Forwarding), held), 1.5*held), result.Stepped, culprits)
}

// latency gives dependence chains their part, by the model, of the time that is left.
func (q *inquiry) latency() Wait {
	var culprits []Culprit
	for _, in := range q.all {
		if chain := q.Behaviour.Of(in).Chain; chain > 0 {
			culprits = append(culprits, Culprit{in, chain})
		}
	}
	return newWait(q.left*q.spared(replay.Independent), q.evidence(), culprits)
}
