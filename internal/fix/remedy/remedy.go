// Package remedy turns a report's suggestions into changes that a machine can make: flags and
// patches. It goes by kinds, actions and their arguments.
package remedy

import (
	"errors"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/fix/rewrite"
)

// A Change is one step towards a faster program.
type Change struct {
	// Key is the same for equal changes. Those of one Group are alternatives.
	Key, Group string
	rewrite.Summary
	Flags []string
	// Edit, if set, changes the source. It may word the change better than Summary does.
	Edit func(*rewrite.Draft) (rewrite.Summary, error)
	// Rounds is set if the change may alter the rounding of floating-point results.
	Rounds bool
	// Blind is set if the change aims at no verdict, so that any change to the code counts as a flip.
	Blind bool
	// Fallback is the change to try if this one does not build, or alters the output.
	Fallback *Change
	Setting
}

// Apply makes changes in order, and returns the source and the suggestion that they add up to. The
// patch is for dir if that holds its files.
func (p *Planner) Apply(changes []*Change, dir string) (*rewrite.Draft, result.Suggestion, error) {
	draft, whole := p.project.Draft(), result.Suggestion{Flags: []string{}, Status: result.Untried}
	var messages, assumptions []string
	for _, c := range changes {
		summary := c.Summary
		if c.Edit != nil {
			edited, err := c.Edit(draft)
			if err != nil {
				return nil, whole, err
			}
			if edited.Message != "" {
				summary = edited
			}
		}
		messages, assumptions, whole.Flags = appendNew(messages, summary.Message), appendNew(assumptions, summary.Assumes), appendNew(whole.Flags, c.Flags...)
	}
	whole.Message, whole.Assumes = strings.Join(messages, "; "), strings.Join(assumptions, "; ")
	whole.Patch, whole.PatchDir = draft.Patch(dir)
	return draft, whole, nil
}

func appendNew(list []string, values ...string) []string {
	for _, value := range values {
		if value != "" && !slices.Contains(list, value) {
			list = append(list, value)
		}
	}
	return list
}

// A Plan is the change for one suggestion, or the reason that there is none.
type Plan struct {
	Change *Change
	Err    error
}

// ErrByHand says that a suggestion is not of a form that a machine can apply.
var ErrByHand = errors.New("it takes a change by hand")

// Fill gives a finding's suggestions the flags and the patches that make them, for git apply in dir.
// Those that come to the same patch are merged. It returns a plan for each suggestion that is left.
func (p *Planner) Fill(spot Spot, f *result.Finding, dir string) (plans []Plan) {
	kept := []result.Suggestion{}
	for _, s := range f.Suggestions {
		change, err := spot.Change(f, &s)
		if err == nil && slices.ContainsFunc(plans, func(known Plan) bool { return known.Err == nil && known.Change.Key == change.Key }) {
			continue
		}
		if err == nil {
			var made result.Suggestion
			if _, made, err = p.Apply([]*Change{change}, dir); err == nil {
				made.Action, made.Subjects = s.Action, s.Subjects
				s = made
			}
		}
		if err != nil && !errors.Is(err, ErrByHand) && !s.Action.IsZero() {
			s.Declined = err.Error()
		}
		kept, plans = append(kept, s), append(plans, Plan{change, err})
	}
	f.Suggestions = kept
	return plans
}
