// Package compiler finds compilers, tells them apart and reads their command lines.
package compiler

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/whyopt/whyopt/internal/program/cache"
	"github.com/whyopt/whyopt/internal/program/language"
)

// A Compiler is an installed compiler.
type Compiler struct {
	// Path is what to run. Links are not resolved, since a compiler acts on the name it is called by.
	Path    string
	Family  language.Compiler
	Version string
	// LLVM is the major version of the LLVM inside, or 0.
	LLVM int
	// Target is the default target triple.
	Target string
	// Stamp changes whenever the compiler does.
	Stamp string
}

// CheckAge returns an error if the compiler is too old to give its remarks: GCC before its rule
// for where record files go, or rustc before it had any.
func (c Compiler) CheckAge() error {
	_, minor, _ := strings.Cut(c.Version, ".")
	switch {
	case c.Family == language.GCC && leadingNumber(c.Version) < 11:
		return fmt.Errorf("%s is GCC %s, and whyopt needs 11 or later", c.Path, c.Version)
	case c.Family == language.Rustc && leadingNumber(minor) < 73:
		return fmt.Errorf("%s is Rust %s, and whyopt needs 1.73 or later", c.Path, c.Version)
	}
	return nil
}

// Prefix returns the folder that the compiler is installed under.
func (c Compiler) Prefix() string {
	resolved, _ := filepath.EvalSymlinks(c.Path)
	return filepath.Join(resolved, "../..")
}

// stem returns a program's name without folder, target triple and version: g++ for
// /usr/bin/aarch64-linux-gnu-g++-12.
func stem(program string) string {
	name := strings.TrimRight(filepath.Base(program), "0123456789.")
	if name != filepath.Base(program) {
		name = strings.TrimSuffix(name, "-")
	}
	return name[strings.LastIndexByte(name, '-')+1:]
}

// IsCompiler reports whether a program is named as the compilers that whyopt knows are.
func IsCompiler(program string) bool {
	name := filepath.Base(program)
	return name == "rustc" || name == "go" || name == "cc" || name == "c++" ||
		slices.Contains([]string{"clang", "clang++", "gcc", "g++"}, stem(name)) ||
		strings.Contains(name, "-linux-") && slices.Contains([]string{"cc", "c++"}, stem(name))
}

// IsLauncher reports whether a program is one that takes a compiler call as its arguments.
func IsLauncher(program string) bool {
	return slices.Contains([]string{"ccache", "sccache", "distcc", "icecc"}, filepath.Base(program))
}

// Identify asks the compiler at an absolute path what it is, in the folder dir, where a version
// manager may have pinned one. The answer of a native C compiler is cached.
func Identify(path, dir string) (Compiler, error) {
	c := Compiler{Path: path}
	question := "-v"
	switch filepath.Base(path) {
	case "rustc":
		question = "-vV"
	case "go":
		question = "version"
	}
	answer, err := Ask(question == "-v", dir, path, question)
	if err != nil {
		return c, err
	}
	c.Stamp = cache.Key(cache.Stamp(path), answer)
	for line := range strings.Lines(answer) {
		word := func(after string) string {
			_, rest, _ := strings.Cut(line, after)
			first, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
			return first
		}
		switch {
		case strings.Contains(line, "clang version "):
			c.Family, c.Version = language.Clang, word("clang version ")
			c.LLVM = leadingNumber(c.Version)
		case strings.HasPrefix(line, "gcc version "):
			c.Family, c.Version = language.GCC, word("version ")
		case strings.HasPrefix(line, "rustc "):
			c.Family, c.Version = language.Rustc, word(" ")
		case strings.HasPrefix(line, "go version go"):
			c.Family, c.Version = language.GoCompiler, word("version go")
		case strings.HasPrefix(line, "LLVM version: "):
			c.LLVM = leadingNumber(word(": "))
		case strings.HasPrefix(line, "Target: "), strings.HasPrefix(line, "host: "):
			c.Target = word(": ")
		}
	}
	if c.Family == "" {
		return c, fmt.Errorf("%s is not clang, gcc, rustc or go", path)
	}
	return c, nil
}

// Ask returns what a program prints, untranslated. If the answer is stable, that is, depends on
// the program's file alone, it is cached; a script's never is, as it may run anything.
func Ask(stable bool, dir, path string, args ...string) (string, error) {
	key := cache.Key(cache.Stamp(path), strings.Join(args, "\x00"))
	if answer, known := cache.Lookup(key); stable && known {
		return answer, nil
	}
	command := exec.Command(path, args...)
	command.Dir = dir
	command.Env = append(command.Environ(), "LC_ALL=C", WrappedVariable+"=1")
	answer, err := command.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w", path, strings.Join(args, " "), err)
	}
	if stable && isELF(path) {
		cache.Store(key, string(answer))
	}
	return string(answer), nil
}

// WrappedVariable is set in the environment of a compiler that whyopt must leave alone: one whose
// call it has already changed, or one that it runs for its own ends.
const WrappedVariable = "WHYOPT_WRAPPED"

func isELF(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	magic, _ := io.ReadAll(io.LimitReader(file, 4))
	return string(magic) == "\x7fELF"
}

func leadingNumber(version string) int {
	first, _, _ := strings.Cut(version, ".")
	n, _ := strconv.Atoi(first)
	return n
}
