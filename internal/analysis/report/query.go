package report

import (
	"slices"

	"github.com/whyopt/whyopt/internal/analysis/pattern"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/analysis/wording"
	"github.com/whyopt/whyopt/remark"
)

// A Query selects hotspots and findings. The zero Query selects all.
type Query struct {
	// Skip and Top page through the selected hotspots. Top 0 means no limit.
	Skip, Top int
	// MinShare leaves out hotspots below that part of all samples.
	MinShare float64
	// Function selects the hotspots whose symbol, short name or frame holds this text.
	Function string
	// At selects the hotspots that have code of that line, or were inlined there. Its file may be
	// the end of a path, and its line 0 for the whole file.
	At remark.Location
	// Callers also lists functions by total time: TopFunctions of them, or all for 0. MinShare and
	// Function select among those too; with a MinShare, the code that starts the program is left out.
	Callers      bool
	TopFunctions int
	// The rest select findings, and with them the hotspots that have one. Within a list any
	// member will do; the words of Text are sought in messages, names and locations.
	Kinds, Tags, Passes []string
	Outcomes            []remark.Outcome
	Text                string
}

func (q *Query) filtersFindings() bool {
	return len(q.Kinds)+len(q.Tags)+len(q.Passes)+len(q.Outcomes) > 0 || q.Text != ""
}

func (q *Query) selects(h *result.Hotspot, f *result.Finding) bool {
	isKind := len(q.Kinds) == 0 || slices.ContainsFunc(q.Kinds, func(want string) bool { return wording.IsKind(want, f.Kind) })
	return isKind && anyOf(q.Tags, f.Tags...) && anyOf(q.Passes, f.Passes...) &&
		anyOf(q.Outcomes, f.Outcome) &&
		(q.Text == "" || pattern.NewWords(q.Text).In(f.Message, f.Kind, f.Location.String(), h.Location.String(), h.Display, h.Frame))
}

// anyOf reports whether nothing is wanted, or one of the values is.
func anyOf[T comparable](wanted []T, values ...T) bool {
	return len(wanted) == 0 || slices.ContainsFunc(values, func(v T) bool { return slices.Contains(wanted, v) })
}

func (q *Query) isAt(location remark.Location) bool { return wording.IsAt(q.At, location) }
