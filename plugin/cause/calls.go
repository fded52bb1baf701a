//go:build llvm

package cause

import (
	"slices"
	"strings"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/kinds/builder"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/plugin/internal/llvm"
	"github.com/whyopt/whyopt/plugin/internal/llvm/analysis"
)

// libraryMath lists the functions that no processor computes, and that vector math libraries have.
var libraryMath = strings.Fields(`sin cos tan sincos asin acos atan atan2 sinh cosh tanh asinh acosh atanh
	exp exp2 exp10 expm1 log log2 log10 log1p pow cbrt hypot erf erfc`)

// x86Features gives the extension that has a function as an instruction.
var x86Features = map[string]string{
	"floor": "sse4.1", "ceil": "sse4.1", "trunc": "sse4.1", "rint": "sse4.1", "nearbyint": "sse4.1",
	"round": "sse4.1", "roundeven": "sse4.1", "fma": "fma",
}

func (l *loop) blockingCalls() {
	// The calls of every iteration matter more than those of a rare path.
	calls := slices.Clone(l.calls)
	slices.SortStableFunc(calls, func(a, b *instruction) int { return toInt(l.alwaysRuns(b)) - toInt(l.alwaysRuns(a)) })
	reported := map[llvm.Metadata]bool{}
	for _, call := range calls {
		at, callee := l.placeOf(call), call.Called().AsFunction()
		switch {
		case l.reread[call], at.viaLibrary && reported[at.Node()]: // one use of a container may make many calls
		case call.Called().IsInlineAssembly():
			l.add(illegal, at, builder.InlineAssembly{})
		case callee.IsNil():
			l.add(illegal, at, builder.IndirectCall{Call: at.call().value()})
		case !l.directCall(call, callee):
			continue
		}
		l.opaque, reported[at.Node()] = true, true
	}
}

func toInt(b bool) int {
	if b {
		return 1
	}
	return 0
}

// directCall judges a call to a known function, and reports whether it makes vectorizing illegal.
func (l *loop) directCall(call *instruction, callee llvm.Function) bool {
	at, facts, name := l.placeOf(call), l.analyses.Call(call.Value), callee.Name()
	intrinsic, isIntrinsic := strings.CutPrefix(name, "llvm.")
	stem := strings.TrimSuffix(name, "f")
	if isIntrinsic {
		stem, _, _ = strings.Cut(intrinsic, ".")
		if name = stem; strings.HasSuffix(intrinsic, ".f32") {
			name += "f"
		}
	} else if slices.Contains(libraryMath, name) {
		stem = name
	}
	function, setsErrno := catalog.IRValue{Name: name}, analysis.WritesMemory(call.Value)
	isMath, feature := isIntrinsic || !callee.HasBody(), x86Features[stem]
	switch {
	case facts.VectorVariant && (!setsErrno || !facts.Library):
		return false
	case isMath && stem == "sqrt" && setsErrno:
		l.add(illegal, at, builder.MathErrno{Callee: function})
	case isMath && slices.Contains(libraryMath, stem) && setsErrno:
		l.add(illegal, at, builder.ScalarMath{Callee: function, State: new("errno")})
	case isMath && slices.Contains(libraryMath, stem):
		when := unprofitable
		if !facts.Widens {
			when |= illegal
		}
		l.add(when, at, builder.ScalarMath{Callee: function})
		l.add(vectorized, at, builder.ScalarCall{Callee: function})
		return !facts.Widens
	case facts.Widens:
		if feature != "" && l.lacks(feature) {
			l.add(scalar|vectorized, at, builder.MissingInstruction{Callee: function, Feature: feature})
		}
		return false
	case slices.Contains([]string{"__mulsc3", "__muldc3", "__divsc3", "__divdc3"}, name):
		l.add(illegal, at, builder.ComplexArithmetic{Operation: at.operation().value(), Callee: function})
	case isIntrinsic && hasPrefix(stem, "mem"):
		l.add(illegal, at, builder.BlockingCall{Callee: function, Reason: "it is a library function"})
	case isIntrinsic:
		l.add(illegal, at, builder.BlockingCall{Callee: catalog.IRValue{Name: intrinsic}, Reason: "it is a builtin with no vector form"})
	default:
		l.add(illegal, at, builder.BlockingCall{Callee: l.callee(callee), Reason: l.whyNotInlined(callee, facts)})
	}
	return true
}

func (l *loop) lacks(x86Feature string) bool {
	features, _ := l.ir.Attribute("target-features")
	return hasPrefix(l.module.Triple(), "x86_64") && !slices.Contains(strings.Split(features, ","), "+"+x86Feature)
}

// otherLibraryFunctions are common ones of the C library that LLVM has no model of.
var otherLibraryFunctions = strings.Fields("rand rand_r random drand48 lrand48 srand time clock clock_gettime tolower toupper usleep")

func (l *loop) whyNotInlined(callee llvm.Function, facts analysis.Call) string {
	name := callee.Name()
	switch {
	case hasPrefix(name, "_ZNSt", "_ZNKSt", "_ZSt", "_ZNSo", "_ZNSi"),
		!callee.HasBody() && (facts.Library || hasPrefix(name, "__", "pthread_") || slices.Contains(otherLibraryFunctions, name)),
		!callee.HasBody() && language.IsStandardRust(analysis.Demangle(callee)):
		return "it is a library function"
	case !callee.HasBody():
		return "its body is in another file"
	case callee.Has("noinline"):
		return "it is marked noinline"
	case callee.IsWeak():
		return "it is weak, so another definition may take its place"
	case callee == l.ir:
		return "it is recursive"
	}
	return "the inliner declined it"
}

// appends reports the calls that add an element to a standard container. What is inlined of one has
// many obstacles, none of which a user can mend apart.
func (l *loop) appends() {
	for _, a := range l.accesses {
		if !a.stores() || l.Disabled {
			continue
		}
		if at := l.sources.of(a.Value); at.viaLibrary && l.isAppend(at) {
			l.add(illegal, at, builder.Append{Call: at.call().value()})
			l.appending = append(l.appending, at.Place())
		}
	}
}

// isAppend knows a call of C++ by its name, and one of Rust by what is inlined of it: it may grow the
// vector by one, and unlike an insert moves no elements.
func (l *loop) isAppend(at place) bool {
	if call, err := at.file().Call(at.pos()); err == nil {
		return hasPrefix(at.file().Text(call.Name), "push_back", "emplace_back")
	}
	leadsTo := func(word string) bool {
		return slices.ContainsFunc(l.calls, func(call *instruction) bool {
			callee := call.Called().AsFunction()
			return !callee.IsNil() && strings.Contains(callee.Name(), word) && l.placeOf(call).Place() == at.Place()
		})
	}
	return leadsTo("grow_one") && !leadsTo("memmove")
}
