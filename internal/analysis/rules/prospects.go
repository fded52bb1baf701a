package rules

import (
	"math"
	"slices"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/analysis/bound"
	"github.com/whyopt/whyopt/internal/analysis/replay"
	"github.com/whyopt/whyopt/internal/kinds/builder"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/remark"
)

const (
	// vectorGain is the part of a loop's work that four lanes save.
	vectorGain = 0.75
	// Below shortLoop iterations vectors hardly fill, and from longSearch a search is worth a better structure.
	shortLoop, longSearch = 6, 24
)

// byObstacles is how far to count on vectors, by the number of different obstacles: each must go.
var byObstacles = [...]weight{direct, direct, modelled, suspected, remote}

// prospects weighs a scalar loop's records by what the loop waits for. The first item leads, so it
// may reorder them.
func (s *study) prospects(d *draft) {
	w, items := s.waits, d.items
	causes := slices.DeleteFunc(slices.Clone(items), func(it *item) bool { return !it.isCause() })
	anyHas := func(tags ...string) bool {
		return slices.ContainsFunc(causes, func(it *item) bool { return it.has(tags...) })
	}
	obstacles := map[*catalog.Kind]bool{}
	for _, it := range items {
		if it.isObstacle() {
			obstacles[it.kind] = true
		}
	}
	d.weight, d.saves = byObstacles[min(len(obstacles), len(byObstacles)-1)], vectorGain*s.busy()
	if s.hotspot == nil {
		return
	}
	explain := func(wait *bound.Wait, share float64) {
		if d.saves += share; share > 0 {
			d.explains = append(d.explains, wait)
		}
	}
	trips, ended := s.trips()
	serial := slices.IndexFunc(items, func(it *item) bool { return it.has("serial") })
	switch lead := items[0]; {
	case serial >= 0:
		// No vector helps. What is carried may still be what the loop waits for.
		items[0], items[serial] = items[serial], items[0]
		line := userLocation(items[0].record).Line
		chain := w.Latency.ShareOf(func(in *code.Instruction) bool { return !s.explained[in.Address] })
		isAwaited := chain >= longChain && w.Latency.ShareOf(func(in *code.Instruction) bool { return s.lineOf(in).Line == line }) > 0
		switch d.bare = true; {
		case isAwaited:
			d.weight, d.saves = modelled, w.Throughput.Share/4
			explain(&w.Latency, chain)
		case len(obstacles) == 1 && (!ended || trips >= longSearch):
			d.weight = suspected
		default:
			d.weight = remote
		}
		return
	case w.Flow.Searches && !lead.has("alias") && !lead.isCost():
		s.weighSearch(d, trips, ended)
		return
	case lead.has("call") && !s.callsAreLight(lead):
		d.weight = remote
	case lead.has("call"):
		// The callee's work is vectorized with the loop, or leaves it.
		d.saves = vectorGain * (1 - w.Memory.Share - w.Branch.Share - w.Contention.Share)
	case s.burdened, w.Library.Share > notable && !lead.has("alias"), s.partOfPass(each((*code.Instruction).IsCall, 1)) > 0 && !lead.has("alias"):
		// GCC names only the first obstacle, and no one expects vector code of a loop that copies objects or calls.
		d.weight = remote
	case lead.has("alias") && s.measured():
		d.saves += s.share(func(in *code.Instruction) bool {
			return in.IsCall() && s.lineOf(in).Line == userLocation(lead.record).Line
		})
	}
	if anyHas("reduction", "dependence", "recurrence", "alias", "division") {
		explain(&w.Latency, w.Latency.Share/2)
	}
	if anyHas("dependence") {
		explain(&w.Forwarding, w.Forwarding.Share)
	}
	if anyHas("stride") {
		explain(&w.Memory, w.Memory.ShareOf(func(in *code.Instruction) bool {
			a := s.habit(in).Access
			return a == nil || a.Pattern == replay.Strided
		}))
	}
	if anyHas("control-flow") && len(obstacles) == 1 { // masks take the place of the branches within the loop
		explain(&w.Branch, w.Branch.ShareOf(func(in *code.Instruction) bool {
			return in.Flow == code.Branch && code.Contains(s.hotspot.Ranges, in.Address) && isShortChoice(s.hotspot.Body.BlockAt(in.Address))
		}))
	}
	if ended && trips < shortLoop && !items[0].has("alias", "call") && !items[0].is(fewIterations) {
		d.weight = remote
		d.tell(s.observed(builder.ShortLoop{Trips: rounded(trips)}, remark.Location{}), asNote)
	}
	if !items[0].isCause() {
		d.saves /= 2
	}
}

// weighSearch tells of a search as one, since no one would think of it as a loop to vectorize.
func (s *study) weighSearch(d *draft, trips float64, ended bool) {
	search := builder.Searches{}
	if ended {
		search.Trips = new(uint32(math.Round(trips)))
	}
	d.bare, d.phrases = true, []phrase{func(text string) remark.Record { search.Text = text; return search.Record() }}
	if d.weight = partial; ended && trips < longSearch || !s.mayHold(hasNoCalls, d.items[0].record) && !s.waits.Stepped {
		d.weight = remote
	}
}

// callsAreLight reports whether the calls that keep a loop scalar could go: they are to small functions
// of the program, or to math that a flag replaces, or are the same in every iteration.
func (s *study) callsAreLight(lead *item) bool {
	if lead.has("alias", "math") {
		return true
	}
	program := s.hotspot.Program
	return s.partOfPass(each(func(in *code.Instruction) bool {
		callee := program.Binary.FunctionAt(in.Target)
		return in.IsCall() && (callee == nil || callee.IsStub() || !s.isTiny(callee))
	}, 1)) == 0
}
