package locate

import (
	"cmp"
	"maps"
	"slices"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/remark"
)

// A claim is a record that may be about the function at hand.
type claim struct {
	*remark.Record
	catalog.Rule
	kind     *catalog.Kind // nil if undeclared
	position position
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

// read returns the records at some positions, but for those of another compiler. It keeps the first
// error for the end of the work.
func (t *tying) read(positions []position, err error) (claims []*claim) {
	for i := 0; i < len(positions) && err == nil; i++ {
		c := &claim{Rule: catalog.Rule{Anchor: catalog.AnchorInstruction}, position: positions[i]}
		if c.Record, err = t.index.library.record(c.position); err == nil && !t.isOfAnotherCompiler(c.Record) {
			if c.kind = t.index.catalog.KindOf(c.Record); c.kind != nil {
				c.Rule = c.kind.Rule
			}
			claims = append(claims, c)
		}
	}
	t.err = cmp.Or(t.err, err)
	return claims
}

// claims returns the side-file records that may be about a function, in the order in which they
// were made, each with its copies there.
func (x *Index) claims(whole *code.Function) ([]*claim, error) {
	if x.library.isEmpty() {
		return nil, nil
	}
	unit := x.binary.UnitAt(whole.Range.Start())
	if unit == nil {
		return nil, nil
	}
	t := &tying{index: x, function: whole, source: baseName(unit.Name), producer: language.OfUnit(unit.Producer, unit.Name).Compiler.Producer(), root: x.binary.InstanceOf(whole), groups: map[string]*group{}}
	t.nameInstances()
	var claims []*claim
	for _, g := range t.groups {
		claims = append(claims, g.claims...)
	}
	if len(claims) == 0 && !x.library.hasNameless {
		return nil, t.err
	}
	t.survey = newSurvey(x.binary, whole, unit)
	nameless := &group{claims: t.read(x.library.nameless(slices.Collect(maps.Keys(t.sites)), t.source))}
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
	return claims, t.err
}

func stageOrder(stage remark.Stage) int {
	return slices.Index([]remark.Stage{remark.StageLink, remark.StageCodegen}, stage)
}
