//go:build llvm

package llvm

/*
#cgo noescape whyopt_at
#cgo nocallback whyopt_at
#cgo nocallback whyopt_set_lineage
#cgo noescape whyopt_take_deletions
#cgo nocallback whyopt_take_deletions
#cgo noescape whyopt_adopt_inlined
#cgo nocallback whyopt_adopt_inlined
#include "shim/shim.h"
*/
import "C"

import "unsafe"

// A Session keeps lineages on one module's instructions and loops while LLVM transforms it. The slices
// that it returns last until its next call that returns the same type.
type Session struct {
	Module Module
	// OptLevel is "0" to "3", "s" or "z", or empty outside the standard pipelines.
	OptLevel string
	// Linking is set in the pipelines of link-time optimization.
	Linking bool

	ref *C.WhySession
}

// A Lineage is the observer's number for a set of records. Zero is the empty set. Clones of an
// instruction or loop inherit its lineage.
type Lineage uint32

// Traits are what an instruction may do.
type Traits uint32

// The traits. The last two are of machine instructions only.
const (
	Calls          Traits = C.WhyCalls
	Loads          Traits = C.WhyLoads
	Stores         Traits = C.WhyStores
	StartsSection  Traits = C.WhyStartsSection  // it begins a further part of a split function
	FollowsPadding Traits = C.WhyFollowsPadding // alignment may put bytes before it
)

// An Instruction is a snapshot of an IR instruction.
type Instruction struct{ c C.WhyInstruction }

// Value returns the instruction itself.
func (i *Instruction) Value() Value { return Value{i.c.value} }

// Opcode returns the opcode's name, as IR spells it. The string lasts for ever.
func (i *Instruction) Opcode() string { return text(i.c.opcode) }

// Callee returns the symbol that a direct call calls.
func (i *Instruction) Callee() string { return text(i.c.callee_name) }

// Location returns the debug location.
func (i *Instruction) Location() Location { return Location{i.c.location} }

// Traits returns what the instruction may do.
func (i *Instruction) Traits() Traits { return Traits(i.c.traits) }

// Lineage returns the instruction's lineage.
func (i *Instruction) Lineage() Lineage { return Lineage(i.c.lineage) }

// Describe takes a snapshot of an instruction.
func (s *Session) Describe(instruction Value) Instruction {
	return Instruction{C.whyopt_describe(s.ref, instruction.ref)}
}

// SetLineage gives an instruction a lineage, which is not zero.
func (s *Session) SetLineage(instruction Value, lineage Lineage) {
	C.whyopt_set_lineage(s.ref, instruction.ref, C.WhyLineage(lineage))
}

// At returns a block's instructions at a line and column. At line 0 are those without a location.
// addsNothing promises that no instruction has come into the block since the running pass last asked.
func (s *Session) At(block Block, line, column uint32, addsNothing bool) []Instruction {
	var count C.size_t
	first := C.whyopt_at(s.ref, block.ref, C.uint32_t(line), C.uint32_t(column), C.bool(addsNothing), &count)
	return viewAs[Instruction](first, count)
}

// InBlock returns all of a block's instructions.
func (s *Session) InBlock(block Block) []Instruction {
	var count C.size_t
	first := C.whyopt_in_block(s.ref, block.ref, &count)
	return viewAs[Instruction](first, count)
}

// BeSelective has every observer in the process asked which functions it wants.
func BeSelective() { C.whyopt_be_selective() }

// AwaitPassEnd asks for the point PassEnd when the running pass returns.
func (s *Session) AwaitPassEnd() { C.whyopt_await_pass_end(s.ref) }

// Hold notes instructions of one block, for Moved.
func (s *Session) Hold(instructions []Value) {
	C.whyopt_hold(s.ref, (*C.LLVMValueRef)(unsafe.Pointer(unsafe.SliceData(instructions))), C.size_t(len(instructions)))
}

// Moved returns the held instruction that is now in another block, or null unless all the others
// are where they were.
func (s *Session) Moved() Value { return Value{C.whyopt_moved(s.ref)} }

// WithLineages returns a function's instructions that have a lineage.
func (s *Session) WithLineages(f Function) []Instruction {
	var count C.size_t
	first := C.whyopt_with_lineages(s.ref, f.ref, &count)
	return viewAs[Instruction](first, count)
}

// BareCalls returns a function's calls that have no lineage, less those of intrinsics.
func (s *Session) BareCalls(f Function) []Instruction {
	var count C.size_t
	first := C.whyopt_bare_calls(s.ref, f.ref, &count)
	return viewAs[Instruction](first, count)
}

// WithAttachment returns the module's instructions that have metadata of a kind.
func (m Module) WithAttachment(name string) []Value {
	var count C.size_t
	data, size := chars(name)
	first := C.whyopt_with_metadata(m.ref, data, size, &count)
	return viewAs[Value](first, count)
}

// A Deletion is an instruction with a lineage that the optimizer has deleted.
type Deletion struct{ c C.WhyDeletion }

// Lineage returns the lineage that it had.
func (d Deletion) Lineage() Lineage { return Lineage(d.c.lineage) }

// Location returns the DILocation that it had when it got that lineage, or null.
func (d Deletion) Location() Metadata { return Metadata{d.c.location} }

// TakeDeletions returns the deletions since the last call.
func (s *Session) TakeDeletions() []Deletion {
	var count C.size_t
	first := C.whyopt_take_deletions(s.ref, &count)
	return viewAs[Deletion](first, count)
}

// An Instance is one inlined body of a function.
type Instance struct {
	// Call is the DILocation that the body's locations are inlined at, and Callee its DISubprogram.
	Call, Callee Metadata
}

// AdoptInlined starts to watch the body that the inliner has just put in for the call at a line and
// column of a block. The instance is zero if the body is empty, has no debug info or is in doubt.
func (s *Session) AdoptInlined(block Block, line, column uint32) (instance Instance) {
	instance.Call.ref = C.whyopt_adopt_inlined(s.ref, block.ref, C.uint32_t(line), C.uint32_t(column), &instance.Callee.ref)
	return instance
}

// Instances returns the inlined bodies that a function's code is part of.
func (s *Session) Instances(f Function) []Instance {
	var count C.size_t
	first := C.whyopt_instances(s.ref, f.ref, &count)
	return viewAs[Instance](first, count)
}

// SourceFiles returns the DIFiles of the module's compile units, and then of its functions.
func (s *Session) SourceFiles() []Metadata {
	var count C.size_t
	first := C.whyopt_source_files(s.ref, &count)
	return viewAs[Metadata](first, count)
}

// A Loop is a snapshot of a natural loop.
type Loop struct{ c C.WhyLoop }

// Header returns the block that the loop is entered at.
func (l *Loop) Header() Block { return Block{l.c.header} }

// Preheader returns the only block that enters the loop, or null.
func (l *Loop) Preheader() Block { return Block{l.c.preheader} }

// Blocks returns the loop's blocks, with those of its inner loops.
func (l *Loop) Blocks() []Block { return viewAs[Block](l.c.blocks, l.c.block_count) }

// Latches returns the branches that close the loop.
func (l *Loop) Latches() []Value { return viewAs[Value](l.c.latches, l.c.latch_count) }

// Start returns where the loop begins in the source.
func (l *Loop) Start() Location { return Location{l.c.start} }

// End returns where the loop ends in the source, if the front end said.
func (l *Loop) End() Location { return Location{l.c.end} }

// Lineage returns the loop's lineage.
func (l *Loop) Lineage() Lineage { return Lineage(l.c.lineage) }

// Loops returns a function's loops, the outer ones first.
func (s *Session) Loops(f Function) []Loop {
	var count C.size_t
	first := C.whyopt_loops(s.ref, f.ref, &count)
	return viewAs[Loop](first, count)
}

// LoopOf returns the innermost loop that holds a block, or nil.
func (s *Session) LoopOf(block Block) *Loop {
	return (*Loop)(unsafe.Pointer(C.whyopt_loop_of(s.ref, block.ref)))
}

// SetLoopLineage gives a loop a lineage.
func (s *Session) SetLoopLineage(loop *Loop, lineage Lineage) {
	C.whyopt_set_loop_lineage(s.ref, loop.c.latches, loop.c.latch_count, C.WhyLineage(lineage))
	loop.c.lineage = C.WhyLineage(lineage)
}
