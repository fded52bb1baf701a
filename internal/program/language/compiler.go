package language

import (
	"strings"

	"github.com/whyopt/whyopt/remark"
)

// A Compiler is a family of compilers. It is empty if not known.
type Compiler string

// The compilers.
const (
	Clang      Compiler = "clang"
	GCC        Compiler = "gcc"
	Rustc      Compiler = "rustc"
	GoCompiler Compiler = "go"
)

// Producer returns the producer of the compiler's records.
func (c Compiler) Producer() remark.Producer {
	switch c {
	case Clang, Rustc:
		return remark.LLVM
	case GCC:
		return remark.GCC
	case GoCompiler:
		return remark.Go
	}
	return ""
}

// A Dialect is a language as one compiler takes it. Either part may be unknown.
type Dialect struct {
	Language Language
	Compiler Compiler
}

// OfUnit returns the dialect of a compile unit, from DWARF's producer and name.
func OfUnit(producer, name string) Dialect {
	switch {
	case strings.Contains(producer, "rustc"): // it names clang too
		return Dialect{Rust, Rustc}
	case strings.HasPrefix(producer, "Go cmd/compile"):
		return Dialect{Go, GoCompiler}
	case strings.HasPrefix(producer, "GNU C++"):
		return Dialect{CXX, GCC}
	case strings.HasPrefix(producer, "GNU "):
		return Dialect{OfFile(name), GCC}
	case strings.Contains(producer, "clang"):
		return Dialect{OfFile(name), Clang}
	}
	return Dialect{Language: OfFile(name)}
}

// OfRecord returns the dialect that a record shows, for when its code is not at hand.
func OfRecord(record *remark.Record) Dialect {
	d := Dialect{Language: OfFile(record.Location.File)}
	switch {
	case record.Producer == remark.Go:
		return Dialect{Go, GoCompiler}
	case record.Producer == remark.GCC:
		d.Compiler = GCC
	case d.Language == Rust:
		d.Compiler = Rustc
	default:
		d.Compiler = Clang
	}
	return d.In(record.Function)
}

// In refines the dialect by the symbol of a function: link-time units and headers name no language.
func (d Dialect) In(symbol string) Dialect {
	isCCompiler := d.Compiler == Clang || d.Compiler == GCC
	switch {
	case isCCompiler && strings.HasPrefix(symbol, "_Z"):
		d.Language = CXX
	case isCCompiler && d.Language != CXX:
		d.Language = C
	}
	return d
}
