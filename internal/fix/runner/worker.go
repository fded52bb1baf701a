package runner

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/whyopt/whyopt/internal/fix/mirror"
	"github.com/whyopt/whyopt/internal/profile/profilefile"
	"github.com/whyopt/whyopt/internal/profile/sampler"
	"github.com/whyopt/whyopt/internal/toolchain"
)

// workerFlag is the first argument of a whyopt that does a job, and the second is the job's folder.
const workerFlag = "--do-job"

// A job is a build or a run. A worker does it inside a view, where only a new process can go, and
// where it can be stopped as a whole. Its paths are the view's names.
type job struct {
	Dir string
	// Env holds NAME=VALUE pairs that are laid over whyopt's own environment.
	Env     []string
	Command []string
	// Builds is set if Command is a build. With a Recipe, that is built instead, at Command[0].
	Builds bool
	Recipe *toolchain.Recipe
	// Sampling is set for a run that is to be sampled, and Profile is the file for that.
	Sampling *sampler.Options
	Profile  string
	Outputs  []string
}

// An answer is how a job ended.
type answer struct {
	// Failure says why it could not be done.
	Failure   string
	Status    int
	Wall, CPU time.Duration
	Faulting  float64
	Files     []Stream
	Start     toolchain.Start
}

// Streams are a job's standard ones. A nil stream is the null device.
type streams struct {
	stdin          io.Reader
	stdout, stderr io.Writer
}

// do has a job done in a view. Nothing that it starts outlives it. dir is a folder for its messages.
func (j job) do(ctx context.Context, view mirror.View, dir string, std streams) (a answer, err error) {
	if err := errors.Join(os.RemoveAll(filepath.Join(dir, "answer")), save(filepath.Join(dir, "job"), j)); err != nil {
		return a, err
	}
	cmd, err := view.Command(ctx, workerFlag, dir)
	if err != nil {
		return a, err
	}
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	kill := func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.SysProcAttr.Setpgid, cmd.Cancel, cmd.WaitDelay = true, kill, time.Second
	cmd.Stdin, cmd.Stdout, cmd.Stderr = std.stdin, std.stdout, std.stderr
	if err := cmd.Start(); err != nil {
		return a, err
	}
	ended := cmd.Wait()
	_ = kill() // most often the group is empty
	switch err := load(filepath.Join(dir, "answer"), &a); {
	case ctx.Err() != nil:
		return a, ctx.Err()
	case err != nil:
		return a, fmt.Errorf("the process that runs %s gave no answer: %w", j.Command[0], errors.Join(ended, err))
	case a.Failure != "":
		return a, errors.New(a.Failure)
	}
	return a, nil
}

func save[T any](path string, value T) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(gob.NewEncoder(file).Encode(value), file.Close())
}

func load[T any](path string, into *T) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return gob.NewDecoder(file).Decode(into)
}

// CalledBack enters a view or does a job, if the program's command line asks for that.
func CalledBack(ctx context.Context, args []string) (called bool, err error) {
	if args, err = mirror.Enter(args); len(args) != 3 || args[1] != workerFlag {
		return args == nil, err
	}
	var j job
	if err := load(filepath.Join(args[2], "job"), &j); err != nil {
		return true, err
	}
	a, err := j.work(ctx)
	if err != nil {
		a.Failure = err.Error()
	}
	return true, save(filepath.Join(args[2], "answer"), a)
}

func (j job) work(ctx context.Context) (a answer, err error) {
	if err := os.Chdir(j.Dir); err != nil {
		return a, err
	}
	for _, pair := range append(j.Env, "PWD="+j.Dir) {
		if err := os.Setenv(splitPair(pair)); err != nil {
			return a, fmt.Errorf("setting %s: %w", pair, err)
		}
	}
	// A program that prints much should seldom wait for its reader. The usual size serves if this is refused.
	const pipeBytes = 1 << 20
	_, _ = unix.FcntlInt(uintptr(syscall.Stdout), unix.F_SETPIPE_SZ, pipeBytes)
	start := time.Now()
	switch {
	case j.Builds:
		err = j.build(ctx, &a)
	case j.Sampling != nil:
		err = j.sample(ctx, &a)
	default:
		err = j.time(&a)
	}
	if a.Wall = time.Since(start); err != nil {
		return a, err
	}
	for _, name := range j.Outputs {
		if info, err := os.Stat(name); err == nil && info.Size() > maxOutput {
			return a, ErrTooMuch
		}
		content, err := os.ReadFile(name)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return a, fmt.Errorf("--output: %w", err)
		}
		a.Files = append(a.Files, Stream{Content: content, Missing: err != nil})
	}
	return a, nil
}

func (j job) build(ctx context.Context, a *answer) (err error) {
	options := toolchain.Options{Incremental: true, Stdout: os.Stdout, Stderr: os.Stderr}
	if j.Recipe == nil {
		outcome, err := toolchain.Run(ctx, j.Command, options)
		a.Status = outcome.Status
		return err
	}
	a.Start, err = j.Recipe.Build(ctx, j.Command[0], options)
	if failure, failed := errors.AsType[*toolchain.BuildError](err); failed {
		a.Status, err = failure.Status, nil
	}
	return err
}

func (j job) sample(ctx context.Context, a *answer) error {
	run, err := sampler.Record(ctx, sampler.Command{Args: j.Command, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}, *j.Sampling)
	if err != nil {
		return err
	}
	a.Status, a.CPU = run.Status, run.Profile.CPU
	return profilefile.Save(run.Profile, j.Profile)
}

func (j job) time(a *answer) error {
	cmd := exec.Command(j.Command[0], j.Command[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("cannot run %s: %w", j.Command[0], errors.Unwrap(err))
	}
	_ = cmd.Wait() // the process's state tells how it ended
	state := cmd.ProcessState
	a.Status, a.CPU = state.ExitCode(), state.UserTime()+state.SystemTime()
	// Any program takes some faults to start. A fault seldom costs more than this, in a virtual machine too.
	const usualFaults, mostPerFault = 2000, 3 * time.Microsecond
	if faults := state.SysUsage().(*syscall.Rusage).Minflt - usualFaults; faults > 0 && a.CPU > 0 {
		a.Faulting = min(state.SystemTime(), time.Duration(faults)*mostPerFault).Seconds() / a.CPU.Seconds()
	}
	if wait := state.Sys().(syscall.WaitStatus); wait.Signaled() {
		a.Status = 128 + int(wait.Signal())
	}
	return nil
}
