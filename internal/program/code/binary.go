// Package code reads a linked ELF program: its functions, their instructions, blocks and loops,
// and the inline frames of each address. Everything is decoded when first asked for. All addresses
// are link-time addresses.
package code

import (
	"debug/elf"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/whyopt/whyopt/internal/program/code/debuginfo"
	"github.com/whyopt/whyopt/internal/program/object"
	"github.com/whyopt/whyopt/remark"
)

// The causes for which a binary is refused. Errors wrap them with the path and the remedy.
var (
	ErrUnsupported = errors.New("unsupported machine")
	ErrNotLinked   = errors.New("not a linked program")
	ErrStripped    = errors.New("stripped")
	ErrNoCode      = errors.New("a debug file without code")
	ErrNoLines     = errors.New("no line tables")
	ErrMismatch    = errors.New("from another build")
)

// A Machine is an instruction set.
type Machine string

// The supported machines.
const (
	AMD64 Machine = "x86-64"
	ARM64 Machine = "arm64"
)

// Options adjust Open.
type Options struct {
	// DebugFile names the separate debug file. Otherwise it is sought by build id and debuglink,
	// and then from the debuginfod servers that the environment names.
	DebugFile string
	// AllowStripped accepts a binary without a symbol table, such as a system library. Only its
	// exported functions and PLT stubs are then known.
	AllowStripped bool
	// Fetch asks debuginfod even though a stripped binary is allowed.
	Fetch bool
}

// A Binary is an executable or a shared library, with its debug file. It is safe for concurrent use.
type Binary struct {
	Path    string
	Machine Machine

	program *object.File
	debug   *object.File // nil if there is no separate one

	symbols     func() *symbolTable
	relocations func() map[remark.Address]relocation
	debugInfo   func() *debuginfo.Data

	bodies     cache[*Function, *Body]
	returns    cache[*Function, bool]
	bare       cache[*Function, *Instance]
	splitDebug cache[string, splitFile]
}

// Open maps a binary into memory.
func Open(path string, options Options) (*Binary, error) {
	program, err := object.Open(path)
	if err != nil {
		return nil, err
	}
	b := &Binary{Path: path, program: program}
	if err := b.check(options); err != nil {
		return nil, errors.Join(err, b.Close())
	}
	b.symbols = sync.OnceValue(b.readSymbols)
	b.relocations = sync.OnceValue(b.readRelocations)
	b.debugInfo = sync.OnceValue(b.readDebugInfo)
	return b, nil
}

func (b *Binary) check(options Options) error {
	switch f := b.program; {
	case f.Class != elf.ELFCLASS64 || f.Data != elf.ELFDATA2LSB || f.Machine != elf.EM_X86_64 && f.Machine != elf.EM_AARCH64:
		return fmt.Errorf("%s: %w (%v, %v, %v): whyopt reads x86-64 and arm64", b.Path, ErrUnsupported, f.Machine, f.Class, f.Data)
	case f.Type != elf.ET_EXEC && f.Type != elf.ET_DYN:
		return fmt.Errorf("%s is %w: name the executable or shared library that holds its code", b.Path, ErrNotLinked)
	case f.Section(".text") != nil && f.Section(".text").Type == elf.SHT_NOBITS:
		return fmt.Errorf("%s is %w: name the program, and pass this file with --debug-file", b.Path, ErrNoCode)
	case f.Machine == elf.EM_X86_64:
		b.Machine = AMD64
	default:
		b.Machine = ARM64
	}
	var err error
	if b.debug, err = findDebugFile(b.program, options.DebugFile); err != nil {
		return err
	}
	var unfetched error
	if b.debug == nil && !b.program.Has(".debug_info") && (!options.AllowStripped || options.Fetch) {
		b.debug, unfetched = fetchDebugFile(b.program)
	}
	if b.fileWith(".symtab") == nil && !options.AllowStripped {
		if unfetched != nil {
			return fmt.Errorf("%s is %w, and %w", b.Path, ErrStripped, unfetched)
		}
		return fmt.Errorf("%s is %w: name its debug file with --debug-file, or build it without -s and strip", b.Path, ErrStripped)
	}
	return nil
}

// Close unmaps the files. Nothing that came from the binary may be used afterwards, except strings.
func (b *Binary) Close() error {
	err := errors.Join(b.program.Close(), b.debug.Close())
	for _, split := range b.splitDebug.values {
		err = errors.Join(err, split().file.Close())
	}
	return err
}

// BuildID returns the GNU build id in hexadecimal, or "" if there is none.
func (b *Binary) BuildID() string { return b.program.BuildID() }

// DebugFile returns the path of the separate debug file, or "" if none is in use.
func (b *Binary) DebugFile() string {
	if b.debug == nil {
		return ""
	}
	return b.debug.Path
}

// Section returns the decompressed contents of a section of the binary or else its debug file, or
// nil if neither has it. The bytes are read-only.
func (b *Binary) Section(name string) ([]byte, error) {
	if f := b.fileWith(name); f != nil {
		return f.Contents(name)
	}
	return nil, nil
}

// HasSection reports whether the binary or its debug file has a section.
func (b *Binary) HasSection(name string) bool { return b.fileWith(name) != nil }

func (b *Binary) fileWith(section string) *object.File {
	for _, f := range []*object.File{b.program, b.debug} {
		if f != nil && f.Has(section) {
			return f
		}
	}
	return nil
}

// AddressOf returns the address at which an offset into the file is loaded.
func (b *Binary) AddressOf(fileOffset uint64) (remark.Address, bool) {
	for _, p := range b.program.Progs {
		if p.Type == elf.PT_LOAD && fileOffset-p.Off < p.Filesz {
			return remark.Address(p.Vaddr + fileOffset - p.Off), true
		}
	}
	return 0, false
}

// bytesAt returns the file's bytes from an address to the end of its segment.
func (b *Binary) bytesAt(address remark.Address) []byte {
	for _, p := range b.program.Progs {
		if offset := uint64(address) - p.Vaddr; p.Type == elf.PT_LOAD && offset < p.Filesz {
			return b.program.Slice(p.Off+offset, p.Filesz-offset)
		}
	}
	return nil
}

func (b *Binary) bytesOf(r remark.Range) []byte {
	data := b.bytesAt(r.Start())
	return data[:min(uint64(len(data)), uint64(r.End()-r.Start()))]
}

// CodeRanges returns the ranges of the executable sections.
func (b *Binary) CodeRanges() []remark.Range {
	var ranges []remark.Range
	for _, s := range b.program.Sections {
		if s.Flags&elf.SHF_EXECINSTR != 0 {
			ranges = append(ranges, remark.Range{remark.Address(s.Addr), remark.Address(s.Addr + s.Size)})
		}
	}
	return ranges
}

// Contains reports whether any of the ranges holds an address.
func Contains(ranges []remark.Range, address remark.Address) bool {
	return slices.ContainsFunc(ranges, func(r remark.Range) bool { return r.Contains(address) })
}

// AppendRange adds a range that lies after the others, joining it to the last if they touch.
func AppendRange(ranges []remark.Range, r remark.Range) []remark.Range {
	if n := len(ranges); n > 0 && ranges[n-1].End() >= r.Start() {
		ranges[n-1][1] = max(ranges[n-1].End(), r.End())
		return ranges
	}
	return append(ranges, r)
}

// A cache computes each key's value once, and those of different keys side by side.
type cache[K comparable, V any] struct {
	mutex  sync.Mutex
	values map[K]func() V
}

func (c *cache[K, V]) get(key K, compute func(K) V) V {
	c.mutex.Lock()
	value, known := c.values[key]
	if !known {
		if c.values == nil {
			c.values = map[K]func() V{}
		}
		value = sync.OnceValue(func() V { return compute(key) })
		c.values[key] = value
	}
	c.mutex.Unlock()
	return value()
}
