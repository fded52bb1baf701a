//go:build llvm

package cause

import (
	"slices"
	"strings"

	"github.com/whyopt/whyopt/plugin/internal/llvm"
	"github.com/whyopt/whyopt/plugin/internal/llvm/analysis"
	"github.com/whyopt/whyopt/remark"
)

const (
	// maxInstructions bounds the loops that are studied, since parts of the work are quadratic.
	maxInstructions = 2000
	// maxAccesses bounds the loads and stores that are compared pair by pair.
	maxAccesses = 128
	// maxAlike bounds the records of one kind for one loop.
	maxAlike = 4
)

// An instruction is one of a loop's.
type instruction struct {
	llvm.Value
	op       llvm.Opcode
	block    llvm.Block
	operands []llvm.Value
	// order is the position in the body. What leads to an instruction within an iteration comes first.
	order int
	// users are those in the loop.
	users []*instruction
	// slice is set once loop.slice has been asked, and access for a plain load or store.
	slice  set
	access *access
}

// An access is a plain load or store.
type access struct {
	*instruction
	analysis.Address
	pointer llvm.Value
	element llvm.Type
	size    int64
}

func (a *access) stores() bool { return a.op == llvm.OpStore }

func (a *access) operation() string {
	if a.stores() {
		return "store"
	}
	return "load"
}

// A loop is an innermost one, with what has been found of it.
type loop struct {
	*function
	analysis.Loop
	blocks       []llvm.Block
	instructions []*instruction
	byValue      map[llvm.Value]*instruction
	accesses     []*access
	// calls leaves out the intrinsics that make no code.
	calls []*instruction
	// variables holds what the vectorizer makes of each phi of the header.
	variables map[*instruction]analysis.Phi
	// opaque is set if the loop has a call or an ordered access, past which LLVM looks no further.
	opaque bool
	// reread holds the loads and calls that would be invariant but for aliasing, and are reported.
	reread set
	// blamed holds the variables and accesses whose irregular course a record explains.
	blamed set
	// appending holds the places of calls that append to a container, whose record says all.
	appending []remark.Location

	reasons []reason
}

func studyLoop(f *function, natural analysis.Loop) []reason {
	l := &loop{
		function: f, Loop: natural, blocks: natural.Blocks(), byValue: map[llvm.Value]*instruction{},
		variables: map[*instruction]analysis.Phi{}, reread: set{}, blamed: set{},
	}
	if !l.read() {
		return nil
	}
	// The order is that of the records, and later steps leave out what earlier ones explain.
	l.appends()
	minorCosts := l.repeatedWork()
	if !l.hasVectors() && !l.Disabled {
		l.blockingCalls()
		l.orderedOperations()
		l.pointerChases()
		uncounted := l.exits()
		memory := l.factsOfMemory(uncounted)
		dependences := l.dependences(memory)
		l.carriedVariables(dependences)
		l.irregularAccesses(memory)
		l.countedExits()
		l.columnWalk()
		if memory.Safe {
			l.runtimeChecks(memory)
			l.costlyOperations()
		}
	}
	for _, add := range minorCosts {
		add()
	}
	return l.reasons
}

func (l *loop) read() bool {
	for _, block := range l.blocks {
		for v := range block.Instructions() {
			if len(l.instructions) == maxInstructions {
				return false
			}
			in := &instruction{Value: v, op: v.Opcode(), block: block, operands: v.Operands(), order: len(l.instructions)}
			l.instructions, l.byValue[v] = append(l.instructions, in), in
		}
	}
	for _, in := range l.instructions {
		for _, from := range l.inputs(in) {
			from.users = append(from.users, in)
		}
		switch {
		case (in.op == llvm.OpLoad || in.op == llvm.OpStore) && !in.IsVolatile() && !in.IsAtomic() && len(l.accesses) < maxAccesses:
			a := &access{instruction: in, pointer: in.Value.Address(), element: in.Type()}
			if a.stores() {
				a.element = in.operands[0].Type()
			}
			a.Address, a.size = l.Loop.Address(a.pointer), int64(l.module.SizeOf(a.element))
			l.accesses, in.access = append(l.accesses, a), a
		case in.op.IsCall() && !isMarker(calleeName(in.Value)):
			l.calls = append(l.calls, in)
		case l.isVariable(in):
			l.variables[in] = l.Phi(in.Value)
		}
	}
	return true
}

// calleeName returns the symbol that a call calls, or "" if the call is indirect.
func calleeName(call llvm.Value) string {
	if callee := call.Called().AsFunction(); !callee.IsNil() {
		return callee.Name()
	}
	return ""
}

func hasPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

func isMarker(callee string) bool {
	return hasPrefix(callee, "llvm.dbg.", "llvm.lifetime.", "llvm.assume", "llvm.experimental.noalias", "llvm.pseudoprobe",
		"llvm.sideeffect", "llvm.invariant.", "llvm.threadlocal.", "llvm.fake.use")
}

// add reports a reason, unless the loop has it already or has enough of its kind.
func (l *loop) add(when verdict, at place, b built) {
	if !at.known() {
		at = l.sources.at(l.Start.Location())
	}
	if slices.Contains(l.appending, at.Place()) {
		return
	}
	record, alike := located(b, at), 0
	for _, r := range l.reasons {
		if r.record.Name == record.Name {
			if alike++; alike == maxAlike || r.record.Message() == record.Message() {
				return
			}
		}
	}
	l.reasons = append(l.reasons, reason{record, when})
}

// has reports whether any reason has been found that holds only for these verdicts.
func (l *loop) has(when verdict) bool {
	return slices.ContainsFunc(l.reasons, func(r reason) bool { return r.when&^when == 0 })
}

// hasVectors reports whether the loop is written with vectors, which the vectorizer leaves alone.
func (l *loop) hasVectors() bool {
	return slices.ContainsFunc(l.accesses, func(a *access) bool { return a.element.Kind() == llvm.TypeVector })
}

func (l *loop) accessOf(v llvm.Value) *access {
	if in := l.byValue[v]; in != nil {
		return in.access
	}
	return nil
}

func (l *loop) quote(in *instruction) quote { return l.sources.access(in.Value) }

// placeOf returns the place of the first of some instructions that has one.
func (l *loop) placeOf(instructions ...*instruction) place {
	for _, in := range instructions {
		if in != nil {
			if p := l.sources.of(in.Value); p.known() {
				return p
			}
		}
	}
	return l.sources.of()
}
