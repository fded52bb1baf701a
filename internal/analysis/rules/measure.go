package rules

import (
	"cmp"
	"slices"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/analysis/bound"
	"github.com/whyopt/whyopt/internal/kinds/builder"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/remark"
)

const (
	// leastWait is the part of the time from which a wait is told of, and from which a further line of one is.
	leastWait = 0.08
	// furtherLines is the most that a finding lists.
	furtherLines = 2
)

// measure drafts the finding of a wait, at its costliest line. The culprit there chooses the kind.
func (s *study) measure(wait *bound.Wait, text func(remark.Location) string, kind func(*code.Instruction, *draft) recordBuilder) []*draft {
	// A slow copy is the copy's fault, whatever it waits for.
	lines := s.byLine(slices.DeleteFunc(slices.Clone(wait.Culprits), func(c bound.Culprit) bool { return s.explained[c.In.Address] }))
	d := &draft{weight: measured, evidence: wait.Evidence, measures: wait}
	for _, line := range lines {
		d.saves += line.Share
	}
	if d.saves = min(d.saves+wait.Beyond, 1); d.saves < leastWait || len(lines) == 0 {
		return nil
	}
	d.lead = s.observed(kind(lines[0].In, d), s.lineOf(lines[0].In))
	s.tellInlining(d, lines[0].In)
	for _, line := range lines[1:min(len(lines), 1+furtherLines)] {
		if line.Share >= leastWait {
			also := builder.AlsoHere{Percent: percent(line.Share)}
			if quote := quoted(text(s.lineOf(line.In))); quote != nil {
				also.Text = &quote.Name
			}
			d.tell(s.observed(also, s.lineOf(line.In)), asNote)
		}
	}
	s.explain(func(in *code.Instruction) bool {
		return slices.ContainsFunc(wait.Culprits, func(c bound.Culprit) bool { return c.In == in })
	})
	return []*draft{d}
}

// byLine gives the costliest culprit of each source line the shares of the others, as of its unrolled copies.
func (s *study) byLine(culprits []bound.Culprit) (lines []bound.Culprit) {
	index := map[remark.Location]int{}
	for _, c := range culprits {
		line := s.lineOf(c.In)
		line.Column = 0
		if at, known := index[line]; known {
			lines[at].Share += c.Share
		} else {
			index[line], lines = len(lines), append(lines, c)
		}
	}
	slices.SortStableFunc(lines, func(a, b bound.Culprit) int { return cmp.Compare(b.Share, a.Share) })
	return lines
}

func quoted(text string) *catalog.IRValue {
	if text == "" {
		return nil
	}
	return &catalog.IRValue{Name: text}
}

// tellInlining points at the hotspot's own line, where an instruction is from a function inlined there.
func (s *study) tellInlining(d *draft, in *code.Instruction) {
	frame, ok := s.hotspot.FrameOf(in).Within(s.hotspot.Frame.Instance)
	if at := frame.Location; ok && !at.IsZero() && (at.File != d.lead.Location.File || at.Line != d.lead.Location.Line) {
		d.tell(s.observed(builder.InlinedHere{}, at), asNote)
	}
}
