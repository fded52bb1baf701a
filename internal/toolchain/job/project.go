package job

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/whyopt/whyopt/internal/profile/profilefile"
	"github.com/whyopt/whyopt/internal/profile/sampler"
	"github.com/whyopt/whyopt/internal/toolchain"
)

// A Project is a program with a build of its own, which is run in the working folder.
type Project struct {
	// Build is a shell command, and Command the program to run with its arguments.
	Build    string
	Command  []string
	Sampling sampler.Options
	// Stderr gets all the output of both.
	Stderr   io.Writer
	Progress func(step string)
}

// Do builds the project and profiles its program. The profile goes into a new folder under parent,
// with a copy of the program that outlasts the next build. The running program must be whyopt.
func (p *Project) Do(ctx context.Context, parent string) (*Result, error) {
	if len(p.Command) == 0 {
		return nil, errors.New("name the program to run, before its arguments")
	}
	p.Progress("building")
	if err := p.build(ctx); err != nil {
		return nil, err
	}
	p.Progress("running " + p.Command[0])
	run, err := sampler.Record(ctx, sampler.Command{Args: p.Command, Stdout: p.Stderr, Stderr: p.Stderr, Detached: true}, p.Sampling)
	if err != nil {
		return nil, err
	}
	// A script may be what starts the program.
	program, err := exec.LookPath(p.Command[0])
	if err != nil {
		return nil, err
	}
	for _, share := range run.Profile.Shares() {
		if !isProgram(program) && isProgram(share.Module.Path) && !strings.Contains(share.Module.Name(), ".so") {
			program = share.Module.Path
		}
	}
	dir, err := NewFolder(parent)
	if err != nil {
		return nil, err
	}
	result := &Result{Binary: filepath.Join(dir, filepath.Base(program)), Profile: filepath.Join(dir, profilefile.DefaultFile), Run: run}
	return result, errors.Join(CopyProgram(program, result.Binary), profilefile.Save(run.Profile, result.Profile))
}

// build runs the build under another whyopt, so that all of it can be stopped.
func (p *Project) build(ctx context.Context) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, self, "build", "sh", "-c", p.Build)
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr, cmd.WaitDelay = p.Stderr, p.Stderr, &syscall.SysProcAttr{Setpgid: true}, time.Second
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	err = cmd.Run()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed && ctx.Err() == nil {
		return &toolchain.BuildError{Compiler: p.Build, Status: exit.ExitCode()}
	} else if errors.Is(err, exec.ErrWaitDelay) { // it has left a server running
		return ctx.Err()
	}
	return errors.Join(ctx.Err(), err)
}

// CopyProgram copies a file, and makes the copy executable.
func CopyProgram(from, to string) error {
	content, err := os.ReadFile(from)
	if err != nil {
		return fmt.Errorf("keeping the program: %w", err)
	}
	return os.WriteFile(to, content, 0o777)
}
