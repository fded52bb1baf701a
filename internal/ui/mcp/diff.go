package mcp

import (
	"github.com/whyopt/whyopt/internal/analysis/diff"
	"github.com/whyopt/whyopt/internal/analysis/report"
)

type diffInput struct {
	Old     string `json:"old" jsonschema:"the binary from before the edit; copy it aside before rebuilding"`
	New     string `json:"new" jsonschema:"the binary from after the edit"`
	Profile string `json:"profile,omitempty" jsonschema:"a profile of either, to put the hottest change first"`
	paging
}

type diffOutput struct {
	page
	Regressions  int         `json:"regressions"`
	Improvements int         `json:"improvements"`
	Changes      []changeRow `json:"changes,omitempty"`
}

type changeRow struct {
	Effect    diff.Effect `json:"effect" jsonschema:"regression, improvement or neutral"`
	Message   string      `json:"message"`
	Percent   float64     `json:"percent,omitempty" jsonschema:"of all samples"`
	Function  string      `json:"function"`
	At        string      `json:"at,omitempty"`
	InlinedAt []string    `json:"inlined_at,omitempty"`
	Old       string      `json:"old,omitempty"`
	New       string      `json:"new,omitempty"`
}

func (s *server) diff(in diffInput) (out diffOutput, _ error) {
	if err := report.RefuseStreams(in.Old, in.New, in.Profile); err != nil {
		return out, err
	}
	inputs := s.Defaults
	inputs.Profile, inputs.MoreProfiles, inputs.DebugFile = in.Profile, nil, ""
	r, err := diff.Compare(diff.Request{Old: in.Old, New: in.New, Inputs: inputs})
	if err != nil {
		return out, err
	}
	summary := r.Summary() + "."
	if len(r.Changes) == 0 {
		summary += " Every loop, call, spill and copy that both have got the same verdict: was the new binary rebuilt after the edit?"
	}
	side := func(side *diff.Side) string {
		if side == nil {
			return ""
		}
		return s.placed(side.Location, side.Message)
	}
	changes := head(r.Changes[min(int(in.Skip), len(r.Changes)):], in.rows(mostRows))
	return fit(len(changes), func(rows int) diffOutput {
		out := diffOutput{page: newPage(summary, len(r.Changes), int(in.Skip), rows, r.Warnings), Regressions: r.Regressions, Improvements: r.Improvements}
		for _, c := range changes[:rows] {
			out.Changes = append(out.Changes, changeRow{
				Effect: c.Effect, Message: clip(c.Message, sentenceBytes), Percent: percent(c.Share), Function: clip(c.Frame, nameBytes),
				At: s.place(c.Location), InlinedAt: s.chain(c.InlinedAt), Old: side(c.Old), New: side(c.New),
			})
		}
		return out
	}), nil
}
