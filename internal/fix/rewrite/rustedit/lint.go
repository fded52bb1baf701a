package rustedit

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/whyopt/whyopt/internal/fix/rewrite"
	"github.com/whyopt/whyopt/remark"
)

// A Crate is how one is checked: its root, and the options that bear on its meaning.
type Crate struct {
	Root      string
	Arguments []string
}

// lints are clippy's that find needless work.
var lints = []string{"perf", "redundant_clone", "needless_collect", "inefficient_to_string", "single_char_add_str", "assigning_clones"}

// A diagnostic is one of rustc's in JSON.
type diagnostic struct {
	Message, Level string
	Spans          []struct {
		File          string  `json:"file_name"`
		Start         int     `json:"byte_start"`
		End           int     `json:"byte_end"`
		FirstLine     uint32  `json:"line_start"`
		LastLine      uint32  `json:"line_end"`
		Replacement   *string `json:"suggested_replacement"`
		Applicability string  `json:"suggestion_applicability"`
	}
	Children []diagnostic
}

// crateOf returns the index of the crate that a file belongs to, or -1.
func (e *Editor) crateOf(path string) int {
	crate := -1
	for i, c := range e.Crates {
		if within, err := filepath.Rel(filepath.Dir(c.Root), path); err == nil && filepath.IsLocal(within) && (crate < 0 || c.Root == path) {
			crate = i
		}
	}
	return crate
}

// lintFix takes the first of clippy's machine-applicable suggestions on a line.
func (e *Editor) lintFix(draft *rewrite.Draft, at remark.Location) (rewrite.Plan, error) {
	crate := e.crateOf(at.File)
	switch _, err := draft.Text(at.File); {
	case err != nil:
		return rewrite.Plan{}, err
	case draft.Fingerprint() != "":
		return rewrite.Plan{}, errors.New("clippy reads the source only as it is on disk")
	case crate < 0:
		return rewrite.Plan{}, fmt.Errorf("no compile of %s was seen", filepath.Base(at.File))
	}
	found, err := e.checked.Get(crate, func() ([]diagnostic, error) { return e.check(e.Crates[crate]) })
	if err != nil {
		return rewrite.Plan{}, err
	}
	for _, d := range found {
		if len(d.Spans) == 0 || filepath.Clean(d.Spans[0].File) != at.File || at.Line < d.Spans[0].FirstLine || at.Line > d.Spans[0].LastLine {
			continue
		}
		for _, help := range d.Children {
			plan := rewrite.Plan{Message: "apply clippy's fix for: " + d.Message}
			for _, span := range help.Spans {
				if span.Replacement != nil && span.Applicability == "MachineApplicable" && span.File == d.Spans[0].File {
					plan.Edits = append(plan.Edits, rewrite.Edit{Span: rewrite.Span{File: at.File, Start: span.Start, End: span.End}, Text: *span.Replacement})
					plan.Scope = append(plan.Scope, plan.Edits[len(plan.Edits)-1].Span)
				}
			}
			if len(plan.Edits) > 0 && len(plan.Edits) == len(help.Spans) {
				return plan, nil
			}
		}
	}
	// No change elsewhere calls for another look.
	return rewrite.Plan{Scope: []rewrite.Span{{File: at.File}}}, errors.New("clippy has no certain fix for the line")
}

func (e *Editor) check(c Crate) (all []diagnostic, _ error) {
	scratch, err := os.MkdirTemp("", "whyopt-clippy-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	arguments := slices.Concat(c.Arguments, []string{c.Root, "--emit=metadata", "--out-dir", scratch, "--error-format=json", "-Aclippy::all", "-Aunused"})
	for _, lint := range lints {
		arguments = append(arguments, "-Wclippy::"+lint)
	}
	var log bytes.Buffer
	cmd := exec.CommandContext(cmp.Or(e.Context, context.Background()), "clippy-driver", arguments...)
	cmd.Dir, cmd.Stderr = filepath.Dir(c.Root), &log // where rustup finds the project's toolchain
	failure := cmd.Run()
	for line := range bytes.Lines(log.Bytes()) {
		var d diagnostic
		if json.Unmarshal(line, &d) == nil {
			all = append(all, d)
		}
	}
	if at := slices.IndexFunc(all, func(d diagnostic) bool { return d.Level == "error" }); at >= 0 {
		return nil, fmt.Errorf("clippy cannot check %s: %s", filepath.Base(c.Root), all[at].Message)
	} else if failure != nil {
		return nil, fmt.Errorf("clippy does not run (%w): rustup component add clippy", failure)
	}
	return all, nil
}
