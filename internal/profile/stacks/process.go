package stacks

import (
	"slices"
	"sort"

	"github.com/whyopt/whyopt/internal/profile"
)

// A RunAddress is an address in a running process.
type RunAddress uint64

// A Mapping is executable memory, from Start up to End.
type Mapping struct {
	Start, End RunAddress
	Offset     profile.FileOffset
	File       File
}

// A File is what the kernel tells of a mapping's file.
type File struct {
	Path, BuildID     string
	Inode, Generation uint64
}

// A Process is an address space.
type Process struct {
	// mappings is sorted and has no overlaps. It is shared after a fork, so never changed in place.
	mappings []mapping
}

type mapping struct {
	start, end RunAddress
	offset     profile.FileOffset
	image      *Image
}

// maxMappings bounds the executable mappings of a process. Samples in further ones are unknown.
const maxMappings = 4096

// IsEmpty reports whether no mapping is known.
func (p *Process) IsEmpty() bool { return len(p.mappings) == 0 }

// PathAt returns the path of the module or the name of the bucket that holds an address, or nothing.
func (p *Process) PathAt(address RunAddress) string {
	if img, _ := p.find(address); img != nil {
		return img.path
	}
	return ""
}

// add adds an executable mapping, which replaces what it overlaps.
func (p *Process) add(m mapping) {
	if m.end <= m.start {
		return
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
			right.start, right.offset = m.end, right.offset+profile.FileOffset(m.end-right.start)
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
func (p *Process) find(address RunAddress) (*Image, profile.FileOffset) {
	i := sort.Search(len(p.mappings), func(i int) bool { return p.mappings[i].end > address })
	if i == len(p.mappings) || p.mappings[i].start > address {
		return nil, 0
	}
	m := p.mappings[i]
	return m.image, m.offset + profile.FileOffset(address-m.start)
}
