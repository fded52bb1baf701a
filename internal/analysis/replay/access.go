package replay

import (
	"cmp"

	"github.com/whyopt/whyopt/internal/profile"
	"github.com/whyopt/whyopt/internal/program/code"
)

// Caches are the sizes, in bytes, by which accesses are judged.
type Caches struct {
	Line, First, Second, Last int64
	// Way is the size of one way of the first level: addresses that far apart compete for one set.
	Way int64
}

// cachesOf fills in what a profile does not say with the sizes of a common server.
func cachesOf(levels []profile.Cache) Caches {
	c := Caches{Line: 64, First: 32 << 10, Second: 1 << 20, Last: 16 << 20, Way: 4 << 10}
	for _, level := range levels {
		switch {
		case level.Size <= 0:
		case level.Level == 1:
			c.First, c.Line = level.Size, cmp.Or(int64(max(level.Line, 0)), c.Line)
			if level.Ways > 0 {
				c.Way = max(level.Size/int64(level.Ways), c.Line)
			}
		case level.Level == 2:
			c.Second = level.Size
		default: // other cores, and in a cloud other tenants, share it
			c.Last = min(level.Size, 32<<20)
		}
	}
	return c
}

// A Pattern is the way in which an instruction's address moves.
type Pattern uint8

// The patterns.
const (
	Fixed      Pattern = iota
	Sequential         // to the same cache line or a neighbour
	Strided            // by the same step, of more than a line
	Scattered          // by no rule, as through a hash or a table of indices
	Chased             // to where the last access of the same chain of loads points
)

// An Access is what an instruction's addresses were.
type Access struct {
	Pattern Pattern
	// Stride is the commonest step, in bytes.
	Stride int64
	// Footprint estimates the bytes over which most of the addresses range, in the whole run.
	Footprint uint64
	// Count is the number of accesses, and Fresh that of those to a line new to their burst.
	Count, Fresh int
	// Leaps counts the steps to a line that is no neighbour of the last.
	Leaps int
	// Index is the load that the address mostly comes from, or nil.
	Index *code.Instruction
	// Sharing is set if another thread used the line at the same time, and one of the two wrote it.
	Sharing *Sharing
}

// A trail is the addresses of one instruction, with 0 between bursts.
type trail struct {
	addresses []uint64
	burst     int
	fresh     int
	// origins counts the loads that its addresses came from.
	origins Tally
}

// followAccesses finds each instruction's Access.
func (b *Behaviour) followAccesses() {
	trails := map[*Habit]*trail{}
	for n, burst := range b.bursts {
		lines := map[uint64]bool{}
		// origins holds, for each register, the index of the latest load of moving data that its value depends on.
		var origins [code.RegisterCount]int
		latest := func(registers code.RegisterSet) (origin int) {
			for r := range registers.All() {
				origin = max(origin, origins[r])
			}
			return origin
		}
		for i, step := range burst.Steps {
			effects := &step.habit.Effects
			origin := latest(effects.Reads)
			if step.Data != 0 && (effects.Loads || effects.Stores) {
				if trails[step.habit] == nil {
					trails[step.habit] = &trail{burst: n}
				}
				t := trails[step.habit]
				if t.burst != n {
					t.addresses, t.burst = append(t.addresses, 0), n
				}
				moves := len(t.addresses) == 0 || t.addresses[len(t.addresses)-1] != step.Data
				t.addresses = append(t.addresses, step.Data)
				if line := step.Data / uint64(b.Caches.Line); !lines[line] {
					lines[line], t.fresh = true, t.fresh+1
				}
				if from := latest(effects.Address); from > 0 {
					t.origins.add(burst.Steps[from].In)
				}
				if effects.Loads && moves && effects.Advances.IsEmpty() && !step.In.Class.Has(code.Stack) {
					origin = i
				}
			}
			for r := range effects.Writes.Without(effects.Advances).All() {
				origins[r] = origin
			}
		}
	}
	for habit, t := range trails {
		habit.Access = t.summarize(b.Caches.Line)
	}
	for in, habit := range b.habits {
		if habit.Access != nil && habit.Access.Pattern == Scattered && b.isChase(in) {
			habit.Access.Pattern = Chased
		}
	}
}

// isChase reports whether an access is to a node whose address comes from a node before it: the loads
// that its address comes from lead back to itself, or to the first of them.
func (b *Behaviour) isChase(in *code.Instruction) bool {
	const longestCycle = 16 // the loop may be unrolled
	first := b.Of(in).Access.Index
	at := first
	for range longestCycle {
		if at == in {
			return true
		}
		if b.Of(at).Access == nil {
			break
		}
		if at = b.Of(at).Access.Index; at == first {
			return true
		}
	}
	return false
}

func (t *trail) summarize(line int64) *Access {
	a := &Access{Fresh: t.fresh, Footprint: footprint(t.addresses, uint64(line))}
	steps := map[int64]int{}
	var all, near int
	for i, address := range t.addresses {
		if address != 0 {
			a.Count++
		}
		if i == 0 || address == 0 || t.addresses[i-1] == 0 {
			continue
		}
		step := int64(address - t.addresses[i-1])
		if steps[step]++; steps[step] > steps[a.Stride] {
			a.Stride = step
		}
		if all++; -line <= step && step <= line {
			near++
		}
	}
	a.Leaps = all - near
	if index := t.origins.Top(); 2*t.origins.Total() > a.Count {
		a.Index = index
	}
	// Rows end, and a hash may fall twice in one place, so a pattern need only hold mostly.
	switch mostly := func(count int) bool { return 4*count >= 3*all }; {
	case all == 0 && a.Footprint > uint64(line):
		a.Pattern = Scattered
	case mostly(steps[0]):
		a.Pattern = Fixed
	case mostly(near):
		a.Pattern = Sequential
	case mostly(steps[a.Stride]) && all > 2:
		a.Pattern = Strided
	default:
		a.Pattern = Scattered
	}
	return a
}

// footprint estimates how many bytes a few addresses were drawn from. It looks at them in ever larger
// blocks, until most visits are to a block that is visited again: then few blocks can be unseen, and
// Chao's estimator counts those.
func footprint(addresses []uint64, line uint64) uint64 {
	const mostSingles, largestBlock = 0.15, 1 << 30
	for block := line; ; block *= 2 {
		visits := map[uint64]int{}
		total := 0
		for i, address := range addresses {
			if address != 0 && (i == 0 || addresses[i-1] == 0 || addresses[i-1]/block != address/block) {
				visits[address/block]++
				total++
			}
		}
		var withVisits [3]int
		for _, count := range visits {
			if count < len(withVisits) {
				withVisits[count]++
			}
		}
		if once := withVisits[1]; float64(once) <= mostSingles*float64(total) || len(visits) == 1 || block >= largestBlock {
			return block * uint64(len(visits)+once*max(once-1, 0)/(2*(withVisits[2]+1)))
		}
	}
}

// IsForeseeable reports whether a prefetcher can follow the addresses: they stay put, or go in long runs.
func (a *Access) IsForeseeable() bool {
	const longRun = 4 // lines
	return a.Pattern < Strided && longRun*a.Leaps <= a.Fresh
}
