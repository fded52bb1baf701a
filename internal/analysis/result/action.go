package result

import (
	"slices"
	"strings"
)

// An Action is an edit that a machine can make. The catalog and JSON spell it "verb" or
// "verb:argument". The zero Action is none.
type Action struct {
	Verb Verb
	// Argument is source text for a verb that names one, and otherwise empty.
	Argument string
}

// A Verb is a kind of edit. The set is open: a user's catalog may have others, which nothing makes.
type Verb string

// The verbs of the built-in catalog.
const (
	HoistLoad      Verb = "hoist-load"  // read the argument into a local before the loop
	Promote        Verb = "promote"     // keep the argument in a local, and store it after the loop
	Restrict       Verb = "restrict"    // declare the argument, or else the pointer parameters, restrict
	LoopPragma     Verb = "loop-pragma" // the argument is an option of #pragma clang loop
	FloatPragma    Verb = "fp-pragma"   // the argument is an option of #pragma clang fp
	Reassociate    Verb = "reassociate"
	MoveStatement  Verb = "move-statement"
	SplitLoop      Verb = "split-loop"
	LoadEarly      Verb = "load-early"
	ComputeEarly   Verb = "compute-early"
	Interchange    Verb = "interchange"
	AlwaysInline   Verb = "always-inline"
	RemoveNoinline Verb = "remove-noinline"
	ConstRef       Verb = "const-ref" // take a parameter by reference
	ConstRefLocal  Verb = "const-ref-local"
	ConstRefResult Verb = "const-ref-result"
	CaptureRef     Verb = "capture-ref"
	StaticConst    Verb = "static-const"

	Peel       Verb = "peel"        // at a loop: run its first iterations apart, for a wrap-around index
	SplitRange Verb = "split-range" // at a loop: split it where two accesses meet
	Extreme    Verb = "extreme"     // at a loop: find a minimum or maximum in several lanes

	Select           Verb = "select"            // at a branch: choose a value instead of jumping
	InvariantDivisor Verb = "invariant-divisor" // at a division: prepare its divisor before the loop
	WidenIndex       Verb = "widen-index"       // at a loop: count in a type as wide as an address
	Reserve          Verb = "reserve"           // at a call that appends: make room before its loop
	Prefetch         Verb = "prefetch"          // at a load: ask for its address some iterations early
)

// The verbs for Go and Rust, which also have Reserve; Rust has AlwaysInline and Reassociate too.
const (
	RangeIndex    Verb = "range-index"    // at a range loop: index instead of copying each element
	Preallocate   Verb = "preallocate"    // at an append: as Reserve
	Reslice       Verb = "reslice"        // at an index in a loop: check the bounds once, before it
	StringBuilder Verb = "string-builder" // at a concatenation in a loop
	OutlineCold   Verb = "outline-cold"   // at a function: move its failing path into another
	AssertType    Verb = "assert-type"    // at a call through an interface: copy its loop for the argument, a method's symbol
	ForEach       Verb = "for-each"       // at a loop over an inclusive range, in Rust
	LintFix       Verb = "lint-fix"       // at a line of Rust: what clippy is certain of there
)

// ParseAction reads an action as the catalog spells it.
func ParseAction(text string) Action {
	verb, argument, _ := strings.Cut(text, ":")
	return Action{Verb(verb), argument}
}

// IsZero reports whether there is no action.
func (a Action) IsZero() bool { return a.Verb == "" }

func (a Action) String() string {
	if a.Argument == "" {
		return string(a.Verb)
	}
	return string(a.Verb) + ":" + a.Argument
}

// MarshalText encodes the action as String does.
func (a Action) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// UnmarshalText is the inverse of MarshalText.
func (a *Action) UnmarshalText(text []byte) error {
	*a = ParseAction(string(text))
	return nil
}

// Assumes returns what must hold for the action's patch to be right.
// Reports and trials both state it, and each edit shows all else that it needs.
func (a Action) Assumes() string {
	const (
		apart    = "arrays and rows that the loop reaches by different names or pointers do not overlap"
		rounding = "a floating-point result may change as it does when its terms are taken in another order or precision"
		larger   = "larger code is acceptable"
	)
	switch a.Verb {
	case HoistLoad, Promote:
		return "during the loop, no other name or pointer changes a value that moves to a local, or reads one that the loop updates"
	case Restrict:
		return "during the call, memory that changes and is reached through one of these pointers is neither read nor written in any other way"
	case LoopPragma:
		// To demand vectors of clang is also to let it reorder a reduction.
		switch option, value, _ := strings.Cut(a.Argument, "("); {
		case value == "assume_safety)":
			return "no iteration touches memory that another writes, or that it has itself written through another pointer, and " + rounding
		case value == "disable)" || value == "1)":
			return ""
		case strings.HasPrefix(option, "vectorize") || option == "interleave":
			return larger + ", and " + rounding
		}
		return larger
	case FloatPragma, Reassociate:
		return rounding
	case Extreme:
		return "the sign of a zero result does not matter, and " + larger
	case Interchange:
		return apart + ", nor do the rows of an array that it indexes as row * stride + column"
	case MoveStatement, SplitLoop, LoadEarly, ComputeEarly, SplitRange, Prefetch:
		return apart
	case AlwaysInline, Peel, AssertType:
		return larger
	case RemoveNoinline:
		return "the reason for the attribute no longer holds"
	case ConstRef:
		return "the original neither changes nor goes away during the call, and every caller is in this build"
	case ConstRefLocal, RangeIndex:
		return "the original neither changes nor goes away while the variable is in use"
	case ConstRefResult:
		return "the original neither changes nor goes away while a caller uses the result, and every caller is in this build"
	case CaptureRef:
		return "the original neither changes nor goes away while the lambda is in use"
	case InvariantDivisor:
		return "during the loop no other name or pointer changes the divisor; if it is floating-point, its reciprocal is a normal number, and the quotient may round differently"
	case WidenIndex:
		return "no index is meant to wrap around"
	case Reserve, Preallocate:
		return "nothing depends on the container's spare capacity, and there is memory for an element from every iteration"
	case Reslice:
		return "an index out of range may panic before the loop, in place of during it, and nothing needs what the loop did until then"
	case LintFix:
		return "to clone or drop a value has no effect but on memory"
	case OutlineCold:
		return "nothing depends on the depth of the call stack there"
	}
	return ""
}

// IsKnown reports whether the verb is one of the built-in catalog's, whose assumption Assumes gives.
func (a Action) IsKnown() bool {
	return a.Assumes() != "" || slices.Contains([]Verb{LoopPragma, StaticConst, Select, StringBuilder, ForEach}, a.Verb)
}
