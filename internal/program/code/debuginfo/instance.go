package debuginfo

import (
	"cmp"
	"debug/dwarf"
	"iter"
	"slices"

	"github.com/whyopt/whyopt/remark"
)

// An Instance is one appearance of a source function in the code: the function itself, or one
// inlined call. There is one Instance value for each, so a pointer to it is its identity.
type Instance struct {
	// Symbol is the linkage name. It is empty for C and Go, and under clang's -gline-tables-only.
	Symbol string
	// Name is the name in the source, without its scope.
	Name string
	// Declared is the line of the definition, where known.
	Declared remark.Location
	// CallSite is the inlined call, in Parent.
	CallSite remark.Location
	// Ranges are sorted and include the code of Children.
	Ranges []remark.Range
	// Parent is nil for a function that was not inlined.
	Parent   *Instance
	Children []*Instance

	childSpans []span[*Instance]
}

// InlinedAt returns the call sites that lead to the instance, from the innermost outward.
func (in *Instance) InlinedAt() []remark.Location {
	var sites []remark.Location
	for ; in != nil && in.Parent != nil; in = in.Parent {
		sites = append(sites, in.CallSite)
	}
	return sites
}

// All yields the instance and all that is inlined into it, parents first.
func (in *Instance) All() iter.Seq[*Instance] {
	return func(yield func(*Instance) bool) {
		for pending := []*Instance{in}; len(pending) > 0; {
			next := pending[len(pending)-1]
			pending = pending[:len(pending)-1]
			if !yield(next) {
				return
			}
			for _, child := range slices.Backward(next.Children) {
				pending = append(pending, child)
			}
		}
	}
}

func (in *Instance) innermost(address remark.Address) *Instance {
	for {
		child := valueAt(in.childSpans, address)
		if child == nil {
			return in
		}
		in = child
	}
}

// A function is a subprogram entry that has code.
type function struct {
	unit   *unit
	offset uint64
	tree   *Instance
}

func (u *unit) scanFunctions() []span[*function] {
	var spans []span[*function]
	for c := u.cursorAt(u.first); !c.done(); {
		offset := uint64(c.at)
		switch a := u.next(&c); {
		case a == nil:
		case a.tag != dwarf.TagSubprogram:
			u.skip(&c, a)
		default:
			e := u.read(&c, a)
			if ranges := u.ranges(&e); ranges != nil {
				f := &function{unit: u, offset: offset}
				for _, r := range ranges {
					spans = append(spans, span[*function]{r, f})
				}
			}
		}
	}
	return disjoint(spans)
}

func (f *function) instance() *Instance {
	if f.tree != nil {
		return f.tree
	}
	u := f.unit
	c := u.cursorAt(f.offset)
	a := u.next(&c)
	f.tree = u.readInstance(&c, a, nil)
	// open has the instance that owns each open list of children; nil within a nested function.
	var open []*Instance
	if a.hasChildren {
		open = append(open, f.tree)
	}
	for len(open) > 0 && !c.done() {
		owner := open[len(open)-1]
		switch a = u.next(&c); {
		case a == nil:
			open = open[:len(open)-1]
			continue
		case a.tag == dwarf.TagInlinedSubroutine && owner != nil:
			owner = u.readInstance(&c, a, owner)
		case a.tag == dwarf.TagSubprogram:
			owner = nil
			fallthrough
		default:
			u.skip(&c, a)
		}
		if a.hasChildren {
			open = append(open, owner)
		}
	}
	for in := range f.tree.All() {
		in.childSpans = disjoint(in.childSpans)
	}
	return f.tree
}

func (u *unit) readInstance(c *cursor, a *abbreviation, parent *Instance) *Instance {
	e := u.read(c, a)
	o := u.describe(&e, 0)
	in := &Instance{Symbol: o.symbol, Name: o.name, Declared: o.declared, Ranges: u.ranges(&e), Parent: parent}
	slices.SortFunc(in.Ranges, func(a, b remark.Range) int { return cmp.Compare(a.Start(), b.Start()) })
	if parent != nil {
		in.CallSite = u.lineTable().location(e.callFile.number, e.callLine.number, e.callColumn.number)
		parent.Children = append(parent.Children, in)
		for _, r := range in.Ranges {
			parent.childSpans = append(parent.childSpans, span[*Instance]{r, in})
		}
	}
	return in
}

// An origin is what the instances of one source function share.
type origin struct {
	symbol, name string
	declared     remark.Location
}

// maxOriginDepth ends a cycle of references. Compilers make chains of three.
const maxOriginDepth = 8

// describe gathers an entry's names and place, from itself and the entries that it completes.
func (u *unit) describe(e *entry, depth int) origin {
	var o origin
	if target, offset := u.reference(e.origin); target != nil && depth < maxOriginDepth {
		o = target.originAt(offset, depth+1)
	}
	o.symbol = cmp.Or(u.text(e.linkageName, u.file.Info), o.symbol)
	o.name = cmp.Or(u.text(e.name, u.file.Info), o.name)
	if e.declFile.present() {
		o.declared.File = u.lineTable().location(e.declFile.number, 0, 0).File
	}
	if e.declLine.present() {
		o.declared.Line = uint32(e.declLine.number)
	}
	return o
}

func (u *unit) originAt(offset uint64, depth int) origin {
	if known := u.origins[offset]; known != nil {
		return *known
	}
	var o origin
	c := u.cursorAt(offset)
	if a := u.next(&c); a != nil {
		e := u.read(&c, a)
		o = u.describe(&e, depth)
	}
	if u.origins == nil {
		u.origins = map[uint64]*origin{}
	}
	u.origins[offset] = &o
	return o
}
