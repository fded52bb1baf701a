//go:build llvm

package cause

import (
	"slices"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/kinds/builder"
	"github.com/whyopt/whyopt/plugin/internal/llvm"
	"github.com/whyopt/whyopt/plugin/internal/llvm/analysis"
)

// repeatedWork reports the loads, stores and calls that aliasing keeps in the loop. Those that do not
// themselves keep it scalar are returned, to be reported after the ones that do.
func (l *loop) repeatedWork() (minor []func()) {
	var writers []*instruction
	for _, in := range l.instructions {
		if in.op == llvm.OpStore || in.op == llvm.OpAtomicRMW || in.op == llvm.OpCmpXchg ||
			slices.Contains(l.calls, in) && analysis.WritesMemory(in.Value) {
			writers = append(writers, in)
		}
	}
	// What the standard library does in a loop of its own, a user cannot change.
	if len(writers) == 0 || len(writers) > maxAccesses || isStandardLibrary(l.sources.at(l.Start.Location()).Place().File) {
		return nil
	}
	// A loop with a call in every iteration would stay scalar anyway.
	callsOut := slices.ContainsFunc(writers, func(in *instruction) bool { return in.op.IsCall() && l.alwaysRuns(in) })
	var major []func()
	escaped, quoted, judged := map[llvm.Value]bool{}, map[string]bool{}, set{}
	// A value that is read again may be the address of another, which may come before it in the body.
	for before := -1; before != len(l.reread); {
		before = len(l.reread)
		for _, a := range l.accesses {
			if judged[a.instruction] || !a.Invariant && (len(l.reread) == 0 || !l.follows(a.pointer, false)) {
				continue
			}
			judged[a.instruction] = true
			report, blocks := l.repeatedAccess(a, writers, escaped, quoted)
			switch {
			case report == nil:
			case blocks && !callsOut:
				major = append(major, report)
			default:
				minor = append(minor, report)
			}
		}
		l.markReloadedVariables()
	}
	for _, call := range l.calls {
		l.repeatedCall(call, writers)
	}
	for _, report := range major {
		report()
	}
	return minor
}

// markReloadedVariables finds the phis that only pass on a value which is read again.
func (l *loop) markReloadedVariables() {
	for variable := range l.variables {
		_, next := l.ends(variable)
		origins := l.origins(next)
		if slices.ContainsFunc(origins, func(v llvm.Value) bool { return l.reread[l.byValue[v]] }) &&
			!slices.ContainsFunc(origins, func(v llvm.Value) bool {
				in := l.byValue[v]
				return in == nil || in != variable && !l.reread[in] && !isCast(in) && (in.op != llvm.OpPhi || l.isVariable(in))
			}) {
			l.reread[variable] = true
		}
	}
}

// repeatedAccess judges a load or store whose address stays the same. It returns how to report it, if
// at all, and whether it is an obstacle to vectorizing. Each escaped local and quoted load is reported once.
func (l *loop) repeatedAccess(a *access, writers []*instruction, escaped map[llvm.Value]bool, quoted map[string]bool) (report func(), blocks bool) {
	sameAddress := func(op llvm.Opcode) *access {
		at := slices.IndexFunc(l.accesses, func(b *access) bool { return b.op == op && b.pointer == a.pointer })
		if at < 0 {
			return nil
		}
		return l.accesses[at]
	}
	store := sameAddress(llvm.OpStore)
	other := l.interferer(a, writers)
	if other == nil {
		return nil, false
	}
	if !a.stores() {
		l.reread[a.instruction] = true
	}
	effect := l.effectOfRereading(a.instruction)
	blocks = effect != nil || store != nil && sameAddress(llvm.OpLoad) != nil
	if a.Base.Opcode() == llvm.OpAlloca {
		if l.isTemporary(a.Base) {
			return nil, false
		}
		if escape := l.escapeOf(a.Base); !escape.IsNil() {
			// A value that is only stored, or only loaded, may just be a call's argument or result.
			isCarried := store != nil && (blocks || l.accumulates(store))
			if escaped[a.Base] || !l.alwaysRuns(a.instruction) || !isCarried && (a.stores() || l.byValue[escape] != nil) {
				return nil, false
			}
			escaped[a.Base] = true
			return func() { l.localEscapes(a, escape, other) }, blocks || isCarried
		}
	}
	why, pointer := l.whyAliased(a, other), []llvm.Value{a.Value, other.Value}
	if other.op.IsCall() {
		pointer = pointer[:1]
	}
	switch {
	case store == nil && (blocks || l.alwaysRuns(a.instruction)):
		return func() {
			if len(quoted) == maxAlike {
				return
			}
			load := l.quoteFixed(a)
			if quoted[load.text] {
				return
			}
			quoted[load.text] = true
			l.add(scalar, load.place, builder.RepeatedLoad{
				Load: load.value(), Guard: l.guardText(a.instruction), WriterKind: writerKind(other), Writer: l.quote(other).value(),
				Why: why, Effect: effect, Pointer: l.restrictable(pointer...),
			})
		}, blocks
	case store != nil && (blocks || l.alwaysRuns(store.instruction) && l.accumulates(store)):
		return func() {
			q := l.quote(store.instruction)
			l.add(scalar, q.place, builder.RepeatedStore{
				Store: q.value(), Guard: l.guardText(store.instruction), Other: l.quote(other).value(), Why: why, Pointer: l.restrictable(pointer...),
			})
		}, blocks
	}
	return nil, false
}

func (l *loop) guardText(in *instruction) *catalog.IRValue {
	if guard := l.guard(in); guard != nil {
		return l.condition(guard).optional()
	}
	return nil
}

// accumulates reports whether a store keeps memory in step with a variable that is no plain counter.
func (l *loop) accumulates(store *access) bool {
	for variable := range l.variables {
		if initial, next := l.ends(variable); next == store.operands[0] && (!l.variables[variable].Induction || initial.Opcode() == llvm.OpLoad) {
			return true
		}
	}
	return false
}

// effectOfRereading says how a value that is read again keeps the loop scalar, if it does.
func (l *loop) effectOfRereading(load *instruction) *string {
	reached := closure(load, func(in *instruction) []*instruction {
		if in != load && (in.op == llvm.OpLoad && !l.reread[in] || in.op.IsCall() && !hasPrefix(calleeName(in.Value), "llvm.")) {
			return nil
		}
		return in.users
	})
	reached[load] = true
	for _, exit := range l.exitBranches() {
		if reached[exit] && l.followsOnceHoisted(exit.Condition()) {
			return new("the loop's bound depends on it, so the iterations cannot be counted beforehand")
		}
	}
	for _, a := range l.accesses {
		if reached[l.byValue[a.pointer]] && l.followsOnceHoisted(a.pointer) {
			return new("addresses depend on it, so their range is not known beforehand")
		}
	}
	return nil
}

// followsOnceHoisted is follows for use while the values that are read again are still being found.
func (l *loop) followsOnceHoisted(v llvm.Value) bool {
	return l.slice(v).first(func(in *instruction) bool {
		a := l.accessOf(in.Value)
		return a != nil && a.Affine || in.op.IsCall() && !hasPrefix(calleeName(in.Value), "llvm.")
	}) == nil
}

func (l *loop) repeatedCall(call *instruction, writers []*instruction) {
	if analysis.WritesMemory(call.Value) || !analysis.ReadsMemory(call.Value) || !l.alwaysRuns(call) ||
		slices.ContainsFunc(call.operands, func(v llvm.Value) bool { return !l.follows(v, false) }) {
		return
	}
	// It is no false alarm if the loop fills what it then passes, unless for a library's search of it.
	isLibrary := l.analyses.Call(call.Value).Library
	if slices.ContainsFunc(call.Arguments(), func(v llvm.Value) bool {
		object := analysis.UnderlyingObject(v)
		return slices.ContainsFunc(writers, func(w *instruction) bool {
			store := l.accessOf(w.Value)
			return w.op.IsCall() && l.lends(w, object) || !isLibrary && store != nil && store.Base == object
		})
	}) {
		return
	}
	for _, writer := range writers {
		if (writer.op == llvm.OpStore || writer.op.IsCall()) && l.analyses.MayWrite(writer.Value, call.Value) {
			l.reread[call] = true
			l.markReloadedVariables()
			q := l.quote(call)
			l.add(scalar, q.place, builder.RepeatedCall{Call: q.value(), WriterKind: writerKind(writer), Writer: l.quote(writer).value()})
			return
		}
	}
}

func writerKind(writer *instruction) string {
	if writer.op.IsCall() {
		return "call"
	}
	return "store to"
}
