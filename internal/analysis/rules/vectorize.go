package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/analysis/join"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/remark"
)

const (
	vectorizeFamily = "vectorize"
	scalarPrefix    = "not vectorized: "
)

// vectorization says of a loop either why it is scalar, or how well its vector body serves.
func (s *study) vectorization() {
	h := s.hotspot
	if len(h.Loops) == 0 {
		return
	}
	scalar := h.Part(remark.RoleScalar)
	if len(h.Part(remark.RoleVector).Ranges) > 0 && 2*scalar.Samples <= h.Samples && s.anatomy() {
		return
	}
	s.notVectorized()
}

// isOurs reports whether a record comes from whyopt's own analysis. That names every blocker, where
// the compiler names the first, and at times a wrong one.
func (it *item) isOurs() bool { return strings.HasPrefix(it.record.Name, "whyopt/") }

// notVectorized folds the verdict on a scalar loop with its causes and symptoms.
func (s *study) notVectorized() {
	isRefusal := func(it *item) bool {
		return it.inFamily(vectorizeFamily) && it.weight() != catalog.WeightInfo && it.record.Outcome != remark.Passed
	}
	if !slices.ContainsFunc(s.items, func(it *item) bool { return !it.used && isRefusal(it) }) {
		return
	}
	items := s.take(func(it *item) bool {
		return it.inFamily(vectorizeFamily) || it.has("alias") || it.has("vectorize") && it.isLoop()
	})
	if s.partialSums(items) {
		return
	}
	slices.SortStableFunc(items, func(a, b *item) int { return cmp.Compare(b.leadRank(), a.leadRank()) })

	lead := items[0]
	f := s.describe(lead.record)
	f.Outcome = remark.Missed
	switch {
	case strings.Contains(f.Message, "not vectorized"):
	case lead.has("vectorize"), lead.isOurs() && !slices.ContainsFunc(items, (*item).isObstacle):
		f.Message = scalarPrefix + f.Message
	default:
		f.Message = "not vectorized, and " + f.Message
	}
	echoes := s.addEchoes(&f, items)
	for _, it := range items {
		absorbInto(&f, it)
		if it.record.Outcome == remark.Failed {
			f.Outcome = remark.Failed
		}
		switch {
		case it == lead, slices.Contains(echoes, it):
		case it.weight() == catalog.WeightCause && it.isOurs() == lead.isOurs():
			s.addCause(&f, it)
		case lead.weight() == catalog.WeightCause && it.kind != nil && it.kind.Name == "gcc/NoVectorType":
			// GCC's retry with a vector too small for two elements, after the cause stopped a larger one.
		case !lead.isOurs() && it.weight() == catalog.WeightSymptom && it.isLoop() && len(f.Notes) == 0:
			s.addCause(&f, it)
		}
	}
	if lead.has("call") {
		s.addRefusals(&f, lead)
	}
	c := candidate{f, s.vectorImpact(lead)}
	if lead.kind != nil && lead.kind.Name == "gcc/ControlFlow" && s.makesCalls() {
		// GCC names only the first obstacle, and no select removes a call.
		c.Suggestions, c.impact = []result.Suggestion{}, min(c.impact, 0.04)
	}
	// No one expects vector code of a loop that copies objects, or that much else keeps scalar.
	if obstacles := distinctKinds(items, (*item).isObstacle); s.burdened || obstacles >= hopeless {
		c.impact, c.Minor = min(c.impact, 0.04), s.burdened || obstacles > hopeless
	}
	s.candidates = append(s.candidates, c)
}

func (s *study) makesCalls() bool {
	if s.hotspot != nil {
		for in := range s.hotspot.Instructions(s.hotspot.Ranges) {
			if in.IsCall() {
				return true
			}
		}
	}
	return false
}

// partialSums tells of a sum that is split by hand, in place of the refusal to split it, if nothing
// else is held against the loop.
func (s *study) partialSums(items []*item) bool {
	at := slices.IndexFunc(items, func(it *item) bool { return it.record.Name == "whyopt/PartialSums" })
	// The usual bound of such a loop, i + 4 <= n, may wrap around, which costs it nothing.
	if at < 0 || slices.ContainsFunc(items, func(it *item) bool {
		return it.isOurs() && it.weight() == catalog.WeightCause && it.record.Name != "whyopt/UnknownTripCount"
	}) {
		return false
	}
	f := s.describe(items[at].record)
	absorbInto(&f, items[at])
	s.hidden.Routine += len(items) - 1
	s.candidates = append(s.candidates, candidate{f, 0.05})
	return true
}

// hopeless is the number of different obstacles from which a loop is no candidate for vectorizing.
const hopeless = 4

func distinctKinds(items []*item, selected func(*item) bool) int {
	kinds := map[*catalog.Kind]bool{}
	for _, it := range items {
		if selected(it) {
			kinds[it.kind] = true
		}
	}
	return len(kinds)
}

// addRefusals folds in what the inliner said of the call that keeps a loop scalar.
func (s *study) addRefusals(f *result.Finding, blocker *item) {
	told := slices.ContainsFunc(f.Suggestions, func(s result.Suggestion) bool { return s.Action.Verb == result.RemoveNoinline })
	for _, it := range s.take(func(it *item) bool { return it.refusesInlining() && it.record.Location == blocker.record.Location }) {
		if absorbInto(f, it); !told && it.weight() == catalog.WeightCause {
			refusal := s.describe(it.record)
			noteInto(f, result.Note{Message: refusal.Message, Location: refusal.Location, Excerpt: refusal.Excerpt})
			told = true
		}
	}
}

func (it *item) isObstacle() bool {
	return it.isOurs() && it.has("vectorize") && it.weight() == catalog.WeightCause
}

// leadRank orders the records of a scalar loop by how well they say why it is so.
func (it *item) leadRank() int {
	rank := 2 * it.weight().Rank()
	if it.isOurs() {
		rank++
	}
	return rank
}

// addEchoes adds one note for the further loads that the lead's own store spoils, and returns them.
func (s *study) addEchoes(f *result.Finding, items []*item) (echoes []*item) {
	lead := items[0]
	writer, _ := lead.record.Arg("Writer")
	var loads []string
	var at remark.Location
	for _, it := range items[1:] {
		load, ok := it.record.Arg("Load")
		if own, _ := it.record.Arg("Writer"); !ok || it.kind != lead.kind || own != writer {
			continue
		}
		echoes, loads = append(echoes, it), appendNew(loads, "`"+load.Value+"`")
		if at.IsZero() || at.Line == lead.record.Location.Line {
			at = userLocation(it.record)
		}
		for _, suggestion := range s.describe(it.record).Suggestions {
			suggestInto(f, suggestion)
		}
	}
	if len(echoes) > 0 {
		noteInto(f, s.note("it may also change "+strings.Join(loads, ", "), at))
	}
	return echoes
}

// addCause adds a further blocker to a finding, as a note, with its own notes and remedies.
func (s *study) addCause(f *result.Finding, it *item) {
	other := s.describe(it.record)
	message := strings.TrimPrefix(other.Message, scalarPrefix)
	if strings.HasSuffix(f.Message, message) && other.Location == f.Location {
		return
	}
	known := f.Notes
	noteInto(f, result.Note{Message: "also, " + message, Location: other.Location, Excerpt: other.Excerpt})
	for _, note := range other.Notes {
		// One store often spoils several loads, and is pointed at once.
		if !slices.ContainsFunc(known, func(n result.Note) bool { return n.Location == note.Location }) {
			noteInto(f, note)
		}
	}
	for _, suggestion := range other.Suggestions {
		suggestInto(f, suggestion)
	}
}

// vectorImpact guesses what part of a loop's time vectorizing it could win. A loop around calls
// spends its time on them, whatever else keeps it scalar.
func (s *study) vectorImpact(lead *item) float64 {
	impact := 1.0
	if s.hotspot != nil {
		impact = max(s.unexplained(), notable)
		h := s.hotspot
		inCallees := h.LibrarySamples
		if s.measured() {
			for in := range h.Instructions(h.Ranges) {
				inCallees += h.Program.Heat.Callee[in.Address]
			}
		}
		if inCallees > h.Samples && !lead.has("call") {
			impact = min(impact, 0.3)
		}
	}
	if lead.weight() != catalog.WeightCause {
		impact /= 2
	}
	return impact
}

// vectorVerdict returns the record that says that the loop was vectorized, hot or not.
func (s *study) vectorVerdict() (join.Tie, bool) {
	at := slices.IndexFunc(s.ties, func(tie join.Tie) bool {
		return tie.Kind != nil && tie.Kind.Family == vectorizeFamily && tie.Record.Outcome == remark.Passed && tie.Role == remark.RoleVector
	})
	if at < 0 {
		return join.Tie{}, false
	}
	return s.ties[at], true
}

func isClass(traits code.Class) func(*code.Instruction) bool {
	return func(in *code.Instruction) bool { return in.Class.Has(traits) }
}
