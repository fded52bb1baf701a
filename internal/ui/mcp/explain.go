package mcp

import (
	"fmt"

	"github.com/whyopt/whyopt/internal/kinds/explain"
)

type explainInput struct {
	Kind string `json:"kind" jsonschema:"the kind of a finding or a remark, such as llvm/TooCostly"`
	paging
}

type explainOutput struct {
	page
	Kinds []kindRow `json:"kinds,omitempty"`
}

type kindRow struct {
	Kind        string   `json:"kind"`
	Outcome     string   `json:"outcome"`
	Explanation string   `json:"explanation"`
	Try         []string `json:"try,omitempty"`
	Tags        []string `json:"tags,omitempty"`
}

func (s *server) explain(in explainInput) (out explainOutput, _ error) {
	all, err := explain.Find(s.Defaults.Catalog, in.Kind)
	if err != nil {
		return out, err
	}
	summary := fmt.Sprintf("%s covers %d kinds.", in.Kind, len(all))
	if len(all) == 1 {
		summary = all[0].Name + ": " + clip(explain.Generic(all[0].Template), sentenceBytes)
	}
	kinds := head(all[min(int(in.Skip), len(all)):], in.rows(mostRows))
	return fit(len(kinds), func(rows int) explainOutput {
		out := explainOutput{page: newPage(summary, len(all), int(in.Skip), rows, nil)}
		for _, kind := range kinds[:rows] {
			row := kindRow{Kind: kind.Name, Outcome: string(kind.Outcome), Explanation: kind.Explanation, Tags: kind.Tags}
			for _, remedy := range kind.Remedies {
				row.Try = append(row.Try, explain.Remedy(remedy))
			}
			out.Kinds = append(out.Kinds, row)
		}
		return out
	}), nil
}
