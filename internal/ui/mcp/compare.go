package mcp

import (
	"context"
	"fmt"
	"math"

	"github.com/whyopt/whyopt/internal/fix/compare"
	"github.com/whyopt/whyopt/internal/fix/timing"
)

type compareInput struct {
	Old  string   `json:"old" jsonschema:"the binary from before the edit, as run gave it"`
	New  string   `json:"new" jsonschema:"the binary from after the edit"`
	Args []string `json:"args,omitempty" jsonschema:"the arguments for both"`
	judging
}

type compareOutput struct {
	page
	Result     timing.Outcome `json:"result" jsonschema:"faster, slower, same or inconclusive"`
	Speedup    float64        `json:"speedup" jsonschema:"the old time over the new"`
	OutputSame bool           `json:"output_same"`
	Functions  []functionRow  `json:"functions,omitempty" jsonschema:"those that gained or lost time, the most first"`
}

type functionRow struct {
	Function   string   `json:"function"`
	OldSeconds float64  `json:"old_seconds"`
	NewSeconds float64  `json:"new_seconds"`
	Decisions  []string `json:"decisions,omitempty" jsonschema:"those of the optimizer that changed in its hot code"`
}

func (s *server) compare(ctx context.Context, in compareInput, progress func(string)) (out compareOutput, err error) {
	var said tail
	options := compare.Options{Old: in.Old, New: in.New, Args: in.Args, Budget: in.budget(), Inputs: s.Defaults, Progress: progress}
	options.Inputs.DebugFile = ""
	if options.Options, err = in.options(&said); err != nil {
		return out, err
	}
	r, err := compare.Run(ctx, options)
	if err != nil {
		return out, said.failure(err)
	}
	summary := r.Summary() + ". The output is the same."
	if !r.OutputStable {
		summary = r.Summary() + ". The output cannot be checked."
	} else if !r.OutputSame {
		summary = "Not equivalent, " + clip(r.Difference, sentenceBytes) + ". " + r.Summary() + "."
	}
	round := func(value float64) float64 { return math.Round(1000*value) / 1000 }
	var rows []functionRow
	for _, f := range r.Functions {
		row := functionRow{Function: clip(f.Function, nameBytes), OldSeconds: round(f.OldSeconds), NewSeconds: round(f.NewSeconds)}
		for _, change := range f.Decisions {
			row.Decisions = append(row.Decisions, s.placed(change.Location, change.Message))
		}
		if f.Moved {
			rows = append(rows, row)
		}
	}
	return fit(min(len(rows), mostRows), func(n int) compareOutput {
		out := compareOutput{newPage(summary, len(rows), 0, n, r.Warnings), r.Result, round(r.Speedup), r.OutputSame, rows[:n]}
		if n < len(rows) {
			out.Cut = fmt.Sprintf("%d more of %d are cut: whyopt compare --json has all", len(rows)-n, len(rows))
		}
		return out
	}), nil
}
