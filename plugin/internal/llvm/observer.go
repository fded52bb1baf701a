//go:build llvm

package llvm

// #include "shim/shim.h"
import "C"

import (
	"fmt"
	"os"
	"runtime/cgo"
	"unsafe"

	"github.com/whyopt/whyopt/remark"
)

// A Plugin is the Go side of the pass plugin. The main package exports a handle to one, as
// whyoptPlugin. LLVM calls it from any of its threads.
type Plugin interface {
	// Enabled reports whether modules are to be observed at all.
	Enabled() bool
	// Open returns the observer of a module.
	Open(*Session) Observer
	// Pass returns the pass with a name in opt -passes=, or nil.
	Pass(name string) ModulePass
}

// A ModulePass reports whether it changed the module.
type ModulePass func(m Module, moduleAnalyses Analyses) (changed bool)

// An Observer follows one module. Its calls never overlap, and their arguments end with them.
type Observer interface {
	// Wants is asked, after BeSelective, whether passes are to make remarks about a function.
	Wants(Function) bool
	Heard(*Remark)
	// Replaced is told that an instruction with a lineage is giving way to another, and returns the lineage
	// for that one. If the old one has no Value, it is gone and the merge is inferred.
	Replaced(old, replacement *Instruction) Lineage
	// Reached has a function only at the points around a pass.
	Reached(point Point, f Function, functionAnalyses Analyses)
	Generated(*MachineFunction)
	// Close is the last call. The module may be gone already.
	Close()
}

// A Point is a moment in a module's compilation.
type Point int

// The points. A session ends after Export, ExportForLinking or CodegenEnd.
const (
	Start            Point = C.WhyStart // of a pipeline that takes a front end's IR
	BeforeVectorizer Point = C.WhyBeforeVectorizer
	AfterVectorizer  Point = C.WhyAfterVectorizer
	BeforeUnroller   Point = C.WhyBeforeUnroller
	AfterUnroller    Point = C.WhyAfterUnroller
	PassEnd          Point = C.WhyPassEnd // only after Session.AwaitPassEnd
	OptimizerEnd     Point = C.WhyOptimizerEnd
	Export           Point = C.WhyExport // the module is about to be written as IR
	ExportForLinking Point = C.WhyExportForLinking
	CodegenStart     Point = C.WhyCodegenStart
	CodegenEnd       Point = C.WhyCodegenEnd
)

// A Remark is a diagnostic of one of LLVM's passes.
type Remark struct{ c C.WhyRemark }

// Function returns the function that was being compiled.
func (r *Remark) Function() Function { return Function{r.c.function} }

// Block returns the IR block that the remark names, or null.
func (r *Remark) Block() Block { return Block{r.c.block} }

// IsMachine reports whether a pass over machine code made the remark.
func (r *Remark) IsMachine() bool { return bool(r.c.machine) }

// MachineMark returns the machine instruction that a generated C++ builder marked, and the anchor
// that it gave. Both are zero without a mark.
func (r *Remark) MachineMark() (MachineIdentity, string) {
	return MachineIdentity{r.c.marked}, text(r.c.marked_anchor)
}

// Fill overwrites a record with what the remark says, and reuses its Args.
func (r *Remark) Fill(record *remark.Record) {
	*record = remark.Record{
		Producer: remark.LLVM, Pass: text(r.c.pass), Name: text(r.c.name), Outcome: remark.Analysis,
		Function: text(r.c.function_name), Location: place(r.c.place), Args: record.Args[:0],
		Hotness: uint64(r.c.hotness), HasHotness: bool(r.c.has_hotness),
	}
	switch r.c._type {
	case C.WhyPassed:
		record.Outcome = remark.Passed
	case C.WhyMissed:
		record.Outcome = remark.Missed
	case C.WhyFailed:
		record.Outcome = remark.Failed
	case C.WhyAnalysisFPCommute:
		record.Tag = "AnalysisFPCommute"
	case C.WhyAnalysisAliasing:
		record.Tag = "AnalysisAliasing"
	}
	args := unsafe.Slice(r.c.args, r.c.arg_count)
	for i := range args {
		arg := &args[i]
		record.Args = append(record.Args, remark.Arg{Key: text(arg.key), Value: text(arg.value), Location: place(arg.place)})
	}
}

// A guard keeps a fault in an observer from ending the user's compile.
type guard struct {
	observer Observer
	module   Module
}

func guardAt(handle C.uintptr_t) *guard { return cgo.Handle(handle).Value().(*guard) }

func (g *guard) contain() {
	if fault := recover(); fault != nil {
		g.observer = nil
		fmt.Fprintf(os.Stderr, "whyopt: %s is compiled without remarks, after an internal error: %v\n", g.module.SourceFile(), fault)
	}
}

//export whyoptOpen
func whyoptOpen(plugin C.uintptr_t, ref *C.WhySession, module C.LLVMModuleRef, level C.char, linking C.bool) C.uintptr_t {
	session := &Session{Module: Module{module}, Linking: bool(linking), ref: ref}
	if level != 0 {
		session.OptLevel = string(rune(level))
	}
	g := &guard{module: session.Module}
	func() {
		defer g.contain()
		g.observer = cgo.Handle(plugin).Value().(Plugin).Open(session)
	}()
	return C.uintptr_t(cgo.NewHandle(g))
}

//export whyoptClose
func whyoptClose(handle C.uintptr_t) {
	if g := guardAt(handle); g.observer != nil {
		g.observer.Close()
	}
	cgo.Handle(handle).Delete()
}

//export whyoptWants
func whyoptWants(handle C.uintptr_t, f C.LLVMValueRef) C.bool {
	g := guardAt(handle)
	return C.bool(g.observer != nil && g.observer.Wants(Function{f}))
}

//export whyoptHeard
func whyoptHeard(handle C.uintptr_t, r *C.WhyRemark) {
	if g := guardAt(handle); g.observer != nil {
		defer g.contain()
		g.observer.Heard((*Remark)(unsafe.Pointer(r)))
	}
}

//export whyoptReplaced
func whyoptReplaced(handle C.uintptr_t, old, replacement *C.WhyInstruction) (lineage C.WhyLineage) {
	lineage = replacement.lineage
	if g := guardAt(handle); g.observer != nil {
		defer g.contain()
		lineage = C.WhyLineage(g.observer.Replaced((*Instruction)(unsafe.Pointer(old)), (*Instruction)(unsafe.Pointer(replacement))))
	}
	return lineage
}

//export whyoptReached
func whyoptReached(handle C.uintptr_t, point C.int, f C.LLVMValueRef, analyses unsafe.Pointer) {
	if g := guardAt(handle); g.observer != nil {
		defer g.contain()
		g.observer.Reached(Point(point), Function{f}, Analyses{analyses})
	}
}

//export whyoptGenerated
func whyoptGenerated(handle C.uintptr_t, f *C.WhyMachineFunction) {
	if g := guardAt(handle); g.observer != nil {
		defer g.contain()
		g.observer.Generated((*MachineFunction)(unsafe.Pointer(f)))
	}
}

//export whyoptEnabled
func whyoptEnabled(plugin C.uintptr_t) C.bool {
	return C.bool(cgo.Handle(plugin).Value().(Plugin).Enabled())
}

//export whyoptFindPass
func whyoptFindPass(plugin C.uintptr_t, name *C.char, size C.size_t) C.uintptr_t {
	if pass := cgo.Handle(plugin).Value().(Plugin).Pass(view(name, size)); pass != nil {
		return C.uintptr_t(cgo.NewHandle(pass))
	}
	return 0
}

//export whyoptRunPass
func whyoptRunPass(pass C.uintptr_t, module C.LLVMModuleRef, analyses unsafe.Pointer) C.bool {
	return C.bool(cgo.Handle(pass).Value().(ModulePass)(Module{module}, Analyses{analyses}))
}
