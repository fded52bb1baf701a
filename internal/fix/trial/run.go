package trial

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/whyopt/whyopt/internal/fix/mirror"
	"github.com/whyopt/whyopt/internal/profile"
	"github.com/whyopt/whyopt/internal/profile/sampler"
	"github.com/whyopt/whyopt/internal/toolchain/compiler"
)

// maxOutput is the size of the largest output that is compared.
const maxOutput = 256 << 20

var (
	errTimedOut = errors.New("the run timed out")
	errTooMuch  = fmt.Errorf("the program's output is over the limit of %d MB: have it print a checksum", maxOutput>>20)
)

// A run is the outcome of running a program once.
type run struct {
	output
	wall, cpu time.Duration
	profile   *profile.Profile
}

// A manner says how a run is made.
type manner struct {
	sampled bool
	// first marks the run that takes the user's standard input, and shows its output.
	first bool
}

// A capture keeps a stream up to maxOutput.
type capture struct {
	content  []byte
	overflow bool
}

func (c *capture) Write(data []byte) (int, error) {
	if c.overflow = c.overflow || len(c.content)+len(data) > maxOutput; c.overflow {
		return 0, errTooMuch
	}
	c.content = append(c.content, data...)
	return len(data), nil
}

// run runs a program, while no other runs: they may share their files.
func (w *workshop) run(p *program, how manner) (*run, error) {
	w.running.Lock()
	defer w.running.Unlock()
	if err := w.resetOutputs(p); err != nil {
		return nil, err
	}
	stdin, err := w.input(how.first)
	if err != nil {
		return nil, err
	}
	defer stdin.Close()
	var captured capture
	command := sampler.Command{Args: p.command, Dir: p.place.Path(w.Dir), Stdin: stdin, Stdout: &captured, Detached: true}
	if how.first {
		shown := &lockedWriter{Writer: w.Stderr}
		command.Stdout, command.Stderr = io.MultiWriter(&captured, shown), shown
	}
	ctx, cancel := context.WithTimeout(w.ctx, cmp.Or(w.Timeout, w.Budget))
	defer cancel()
	r, start := &run{}, time.Now()
	if how.sampled {
		err = r.sample(ctx, command, w.Sampling)
	} else {
		err = r.time(ctx, command)
	}
	r.wall = time.Since(start)
	switch {
	case w.ctx.Err() != nil:
		return nil, w.ctx.Err()
	case ctx.Err() != nil:
		return nil, fmt.Errorf("%w after %v", errTimedOut, w.Timeout)
	case captured.overflow:
		return nil, errTooMuch
	case err != nil:
		return nil, err
	}
	r.streams = []stream{{name: "standard output", content: p.anonymous(captured.content)}}
	return r, w.readOutputs(p, r)
}

func (r *run) sample(ctx context.Context, command sampler.Command, options sampler.Options) error {
	sampled, err := sampler.Record(ctx, command, options)
	if err == nil {
		r.status, r.profile, r.cpu = sampled.Status, sampled.Profile, sampled.Profile.CPU
	}
	return err
}

func (r *run) time(ctx context.Context, command sampler.Command) error {
	cmd := exec.CommandContext(ctx, command.Args[0], command.Args[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stdout = command.Dir, command.Stdin, command.Stdout
	if err := runDetached(cmd); err != nil {
		return err
	}
	r.status, r.cpu = statusOf(cmd.ProcessState), cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()
	return nil
}

// runDetached runs a command in a process group of its own, of which nothing outlives it. An error
// means that it did not start.
func runDetached(cmd *exec.Cmd) error {
	kill := func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.SysProcAttr, cmd.Cancel, cmd.WaitDelay = &syscall.SysProcAttr{Setpgid: true}, kill, time.Second
	if err := cmd.Start(); err != nil {
		return err
	}
	_ = cmd.Wait() // the process's state tells how it ended
	_ = kill()     // most often the group is empty
	return nil
}

// statusOf returns an exit status as a shell gives it.
func statusOf(state *os.ProcessState) int {
	if wait := state.Sys().(syscall.WaitStatus); wait.Signaled() {
		return 128 + int(wait.Signal())
	}
	return state.ExitCode()
}

// anonymous removes from a text what tells one build's files from another's.
func (p *program) anonymous(text []byte) []byte {
	for _, prefix := range []string{p.sources.Top, p.place.Top, p.home} {
		text = bytes.ReplaceAll(text, []byte(prefix), nil)
	}
	return text
}

// outputPath returns where a run leaves a file that the user named. An absolute name is redirected
// only if the program is told it.
func (w *workshop) outputPath(p *program, name string) (path string, isCopy bool) {
	path = filepath.Clean(compiler.Absolute(name, w.Dir))
	copied := p.place.Path(path)
	isTold := slices.ContainsFunc(p.command, func(word string) bool { return strings.Contains(word, copied) })
	if filepath.IsAbs(name) && !isTold && (w.project == nil || !mirror.Holds(w.project.Root, path)) {
		return path, false
	}
	return copied, true
}

func (w *workshop) resetOutputs(p *program) error {
	for _, name := range w.Outputs {
		if _, isCopy := w.outputPath(p, name); isCopy {
			if err := p.place.Restore(filepath.Clean(compiler.Absolute(name, w.Dir))); err != nil {
				return fmt.Errorf("--output %s: %w", name, err)
			}
		}
	}
	return nil
}

func (w *workshop) readOutputs(p *program, r *run) error {
	for _, name := range w.Outputs {
		path, _ := w.outputPath(p, name)
		if info, err := os.Stat(path); err == nil && info.Size() > maxOutput {
			return errTooMuch
		}
		content, err := os.ReadFile(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("--output %s: %w", name, err)
		}
		r.streams = append(r.streams, stream{name, p.anonymous(content), err != nil})
	}
	return nil
}

// input returns a run's standard input. The first run reads the user's through a pipe, so that a
// program which reads none does not wait for its end; the others read what passed through.
func (w *workshop) input(first bool) (*os.File, error) {
	path := filepath.Join(w.scratch, "stdin")
	if !first {
		return os.Open(path)
	}
	spool, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	if w.Stdin == nil || isRegular(w.Stdin) {
		if w.Stdin != nil {
			_, err = io.Copy(spool, w.Stdin)
		}
		if err = errors.Join(err, spool.Close()); err != nil {
			return nil, fmt.Errorf("reading standard input: %w", err)
		}
		return os.Open(path)
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, spool.Close())
	}
	go func() {
		defer spool.Close()
		defer writer.Close()
		_, _ = io.Copy(io.MultiWriter(spool, writer), w.Stdin) // it fails once the run is over
	}()
	return reader, nil
}

func isRegular(input io.Reader) bool {
	file, ok := input.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode().IsRegular()
}

// A lockedWriter lets a program's two streams share a writer.
type lockedWriter struct {
	io.Writer
	mu sync.Mutex
}

func (l *lockedWriter) Write(data []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.Writer.Write(data)
}
