// Package irnode maps records to and from the nodes of !remark metadata, and checks those nodes.
// docs/format.md gives their shape. It needs no LLVM: a node is a tree of operands.
package irnode

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"strconv"
	"strings"

	"github.com/whyopt/whyopt/catalog"
)

// The names of the metadata.
const (
	// Attachment is the list of nodes on an instruction or a function.
	Attachment = "remark"
	// IDs is the attachment of a function that says which record each of its nodes stands for.
	IDs = "remark.ids"
	// Units is the named metadata that holds the records of earlier stages, those without code too.
	Units = "remark.units"
)

// A Class is what an operand is.
type Class uint8

// The classes.
const (
	Other   Class = iota // null, debug info, any other constant, or a tuple that is nested too deep
	String               // in Text
	Integer              // of up to 64 bits, with its sign extended
	Float
	Tuple // in Elements; a constant array is one too
	Value // a global; Text has its name
)

// MaxDepth is how deep a valid attachment nests: the list, a node, and an array.
const MaxDepth = 3

// An Operand is a piece of metadata.
type Operand struct {
	Class    Class
	Bits     int
	Text     string
	Integer  int64
	Float    float64
	Elements []Operand
}

func text(s string) Operand { return Operand{Class: String, Text: s} }

// String spells the operand much as IR does.
func (o Operand) String() string {
	switch o.Class {
	case String:
		return "!" + strconv.Quote(o.Text)
	case Integer:
		return fmt.Sprintf("i%d %s", o.Bits, o.render(""))
	case Float:
		if o.Bits == 32 {
			return "float " + o.render("")
		}
		return "double " + o.render("")
	case Tuple:
		elements := make([]string, len(o.Elements))
		for i, element := range o.Elements {
			elements[i] = element.String()
		}
		return "!{" + strings.Join(elements, ", ") + "}"
	case Value:
		return "@" + o.Text
	}
	return "..."
}

// render returns the operand as the argument of a record, with a declared type or none.
func (o Operand) render(declared catalog.Type) string {
	switch {
	case o.Class == Integer && o.Bits == 1:
		return strconv.FormatBool(o.Integer != 0)
	case o.Class == Integer && declared.Element().Class() == catalog.ClassUint:
		return strconv.FormatUint(uint64(o.Integer)<<(64-o.Bits)>>(64-o.Bits), 10)
	case o.Class == Integer:
		return strconv.FormatInt(o.Integer, 10)
	case o.Class == Float:
		return strconv.FormatFloat(o.Float, 'g', -1, o.Bits)
	case o.Class == Tuple:
		elements := make([]string, len(o.Elements))
		for i, element := range o.Elements {
			elements[i] = element.render(declared)
		}
		return "[" + strings.Join(elements, ", ") + "]"
	}
	return o.Text
}

// Hash returns a checksum of the operand's content.
func (o Operand) Hash() uint32 { return crc32.ChecksumIEEE(o.appendContent(make([]byte, 0, 256))) }

func (o Operand) appendContent(dst []byte) []byte {
	dst = append(append(dst, byte(o.Class)), o.Text...)
	switch o.Class {
	case Integer:
		dst = binary.AppendUvarint(dst, uint64(o.Integer)<<(64-o.Bits)>>(64-o.Bits))
	case Float:
		dst = binary.AppendUvarint(dst, uint64(math.Float32bits(float32(o.Float))))
	}
	for _, element := range o.Elements {
		dst = element.appendContent(dst)
	}
	return dst
}
