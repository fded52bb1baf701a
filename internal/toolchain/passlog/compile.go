// Package passlog repeats a user's clang call with LLVM's own tracing switched on, and gives back
// what the passes printed with each remark in its place. It needs no plugin.
package passlog

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/internal/program/symname"
	"github.com/whyopt/whyopt/internal/toolchain/compiler"
	"github.com/whyopt/whyopt/internal/toolchain/process"
	"github.com/whyopt/whyopt/internal/toolchain/wrap"
)

// A Call is a command line of clang that names at least one source.
type Call struct {
	compiler.CCall
	Compiler compiler.Compiler
	// Args are the words after the compiler.
	Args []string
	// Scratch is a temporary folder, which Close removes.
	Scratch string
}

// Open reads COMPILER FLAGS SOURCES. Launchers are dropped, since a cache would run no pass.
func Open(words []string) (*Call, error) {
	at := wrap.ProgramIn(words)
	if at < 0 || strings.HasPrefix(words[at], "-") || language.OfFile(words[at]) != language.None {
		return nil, errors.New("name the compiler, then its flags and the source, as in: clang -O2 app.c")
	}
	words = words[at:]
	path, err := compiler.FindReal(words[0])
	if err != nil {
		return nil, err
	}
	c := &Call{CCall: compiler.ParseC(words[1:], ""), Args: words[1:]}
	if c.Compiler, err = compiler.Identify(path, ""); err != nil {
		return nil, err
	}
	if c.Compiler.Family != language.Clang {
		return nil, fmt.Errorf("%s is %s, and only clang's passes can be followed", words[0], c.Compiler.Family)
	}
	if len(c.Sources()) == 0 || c.Stop == compiler.AtQuery {
		return nil, errors.New("these flags compile nothing; name a source, and drop -E or -fsyntax-only")
	}
	c.Scratch, err = os.MkdirTemp("", "whyopt-")
	return c, err
}

// Close removes the scratch folder.
func (c *Call) Close() { os.RemoveAll(c.Scratch) }

// Temp returns the path of a file in the scratch folder.
func (c *Call) Temp(name string) string { return filepath.Join(c.Scratch, name) }

// Tool returns the program of the compiler's LLVM with a name such as "opt": its name on PATH if
// it has one with the version, and otherwise its path.
func (c *Call) Tool(name string) (string, error) {
	beside := filepath.Join(c.Compiler.Prefix(), "bin", name)
	versioned := fmt.Sprint(name, "-", c.Compiler.LLVM)
	want, absent := os.Stat(beside)
	if path, err := compiler.Find(versioned, ""); err == nil {
		if found, _ := os.Stat(path); absent != nil || os.SameFile(want, found) {
			return versioned, nil
		}
	}
	if absent != nil {
		return "", fmt.Errorf("%s is not installed; install llvm-%d", versioned, c.Compiler.LLVM)
	}
	return beside, nil
}

// A Unit is the compile of one of a call's sources.
type Unit struct {
	*Call
	Source string
}

// Command returns the unit's command line, with flags that must name an output in the scratch folder.
func (u Unit) Command(flags ...string) []string {
	sources := u.Sources()
	args := slices.DeleteFunc(slices.Clone(u.Args), func(arg string) bool { return arg != u.Source && slices.Contains(sources, arg) })
	return slices.Concat([]string{u.Compiler.Path}, args, []string{"-c", "-Qunused-arguments", "-fno-crash-diagnostics"}, flags)
}

// Output runs a command, which must succeed, and returns its standard output.
func Output(ctx context.Context, command ...string) (string, error) {
	held, err := process.Setting{}.RunHeld(ctx, command)
	if err != nil {
		return "", err
	}
	if held.Status != 0 {
		return "", Failure(command[0], held.Status, held.Stderr.Bytes())
	}
	return held.Stdout.String(), nil
}

// Failure describes a failed run by the end of what it printed.
func Failure(program string, status int, printed []byte) error {
	const most = 2000
	if len(printed) > most {
		_, printed, _ = bytes.Cut(printed[len(printed)-most:], []byte("\n"))
	}
	return errors.New(strings.TrimSpace(fmt.Sprintf("%s failed with exit status %d\n%s", filepath.Base(program), status, printed)))
}

// LLVM returns the clang flags that hand options to LLVM.
func LLVM(options ...string) (flags []string) {
	for _, option := range options {
		flags = append(flags, "-mllvm", option)
	}
	return flags
}

// Unoptimized returns the IR as the front end made it, without debug information.
func (u Unit) Unoptimized(ctx context.Context) (string, error) {
	return u.IR(ctx, "-Xclang", "-disable-llvm-passes")
}

// IR returns the optimizer's output, without debug information.
func (u Unit) IR(ctx context.Context, flags ...string) (string, error) {
	file := u.Temp("module.ll")
	if _, err := Output(ctx, u.Command(append(flags, "-g0", "-S", "-emit-llvm", "-o", file)...)...); err != nil {
		return "", err
	}
	text, err := os.ReadFile(file)
	return string(text), err
}

// Find returns the one function that a name stands for, and the unit that defines it.
func (c *Call) Find(ctx context.Context, name string) (unit Unit, symbol string, err error) {
	definition := regexp.MustCompile(`(?m)^define [^@\n]*@(?:"([^"]+)"|([^("]+))\(`)
	query, best := symname.NewQuery(name), symname.NoMatch
	var symbols []string
	for _, source := range c.Sources() {
		text, err := Unit{c, source}.Unoptimized(ctx)
		if err != nil {
			return unit, "", err
		}
		for _, found := range definition.FindAllStringSubmatch(text, -1) {
			symbol := found[1] + found[2]
			if match := query.Match(symbol); match > best {
				unit, best, symbols = Unit{c, source}, match, []string{symbol}
			} else if match == best && best != symname.NoMatch && !slices.Contains(symbols, symbol) {
				symbols = append(symbols, symbol)
			}
		}
	}
	switch len(symbols) {
	case 0:
		return unit, "", fmt.Errorf("%s defines no function %q; one that is static or inline has to be used", strings.Join(c.Sources(), ", "), name)
	case 1:
		return unit, symbols[0], nil
	}
	const most = 10
	message := fmt.Sprintf("%q names %d functions; give one's symbol or its name with parameters:", name, len(symbols))
	for _, symbol := range symbols[:min(most, len(symbols))] {
		message += "\n  " + symbol + "  " + symname.Full(symbol)
	}
	return unit, "", errors.New(message)
}
