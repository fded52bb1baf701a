package rules

import (
	"math"
	"slices"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/analysis/bound"
	"github.com/whyopt/whyopt/internal/analysis/replay"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/kinds/builder"
	"github.com/whyopt/whyopt/internal/kinds/premise"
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
var byObstacles = [...]weight{direct, direct, modelled, remote}

// prospects weighs a scalar loop's records by what the loop waits for. The first item leads, so it
// may reorder them.
func (s *study) prospects(d *draft) {
	w, items := s.waits, d.items
	obstacles := map[*catalog.Kind]bool{}
	for _, it := range items {
		if it.isObstacle() {
			obstacles[it.kind] = true
		}
	}
	d.weight, d.saves = byObstacles[min(len(obstacles), len(byObstacles)-1)], vectorGain*min(w.Throughput.Share, s.busy())
	if s.hotspot == nil {
		return
	}
	trips, ended := s.trips()
	serial := slices.IndexFunc(items, func(it *item) bool { return it.has("serial") })
	isShort := ended && trips < shortLoop
	searches := len(w.Flow.Exits) > 0 || slices.ContainsFunc(items, (*item).exitsOnData)
	switch lead := items[0]; {
	case lead.repeats() && (len(obstacles) > 0 || searches || isShort || !s.mayHold(premise.HasNoCalls, lead.record)):
		// The loop will stay scalar, but need not repeat itself.
		d.bare, d.weight, d.saves = true, direct, s.repeatedWork(lead)
		d.claim(&w.Latency, w.Latency.ShareOf(func(in *code.Instruction) bool { return s.linkOf(in) == storeLink }))
		return
	case serial >= 0:
		// No vector helps. What is carried may still be what the loop waits for.
		items[0], items[serial] = items[serial], items[0]
		chain := w.Latency.ShareOf(s.isUnexplained)
		isAwaited := chain >= longChain && s.isOnChain(items[0])
		switch d.bare = true; {
		case isAwaited:
			d.weight, d.saves = modelled, w.Throughput.Share/4
			d.claim(&w.Latency, chain)
		case len(obstacles) <= 2 && (!ended || trips >= longSearch), items[0].has("memory"):
			d.weight = suspected
		default:
			d.weight = remote
		}
		return
	case searches:
		s.weighSearch(d, trips, ended)
		return
	case lead.has("call") && !s.callsAreLight(lead):
		d.weight = remote
	case lead.has("call"):
		// The callee's work is vectorized with the loop, or leaves it.
		d.saves = vectorGain * (1 - w.Memory.Share - w.Branch.Share - w.Contention.Share)
		d.explains = append(d.explains, &w.Library)
	case s.burdened, s.partOfPass(each((*code.Instruction).IsCall, 1)) > 0:
		// GCC names only the first obstacle, and no one expects vector code of a loop that copies objects or calls.
		d.weight = remote
	}
	s.explainWaits(d, len(obstacles))
	if isShort && !items[0].is(fewIterations) {
		d.weight = remote
		d.tell(s.observed(builder.ShortLoop{Trips: rounded(trips)}, remark.Location{}), asNote)
	}
	if !items[0].isCause() {
		d.saves /= 2
	}
}

// claim adds a part of a wait to what a draft saves.
func (d *draft) claim(wait *bound.Wait, share float64) {
	if d.saves += share; share > 0 {
		d.explains = append(d.explains, wait)
	}
}

// explainWaits credits a scalar loop's draft with the waits that would go with its causes.
func (s *study) explainWaits(d *draft, obstacles int) {
	w, items := s.waits, d.items
	anyHas := func(tags ...string) bool {
		return slices.ContainsFunc(items, func(it *item) bool { return it.isCause() && it.has(tags...) })
	}
	if anyHas("reduction", "dependence", "recurrence", "alias") || items[0].isOurs() && s.isOnChain(items[0]) {
		d.claim(&w.Latency, w.Latency.ShareOf(s.isUnexplained))
	}
	if anyHas("dependence") {
		d.claim(&w.Forwarding, w.Forwarding.Share)
		if w.Memory.Evidence == result.Sampled { // the load may as well wait for a store
			d.claim(&w.Memory, w.Memory.Share/2)
		}
	}
	if anyHas("stride") {
		d.claim(&w.Memory, w.Memory.ShareOf(func(in *code.Instruction) bool {
			a := s.habit(in).Access
			return a == nil || a.Pattern == replay.Strided
		}))
	}
	if anyHas("control-flow") && obstacles == 1 { // masks take the place of the branches within the loop
		d.claim(&w.Branch, w.Branch.ShareOf(func(in *code.Instruction) bool {
			return in.Flow == code.Branch && code.Contains(s.hotspot.Ranges, in.Address) && isShortChoice(s.hotspot.Body.BlockAt(in.Address))
		}))
	}
}

// weighSearch tells of a search as one, since no one would think of it as a loop to vectorize.
func (s *study) weighSearch(d *draft, trips float64, ended bool) {
	search := builder.Searches{}
	if ended {
		search.Trips = new(uint32(math.Round(trips)))
	}
	d.bare, d.phrases = true, []phrase{func(text string) remark.Record { search.Text = text; return search.Record() }}
	switch d.weight = partial; {
	case s.partOfPass(each((*code.Instruction).IsCall, 1)) > 0, ended && trips < shortLoop:
		d.weight = remote
	case ended && trips < longSearch:
		d.weight = suspected
	}
}

// callsAreLight reports whether the calls that keep a loop scalar could go: they are to small functions
// of the program, or to math that a flag replaces.
func (s *study) callsAreLight(lead *item) bool {
	if lead.has("math") {
		return true
	}
	return s.partOfPass(each(func(in *code.Instruction) bool {
		callee := s.calledBy(in)
		return in.IsCall() && (callee == nil || callee.IsStub() || !s.isTiny(callee))
	}, 1)) == 0
}

// exitsOnData reports whether a record tells of an exit that depends on the data and is no failure.
func (it *item) exitsOnData() bool {
	_, onData := it.record.Arg("Basis")
	_, fails := it.record.Arg("Handler")
	return it.is(earlyExit) && onData && !fails
}

// repeatedWork returns the part of a loop's time that goes to what is the same in every iteration: the
// accesses that stay put, and the call that a record names.
func (s *study) repeatedWork(lead *item) float64 {
	if !s.measured() {
		return vectorGain
	}
	staysPut := func(in *code.Instruction) bool {
		if access := s.habit(in).Access; access != nil {
			return access.Pattern == replay.Fixed
		}
		motion, inLoop := s.waits.Flow.Address[in]
		return inLoop && motion == bound.Invariant
	}
	// Each such access also puts its latency before what needs it.
	saves := s.busy() * s.partOfPass(each(func(in *code.Instruction) bool {
		return in.Class&(code.Load|code.Store) != 0 && (!in.Class.Has(code.Stack) || lead.is(localEscapes)) && staysPut(in)
	}, 2)) * vectorGain
	if lead.is(repeatedCall) {
		isCall := func(in *code.Instruction) bool {
			return in.IsCall() && s.lineOf(in).Line == userLocation(lead.record).Line
		}
		saves += s.share(isCall) + s.inCallees(isCall)
	}
	return min(saves, 1)
}

// repeats reports whether a record tells of work that a loop does again in every iteration.
func (it *item) repeats() bool {
	return slices.ContainsFunc([]kindName{repeatedLoad, repeatedStore, repeatedCall, localEscapes}, it.is)
}

// isOnChain reports whether a record's line has a part in the hotspot's dependence chains.
func (s *study) isOnChain(it *item) bool {
	line := userLocation(it.record).Line
	return s.waits.Latency.ShareOf(func(in *code.Instruction) bool { return s.lineOf(in).Line == line }) > 0
}
