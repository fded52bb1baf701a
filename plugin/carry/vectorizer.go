//go:build llvm

package carry

import (
	"slices"

	"github.com/whyopt/whyopt/internal/format/section"
	"github.com/whyopt/whyopt/plugin/internal/llvm"
	"github.com/whyopt/whyopt/plugin/ledger"
	"github.com/whyopt/whyopt/remark"
)

func (u *Unit) holdForVectorizer(r *remark.Record, o *original, block llvm.Block) {
	ref := u.enterAt(r, o.start, block)
	o.records = append(o.records, ref)
	switch r.Name {
	case "Vectorized":
		o.verdict, o.role = ref, ledger.Vector
	case "Interleaved":
		o.verdict, o.role = ref, ledger.Scalar
	}
}

// endVectorizing gives the vectorizer's records to every copy of their loops, each with its role.
func (u *Unit) endVectorizing(f llvm.Function) {
	c := u.cloning
	u.cloning = nil
	if c == nil {
		return
	}
	loops := u.Session.Loops(f)
	for i := range loops {
		loop := &loops[i]
		o := c.byMarker[loop.Lineage()]
		if o == nil {
			o = c.originOf(loop)
		}
		switch {
		case o == nil:
		case o.verdict == 0 || loop.Header() == o.header:
			o.kept = loop
		default:
			o.made = append(o.made, loop)
		}
	}
	for _, o := range c.loops {
		lineage := o.marker
		for _, ref := range o.records {
			lineage = u.books.Add(lineage, ref, ledger.Manner{})
		}
		if o.verdict != 0 {
			u.assignRoles(f, o, lineage)
		} else if o.kept != nil {
			u.Session.SetLoopLineage(o.kept, llvm.Lineage(lineage))
		}
	}
}

// originOf serves a loop whose ID was replaced, as happens when a pragma says what is to follow. A
// new loop leads to the one that it was made from.
func (c *cloning) originOf(loop *llvm.Loop) *original {
	const maxBlocks = 64
	queue := []llvm.Block{loop.Header()}
	for i := 0; i < len(queue) && i < maxBlocks; i++ {
		if o := c.byHeader[queue[i]]; o != nil && (i == 0 || o.verdict != 0) {
			return o
		} else if o != nil {
			continue
		}
		for _, next := range queue[i].Successors() {
			if !slices.Contains(queue, next) {
				queue = append(queue, next)
			}
		}
	}
	return nil
}

func (u *Unit) assignRoles(f llvm.Function, o *original, lineage ledger.Lineage) {
	u.books.Fact(o.verdict).Ending = section.EndingTransformed
	if len(o.made) > 1 {
		// The main loop is laid out before the vector loop for its remainder.
		order := slices.Collect(f.Blocks())
		slices.SortFunc(o.made, func(a, b *llvm.Loop) int { return slices.Index(order, a.Header()) - slices.Index(order, b.Header()) })
	}
	role := o.role
	for _, loop := range o.made {
		if copied := u.books.WithRole(lineage, role); slices.ContainsFunc(loop.Latches(), llvm.Value.BranchesOnConstant) {
			u.dissolve(loop, copied) // it runs once
		} else {
			u.Session.SetLoopLineage(loop, llvm.Lineage(copied))
		}
		role = ledger.Remainder
	}
	if o.kept == nil {
		return
	}
	role = ledger.Remainder
	if checks := o.checks(); len(checks) > 0 {
		role = ledger.Fallback
		u.spread(checks, o.start, u.books.WithRole(u.books.Add(0, o.verdict, ledger.Manner{}), ledger.Checks), ledger.Kept)
	}
	u.Session.SetLoopLineage(o.kept, llvm.Lineage(u.books.WithRole(lineage, role)))
}

// checks returns the blocks that test at run time whether the vector loop may be used. They lie on
// the way to it and can turn off to the scalar loop. So does the test of the trip count, which comes
// first, in the old preheader.
func (o *original) checks() (checks []llvm.Block) {
	if len(o.made) == 0 || o.made[0].Preheader().IsNil() {
		return nil
	}
	for block := o.made[0].Preheader(); block != o.preheader; {
		before := block.Predecessors()
		if len(before) != 1 {
			break
		}
		block = before[0]
		if slices.Contains(block.Successors(), o.kept.Preheader()) && block != o.preheader && !block.Terminator().BranchesOnConstant() {
			checks = append(checks, block)
		}
	}
	if o.preheader.IsNil() && len(checks) > 0 {
		checks = checks[:len(checks)-1]
	}
	return checks
}
