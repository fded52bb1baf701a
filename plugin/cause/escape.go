//go:build llvm

package cause

import (
	"regexp"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/kinds/builder"
	"github.com/whyopt/whyopt/internal/program/csource"
	"github.com/whyopt/whyopt/plugin/internal/llvm"
)

// escapeOf returns an instruction by which a local's address gets out, or null. One that every path to
// the loop passes is the surest, but LICM heeds even one that comes after the loop.
func (l *loop) escapeOf(local llvm.Value) (escape llvm.Value) {
	candidates := l.analyses.Captures(local)
	for _, call := range l.calls {
		if l.lends(call, local) {
			candidates = append(candidates, call.Value)
		}
	}
	earlier := []llvm.Block{l.Header}
	seen := map[llvm.Block]bool{l.Header: true}
	for i := 0; i < len(earlier); i++ {
		for _, before := range earlier[i].Predecessors() {
			if !seen[before] {
				seen[before], earlier = true, append(earlier, before)
			}
		}
	}
	best := -1
	for _, candidate := range candidates {
		op, at := candidate.Opcode(), l.sources.of(candidate)
		if !op.IsCall() && op != llvm.OpStore && op != llvm.OpPtrToInt || !at.known() {
			continue
		}
		rank := toInt(seen[candidate.Block()]) + toInt(l.analyses.Dominates(candidate.Block(), l.Header))
		if rank > best || rank == best && at.Place().Line < l.sources.of(escape).Place().Line {
			escape, best = candidate, rank
		}
	}
	return escape
}

// isTemporary reports whether a local's lifetime starts within the loop.
func (l *loop) isTemporary(local llvm.Value) bool { return l.byValue[lifetimeStart(local)] != nil }

func (l *loop) localEscapes(a *access, escape llvm.Value, other *instruction) {
	use, object := l.quote(a.instruction), a.Base.ObjectType()
	how, where := "turned into an integer in", l.sources.of(escape).expression("conversion").value()
	at := l.sources.of(escape)
	captures, err := at.file().Captures(at.pos())
	switch op := escape.Opcode(); {
	case err == nil:
		how, where = "captured by", at.quote(captures, nil, "").value()
	case op.IsCall() && isConstructor(calleeName(escape)) && escape.Operand(0) == a.Base:
		how, where.Name = "passed to its constructor", l.callee(escape.Called().AsFunction()).Name
	case op == llvm.OpPtrToInt && !strings.Contains(where.Name, "intptr_t") && strings.Contains(where.Name, "[&"):
		how = "captured in"
	case op == llvm.OpStore:
		how, where = "stored in", l.sources.access(escape).value()
	case op.IsCall():
		how, where = "passed to", l.sources.access(escape).value()
	}
	l.add(scalar, use.place, builder.LocalEscapes{
		Local: l.localName(a.Base, use.root()), Type: typeName(object), Bytes: l.module.SizeOf(object),
		How: how, Escape: where, Other: l.quote(other).value(), Access: use.value(),
	})
}

var isConstructor = regexp.MustCompile(`^_ZN.*C[12][EI]`).MatchString

// lifetimeStart returns the call that starts a local's lifetime, or null. Clang puts it at the declaration.
func lifetimeStart(local llvm.Value) llvm.Value {
	for user := range local.Users() {
		if user.Opcode() == llvm.OpCall && hasPrefix(calleeName(user), "llvm.lifetime.start") {
			return user
		}
	}
	return llvm.Value{}
}

// localName names a local at its declaration. Line tables have no variables, so the name comes from
// the source; likely settles it where one declaration has several.
func (f *function) localName(local llvm.Value, likely string) catalog.IRValue {
	at := f.sources.of(lifetimeStart(local))
	file := at.file()
	names := file.Declared(at.pos())
	if len(names) > 1 {
		names = slices.DeleteFunc(names, func(name csource.Span) bool { return file.Text(name) != likely })
	}
	switch {
	case len(names) == 1:
		return *nameAt(file, at.Place().File, names[0])
	case likely == "":
		likely = "<local>"
	}
	return catalog.IRValue{Name: likely, Location: at.Place()}
}
