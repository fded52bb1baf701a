package mcp

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/fix/trial"
	"github.com/whyopt/whyopt/internal/toolchain"
)

const (
	// defaultBudget ends the trials before a client's usual minute of patience does.
	defaultBudget = 45 * time.Second
	// patchBytes is the most that a patch may take of a reply. A longer one goes into a file.
	patchBytes = 1800
)

func addTry(s *server, host *sdk.Server) {
	sdk.AddTool(host, &sdk.Tool{
		Name: "try",
		Description: "Test the suggestions for a program's hottest code: apply each in a scratch copy, recompile, compare the output and time it. " +
			"Returns the patch and the flags that measured fastest. It runs the compiler and the program, and changes no source.",
	}, func(ctx context.Context, _ *sdk.CallToolRequest, in tryInput) (*sdk.CallToolResult, tryOutput, error) {
		s.mu.Lock()
		defer s.mu.Unlock()
		return reply(s.try(ctx, in))
	})
}

type tryInput struct {
	Compile   []string `json:"compile,omitempty" jsonschema:"the words of one compiler call, such as clang, -O2, app.c"`
	Build     string   `json:"build,omitempty" jsonschema:"in place of compile, a shell command that builds the project in the server's folder"`
	Args      []string `json:"args,omitempty" jsonschema:"the program's arguments; with build, the program first"`
	Seconds   uint16   `json:"seconds,omitempty" jsonschema:"the time for all trials, 45 by default"`
	Tolerance float64  `json:"tolerance,omitempty" jsonschema:"the relative difference that is allowed in floating-point output, such as 1e-6"`
}

type tryOutput struct {
	page
	Flags     []string   `json:"flags,omitempty" jsonschema:"the compiler flags of the fastest change"`
	Patch     string     `json:"patch,omitempty" jsonschema:"its patch, for git apply in patch_dir"`
	PatchFile string     `json:"patch_file,omitempty" jsonschema:"holds a patch that is too long for the reply"`
	PatchDir  string     `json:"patch_dir,omitempty"`
	Assumes   string     `json:"assumes,omitempty" jsonschema:"what must be true for the change to be correct; no trial can prove it"`
	Trials    []trialRow `json:"trials,omitempty"`
}

type trialRow struct {
	Status  result.Status `json:"status" jsonschema:"measured, confirmed, refuted or untried"`
	Change  string        `json:"change"`
	Speedup float64       `json:"speedup,omitempty"`
	Reason  string        `json:"reason,omitempty"`
}

func (s *server) try(ctx context.Context, in tryInput) (out tryOutput, err error) {
	var diagnostics tail
	options := trial.Options{Build: in.Build, Args: in.Args, Budget: defaultBudget, Catalog: s.Defaults.Catalog}
	options.Tolerance, options.Stderr = in.Tolerance, &diagnostics
	if in.Seconds > 0 {
		options.Budget = time.Duration(in.Seconds) * time.Second
	}
	if len(in.Compile) > 0 {
		if options.Recipe, err = toolchain.ParseRecipe(in.Compile); err != nil {
			return out, err
		}
	}
	tried, err := trial.Run(ctx, options)
	if err != nil {
		return out, fmt.Errorf("%s\n%s", diagnostics.text(), clip(err.Error(), patchBytes))
	}
	summary := fmt.Sprintf("No change measured faster with the same output (trials: %d, left out for lack of time: %d).", tried.Try.Trials, tried.Try.Left)
	if best := tried.Try.Best; best != nil {
		summary = fmt.Sprintf("%.2fx as fast (%.2f to %.2f): %s", best.Trial.Speedup, best.Trial.Interval[0], best.Trial.Interval[1], clip(best.Message, sentenceBytes))
		out = tryOutput{Flags: best.Flags, Patch: best.Patch, PatchDir: best.PatchDir, Assumes: clip(best.Assumes, 2*sentenceBytes)}
		if wireBytes(best.Patch) > patchBytes {
			if out.PatchFile, err = save(best.Patch); err != nil {
				return out, err
			}
			out.Patch = ""
		}
	}
	rows := s.trialRows(tried)
	return fit(min(len(rows), mostRows), func(n int) tryOutput {
		out.page, out.Trials = newPage(summary, len(rows), 0, n, tried.Warnings), rows[:n]
		if n < len(rows) {
			out.Cut = fmt.Sprintf("%d more of %d are cut: whyopt try --json has all", len(rows)-n, len(rows))
		}
		return out
	}), nil
}

// trialRows lists the suggestions, the most successful first.
func (s *server) trialRows(tried *trial.Result) (rows []trialRow) {
	for _, h := range tried.Hotspots {
		for _, f := range h.Findings {
			for _, suggestion := range f.Suggestions {
				row := trialRow{Status: suggestion.Status, Change: s.placed(f.Location, suggestion.Message)}
				if t := suggestion.Trial; t != nil {
					row.Speedup, row.Reason = math.Round(100*t.Speedup)/100, clip(t.Reason, sentenceBytes)
				}
				rows = append(rows, row)
			}
		}
	}
	order := []result.Status{result.Measured, result.Confirmed, result.Refuted, result.Untried}
	slices.SortStableFunc(rows, func(a, b trialRow) int { return slices.Index(order, a.Status) - slices.Index(order, b.Status) })
	return rows
}

func save(patch string) (string, error) {
	file, err := os.CreateTemp("", "whyopt-*.patch")
	if err != nil {
		return "", err
	}
	_, err = file.WriteString(patch)
	return file.Name(), errors.Join(err, file.Close())
}

// A tail keeps the end of what the compiler and the program print, which tells why they failed.
type tail struct {
	mu   sync.Mutex
	kept []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, p...)
	t.kept = t.kept[max(0, len(t.kept)-patchBytes/2):]
	return len(p), nil
}

func (t *tail) text() string { return strings.ToValidUTF8(string(t.kept), "") }
