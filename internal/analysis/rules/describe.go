package rules

import (
	"slices"
	"strings"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/internal/program/symname"
	"github.com/whyopt/whyopt/remark"
)

// describe words one record as the catalog says. The finding lists no record yet: see absorb.
func (a *Advisor) describe(record *remark.Record) result.Finding {
	match := a.Catalog.Match(record).MapValues(func(value catalog.Value) string {
		if value.Type.Class() == catalog.ClassFunction || strings.HasPrefix(value.Text, "_Z") {
			return symname.Short(value.Text)
		}
		return a.quote(record, value)
	})
	location := a.Sources.Locate(userLocation(record))
	f := result.Finding{
		Kind: record.Kind(), Outcome: record.Outcome, Message: strings.Join(strings.Fields(match.Headline()), " "),
		Location: location, Excerpt: a.Sources.Excerpt(location),
		Tags: []string{}, Passes: []string{record.Pass}, Records: []remark.ID{}, Notes: []result.Note{}, Suggestions: []result.Suggestion{},
	}
	if match.Kind != nil {
		f.Kind, f.Tags = match.Kind.Name, append(f.Tags, match.Kind.Tags...)
	}
	for _, note := range match.Notes() {
		if !note.Location.IsZero() {
			noteInto(&f, a.note(note.Message, note.Location))
		}
	}
	for _, remedy := range match.Remedies() {
		suggestInto(&f, result.Suggestion{
			Message: remedy.Message, Assumes: remedy.Assumes, Flags: append([]string{}, remedy.Flags...),
			Status: result.Untried, Action: result.ParseAction(remedy.Action), Subjects: []*remark.Record{a.resolved(record)},
		})
	}
	callee := a.calleeOf(record)
	if callee.Value != "" && callee.Value == record.Function { // no attribute gets a function inlined into itself
		f.Suggestions = slices.DeleteFunc(f.Suggestions, editsCallee)
	}
	isStandard := callee.Value != "" && language.OwnerOf(callee.Location.File) == language.Standard
	if language.OfFile(location.File) == language.Rust {
		if isStandard {
			f.Suggestions = slices.DeleteFunc(f.Suggestions, editsCallee)
		}
		f.Suggestions = forRust(f.Kind, f.Suggestions)
	} else if at := slices.IndexFunc(f.Suggestions, inlinesCallee); isStandard && at >= 0 {
		f.Suggestions = f.Suggestions[at : at+1] // the others edit the callee too
		f.Suggestions[0].Message = "raise the compiler's inlining limit, as " + symname.Short(callee.Value) + " is the standard library's"
	}
	return f
}

// userLocation returns a record's location, or if that is in the standard library, the call that
// leads there.
func userLocation(record *remark.Record) remark.Location {
	if !record.Location.IsZero() && language.OwnerOf(record.Location.File) != language.Standard {
		return record.Location
	}
	for _, site := range record.InlinedAt {
		if !site.IsZero() && language.OwnerOf(site.File) != language.Standard {
			return site
		}
	}
	return record.Location
}

func (a *Advisor) note(message string, location remark.Location) result.Note {
	location = a.Sources.Locate(location)
	return result.Note{Message: message, Location: location, Excerpt: a.Sources.Excerpt(location)}
}

// resolved returns a copy of the record whose locations name files on this machine, and whose
// callee has its key.
func (a *Advisor) resolved(record *remark.Record) *remark.Record {
	clone := record.Clone()
	if callee := a.calleeOf(record); record.Producer == remark.GCC && callee.Key != "" {
		clone.Args = append(clone.Args, callee)
	}
	clone.Location = a.Sources.Locate(clone.Location)
	for i := range clone.Args {
		clone.Args[i].Location = a.Sources.Locate(clone.Args[i].Location)
	}
	for i := range clone.InlinedAt {
		clone.InlinedAt[i] = a.Sources.Locate(clone.InlinedAt[i])
	}
	return clone
}

// absorb lists a record as one of those that the finding stands for.
func absorbInto(f *result.Finding, it *item) {
	f.Records = append(f.Records, it.record.ID)
	f.Passes = appendNew(f.Passes, it.record.Pass)
	if it.kind != nil {
		f.Tags = appendNew(f.Tags, it.kind.Tags...)
	}
}

func appendNew(list []string, values ...string) []string {
	for _, value := range values {
		if !slices.Contains(list, value) {
			list = append(list, value)
		}
	}
	return list
}

// note adds a note, unless the finding has it.
func noteInto(f *result.Finding, note result.Note) {
	if !slices.Contains(f.Notes, note) {
		f.Notes = append(f.Notes, note)
	}
}

// suggest adds a suggestion. One change that answers several records is listed once.
func suggestInto(f *result.Finding, s result.Suggestion) {
	for i := range f.Suggestions {
		if known := &f.Suggestions[i]; known.Message == s.Message || !s.Action.IsZero() && known.Action == s.Action {
			known.Subjects = append(known.Subjects, s.Subjects...)
			return
		}
	}
	f.Suggestions = append(f.Suggestions, s)
}

// editsLibraryLoop reports whether a suggestion for a loop of the standard library would have to
// change the library. A sum in a function that the user passes to it is the user's own.
func editsLibraryLoop(s result.Suggestion) bool {
	if s.Action.Verb == result.FloatPragma {
		return !slices.ContainsFunc(s.Subjects[0].InlinedAt, func(call remark.Location) bool { return language.OwnerOf(call.File) == language.Standard })
	}
	return s.Action.Verb == result.LoopPragma || s.Action.Verb == result.Reassociate
}

func editsCallee(s result.Suggestion) bool {
	return inlinesCallee(s) || s.Action.Verb == result.RemoveNoinline
}

func inlinesCallee(s result.Suggestion) bool { return s.Action.Verb == result.AlwaysInline }
