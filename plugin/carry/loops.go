//go:build llvm

package carry

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/format/section"
	"github.com/whyopt/whyopt/plugin/internal/llvm"
	"github.com/whyopt/whyopt/plugin/ledger"
	"github.com/whyopt/whyopt/remark"
)

// cloning knows a function's loops as they were before a pass that copies them. Each is given a lineage
// of its own, by which its copies are found afterwards.
type cloning struct {
	vectorizing bool
	loops       []*original
	byHeader    map[llvm.Block]*original
	byMarker    map[llvm.Lineage]*original
}

type original struct {
	header, preheader llvm.Block
	start             llvm.Location
	marker            ledger.Lineage
	// records are the vectorizer's, which wait for its end.
	records []ledger.Ref
	// verdict is the record that says that the loop was rewritten, and role that of the main copy.
	verdict ledger.Ref
	role    ledger.Role
	// kept is the loop itself after the pass, and made are the new ones.
	kept *llvm.Loop
	made []*llvm.Loop
}

func (u *Unit) beginCloning(f llvm.Function, vectorizing bool) {
	loops := u.Session.Loops(f)
	if len(loops) == 0 {
		return
	}
	c := &cloning{vectorizing: vectorizing, byHeader: map[llvm.Block]*original{}, byMarker: map[llvm.Lineage]*original{}}
	for i := range loops {
		loop := &loops[i]
		lineage := ledger.Lineage(loop.Lineage())
		o := &original{header: loop.Header(), preheader: loop.Preheader(), start: loop.Start(), marker: u.books.WithRole(lineage, u.books.Role(lineage))}
		u.Session.SetLoopLineage(loop, llvm.Lineage(o.marker))
		c.loops, c.byHeader[o.header], c.byMarker[llvm.Lineage(o.marker)] = append(c.loops, o), o, o
	}
	u.cloning = c
}

func (u *Unit) anchorLoop(r *remark.Record, block llvm.Block) {
	c := u.cloning
	vectorizing := c != nil && c.vectorizing
	// Halfway through its work, the vectorizer's own idea of the loops is not to be asked.
	if vectorizing && c.byHeader[block] != nil {
		u.holdForVectorizer(r, c.byHeader[block], block)
		return
	}
	loop := u.Session.LoopOf(block)
	if loop == nil {
		u.enterWithoutCode(r, section.EndingLost)
		return
	}
	if vectorizing {
		if o := cmp.Or(c.byHeader[loop.Header()], c.byMarker[loop.Lineage()]); o != nil {
			u.holdForVectorizer(r, o, block)
			return
		}
	}
	ref := u.enterAt(r, loop.Start(), block)
	lineage := u.books.Add(ledger.Lineage(loop.Lineage()), ref, ledger.Manner{})
	if r.Name == "FullyUnrolled" {
		u.dissolve(loop, lineage)
		return
	}
	u.Session.SetLoopLineage(loop, llvm.Lineage(lineage))
	if r.Name == "PartialUnrolled" && c != nil {
		u.adoptRemainder(block.Function(), lineage)
	}
}

// enterAt stores a record about a loop that starts at a location. Its own may be that of an
// instruction to blame in a block, which may have been inlined into the loop.
func (u *Unit) enterAt(r *remark.Record, start llvm.Location, block llvm.Block) ledger.Ref {
	if r.Location.IsZero() && strings.Contains(r.Name, "/") {
		r.Location = start.Place()
	}
	if r.Location == start.Place() || r.Location.IsZero() {
		return u.enter(r, start.InlinedAt())
	}
	return u.enter(r, commonInstance(u.instructionsAt(r, block)))
}

// dissolve hands the lineage of a loop that is about to become straight code to its instructions.
func (u *Unit) dissolve(loop *llvm.Loop, lineage ledger.Lineage) {
	u.unrolled = append(u.unrolled, lineage)
	u.spread(loop.Blocks(), loop.Start(), lineage, ledger.Transformed)
	u.Session.SetLoopLineage(loop, 0)
}

// spread makes the instructions of some blocks stand for a loop that starts at a location.
func (u *Unit) spread(blocks []llvm.Block, start llvm.Location, loop ledger.Lineage, fate ledger.Fate) {
	type key struct {
		lineage   llvm.Lineage
		inlinedAt llvm.Metadata
	}
	made, loopDepth := map[key]llvm.Lineage{}, depthOf(start.InlinedAt())
	for _, block := range blocks {
		instructions := u.Session.InBlock(block)
		for k := range instructions {
			i := &instructions[k]
			if opcode := i.Opcode(); opcode == "phi" || opcode == "getelementptr" || opcode == "br" && fate == ledger.Transformed {
				continue
			}
			at := key{i.Lineage(), i.Location().InlinedAt()}
			if made[at] == 0 {
				depth := min(max(depthOf(at.inlinedAt)-loopDepth, 0), math.MaxUint8)
				made[at] = llvm.Lineage(u.books.AddPart(ledger.Lineage(at.lineage), loop, fate, uint8(depth)))
			}
			u.Session.SetLineage(i.Value(), made[at])
		}
	}
}

func depthOf(inlinedAt llvm.Metadata) (depth int) {
	for ; !inlinedAt.IsNil(); inlinedAt = inlinedAt.Location().InlinedAt() {
		depth++
	}
	return depth
}

// adoptRemainder finds the loop that the unroller makes just before it speaks. Its latch is new, so
// it alone has no lineage.
func (u *Unit) adoptRemainder(f llvm.Function, lineage ledger.Lineage) {
	if u.books.Role(lineage) != ledger.Fallback {
		lineage = u.books.WithRole(lineage, ledger.Remainder)
	}
	loops := u.Session.Loops(f)
	isNew := func(loop llvm.Loop) bool { return loop.Lineage() == 0 && u.cloning.byHeader[loop.Header()] == nil }
	if i := slices.IndexFunc(loops, isNew); i >= 0 && !slices.ContainsFunc(loops[i+1:], isNew) {
		u.Session.SetLoopLineage(&loops[i], llvm.Lineage(lineage))
	}
}
