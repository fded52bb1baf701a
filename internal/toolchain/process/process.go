// Package process runs a program in whyopt's place: signals reach it, and its status comes back as
// a shell would report it.
package process

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"sync/atomic"
	"syscall"
)

// A Setting is where a program runs. A nil stream is the null device.
type Setting struct {
	// Dir is the working folder; empty is the current one.
	Dir string
	// Env holds NAME=VALUE pairs that are laid over whyopt's own environment.
	Env            []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// With returns the setting with more variables in its environment.
func (s Setting) With(env ...string) Setting {
	s.Env = slices.Concat(s.Env, env)
	return s
}

// Command prepares a program and its arguments to run in the setting.
func (s Setting) Command(ctx context.Context, command []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = s.Dir, s.Stdin, s.Stdout, s.Stderr
	cmd.Env = append(cmd.Environ(), s.Env...)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	return cmd
}

// Run runs a command and returns its exit status, which is 128 plus the number of a fatal signal.
func (s Setting) Run(ctx context.Context, command []string) (int, error) {
	status, _, err := s.run(ctx, command)
	return status, err
}

func (s Setting) run(ctx context.Context, command []string) (status int, interrupted bool, err error) {
	cmd := s.Command(ctx, command)
	if err := cmd.Start(); err != nil {
		return 0, false, err
	}
	stop := Forward(cmd.Process)
	status, err = Wait(ctx, cmd)
	return status, stop() || status == 128+int(syscall.SIGINT) || status == 128+int(syscall.SIGTERM), err
}

// Wait waits for a started command and returns its status as Run does.
func Wait(ctx context.Context, cmd *exec.Cmd) (int, error) {
	err := cmd.Wait()
	if ctx.Err() != nil {
		return 0, ctx.Err()
	}
	exit, exited := errors.AsType[*exec.ExitError](err)
	if !exited {
		return 0, err
	}
	if wait := exit.Sys().(syscall.WaitStatus); wait.Signaled() {
		return 128 + int(wait.Signal()), nil
	}
	return exit.ExitCode(), nil
}

// Forward sends the signals that would end whyopt to a child instead, until stop is called, which
// reports whether there were any.
func Forward(child *os.Process) (stop func() bool) {
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	var signalled atomic.Bool
	go func() {
		for s := range signals {
			signalled.Store(true)
			child.Signal(s)
		}
	}()
	return func() bool {
		signal.Stop(signals)
		close(signals)
		return signalled.Load()
	}
}
