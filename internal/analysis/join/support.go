package join

import (
	"debug/buildinfo"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/symname"
)

// The buckets for code that is linked into a program, and does for it what libc does for C.
const (
	GoCollector   = "[Go collector]" // the garbage collector's work that no call of the user's leads to
	GoRuntime     = "[Go runtime]"
	GoLibrary     = "[Go library]" // the rest of the standard library
	RustAllocator = "[Rust allocator]"
)

// support tells a program's own functions from those that its language brings along.
type support struct {
	program *Program
	// goModules are the modules of a Go program. There are none if its build information is gone.
	goModules []string
	buckets   map[*code.Function]string
}

func newSupport(program *Program) *support {
	s := &support{program: program, buckets: map[*code.Function]string{}}
	if info, err := buildinfo.ReadFile(program.Binary.Path); err == nil {
		s.goModules = []string{info.Path, info.Main.Path}
		for _, module := range info.Deps {
			s.goModules = append(s.goModules, module.Path)
		}
	}
	return s
}

// bucketOf returns the bucket of a supporting function, and "" for one of the program's own.
func (s *support) bucketOf(function *code.Function) string {
	bucket, known := s.buckets[function]
	if !known {
		bucket = s.classify(function)
		s.buckets[function] = bucket
	}
	return bucket
}

func (s *support) classify(function *code.Function) string {
	if IsRustAllocator(function.Symbol) {
		return RustAllocator
	}
	if s.goModules == nil {
		return ""
	}
	binary := s.program.Binary
	unit := binary.UnitAt(function.Range.Start())
	if unit == nil || !strings.HasPrefix(unit.Producer, "Go cmd/compile") || !s.isStandardGo(unit.Name) {
		return ""
	}
	// Whoever has the remarks of a standard package wants it explained. An error shows when they are read again.
	if records, err := s.program.Records.InFunction(binary.Disassemble(function)); err != nil || len(records) > 0 {
		return ""
	}
	if unit.Name == "runtime" || strings.HasPrefix(unit.Name, "internal/runtime/") {
		return GoRuntime
	}
	return GoLibrary
}

// isStandardGo judges a package by its path, since -trimpath hides where its files were.
func (s *support) isStandardGo(path string) bool {
	first, _, _ := strings.Cut(path, "/")
	return path != "main" && !strings.Contains(first, ".") && !slices.ContainsFunc(s.goModules, func(module string) bool {
		return strings.HasPrefix(strings.TrimSuffix(path, "_test")+"/", module+"/")
	})
}

// isGoCollector knows the functions from which the collector marks, sweeps and returns memory.
func isGoCollector(function *code.Function) bool {
	return hasAnyPrefix(function.Symbol, "runtime.gcBgMarkWorker", "runtime.gcDrain", "runtime.gcAssistAlloc", "runtime.gcStart",
		"runtime.gcMark", "runtime.bgsweep", "runtime.bgscavenge")
}

// IsRustAllocator reports whether a symbol is Rust's way to the allocator, or grows a collection's buffer.
func IsRustAllocator(symbol string) bool {
	if !strings.Contains(symbol, "raw_vec") && !strings.Contains(symbol, "__r") {
		return false // demangling is slow
	}
	name := strings.TrimPrefix(strings.TrimPrefix(symname.Qualified(symbol), "<"), "__rustc::")
	return hasAnyPrefix(name, "alloc::raw_vec::", "__rust_alloc", "__rust_dealloc", "__rust_realloc", "__rust_no_alloc_shim", "__rdl_")
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}
