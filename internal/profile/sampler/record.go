// Package sampler takes the profile of a program that it runs, or of one that is running.
package sampler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/whyopt/whyopt/internal/profile"
)

// A Method is a way of sampling.
type Method string

// The methods.
const (
	Auto   Method = "auto"   // Perf where the kernel allows it, else Ptrace
	Perf   Method = "perf"   // perf_event_open
	Ptrace Method = "ptrace" // stop each running thread on a timer
)

// A Command is a program to run. Its fields mean what they do in os/exec.
type Command struct {
	Args           []string
	Dir            string
	Env            []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Detached gives the program a process group of its own, which is killed as soon as the context
	// or the program ends.
	Detached bool
}

// Options say how to sample. The zero value is the default.
type Options struct {
	// Frequency is the number of samples for each second of CPU time.
	Frequency int
	Method    Method
	// Deep also records the program's behaviour, which adds up to two seconds to the run.
	Deep bool
}

// The default frequencies keep the overhead low, and are prime so as not to beat with a program's timers.
const (
	perfFrequency   = 809
	ptraceFrequency = 499
	maxFrequency    = 20000
)

// A Run is the outcome of a sampled program.
type Run struct {
	Profile *profile.Profile
	// Method is the one that was used, and never Auto.
	Method Method
	// Status is the exit status as a shell gives it: 128 plus Signal if a signal ended the program.
	Status int
	Signal syscall.Signal
}

// Failure says how the program ended, unless it succeeded.
func (r *Run) Failure() string {
	switch {
	case r.Signal != 0:
		return fmt.Sprintf("was ended by %s (%s)", unix.SignalName(r.Signal), r.Signal)
	case r.Status != 0:
		return fmt.Sprintf("exited with status %d", r.Status)
	}
	return ""
}

// fewSamples is the number below which shares are mostly chance.
const fewSamples = 100

// Notes returns what a user should know of a run, one sentence each.
func (r *Run) Notes() []string {
	var notes []string
	if failure := r.Failure(); failure != "" {
		notes = append(notes, "the program "+failure+"; the profile covers the run until then")
	}
	if r.Profile.Total() < fewSamples {
		notes = append(notes, "the run was too short for a reliable profile; give the program more work, or raise --frequency")
	}
	return append(notes, r.Profile.Warnings...)
}

// Record runs a program and samples its threads and child processes until it exits. A program that
// fails or crashes is no error, and has a profile.
//
// So has one that is interrupted. When ctx ends, the program gets a second to exit, since Ctrl-C has
// reached it too; then it is sent SIGTERM and at last SIGKILL.
func Record(ctx context.Context, command Command, options Options) (*Run, error) {
	if len(command.Args) == 0 {
		return nil, errors.New("no program to profile")
	}
	cmd := exec.Command(command.Args[0], command.Args[1:]...)
	cmd.Dir, cmd.Env = command.Dir, command.Env
	cmd.Stdin, cmd.Stdout, cmd.Stderr = command.Stdin, command.Stdout, command.Stderr
	cmd.WaitDelay = time.Second // a daemon that it leaves behind may hold the pipes
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: command.Detached}
	return newSession(&child{cmd: cmd}, options).record(ctx)
}

// A child is a program that the sampler starts.
type child struct {
	cmd *exec.Cmd
	// stop is called once the program has exited.
	stop func()
}

func (c *child) watched() []int { return nil }

func (c *child) begin(ctx context.Context, s *session, traced bool) error {
	c.cmd.SysProcAttr.Ptrace = traced
	if err := c.start(ctx); err != nil {
		return err
	}
	if s.pid = c.cmd.Process.Pid; traced {
		if err := seizeChild(s.pid); err != nil {
			_ = c.cmd.Process.Kill()
			c.end(s)
			return fmt.Errorf("cannot trace %s: %w", c.cmd.Args[0], err)
		}
	}
	s.thread(s.pid, s.pid).attached = traced
	return nil
}

func (c *child) isOver(context.Context, *session) bool { return false }

func (c *child) end(*session) {
	c.stop()
	_ = c.cmd.Wait() // the session has reaped the program, so this only finishes the copying of its output
}

// start starts the program, and ends it when ctx does.
func (c *child) start(ctx context.Context) error {
	if err := c.cmd.Start(); err != nil {
		if lookup, ok := errors.AsType[*exec.Error](err); ok {
			if _, statErr := os.Stat(lookup.Name); statErr == nil {
				return fmt.Errorf("%s is not on PATH; for the file in this folder, write ./%[1]s", lookup.Name)
			}
		}
		return fmt.Errorf("cannot run %s: %w", c.cmd.Args[0], cmp.Or(errors.Unwrap(err), err))
	}
	if c.cmd.SysProcAttr.Setpgid {
		kill := func() { _ = syscall.Kill(-c.cmd.Process.Pid, syscall.SIGKILL) } // the group may be empty
		release := context.AfterFunc(ctx, kill)
		c.stop = func() { release(); kill() }
		return nil
	}
	exited := make(chan struct{})
	release := context.AfterFunc(ctx, func() {
		for i, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
			select {
			case <-exited:
				return
			case <-time.After(time.Second << (2 * i)):
				_ = c.cmd.Process.Signal(signal) // it may have just exited
			}
		}
	})
	c.stop = func() { release(); close(exited) }
	return nil
}

// onOwnThread runs f on a thread that has no children and ends with it. Perf events and tracees
// belong to a thread, and must not mix with what the rest of this process starts.
func onOwnThread(f func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread()
		err := unix.Waitid(unix.P_ALL, 0, new(unix.Siginfo), unix.WEXITED|unix.WNOHANG|unix.WNOWAIT|unix.WNOTHREAD, nil)
		if err != nil && unix.Gettid() != unix.Getpid() {
			f()
			return
		}
		onOwnThread(f)
		runtime.UnlockOSThread()
	}()
	<-done
}
