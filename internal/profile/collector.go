package profile

import (
	"slices"
	"sort"

	"github.com/whyopt/whyopt/internal/profile/unwind"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/internal/program/object"
)

// A collector follows the address spaces of processes, and turns their samples into stacks.
type collector struct {
	*builder
	processes map[uint32]*process
	// describe returns the image for a file that a process has mapped.
	describe func(mappedFile) *image
	images   map[mappedFile]*image
	stack    []Frame
}

// A mappedFile is what the kernel tells of a mapping's file.
type mappedFile struct {
	path, buildID string
	inode         uint64
	generation    uint64
}

// An image is a module with the means to unwind through it.
type image struct {
	module int
	bucket bool
	// open returns the module's ELF file. It is nil if the file at hand may be another.
	open   func() (*object.File, error)
	layout Binary
	table  *unwind.Table
	// linksRuntime is set for Go and Rust, where a caller in the executable may not be the user's yet.
	linksRuntime bool
}

type mapping struct {
	start, end runAddress
	offset     FileOffset
	image      *image
}

type process struct {
	// mappings is sorted and has no overlaps. It is shared after a fork, so never changed in place.
	mappings []mapping
	// executable is the first file mapped since the last exec.
	executable *image
}

// maxMappings bounds the executable mappings of a process. Samples in further ones are unknown.
const maxMappings = 4096

func newCollector() *collector {
	return &collector{builder: newBuilder(), processes: map[uint32]*process{}, images: map[mappedFile]*image{}}
}

func (c *collector) process(pid uint32) *process {
	if c.processes[pid] == nil {
		c.processes[pid] = &process{}
	}
	return c.processes[pid]
}

func (c *collector) fork(parent, child uint32) {
	if parent != child {
		c.processes[child] = new(*c.process(parent))
	}
}

func (c *collector) exec(pid uint32) { delete(c.processes, pid) }

func (c *collector) image(file mappedFile) *image {
	if c.images[file] == nil {
		c.images[file] = c.describe(file)
	}
	return c.images[file]
}

func (c *collector) bucketImage(name string) *image {
	return &image{module: c.bucket(name).Module, bucket: true}
}

// fileImage returns the image of a module, whose file is read for unwinding if onDisk.
func (c *collector) fileImage(m Module, onDisk bool) *image {
	img := &image{module: c.module(m)}
	if onDisk {
		img.open = func() (*object.File, error) { return object.Open(m.Path) }
	}
	return img
}

// mmap adds an executable mapping, which replaces what it overlaps.
func (p *process) mmap(m mapping) {
	if m.end <= m.start {
		return
	}
	if p.executable == nil && !m.image.bucket {
		p.executable = m.image
	}
	old := p.mappings
	first := sort.Search(len(old), func(i int) bool { return old[i].end > m.start })
	after := sort.Search(len(old), func(i int) bool { return old[i].start >= m.end })
	pieces := []mapping{m}
	if first < after {
		if left := old[first]; left.start < m.start {
			left.end = m.start
			pieces = []mapping{left, m}
		}
		if right := old[after-1]; right.end > m.end {
			right.start, right.offset = m.end, right.offset+FileOffset(m.end-right.start)
			pieces = append(pieces, right)
		}
	}
	if len(old)-(after-first)+len(pieces) > maxMappings {
		pieces = nil
	}
	if first < after || pieces != nil {
		p.mappings = slices.Concat(old[:first], pieces, old[after:])
	}
}

// find returns the image that holds an address, or nil, and the place in it.
func (p *process) find(address runAddress) (*image, FileOffset) {
	i := sort.Search(len(p.mappings), func(i int) bool { return p.mappings[i].end > address })
	if i == len(p.mappings) || p.mappings[i].start > address {
		return nil, 0
	}
	m := p.mappings[i]
	return m.image, m.offset + FileOffset(address-m.start)
}

func (img *image) frame(offset FileOffset) Frame {
	if img.bucket {
		return Frame{Module: img.module}
	}
	return Frame{img.module, offset}
}

// load reads the image's file, the first time.
func (img *image) load() {
	if img.open == nil {
		return
	}
	if file, err := img.open(); err == nil {
		img.layout.code, img.table = codeSegments(file.File), unwind.Load(file.File)
		img.linksRuntime = unwind.IsGo(file.File) || isRust(file)
		file.Close()
	}
	img.open = nil
}

// step moves the snapshot from the frame at offset to its caller's.
func (img *image) step(offset FileOffset, snapshot *unwind.Snapshot) bool {
	img.load()
	address, ok := img.layout.Address(offset)
	return ok && img.table.Step(uint64(address), snapshot)
}

// An observation is the state of a thread when it was sampled.
type observation struct {
	pid      uint32
	inKernel bool
	// pc is the place in user space, or zero if unknown.
	pc runAddress
	// snapshot is nil without registers and stack.
	snapshot *unwind.Snapshot
}

const maxFrames = 64

func (c *collector) observe(o observation, count int64) {
	c.stack = c.stack[:0]
	if o.inKernel {
		c.stack = append(c.stack, c.bucket(Kernel))
	}
	p := c.process(o.pid)
	img, offset := p.find(o.pc)
	if img != nil {
		c.stack = append(c.stack, img.frame(offset))
	} else if !o.inKernel {
		c.stack = append(c.stack, c.bucket(Unknown))
	}
	for img != nil && o.snapshot != nil && len(c.stack) < maxFrames && img.step(offset, o.snapshot) {
		if img, offset = p.find(runAddress(o.snapshot.PC)); img != nil {
			c.stack = append(c.stack, img.frame(offset))
		}
		if img != nil && img == p.executable {
			if img.load(); !img.linksRuntime {
				break
			}
		}
	}
	c.add(count, c.stack...)
}

func isRust(file *object.File) bool {
	compilers, _ := file.Contents(".comment")
	return language.OfUnit(string(compilers), "").Compiler == language.Rustc
}
