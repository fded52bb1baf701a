package compiler

import (
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/toolchain/response"
)

// A RustCall is the command line of rustc, with its response files read.
type RustCall struct {
	// Source is the crate's root, "-" for standard input, or empty.
	Source string
	// options holds each option's values in order. Codegen options are keyed as "-Copt-level".
	options map[string][]string
}

// ParseRust reads the arguments of rustc as a process in dir would.
func ParseRust(args []string, dir string) RustCall {
	var words []string
	for _, arg := range args {
		if text, ok := response.Read(arg, dir); ok {
			words = append(words, strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })...)
		} else {
			words = append(words, arg)
		}
	}
	call := RustCall{options: map[string][]string{}}
	for i := 0; i < len(words); i++ {
		word := words[i]
		if word == "-" || !strings.HasPrefix(word, "-") {
			call.Source = word
			continue
		}
		name, value, _ := strings.Cut(word, "=")
		if word[1] != '-' {
			name, value = word[:2], word[2:]
		}
		switch name {
		case "-g":
			name, value = "-Cdebuginfo", "2"
		case "-O":
			name, value = "-Copt-level", "3"
		case "-v", "-V", "-h", "--verbose", "--version", "--help", "--test":
		default:
			if name == word && i+1 < len(words) {
				i++
				value = words[i]
			}
		}
		if name == "--codegen" {
			name = "-C"
		}
		if name == "-C" || name == "-Z" {
			key, setting, _ := strings.Cut(value, "=")
			name, value = name+strings.ReplaceAll(key, "_", "-"), setting
		}
		call.options[name] = append(call.options[name], value)
	}
	return call
}

// Has reports whether the option is given.
func (c RustCall) Has(option string) bool { return len(c.options[option]) > 0 }

// Value returns the last value of an option, or "".
func (c RustCall) Value(option string) string {
	if values := c.options[option]; len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// List returns the values of an option that may be repeated or hold commas.
func (c RustCall) List(option string) []string {
	return strings.FieldsFunc(strings.Join(c.options[option], ","), func(r rune) bool { return r == ',' })
}

// Optimizes reports whether the call's optimization level is above 0.
func (c RustCall) Optimizes() bool { return c.Has("-Copt-level") && c.Value("-Copt-level") != "0" }

// HasDebugInfo reports whether the call asks for line tables or more.
func (c RustCall) HasDebugInfo() bool {
	return !slices.Contains([]string{"", "0", "none"}, c.Value("-Cdebuginfo"))
}

// MakesCode reports whether the call runs LLVM, where a check or a query does not.
func (c RustCall) MakesCode() bool {
	if c.Source == "" || c.Has("--print") || c.Has("-V") || c.Has("--version") {
		return false
	}
	return !c.Has("--emit") || c.emits("link", "obj", "asm", "llvm-ir", "llvm-bc")
}

// UsesThinLTO reports whether the last round of optimization, which vectorizes and unrolls, is left
// to ThinLTO. Unasked, rustc does that between the codegen units of a crate.
func (c RustCall) UsesThinLTO() bool {
	if !c.Optimizes() || c.Has("-Clinker-plugin-lto") {
		return false
	}
	if c.Has("-Clto") {
		return c.Value("-Clto") == "thin"
	}
	if c.Has("-Ccodegen-units") {
		return c.Value("-Ccodegen-units") != "1"
	}
	// Each of these is one file, for which rustc makes one unit.
	return !c.emits("obj", "asm", "llvm-ir", "llvm-bc")
}

func (c RustCall) emits(kinds ...string) bool {
	return slices.ContainsFunc(c.List("--emit"), func(emit string) bool {
		kind, _, _ := strings.Cut(emit, "=")
		return slices.Contains(kinds, kind)
	})
}
