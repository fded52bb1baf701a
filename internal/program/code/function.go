package code

import (
	"cmp"
	"debug/elf"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/whyopt/whyopt/internal/program/symname"
	"github.com/whyopt/whyopt/remark"
)

// A Function is a symbol's code. There is one Function value for each, so pointers compare.
type Function struct {
	// Symbol is the name in the symbol table. A PLT stub is named like memcpy@plt.
	Symbol string
	// Aliases are the other symbols at the same address.
	Aliases []string
	Range   remark.Range
	// File is the source file's name as the symbol table has it, for a local symbol.
	File string
	// Parent is set for a part that the compiler split off, such as f.cold, and Parts for its parent.
	Parent *Function
	Parts  []*Function
}

// Whole returns the function that f is a part of, or else f.
func (f *Function) Whole() *Function { return cmp.Or(f.Parent, f) }

// Ranges returns the code of the function and its parts, by address.
func (f *Function) Ranges() []remark.Range {
	ranges := []remark.Range{f.Range}
	for _, part := range f.Parts {
		ranges = append(ranges, part.Range)
	}
	slices.SortFunc(ranges, func(a, b remark.Range) int { return cmp.Compare(a.Start(), b.Start()) })
	return ranges
}

// IsStub reports whether the function only jumps to one that is bound at run time.
func (f *Function) IsStub() bool { return strings.HasSuffix(f.Symbol, stubSuffix) }

type symbolTable struct {
	functions []*Function // by address, disjoint
	bySymbol  func() map[string][]*Function
}

// Functions returns all functions, parts and stubs, by address. The caller must not change the slice.
func (b *Binary) Functions() []*Function { return b.symbols().functions }

// FunctionAt returns the function, part or stub that holds an address, or nil.
func (b *Binary) FunctionAt(address remark.Address) *Function {
	return functionAt(b.Functions(), address)
}

func functionAt(functions []*Function, address remark.Address) *Function {
	i := sort.Search(len(functions), func(i int) bool { return functions[i].Range.End() > address })
	if i < len(functions) && functions[i].Range.Contains(address) {
		return functions[i]
	}
	return nil
}

// Lookup returns the functions with exactly this symbol: several, if it is static in several files.
func (b *Binary) Lookup(symbol string) []*Function { return b.symbols().bySymbol()[symbol] }

// Find returns the functions that a user may mean by a name: its symbol, its demangled or short
// name, or the end of that (get for lexer::get). Only the best kind of match is returned, by address.
func (b *Binary) Find(name string) []*Function {
	query := symname.NewQuery(name)
	var found []*Function
	best := symname.NoMatch
	for _, f := range b.Functions() {
		match := query.Match(f.Symbol)
		for _, alias := range f.Aliases {
			match = max(match, query.Match(alias))
		}
		if match > best {
			best, found = match, nil
		}
		if match == best && match != symname.NoMatch && !slices.Contains(found, f.Whole()) {
			found = append(found, f.Whole())
		}
	}
	return found
}

// A definition is a function symbol as the table has it.
type definition struct {
	elf.Symbol
	file string
}

func (b *Binary) readDefinitions() []definition {
	var symbols []elf.Symbol
	if f := b.fileWith(".symtab"); f != nil {
		symbols, _ = f.Symbols() // a damaged table leaves the exported functions
	}
	if symbols == nil {
		symbols, _ = b.program.DynamicSymbols()
	}
	var definitions []definition
	file := ""
	for _, s := range symbols {
		switch kind := elf.ST_TYPE(s.Info); {
		case kind == elf.STT_FILE:
			file = s.Name
		case kind != elf.STT_FUNC && kind != elf.STT_GNU_IFUNC || s.Section == elf.SHN_UNDEF:
		case elf.ST_BIND(s.Info) == elf.STB_LOCAL:
			definitions = append(definitions, definition{s, file})
		default:
			definitions = append(definitions, definition{s, ""})
		}
	}
	// Of the symbols at one address, the one that a user knows comes first: malloc, not __libc_malloc.
	underscores := func(d definition) int { return len(d.Name) - len(strings.TrimLeft(d.Name, "_")) }
	slices.SortStableFunc(definitions, func(a, b definition) int {
		if a.Value != b.Value {
			return cmp.Compare(a.Value, b.Value)
		}
		return cmp.Or(cmp.Compare(b.Size, a.Size), cmp.Compare(underscores(a), underscores(b)))
	})
	return definitions
}

func (b *Binary) readSymbols() *symbolTable {
	var functions []*Function
	code := b.CodeRanges()
	stubs := b.stubSections()
	for _, d := range b.readDefinitions() {
		start := remark.Address(d.Value)
		section := slices.IndexFunc(code, func(r remark.Range) bool { return r.Contains(start) })
		if section < 0 || Contains(stubs, start) {
			continue
		}
		if n := len(functions); n > 0 && functions[n-1].Range.Start() == start {
			functions[n-1].Aliases = append(functions[n-1].Aliases, d.Name)
			continue
		}
		end := code[section].End() // assembly may give no size: it then runs to the next symbol
		if d.Size != 0 && d.Size < uint64(end-start) {
			end = start + remark.Address(d.Size)
		}
		functions = append(functions, &Function{Symbol: d.Name, Range: remark.Range{start, end}, File: d.file})
	}
	trimOverlaps(functions)
	functions = append(functions, b.readStubs(stubs, functions)...)
	slices.SortStableFunc(functions, func(a, b *Function) int { return cmp.Compare(a.Range.Start(), b.Range.Start()) })
	trimOverlaps(functions)
	table := &symbolTable{functions: functions}
	table.bySymbol = sync.OnceValue(table.indexSymbols)
	table.adoptParts()
	return table
}

func trimOverlaps(functions []*Function) {
	for i := 1; i < len(functions); i++ {
		functions[i-1].Range[1] = min(functions[i-1].Range.End(), functions[i].Range.Start())
	}
}

func (t *symbolTable) indexSymbols() map[string][]*Function {
	index := make(map[string][]*Function, len(t.functions))
	for _, f := range t.functions {
		index[f.Symbol] = append(index[f.Symbol], f)
		for _, alias := range f.Aliases {
			index[alias] = append(index[alias], f)
		}
	}
	return index
}

// adoptParts links f.cold to f. LLVM's f.cold.1 is not a part: it is called, as a function of its own.
func (t *symbolTable) adoptParts() {
	for _, part := range t.functions {
		name, isPart := strings.CutSuffix(part.Symbol, ".cold")
		if !isPart {
			name, _, isPart = strings.Cut(part.Symbol, ".__part.")
		}
		if !isPart {
			continue
		}
		parents := t.bySymbol()[name]
		if len(parents) > 1 {
			parents = inFile(parents, part.File)
		}
		if len(parents) == 1 && parents[0].Parent == nil && parents[0] != part && part.Parts == nil {
			part.Parent, parents[0].Parts = parents[0], append(parents[0].Parts, part)
		}
	}
}

// inFile returns the functions that are local to a file, or else the global ones.
func inFile(functions []*Function, file string) []*Function {
	if !slices.ContainsFunc(functions, func(f *Function) bool { return f.File == file }) {
		file = ""
	}
	return slices.DeleteFunc(slices.Clone(functions), func(f *Function) bool { return f.File != file })
}
