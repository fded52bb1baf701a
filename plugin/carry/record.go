//go:build llvm

package carry

import (
	"hash/crc32"
	"strings"
	"unsafe"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/format/section"
	"github.com/whyopt/whyopt/plugin/internal/llvm"
	"github.com/whyopt/whyopt/plugin/ledger"
	"github.com/whyopt/whyopt/remark"
)

// A rule is the catalog's for the remarks of one pass and name.
type rule struct {
	catalog.Rule
	pass   string
	family uint16
	next   *rule // with the same name
}

func (u *Unit) ruleOf(r *remark.Record) *rule {
	first := u.rules[r.Name]
	for known := first; known != nil; known = known.next {
		if known.pass == r.Pass {
			return known
		}
	}
	found := &rule{Rule: catalog.RuleFor(r.Pass, r.Name), pass: strings.Clone(r.Pass), next: first}
	found.family = u.books.Family(found.Family)
	u.rules[strings.Clone(r.Name)] = found
	return found
}

// admits reports whether the user wants a record, and counts it if not.
func (u *Unit) admits(r *remark.Record) bool {
	if !u.focus.wanted.Has(r.Function) {
		return false
	}
	if u.plugin.filter.Admits(r) {
		return true
	}
	u.leftOut++
	return false
}

// enter stores a record that was made about code inlined at a node, which may be null.
func (u *Unit) enter(r *remark.Record, inlinedAt llvm.Metadata) ledger.Ref {
	if u.code != nil && r.Stage == "" {
		r.Stage = remark.StageCodegen
	}
	frame := u.frameOf(inlinedAt)
	if len(r.InlinedAt) > 0 {
		frame = u.builder.Chain(r.InlinedAt)
	}
	fact := ledger.Fact{ID: remark.ID{Index: u.builder.AddIn(r, frame)}}
	u.describeFact(&fact, r)
	u.noteGrowth()
	ref := u.books.Enter(fact)
	if u.code != nil && u.code.comments != nil {
		u.code.comments.note(ref, r)
	}
	return ref
}

func (u *Unit) describeFact(fact *ledger.Fact, r *remark.Record) {
	rule := u.ruleOf(r)
	fact.Family, fact.Decides = rule.family, rule.Decides
	if rule.Anchor == catalog.AnchorCall && !strings.Contains(r.Name, "/") { // only stock remarks give the symbol
		fact.Callee = hashCallee(calleeOf(r))
	}
}

// enterWithoutCode stores a record that no code will bear.
func (u *Unit) enterWithoutCode(r *remark.Record, ending section.Ending) {
	u.books.Fact(u.enter(r, llvm.Metadata{})).Ending = ending
}

func (u *Unit) frameOf(inlinedAt llvm.Metadata) section.Frame {
	if inlinedAt.IsNil() {
		return 0
	}
	frame, known := u.frames[inlinedAt]
	if !known {
		call := inlinedAt.Location()
		frame = u.builder.Frame(call.Place(), u.frameOf(call.InlinedAt()))
		u.frames[inlinedAt] = frame
	}
	return frame
}

func calleeOf(r *remark.Record) string {
	callee, _ := r.Arg("Callee")
	return callee.Value
}

// plainSymbol drops what LLVM adds to a name: the mark of an asm label, and ThinLTO's suffix.
func plainSymbol(name string) string {
	name, _, _ = strings.Cut(strings.TrimPrefix(name, "\x01"), ".llvm.")
	return name
}

// hashCallee is zero for no name.
func hashCallee(name string) uint32 {
	name = plainSymbol(name)
	return crc32.ChecksumIEEE(unsafe.Slice(unsafe.StringData(name), len(name)))
}

// OnInstruction records a remark about an instruction. Like OnLoop and OnFunction, it fills in the
// function, and the location and inline chain where the record has none. On a nil unit it does nothing.
func (u *Unit) OnInstruction(r remark.Record, instruction llvm.Value) {
	u.OnInstructions(r, []llvm.Value{instruction})
}

// OnInstructions records one remark about several instructions, at the location of the first.
func (u *Unit) OnInstructions(r remark.Record, instructions []llvm.Value) {
	if u == nil || len(instructions) == 0 {
		return
	}
	at := instructions[0].Location()
	if complete(&r, instructions[0].Block().Function(), at.Place()); !u.admits(&r) {
		return
	}
	ref := u.enter(&r, at.InlinedAt())
	for _, instruction := range instructions {
		described := u.Session.Describe(instruction)
		u.addTo(&described, ref, ledger.Manner{})
	}
}

// OnLoop records a remark about the innermost loop that holds a block.
func (u *Unit) OnLoop(r remark.Record, block llvm.Block) {
	if u == nil {
		return
	}
	if complete(&r, block.Function(), remark.Location{}); u.admits(&r) {
		u.anchorLoop(&r, block)
	}
}

// OnFunction records a remark about a whole function.
func (u *Unit) OnFunction(r remark.Record, f llvm.Function) {
	if u == nil {
		return
	}
	if complete(&r, f, declarationOf(f)); u.admits(&r) {
		u.anchorFunction(&r, f)
	}
}

func declarationOf(f llvm.Function) remark.Location {
	if subprogram := f.Subprogram(); !subprogram.IsNil() {
		return subprogram.Declaration()
	}
	return remark.Location{}
}

func complete(r *remark.Record, f llvm.Function, at remark.Location) {
	r.Function = strings.TrimPrefix(f.Name(), "\x01")
	if r.Location.IsZero() {
		r.Location = at
	}
}
