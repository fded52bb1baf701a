package replay

import (
	"time"

	"github.com/whyopt/whyopt/internal/program/code"
)

const (
	// inFlight is for how many steps a store may still be waiting to reach the cache.
	inFlight = 48
	// granule is the number of bytes by which stores are looked up.
	granule = 8
)

// A span is the bytes of one access, without its end.
type span struct{ start, end uint64 }

func (s *Step) span() span { return span{s.Data, s.Data + uint64(max(s.habit.Effects.Bytes, 1))} }

func (s span) overlaps(t span) bool { return s.start < t.end && t.start < s.end }

// forwardStores finds the store that each load reads from. The latest one that it overlaps can
// hand its value over only if it holds all of it; otherwise the load waits for the cache.
func forwardStores(steps []Step) {
	stores := map[uint64][]int32{}
	for i := range steps {
		step := &steps[i]
		if step.Data == 0 || step.In == nil || step.In.Class.Has(code.StringOp) {
			continue
		}
		own := step.span()
		for g := own.start / granule; g <= (own.end-1)/granule; g++ {
			for _, at := range stores[g] {
				if step.habit.Effects.Loads && at >= step.source && steps[at].span().overlaps(own) {
					step.source = at + 1
				}
			}
			if step.habit.Effects.Stores {
				stores[g] = append(stores[g][max(len(stores[g])-granule+1, 0):], int32(i))
			}
		}
		if step.source == 0 || i-int(step.source) >= inFlight {
			continue
		}
		if store := &steps[step.source-1]; store.Data <= own.start && own.end <= store.span().end {
			step.habit.Forwarded++
		} else {
			step.stalled = true
			step.habit.Stalls.add(store.In)
		}
	}
}

// Overlap tells whether one of the stores wrote bytes that one of the others touched later in the same
// call of a function, or with either, earlier too. It also counts the stores that it saw.
func (b *Behaviour) Overlap(function *code.Body, isStore, isOther func(*code.Instruction) bool, either bool) (stores int, overlapped bool) {
	inFunction := func(in *code.Instruction) bool { return in != nil && function.InstructionAt(in.Address) == in }
	for _, burst := range b.bursts {
		written, touched := map[uint64]bool{}, map[uint64]bool{}
		for _, step := range burst.Steps {
			if !inFunction(step.In) {
				continue
			}
			if step.In.Flow == code.Return {
				clear(written)
				clear(touched)
			}
			if step.Data == 0 {
				continue
			}
			writes, touches := step.habit.Effects.Stores && isStore(step.In), isOther(step.In)
			if writes {
				stores++
			}
			for address := step.Data; (writes || touches) && address < step.span().end; address++ {
				overlapped = overlapped || touches && written[address] || either && writes && touched[address]
				written[address], touched[address] = written[address] || writes, touched[address] || touches
			}
		}
	}
	return stores, overlapped
}

// Sharing says how threads meet on a cache line.
type Sharing struct {
	// With is the other thread's instruction, and Apart the bytes from its address to ours: 0 if they overlap.
	With  *code.Instruction
	Apart uint64
	// Count is the number of accesses to such lines.
	Count int
}

// findSharing compares the bursts of threads that ran together.
func (b *Behaviour) findSharing() {
	type moment struct {
		process int
		at      time.Duration
	}
	groups := map[moment][]Burst{}
	var order []moment
	for _, burst := range b.bursts {
		m := moment{burst.Process, burst.At}
		if groups[m] = append(groups[m], burst); len(groups[m]) == 2 {
			order = append(order, m)
		}
	}
	for _, m := range order {
		b.compareThreads(groups[m])
	}
}

func (b *Behaviour) compareThreads(bursts []Burst) {
	type use struct {
		thread int
		in     *code.Instruction
		span
		writes bool
	}
	// mostUses bounds the work for a line that much code touches.
	const mostUses = 64
	lines, counts := map[uint64][]use{}, map[use]int{}
	var all []use
	for _, burst := range bursts {
		for _, step := range burst.Steps {
			if step.Data == 0 || step.habit.Access == nil {
				continue
			}
			u, line := use{burst.Thread, step.In, step.span(), step.habit.Effects.Stores}, step.Data/uint64(b.Caches.Line)
			if counts[u]++; counts[u] == 1 && len(lines[line]) < mostUses*len(bursts) {
				lines[line], all = append(lines[line], u), append(all, u)
			}
		}
	}
	for _, u := range all {
		var met *Sharing
		for _, other := range lines[u.start/uint64(b.Caches.Line)] {
			switch {
			case other.thread == u.thread || !u.writes && !other.writes:
			case u.overlaps(other.span):
				met = &Sharing{With: other.in}
			case met == nil:
				met = &Sharing{With: other.in, Apart: max(u.start, other.start) - min(u.start, other.start)}
			}
		}
		if access := b.habits[u.in].Access; met != nil {
			if access.Sharing == nil {
				access.Sharing = met
			}
			access.Sharing.Count += counts[u]
		}
	}
}
