package report

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/profile"
)

// Flame returns the profile as a tree of calls that leads to the hotspots. A box with less than
// leastShare of all samples is left out, and counts for its parent alone.
func (r *Ranked) Flame(leastShare float64) (*result.Flame, error) {
	root, st := &callTree{Flame: result.Flame{Name: "all samples"}}, r.all.stacks()
	if st == nil {
		return &root.Flame, nil
	}
	for _, sample := range st.profile.Samples {
		root.add(st.steps(sample.Stack), sample.Count)
	}
	_, err := r.finish(root, result.BoundUnknown, int64(leastShare*float64(root.Samples)))
	return &root.Flame, err
}

// A stackStep leads from a box to a child: a function by its name, or a hotspot by its rank.
type stackStep struct {
	name    string
	inlined bool
	rank    int
}

// steps returns a stack from its root, with the hotspot that answers for it after that one's frame.
func (st *stacks) steps(stack []profile.Frame) (steps []stackStep) {
	for _, l := range slices.Backward(st.chain(nil, stack)) {
		steps = append(steps, stackStep{name: l.function, inlined: l.inlined})
	}
	if depth, span := st.hotspotOf(stack); span != nil && st.answersFor(stack, depth) {
		at := len(st.chain(nil, stack[depth+1:])) + min(1+len(span.hotspot.Frame.Instance.InlinedAt()), len(st.functionsAt(stack[depth])))
		steps = slices.Insert(steps, at, stackStep{rank: span.rank})
	}
	return steps
}

// answersFor reports whether the instruction at a depth has a stack among its samples. One that the
// kernel merely interrupted has not.
func (st *stacks) answersFor(stack []profile.Frame, depth int) bool {
	if depth == 0 {
		return true
	}
	program, address := st.modules[stack[depth].Module].program, st.address(stack[depth])
	in := program.Binary.Disassemble(program.Binary.FunctionAt(address)).InstructionAt(address)
	return in != nil && in.IsCall()
}

type callTree struct {
	result.Flame
	below map[stackStep]*callTree
}

func (t *callTree) add(steps []stackStep, samples int64) {
	t.Samples += samples
	for _, step := range steps {
		if t.below == nil {
			t.below = map[stackStep]*callTree{}
		}
		if t.below[step] == nil {
			t.below[step] = &callTree{Flame: result.Flame{Name: step.name, Inlined: step.inlined, Rank: step.rank}}
		}
		t = t.below[step]
		t.Samples += samples
	}
}

// finish fills in a box's bound and children, and returns its samples by bound. inherited is the
// bound of the hotspot that the box is under.
func (r *Ranked) finish(t *callTree, inherited result.Bound, least int64) (map[result.Bound]int64, error) {
	if t.Rank != 0 {
		h, err := r.Hotspot(t.Rank)
		if err != nil {
			return nil, err
		}
		t.Name, inherited = hotspotName(&h), cmp.Or(h.Bound, result.BoundUnknown)
	}
	byBound := map[result.Bound]int64{inherited: t.Samples}
	for _, child := range t.below {
		if child.Samples < least {
			continue
		}
		parts, err := r.finish(child, inherited, least)
		if err != nil {
			return nil, err
		}
		byBound[inherited] -= child.Samples
		for bound, samples := range parts {
			byBound[bound] += samples
		}
		t.Children = append(t.Children, &child.Flame)
	}
	slices.SortFunc(t.Children, func(a, b *result.Flame) int {
		return cmp.Or(cmp.Compare(b.Samples, a.Samples), cmp.Compare(a.Rank, b.Rank), strings.Compare(a.Name, b.Name))
	})
	t.Bound = slices.MaxFunc(slices.Sorted(maps.Keys(byBound)), func(a, b result.Bound) int { return cmp.Compare(byBound[a], byBound[b]) })
	return byBound, nil
}

func hotspotName(h *result.Hotspot) string {
	name := "code"
	if h.Loop {
		name = "loop"
	}
	if !h.Location.IsZero() {
		name += fmt.Sprintf(" at %s:%d", path.Base(h.Location.File), h.Location.Line)
	}
	return name
}
