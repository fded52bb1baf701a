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

// cloning knows a function's loops as they were before a pass that copies them. Each is given a site
// of its own, by which its copies are found afterwards.
type cloning struct {
	vectorizing bool
	loops       []*original
	byHeader    map[llvm.Block]*original
	byMarker    map[llvm.Site]*original
}

type original struct {
	header, preheader llvm.Block
	start             llvm.Location
	marker            ledger.Site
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
	c := &cloning{vectorizing: vectorizing, byHeader: map[llvm.Block]*original{}, byMarker: map[llvm.Site]*original{}}
	for i := range loops {
		loop := &loops[i]
		site := ledger.Site(loop.Site())
		o := &original{header: loop.Header(), preheader: loop.Preheader(), start: loop.Start(), marker: u.books.WithRole(site, u.books.Role(site))}
		u.Session.SetLoopSite(loop, llvm.Site(o.marker))
		c.loops, c.byHeader[o.header], c.byMarker[llvm.Site(o.marker)] = append(c.loops, o), o, o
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
		if o := cmp.Or(c.byHeader[loop.Header()], c.byMarker[loop.Site()]); o != nil {
			u.holdForVectorizer(r, o, block)
			return
		}
	}
	ref := u.enterAt(r, loop.Start(), block)
	site := u.books.Add(ledger.Site(loop.Site()), ref, ledger.Manner{})
	if r.Name == "FullyUnrolled" {
		u.dissolve(loop, site)
		return
	}
	u.Session.SetLoopSite(loop, llvm.Site(site))
	if r.Name == "PartialUnrolled" && c != nil {
		u.adoptRemainder(block.Function(), site)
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
	return u.enter(r, commonInstance(u.Session.At(block, r.Location.Line, r.Location.Column)))
}

// dissolve hands the site of a loop that is about to become straight code to its instructions.
func (u *Unit) dissolve(loop *llvm.Loop, site ledger.Site) {
	u.unrolled = append(u.unrolled, site)
	u.spread(loop.Blocks(), loop.Start(), site, ledger.Transformed)
	u.Session.SetLoopSite(loop, 0)
}

// spread makes the instructions of some blocks stand for a loop that starts at a location.
func (u *Unit) spread(blocks []llvm.Block, start llvm.Location, loop ledger.Site, fate ledger.Fate) {
	type key struct {
		site      llvm.Site
		inlinedAt llvm.Metadata
	}
	made, loopDepth := map[key]llvm.Site{}, depthOf(start.InlinedAt())
	for _, block := range blocks {
		instructions := u.Session.InBlock(block)
		for k := range instructions {
			i := &instructions[k]
			if opcode := i.Opcode(); opcode == "phi" || opcode == "getelementptr" || opcode == "br" && fate == ledger.Transformed {
				continue
			}
			at := key{i.Site(), i.Location().InlinedAt()}
			if made[at] == 0 {
				depth := min(max(depthOf(at.inlinedAt)-loopDepth, 0), math.MaxUint8)
				made[at] = llvm.Site(u.books.AddPart(ledger.Site(at.site), loop, fate, uint8(depth)))
			}
			u.Session.SetSite(i.Value(), made[at])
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
// it alone has no site.
func (u *Unit) adoptRemainder(f llvm.Function, site ledger.Site) {
	if u.books.Role(site) != ledger.Fallback {
		site = u.books.WithRole(site, ledger.Remainder)
	}
	loops := u.Session.Loops(f)
	isNew := func(loop llvm.Loop) bool { return loop.Site() == 0 && u.cloning.byHeader[loop.Header()] == nil }
	if i := slices.IndexFunc(loops, isNew); i >= 0 && !slices.ContainsFunc(loops[i+1:], isNew) {
		u.Session.SetLoopSite(&loops[i], llvm.Site(site))
	}
}
