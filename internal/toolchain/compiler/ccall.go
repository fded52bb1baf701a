package compiler

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/internal/toolchain/response"
)

// A Stop is the last step that a call of a C compiler takes.
type Stop int

// The stops. When flags name several, the earliest wins.
const (
	AtQuery    Stop = iota // no code is made: -E, -M, -fsyntax-only, --version, an option that lacks its value
	AtAssembly             // -S
	AtObject               // -c
	AtLink
)

// An Input is a file named on a command line.
type Input struct {
	Path     string
	Language language.Language
}

// IsSource reports whether the input goes through the optimizer.
func (in Input) IsSource() bool {
	return in.Language == language.C || in.Language == language.CXX || in.Language == language.Other
}

// A CCall is the command line of clang or gcc, with its response files read.
type CCall struct {
	Stop   Stop
	Inputs []Input
	// Output is the value of -o, or empty.
	Output string
	// Flags holds the options in order. A separate value is joined to its option by "=".
	Flags []string
}

// ParseC reads the arguments of clang or gcc as a process in dir would.
func ParseC(args []string, dir string) CCall {
	call := CCall{Stop: AtLink}
	args = response.Expand(args, dir)
	forced, onlyInputs := "none", false
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if onlyInputs || arg == "-" || !strings.HasPrefix(arg, "-") {
			call.Inputs = append(call.Inputs, Input{arg, languageOf(arg, forced)})
			continue
		}
		switch {
		case arg == "--":
			onlyInputs = true
		case takesValue(arg) && i+1 == len(args):
			call.Stop = AtQuery // an error, which any word after it would hide
		case takesValue(arg):
			i++
			arg += "=" + args[i]
		}
		call.Flags = append(call.Flags, arg)
		call.Stop = min(call.Stop, stopOf(arg))
		if value, ok := cutOption(arg, "--output=", "-o=", "-o"); ok && !strings.HasPrefix(arg, "-obj") {
			call.Output = value
		} else if value, ok := cutOption(arg, "--language=", "-x=", "-x"); ok {
			forced = value
		}
	}
	if len(call.Inputs) == 0 {
		call.Stop = AtQuery
	} else if !slices.ContainsFunc(call.Inputs, func(in Input) bool { return in.Language != language.Header }) {
		call.Stop = min(call.Stop, AtObject)
	}
	return call
}

func cutOption(arg string, prefixes ...string) (string, bool) {
	for _, prefix := range prefixes {
		if value, ok := strings.CutPrefix(arg, prefix); ok {
			return value, true
		}
	}
	return "", false
}

func takesValue(option string) bool {
	switch option {
	case "-o", "-x", "-I", "-D", "-U", "-L", "-l", "-B", "-F", "-T", "-u", "-e", "-z", "-A", "-G",
		"-MF", "-MT", "-MQ", "-MJ", "-include", "-include-pch", "-imacros", "-isystem", "-iquote", "-idirafter",
		"-iprefix", "-iwithprefix", "-iwithprefixbefore", "-isysroot", "-imultilib", "-imultiarch", "-iframework",
		"-cxx-isystem", "-isystem-after", "-ivfsoverlay", "-mllvm", "-target", "-arch", "-framework", "-rpath",
		"-resource-dir", "-working-directory", "-serialize-diagnostics", "--serialize-diagnostics", "-dependency-file",
		"-aux-info", "-dumpdir", "-dumpbase", "-dumpbase-ext", "-wrapper", "-specs", "-fdebug-compilation-dir",
		"--param", "--sysroot", "--config", "--output", "--language", "--include", "--std":
		return true
	}
	return strings.HasPrefix(option, "-X") && len(option) > 2
}

func stopOf(flag string) Stop {
	switch flag {
	case "-E", "-M", "-MM", "-###", "-fsyntax-only", "--version", "--help", "-dumpversion", "-dumpmachine",
		"--analyze", "-emit-ast", "--precompile", "--preprocess", "-cc1", "-cc1as":
		return AtQuery
	case "-S", "--assemble":
		return AtAssembly
	case "-c", "--compile":
		return AtObject
	}
	if _, asks := cutOption(flag, "-print-", "--print-", "--help="); asks {
		return AtQuery
	}
	return AtLink
}

// languageOf returns the language of a file, given the last -x before it.
func languageOf(path, forced string) language.Language {
	switch {
	case forced == "none":
		if written := language.OfFile(path); written != language.Rust && written != language.Go {
			return written
		}
		return language.None
	case strings.HasSuffix(forced, "-header"):
		return language.Header
	case strings.HasPrefix(forced, "assembler"):
		return language.Assembly
	case strings.HasPrefix(forced, "c++"):
		return language.CXX
	case forced == "c" || forced == "cpp-output":
		return language.C
	}
	return language.Other
}

// Sources returns the paths of the inputs that go through the optimizer.
func (c CCall) Sources() []string {
	var paths []string
	for _, in := range c.Inputs {
		if in.IsSource() {
			paths = append(paths, in.Path)
		}
	}
	return paths
}

// HasInput reports whether an input is in the language.
func (c CCall) HasInput(written language.Language) bool {
	return slices.ContainsFunc(c.Inputs, func(in Input) bool { return in.Language == written })
}

// Last returns the last flag that starts with one of the prefixes, or "".
func (c CCall) Last(prefixes ...string) string {
	for _, flag := range slices.Backward(c.Flags) {
		if _, ok := cutOption(flag, prefixes...); ok {
			return flag
		}
	}
	return ""
}

// Value returns what follows the prefix in the last flag that starts with one of them, or "".
func (c CCall) Value(prefixes ...string) string {
	value, _ := cutOption(c.Last(prefixes...), prefixes...)
	return value
}

// LinkerArgs returns what -Wl and -Xlinker hand to the linker.
func (c CCall) LinkerArgs() []string {
	var args []string
	for _, flag := range c.Flags {
		if list, ok := strings.CutPrefix(flag, "-Wl,"); ok {
			args = append(args, strings.Split(list, ",")...)
		} else if arg, ok := strings.CutPrefix(flag, "-Xlinker="); ok {
			args = append(args, arg)
		}
	}
	return args
}

// HasDebugInfo reports whether the call ends up with line tables or more.
func (c CCall) HasDebugInfo() bool {
	for _, flag := range slices.Backward(c.Flags) {
		switch strings.TrimRight(flag, "-123456") {
		case "-g0", "-ggdb0":
			return false
		case "-g", "-ggdb", "-gdwarf", "-glldb", "-gsce", "-gdbx", "-gfull", "-gused", "-gmlt", "-gmodules",
			"-gline-tables-only", "-gline-directives-only", "--debug":
			return true
		}
	}
	return false
}

// OptLevel returns "0", "1", "2", "3", "s" or "z".
func (c CCall) OptLevel() string {
	if c.Last("-O", "--optimize") == "" {
		return "0"
	}
	switch level := c.Value("-O", "--optimize=", "--optimize"); level {
	case "0", "1", "2", "s", "z":
		return level
	case "", "g":
		return "1"
	}
	return "3"
}

// LTO reports whether the call asks for link-time optimization.
func (c CCall) LTO() bool {
	for _, flag := range slices.Backward(c.Flags) {
		if name, _, _ := strings.Cut(flag, "="); name == "-flto" || name == "-fno-lto" {
			return name == "-flto"
		}
	}
	return false
}

// OutputOf returns the file that the code of a source ends up in.
func (c CCall) OutputOf(source string) string {
	name := strings.TrimSuffix(filepath.Base(source), filepath.Ext(source))
	switch {
	case c.Output != "":
		return c.Output
	case c.Stop == AtLink:
		return "a.out"
	case slices.Contains(c.Flags, "-emit-llvm"):
		return name + map[Stop]string{AtAssembly: ".ll", AtObject: ".bc"}[c.Stop]
	case c.Stop == AtAssembly:
		return name + ".s"
	}
	return name + ".o"
}
