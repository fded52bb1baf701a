package join

import (
	"cmp"
	"path"
	"slices"

	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/remark"
)

// A family is the innermost machine loops that come from one source loop at one inlined site.
type family struct {
	frame  Frame
	loops  []*code.Loop
	checks [][]remark.Range
}

// claimLoops makes a hotspot of each family of innermost loops.
func (d *partition) claimLoops() {
	families := map[*code.Loop]*family{}
	byPlace := map[Frame]*family{}
	for _, loop := range d.body.Loops {
		if len(loop.Children) > 0 || d.dispatches(loop) {
			continue
		}
		frame := d.frameOf(loop)
		if byPlace[frame] == nil || frame.Location.IsZero() {
			byPlace[frame] = &family{frame: frame}
		}
		families[loop] = byPlace[frame]
		families[loop].loops = append(families[loop].loops, loop)
	}
	roles := map[*code.Loop]remark.Role{}
	for _, record := range d.records {
		d.relate(record, families, roles)
	}

	hotspots := map[*family]*Hotspot{}
	var order []*family
	for _, loop := range d.body.Loops {
		f := families[loop]
		if f == nil {
			continue
		}
		if hotspots[f] == nil {
			hotspots[f], order = d.add(f.frame), append(order, f)
		}
		hotspots[f].Loops = append(hotspots[f].Loops, loop)
		d.claim(hotspots[f], f.roleOf(loop, roles), loop.Ranges)
	}
	for _, f := range order {
		for _, ranges := range f.checks {
			d.claim(hotspots[f], remark.RoleChecks, ranges)
		}
	}
	for _, f := range order {
		d.claimSetup(hotspots[f])
		for _, ranges := range f.checks {
			d.widenChecks(hotspots[f], ranges)
		}
	}
}

// roleOf returns the role of one of the family's loops. One that the vectorizer never judged, beside
// a vector loop, was split off later by the unroller.
func (f *family) roleOf(loop *code.Loop, roles map[*code.Loop]remark.Role) remark.Role {
	isVector := func(sibling *code.Loop) bool { return roles[sibling] == remark.RoleVector }
	if roles[loop] == "" && slices.ContainsFunc(f.loops, isVector) {
		return remark.RoleRemainder
	}
	return cmp.Or(roles[loop], remark.RoleScalar)
}

// widenChecks counts as checks the setup in the blocks that a check ends. That is the arithmetic of
// their bounds, which the back end has rewritten beyond recognition.
func (d *partition) widenChecks(h *Hotspot, checks []remark.Range) {
	for _, r := range checks {
		block := d.body.BlockAt(r.End() - 1)
		if block == nil || !r.Contains(block.Last().Address) {
			continue
		}
		d.indices([]remark.Range{block.Range}, func(i int) {
			if d.owners[i] == h && d.roles[i] == RoleSetup {
				d.roles[i] = remark.RoleChecks
			}
		})
	}
}

// relate learns from a loop's record which machine loops are its copies, and their roles.
func (d *partition) relate(record *remark.Record, families map[*code.Loop]*family, roles map[*code.Loop]remark.Role) {
	type inlining struct {
		chain  []remark.Location
		family *family
	}
	var inlinings []inlining
	familyAt := func(chain []remark.Location) *family {
		if at := slices.IndexFunc(inlinings, func(s inlining) bool { return slices.Equal(s.chain, chain) }); at >= 0 {
			return inlinings[at].family
		}
		return nil
	}
	for i := range record.Copies {
		c := &record.Copies[i]
		if c.Role == "" || c.Role == remark.RoleChecks {
			continue
		}
		loop := loopOf(d.body, c)
		f := families[loop]
		if f == nil {
			continue
		}
		if c.Role != remark.RoleScalar && (roles[loop] == "" || roles[loop] == remark.RoleScalar) ||
			roles[loop] == "" && record.Pass != "regalloc" {
			roles[loop] = c.Role
		}
		d.adoptStatement(f, record, c)
		switch first := familyAt(c.InlinedAt); {
		case first == nil:
			inlinings = append(inlinings, inlining{c.InlinedAt, f})
		case first != f && c.Tie == remark.TieExact:
			first.loops, first.checks = append(first.loops, f.loops...), append(first.checks, f.checks...)
			for _, sibling := range f.loops {
				families[sibling] = first
			}
		}
	}
	for i := range record.Copies {
		if c := &record.Copies[i]; c.Role == remark.RoleChecks {
			if f := familyAt(c.InlinedAt); f != nil {
				f.checks = append(f.checks, c.Ranges)
			}
		}
	}
}

// adoptStatement places a loop where the vectorizer's verdict does, at the loop statement. GCC and LLVM 19
// give the branch of a loop that they have transformed the location of the body's last statement.
func (d *partition) adoptStatement(f *family, record *remark.Record, c *remark.Copy) {
	at := &f.frame.Location
	if path.Base(record.Location.File) != path.Base(at.File) || !before(record.Location, *at) ||
		len(c.InlinedAt) != len(f.frame.Instance.InlinedAt()) {
		return
	}
	if kind := d.Catalog.KindOf(record); kind != nil && kind.Decides && record.Outcome == remark.Passed {
		at.Line, at.Column = record.Location.Line, record.Location.Column
	}
}

// loopOf returns the machine loop that a copy of a loop is: the outermost whose header it holds,
// with most of its code. The copy may hold a little more, such as the jump that follows the exit.
func loopOf(body *code.Body, c *remark.Copy) *code.Loop {
	if c.Fate == remark.FateTransformed {
		return nil
	}
	var best *code.Loop
	for _, loop := range body.Loops {
		if !code.Contains(c.Ranges, loop.Header.Range.Start()) || best != nil && best.Depth <= loop.Depth {
			continue
		}
		var held, all int
		for in := range loop.OwnInstructions() {
			if all++; code.Contains(c.Ranges, in.Address) {
				held++
			}
		}
		if 2*held > all {
			best = loop
		}
	}
	return best
}

// frameOf returns where a loop is written: in the innermost frame that holds nearly all of its
// code, the place of the branch that closes it. Compilers give that branch the loop statement's.
func (d *partition) frameOf(loop *code.Loop) Frame {
	holds := map[*code.Instance]int{}
	var frames []Frame
	d.indices(loop.Ranges, func(i int) {
		frames = append(frames, d.frames[i])
		for in := d.frames[i].Instance; in != nil; in = in.Parent {
			holds[in]++
		}
	})
	var closers []Frame
	for _, block := range loop.Blocks {
		leaves := slices.ContainsFunc(block.Successors, func(next *code.Block) bool { return !loop.Encloses(next.Loop) })
		// A block that only falls into the header may end with anyone's instruction.
		if leaves || slices.Contains(block.Successors, loop.Header) && block.Last().Flow != code.Next {
			closers = append(closers, d.frameAt(block.Last().Address))
		}
	}
	best := frames[0]
	for i, frame := range closers {
		// Go reloads its callers' variables in an inlined loop, and has no iterators whose tests are inlined.
		for frame.Instance.Parent != nil && 4*holds[frame.Instance] < 3*len(frames) && language.OfFile(frame.Location.File) != language.Go {
			frame = frame.Outer()
		}
		// Of several exits and latches, the loop statement is the outermost and comes first.
		switch {
		case frame.Location.IsZero():
		case i == 0, best.Location.IsZero(), holds[frame.Instance] > holds[best.Instance],
			frame.Instance == best.Instance && before(frame.Location, best.Location):
			best = frame
		}
	}
	return best
}

func before(a, b remark.Location) bool {
	return a.Line < b.Line || a.Line == b.Line && a.Column < b.Column
}

// claimSetup gives a loop's hotspot the free code beside it that comes from the loop's own text.
func (d *partition) claimSetup(h *Hotspot) {
	start, end := h.Origin.Location, h.Origin.Location
	if start.IsZero() {
		return
	}
	locate := func(i int) (remark.Location, bool) {
		frame, ok := d.frames[i].Within(h.Origin.Instance)
		return frame.Location, ok && frame.Location.File == start.File && !before(frame.Location, start)
	}
	for _, loop := range h.Loops {
		d.indices(loop.Ranges, func(i int) {
			if location, ok := locate(i); ok && before(end, location) {
				end = location
			}
		})
	}
	ranges := h.Origin.Instance.Ranges
	if parent := h.Loops[0].Parent; parent != nil && len(h.Loops) == 1 {
		ranges = parent.Ranges
	}
	d.indices(ranges, func(i int) {
		if d.owners[i] != nil {
			return
		}
		around := d.body.LoopAt(d.body.Instructions[i].Address)
		beside := slices.ContainsFunc(h.Loops, func(loop *code.Loop) bool { return loop.Parent == around })
		if location, ok := locate(i); ok && beside && !before(end, location) {
			d.owners[i], d.roles[i] = h, RoleSetup
		}
	})
}
