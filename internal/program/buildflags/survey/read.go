package survey

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/whyopt/whyopt/internal/format/archive"
	"github.com/whyopt/whyopt/internal/format/llvmir"
	"github.com/whyopt/whyopt/internal/format/section"
	"github.com/whyopt/whyopt/internal/format/section/elfsection"
	"github.com/whyopt/whyopt/internal/program/buildflags"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/object"
)

// ErrNoFlags is the error for a file that records none.
var ErrNoFlags = errors.New("it holds no compile flags: build it with whyopt build; if it was stripped, name its debug file with --debug-file")

// contents are the settings found in files.
type contents struct {
	modules   []buildflags.Setting
	functions []function
}

// A function has no symbol where it stands for all those of a source.
type function struct {
	symbol   string
	settings []buildflags.Setting
}

// Conflicts returns those among the modules of one ELF file.
func Conflicts(path string) ([]Conflict, error) {
	data, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer data.Close()
	_, carried, err := openELF(data)
	if err != nil {
		return nil, err
	}
	return newSurvey(contents{modules: moduleSettings(carried)}).Conflicts, nil
}

// errOtherFormat is the error for a file that cannot hold flags.
var errOtherFormat = errors.New("it is not an ELF program, library or object, an archive or LLVM bitcode")

func openELF(data io.ReaderAt) (*elf.File, *section.Section, error) {
	if !bytes.HasPrefix(headOf(data), []byte(elf.ELFMAG)) {
		return nil, nil, errOtherFormat
	}
	file, err := object.Read(data)
	if err != nil {
		return nil, nil, err
	}
	carried, err := elfsection.Open(file)
	if errors.Is(err, elfsection.ErrAbsent) {
		err = ErrNoFlags
	}
	return file, carried, err
}

// headOf returns enough of a file to tell its format.
func headOf(data io.ReaderAt) []byte {
	head := make([]byte, 8)
	n, _ := data.ReadAt(head, 0) // a shorter file is of no format
	return head[:n]
}

func moduleSettings(carried *section.Section) (settings []buildflags.Setting) {
	for _, module := range carried.Modules() {
		settings = append(settings, slices.Concat(buildflags.Groups(buildflags.Module, module.Properties)...)...)
	}
	return settings
}

func (c *contents) read(path, debugFile string) error {
	// Package code finds debug files and sources, but opens only linked programs that it can disassemble.
	binary, err := code.Open(path, code.Options{DebugFile: debugFile, AllowStripped: true})
	if err == nil {
		defer binary.Close()
		if binary.DebugFile() != "" {
			path = binary.DebugFile()
		}
	} else if debugFile != "" {
		return err
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	before := len(c.modules) + len(c.functions)
	if data := io.NewSectionReader(file, 0, info.Size()); archive.Is(headOf(data)) {
		err = c.readArchive(data, filepath.Dir(path))
	} else {
		err = c.readModule(data, binary)
	}
	if err == nil && len(c.modules)+len(c.functions) == before {
		return ErrNoFlags
	}
	return err
}

// readArchive adds every member that has flags, whether or not a link would take it.
func (c *contents) readArchive(data *io.SectionReader, folder string) error {
	for member, err := range archive.Members(data, folder) {
		if err != nil {
			return err
		}
		content, release, err := member.Open()
		if err == nil {
			err = c.readModule(content, nil)
			release()
		}
		if err != nil && !errors.Is(err, ErrNoFlags) && !errors.Is(err, errOtherFormat) {
			return fmt.Errorf("member %s: %w", member.Name, err)
		}
	}
	return nil
}

// readModule adds an ELF file or bitcode. The binary is nil unless the file is a linked one.
func (c *contents) readModule(data *io.SectionReader, binary *code.Binary) error {
	if llvmir.IsBitcode(headOf(data)) {
		return c.readBitcode(data)
	}
	file, carried, err := openELF(data)
	if err != nil {
		return err
	}
	c.modules = append(c.modules, moduleSettings(carried)...)
	if err := c.readFunctions(file, carried); err != nil {
		return err
	}
	c.readSources(binary, carried)
	return nil
}

// readBitcode adds the summary of an object that was compiled for LTO.
func (c *contents) readBitcode(data io.Reader) error {
	content, err := io.ReadAll(data)
	if err != nil {
		return err
	}
	summary, err := section.Open(buildflags.SummaryIn(content), section.Layout{})
	if err != nil {
		return err
	}
	c.modules = append(c.modules, moduleSettings(summary)...)
	c.readSources(nil, summary)
	return nil
}

// readFunctions adds the functions that the plugin saw.
func (c *contents) readFunctions(file *elf.File, carried *section.Section) error {
	runs, err := runsOf(carried)
	if err != nil {
		return err
	}
	symbols, _ := file.Symbols() // without them the functions go unnamed
	names := map[section.Target]string{}
	for _, symbol := range symbols {
		if elf.ST_TYPE(symbol.Info) != elf.STT_FUNC || int(symbol.Section) >= len(file.Sections) {
			continue
		}
		start := section.Target{Offset: symbol.Value}
		if file.Machine == elf.EM_ARM {
			start.Offset &^= 1 // the bit that marks Thumb code
		}
		if file.Type == elf.ET_REL {
			start.Section = file.Sections[symbol.Section].Name
		}
		names[start] = symbol.Name
	}
	for _, r := range runs {
		if r.settings != nil {
			c.functions = append(c.functions, function{names[section.Target{Section: r.Section, Offset: uint64(r.Range.Start())}], r.settings})
		}
	}
	return nil
}

// readSources adds the sources that were compiled without the plugin, with their functions if the
// binary is there to tell them.
func (c *contents) readSources(binary *code.Binary, carried *section.Section) {
	before := len(c.functions)
	for _, module := range carried.Modules() {
		if groups := buildflags.Groups(buildflags.Function, module.Properties); !module.Carried && len(groups) > 0 {
			c.functions = append(c.functions, function{settings: groups[0]})
		}
	}
	if binary == nil || len(c.functions) == before {
		return
	}
	index := NewIndex(binary, carried)
	for _, f := range binary.Functions() {
		if settings := index.ofSource(f.Range.Start()); settings != nil && f.Parent == nil {
			c.functions = append(c.functions, function{f.Symbol, settings})
		}
	}
}
