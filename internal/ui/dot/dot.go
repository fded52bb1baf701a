// Package dot renders control flow and calls in Graphviz's language, and through Graphviz as SVG.
package dot

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/whyopt/whyopt/internal/analysis/wording"
	"github.com/whyopt/whyopt/remark"
)

// SVG lays a graph out.
func SVG(ctx context.Context, graph []byte) ([]byte, error) {
	var complaint bytes.Buffer
	command := exec.CommandContext(ctx, "dot", "-Tsvg")
	command.Stdin, command.Stderr = bytes.NewReader(graph), &complaint
	svg, err := command.Output()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, errors.New("SVG needs Graphviz's dot, which is not on PATH: install the package graphviz, or use --to dot")
	case err != nil:
		return nil, fmt.Errorf("dot: %w: %s", err, bytes.TrimSpace(complaint.Bytes()))
	}
	return svg, nil
}

// A graph collects the text of one digraph.
type graph struct{ bytes.Buffer }

func newGraph(title []string) *graph {
	g := new(graph)
	g.add("digraph whyopt {")
	g.add(`graph [fontname="monospace" fontsize=12 labelloc=t labeljust=l label=%s]`, label(title))
	g.add(`node [fontname="monospace" fontsize=10 shape=box style=filled fillcolor=white]`)
	g.add(`edge [fontname="monospace" fontsize=9]`)
	return g
}

func (g *graph) add(format string, values ...any) { fmt.Fprintf(g, format+"\n", values...) }

func (g *graph) finish() []byte {
	g.add("}")
	return g.Bytes()
}

// lineWidth is the number of characters at which a label's line wraps.
const lineWidth = 80

// Graphviz reads backslash escapes and character entities in a label.
var escaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")

// label returns lines as left-aligned text. Each is a string of its own, since Graphviz limits their length.
func label(lines []string) string {
	var pieces []string
	for _, line := range lines {
		for rest := []rune(wording.Printable(strings.ToValidUTF8(line, "?"))); len(rest) > 0; {
			end := min(len(rest), lineWidth)
			for cut := end; end < len(rest) && cut > lineWidth/2; cut-- {
				if rest[cut] == ' ' {
					end = cut
					break
				}
			}
			pieces, rest = append(pieces, escaper.Replace(string(rest[:end]))+`\l`), rest[end:]
		}
	}
	return `"` + strings.Join(pieces, `" + "`) + `"`
}

// heatColour runs from white to red. The root lets a few percent show.
func heatColour(samples, total int64) string {
	return fmt.Sprintf(`"0.03 %.2f 1"`, 0.65*math.Sqrt(share(samples, total)))
}

func share(samples, total int64) float64 { return float64(samples) / float64(max(total, 1)) }

// withShare appends a share of the samples, if there are any.
func withShare(text string, samples, total int64) string {
	if samples == 0 {
		return text
	}
	return fmt.Sprintf("%s  %.1f%%", text, 100*share(samples, total))
}

func place(location remark.Location) string {
	if location.IsZero() {
		return ""
	}
	return fmt.Sprintf("%s:%d", filepath.Base(location.File), location.Line)
}

// head keeps the first lines, and says how many it dropped.
func head(lines []string, limit int, noun string) []string {
	if len(lines) <= limit {
		return lines
	}
	return append(lines[:limit:limit], fmt.Sprintf("... and %d more %s", len(lines)-limit, noun))
}
