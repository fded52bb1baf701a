// Package history follows one function through clang's passes.
package history

import (
	"cmp"
	"context"
	"slices"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/format/jsonl"
	"github.com/whyopt/whyopt/internal/program/symname"
	"github.com/whyopt/whyopt/internal/toolchain/passlog"
)

// Schema names the form of a History.
const Schema = "whyopt.history/1"

// A History is what the passes did to a function.
type History struct {
	Schema   string `json:"schema"`
	Function string `json:"function"`
	Display  string `json:"display"`
	Source   string `json:"source"`
	// Executions counts the runs of passes over the function, and Seconds adds up their time.
	Executions int     `json:"executions"`
	Seconds    float64 `json:"seconds"`
	// Steps are the executions that changed the function or made a remark about it, in order.
	Steps []*Step `json:"steps"`
	// Emitted is false if no machine code was made: the function was deleted, or the compile ends in IR.
	Emitted bool `json:"emitted"`
	// Calls are the inliner's verdicts on calls to the function from others.
	Calls []jsonl.Line `json:"calls"`
}

// A Step is one execution of a pass.
type Step struct {
	// Number counts from 1, over all executions.
	Number int    `json:"number"`
	Pass   string `json:"pass"`
	// Scope is what the pass ran on. The time of a module or SCC pass covers other functions too.
	Scope Scope `json:"scope"`
	// Loop names the header of the loop that a loop pass ran on, if that is known.
	Loop string `json:"loop,omitempty"`
	// Seconds is nil for the few passes that LLVM does not time.
	Seconds *float64 `json:"seconds,omitempty"`
	Changed bool     `json:"changed"`
	// Added and Removed count lines of IR.
	Added   int `json:"added"`
	Removed int `json:"removed"`
	// Instructions is the function's size in IR afterwards, or 0 where only a part was seen.
	Instructions int          `json:"instructions,omitempty"`
	Remarks      []jsonl.Line `json:"remarks"`
	// Diff is a unified diff, without debug locations and the numbers of metadata.
	Diff string `json:"diff,omitempty"`
}

// A Scope is a kind of piece of a program.
type Scope string

// The scopes.
const (
	Module   Scope = "module"
	SCC      Scope = "scc"
	Function Scope = "function"
	Loop     Scope = "loop"
	Machine  Scope = "machine"
)

// Options adjust Follow.
type Options struct {
	Catalog *catalog.Catalog
	// WantsDiff is asked, by the name of its pass, whether a step keeps its Diff.
	WantsDiff func(pass string) bool
}

// Follow compiles the source that defines a function, and returns that function's history.
func Follow(ctx context.Context, call *passlog.Call, function string, options Options) (*History, error) {
	unit, symbol, err := call.Find(ctx, function)
	if err != nil {
		return nil, err
	}
	// -print-changed does not see the code generator's IR passes. These two do nearly all of that work.
	const lateIRPasses = "loop-reduce,codegenprepare"
	flags := passlog.LLVM("-print-changed", "-print-before-changed", "-filter-print-funcs="+symbol, "-print-before="+lateIRPasses, "-print-after="+lateIRPasses)
	if call.Compiler.LLVM >= 20 {
		flags = append(flags, passlog.LLVM("-print-loop-func-scope")...)
	}
	times := passTimes{}
	timed := make(chan error)
	go func() { timed <- times.measure(ctx, unit, symbol) }()

	h := &History{Schema: Schema, Function: symbol, Display: symname.Short(symbol), Source: unit.Source, Steps: []*Step{}, Calls: []jsonl.Line{}}
	reader := &logReader{history: h, describer: jsonl.NewDescriber(options.Catalog)}
	if err := cmp.Or(unit.Trace(ctx, reader, append(flags, "-fno-discard-value-names")...), <-timed); err != nil {
		return nil, err
	}
	reader.finish()
	times.addTo(h)
	h.Executions = len(h.Steps)
	h.Steps = slices.DeleteFunc(h.Steps, func(s *Step) bool { return !s.Changed && len(s.Remarks) == 0 })
	for _, step := range h.Steps {
		if !options.WantsDiff(step.Pass) {
			step.Diff = ""
		}
	}
	return h, nil
}
