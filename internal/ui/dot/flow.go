package dot

import (
	"fmt"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/analysis/result"
)

// What a short graph shows.
const (
	// manyBlocks is the number beyond which neighbouring cold blocks become one node.
	manyBlocks = 40
	// Of a block with more than shortInstructions, only the hot ones and those with remarks are listed.
	shortInstructions = 12
	shortRemarks      = 6
)

// Flow returns a function's control-flow graph: its blocks, within a box for each loop. Unless full,
// long blocks and cold code are abridged.
func Flow(a *result.Annotation, full bool) []byte {
	f := &flow{Annotation: a, full: full, said: map[int]bool{}, sizes: map[int]int{}}
	name := a.Display
	if a.Inlined != "" {
		name = a.Inlined + ", inlined in " + name
	}
	if a.Profiled {
		name += fmt.Sprintf(": %.1f%% of all samples; the shares below are of these", 100*a.Share)
	}
	var own []int
	for _, r := range a.Remarks {
		if r.Subject == result.SubjectFunction {
			own = append(own, r.ID)
		}
	}
	f.graph = newGraph(append([]string{name}, f.remarks(own, "")...))
	f.group()
	f.loop(0)
	f.edges()
	return f.finish()
}

type flow struct {
	*result.Annotation
	*graph
	full bool
	// nodes has, by block ID, the block that stands for it, and sizes how many each stands for.
	nodes []int
	sizes map[int]int
	said  map[int]bool
}

func (f *flow) nodeOf(block int) int {
	for f.nodes[block] != block {
		f.nodes[block] = f.nodes[f.nodes[block]]
		block = f.nodes[block]
	}
	return block
}

// group joins cold blocks that follow each other within one loop that runs.
func (f *flow) group() {
	for id := range len(f.Blocks) + 1 {
		f.nodes = append(f.nodes, id)
	}
	if f.folds() {
		for _, block := range f.Blocks {
			for _, next := range block.Successors {
				if to := &f.Blocks[next-1]; block.Cold && to.Cold && f.boxOf(&block) == f.boxOf(to) {
					a, b := f.nodeOf(block.ID), f.nodeOf(next)
					f.nodes[max(a, b)] = min(a, b)
				}
			}
		}
	}
	for _, block := range f.Blocks {
		f.sizes[f.nodeOf(block.ID)]++
	}
}

func (f *flow) folds() bool { return !f.full && f.Samples > 0 && len(f.Blocks) > manyBlocks }

// boxOf returns the loop in whose box a block is drawn. A loop that is folded away has none.
func (f *flow) boxOf(block *result.AnnotatedBlock) int {
	loop := block.Loop
	for f.folds() && block.Cold && loop != 0 && f.Loops[loop-1].Samples == 0 {
		loop = f.Loops[loop-1].Parent
	}
	return loop
}

// loop draws the blocks and loops directly within a loop, or for 0, within none. Graphviz drops a
// box that stays empty.
func (f *flow) loop(id int) {
	for i := range f.Blocks {
		if block := &f.Blocks[i]; !block.Padding && f.boxOf(block) == id && f.nodeOf(block.ID) == block.ID {
			f.block(block)
		}
	}
	for _, loop := range f.Loops {
		if loop.Parent != id {
			continue
		}
		title := strings.TrimSpace(string(loop.Role) + " loop " + place(loop.Location))
		for _, site := range f.InlinedAt(loop.Frame) {
			title += " < " + place(site)
		}
		lines := append([]string{withShare(title, loop.Samples, f.Samples)}, f.remarks(loop.Remarks, "")...)
		f.add("subgraph cluster_%d {\ngraph [style=rounded color=steelblue fontsize=10 label=%s]", loop.ID, label(lines))
		f.loop(loop.ID)
		f.add("}")
	}
}

func (f *flow) block(block *result.AnnotatedBlock) {
	instructions := f.InstructionsOf(block)
	if f.folds() && block.Cold {
		f.add("b%d [label=%s color=gray fontcolor=gray40]", block.ID, label([]string{fmt.Sprintf("%v: %d cold", block.Range.Start(), f.sizes[block.ID])}))
		return
	}
	lines := []string{withShare(strings.TrimSpace(fmt.Sprintf("%v %s", block.Range.Start(), instructions[0].Role)), block.Samples, f.Samples)}
	var line, skipped int
	endGap := func() {
		if skipped > 0 {
			lines, skipped = append(lines, fmt.Sprintf("  ... %d more", skipped)), 0
		}
	}
	for i, in := range instructions {
		remarks := f.remarks(in.Remarks, "    ")
		if !f.full && len(instructions) > shortInstructions && len(remarks) == 0 && share(in.Samples, f.Samples) < 0.02 && i > 0 && i < len(instructions)-1 {
			skipped++
			continue
		}
		endGap()
		if in.Line != 0 && in.Line != line {
			source := &f.Lines[in.Line-1]
			lines, line = append(lines, place(source.Location)+"  "+strings.TrimSpace(source.Text)), in.Line
		}
		lines = append(append(lines, withShare("  "+in.Text, in.Samples, f.Samples)), remarks...)
	}
	f.add("b%d [label=%s fillcolor=%s]", block.ID, label(lines), heatColour(block.Samples, f.Samples))
}

// remarks words those that stand and have not been drawn yet.
func (f *flow) remarks(ids []int, indent string) (lines []string) {
	for _, id := range ids {
		r := &f.Remarks[id-1]
		if line := fmt.Sprintf("%s%s: %s", indent, r.Outcome, r.Message); r.Stands() && !f.said[id] && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
		f.said[id] = true
	}
	if f.full {
		return lines
	}
	return head(lines, shortRemarks, "remarks")
}

func (f *flow) edges() {
	drawn := map[[2]int]bool{}
	for _, block := range f.Blocks {
		for _, next := range block.Successors {
			edge := [2]int{f.nodeOf(block.ID), f.nodeOf(next)}
			if drawn[edge] || edge[0] == edge[1] && f.sizes[edge[0]] > 1 {
				continue
			}
			drawn[edge] = true
			if f.closesLoop(&block, &f.Blocks[next-1]) {
				f.add("b%d -> b%d [constraint=false color=steelblue]", edge[0], edge[1])
			} else {
				f.add("b%d -> b%d", edge[0], edge[1])
			}
		}
	}
}

func (f *flow) closesLoop(from, to *result.AnnotatedBlock) bool {
	for loop := from.Loop; loop != 0; loop = f.Loops[loop-1].Parent {
		if f.Loops[loop-1].Header == to.Range.Start() {
			return true
		}
	}
	return false
}
