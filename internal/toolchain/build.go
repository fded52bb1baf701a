// Package toolchain builds programs so that they carry their remarks: by the user's own build
// command, or from a recipe of compiler, flags and sources.
package toolchain

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/whyopt/whyopt/internal/toolchain/compiler"
	"github.com/whyopt/whyopt/internal/toolchain/focus"
	"github.com/whyopt/whyopt/internal/toolchain/intercept"
	"github.com/whyopt/whyopt/internal/toolchain/process"
	"github.com/whyopt/whyopt/internal/toolchain/reuse"
	"github.com/whyopt/whyopt/internal/toolchain/wrap"
)

// Options say where and how a build runs. A nil stream is the null device.
type Options struct {
	// Dir is the working folder; empty is the current one.
	Dir string
	// Env holds NAME=VALUE pairs that are laid over whyopt's own environment.
	Env []string
	// Flags are added to each compiler call, after the user's own. Those that start with -C or -Z
	// go to rustc alone; go build takes them as its own flags.
	Flags []string
	// StrictFlags fails each link of modules whose flags are incompatible.
	StrictFlags bool
	// Incremental keeps what cargo builds beside a recipe's output, for a later build to go on from.
	Incremental bool
	Stdin       io.Reader
	Stdout      io.Writer
	// Stderr gets the compilers' diagnostics and whyopt's notices.
	Stderr io.Writer
}

func (o Options) setting() process.Setting {
	return process.Setting{Dir: o.Dir, Env: o.Env, Stdin: o.Stdin, Stdout: o.Stdout, Stderr: o.Stderr}
}

// An Outcome is how a build ended.
type Outcome struct {
	// Status is the command's exit status, or 128 plus the number of the signal that ended it.
	Status int
	// Compiled is false if no compiler was seen to make code.
	Compiled bool
}

// Run runs one compiler call or any build command, with remarks carried. An error means that the
// command did not run. Whole builds and Go builds call the running program back, so that must be
// whyopt.
func Run(ctx context.Context, command []string, options Options) (Outcome, error) {
	if len(command) == 0 {
		return Outcome{}, errors.New("no command to run")
	}
	inherited, err := intercept.InheritedFlags()
	if err != nil {
		return Outcome{}, err
	}
	log := newLog(options.Stderr)
	call := wrap.Call{Command: command, Flags: slices.Concat(inherited, options.Flags), Setting: options.setting(), Observer: log}
	if options.StrictFlags || os.Getenv(wrap.StrictVariable) != "" {
		call.StrictFlags, call.Setting = true, call.With(wrap.StrictVariable+"=1")
	}
	if wrap.IsCall(command) || compiler.IsLauncher(command[0]) {
		status, err := reuse.Run(ctx, call)
		return Outcome{status, log.compiled}, err
	}
	status, err := intercept.Run(ctx, call)
	switch {
	case err != nil || status != 0 || log.compiled || log.enclosing != nil:
	case focus.In(options.Env) != "":
		log.Notice("no file was compiled that holds a function of the profile, so no remarks were added. If the tree is already built, clean it and build again")
	default:
		log.Notice("nothing was compiled, so no remarks were added. If the tree is already built, clean it and build again; " +
			"if its compilers went unseen, put `whyopt build` before them (CC='whyopt build cc')")
	}
	return Outcome{status, log.compiled}, err
}

// CalledBack runs the program's command line if a build made it: under a compiler's name, as a
// launcher of one word, or as the go command's tool runner. Otherwise called is false.
func CalledBack(ctx context.Context, args []string, options Options) (status int, called bool, err error) {
	switch {
	case len(args) > 2 && args[1] == wrap.GoToolFlag:
		status, err = wrap.RunGoTool(ctx, args[2:], options.setting(), newLog(options.Stderr))
		return status, true, err
	case compiler.IsCompiler(args[0]) || compiler.IsLauncher(args[0]):
		outcome, err := Run(ctx, args, options)
		return outcome.Status, true, err
	case wrap.IsCall(args[1:]):
		outcome, err := Run(ctx, args[1:], options)
		return outcome.Status, true, err
	}
	return 0, false, nil
}

// A log hands what happens to the build that this process is part of, or else to the user.
type log struct {
	enclosing wrap.Observer
	stderr    io.Writer
	compiled  bool
}

func newLog(stderr io.Writer) *log {
	l := &log{stderr: stderr}
	if enclosing, ok := intercept.Enclosing(); ok {
		l.enclosing = enclosing
	}
	return l
}

func (l *log) Compiled() {
	l.compiled = true
	if l.enclosing != nil {
		l.enclosing.Compiled()
	}
}

func (l *log) Notice(message string) {
	if l.enclosing != nil {
		l.enclosing.Notice(message)
	} else if l.stderr != nil {
		fmt.Fprintln(l.stderr, "whyopt:", message)
	}
}
