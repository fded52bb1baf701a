//go:build llvm

package carry

import (
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/format/section"
	"github.com/whyopt/whyopt/plugin/internal/llvm"
	"github.com/whyopt/whyopt/plugin/ledger"
	"github.com/whyopt/whyopt/remark"
)

// tying finds the copies in one function's machine code.
type tying struct {
	*Unit
	function     llvm.Function
	instructions []llvm.MachineInstruction
	subjects     []llvm.Subject
	rows         []row
}

// A span is a run of machine instructions, by position. It excludes its end.
type span struct{ start, end int }

// extend adds an instruction that comes after all of the spans, or is in the last.
func extend(spans []span, position int) []span {
	if last := len(spans) - 1; last >= 0 && spans[last].end >= position {
		spans[last].end = position + 1
		return spans
	}
	return append(spans, span{position, position + 1})
}

func spansOf(positions []int) (spans []span) {
	for _, position := range positions {
		spans = extend(spans, position)
	}
	return spans
}

type copyOf struct {
	spans     []span
	inlinedAt llvm.Metadata
	manner    ledger.Manner
	role      ledger.Role
}

// A row is a copy with the records that it bears in the same manner.
type row struct {
	copyOf
	entries []ledger.Entry
}

func (t *tying) add(c copyOf, entries []ledger.Entry) {
	if len(c.spans) == 0 {
		return
	}
	first := len(t.rows)
	for _, e := range entries {
		if t.books.Fact(e.Record).ID.IsZero() {
			continue
		}
		t.books.Place(e)
		own := c
		own.manner = c.manner.And(e.Manner)
		i := slices.IndexFunc(t.rows[first:], func(r row) bool { return r.manner == own.manner })
		if i < 0 {
			i, t.rows = len(t.rows)-first, append(t.rows, row{copyOf: own})
		}
		t.rows[first+i].entries = append(t.rows[first+i].entries, e)
	}
}

// plan encodes the rows, and asks for the labels that they need.
func (t *tying) plan(properties []remark.Field) {
	parts := []span{{0, len(t.instructions)}}
	for i := 1; i < len(t.instructions); i++ {
		if t.instructions[i].Traits()&llvm.StartsSection != 0 {
			parts[len(parts)-1].end = i
			parts = append(parts, span{i, len(t.instructions)})
		}
	}
	for _, part := range parts {
		t.planPart(part, len(parts) > 1, properties)
	}
	t.code.groups += uint32(len(t.rows))
	if t.code.comments != nil {
		t.comment()
	}
}

func (t *tying) planPart(part span, split bool, properties []remark.Field) {
	base := llvm.Before(part.start)
	if part.start == 0 {
		base = llvm.FunctionStart
	}
	// labels holds, by position from base, first whether there is a label and then its number.
	labels := make([]uint32, llvm.After(part.end-1)-base+1)
	labels[0], labels[len(labels)-1] = 1, 1
	for i := range t.rows {
		t.eachBound(t.rows[i].spans, part, func(at llvm.Position) { labels[at-base] = 1 })
	}
	var positions []llvm.Position
	for i, wanted := range labels {
		if wanted != 0 {
			labels[i], positions = uint32(len(positions)), append(positions, base+llvm.Position(i))
		}
	}

	r := &run{properties: properties}
	var encoded section.Row
	for i := range t.rows {
		own := &t.rows[i]
		encoded = section.Row{Tie: remark.TieExact, Fate: own.manner.Fate.Public(), Role: own.role.Public(), Labels: encoded.Labels[:0], Records: encoded.Records[:0]}
		t.eachBound(own.spans, part, func(at llvm.Position) { encoded.Labels = append(encoded.Labels, labels[at-base]) })
		if len(encoded.Labels) == 0 {
			continue
		}
		if encoded.Frame = t.frameOf(own.inlinedAt); own.manner.Located {
			encoded.Tie = remark.TieLocated
		}
		if split {
			encoded.Group = t.code.groups + uint32(i) + 1
		}
		for _, e := range own.entries {
			encoded.Records = append(encoded.Records, t.books.Mention(e))
		}
		r.rows.Add(&encoded)
	}
	if t.code.target.Virtual {
		r.symbol = strings.Clone(t.function.Name())
		for _, at := range positions {
			r.labels = append(r.labels, uint32(at/2))
		}
	}
	t.Session.PlanCode(positions)
	t.code.runs = append(t.code.runs, r)
}

// eachBound visits the start and the end of each span, as far as it is in a part. An end shares
// the label of the next instruction unless padding may come between.
func (t *tying) eachBound(spans []span, part span, visit func(llvm.Position)) {
	for _, s := range spans {
		start, end := max(s.start, part.start), min(s.end, part.end)
		if start >= end {
			continue
		}
		visit(llvm.Before(start))
		if end == part.end || t.instructions[end].Traits()&llvm.FollowsPadding != 0 {
			visit(llvm.After(end - 1))
		} else {
			visit(llvm.Before(end))
		}
	}
}
