package dot

import (
	"fmt"
	"math"
	"strings"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/remark"
)

// Calls returns a call graph. Unless full, an edge has only its first few sites and decisions.
func Calls(calls *result.CallGraph, full bool) []byte {
	title := []string{"solid: a call; dashed: inlined"}
	if calls.OmittedCalls > 0 {
		title = append(title, fmt.Sprintf("%d more calls are not drawn: name a function to see all of its own", calls.OmittedCalls))
	}
	g, limit := newGraph(title), 2
	g.add("rankdir=LR")
	if full {
		limit = math.MaxInt
	}
	for _, node := range calls.Nodes {
		style := "filled"
		if node.Inlined {
			style = "filled,dashed,rounded"
		}
		text := withShare(node.Display, node.Samples, calls.TotalSamples)
		g.add("f%d [label=%s style=%q fillcolor=%s]", node.ID, label([]string{text}), style, heatColour(node.Samples, calls.TotalSamples))
	}
	for _, edge := range calls.Edges {
		var sites, decisions []string
		for _, site := range edge.Sites {
			sites = append(sites, place(site))
		}
		style, colour := "solid", "black"
		if edge.Inlined {
			style, colour = "dashed", "darkgreen"
		}
		for _, decision := range edge.Decisions {
			if decisions = append(decisions, decision.Message); decision.Outcome == remark.Missed {
				colour = "firebrick"
			}
		}
		where := withShare(strings.Join(head(sites, limit, "sites"), ", "), edge.Samples, calls.TotalSamples)
		g.add("f%d -> f%d [label=%s style=%s color=%s fontcolor=%[5]s penwidth=%.1f]", edge.Caller, edge.Callee,
			label(append([]string{where}, head(decisions, limit, "decisions")...)), style, colour, 1+5*share(edge.Samples, calls.TotalSamples))
	}
	return g.finish()
}
