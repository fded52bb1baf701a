// Package job does the main job in one go: build a program, sample a run of it, and open the two.
package job

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/whyopt/whyopt/internal/profile/profilefile"
	"github.com/whyopt/whyopt/internal/profile/sampler"
	"github.com/whyopt/whyopt/internal/program/object"
	"github.com/whyopt/whyopt/internal/toolchain"
)

// keptFor is how long a job's binary and profile stay in the cache, for commands that look closer.
const keptFor = 24 * time.Hour

// A Job is a program to build and run.
type Job struct {
	Recipe *toolchain.Recipe
	// Args are the program's own.
	Args     []string
	Sampling sampler.Options
	Stdin    io.Reader
	// Stderr gets the compiler's diagnostics and all of the program's output.
	Stderr io.Writer
	// Progress hears of each step as it starts.
	Progress func(step string)
}

// A Result names the files that a job made.
type Result struct {
	Binary, Profile string
	Run             *sampler.Run
}

// Do builds the program and profiles it. The files go into a new folder under parent, unless the
// recipe names its output.
func (j *Job) Do(ctx context.Context, parent string) (_ *Result, err error) {
	dir, err := NewFolder(parent)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			os.RemoveAll(dir)
		}
	}()
	result := &Result{Binary: filepath.Join(dir, programName(j.Recipe)), Profile: filepath.Join(dir, profilefile.DefaultFile)}
	if j.Recipe.Output != "" {
		if result.Binary, err = filepath.Abs(j.Recipe.Output); err != nil {
			return nil, err
		}
	}
	j.Progress("compiling")
	start, err := j.Recipe.Build(ctx, result.Binary, toolchain.Options{Stdout: j.Stderr, Stderr: j.Stderr})
	if err != nil {
		return nil, err
	}
	if !isProgram(result.Binary) {
		return nil, errors.New("this builds a library, not a program to run: build the program that uses it, or use whyopt build and whyopt report")
	}
	j.Progress("running " + filepath.Base(result.Binary))
	command := sampler.Command{Args: slices.Concat([]string{result.Binary}, start.Args, j.Args), Dir: start.Dir, Stdin: j.Stdin, Stdout: j.Stderr, Stderr: j.Stderr}
	command.Detached = j.Stdin == nil // one that may read the terminal must stay in its foreground group
	if result.Run, err = sampler.Record(ctx, command, j.Sampling); err != nil {
		return nil, err
	}
	return result, profilefile.Save(result.Run.Profile, result.Profile)
}

// isProgram tells an executable from a shared library, which has no entry point, and from an archive.
func isProgram(path string) bool {
	file, err := object.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return file.Entry != 0
}

func programName(recipe *toolchain.Recipe) string {
	if len(recipe.Sources) == 0 {
		return "app"
	}
	name := filepath.Base(recipe.Sources[0])
	if name = strings.TrimSuffix(name, filepath.Ext(name)); name == "" || name == "." {
		return "app"
	}
	return name
}

// NewFolder makes a folder under parent, and removes those of jobs long past.
func NewFolder(parent string) (string, error) {
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return "", fmt.Errorf("making a folder for the program: %w", err)
	}
	entries, _ := os.ReadDir(parent) // tidying is a courtesy
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keptFor {
			os.RemoveAll(filepath.Join(parent, entry.Name()))
		}
	}
	return os.MkdirTemp(parent, "")
}

// Notes returns what a reader of the report should know of the run.
func (r *Result) Notes() []string {
	if failure := r.Run.Failure(); failure != "" {
		return []string{"the program " + failure + "; the report covers what it did until then"}
	}
	return nil
}
