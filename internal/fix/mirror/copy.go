package mirror

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// A copied holds what the two views that are copies share.
type copied struct {
	tree *Tree
	home string
}

func (c copied) Isolation() Isolation      { return Copy }
func (c copied) Top() string               { return c.tree.Top }
func (c copied) Own() string               { return c.home }
func (c copied) Stored(name string) string { return name }

func (c copied) Command(ctx context.Context, args ...string) (*exec.Cmd, error) {
	return self(ctx, args...)
}

func (c copied) Write(path string, content []byte) error {
	if content == nil {
		return errors.Join(c.tree.Open(filepath.Dir(path)), c.tree.vacate(path))
	}
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(c.tree.Path(path)); err == nil {
		mode = info.Mode()
	}
	return c.tree.Write(path, bytes.NewReader(content), mode)
}

func (c copied) restore(outputs []string) error {
	for _, path := range outputs {
		if err := c.tree.Restore(path); err != nil {
			return err
		}
	}
	return nil
}

// A linkedCopy is for a single compiler call. Each is built afresh, and all run in one place.
type linkedCopy struct {
	copied
	dir   string
	place *Tree
}

func newLinkedCopy(needs Needs, home string) (View, error) {
	place := Linked(filepath.Join(home, "runs"))
	if err := place.CopyNearby(needs.Dir); err != nil {
		return nil, err
	}
	return (&linkedCopy{dir: needs.Dir, place: place}).Branch(context.Background(), home)
}

func (l *linkedCopy) Branch(_ context.Context, home string) (View, error) {
	tree := Linked(filepath.Join(home, "tree"))
	// The compiler writes its side files in the working folder, and must find no link there.
	return &linkedCopy{copied{tree, home}, l.dir, l.place}, tree.copyAround(l.dir, false)
}

func (l *linkedCopy) Stage(_ string, outputs []string) (View, error) {
	stage := &linkedCopy{copied{l.place, l.home}, l.dir, l.place}
	return stage, stage.restore(outputs)
}

func (l *linkedCopy) Adopt(word, dir string) (string, error) { return l.tree.Adopt(word, dir) }
func (l *linkedCopy) Touch(string) error                     { return nil }

// A projectCopy has all of a project, whose sources are all newer than their objects. The whole is
// linked again in each copy, so that no program names the libraries of another.
type projectCopy struct {
	copied
	project *Project
}

func newProjectCopy(ctx context.Context, needs Needs, home string) (View, error) {
	project, err := Survey(needs.Root, needs.Scratch)
	if err != nil {
		return nil, err
	}
	tree, err := project.Copy(ctx, filepath.Join(home, "tree"))
	return &projectCopy{copied{tree, home}, project}, err
}

func (p *projectCopy) Adopt(word, _ string) (string, error) {
	return string(p.project.Redirect([]byte(word), p.tree)), nil
}

func (p *projectCopy) Touch(path string) error {
	if name := p.tree.Path(path); Resolve(name) == name {
		if err := os.Chtimes(name, time.Time{}, time.Now()); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func (p *projectCopy) Stage(_ string, outputs []string) (View, error) { return p, p.restore(outputs) }

func (p *projectCopy) Branch(ctx context.Context, home string) (View, error) {
	tree, now := &Tree{Top: filepath.Join(home, "tree"), opened: map[string]bool{}}, time.Now()
	redirect := func(text []byte) []byte { return bytes.ReplaceAll(text, []byte(p.tree.Top), []byte(tree.Top)) }
	err := filepath.WalkDir(p.tree.Top, func(name string, found fs.DirEntry, err error) error {
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		e := entry{path: filepath.Join("/", name[len(p.tree.Top):])}
		e.link, _ = os.Readlink(name)
		if e.info, err = found.Info(); err != nil {
			return err
		}
		return tree.add(e, name, redirect, now)
	})
	return &projectCopy{copied{tree, home}, p.project}, err
}
