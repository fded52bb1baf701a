package code

import (
	"cmp"
	"strings"

	"github.com/whyopt/whyopt/internal/program/symname"
	"github.com/whyopt/whyopt/remark"
)

// An Instruction is one machine instruction.
type Instruction struct {
	Address remark.Address
	// Target is where a direct jump, branch or call goes, and otherwise 0.
	Target remark.Address
	// Callee is the symbol that a call or a tail call reaches, also through the PLT or the GOT, and
	// without @plt. It is empty for a call through a pointer.
	Callee string
	Class  Class
	Size   uint8
	Flow   Flow
	// VectorBytes is the width of a Vector instruction's registers. SVE counts as 16, its least.
	VectorBytes uint8

	// data is the address that the instruction names outright, or its page (arm64), or 0.
	data   remark.Address
	binary *Binary
}

// A Flow says where control goes after an instruction.
type Flow uint8

// The flows.
const (
	Next         Flow = iota // to the next instruction
	Branch                   // to Target or the next instruction
	Jump                     // to Target, in this function
	IndirectJump             // to a computed address, as for a switch
	Call                     // to Target or through a pointer, and usually back
	TailCall                 // to another function, not to come back
	Return
	Trap // nowhere; also bytes that are no instruction
)

// A Class is a set of an instruction's traits.
type Class uint16

// The traits.
const (
	Load          Class = 1 << iota // reads memory, other than by pop or return
	Store                           // writes memory, other than by push or call
	Stack                           // a Load or Store relative to the stack or frame pointer
	Vector                          // works on, or moves, several lanes at once
	Arithmetic                      // with Vector: computes on the lanes, not only moves or shuffles them
	Float                           // floating-point arithmetic, scalar or Vector
	Shuffle                         // moves values between lanes
	Gather                          // a gather or a scatter
	IntegerDivide                   // division or remainder
	FloatDivide                     // division or square root
	StringOp                        // such as rep movs
	Atomic
	Nop
	Undecoded // of APX: its other traits may be incomplete
)

// Has reports whether c has all of the traits.
func (c Class) Has(traits Class) bool { return c&traits == traits }

// Range returns the addresses of the instruction's bytes.
func (in *Instruction) Range() remark.Range {
	return remark.Range{in.Address, in.Address + remark.Address(in.Size)}
}

// IsCall reports whether the instruction enters another function.
func (in *Instruction) IsCall() bool {
	return in.Flow == Call || in.Flow == TailCall || in.Callee != ""
}

// Text returns the instruction in the GNU assembler's syntax, with its callee's short name.
func (in *Instruction) Text() string {
	format := formatX86
	if in.binary.Machine == ARM64 {
		format = formatARM64
	}
	text := format(in, in.binary.bytesOf(in.Range()))
	if in.Callee != "" {
		text += " <" + symname.Short(in.Callee) + ">"
	}
	return text
}

// decodeOne decodes the instruction at the start of data, which is not empty.
func (b *Binary) decodeOne(data []byte, address remark.Address) Instruction {
	in := Instruction{Address: address, binary: b}
	if b.Machine == ARM64 {
		decodeARM64(&in, data)
	} else {
		decodeX86(&in, data)
	}
	return in
}

// decode appends the instructions of a range.
func (b *Binary) decode(instructions []Instruction, r remark.Range) []Instruction {
	for data, address := b.bytesOf(r), r.Start(); len(data) > 0; {
		in := b.decodeOne(data, address)
		instructions = append(instructions, in)
		data, address = data[in.Size:], in.Range().End()
	}
	return instructions
}

// slotOf returns the address of the pointer that the last instruction calls or jumps through, or 0.
func (b *Binary) slotOf(instructions []Instruction) remark.Address {
	if b.Machine == ARM64 {
		return slotARM64(instructions)
	}
	return slotX86(instructions)
}

// nameCallees finds what each call reaches, and tells tail calls from jumps.
func (body *Body) nameCallees() {
	b, ranges := body.binary, body.Function.Ranges()
	for i := range body.Instructions {
		in := &body.Instructions[i]
		switch {
		case in.Flow == Next || in.Flow == Return || in.Flow == Trap:
		case in.Target == 0:
			in.Callee = b.calleeThrough(b.slotOf(body.Instructions[:i+1]), b.Functions())
			if in.Flow == IndirectJump && in.Callee != "" {
				in.Flow = TailCall
			}
		case in.Flow == Call || !Contains(ranges, in.Target):
			in.Callee = strings.TrimSuffix(cmp.Or(b.FunctionAt(in.Target), &Function{}).Symbol, stubSuffix)
			if in.Flow == Jump {
				in.Flow = TailCall
			}
		}
	}
}
