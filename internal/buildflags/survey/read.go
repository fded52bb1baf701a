package survey

import (
	"debug/elf"
	"errors"
	"fmt"
	"slices"

	"github.com/whyopt/whyopt/internal/buildflags"
	"github.com/whyopt/whyopt/internal/code"
	"github.com/whyopt/whyopt/internal/format/section"
	"github.com/whyopt/whyopt/internal/format/section/elfsection"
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
	file, carried, err := open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return newSurvey(contents{modules: moduleSettings(carried)}).Conflicts, nil
}

func open(path string) (*elf.File, *section.Section, error) {
	file, err := elf.Open(path)
	if _, other := errors.AsType[*elf.FormatError](err); other {
		return nil, nil, fmt.Errorf("it is not an ELF program, library or object (%w)", err)
	} else if err != nil {
		return nil, nil, err
	}
	carried, err := elfsection.Open(file)
	if errors.Is(err, elfsection.ErrAbsent) {
		err = ErrNoFlags
	}
	if err != nil {
		file.Close()
		return nil, nil, err
	}
	return file, carried, nil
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
	file, carried, err := open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	before := len(c.modules) + len(c.functions)
	c.modules = append(c.modules, moduleSettings(carried)...)
	if err := c.readFunctions(file, carried); err != nil {
		return err
	}
	c.readSources(binary, carried)
	if len(c.modules)+len(c.functions) == before {
		return ErrNoFlags
	}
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
