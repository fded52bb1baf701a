package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/fix/runner"
	"github.com/whyopt/whyopt/internal/fix/trial"
	"github.com/whyopt/whyopt/internal/program/cache"
	"github.com/whyopt/whyopt/internal/toolchain"
	"github.com/whyopt/whyopt/internal/toolchain/job"
	"github.com/whyopt/whyopt/remark"
)

const (
	// defaultBudget ends the trials before a client's usual minute of patience does.
	defaultBudget = 45 * time.Second
	// patchBytes is the most that a patch may take of a reply. A longer one goes into a file.
	patchBytes = 1800
)

// A judging says how runs are timed and their outputs compared.
type judging struct {
	Seconds   uint16   `json:"seconds,omitempty" jsonschema:"the time for it all, 45 by default"`
	Tolerance float64  `json:"tolerance,omitempty" jsonschema:"the relative difference that is allowed in floating-point output, such as 1e-6"`
	Ignore    string   `json:"ignore,omitempty" jsonschema:"a regular expression for the lines of output that vary, and are not compared"`
	Outputs   []string `json:"outputs,omitempty" jsonschema:"files that the program writes, to be compared too"`
	Pairs     uint16   `json:"pairs,omitempty" jsonschema:"the most pairs of runs for one speed-up; by default it is timed until decided"`
}

func (j judging) budget() time.Duration {
	return cmp.Or(time.Duration(j.Seconds)*time.Second, defaultBudget)
}

func (j judging) options(said *tail) (o runner.Options, err error) {
	o = runner.Options{Tolerance: j.Tolerance, Outputs: j.Outputs, MostPairs: int(j.Pairs), Stderr: said}
	if j.Ignore != "" {
		o.Ignore, err = regexp.Compile(j.Ignore)
	}
	return o, err
}

type tryInput struct {
	program
	Patch string   `json:"patch,omitempty" jsonschema:"your own unified diff, to try in place of whyopt's suggestions; do not apply it first"`
	Flags []string `json:"flags,omitempty" jsonschema:"your own compiler flags, to try in place of whyopt's suggestions"`
	judging
}

type tryOutput struct {
	page
	Flags      []string   `json:"flags,omitempty" jsonschema:"the compiler flags of the fastest change"`
	Limited    []string   `json:"limited,omitempty" jsonschema:"those of the flags that only some files got, each with its files"`
	Env        []string   `json:"env,omitempty" jsonschema:"what it needs in the program's environment, each as NAME=VALUE"`
	Keep       []string   `json:"keep,omitempty" jsonschema:"how to make its settings part of the project's build"`
	Patch      string     `json:"patch,omitempty" jsonschema:"its patch, for git apply in patch_dir"`
	PatchFile  string     `json:"patch_file,omitempty" jsonschema:"holds a patch that is too long for the reply"`
	PatchDir   string     `json:"patch_dir,omitempty"`
	Assumes    string     `json:"assumes,omitempty" jsonschema:"what must be true for the change to be correct; no trial can prove it"`
	Binary     string     `json:"binary,omitempty" jsonschema:"the unchanged program, for the other tools"`
	Profile    string     `json:"profile,omitempty" jsonschema:"its profile"`
	BestBinary string     `json:"best_binary,omitempty" jsonschema:"the program with the fastest change, for compare"`
	Trials     []trialRow `json:"trials,omitempty"`
}

type trialRow struct {
	Status  result.Status `json:"status" jsonschema:"measured, confirmed, refuted or untried; only measured is a gain"`
	Result  string        `json:"result,omitempty" jsonschema:"faster, slower, same, inconclusive or error"`
	Change  string        `json:"change"`
	Speedup float64       `json:"speedup,omitempty"`
	Reason  string        `json:"reason,omitempty"`
}

func (s *server) try(ctx context.Context, in tryInput, progress func(string)) (out tryOutput, err error) {
	var said tail
	options := trial.Options{Build: in.Build, Args: in.Args, Budget: in.budget(), Catalog: s.Defaults.Catalog, Progress: progress}
	if options.Options, err = in.options(&said); err != nil {
		return out, err
	}
	options.Sampling.Deep = true
	if len(in.Compile) > 0 {
		if options.Recipe, err = toolchain.ParseRecipe(in.Compile); err != nil {
			return out, err
		}
	}
	if in.Patch != "" {
		options.Ideas = append(options.Ideas, trial.Idea{Name: "your patch", Patch: []byte(in.Patch)})
	}
	if len(in.Flags) > 0 {
		options.Ideas = append(options.Ideas, trial.Idea{Flags: in.Flags})
	}
	parent, err := cache.Dir("runs")
	if err != nil {
		return out, err
	}
	if options.SaveIn, err = job.NewFolder(parent); err != nil {
		return out, err
	}
	tried, err := trial.Run(ctx, options)
	if err != nil {
		return out, said.failure(errors.Join(err, os.RemoveAll(options.SaveIn)))
	}
	out = tryOutput{Binary: tried.Binary, Profile: tried.Profile, BestBinary: tried.BestBinary}
	if best := tried.Try.Best; best != nil {
		out.Flags, out.Patch, out.PatchDir, out.Assumes = best.Flags, best.Patch, best.PatchDir, clip(best.Assumes, 2*sentenceBytes)
		out.Limited, out.Env = s.limitedFlags(best.Scopes), best.Env
		for _, step := range best.Keep {
			out.Keep = append(out.Keep, clip(step, sentenceBytes))
		}
		if wireBytes(out.Patch)+wireBytes(out.Keep)+wireBytes(out.Limited) > patchBytes && out.Patch != "" {
			out.Patch, out.PatchFile = "", filepath.Join(options.SaveIn, "best.patch")
			if err := os.WriteFile(out.PatchFile, []byte(best.Patch), 0o666); err != nil {
				return out, err
			}
		}
	}
	rows := s.trialRows(tried)
	return fit(min(len(rows), mostRows), func(n int) tryOutput {
		out.page, out.Trials = newPage(trySummary(&tried.Try), len(rows), 0, n, tried.Warnings), rows[:n]
		if n < len(rows) {
			out.Cut = fmt.Sprintf("%d more of %d are cut: whyopt try --json has all", len(rows)-n, len(rows))
		}
		return out
	}), nil
}

func (s *server) limitedFlags(scopes []result.Scope) (lines []string) {
	for _, scope := range scopes {
		var files []string
		for _, file := range scope.Files {
			files = append(files, s.path(file))
		}
		lines = append(lines, clip(strings.Join(scope.Flags, " ")+" only in "+strings.Join(files, ", "), sentenceBytes))
	}
	return lines
}

func trySummary(t *trial.Summary) string {
	switch {
	case t.Best != nil:
		return fmt.Sprintf("%.2fx as fast (%.2f to %.2f): %s", t.Best.Trial.Speedup, t.Best.Trial.Interval[0], t.Best.Trial.Interval[1], clip(t.Best.Message, sentenceBytes))
	case t.Inconclusive+t.Left > 0:
		return fmt.Sprintf("Inconclusive (trials: %d, undecided: %d, left out for lack of time: %d): call again with seconds=%.0f, and no pairs.", t.Trials, t.Inconclusive, t.Left, max(float64(t.Needed), t.Elapsed))
	}
	return fmt.Sprintf("No change measured faster with the same output (trials: %d, of which could not be made: %d).", t.Trials, t.Errors)
}

// trialRows lists the suggestions, the most successful first.
func (s *server) trialRows(tried *trial.Result) (rows []trialRow) {
	add := func(suggestion result.Suggestion, at remark.Location) {
		row := trialRow{Status: suggestion.Status, Change: s.placed(at, suggestion.Message)}
		if t := suggestion.Trial; t != nil {
			row.Result, row.Speedup, row.Reason = t.Result, math.Round(100*t.Speedup)/100, clip(t.Reason, sentenceBytes)
		}
		rows = append(rows, row)
	}
	for _, idea := range tried.Try.Ideas {
		add(idea, remark.Location{})
	}
	for _, h := range tried.Hotspots {
		for _, f := range h.Findings {
			for _, suggestion := range f.Suggestions {
				if len(tried.Try.Ideas) == 0 {
					add(suggestion, f.Location)
				}
			}
		}
	}
	order := []result.Status{result.Measured, result.Confirmed, result.Refuted, result.Untried}
	slices.SortStableFunc(rows, func(a, b trialRow) int { return slices.Index(order, a.Status) - slices.Index(order, b.Status) })
	return rows
}
