package code

import (
	"cmp"
	"slices"
	"sort"

	"github.com/whyopt/whyopt/remark"
)

// A Body is the decoded code of a function and its split parts. It is shared: do not change it.
type Body struct {
	Function *Function
	// Instructions and Blocks are in order of address. A cold part may precede Entry.
	Instructions []Instruction
	Blocks       []*Block
	Entry        *Block
	// Loops holds all loops, each before those nested in it, and otherwise by address.
	Loops []*Loop

	binary *Binary
}

// A Block is a run of instructions that is entered only at its start and left only at its end.
type Block struct {
	// Index is the position in Body.Blocks.
	Index        int
	Range        remark.Range
	Instructions []Instruction
	// Successors of a branch are its target, then the next block. Unwinding is not an edge.
	Successors, Predecessors []*Block
	// Guessed is set when the block ends in a jump whose table was not found. Its successors are
	// then all blocks that nothing else leads to.
	Guessed bool
	// Loop is the innermost loop that holds the block, or nil.
	Loop *Loop
}

// Last returns the block's last instruction.
func (b *Block) Last() *Instruction { return &b.Instructions[len(b.Instructions)-1] }

// IsPadding reports whether the block only aligns the next one, and is never run.
func (b *Block) IsPadding() bool {
	return len(b.Predecessors) == 0 && !slices.ContainsFunc(b.Instructions, func(in Instruction) bool { return in.Class&Nop == 0 && in.Flow != Trap })
}

// Disassemble returns the body of a function, or for a part, that of the whole.
func (b *Binary) Disassemble(function *Function) *Body {
	return b.bodies.get(function.Whole(), func(whole *Function) *Body {
		body := &Body{Function: whole, binary: b}
		for _, r := range whole.Ranges() {
			body.Instructions = b.decode(body.Instructions, r)
		}
		if b.Machine == ARM64 {
			classifyARM64(body.Instructions)
		} else {
			classifyX86(body.Instructions)
		}
		body.nameCallees()
		body.findBlocks()
		body.findLoops()
		return body
	})
}

// indexOf returns the index of the instruction that starts at an address, or else of the next.
func (body *Body) indexOf(address remark.Address) (int, bool) {
	i := sort.Search(len(body.Instructions), func(i int) bool { return body.Instructions[i].Address >= address })
	return i, i < len(body.Instructions) && body.Instructions[i].Address == address
}

// IndexAt returns the index in Instructions of the one that holds an address, or -1.
func (body *Body) IndexAt(address remark.Address) int {
	if next, _ := body.indexOf(address + 1); next > 0 && body.Instructions[next-1].Range().Contains(address) {
		return next - 1
	}
	return -1
}

// InstructionAt returns the instruction that holds an address, or nil.
func (body *Body) InstructionAt(address remark.Address) *Instruction {
	if i := body.IndexAt(address); i >= 0 {
		return &body.Instructions[i]
	}
	return nil
}

// InstructionsIn returns the instructions that start in a range.
func (body *Body) InstructionsIn(r remark.Range) []Instruction {
	first, _ := body.indexOf(r.Start())
	end, _ := body.indexOf(r.End())
	return body.Instructions[first:max(first, end)]
}

// BlockAt returns the block that holds an address, or nil.
func (body *Body) BlockAt(address remark.Address) *Block {
	i := sort.Search(len(body.Blocks), func(i int) bool { return body.Blocks[i].Range.End() > address })
	if i < len(body.Blocks) && body.Blocks[i].Range.Contains(address) {
		return body.Blocks[i]
	}
	return nil
}

// LoopAt returns the innermost loop that holds an address, or nil.
func (body *Body) LoopAt(address remark.Address) *Loop {
	return cmp.Or(body.BlockAt(address), &Block{}).Loop
}

// continues reports whether the next instruction may run after this one.
func (body *Body) continues(in *Instruction) bool {
	return in.Flow == Next || in.Flow == Branch || in.Flow == Call && body.binary.comesBack(in)
}

func (body *Body) findBlocks() {
	tables := body.jumpTargets()
	starts := body.blockStarts(tables)
	first := 0
	for i := range body.Instructions {
		if starts[i+1] {
			r := remark.Range{body.Instructions[first].Address, body.Instructions[i].Range().End()}
			body.Blocks = append(body.Blocks, &Block{Index: len(body.Blocks), Range: r, Instructions: body.Instructions[first : i+1]})
			first = i + 1
		}
	}
	body.Entry = body.BlockAt(body.Function.Range.Start())
	var unresolved []*Block
	for _, block := range body.Blocks {
		last := block.Last()
		switch last.Flow {
		case Branch, Jump:
			link(block, body.BlockAt(last.Target))
		case IndirectJump:
			targets := tables[body.IndexAt(last.Address)]
			for _, target := range targets {
				link(block, body.BlockAt(body.Instructions[target].Address))
			}
			if targets == nil {
				unresolved = append(unresolved, block)
			}
		}
		if next := body.BlockAt(block.Range.End()); body.continues(last) && !slices.Contains(block.Successors, next) {
			link(block, next)
		}
	}
	for _, block := range body.Blocks {
		if block != body.Entry && block.IsPadding() {
			for _, next := range block.Successors {
				next.Predecessors = slices.DeleteFunc(next.Predecessors, func(b *Block) bool { return b == block })
			}
			block.Successors = nil
		}
	}
	body.guessTargets(unresolved)
}

func link(from, to *Block) {
	if to != nil {
		from.Successors, to.Predecessors = append(from.Successors, to), append(to.Predecessors, from)
	}
}

// blockStarts marks the instructions that start a block, and the end of the last.
func (body *Body) blockStarts(tables map[int][]int) []bool {
	starts := make([]bool, len(body.Instructions)+1)
	starts[len(body.Instructions)] = true
	mark := func(address remark.Address) {
		if i, found := body.indexOf(address); found {
			starts[i] = true
		}
	}
	for _, r := range body.Function.Ranges() {
		mark(r.Start())
	}
	padding := false
	for i := range body.Instructions {
		in := &body.Instructions[i]
		if in.Flow == Branch || in.Flow == Jump {
			mark(in.Target)
		}
		for _, target := range tables[i] {
			starts[target] = true
		}
		continues := body.continues(in)
		starts[i] = starts[i] || padding && in.Class&Nop == 0
		starts[i+1] = starts[i+1] || !continues || in.Flow == Branch
		padding = !continues || padding && in.Class&Nop != 0
	}
	return starts
}

// guessTargets lets the jumps without a table reach all blocks that nothing else does, so that an
// interpreter's dispatch still closes its loop. A jump that ends an epilogue is a tail call instead.
func (body *Body) guessTargets(jumps []*Block) {
	if jumps == nil {
		return
	}
	var orphans []*Block
	for _, block := range body.Blocks {
		if len(block.Predecessors) == 0 && block != body.Entry && !block.IsPadding() {
			orphans = append(orphans, block)
		}
	}
	const maxEdges = 1 << 20
	for _, jump := range jumps {
		if orphans == nil || body.binary.releasesFrame(jump.Instructions) {
			jump.Last().Flow = TailCall
			continue
		}
		jump.Guessed = true
		for _, orphan := range orphans[:min(len(orphans), maxEdges/len(jumps))] {
			link(jump, orphan)
		}
	}
}

// releasesFrame reports whether any of the instructions pops from the stack, as an epilogue does.
func (b *Binary) releasesFrame(instructions []Instruction) bool {
	return slices.ContainsFunc(instructions, func(in Instruction) bool {
		if b.Machine == ARM64 {
			w := in.a64()
			return w.is(0xffc003e0, 0xa8c003e0) || w.is(0xff8003ff, 0x910003ff) // ldp ..., [sp], #n; add sp, sp, #n
		}
		e := in.x86()
		return e.table == 0 && e.opcode&0xf8 == 0x58 || e.is(0xc9) || e.is(0x81, 0x83) && e.extension() == 0 && !e.memory && e.rm == x86RSP
	})
}
