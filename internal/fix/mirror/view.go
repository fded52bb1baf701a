// Package mirror gives builds and runs a view of the user's files in which they may write, and
// leave the originals as they are. A view is an overlay in a private mount namespace where the
// kernel allows that, and else a copy.
package mirror

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
)

// An Isolation is a means of keeping writes from the user's files.
type Isolation string

// The means. Auto is Overlay where that works.
const (
	Auto    Isolation = "auto"
	Overlay Isolation = "overlay"
	Copy    Isolation = "copy"
)

// A View is the user's files with changes of its own. A path is the absolute one of an original,
// and a name is what a command in the view calls a file. One command at a time may run in it.
type View interface {
	Isolation() Isolation
	// Top is what the names of the user's files start with, before their paths.
	Top() string
	// Own names a folder for products that have no place among the user's files.
	Own() string
	// Adopt takes a word of a command that is to run in dir, and returns the one to use in the view.
	Adopt(word, dir string) (string, error)
	// Stored returns where a named file can be read from outside the view.
	Stored(name string) string
	// Write replaces a file, or removes it if content is nil.
	Write(path string, content []byte) error
	// Touch makes a file newer than all that has been built. One that is absent stays so.
	Touch(path string) error
	// Branch returns a view that starts as this one, which must not be built in again. It keeps its
	// files under home, an empty folder in the scratch one.
	Branch(ctx context.Context, home string) (View, error)
	// Stage is Branch for one run of what was built. It may return a view that other runs have
	// written in, where only the outputs, which are paths, are as at first.
	Stage(home string, outputs []string) (View, error)
	// Command returns a command that runs whyopt in the view, with arguments.
	Command(ctx context.Context, args ...string) (*exec.Cmd, error)
}

// Needs say what a view is for.
type Needs struct {
	Isolation Isolation
	// Scratch is the real path of the folder under which all views keep their files. Commands can
	// write there for good.
	Scratch string
	// Dir is the real path of the working folder.
	Dir string
	// Root is set for a project with a build of its own, and holds Dir. Its sources are made newer
	// than their objects, so that a built tree is compiled again.
	Root string
	// Words are those of the commands, which may name files elsewhere.
	Words []string
	// Caches are folders in which tools may write for good.
	Caches []string
}

// New returns a first view, with its files under home. The running program must be whyopt.
func New(ctx context.Context, needs Needs, home string) (View, error) {
	switch needs.Isolation {
	case Auto, Overlay:
		view, err := newOverlay(ctx, needs, home)
		if err == nil {
			return view, nil
		}
		if needs.Isolation == Overlay || ctx.Err() != nil {
			return nil, fmt.Errorf("no overlay can be made here (%w): use --isolation copy", err)
		}
	case Copy:
	default:
		return nil, fmt.Errorf("unknown isolation %q: use auto, overlay or copy", needs.Isolation)
	}
	if needs.Root != "" {
		return newProjectCopy(ctx, needs, home)
	}
	return newLinkedCopy(needs, home)
}

// Remove removes a folder in which views kept their files. Some of those are read-only.
func Remove(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			return os.Chmod(path, 0o700)
		}
		return err
	})
	return errors.Join(err, os.RemoveAll(dir))
}

func self(ctx context.Context, args ...string) (*exec.Cmd, error) {
	path, err := os.Executable()
	return exec.CommandContext(ctx, path, args...), err
}

// Resolve returns a path without links, as far as it exists.
func Resolve(path string) string {
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Resolve(parent), filepath.Base(path))
	}
	return path
}
