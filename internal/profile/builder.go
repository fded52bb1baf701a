package profile

import (
	"encoding/binary"
	"maps"
	"math"
	"slices"
)

// A Tally counts equal stacks together. Its zero value is empty.
type Tally struct {
	samples map[string]*Sample
	key     []byte
	total   int64
}

// Add counts a stack, which the caller may reuse.
func (t *Tally) Add(count int64, stack ...Frame) {
	if count <= 0 {
		return
	}
	t.key, t.total = t.key[:0], t.total+count
	for _, frame := range stack {
		t.key = binary.BigEndian.AppendUint32(t.key, uint32(frame.Module))
		t.key = binary.BigEndian.AppendUint64(t.key, frame.Number())
	}
	if sample := t.samples[string(t.key)]; sample != nil {
		sample.Count += count
		return
	}
	if t.samples == nil {
		t.samples = map[string]*Sample{}
	}
	t.samples[string(t.key)] = &Sample{Stack: slices.Clone(stack), Count: count}
}

// Total returns the sum of the counts.
func (t *Tally) Total() int64 { return t.total }

// Samples returns the stacks in a fixed order.
func (t *Tally) Samples() (samples []Sample) {
	for _, key := range slices.Sorted(maps.Keys(t.samples)) {
		samples = append(samples, *t.samples[key])
	}
	return samples
}

// Rescale turns weights into so many samples of equal weight, and returns that weight. Rounding the
// running sum keeps the total, and the sum over any stretch of code, exact.
func (t *Tally) Rescale(samples int64) (period int64) {
	weighted, total := t.Samples(), float64(t.total)
	*t = Tally{}
	var running float64
	for _, sample := range weighted {
		running += float64(sample.Count)
		t.Add(int64(math.Round(running/total*float64(samples)))-t.total, sample.Stack...)
	}
	return max(int64(math.Round(total/float64(max(samples, 1)))), 1)
}

// A Builder gathers a profile's modules and samples. Its zero value is empty.
type Builder struct {
	Tally
	modules     []Module
	moduleIndex map[Module]int
}

// Module returns the index of a module, which it adds if it is new.
func (b *Builder) Module(m Module) int {
	index, known := b.moduleIndex[m]
	if !known {
		if index = len(b.modules); index == 0 {
			b.moduleIndex = map[Module]int{}
		}
		b.modules, b.moduleIndex[m] = append(b.modules, m), index
	}
	return index
}

// Bucket returns the frame that stands for a bucket.
func (b *Builder) Bucket(name string) Frame { return Frame{Module: b.Module(Module{Path: name})} }

// Frame returns a place in a module, without the position if the module is a bucket.
func (b *Builder) Frame(module int, position Position) Frame {
	if b.modules[module].IsBucket() {
		return Frame{Module: module}
	}
	return Frame{module, position}
}

// Finish gives p its modules and samples.
func (b *Builder) Finish(p *Profile) *Profile {
	p.Modules, p.Samples = b.modules, b.Samples()
	return p
}
