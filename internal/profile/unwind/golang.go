package unwind

import (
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

// goFunctions returns the entries of a Go program's .debug_frame that can be trusted.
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
	switches := map[uint64]bool{}
	for _, symbol := range symbols {
		if slices.Contains(stackSwitchers, strings.TrimSuffix(symbol.Name, ".abi0")) {
			switches[symbol.Value] = true
		}
	}
	return slices.DeleteFunc(parseDebugFrame(data), func(f function) bool { return switches[f.start] })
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
				functions = append(functions, function{start, end, c, entry.rest(), true})
			}
		}
	}
	return functions
}
