package runner

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/whyopt/whyopt/internal/fix/mirror"
	"github.com/whyopt/whyopt/internal/profile"
	"github.com/whyopt/whyopt/internal/profile/profilefile"
	"github.com/whyopt/whyopt/internal/toolchain/compiler"
)

// maxOutput is the size of the largest output that is compared.
const maxOutput = 256 << 20

// The errors for a run that had to be ended.
var (
	ErrTimedOut = errors.New("the run timed out")
	ErrTooMuch  = fmt.Errorf("the program's output is over the limit of %d MB: have it print a checksum", maxOutput>>20)
)

// A Run is the outcome of running a program once.
type Run struct {
	Output
	Wall, CPU time.Duration
	// Faulting is a guess at the part of CPU that went on page faults. A sampled run has none.
	Faulting float64
	// Took is Wall, and the time to set the run up.
	Took time.Duration
	// Profile is set if it was sampled. Its modules are where they can be read.
	Profile *profile.Profile
	// Names has the view's name for each of those.
	Names map[string]string
	// said is its standard error.
	said []byte
}

// A Manner says how a run is made.
type Manner struct {
	// Sampled takes a profile, and Deep lets that have behaviour if the options ask for it.
	Sampled, Deep bool
	// Patient lifts the time-out, for a program that counts its own steps.
	Patient bool
}

// A capture keeps a stream up to maxOutput. One that is optional loses the rest without a word.
type capture struct {
	content            []byte
	optional, overflow bool
}

func (c *capture) Write(data []byte) (int, error) {
	if c.overflow = c.overflow || len(c.content)+len(data) > maxOutput; !c.overflow {
		c.content = append(c.content, data...)
	} else if !c.optional {
		return 0, ErrTooMuch
	}
	return len(data), nil
}

// Run runs a program, while no other runs.
func (r *Runner) Run(ctx context.Context, p *Program, how Manner) (_ *Run, err error) {
	r.running.Lock()
	defer r.running.Unlock()
	start, home := time.Now(), filepath.Join(r.Scratch, "run")
	if err := os.Mkdir(home, 0o700); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, mirror.Remove(home)) }()
	stage, j, err := r.stage(p, home)
	if err != nil {
		return nil, err
	}
	if how.Sampled {
		sampling := r.Sampling
		sampling.Deep = sampling.Deep && how.Deep
		j.Sampling, j.Profile = &sampling, filepath.Join(home, profilefile.DefaultFile)
	}
	stdin, err := r.input()
	if err != nil {
		return nil, err
	}
	defer stdin.Close()
	limited, cancel := context.WithCancel(ctx)
	defer cancel()
	if r.Timeout > 0 && !how.Patient {
		defer time.AfterFunc(r.Timeout, cancel).Stop()
	}
	stdout, stderr := capture{}, capture{optional: true}
	a, err := j.do(limited, stage, home, streams{stdin, &stdout, &stderr})
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case limited.Err() != nil:
		return nil, fmt.Errorf("%w after %v", ErrTimedOut, r.Timeout)
	case stdout.overflow || a.Failure == ErrTooMuch.Error():
		return nil, ErrTooMuch
	case err != nil:
		return nil, errors.New(string(r.Anonymous(bytes.TrimSpace(fmt.Appendf(nil, "%v\n%s", err, tail(stderr.content))))))
	}
	run := &Run{Output: Output{Status: a.Status}, Wall: a.Wall, CPU: a.CPU, Faulting: a.Faulting, said: stderr.content}
	for i, s := range slices.Concat([]Stream{{Name: "standard output", Content: stdout.content}}, a.Files) {
		if i > 0 {
			s.Name = r.Outputs[i-1]
		}
		if s.Content = r.Anonymous(s.Content); p.Alias != "" {
			s.Content = bytes.ReplaceAll(s.Content, []byte(p.Alias), []byte("PROGRAM"))
		}
		run.Streams = append(run.Streams, s)
	}
	if how.Sampled {
		if run.Profile, err = profilefile.Read(j.Profile, ""); err != nil {
			return nil, err
		}
		run.Names = map[string]string{}
		for i, module := range run.Profile.Modules {
			if stored := p.View.Stored(module.Path); !module.IsBucket() {
				run.Profile.Modules[i].Path, run.Names[stored] = stored, module.Path
			}
		}
	}
	run.Took = time.Since(start)
	return run, nil
}

// stage returns the view for a run, and the job that makes it.
func (r *Runner) stage(p *Program, home string) (stage mirror.View, j job, err error) {
	var paths []string
	for _, name := range r.Outputs {
		paths = append(paths, filepath.Clean(compiler.Absolute(name, r.Dir)))
	}
	if stage, err = p.View.Stage(home, paths); err != nil {
		return nil, j, fmt.Errorf("--output: %w", err)
	}
	j = job{Dir: r.WorkingDir(stage), Env: p.Env, Command: slices.Clone(p.Command)}
	if p.Dir != "" {
		if j.Dir, err = stage.Adopt(p.Dir, r.Dir); err != nil {
			return nil, j, err
		}
	}
	for i, word := range p.Command {
		if !mirror.Holds(r.Scratch, word) {
			if j.Command[i], err = stage.Adopt(word, r.Dir); err != nil {
				return nil, j, err
			}
		}
	}
	for i, path := range paths {
		// In a copy, a program writes to an absolute name of the user's unless it is told the copy's.
		copied := stage.Top() + path
		if filepath.IsAbs(r.Outputs[i]) && !slices.ContainsFunc(j.Command, func(word string) bool { return strings.Contains(word, copied) }) && !mirror.Holds(r.Dir, path) {
			copied = path
		}
		j.Outputs = append(j.Outputs, copied)
	}
	return stage, j, nil
}

// tail returns the last lines of a text.
func tail(text []byte) []byte {
	const most = 4 << 10
	if len(text) > most {
		_, rest, _ := bytes.Cut(text[len(text)-most:], []byte("\n"))
		return append([]byte("[cut: --show-output shows all]\n"), rest...)
	}
	return text
}

// Show passes on what a run printed if the user asked for that, and else its end if it failed.
func (r *Runner) Show(run *Run) {
	for _, text := range [][]byte{run.Streams[0].Content, run.said} {
		if r.ShowOutput {
			r.Stderr.Write(text)
		} else if run.Status != 0 {
			r.Stderr.Write(tail(text))
		}
	}
}

// input returns a run's standard input. The first run reads the user's through a pipe, so that a
// program which reads none does not wait for its end; the others read what passed through.
func (r *Runner) input() (*os.File, error) {
	path := filepath.Join(r.Scratch, "stdin")
	if r.hasInput {
		return os.Open(path)
	}
	r.hasInput = true
	spool, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	if r.Stdin == nil || isRegular(r.Stdin) {
		if r.Stdin != nil {
			_, err = io.Copy(spool, r.Stdin)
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
		_, _ = io.Copy(io.MultiWriter(spool, writer), r.Stdin) // it fails once the run is over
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
