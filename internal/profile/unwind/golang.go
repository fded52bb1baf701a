package unwind

import (
	"cmp"
	"debug/elf"
	"slices"
	"strings"
)

// stackSwitchers are the functions of Go's runtime that move to another stack, which their call
// frame information does not say.
var stackSwitchers = []string{
	"runtime.systemstack", "runtime.mcall", "runtime.morestack", "runtime.asmcgocall", "runtime.cgocallback",
	"runtime.switchToCrashStack0", "runtime.nanotime1", "runtime.walltime", "runtime.vgetrandom1", "time.now", "runtime.clone", "gogo",
}

// stackBottoms are where the stacks of goroutines and of Go's threads begin.
var stackBottoms = []string{"runtime.goexit", "runtime.mstart", "runtime.rt0_go"}

// A functionKind says how far a function's call frame information can be trusted.
type functionKind uint8

const (
	described functionKind = iota
	goPlain                // it keeps a frame pointer, and does not say so
	goSwitcher
	goBottom
)

// goFunctions returns the entries of a Go program's .debug_frame.
func goFunctions(file *elf.File) []function {
	section := file.Section(".debug_frame")
	if section == nil || !IsGo(file) {
		return nil
	}
	data, err := section.Data()
	if err != nil {
		return nil
	}
	symbols, err := file.Symbols()
	if err != nil {
		return nil
	}
	kinds := map[uint64]functionKind{}
	for _, symbol := range symbols {
		if name := strings.TrimSuffix(symbol.Name, ".abi0"); slices.Contains(stackSwitchers, name) {
			kinds[symbol.Value] = goSwitcher
		} else if slices.Contains(stackBottoms, name) {
			kinds[symbol.Value] = goBottom
		}
	}
	functions := parseDebugFrame(data)
	for i := range functions {
		functions[i].kind = cmp.Or(kinds[functions[i].start], functions[i].kind)
	}
	return functions
}

// IsGo reports whether Go's linker had a part in a file.
func IsGo(file *elf.File) bool { return file.Section(".go.buildinfo") != nil }

// parseDebugFrame reads entries up to the first damage. Unlike those of .eh_frame, they name their
// common entry by its offset, and hold plain addresses.
func parseDebugFrame(section []byte) (functions []function) {
	const commonID = 0xffffffff
	commons := map[uint64]*common{}
	for in := (cursor{data: section}); in.more(); {
		offset := in.offset
		entry := cursor{data: in.take(in.fixed(4))}
		if id := entry.fixed(4); id == commonID {
			commons[offset] = parseCommon(&entry)
		} else if c := commons[id]; c != nil && !c.augmented {
			start := entry.fixed(8)
			if end := start + entry.fixed(8); !entry.failed && start < end {
				functions = append(functions, function{start, end, c, entry.rest(), goPlain})
			}
		}
	}
	return functions
}
