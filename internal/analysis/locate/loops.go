package locate

import (
	"slices"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/remark"
)

// A loopShape is a machine loop as seen from one instance that holds it.
type loopShape struct {
	loop     *code.Loop
	instance *code.Instance
	// branches are the places of the loop's latches and exits, and statements those of all its own
	// instructions. Inlined code counts as its call.
	branches, statements []remark.Location
}

func (t *tying) loopShapes() []*loopShape {
	if t.shapes == nil {
		for _, loop := range t.body.Loops {
			t.shapes = append(t.shapes, t.shapesOf(loop)...)
		}
	}
	return t.shapes
}

func (t *tying) shapesOf(loop *code.Loop) []*loopShape {
	var shapes []*loopShape
	of, held, total := map[*code.Instance]*loopShape{}, map[*code.Instance]int{}, 0
	for _, block := range loop.Blocks {
		controls := block.Last().Flow == code.Branch && slices.ContainsFunc(block.Successors, func(b *code.Block) bool { return !loop.Encloses(b.Loop) }) ||
			(block.Last().Flow == code.Branch || block.Last().Flow == code.Jump) && slices.Contains(block.Successors, loop.Header)
		for i := 0; block.Loop == loop && i < len(block.Instructions); i++ {
			place := t.placeOf(&block.Instructions[i])
			if place.Location.IsZero() {
				continue
			}
			total++
			for in, at := place.Instance, place.Location; in != nil; in, at = in.Parent, in.CallSite {
				if of[in] == nil {
					of[in] = &loopShape{loop: loop, instance: in}
					shapes = append(shapes, of[in])
				}
				held[in]++
				if shape := of[in]; !at.IsZero() {
					shape.statements = append(shape.statements, at)
					if controls && i == len(block.Instructions)-1 {
						shape.branches = append(shape.branches, at)
					}
				}
			}
		}
	}
	// A callee's loop leaves its entry test in the loop around the call, which is not its own. In
	// Rust, though, a loop's branch is in an iterator's next, and that is where records point.
	holdsMost := func(in *code.Instance) bool { return 3*held[in] >= 2*total }
	return slices.DeleteFunc(shapes, func(s *loopShape) bool {
		if len(s.branches) > 0 && language.OfFile(s.branches[0].File) == language.Rust {
			return false
		}
		// GCC puts a vector loop's counters on the line of the call, but leaves it all its branches.
		if whole := of[t.root]; s != whole && whole != nil && len(s.branches) > 0 && len(s.branches) == len(whole.branches) && t.producer == remark.GCC && !holdsMost(s.instance) {
			return 2*held[s.instance] < total
		}
		// Nor is a callee's loop its caller's, whose line may have a loop of its own.
		return !holdsMost(s.instance) || len(s.branches) > 0 && slices.ContainsFunc(s.instance.Children, func(callee *code.Instance) bool {
			return holdsMost(callee) && of[callee] != nil && len(of[callee].branches) == len(s.branches)
		})
	})
}

// A fit says how well a location names a loop. Greater is better.
type fit int

const (
	noFit       fit = 0
	fitsAbove   fit = 1 // to 1+maxLead: just above the loop's first line; the nearer, the better
	fitsInside  fit = fitsAbove + maxLead + 1
	fitsLine    fit = fitsInside + 1 // on the line of the loop's first branch
	fitsExactly fit = fitsLine + 1

	// maxLead is how many lines may lie between a loop's keyword and its first instruction.
	maxLead = 3
)

func (t *tying) fitOf(l remark.Location, shape *loopShape, loose bool) fit {
	firstLine := func(locations []remark.Location) (first uint32) {
		for _, at := range locations {
			if (first == 0 || at.Line < first) && t.sameFile(l.File, at.File) {
				first = at.Line
			}
		}
		return first
	}
	isAt := func(at remark.Location) bool { return t.same(l, at) }
	switch branch, statement := firstLine(shape.branches), firstLine(shape.statements); {
	case statement == 0:
		return noFit
	case slices.ContainsFunc(shape.branches, isAt) && (branch == l.Line || language.OfFile(l.File) == language.Rust) && !loose:
		return fitsExactly
	case branch == l.Line:
		return fitsLine
	case loose && slices.ContainsFunc(shape.statements, isAt):
		return fitsInside
	case (branch == 0 || branch > l.Line) && statement <= l.Line+maxLead && slices.ContainsFunc(shape.statements, func(at remark.Location) bool { return at.Line >= l.Line }):
		return fitsAbove + maxLead - fit(max(statement, l.Line)-l.Line)
	}
	return noFit
}

// noteLoopLocations lists the places at which the compiler spoke of a loop. They compete for the
// machine loops, so that the record of a loop that is gone does not take its neighbour.
func (t *tying) noteLoopLocations(claims []*claim) {
	seen := map[remark.Location]bool{}
	for _, c := range claims {
		if c.Anchor == catalog.AnchorLoop && (c.Decides || c.Pass == "regalloc") && !c.Location.IsZero() && !seen[c.Location] {
			seen[c.Location], t.loopLocations = true, append(t.loopLocations, c.Location)
		}
	}
}

// shapesAt returns the machine loops that a location names.
func (t *tying) shapesAt(l remark.Location, needs need) []*loopShape {
	loose := needs&needLooseMatch != 0
	fits := map[*loopShape]fit{}
	var matches []*loopShape
	for _, shape := range t.loopShapes() {
		f := t.fitOf(l, shape, loose)
		taken := func(other remark.Location) bool { return t.fitOf(other, shape, loose) > f }
		if f != noFit && (f == fitsExactly || f == fitsInside || !slices.ContainsFunc(t.loopLocations, taken)) {
			fits[shape], matches = f, append(matches, shape)
		}
	}
	// Of nested loops the better fit stays. An outer one also holds the inner one's first test.
	return slices.DeleteFunc(slices.Clone(matches), func(s *loopShape) bool {
		return slices.ContainsFunc(matches, func(other *loopShape) bool {
			if other.instance != s.instance || other == s {
				return false
			}
			if s.loop.Encloses(other.loop) {
				return fits[other] > fits[s] || fits[other] == fits[s] && (needs&needOneLoop == 0 || fits[s] != fitsExactly)
			}
			return other.loop.Encloses(s.loop) && fits[other] > fits[s]
		})
	})
}

func (t *tying) loopsAt(key subjectKey) []*subject {
	shapes := t.shapesAt(key.location, key.needs)
	if key.needs&needNoLoop != 0 {
		return t.remainsAt(key.location, shapes)
	}
	var subjects []*subject
	of := map[*code.Instance]*subject{}
	for _, shape := range shapes {
		if key.needs&needInnermost != 0 && len(shape.loop.Children) > 0 || key.needs&needSpill != 0 && !t.usesStack(shape.loop) {
			continue
		}
		s := of[shape.instance]
		if s == nil || key.needs&needOneLoop != 0 {
			s = &subject{instance: shape.instance, fate: remark.FateKept}
			of[shape.instance], subjects = s, append(subjects, s)
		}
		s.loops = append(s.loops, shape.loop)
	}
	return subjects
}

// remainsAt returns the code on a loop's line, in the instances where it is a loop no more.
func (t *tying) remainsAt(l remark.Location, surviving []*loopShape) []*subject {
	l.Column = 0
	subjects := t.instructionsAt(subjectKey{location: l, anchor: catalog.AnchorInstruction})
	for _, s := range subjects {
		s.fate = remark.FateTransformed
	}
	return slices.DeleteFunc(subjects, func(s *subject) bool {
		return slices.ContainsFunc(surviving, func(shape *loopShape) bool { return shape.instance == s.instance })
	})
}

func (t *tying) usesStack(loop *code.Loop) bool {
	return slices.ContainsFunc(loop.Blocks, func(b *code.Block) bool {
		return slices.ContainsFunc(b.Instructions, func(in code.Instruction) bool { return in.Class&code.Stack != 0 })
	})
}
