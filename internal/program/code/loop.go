package code

import (
	"cmp"
	"iter"
	"slices"

	"github.com/whyopt/whyopt/remark"
)

// A Loop is a cycle of blocks. Cycles that share a header are one loop.
type Loop struct {
	// Index is the position in Body.Loops.
	Index int
	// Header is the block at which the loop is entered, or the first such if it is Irreducible.
	Header      *Block
	Irreducible bool
	// Blocks and Ranges are in order of address, and include those of Children.
	Blocks []*Block
	Ranges []remark.Range
	// Parent is nil, and Depth 1, for an outermost loop.
	Parent   *Loop
	Children []*Loop
	Depth    int
}

// Encloses reports whether other is the loop or is nested in it. other may be nil.
func (l *Loop) Encloses(other *Loop) bool {
	for other != nil && other.Depth > l.Depth {
		other = other.Parent
	}
	return other == l
}

// Latches returns the blocks that go back to the header.
func (l *Loop) Latches() []*Block {
	return slices.DeleteFunc(slices.Clone(l.Header.Predecessors), func(b *Block) bool { return !l.Encloses(b.Loop) })
}

// OwnInstructions yields the instructions that are not in a nested loop, by address.
func (l *Loop) OwnInstructions() iter.Seq[*Instruction] {
	return func(yield func(*Instruction) bool) {
		for _, block := range l.Blocks {
			for i := 0; block.Loop == l && i < len(block.Instructions); i++ {
				if !yield(&block.Instructions[i]) {
					return
				}
			}
		}
	}
}

// A walk is a depth-first search from the entry, then from what only unwinding reaches.
type walk struct {
	preorder []*Block
	// By block: its position in preorder, from 1; that of its last descendant; that of its root.
	number, last, root []int
}

func (body *Body) walk() *walk {
	n := len(body.Blocks)
	w := &walk{number: make([]int, n), last: make([]int, n), root: make([]int, n)}
	w.from(body.Entry)
	for _, block := range body.Blocks {
		if len(block.Predecessors) == 0 {
			w.from(block)
		}
	}
	for _, block := range body.Blocks {
		w.from(block)
	}
	return w
}

func (w *walk) from(root *Block) {
	type visit struct {
		block *Block
		next  int
	}
	var stack []visit
	enter := func(block *Block) {
		if block != nil && w.number[block.Index] == 0 {
			w.preorder = append(w.preorder, block)
			w.number[block.Index] = len(w.preorder)
			w.root[block.Index] = w.number[root.Index]
			stack = append(stack, visit{block: block})
		}
	}
	for enter(root); len(stack) > 0; {
		top := &stack[len(stack)-1]
		if top.next < len(top.block.Successors) {
			top.next++
			enter(top.block.Successors[top.next-1])
		} else {
			w.last[top.block.Index] = len(w.preorder)
			stack = stack[:len(stack)-1]
		}
	}
}

func (w *walk) descends(block, ancestor *Block) bool {
	return w.number[ancestor.Index] <= w.number[block.Index] && w.number[block.Index] <= w.last[ancestor.Index]
}

// findLoops follows Havlak's "Nesting of reducible and irreducible loops": from the last block of
// the search to the first, a block that a descendant leads back to heads the loop of all its
// descendants that reach it.
func (body *Body) findLoops() {
	w := body.walk()
	var outermost []*Loop
	entries := map[*Loop][]*Block{}
	for _, header := range slices.Backward(w.preorder) {
		pending := slices.DeleteFunc(slices.Clone(header.Predecessors), func(b *Block) bool { return !w.descends(b, header) })
		if len(pending) == 0 {
			continue
		}
		loop := &Loop{Header: header}
		header.Loop, entries[loop] = loop, []*Block{header}
		follow := func(block *Block) {
			entered := false
			for _, predecessor := range block.Predecessors {
				if w.descends(predecessor, header) {
					pending = append(pending, predecessor)
				} else if w.root[predecessor.Index] == w.root[header.Index] { // a catch that resumes a loop is no entry
					entered = true
				}
			}
			if entered {
				loop.Irreducible, entries[loop] = true, append(entries[loop], block)
			}
		}
		for len(pending) > 0 {
			block := pending[len(pending)-1]
			pending = pending[:len(pending)-1]
			if block.Loop == nil {
				block.Loop = loop
				follow(block)
			} else if inner := block.Loop.outermost(); inner != loop {
				inner.Parent, loop.Children = loop, append(loop.Children, inner)
				for _, entry := range entries[inner] {
					follow(entry)
				}
			}
		}
		outermost = append(outermost, loop)
	}
	for _, block := range body.Blocks {
		for loop := block.Loop; loop != nil; loop = loop.Parent {
			loop.Blocks, loop.Ranges = append(loop.Blocks, block), AppendRange(loop.Ranges, block.Range)
		}
	}
	body.listLoops(slices.DeleteFunc(outermost, func(l *Loop) bool { return l.Parent != nil }), 1)
}

func (l *Loop) outermost() *Loop {
	for l.Parent != nil {
		l = l.Parent
	}
	return l
}

func (body *Body) listLoops(siblings []*Loop, depth int) {
	slices.SortFunc(siblings, func(a, b *Loop) int { return cmp.Compare(a.Header.Index, b.Header.Index) })
	for _, loop := range siblings {
		loop.Index, loop.Depth = len(body.Loops), depth
		body.Loops = append(body.Loops, loop)
		body.listLoops(loop.Children, depth+1)
	}
}
