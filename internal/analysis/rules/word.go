package rules

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/analysis/wording"
	"github.com/whyopt/whyopt/internal/kinds/builder"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/internal/program/source"
	"github.com/whyopt/whyopt/internal/program/symname"
	"github.com/whyopt/whyopt/remark"
)

// word makes a finding of a draft, in the catalog's words.
func (s *study) word(d *draft) result.Finding {
	match, here := s.match(d.lead), s.note("", s.outsideLibrary(userLocation(d.lead)))
	f := result.Finding{
		Kind: wording.KindName(match.Kind, d.lead), Outcome: cmp.Or(d.outcome, d.lead.Outcome), Message: wording.Headline(match),
		Location: here.Location, Excerpt: here.Excerpt, Repeats: d.repeats, Minor: d.weight.minor || d.score() < slight,
		Saves: math.Round(100*min(d.saves, 1)) / 100, Evidence: cmp.Or(d.evidence, s.usualEvidence()),
		Tags: []string{}, Records: []remark.ID{}, Notes: []result.Note{}, Suggestions: []result.Suggestion{},
	}
	if f.Outcome == remark.Passed {
		f.Saves = 0 // there is nothing to mend
	}
	if d.bare {
		f.Message = gist(match)
	}
	for _, p := range d.phrases {
		f.Message = s.say(p(f.Message))
	}
	for _, it := range append([]*item{{record: d.lead, kind: match.Kind}}, d.items...) {
		if f.Passes = appendNew(f.Passes, it.record.Pass); it.kind != nil {
			f.Tags = appendNew(f.Tags, it.kind.Tags...)
		}
	}
	for _, it := range d.items {
		if !it.record.ID.IsZero() { // else it was read off the code
			f.Records = append(f.Records, it.record.ID)
		}
	}
	if !d.terse {
		f.Notes = appendNew(f.Notes, s.notesOf(match)...)
	}
	s.suggest(&f, d, d.lead, match)
	for _, a := range d.asides {
		s.tell(&f, d, a)
	}
	for _, a := range d.asides {
		if a.told == asMeasure && len(f.Suggestions) == 0 {
			s.suggest(&f, d, a.record, s.match(a.record))
		}
	}
	return f
}

func (s *study) usualEvidence() result.Evidence {
	if s.measured() {
		return result.Sampled
	}
	return result.Static
}

// tell adds an aside to a finding.
func (s *study) tell(f *result.Finding, d *draft, a aside) {
	match := s.match(a.record)
	head, notes := s.note(wording.Headline(match), userLocation(a.record)), s.notesOf(match)
	switch a.told {
	case asNote, asMeasure:
		f.Notes = appendNew(f.Notes, head)
		return
	case asCause:
		if head.Message = gist(match); head.Message == gist(s.match(d.lead)) && head.Location == f.Location {
			return
		}
		head.Message = s.say(builder.FurtherCause{Text: head.Message}.Record())
		// One store often spoils several loads, and is pointed at once.
		notes = slices.DeleteFunc(notes, func(note result.Note) bool {
			return slices.ContainsFunc(f.Notes, func(known result.Note) bool { return known.Location == note.Location })
		})
	case asWhole:
		notes = slices.DeleteFunc(notes, func(note result.Note) bool {
			return note.Location.File == head.Location.File && note.Location.Line == head.Location.Line
		})
	}
	if a.told != asRemedies {
		f.Notes = appendNew(appendNew(f.Notes, head), notes...)
	}
	s.suggest(f, d, a.record, match)
}

// suggest adds a record's remedies. One change that answers several records is listed once.
func (s *study) suggest(f *result.Finding, d *draft, record *remark.Record, match catalog.Match) {
	for _, remedy := range match.Remedies() {
		if !s.applies(remedy, record, d) {
			continue
		}
		action := result.ParseAction(remedy.Action)
		if action.IsKnown() {
			// The patch is right under this assumption, so the report and a trial must state the same.
			remedy.Assumes = action.Assumes()
		}
		at := slices.IndexFunc(f.Suggestions, func(known result.Suggestion) bool {
			return known.Message == remedy.Message || !action.IsZero() && known.Action == action
		})
		if at < 0 {
			at, f.Suggestions = len(f.Suggestions), append(f.Suggestions, result.Suggestion{
				Message: remedy.Message, Assumes: remedy.Assumes, Flags: append([]string{}, remedy.Flags...), Status: result.Untried, Action: action,
			})
		}
		f.Suggestions[at].Subjects = append(f.Suggestions[at].Subjects, s.resolved(record))
	}
}

// match has readable names for symbols, and Rust's source in place of the plugin's description of
// it. An instruction of the standard library is quoted by the user's call that leads there.
func (a *Advisor) match(record *remark.Record) catalog.Match {
	match := a.Catalog.Match(record)
	placeOf := func(value catalog.Value) remark.Location {
		if value.Location == record.Location || isStandard(value.Location) && value.Location.Line == record.Location.Line {
			return userLocation(record)
		}
		return value.Location
	}
	return match.MapValues(func(value catalog.Value) string {
		if wording.IsSymbol(value) {
			return symname.Short(value.Text)
		}
		text := a.Sources.Quote(value.Text, placeOf(value))
		if language.OfRecord(record).Language != language.Rust {
			return text
		}
		if value.Key == "Load" && match.Kind != nil && match.Kind.Name == string(repeatedLoad) {
			text = source.RustBase(text)
		}
		// Line tables name no variable, but the access to one does.
		access, _ := match.Value("Access")
		return source.RustName(text, a.Sources.Quote(access.Text, placeOf(access)))
	})
}

func (a *Advisor) say(record remark.Record) string { return wording.Headline(a.match(&record)) }

// gist returns a headline without the verdict that it starts with.
func gist(match catalog.Match) string {
	if match.Kind == nil {
		return wording.Headline(match)
	}
	return cmp.Or(strings.TrimPrefix(wording.Headline(match), match.Kind.Preamble), wording.Headline(match))
}

func (a *Advisor) notesOf(match catalog.Match) (notes []result.Note) {
	for _, note := range match.Notes() {
		if !note.Location.IsZero() {
			notes = append(notes, a.note(note.Message, note.Location))
		}
	}
	return notes
}

func (a *Advisor) note(message string, location remark.Location) result.Note {
	location = a.Sources.Locate(location)
	return result.Note{Message: message, Location: location, Excerpt: a.Sources.Excerpt(location)}
}

// userLocation returns a record's location, or if that is in the standard library, the call that
// leads there.
func userLocation(record *remark.Record) remark.Location {
	for _, place := range append([]remark.Location{record.Location}, record.InlinedAt...) {
		if !place.IsZero() && !isStandard(place) {
			return place
		}
	}
	return record.Location
}

// resolved returns a copy of the record whose locations name files on this machine, and whose
// callee has its key.
func (s *study) resolved(record *remark.Record) *remark.Record {
	a, clone := s.Advisor, record.Clone()
	if callee := a.calleeOf(record); record.Producer == remark.GCC && callee.Key != "" {
		clone.Args = append(clone.Args, callee)
	}
	clone.Location = a.Sources.Locate(clone.Location)
	for i := range clone.Args {
		if clone.Args[i].Key == "Callee" && s.dialectOf(record).Language == language.Rust {
			clone.Args[i].Location = s.calleeAt(record)
		}
		clone.Args[i].Location = a.Sources.Locate(clone.Args[i].Location)
	}
	for i := range clone.InlinedAt {
		clone.InlinedAt[i] = a.Sources.Locate(clone.InlinedAt[i])
	}
	return clone
}
