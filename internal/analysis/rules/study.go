package rules

import (
	"cmp"
	"math"
	"slices"

	"github.com/whyopt/whyopt/internal/analysis/bound"
	"github.com/whyopt/whyopt/internal/analysis/join"
	"github.com/whyopt/whyopt/internal/analysis/locate"
	"github.com/whyopt/whyopt/internal/analysis/replay"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/remark"
)

const (
	// notable is the least part of a hotspot's time for which a cost is worth a finding of its own.
	notable = 0.15
	// leastSamples is the fewest from which a hotspot's parts are told apart.
	leastSamples = 20
	// A copy of a record runs if its loop has hotLoop of the hotspot's samples, or its block hotBlock:
	// straight-line code spreads them over many.
	hotLoop, hotBlock = 0.1, 0.01
)

// A study is what the rules share of one hotspot, or of records alone, when hotspot is nil.
type study struct {
	*Advisor
	hotspot *join.Hotspot
	items   []*item
	ties    []join.Tie
	waits   *bound.Waits
	// explained holds the instructions whose cost a finding has named.
	explained map[remark.Address]bool
	// used holds the idioms of the instructions, once a rule has asked.
	used map[*code.Instruction]use
	// burdened is set once a cost is found that takes a notable part of the time.
	burdened bool
	hidden   result.Hidden
	// err is the first failure to read records.
	err error
}

// A selection picks some of a hotspot's instructions.
type selection func(*code.Instruction) bool

func isClass(traits code.Class) selection {
	return func(in *code.Instruction) bool { return in.Class.Has(traits) }
}

func (s *study) facts() facts {
	known := ofCode | ofStraight
	if len(s.hotspot.Loops) > 0 {
		known = ofCode | ofLoop
	}
	if s.measured() {
		known |= ofSamples
	}
	return known
}

func (s *study) measured() bool { return s.hotspot != nil && s.hotspot.Program.Heat != nil }

// recordsIn returns the records of a function. A failure ends the study after the rule that met it.
func (s *study) recordsIn(body *code.Body) []*remark.Record {
	records, err := s.hotspot.Program.Records.InFunction(body)
	s.err = cmp.Or(s.err, err)
	return records
}

// gather keeps the records that stand on a copy that runs, and counts the others.
func (s *study) gather() {
	for rest := s.ties; len(rest) > 0; {
		it := &item{record: rest[0].Record, kind: rest[0].Kind}
		var cold []remark.Role
		for ; len(rest) > 0 && rest[0].Record == it.record; rest = rest[1:] {
			switch tie := rest[0]; {
			case !locate.IsFinal(tie.Record, tie.Copy):
			case s.isHot(tie):
				it.ties = append(it.ties, tie)
			default:
				cold = append(cold, tie.Role)
			}
		}
		switch {
		case len(it.ties) > 0:
			s.items = append(s.items, it)
		case len(cold) == 0:
			s.hidden.Superseded++
		default:
			s.hidden.Cold++
			s.hidden.ColdRoles = appendNew(s.hidden.ColdRoles, slices.DeleteFunc(cold, func(role remark.Role) bool { return role == "" })...)
		}
	}
}

// isHot reports whether a copy runs enough to matter. Without a profile, a loop's main copy is
// taken to be the one that runs.
func (s *study) isHot(tie join.Tie) bool {
	if !s.measured() {
		return tie.Role != remark.RoleRemainder && tie.Role != remark.RoleFallback
	}
	least := hotLoop
	if len(s.hotspot.Loops) == 0 {
		least = hotBlock
	}
	return float64(tie.Samples) >= least*float64(s.hotspot.Total())
}

// take returns the unused items that are selected, and marks them used.
func (s *study) take(selected func(*item) bool) (items []*item) {
	for _, it := range s.items {
		if !it.used && selected(it) {
			it.used = true
			items = append(items, it)
		}
	}
	return items
}

// instructions returns the selected ones of the hotspot's instructions.
func (s *study) instructions(selected selection) (found []*code.Instruction) {
	for in := range s.hotspot.Instructions(s.hotspot.Ranges) {
		if selected(in) {
			found = append(found, in)
		}
	}
	return found
}

// share returns the part of the hotspot's time that the selected instructions answer for.
func (s *study) share(selected selection) float64 {
	if !s.measured() {
		return 0
	}
	heat := s.hotspot.Program.Heat
	var samples int64
	for _, in := range s.instructions(selected) {
		samples += heat.Held(in) + heat.Library[in.Address]
	}
	return min(float64(samples)/float64(s.hotspot.Total()), 1)
}

// inCallees returns the samples of the program's functions that the selected calls reach, as a
// part of the hotspot's. It may exceed 1.
func (s *study) inCallees(selected selection) float64 {
	if !s.measured() {
		return 0
	}
	var samples int64
	for _, in := range s.instructions(selected) {
		samples += s.hotspot.Program.Heat.Callee[in.Address]
	}
	return float64(samples) / float64(s.hotspot.Total())
}

// explain marks the selected instructions as accounted for.
func (s *study) explain(selected selection) {
	for _, in := range s.instructions(selected) {
		s.explained[in.Address] = true
	}
}

func (s *study) isUnexplained(in *code.Instruction) bool { return !s.explained[in.Address] }

// unexplained returns the part of the time for which no finding has been made so far.
func (s *study) unexplained() float64 {
	return 1 - s.share(func(in *code.Instruction) bool { return s.explained[in.Address] })
}

// hottest returns the costliest of the selected instructions, or nil.
func (s *study) hottest(selected selection) (best *code.Instruction) {
	var most int64
	for _, in := range s.instructions(selected) {
		var samples int64
		if heat := s.hotspot.Program.Heat; heat != nil {
			samples = heat.Held(in) + heat.Library[in.Address]
		}
		if best == nil || samples > most {
			best, most = in, samples
		}
	}
	return best
}

// lineOf returns an instruction's location outside the standard library.
func (s *study) lineOf(in *code.Instruction) remark.Location {
	// Merged code has no line, and then the code before it is the best guide.
	block := s.hotspot.Program.BodyOf(in).BlockAt(in.Address)
	for i := len(block.Instructions) - 1; i >= 0; i-- {
		if other := &block.Instructions[i]; other.Address <= in.Address && !s.hotspot.FrameOf(other).Location.IsZero() {
			in = other
			break
		}
	}
	frame := s.hotspot.FrameOf(in)
	if near, ok := frame.Nearest(language.Library); ok {
		return near.Location
	}
	if s.hotspot.Program.BodyOf(in) == s.hotspot.Body {
		frame.Location = s.outsideLibrary(frame.Location)
	}
	return cmp.Or(frame.Location, s.hotspot.Frame.Location)
}

// outsideLibrary replaces a place in the standard library by the user's call that most often leads to the hotspot.
func (s *study) outsideLibrary(at remark.Location) remark.Location {
	if s.hotspot == nil || !isStandard(at) || len(s.hotspot.WayIn()) == 0 {
		return at
	}
	if _, inlined := s.hotspot.Frame.Nearest(language.Library); inlined {
		return s.hotspot.Frame.Location
	}
	way := s.hotspot.WayIn()
	near, _ := s.hotspot.FrameOf(way[len(way)-1]).Nearest(language.Library)
	return near.Location
}

// habit returns what an instruction did in bursts of steps. It has no runs unless the hotspot was stepped.
func (s *study) habit(in *code.Instruction) *replay.Habit {
	if !s.waits.Stepped {
		in = nil
	}
	return s.waits.Behaviour.Of(in)
}

// busy returns the part of the time that fewer instructions would shorten.
func (s *study) busy() float64 {
	if s.hotspot == nil {
		return 1
	}
	// A chain gets shorter too, where what goes is on it.
	return min(s.waits.Throughput.Share+s.waits.Latency.Share/2, s.unexplained())
}

// partOfPass returns the part of a pass through the hotspot that some instructions are, by a cost for
// each. Without behaviour, all that can run is taken to.
func (s *study) partOfPass(cost func(*code.Instruction) int) float64 {
	var part, all int
	for in := range s.hotspot.Instructions(s.hotspot.Ranges) {
		runs := s.waits.Behaviour.Of(in).Runs
		if s.waits.Behaviour == nil && (!s.measured() || s.hotspot.SamplesIn([]remark.Range{s.hotspot.Body.BlockAt(in.Address).Range}) > 0) {
			runs = 1
		}
		if all += runs; runs > 0 {
			part += runs * cost(in)
		}
	}
	return min(float64(part)/float64(max(all, 1)), 1)
}

// each returns a cost for the selected instructions, and none for the others.
func each(selected selection, cost int) func(*code.Instruction) int {
	return func(in *code.Instruction) int {
		if selected(in) {
			return cost
		}
		return 0
	}
}

// trips returns how many times the loop runs each time that it starts, if it was seen to end.
func (s *study) trips() (float64, bool) {
	if !s.waits.Stepped || len(s.hotspot.Loops) == 0 {
		return 0, false
	}
	trips, ended := s.waits.Behaviour.Trips(s.hotspot.MainLoop())
	return trips * float64(s.waits.Unrolled), ended
}

func percent(share float64) uint8 { return uint8(math.Round(100 * min(share, 1))) }

func appendNew[T comparable](list []T, values ...T) []T {
	for _, value := range values {
		if !slices.Contains(list, value) {
			list = append(list, value)
		}
	}
	return list
}
