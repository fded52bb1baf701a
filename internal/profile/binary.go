package profile

import (
	"crypto/sha256"
	"debug/elf"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/whyopt/whyopt/internal/program/object"
)

// A Binary is what it takes to find an ELF file, and places in it, in a profile.
type Binary struct {
	Module
	modified time.Time
	Layout
}

// A Layout is the executable segments of a file.
type Layout []elf.ProgHeader

// Identify reads the identity and the layout of an ELF executable or shared library.
func Identify(path string) (*Binary, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	file, err := object.Open(path)
	if err != nil {
		return nil, fmt.Errorf("a profile needs an ELF executable or shared library: %w", err)
	}
	defer file.Close()
	b := &Binary{Module: Module{Path: path, BuildID: file.BuildID()}, modified: info.ModTime(), Layout: LayoutOf(file.File)}
	if len(b.Layout) > 0 {
		first := b.Layout[0]
		b.CodeStart = FileOffset(first.Off - first.Off%max(first.Align, 1))
	}
	if b.BuildID == "" {
		if b.Digest, err = digest(file.File); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return b, nil
}

func isCode(segment *elf.Prog) bool {
	return segment.Type == elf.PT_LOAD && segment.Flags&elf.PF_X != 0
}

// LayoutOf reads a file's layout.
func LayoutOf(file *elf.File) Layout {
	var code Layout
	for _, segment := range file.Progs {
		if isCode(segment) {
			code = append(code, segment.ProgHeader)
		}
	}
	return code
}

// digest hashes the code and its place. It leaves out the ELF header, which stripping rewrites.
func digest(file *elf.File) (string, error) {
	const headerSize = 64
	hash := sha256.New()
	for _, segment := range file.Progs {
		if !isCode(segment) {
			continue
		}
		fmt.Fprintf(hash, "%x %x\n", segment.Off, segment.Vaddr)
		skip := headerSize - int64(min(segment.Off, headerSize))
		if _, err := io.Copy(hash, io.NewSectionReader(segment, skip, int64(segment.Filesz)-skip)); err != nil {
			return "", err
		}
	}
	return hex.EncodeToString(hash.Sum(nil)[:20]), nil
}

// Address returns the link-time address of the code at an offset.
func (l Layout) Address(offset FileOffset) (Address, bool) {
	for _, segment := range l {
		if within := uint64(offset) - segment.Off; within < segment.Filesz {
			return Address(segment.Vaddr + within), true
		}
	}
	return 0, false
}

// ErrOtherBinary is in the error for a profile that was not taken of a given binary.
var ErrOtherBinary = errors.New("the profile is of another binary")

// ModulesOf returns the indices of the modules that are the binary: one, unless copies of it ran
// from several paths. With none, the error says what was profiled instead and what to do.
//
// A module is recognised by its build id or its digest. Where the profile has neither, the name must
// agree, the binary must be older than the profile, and every sample must lie in its code.
func (p *Profile) ModulesOf(b *Binary) ([]int, error) {
	var found []int
	var namesake string
	for i, m := range p.Modules {
		difference := p.difference(i, b)
		if difference == "" {
			found = append(found, i)
		} else if m.Name() == b.Name() {
			namesake = difference
		}
	}
	const remedy = "take a new one with: whyopt profile -- "
	switch {
	case len(found) > 0:
		return found, nil
	case namesake != "":
		return nil, fmt.Errorf("%w: %s was rebuilt since (%s); %s%s", ErrOtherBinary, b.Path, namesake, remedy, b.Path)
	}
	return nil, fmt.Errorf("%w: it covers %s, but not %s; %s%s", ErrOtherBinary, p.busiestFiles(), b.Path, remedy, b.Path)
}

// difference says how a module differs from the binary, or nothing if it is the binary.
func (p *Profile) difference(module int, b *Binary) string {
	switch m := p.Modules[module]; {
	case m.BuildID != "":
		if !sameBuildID(m.BuildID, b.BuildID) {
			return fmt.Sprintf("its build id is %q, the profile's %q", b.BuildID, m.BuildID)
		}
	case m.Digest != "":
		if m.Digest != b.Digest {
			return "its code differs"
		}
	case m.Name() != b.Name():
		return "its name differs"
	case b.modified.After(p.Taken):
		return "it is newer than the profile, which has no build id to go by"
	case !p.liesWithin(module, b):
		return "some samples lie outside its code"
	}
	return ""
}

// sameBuildID allows for perf, which pads or cuts an id to 20 bytes.
func sameBuildID(profiled, actual string) bool {
	const perfDigits = 40
	return profiled == actual ||
		actual != "" && profiled == (actual + strings.Repeat("0", perfDigits))[:perfDigits]
}

func (p *Profile) liesWithin(module int, b *Binary) bool {
	for _, sample := range p.Samples {
		if leaf := sample.Stack[0]; leaf.Module == module {
			address, ok := leaf.Address(b.Address)
			if !ok || !slices.ContainsFunc(b.Layout, func(s elf.ProgHeader) bool { return uint64(address)-s.Vaddr < s.Memsz }) {
				return false
			}
		}
	}
	return true
}

func (p *Profile) busiestFiles() string {
	const shown = 3
	var names []string
	for _, share := range p.Shares() {
		if !share.Module.IsBucket() && len(names) < shown {
			names = append(names, fmt.Sprintf("%q", share.Module.Name()))
		}
	}
	if len(names) == 0 {
		return "no file"
	}
	return strings.Join(names, ", ")
}
