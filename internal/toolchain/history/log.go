package history

import (
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/format/jsonl"
	"github.com/whyopt/whyopt/internal/toolchain/passlog"
	"github.com/whyopt/whyopt/remark"
)

// A logReader makes steps of the output of -print-changed. There each execution ends in a banner,
// which follows its remarks. One that changed something has a dump before and after.
type logReader struct {
	history   *History
	describer *jsonl.Describer

	pending []jsonl.Line
	// piece is what the last banner was about.
	piece string
	// dump collects the text under a banner, for onDump.
	dump   strings.Builder
	onDump func(text string)
	// before is the dump that the coming step starts from. whole and machine are the last dumps of
	// the whole function.
	before, whole, machine string
	// loopRemoval has no dump of its own, and waits for the next one of the whole function.
	loopRemoval *Step
}

func (l *logReader) Remark(r *remark.Record, placed bool) {
	h := l.history
	if r.Function != h.Function {
		if callee, ok := r.Arg("Callee"); ok && callee.Value == h.Function {
			h.Calls = append(h.Calls, l.describer.Line(r.Clone()))
		}
		return
	}
	line := l.describer.Line(r.Clone())
	// A record that comes late is from the running pass, or else from the last one that fits.
	if !placed && !l.awaits(r) {
		for _, step := range slices.Backward(h.Steps) {
			if passlog.MadeBy(r, step.Pass) {
				step.Remarks = append(step.Remarks, line)
				return
			}
		}
	}
	l.pending = append(l.pending, line)
}

func (l *logReader) awaits(r *remark.Record) bool {
	return slices.ContainsFunc(l.pending, func(line jsonl.Line) bool { return line.Pass == r.Pass })
}

func (l *logReader) Line(text string) {
	banner, ok := strings.CutPrefix(text, "*** IR ")
	if !ok {
		if l.onDump != nil {
			l.dump.WriteString(text)
		}
		return
	}
	l.endDump()
	banner, trailer, _ := strings.Cut(banner, " ***")
	if pass, ok := strings.CutSuffix(banner, " invalidated"); ok {
		l.removedLoop(strings.TrimPrefix(pass, "Pass "))
		return
	}
	banner, unchanged := strings.CutSuffix(banner, " omitted because no change")
	pass, piece := banner, ""
	if at := strings.LastIndex(banner, " on "); at >= 0 {
		pass, piece = banner[:at], banner[at+len(" on "):]
	}
	// The code generator's IR passes name no piece, and print only for the function.
	if l.piece = strings.TrimSuffix(piece, " ignored"); piece != "" && !passlog.Covers(piece, l.history.Function) {
		return
	}
	if strings.HasPrefix(pass, "Dump Before ") {
		l.onDump = l.sawBefore
	} else if pass, ok := strings.CutPrefix(pass, "Dump After "); ok {
		if header, ok := strings.CutPrefix(strings.TrimSpace(trailer), "(loop: "); ok {
			piece = "loop " + strings.TrimSuffix(header, ")")
		}
		step := l.addStep(pass, piece)
		if !unchanged {
			l.onDump = func(text string) { l.sawAfter(step, text) }
		}
	} else if pass, ok := strings.CutPrefix(pass, "Deleted After "); ok {
		step := l.addStep(pass, piece)
		l.onDump = func(string) { step.compare(l.before, "") }
	}
}

func (l *logReader) endDump() {
	if l.onDump != nil {
		l.onDump(withoutNoise(l.dump.String()))
	}
	l.onDump = nil
	l.dump.Reset()
}

func (l *logReader) addStep(pass, piece string) *Step {
	h := l.history
	step := &Step{Number: len(h.Steps) + 1, Pass: pass, Scope: Function, Remarks: append([]jsonl.Line{}, l.pending...)}
	header, isLoop := strings.CutPrefix(piece, "loop ")
	switch {
	case piece == "[module]":
		step.Scope = Module
	case strings.HasPrefix(piece, "("):
		step.Scope = SCC
	case isLoop:
		step.Scope, step.Loop = Loop, strings.TrimSuffix(header, " in function "+h.Function)
	case l.machine != "":
		step.Scope = Machine
	}
	h.Steps, l.pending = append(h.Steps, step), nil
	return step
}

func (l *logReader) removedLoop(pass string) {
	inFunction := l.piece == l.history.Function || strings.HasSuffix(l.piece, " in function "+l.history.Function)
	if inFunction && !strings.Contains(pass, "PassManager") {
		l.loopRemoval = l.addStep(pass, "")
		l.loopRemoval.Scope, l.loopRemoval.Changed = Loop, true
	}
}

func (l *logReader) sawBefore(text string) {
	l.before = text
	if l.loopRemoval != nil && isWholeFunction(text) {
		l.loopRemoval.compare(l.whole, text)
		l.loopRemoval = nil
	}
}

func (l *logReader) sawAfter(step *Step, text string) {
	if strings.HasPrefix(text, "# Machine code") {
		step.Scope, l.history.Emitted = Machine, true
		l.before, l.machine = l.machine, text
	} else if isWholeFunction(text) {
		l.whole = text
	}
	step.compare(l.before, text)
}

// finish gives the remarks that no banner followed to the last step.
func (l *logReader) finish() {
	l.endDump()
	if steps := l.history.Steps; len(steps) > 0 {
		last := steps[len(steps)-1]
		last.Remarks = append(last.Remarks, l.pending...)
	}
}
