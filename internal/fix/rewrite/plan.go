// Package rewrite holds changes to source in any language: it plans them through that language's
// editor, applies them in memory, and writes them as a patch.
package rewrite

import (
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/remark"
)

// An Editor plans the edits of one language, on its compiler's own view of the program.
type Editor interface {
	// Plan returns edits to the draft that are right on every input for which the request's action
	// has its assumption met, or else says which of its preconditions is not shown.
	Plan(*Draft, Request) (Plan, error)
}

// A Request asks for one edit. Its locations are in the original source, with absolute paths.
type Request struct {
	result.Action
	// At is what the edit is about, and Loop the hot loop, if there is one.
	At, Loop remark.Location
	// Names are expressions or variables that an analysis blames, as the source spells them.
	Names []string
}

// A Plan is a patch that is yet to be applied.
type Plan struct {
	Message string
	Edits   []Edit
	// Rounds is set if floating-point results may round differently.
	Rounds bool
	// Scope is the text on which the plan rests, also when it is declined. While that stays as it
	// is, the plan holds. If it is empty, the plan rests on everything.
	Scope []Span
}

// A Span is a range of a file's bytes, which excludes its end.
type Span struct {
	File       string
	Start, End int
}

// An Edit replaces a span. Lines of its text end in a line feed, whatever the file's own ending.
type Edit struct {
	Span
	Text string
}

// A Summary words a change, and what the user vouches for in making it.
type Summary struct{ Message, Assumes string }

// Make plans an edit and applies it. After an error the draft is as it was.
func (d *Draft) Make(editor Editor, request Request) (Plan, error) {
	// To read a changed program anew takes a compile, which a change elsewhere in it does not call for.
	plan, err := d.project.Draft().plan(editor, request)
	if len(d.changed) > 0 && (len(plan.Scope) == 0 || slices.ContainsFunc(plan.Scope, d.touches)) {
		plan, err = d.plan(editor, request)
	} else {
		plan.Edits = slices.Clone(plan.Edits)
		for i, e := range plan.Edits {
			start := d.forward(e.File, e.Start)
			plan.Edits[i].Span = Span{e.File, start, start + e.End - e.Start}
		}
	}
	if err != nil {
		return plan, err
	}
	return plan, d.Apply(plan.Edits)
}

// List quotes expressions for a message.
func List(items []string) string {
	text := "`" + strings.Join(items, "`, `") + "`"
	if last := strings.LastIndex(text, "`, `"); last >= 0 {
		text = text[:last] + "` and `" + text[last+len("`, `"):]
	}
	return text
}
