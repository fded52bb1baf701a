package profile

import (
	"encoding/binary"
	"maps"
	"slices"
)

// A builder merges equal modules and equal stacks.
type builder struct {
	modules     []Module
	moduleIndex map[Module]int
	samples     map[string]*Sample
	key         []byte
}

func newBuilder() *builder {
	return &builder{moduleIndex: map[Module]int{}, samples: map[string]*Sample{}}
}

func (b *builder) module(m Module) int {
	index, known := b.moduleIndex[m]
	if !known {
		index = len(b.modules)
		b.modules, b.moduleIndex[m] = append(b.modules, m), index
	}
	return index
}

func (b *builder) bucket(name string) Frame { return Frame{Module: b.module(Module{Path: name})} }

// add counts a stack, which the caller may reuse.
func (b *builder) add(count int64, stack ...Frame) {
	if count <= 0 {
		return
	}
	b.key = b.key[:0]
	for _, frame := range stack {
		b.key = binary.BigEndian.AppendUint32(b.key, uint32(frame.Module))
		b.key = binary.BigEndian.AppendUint64(b.key, frame.number())
	}
	if sample := b.samples[string(b.key)]; sample != nil {
		sample.Count += count
		return
	}
	b.samples[string(b.key)] = &Sample{Stack: slices.Clone(stack), Count: count}
}

// number returns the position without its type, which is the same throughout a module.
func (f Frame) number() uint64 {
	address, _ := f.Address(func(offset FileOffset) (Address, bool) { return Address(offset), true })
	return uint64(address)
}

// finish gives p its modules and samples.
func (b *builder) finish(p *Profile) *Profile {
	p.Modules = b.modules
	for _, key := range slices.Sorted(maps.Keys(b.samples)) {
		p.Samples = append(p.Samples, *b.samples[key])
	}
	return p
}
