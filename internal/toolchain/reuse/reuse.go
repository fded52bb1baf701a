// Package reuse makes a series of builds of one program cheap. Each compiler call is noted with
// the files that it read, gets the flags that are meant for it, and is answered from a store if an
// earlier build made the same call on the same text.
package reuse

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/internal/toolchain/compiler"
	"github.com/whyopt/whyopt/internal/toolchain/plugins"
	"github.com/whyopt/whyopt/internal/toolchain/wrap"
)

// variable names the file that has the plan of the build that this process is part of.
const variable = "WHYOPT_REUSE"

// A Plan governs the compiler calls of one build.
type Plan struct {
	// Store is the folder that the builds share, and Home this one's own.
	Store, Home string
	Additions   []Addition
	// Plain is set if the build need carry no remarks.
	Plain bool
	// First is set for the build that may have to wait for a plugin.
	First bool
}

// An Addition is flags for the calls of some compilers. With Sources, which are real paths, it is
// only for the compiles of those, and with Links for the links as well.
type Addition struct {
	For            []language.Compiler
	Flags, Sources []string
	Links          bool
}

// Reaches reports whether it is for a compile of a source, or for a link if that is "".
func (a Addition) Reaches(family language.Compiler, source string) bool {
	return slices.Contains(a.For, family) && (len(a.Sources) == 0 || slices.Contains(a.Sources, source) || a.Links && source == "")
}

// A Unit is one compile that a build asked for. Its paths are as the build saw them.
type Unit struct {
	// Source is the real path of the main file.
	Source string
	Family language.Compiler
	// Command, in Dir and with Env added, compiles it alone, without the plan's additions.
	Command, Env []string
	Dir          string
	// Reads has the real paths of the files that it read, less the system's. It is nil if unknown.
	Reads []string
	// Object is the store's copy of what it made, if there is one.
	Object string
	// Library is what it made, if that must be removed for the build to compile it again.
	Library string
	// Profile is the profile that cargo built it under, if cargo did.
	Profile string
	// Took is the time of the compile, when that was last really done.
	Took time.Duration
	// Waited is the time before that in which the plugin was built.
	Waited time.Duration
}

// Compiler returns the word of its command that comes after any launchers.
func (u Unit) Compiler() string { return u.Command[wrap.ProgramIn(u.Command)] }

// Args returns the compiler's arguments.
func (u Unit) Args() []string { return u.Command[wrap.ProgramIn(u.Command)+1:] }

// Install stores the plan, and returns the entry for the build's environment that puts it in force.
func (p *Plan) Install() (string, error) {
	encoded, err := json.Marshal(p)
	if err != nil {
		return "", err
	}
	path := filepath.Join(p.Home, "plan.json")
	return variable + "=" + path, errors.Join(os.MkdirAll(p.Store, 0o700), os.RemoveAll(p.journal()), os.MkdirAll(p.journal(), 0o700), os.WriteFile(path, encoded, 0o600))
}

func (p *Plan) journal() string { return filepath.Join(p.Home, "units") }

// Units returns the compiles that were asked for since Install, by source.
func (p *Plan) Units() ([]Unit, error) {
	entries, err := os.ReadDir(p.journal())
	units := make([]Unit, len(entries))
	for i, entry := range entries {
		err = errors.Join(err, load(filepath.Join(p.journal(), entry.Name()), &units[i]))
	}
	slices.SortFunc(units, func(a, b Unit) int {
		return cmp.Or(strings.Compare(a.Source, b.Source), slices.Compare(a.Command, b.Command))
	})
	return units, err
}

func load[T any](path string, into *T) error {
	encoded, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(encoded, into)
}

func (p *Plan) note(unit Unit) error {
	file, err := os.CreateTemp(p.journal(), "")
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(file).Encode(unit), file.Close())
}

// Run runs a compiler call by the plan that is in force, or else as it is.
func Run(ctx context.Context, call wrap.Call) (status int, err error) {
	path := os.Getenv(variable)
	if path == "" || os.Getenv(compiler.WrappedVariable) != "" || !wrap.IsCall(call.Command) {
		return call.Run(ctx)
	}
	var plan Plan
	if err := load(path, &plan); err != nil {
		return 0, err
	}
	at := wrap.ProgramIn(call.Command)
	c := invocation{Plan: &plan, call: call, program: call.Command[:at+1], args: call.Command[at+1:]}
	if c.dir, err = filepath.Abs(call.Dir); err != nil {
		return 0, err
	}
	switch filepath.Base(call.Command[at]) {
	case "go": // it has a cache of its own
		call.Flags = slices.Concat(call.Flags, plan.flagsFor(language.GoCompiler, ""))
		return call.Run(ctx)
	case "rustc":
		return c.runRust(ctx)
	}
	return c.runC(ctx)
}

// flagsFor returns what is added to a compile of a source, or to any other call for "".
func (p *Plan) flagsFor(family language.Compiler, source string) (flags []string) {
	for _, a := range p.Additions {
		if a.Reaches(family, source) {
			flags = append(flags, a.Flags...)
		}
	}
	return flags
}

// An invocation is one compiler call under a plan.
type invocation struct {
	*Plan
	call wrap.Call
	// program is the compiler after its launchers, and dir the absolute working folder.
	program, args []string
	dir           string
	family        language.Compiler
}

// run calls the compiler with other arguments. A launcher may call whyopt back, to no effect here.
func (c invocation) run(ctx context.Context, args []string) (int, error) {
	call := c.call
	call.Command, call.Setting, call.Plain = slices.Concat(c.program, args), call.With(variable+"="), c.Plain
	return call.Run(ctx)
}

// awaitPlugin has the compiler's plugin built, once for good, and returns how long that took.
func (c invocation) awaitPlugin() time.Duration {
	start := time.Now()
	if path, err := compiler.Find(c.program[len(c.program)-1], c.dir); err == nil && c.First {
		if identity, err := compiler.Identify(path, c.dir); err == nil && identity.LLVM > 0 {
			_, _ = plugins.For(identity, false, c.call.Observer.Notice) // the compile says if there is none
		}
	}
	return time.Since(start)
}

func (c invocation) realPath(name string) string {
	path := compiler.Absolute(name, c.dir)
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	return path
}

func (c invocation) realPaths(names []string) (paths []string) {
	for _, name := range names {
		paths = append(paths, c.realPath(name))
	}
	return paths
}

func (c invocation) runRust(ctx context.Context) (int, error) {
	call := compiler.ParseRust(c.args, c.dir)
	if !call.MakesCode() || call.Source == "-" {
		return c.call.Run(ctx)
	}
	unit := Unit{Source: c.realPath(call.Source), Family: language.Rustc, Command: c.call.Command, Dir: c.dir, Waited: c.awaitPlugin()}
	start := time.Now()
	status, err := c.run(ctx, slices.Concat(c.args, c.flagsFor(language.Rustc, unit.Source)))
	if status != 0 || err != nil {
		return status, err
	}
	unit.Took = time.Since(start)
	out, name := c.realPath(call.Value("--out-dir")), call.Value("--crate-name")+call.Value("-Cextra-filename")
	if rule, err := os.ReadFile(filepath.Join(out, name+".d")); err == nil {
		unit.Reads = c.realPaths(prerequisites(rule))
	}
	if os.Getenv("CARGO_PKG_NAME") != "" {
		// The folder is target/PROFILE/deps or the like, but a build script's is deeper.
		if !strings.HasPrefix(name, "build_script_") {
			unit.Profile = filepath.Base(filepath.Dir(out))
		}
		if unit.Profile == "debug" {
			unit.Profile = "dev"
		}
		if slices.Contains(call.List("--crate-type"), "lib") || slices.Contains(call.List("--crate-type"), "rlib") {
			unit.Library = filepath.Join(out, "lib"+name+".rlib")
		}
	}
	return 0, c.note(unit)
}
