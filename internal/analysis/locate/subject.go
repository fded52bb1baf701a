package locate

import (
	"slices"
	"strings"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/symname"
	"github.com/whyopt/whyopt/remark"
)

// A subject is the code, within one instance, that a record may be about.
type subject struct {
	// instance holds the record's location.
	instance *code.Instance
	fate     remark.Fate
	// A subject is machine loops made from one source loop, or else ranges.
	loops  []*code.Loop
	ranges []remark.Range
	// inlined is set for a call that was inlined.
	inlined *code.Instance
}

// A subjectKey holds all that decides a record's candidates, which many records share.
type subjectKey struct {
	location remark.Location
	anchor   catalog.Anchor
	needs    need
	// callee is a symbol, and signature the same as GCC prints it.
	callee, signature string
}

// A need is what the code must show for a record to be true of it.
type need uint8

const (
	needLoop       need = 1 << iota // the instruction is in a loop
	needVector                      // it works on vectors
	needPanic                       // it branches to a failed bounds check
	needNoLoop                      // the loop is gone
	needOneLoop                     // the record is about one machine loop
	needInnermost                   // the loop has none inside it
	needLooseMatch                  // the location is any statement of the loop
	needSpill                       // the loop uses the stack
)

// candidates returns all that a record could be about, in any instance.
func (t *tying) candidates(c *claim) []*subject {
	key := t.keyOf(c)
	subjects, known := t.subjects[key]
	if !known {
		switch {
		case key.anchor == catalog.AnchorFunction:
			subjects = t.wholeFunction(c)
		case key.anchor == catalog.AnchorNone || key.location.IsZero():
		case key.anchor == catalog.AnchorLoop:
			subjects = t.loopsAt(key)
		default:
			subjects = t.instructionsAt(key)
		}
		if t.subjects == nil {
			t.subjects = map[subjectKey][]*subject{}
		}
		t.subjects[key] = subjects
	}
	return subjects
}

func (t *tying) keyOf(c *claim) subjectKey {
	key := subjectKey{location: c.Location, anchor: c.Anchor}
	switch {
	case c.Producer == remark.LLVM:
		key.callee = symname.Origin(calleeIn(c))
	case c.Producer == remark.GCC && c.Anchor == catalog.AnchorCall:
		callee, _ := t.index.catalog.Match(c.Record).Value("Callee")
		key.signature = callee.Text
	}
	passed := c.Outcome == remark.Passed
	switch {
	case c.Anchor == catalog.AnchorLoop:
		key.needs = loopNeeds(c)
	case c.Anchor == catalog.AnchorFunction && c.Function != "":
		key.location = remark.Location{}
	case c.Pass == "licm" && !passed:
		key.needs = needLoop
	case c.Pass == "checkbce":
		key.needs = needPanic
	case passed && strings.HasPrefix(c.Pass, "slp"):
		key.needs = needVector
	case passed && (c.Pass == "gvn" || c.Pass == "licm"):
		key.anchor = catalog.AnchorNone // it is gone or has lost its location, so what is left there is another
	}
	if opcode, named := c.Arg("Inst"); named && key.anchor == catalog.AnchorInstruction {
		// Arithmetic shares its location with the access that it serves, and leaves no trace.
		if key.anchor = catalog.Anchor(opcode.Value); !slices.Contains([]string{"load", "store", "call"}, opcode.Value) {
			key.anchor = catalog.AnchorNone
		}
	}
	return key
}

func loopNeeds(c *claim) need {
	var needs need
	if c.Producer == remark.GCC || c.Family == "vectorize" && !c.Decides {
		needs |= needLooseMatch
	}
	switch {
	case c.Outcome == remark.Passed && (c.Name == "FullyUnrolled" || c.Name == "try_unroll_loop_completely" || c.Pass == "loop-delete" || c.Pass == "loop-idiom"):
		needs |= needNoLoop
	case c.Pass == "regalloc":
		needs |= needOneLoop
		if slices.ContainsFunc(c.Args, func(a remark.Arg) bool {
			return strings.HasSuffix(a.Key, "Spills") || strings.HasSuffix(a.Key, "Reloads")
		}) {
			needs |= needSpill
		}
	case c.Producer == remark.LLVM && c.Family == "vectorize", saysVectorized(c):
		needs |= needInnermost
	}
	return needs
}

func (t *tying) wholeFunction(c *claim) []*subject {
	if c.Function == "" && !t.sameLine(c.Location, t.root.Declared) {
		return nil
	}
	return []*subject{{instance: t.root, fate: remark.FateKept, ranges: t.function.Ranges()}}
}

func (t *tying) instructionsAt(key subjectKey) []*subject {
	var subjects []*subject
	of := map[*code.Instance]*subject{}
	for _, at := range t.sitesAt(key.location) {
		switch {
		case at.inlined != nil && (key.anchor == catalog.AnchorInlined || key.anchor == catalog.AnchorCall):
			if key.callee == "" || key.callee == t.symbols[at.inlined] {
				subjects = append(subjects, &subject{instance: at.instance, fate: remark.FateTransformed, ranges: at.inlined.Ranges, inlined: at.inlined})
			}
		case at.instruction != nil && t.fits(at.instruction, key):
			s := of[at.instance]
			if s == nil {
				s = &subject{instance: at.instance, fate: remark.FateKept}
				of[at.instance], subjects = s, append(subjects, s)
			}
			s.ranges = code.AppendRange(s.ranges, at.instruction.Range())
		}
	}
	return subjects
}

func (t *tying) fits(in *code.Instruction, key subjectKey) bool {
	switch {
	case key.needs&needLoop != 0 && t.body.LoopAt(in.Address) == nil,
		key.needs&needVector != 0 && in.Class&code.Vector == 0,
		key.needs&needPanic != 0 && !t.guardsPanic(in):
		return false
	}
	switch key.anchor {
	case catalog.AnchorCall:
		return in.IsCall() && (key.callee == "" && key.signature == "" || in.Callee == "" || t.isCallTo(in, key))
	case catalog.AnchorLoad:
		return in.Class&code.Load != 0
	case catalog.AnchorStore:
		return in.Class&code.Store != 0
	case catalog.AnchorMemory:
		return in.Class&(code.Load|code.Store) != 0 || in.IsCall()
	}
	return key.anchor != catalog.AnchorInlined
}

func (t *tying) isCallTo(call *code.Instruction, key subjectKey) bool {
	names := []string{call.Callee}
	if target := t.index.binary.FunctionAt(call.Target); target != nil {
		names = append(names, target.Aliases...)
	}
	return slices.ContainsFunc(names, func(name string) bool {
		return symname.Origin(name) == key.callee || key.signature != "" && symname.MayDeclare(key.signature, name)
	})
}

// guardsPanic reports whether an instruction is the branch of a Go bounds check, or its compare.
func (t *tying) guardsPanic(in *code.Instruction) bool {
	block := t.body.BlockAt(in.Address)
	n := len(block.Instructions)
	if block.Last().Flow != code.Branch || in != block.Last() && (n < 2 || in != &block.Instructions[n-2]) {
		return false
	}
	return slices.ContainsFunc(block.Successors, func(next *code.Block) bool {
		if len(next.Successors) == 1 && len(next.Instructions) <= 2 {
			next = next.Successors[0] // the jump to a check's cold half
		}
		return strings.HasPrefix(next.Last().Callee, "runtime.panic")
	})
}
