package join

import (
	"cmp"
	"slices"

	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/remark"
)

// An inlined call is a hotspot of its own only from this size, and this share of its function's
// samples. Below either it is a detail of its caller.
const (
	frameInstructions = 24
	frameShare        = 0.1
)

// A partition deals the instructions of one function out to hotspots. Its slices are parallel to
// the body's instructions.
type partition struct {
	*Program
	body    *code.Body
	records []*remark.Record
	frames  []Frame
	owners  []*Hotspot
	roles   []remark.Role
	// dispatch holds the blocks that choose a handler, if a profile is to tell those apart.
	dispatch []*code.Block
	// hotspots are in the order in which they were made.
	hotspots []*Hotspot
}

func (p *Program) newPartition(body *code.Body) (*partition, error) {
	n := len(body.Instructions)
	d := &partition{Program: p, body: body, frames: make([]Frame, n), owners: make([]*Hotspot, n), roles: make([]remark.Role, n)}
	if len(body.Loops) > 0 || p.Heat == nil {
		var err error
		if d.records, err = p.Records.LoopsAndCounts(body); err != nil {
			return nil, err
		}
	}
	for i := range body.Instructions {
		d.frames[i] = p.frameAt(body.Instructions[i].Address)
	}
	return d, nil
}

func (p *Program) partition(body *code.Body) ([]*Hotspot, error) {
	d, err := p.newPartition(body)
	if err != nil {
		return nil, err
	}
	if p.Heat != nil {
		d.findDispatch()
	}
	d.claimLoops()
	d.claimHandlers()
	d.claimFrames()
	d.collect()
	if p.Heat == nil {
		d.count()
		return d.hotspots, nil
	}
	return slices.DeleteFunc(d.hotspots, func(h *Hotspot) bool { return h.Total() == 0 }), nil
}

func (d *partition) add(origin Frame) *Hotspot {
	h := &Hotspot{Program: d.Program, Body: d.body}
	h.place(origin)
	d.hotspots = append(d.hotspots, h)
	return h
}

func (h *Hotspot) place(origin Frame) {
	h.Origin, h.Frame = origin, origin
	if frame, ok := origin.Nearest(language.Library); ok {
		h.Frame = frame
	}
}

// indices calls visit with the index of each instruction in the ranges.
func (d *partition) indices(ranges []remark.Range, visit func(int)) {
	for _, r := range ranges {
		instructions := d.body.InstructionsIn(r)
		if len(instructions) == 0 {
			continue
		}
		first := d.body.IndexAt(instructions[0].Address)
		for i := range instructions {
			visit(first + i)
		}
	}
}

// claim gives a hotspot those instructions in the ranges that are still free.
func (d *partition) claim(h *Hotspot, role remark.Role, ranges []remark.Range) {
	d.indices(ranges, func(i int) {
		if d.owners[i] == nil {
			d.owners[i], d.roles[i] = h, role
		}
	})
}

func (d *partition) samples(i int) int64 {
	if d.Heat == nil {
		return 0
	}
	address := d.body.Instructions[i].Address
	return d.Heat.Own[address] + d.Heat.Library[address]
}

// claimFrames deals out the code that no loop has taken, by inline frame.
func (d *partition) claimFrames() {
	type load struct{ instructions, samples int64 }
	loads := map[*code.Instance]load{}
	var total int64
	instances := make([]*code.Instance, len(d.frames))
	for i, frame := range d.frames {
		if d.owners[i] != nil {
			continue
		}
		if near, ok := frame.Nearest(language.Library); ok {
			instances[i] = near.Instance
		} else {
			instances[i] = d.Binary.InstanceOf(d.body.Function)
		}
		for in := instances[i]; in != nil; in = in.Parent {
			loads[in] = load{loads[in].instructions + 1, loads[in].samples + d.samples(i)}
		}
		total += d.samples(i)
	}

	byInstance := map[*code.Instance]*Hotspot{}
	places := newPlacer()
	for i, in := range instances {
		if in == nil {
			continue
		}
		for in.Parent != nil && (loads[in].instructions < frameInstructions || float64(loads[in].samples) < frameShare*float64(total)) {
			in = in.Parent
		}
		frame, ok := d.frames[i].Within(in)
		if !ok {
			frame = Frame{Instance: in}
		}
		h := byInstance[in]
		if h == nil {
			h = d.add(frame)
			byInstance[in] = h
		}
		d.owners[i] = h
		places.note(h, frame, d.samples(i))
	}
}

// A placer puts hotspots of straight-line code at their hottest lines.
type placer struct {
	heat    map[hotLine]int64
	hottest map[*Hotspot]int64
}

type hotLine struct {
	hotspot *Hotspot
	line    remark.Location
}

func newPlacer() placer { return placer{map[hotLine]int64{}, map[*Hotspot]int64{}} }

func (p placer) note(h *Hotspot, frame Frame, samples int64) {
	at := hotLine{h, remark.Location{File: frame.Location.File, Line: frame.Location.Line}}
	if p.heat[at] += samples; !at.line.IsZero() && (p.heat[at] > p.hottest[h] || h.Frame.Location.IsZero()) {
		p.hottest[h] = p.heat[at]
		h.place(frame)
	}
}

// collect fills in each hotspot's ranges, parts and samples from the owners of the instructions.
func (d *partition) collect() {
	for i, h := range d.owners {
		in := &d.body.Instructions[i]
		at := slices.IndexFunc(h.Parts, func(part Part) bool { return part.Role == d.roles[i] })
		if at < 0 {
			at, h.Parts = len(h.Parts), append(h.Parts, Part{Role: d.roles[i]})
		}
		part := &h.Parts[at]
		h.Ranges, part.Ranges = code.AppendRange(h.Ranges, in.Range()), code.AppendRange(part.Ranges, in.Range())
		if loop := d.body.LoopAt(in.Address); loop != nil {
			h.Depth = max(h.Depth, loop.Depth)
		}
		if d.Heat != nil {
			h.Samples += d.Heat.Own[in.Address]
			h.LibrarySamples += d.Heat.Library[in.Address]
			part.Samples += d.Heat.Own[in.Address]
		}
	}
	for _, h := range d.hotspots {
		slices.SortStableFunc(h.Parts, func(a, b Part) int { return cmp.Compare(b.Samples, a.Samples) })
	}
}

// count gives each hotspot the greatest PGO count of a record about its instructions or its loop.
func (d *partition) count() {
	for _, record := range d.records {
		if !record.HasHotness {
			continue
		}
		for i := range record.Copies {
			ranges := record.Copies[i].Ranges
			if len(ranges) == 0 || d.body.IndexAt(ranges[0].Start()) < 0 {
				continue
			}
			first, last := d.body.IndexAt(ranges[0].Start()), d.body.IndexAt(ranges[len(ranges)-1].End()-1)
			if h := d.owners[first]; last >= 0 && h == d.owners[last] {
				h.Count = max(h.Count, record.Hotness)
			}
		}
	}
}
