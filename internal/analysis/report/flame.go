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
	"github.com/whyopt/whyopt/internal/program/symname"
	"github.com/whyopt/whyopt/remark"
)

// Stacks returns the profile as a tree of calls that ends in hotspots. A node with less than
// leastShare of all samples is left out, and counts for its parent alone.
func (r *Ranked) Stacks(leastShare float64) (*result.StackNode, error) {
	p := r.session.profile
	root := &callTree{StackNode: result.StackNode{Name: "all samples"}}
	if p == nil || len(p.Samples) == 0 {
		return &root.StackNode, nil
	}
	namer, err := r.newFrameNamer(p)
	if err != nil {
		return nil, err
	}
	for _, sample := range p.Samples {
		root.add(namer.steps(sample.Stack), sample.Count)
	}
	_, err = r.finish(root, result.BoundUnknown, int64(leastShare*float64(root.Samples)))
	return &root.StackNode, err
}

// A stackStep leads from a node to a child: a function by its name, or a hotspot by its rank.
type stackStep struct {
	name string
	rank int
}

type callTree struct {
	result.StackNode
	below map[stackStep]*callTree
}

func (t *callTree) add(steps []stackStep, samples int64) {
	t.Samples += samples
	for _, step := range steps {
		if t.below == nil {
			t.below = map[stackStep]*callTree{}
		}
		if t.below[step] == nil {
			t.below[step] = &callTree{StackNode: result.StackNode{Name: step.name, Rank: step.rank}}
		}
		t = t.below[step]
		t.Samples += samples
	}
}

// finish fills in a node's bound and children, and returns its samples by bound. inherited is the
// bound of the hotspot that the node is under.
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
		t.Children = append(t.Children, &child.StackNode)
	}
	slices.SortFunc(t.Children, func(a, b *result.StackNode) int {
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
	if h.Frame != h.Display {
		name += " of " + h.Frame
	}
	if !h.Location.IsZero() {
		name += fmt.Sprintf(" at %s:%d", path.Base(h.Location.File), h.Location.Line)
	}
	return name
}

// A frameNamer tells, once for each frame, its function and its hotspot.
type frameNamer struct {
	profile *profile.Profile
	modules map[int]sampledBinary
	known   map[profile.Frame]namedFrame
}

type sampledBinary struct {
	Binary
	layout *profile.Binary
	atlas  Atlas
}

type namedFrame struct {
	name string
	// rank is that of the hotspot that holds the frame's instruction.
	rank int
	// callsLibrary is set if that hotspot answers for the time beneath the instruction.
	inProgram, isStub, callsLibrary bool
}

func (r *Ranked) newFrameNamer(p *profile.Profile) (*frameNamer, error) {
	n := &frameNamer{p, map[int]sampledBinary{}, map[profile.Frame]namedFrame{}}
	for _, binary := range r.session.Binaries() {
		layout, err := profile.Identify(binary.Path())
		if err != nil {
			return nil, err
		}
		modules, err := p.ModulesOf(layout)
		if err != nil {
			return nil, err
		}
		for _, module := range modules {
			n.modules[module] = sampledBinary{binary, layout, r.Atlas(binary)}
		}
	}
	return n, nil
}

func (n *frameNamer) name(frame profile.Frame) namedFrame {
	named, ok := n.known[frame]
	if ok {
		return named
	}
	named.name = n.profile.Modules[frame.Module].Name()
	if binary, ok := n.modules[frame.Module]; ok {
		at, _ := frame.Address(binary.layout.Address) // no function is at 0
		if function := binary.program.Binary.FunctionAt(remark.Address(at)); function != nil {
			named = namedFrame{
				name: symname.Short(function.Whole().Symbol), rank: binary.atlas.RankAt(remark.Address(at)), inProgram: true, isStub: function.IsStub(),
			}
			if heat := binary.program.Heat; heat != nil && named.rank != 0 {
				in := binary.program.Binary.Disassemble(function).InstructionAt(remark.Address(at))
				named.callsLibrary = in != nil && heat.Library[in.Address] > 0
			}
		}
	}
	n.known[frame] = named
	return named
}

// steps returns a stack from its root, with the hotspot that answers for it after that one's function.
func (n *frameNamer) steps(stack []profile.Frame) (steps []stackStep) {
	passed := false // the innermost frame that is in a hotspot
	for i, frame := range stack {
		named := n.name(frame)
		if named.rank != 0 && !passed {
			if passed = true; i == 0 || named.callsLibrary || i == 1 && n.name(stack[0]).isStub {
				steps = append(steps, stackStep{rank: named.rank})
			}
		}
		if step := (stackStep{name: named.name}); named.inProgram || len(steps) == 0 || steps[len(steps)-1] != step {
			steps = append(steps, step)
		}
	}
	slices.Reverse(steps)
	return steps
}
