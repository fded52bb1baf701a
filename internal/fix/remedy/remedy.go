// Package remedy turns a report's suggestions into changes that a machine can make: flags and
// patches. It goes by kinds, actions and their arguments.
package remedy

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/analysis/report"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/fix/rewrite"
	"github.com/whyopt/whyopt/internal/program/language"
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

// A Planner makes the changes for one program. It is safe for concurrent use.
type Planner struct {
	session *report.Session
	project *rewrite.Project
}

// NewPlanner returns a planner that edits the user's own sources, if the session may read them and
// they are as they were built. Headers are also sought in includeDirs.
func NewPlanner(session *report.Session, includeDirs ...string) *Planner {
	sources := session.Sources()
	project := &rewrite.Project{IncludeDirs: slices.Clone(includeDirs), Read: func(path string) ([]byte, error) {
		if language.OwnerOf(path) != language.User {
			return nil, fmt.Errorf("%s is a system or library header", filepath.Base(path))
		}
		// The finder would warn of each place where a header was sought in vain.
		if _, err := os.Stat(path); err != nil {
			return nil, err
		}
		if _, err := sources.Lines(path); err != nil {
			return nil, err
		}
		return os.ReadFile(path)
	}}
	for _, program := range session.Programs() {
		if carried := session.Section(program); carried != nil {
			for _, module := range carried.Modules() {
				unit := module.Source
				if !filepath.IsAbs(unit) {
					unit = filepath.Join(module.Directory, unit)
				}
				if unit = sources.Resolve(unit); module.Source != "" && filepath.Ext(unit) != "" {
					project.Units = appendNew(project.Units, unit)
					project.IncludeDirs = appendNew(project.IncludeDirs, filepath.Dir(unit), filepath.Join(unit, "../include"), filepath.Join(unit, "../../include"))
				}
			}
		}
	}
	return &Planner{session, project}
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
		kept, plans = append(kept, s), append(plans, Plan{change, err})
	}
	f.Suggestions = kept
	return plans
}
