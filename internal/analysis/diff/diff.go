// Package diff finds the optimizer's decisions that differ between two builds.
package diff

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/whyopt/whyopt/internal/analysis/join"
	"github.com/whyopt/whyopt/internal/analysis/report"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/analysis/verdict"
	"github.com/whyopt/whyopt/remark"
)

// Schema names the JSON form of a Result.
const Schema = "whyopt.diff/1"

// A Result lists changes, hottest first. Its counts include the omitted ones.
type Result struct {
	Schema string `json:"schema"`
	Old    string `json:"old"`
	New    string `json:"new"`
	// Compared counts the loops, calls and costs that both builds have.
	Compared     int `json:"compared"`
	Regressions  int `json:"regressions"`
	Improvements int `json:"improvements"`
	Neutral      int `json:"neutral"`
	// CallsAdded and CallsRemoved count the calls that only one build has, which are not listed.
	CallsAdded   int      `json:"calls_added"`
	CallsRemoved int      `json:"calls_removed"`
	Changes      []Change `json:"changes"`
	Omitted      int      `json:"omitted"`
	Warnings     []string `json:"warnings,omitempty"`
}

// An Effect says which way a change goes.
type Effect string

// The effects.
const (
	Regression  Effect = "regression"
	Improvement Effect = "improvement"
	Neutral     Effect = "neutral"
)

// A Change is one decision that differs. It is placed in the new build, unless only the old has it.
type Change struct {
	Effect Effect `json:"effect"`
	// Decision is vectorize, inline, spill, copy, allocation, or loop for all else about a loop.
	Decision string `json:"decision"`
	Message  string `json:"message"`
	// Share is the greater part of all samples that the code has in a build with a profile.
	Share     float64           `json:"share"`
	Count     uint64            `json:"count,omitempty"`
	LoopDepth int               `json:"loop_depth"`
	Function  string            `json:"function"`
	Display   string            `json:"display"`
	Frame     string            `json:"frame"`
	Location  remark.Location   `json:"location,omitzero"`
	InlinedAt []remark.Location `json:"inlined_at"`
	// Old and New are what held on each side, if anything did.
	Old *Side `json:"old,omitempty"`
	New *Side `json:"new,omitempty"`
}

// A Side is the verdict or the cause in one build.
type Side struct {
	Kind     string          `json:"kind,omitempty"`
	Outcome  remark.Outcome  `json:"outcome,omitempty"`
	Message  string          `json:"message"`
	Location remark.Location `json:"location,omitzero"`
	Notes    []result.Note   `json:"notes,omitempty"`
}

// A Request names two builds. The rest of Inputs applies to both, and its profile to whichever it
// was taken of.
type Request struct {
	Old, New string
	// OldRemarks and NewRemarks are the side files of binaries that carry none.
	OldRemarks, NewRemarks []string
	Inputs                 report.Inputs
	// Top is the most changes to list, or 0 for all.
	Top int
}

// Compare reads both builds and returns what differs.
func Compare(request Request) (*Result, error) {
	old, new, err := request.open()
	if err != nil {
		return nil, err
	}
	defer old.Close()
	defer new.Close()
	if (len(old.Programs()) == 0) != (len(new.Programs()) == 0) {
		return nil, fmt.Errorf("only one of %s and %s is a linked binary: compare two binaries, or two sets of remark files", request.Old, request.New)
	}
	var before, after *verdict.Survey
	var group errgroup.Group
	group.Go(func() (err error) {
		before, err = survey(old, request.Old)
		return err
	})
	group.Go(func() (err error) {
		after, err = survey(new, request.New)
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	result, err := judge(before, after)
	if err != nil {
		return nil, err
	}
	result.Old, result.New = request.Old, request.New
	if result.Compared == 0 {
		result.Warnings = append(result.Warnings, "the builds have no loop or call in common: are they optimized builds of the same program?")
	}
	result.order(request.Top)
	return result, nil
}

func (r *Request) open() (old, new *report.Session, err error) {
	open := func(path string, remarks []string, profile string) (*report.Session, error) {
		inputs := r.Inputs
		inputs.Paths, inputs.Profile = append([]string{path}, remarks...), profile
		return report.Open(inputs)
	}
	var oldProfile string
	new, mismatch := open(r.New, r.NewRemarks, r.Inputs.Profile)
	if mismatch != nil {
		if new, err = open(r.New, r.NewRemarks, ""); err != nil {
			return nil, nil, err
		}
		oldProfile = r.Inputs.Profile
	}
	if old, err = open(r.Old, r.OldRemarks, oldProfile); err != nil {
		new.Close()
		if mismatch != nil && mismatch.Error() != err.Error() {
			err = errors.Join(mismatch, err)
		}
		return nil, nil, err
	}
	return old, new, nil
}

// survey leaves out the libraries that only a profile brought in, which the other build would lack.
func survey(session *report.Session, path string) (*verdict.Survey, error) {
	programs := slices.DeleteFunc(slices.Clone(session.Programs()), func(p *join.Program) bool {
		relative, err := filepath.Rel(path, p.Binary.Path)
		return p != session.Programs()[0] && (err != nil || !filepath.IsLocal(relative))
	})
	return verdict.NewReader(session).Survey(programs)
}

// order counts the changes, and keeps the hottest. Where heat does not tell, regressions come first.
func (r *Result) order(top int) {
	effects := []Effect{Regression, Improvement, Neutral}
	slices.SortStableFunc(r.Changes, func(a, b Change) int {
		return cmp.Or(cmp.Compare(b.Share, a.Share), cmp.Compare(b.Count, a.Count),
			cmp.Compare(slices.Index(effects, a.Effect), slices.Index(effects, b.Effect)), cmp.Compare(b.LoopDepth, a.LoopDepth))
	})
	counts := map[Effect]int{}
	for _, change := range r.Changes {
		counts[change.Effect]++
	}
	r.Regressions, r.Improvements, r.Neutral = counts[Regression], counts[Improvement], counts[Neutral]
	if top > 0 && len(r.Changes) > top {
		r.Changes, r.Omitted = r.Changes[:top], len(r.Changes)-top
	}
}
