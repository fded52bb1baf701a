// Package stacks follows the address spaces of processes, and turns the states of their threads into stacks.
package stacks

import (
	"github.com/whyopt/whyopt/internal/profile"
	"github.com/whyopt/whyopt/internal/profile/unwind"
)

// A Collector holds the processes of one profile, and builds it.
type Collector struct {
	profile.Builder
	// describe returns the image for a file that a process has mapped.
	describe  func(File) *Image
	processes map[int]*Process
	images    map[File]*Image
	stack     []profile.Frame
}

// NewCollector returns a collector that asks describe, once, about each file that is mapped.
func NewCollector(describe func(File) *Image) *Collector {
	return &Collector{describe: describe, processes: map[int]*Process{}, images: map[File]*Image{}}
}

// Process returns a process's address space, which is empty at first.
func (c *Collector) Process(pid int) *Process {
	if c.processes[pid] == nil {
		c.processes[pid] = &Process{}
	}
	return c.processes[pid]
}

// Fork gives a child a copy of its parent's address space.
func (c *Collector) Fork(parent, child int) {
	if parent != child {
		c.processes[child] = new(*c.Process(parent))
	}
}

// Forget empties a process's address space.
func (c *Collector) Forget(pid int) { delete(c.processes, pid) }

// Map adds an executable mapping to a process.
func (c *Collector) Map(pid int, m Mapping) {
	if c.images[m.File] == nil {
		c.images[m.File] = c.describe(m.File)
	}
	c.Process(pid).add(mapping{m.Start, m.End, m.Offset, c.images[m.File]})
}

// Locate returns the place of an instruction of a process.
func (c *Collector) Locate(pid int, pc RunAddress) profile.Frame {
	if img, offset := c.Process(pid).find(pc); img != nil {
		return img.frame(offset)
	}
	return c.Bucket(profile.Unknown)
}

// An Observation is the state of a thread when it was sampled.
type Observation struct {
	Process  int
	InKernel bool
	// PC is the place in user space, or zero if unknown.
	PC RunAddress
	// Snapshot is nil without registers and stack. With a precise event it is of a later instruction than PC.
	Snapshot *unwind.Snapshot
	// Chain holds the return addresses that following the frame pointers gave, if that was done.
	Chain []RunAddress
}

// maxFrames bounds a stack. A deeper one is cut short.
const maxFrames = 1024

// Stack returns the stack of an observation, which is valid until the next call.
func (c *Collector) Stack(o Observation) []profile.Frame {
	c.stack = c.stack[:0]
	if o.InKernel {
		c.stack = append(c.stack, c.Bucket(profile.Kernel))
	}
	p := c.Process(o.Process)
	img, offset := p.find(o.PC)
	if img != nil {
		c.stack = append(c.stack, img.frame(offset))
	} else if !o.InKernel {
		c.stack = append(c.stack, c.Bucket(profile.Unknown))
	}
	whole := true
	switch {
	case o.Snapshot != nil:
		whole = img != nil && (c.unwind(p, img, offset, o.Snapshot) || c.resumeChain(p, o))
	case o.Chain != nil:
		whole = img != nil && c.followChain(p, img, offset, o.Chain)
	}
	if !whole {
		c.stack = append(c.stack, c.Bucket(profile.CutShort))
	}
	return c.stack
}

// unwind adds the callers of a frame, and reports whether it reached the outermost.
func (c *Collector) unwind(p *Process, img *Image, offset profile.FileOffset, snapshot *unwind.Snapshot) bool {
	sampled := img.address(offset)
	later, offset := p.find(RunAddress(snapshot.PC))
	if later != img || !img.table().SameFunction(sampled, img.address(offset)) {
		return false
	}
	for len(c.stack) < maxFrames {
		if address := img.address(offset); !img.table().Step(address, snapshot) {
			return img.table().IsOutermost(address)
		}
		if img, offset = p.find(RunAddress(snapshot.PC)); img == nil {
			return false
		}
		c.stack = append(c.stack, img.frame(offset))
	}
	return false
}

// resumeChain goes on by the frame pointers from the caller at which unwinding has stopped: beyond the
// copy of the stack, or where Go has changed stacks.
func (c *Collector) resumeChain(p *Process, o Observation) bool {
	last := c.stack[len(c.stack)-1]
	img, offset := p.find(RunAddress(o.Snapshot.PC))
	if img == nil || img.frame(offset) != last || len(c.stack) >= maxFrames {
		return false
	}
	if RunAddress(o.Snapshot.PC) == o.PC {
		return c.followChain(p, img, offset, o.Chain)
	}
	// In a recursion the chain has the address as often as the stack.
	times := 0
	for _, frame := range c.stack {
		if frame == last {
			times++
		}
	}
	for i, address := range o.Chain {
		if address-1 == RunAddress(o.Snapshot.PC) {
			if times--; times == 0 {
				return c.followChain(p, img, offset, o.Chain[i+1:])
			}
		}
	}
	return false
}

// followChain is like unwind. It takes from the chain only what the call frame information bears out.
func (c *Collector) followChain(p *Process, img *Image, offset profile.FileOffset, chain []RunAddress) bool {
	for _, next := range chain {
		switch table, address := img.table(), img.address(offset); {
		case table.IsOutermost(address):
			return true
		case table.FramePointer(address) == unwind.Reused:
			return false
		}
		skips := img.table().FramePointer(img.address(offset)) == unwind.Inherited
		if img, offset = p.find(next - 1); img == nil {
			return false
		}
		// Past a function without a frame pointer, the chain is only right if it goes on as one.
		if skips && img.table().FramePointer(img.address(offset)) != unwind.Own {
			return false
		} else if skips {
			c.stack = append(c.stack, c.Bucket(profile.Skipped))
		}
		c.stack = append(c.stack, img.frame(offset))
	}
	return img.table().IsOutermost(img.address(offset))
}
