package locate

import (
	"cmp"
	"slices"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/code"
	"github.com/whyopt/whyopt/remark"
)

// A claim is a record that may be about the function at hand.
type claim struct {
	*remark.Record
	catalog.Rule
	kind     *catalog.Kind // nil if undeclared
	position int32
	// own is set if the record was made in this very function, not in one that it was made from.
	own bool
	// verdict is the one that a vectorizer's reason leads to, and reasons is the inverse.
	verdict *claim
	reasons []*claim
	// epilogue is set for GCC's verdict on the iterations that a vector loop leaves over.
	epilogue bool

	statement string
	subjects  []*subject
}

func (x *Index) claim(position int32) *claim {
	c := &claim{Record: x.record(position), Rule: catalog.Rule{Anchor: catalog.AnchorInstruction}, position: position}
	if c.kind = x.catalog.KindOf(c.Record); c.kind != nil {
		c.Rule = c.kind.Rule
	}
	return c
}

// claims returns the side-file records that may be about a function, in the order in which they
// were made, each with its copies there.
func (x *Index) claims(whole *code.Function) []*claim {
	if len(x.store.starts) == 0 {
		return nil
	}
	unit := x.binary.UnitAt(whole.Range.Start())
	if unit == nil {
		return nil
	}
	t := &tying{index: x, function: whole, unit: unit, root: x.binary.InstanceOf(whole), groups: map[string]*group{}}
	t.nameInstances()
	var claims []*claim
	for _, g := range t.groups {
		claims = append(claims, g.claims...)
	}
	if len(claims) == 0 && len(x.byLine) == 0 {
		return nil
	}
	t.survey = newSurvey(x.binary, whole, unit)
	nameless := &group{}
	for l := range t.sites {
		for _, position := range x.byLine[l] {
			nameless.claims = append(nameless.claims, x.claim(position))
		}
	}
	claims = append(claims, nameless.claims...)
	slices.SortFunc(claims, func(a, b *claim) int {
		return cmp.Or(cmp.Compare(stageOrder(a.Stage), stageOrder(b.Stage)), cmp.Compare(a.position, b.position))
	})
	t.noteLoopLocations(claims)
	for _, g := range t.groups {
		t.tie(g)
	}
	t.tie(nameless)
	t.settle(claims)
	return claims
}

func stageOrder(stage remark.Stage) int {
	return slices.Index([]remark.Stage{remark.StageLink, remark.StageCodegen}, stage)
}
