package result

import "strings"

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
