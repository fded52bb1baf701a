package sampler

import (
	"crypto/sha256"
	"debug/elf"
	"slices"
	"time"

	"github.com/whyopt/whyopt/internal/profile"
	"github.com/whyopt/whyopt/internal/profile/jit"
	"github.com/whyopt/whyopt/internal/profile/stacks"
	"github.com/whyopt/whyopt/internal/profile/tracee"
	"github.com/whyopt/whyopt/internal/program/object"
)

// jitCode is what a session knows of the code that its processes have compiled.
type jitCode struct {
	// descriptors holds, for each file that was searched, the distance from its mapping to its list of objects, or 0.
	descriptors map[stacks.File]uint64
	// linked is by the hash of a registered object, and images by path.
	linked map[[sha256.Size]byte][]stacks.Mapping
	images map[string]*profile.Binary
	// nextSearch keeps a compiler that registers nothing from costing much.
	nextSearch time.Time
}

// findJITCode maps a process's registered objects, if an address is in executable memory without a file.
func (s *session) findJITCode(pid int, pc stacks.RunAddress) {
	start := time.Now()
	if s.Process(pid).PathAt(pc) != profile.JIT || start.Before(s.jit.nextSearch) {
		return
	}
	if s.jit.linked == nil {
		s.jit = jitCode{descriptors: map[stacks.File]uint64{}, linked: map[[sha256.Size]byte][]stacks.Mapping{}, images: map[string]*profile.Binary{}}
	}
	read := func(address uint64, buffer []byte) bool {
		return len(tracee.ReadMemory(pid, address, buffer)) == len(buffer)
	}
	for m := range tracee.ExecutableMappings(tracee.Maps(pid)) {
		if _, searched := s.jit.descriptors[m.File]; !searched && profile.BucketOf(m.File.Path) == "" {
			s.jit.descriptors[m.File], start = descriptorFrom(m), time.Now()
		}
		if distance := s.jit.descriptors[m.File]; distance != 0 {
			for registered := range jit.Objects(read, uint64(m.Start)+distance) {
				for _, code := range s.jit.link(registered, read) {
					s.Map(pid, code)
				}
			}
		}
	}
	if s.Process(pid).PathAt(pc) == profile.JIT {
		s.jit.nextSearch = time.Now().Add(100 * time.Since(start))
	}
}

// descriptorFrom returns how far from the start of a mapping its file's list of objects lies, or 0.
func descriptorFrom(m stacks.Mapping) uint64 {
	file, err := object.Open(m.File.Path)
	if err != nil {
		return 0
	}
	defer file.Close()
	descriptor, defined := jit.DescriptorIn(file)
	segment := slices.IndexFunc(file.Progs, func(p *elf.Prog) bool {
		return p.Type == elf.PT_LOAD && p.Flags&elf.PF_X != 0 && uint64(m.Offset) < p.Off+p.Filesz
	})
	if !defined || segment < 0 {
		return 0
	}
	return uint64(descriptor) - (file.Progs[segment].Vaddr - file.Progs[segment].Off + uint64(m.Offset))
}

// link returns the code of a registered object. One that cannot be read has none.
func (j *jitCode) link(registered []byte, read jit.Memory) []stacks.Mapping {
	hash := sha256.Sum256(registered)
	if _, known := j.linked[hash]; known {
		return j.linked[hash]
	}
	j.linked[hash] = nil
	image, err := jit.Link(registered, read)
	if err != nil {
		return nil
	}
	b, err := profile.StoreImage(image)
	if err != nil {
		return nil
	}
	j.images[b.Path] = b
	for _, segment := range b.Layout {
		start := stacks.RunAddress(segment.Vaddr)
		j.linked[hash] = append(j.linked[hash], stacks.Mapping{Start: start, End: start + stacks.RunAddress(segment.Filesz), Offset: profile.FileOffset(segment.Off), File: stacks.File{Path: b.Path}})
	}
	return j.linked[hash]
}
