package template

import (
	"slices"

	"github.com/whyopt/whyopt/remark"
)

// maxSamples bounds the combinations of clauses that Samples returns.
const maxSamples = 256

// Samples returns messages that the template can give: every combination of its clauses, a repeated
// one taken at most once, or an even spread of them if there are too many. A hole is filled with
// value(key).
func (t Template) Samples(value func(key string) string) [][]remark.Arg {
	samples := [][]remark.Arg{nil}
	for _, node := range t {
		var endings [][]remark.Arg
		switch node.Op {
		case Literal:
			endings = append(endings, []remark.Arg{{Key: remark.TextKey, Value: node.Text}})
		case Hole:
			endings = append(endings, []remark.Arg{{Key: node.Text, Value: value(node.Text)}})
		case Optional, Repeated:
			endings = append(endings, nil)
		}
		for _, clause := range node.Clauses {
			endings = append(endings, clause.Samples(value)...)
		}
		total := len(samples) * len(endings)
		longer := make([][]remark.Arg, min(total, maxSamples))
		for i := range longer {
			pick := i * total / len(longer)
			longer[i] = slices.Concat(samples[pick%len(samples)], endings[pick/len(samples)])
		}
		samples = longer
	}
	return samples
}
