//go:build llvm

package llvm

// #include "shim/shim.h"
import "C"

import "unsafe"

// A MachineFunction is a function's final code, just before it is written out.
type MachineFunction struct{ c C.WhyMachineFunction }

// Function returns the IR that the code was selected from.
func (f *MachineFunction) Function() Function { return Function{f.c.function} }

// Instructions returns the instructions that may take space, in the order of their addresses.
func (f *MachineFunction) Instructions() []MachineInstruction {
	return viewAs[MachineInstruction](f.c.instructions, f.c.instruction_count)
}

// Subjects returns the IR instructions that had a lineage when code generation began.
func (f *MachineFunction) Subjects() []Subject {
	return viewAs[Subject](f.c.subjects, f.c.subject_count)
}

// A Target is what code is being generated for.
type Target struct {
	// Output is the name of the file, if the host says.
	Output string
	// Virtual is set for PTX and SPIR-V, which have neither sections nor addresses.
	Virtual bool
	// TakesComments is set if the output is assembly for people to read.
	TakesComments bool
}

// Target may be called from CodegenStart on.
func (s *Session) Target() Target {
	t := C.whyopt_target(s.ref)
	return Target{text(t.output), bool(t.is_virtual), bool(t.takes_comments)}
}

// A MachineInstruction is a snapshot of one instruction of the target.
type MachineInstruction struct{ c C.WhyMachineInstruction }

// Location returns the debug location, whose node is a Subject's if it was made from that.
func (i *MachineInstruction) Location() Location { return Location{i.c.location} }

// Block returns the IR block that its own was made from, or null.
func (i *MachineInstruction) Block() Block { return Block{i.c.block} }

// Addresses returns the IR pointers that it is known to read or write. It has several if it was
// merged from several instructions.
func (i *MachineInstruction) Addresses() []Value {
	return viewAs[Value](i.c.addresses, i.c.address_count)
}

// Callee returns the symbol that a direct call calls.
func (i *MachineInstruction) Callee() string { return text(i.c.callee_name) }

// A MachineIdentity is equal for one machine instruction at two times, unless a pass changed its
// opcode or its location.
type MachineIdentity struct{ c C.WhyMachineIdentity }

// Identity returns the instruction's identity.
func (i *MachineInstruction) Identity() MachineIdentity { return MachineIdentity{i.c.identity} }

// Traits returns what the instruction may do.
func (i *MachineInstruction) Traits() Traits { return Traits(i.c.traits) }

// A Subject is an IR instruction with a lineage. The node of its location is a stamp, which only the
// instructions made from it share.
type Subject struct{ c C.WhySubject }

// Instruction describes the subject. Its Value is null if the code generator has removed it.
func (s *Subject) Instruction() *Instruction { return (*Instruction)(unsafe.Pointer(&s.c.instruction)) }

// Block returns the block that holds the instruction, or null.
func (s *Subject) Block() Block { return Block{s.c.block} }

// Address returns the pointer of a load or a store, or null.
func (s *Subject) Address() Value { return Value{s.c.address} }

// A Position is a point in a MachineFunction that can be given a label.
type Position uint32

// FunctionStart is the position of the function's symbol.
const FunctionStart Position = 0

// Before returns the position at which an instruction starts.
func Before(instruction int) Position { return Position(2*instruction + 1) }

// After returns the position at which an instruction ends.
func After(instruction int) Position { return Position(2*instruction + 2) }

// PlanCode asks for labels at rising positions in one section of the function that is being
// generated. Plans are numbered through the module, from 0.
func (s *Session) PlanCode(positions []Position) {
	C.whyopt_plan_code(s.ref, (*C.uint32_t)(unsafe.SliceData(positions)), C.size_t(len(positions)))
}

// Comment puts a line before an instruction of the function that is being generated.
func (s *Session) Comment(instruction int, line string) {
	data, size := chars(line)
	C.whyopt_comment(s.ref, C.uint32_t(instruction), data, size)
}

// EmitChunks writes framed chunks to the part of the section that linkers always keep.
func (s *Session) EmitChunks(chunks []byte) {
	C.whyopt_emit_chunks(s.ref, (*C.char)(unsafe.Pointer(unsafe.SliceData(chunks))), C.size_t(len(chunks)))
}

// EmitCode writes a chunk for a plan's code: the frame, the length of
// the rest, the head, and the plan's labels.
func (s *Session) EmitCode(plan int, frame string, head []byte) {
	data, size := chars(frame)
	C.whyopt_emit_code(s.ref, C.size_t(plan), data, size, (*C.char)(unsafe.Pointer(unsafe.SliceData(head))), C.size_t(len(head)))
}
