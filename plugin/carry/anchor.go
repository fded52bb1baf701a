//go:build llvm

package carry

import (
	"slices"
	"strings"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/format/section"
	"github.com/whyopt/whyopt/plugin/internal/llvm"
	"github.com/whyopt/whyopt/plugin/ledger"
	"github.com/whyopt/whyopt/remark"
)

// anchoring is what the search for subjects remembers while one pass runs.
type anchoring struct {
	candidates []llvm.Instruction
	choices    map[choiceKey]ledger.Choice
	// hoisted is a record whose subject is the held instruction that leaves its block.
	hoisted ledger.Ref
	// changed is set from a success until the next search of a block.
	changed bool
	// packed holds the successes of the SLP vectorizer, whose subjects it has yet to make.
	packed []lateRecord
}

// A choiceKey stands for a list of candidates.
type choiceKey struct {
	rule        *rule
	first, last llvm.Value
	count       int
}

func (u *Unit) endPass() {
	u.settleHoist()
	u.settlePacked()
	u.anchoring.choices = nil
	u.merges.last = merge{}
}

// Heard records a remark, and anchors it by the rule of its kind.
func (u *Unit) Heard(heard *llvm.Remark) {
	r := &u.heard
	heard.Fill(r)
	u.settleHoist()
	for _, h := range u.hooks {
		if h.Heard != nil {
			h.Heard(r, heard)
		}
	}
	rule, block := u.ruleOf(r), heard.Block()
	anchor := rule.Anchor
	if r.Outcome == remark.Passed && r.Pass != "licm" {
		u.anchoring.changed = true
	}
	if anchor == catalog.AnchorInlined && !block.IsNil() && u.code == nil {
		u.anchorInlined(r, block)
		return
	}
	if !u.admits(r) {
		return
	}
	var subject llvm.Value
	if strings.Contains(r.Name, "/") && !block.IsNil() && !heard.IsMachine() {
		subject, anchor = u.markedSubject(block, anchor)
	}
	marked, markedAnchor := heard.MachineMark()
	if markedAnchor != "" {
		anchor = catalog.Anchor(markedAnchor)
	}
	switch {
	case anchor == catalog.AnchorNone:
		u.enterWithoutCode(r, endingWithoutSubject(r))
	case anchor == catalog.AnchorFunction:
		u.anchorFunction(r, heard.Function())
	case u.code != nil:
		late := lateRecord{u.enter(r, llvm.Metadata{}), anchor, block, r.Location.Line, r.Location.Column}
		if u.code.await(heard.Function(), late); markedAnchor == string(catalog.AnchorInstruction) {
			u.code.marked[late.record] = marked
		}
	case block.IsNil():
		u.enterWithoutCode(r, section.EndingLost)
	case anchor == catalog.AnchorLoop:
		u.anchorLoop(r, block)
	case !subject.IsNil():
		described := u.Session.Describe(subject)
		u.addTo(&described, u.enter(r, described.Location().InlinedAt()), ledger.Manner{})
	default:
		u.anchorInstruction(r, rule, block)
	}
}

func endingWithoutSubject(r *remark.Record) section.Ending {
	if r.Outcome == remark.Passed {
		return section.EndingTransformed
	}
	return section.EndingKept
}

// markedSubject finds the mark that a generated C++ builder puts on its remark's subject.
func (u *Unit) markedSubject(block llvm.Block, otherwise catalog.Anchor) (llvm.Value, catalog.Anchor) {
	context := u.Session.Module.Context()
	kind := context.Kind("remark.subject")
	for instruction := range block.Instructions() {
		if mark := context.Read(instruction.Attachment(kind)); len(mark.Elements) > 0 {
			return instruction, catalog.Anchor(context.Read(mark.Elements[0]).Text)
		}
	}
	return llvm.Value{}, otherwise
}

func (u *Unit) anchorFunction(r *remark.Record, f llvm.Function) {
	name := strings.Clone(f.Name())
	u.functions[name] = u.books.Add(u.functions[name], u.enter(r, llvm.Metadata{}), ledger.Manner{})
}

func (u *Unit) anchorInstruction(r *remark.Record, rule *rule, block llvm.Block) {
	candidates := u.candidates(r, rule.Anchor, block)
	if len(candidates) == 0 {
		ending := section.EndingLost
		if r.Outcome == remark.Passed {
			ending = section.EndingTransformed
		}
		u.enterWithoutCode(r, ending)
		return
	}
	ref := u.enter(r, commonInstance(candidates))
	switch {
	case rule.Family == "slp" && r.Outcome == remark.Passed:
		u.books.Fact(ref).Ending = section.EndingTransformed
		u.anchoring.packed = append(u.anchoring.packed, lateRecord{ref, rule.Anchor, block, r.Location.Line, r.Location.Column})
		u.Session.AwaitPassEnd()
	case len(candidates) == 1:
		if rule.Anchor == catalog.AnchorCall && candidates[0].Lineage() == 0 {
			u.adoptRebuilt(&candidates[0])
		}
		u.addTo(&candidates[0], ref, ledger.Manner{})
	case r.Pass == "licm" && r.Name == "Hoisted":
		u.awaitHoist(ref, candidates)
	case len(candidates) <= ledger.MaxCandidates:
		u.choose(ref, rule, candidates)
	}
}

// commonInstance returns what instructions are inlined at, or null unless they agree.
func commonInstance(instructions []llvm.Instruction) (inlinedAt llvm.Metadata) {
	for i := range instructions {
		own := instructions[i].Location().InlinedAt()
		if i > 0 && own != inlinedAt {
			return llvm.Metadata{}
		}
		inlinedAt = own
	}
	return inlinedAt
}

// candidates returns the instructions that a remark may be about, in their order.
func (u *Unit) candidates(r *remark.Record, anchor catalog.Anchor, block llvm.Block) []llvm.Instruction {
	var callee, opcode string
	switch anchor {
	case catalog.AnchorCall:
		callee = plainSymbol(calleeOf(r))
	case catalog.AnchorLoad:
		opcode = "load"
	case catalog.AnchorStore:
		opcode = "store"
	case catalog.AnchorInstruction:
		inst, _ := r.Arg("Inst")
		opcode, callee, _ = strings.Cut(inst.Value, " ") // an intrinsic is "call llvm.name"
	}
	found := u.anchoring.candidates[:0]
	at := u.instructionsAt(r, block)
	for k := range at {
		i := &at[k]
		switch {
		case opcode != "" && i.Opcode() != opcode:
		case callee != "" && plainSymbol(i.Callee()) != callee:
		case anchor == catalog.AnchorCall && i.Traits()&llvm.Calls == 0:
		case anchor == catalog.AnchorMemory && i.Traits()&(llvm.Loads|llvm.Stores) == 0:
		default:
			found = append(found, *i)
		}
	}
	if loaded, ok := r.Arg("Type"); ok && anchor == catalog.AnchorLoad && len(found) > 1 {
		found = slices.DeleteFunc(found, func(i llvm.Instruction) bool { return i.Value().Type().String() != loaded.Value })
	}
	u.anchoring.candidates = found
	return found
}

// instructionsAt returns those of a block at a remark's location. LICM takes instructions out of
// the loop, and the inliner and the vectorizer change nothing for as long as they refuse.
func (u *Unit) instructionsAt(r *remark.Record, block llvm.Block) []llvm.Instruction {
	refuses := r.Outcome != remark.Passed && (strings.HasPrefix(r.Pass, "inline") || u.cloning != nil && u.cloning.vectorizing)
	addsNothing := (refuses || r.Pass == "licm") && !u.anchoring.changed
	u.anchoring.changed = false
	return u.Session.At(block, r.Location.Line, r.Location.Column, addsNothing)
}

func (u *Unit) choose(ref ledger.Ref, rule *rule, candidates []llvm.Instruction) {
	key := choiceKey{rule, candidates[0].Value(), candidates[len(candidates)-1].Value(), len(candidates)}
	if choice, open := u.anchoring.choices[key]; open {
		u.books.Choose(choice, ref)
		return
	}
	if u.anchoring.choices == nil {
		u.anchoring.choices = map[choiceKey]ledger.Choice{}
		u.Session.AwaitPassEnd()
	}
	choice := u.books.NewChoice(len(candidates), ref)
	u.anchoring.choices[key] = choice
	for position := range candidates {
		i := &candidates[position]
		u.Session.SetLineage(i.Value(), llvm.Lineage(u.books.AddCandidate(ledger.Lineage(i.Lineage()), choice, position)))
	}
}

// awaitHoist lets LICM show which instruction it means: it speaks first, and then moves it.
func (u *Unit) awaitHoist(ref ledger.Ref, candidates []llvm.Instruction) {
	values := make([]llvm.Value, len(candidates))
	for i := range candidates {
		values[i] = candidates[i].Value()
	}
	u.Session.Hold(values)
	u.Session.AwaitPassEnd()
	u.anchoring.hoisted = ref
}

func (u *Unit) settleHoist() {
	if u.anchoring.hoisted == 0 {
		return
	}
	if moved := u.Session.Moved(); !moved.IsNil() {
		described := u.Session.Describe(moved)
		u.addTo(&described, u.anchoring.hoisted, ledger.Manner{})
	}
	u.anchoring.hoisted = 0
}

// settlePacked finds the vector instructions that took the place and the location of scalar ones.
func (u *Unit) settlePacked() {
	for _, packed := range u.anchoring.packed {
		found := slices.DeleteFunc(slices.Clone(u.Session.At(packed.block, packed.line, packed.column, false)), func(i llvm.Instruction) bool {
			return !i.Value().HasVectors() || packed.anchor == catalog.AnchorStore && i.Opcode() != "store"
		})
		for i := range found {
			u.addTo(&found[i], packed.record, ledger.Manner{Located: true, Fate: ledger.Transformed})
		}
	}
	u.anchoring.packed = nil
}
