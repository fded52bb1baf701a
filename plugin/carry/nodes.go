//go:build llvm

package carry

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/format/irnode"
	"github.com/whyopt/whyopt/plugin/internal/llvm"
	"github.com/whyopt/whyopt/remark"
)

// readOperand copies metadata out of LLVM, down to a depth.
func readOperand(context llvm.Context, m llvm.Metadata, depth int) irnode.Operand {
	datum := context.Read(m)
	o := irnode.Operand{Bits: datum.Bits, Text: datum.Text, Integer: datum.Integer, Float: datum.Float}
	switch datum.Class {
	case llvm.ClassString:
		o.Class = irnode.String
	case llvm.ClassInteger:
		o.Class = irnode.Integer
	case llvm.ClassFloat:
		o.Class = irnode.Float
	case llvm.ClassValue:
		o.Class = irnode.Value
	case llvm.ClassTuple:
		if depth > 0 {
			o.Class, o.Elements = irnode.Tuple, make([]irnode.Operand, len(datum.Elements))
			for i, element := range datum.Elements {
				o.Elements[i] = readOperand(context, element, depth-1)
			}
		}
	}
	return o
}

func makeMetadata(context llvm.Context, o irnode.Operand) llvm.Metadata {
	switch o.Class {
	case irnode.Integer:
		return context.Integer(o.Bits, uint64(o.Integer))
	case irnode.Float:
		return context.Float(o.Bits, o.Float)
	case irnode.Tuple:
		elements := make([]llvm.Metadata, len(o.Elements))
		for i, element := range o.Elements {
			elements[i] = makeMetadata(context, element)
		}
		return context.Tuple(elements...)
	}
	return context.String(o.Text)
}

// A node is a record as !remark holds it.
type node struct {
	metadata llvm.Metadata
	hash     uint32
}

// A nodeReader checks and decodes a module's nodes.
type nodeReader struct {
	module  llvm.Module
	context llvm.Context
	kind    llvm.Kind
	// recent spares the nodes that many instructions share a second reading.
	recent map[llvm.Metadata]*decodedNode
	failed bool
}

type decodedNode struct {
	node
	record remark.Record
}

func newNodeReader(m llvm.Module) *nodeReader {
	return &nodeReader{module: m, context: m.Context(), kind: m.Context().Kind(irnode.Attachment), recent: map[llvm.Metadata]*decodedNode{}}
}

// list returns the valid nodes of an attachment in a function. The first invalid one in the module
// fails the compile.
func (r *nodeReader) list(f llvm.Function, attachment llvm.Metadata) (nodes []*decodedNode) {
	if attachment.IsNil() {
		return nil
	}
	list := r.context.Read(attachment)
	if list.Class != llvm.ClassTuple {
		r.fail(f, irnode.ErrNotList)
	}
	for _, m := range list.Elements {
		if decoded, err := r.decode(m); err != nil {
			r.fail(f, err)
		} else {
			nodes = append(nodes, decoded)
		}
	}
	return nodes
}

func (r *nodeReader) decode(m llvm.Metadata) (*decodedNode, error) {
	if known := r.recent[m]; known != nil {
		return known, nil
	}
	operand := readOperand(r.context, m, irnode.MaxDepth-1)
	record, err := irnode.Decode(catalog.Builtin(), operand)
	if err != nil {
		return nil, err
	}
	const maxRecent = 1024
	if len(r.recent) == maxRecent {
		clear(r.recent)
	}
	r.recent[m] = &decodedNode{node{m, operand.Hash()}, record}
	return r.recent[m], nil
}

func (r *nodeReader) fail(f llvm.Function, err error) {
	if !r.failed {
		r.failed = true
		r.module.ReportError(fmt.Sprintf("invalid !%s in function %s: %v", irnode.Attachment, f.Name(), err))
	}
}

// VerifyRemarks is the pass that checks every !remark. With a unit, that was done on entry, and the
// attachments are away until the module is written.
func VerifyRemarks(_ *Unit, m llvm.Module, _ llvm.Analyses) (changed bool) {
	r := newNodeReader(m)
	for f := range m.Functions() {
		r.list(f, f.Attachment(r.kind))
	}
	for f := range m.Declarations() {
		r.list(f, f.Attachment(r.kind))
	}
	for _, instruction := range m.WithAttachment(irnode.Attachment) {
		r.list(instruction.Block().Function(), instruction.Attachment(r.kind))
	}
	return false
}

// A checksum covers a function's nodes in their order, each with the place of its instruction.
type checksum uint32

func (c *checksum) add(n node, at remark.Location) {
	var words [12]byte
	binary.LittleEndian.PutUint32(words[0:], n.hash)
	binary.LittleEndian.PutUint32(words[4:], at.Line)
	binary.LittleEndian.PutUint32(words[8:], at.Column)
	*c = checksum(crc32.Update(uint32(*c), crc32.IEEETable, words[:]))
}

// instanceKeys returns a name for each of a function's instances that holds in another process:
// a hash of its calls, and of its rank among those that have the same. None is zero.
func instanceKeys(instances []llvm.Instance) []uint32 {
	keys, taken := make([]uint32, len(instances)), make(map[uint32]bool, len(instances))
	for i, instance := range instances {
		var sum checksum
		sum.add(node{}, instance.Callee.Declaration())
		for at := instance.Call.Location(); !at.Node().IsNil(); at = at.InlinedAt().Location() {
			sum.add(node{}, at.Place())
		}
		for sum == 0 || taken[uint32(sum)] {
			sum.add(node{hash: 1}, remark.Location{})
		}
		keys[i], taken[uint32(sum)] = uint32(sum), true
	}
	return keys
}
