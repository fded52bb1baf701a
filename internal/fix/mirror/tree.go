package mirror

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// A Tree is one copy, with every file at its own absolute path under Top. All the paths that its
// methods take are the absolute ones of originals.
type Tree struct {
	Top string
	// opened holds the folders that are real in the copy, as are all those above them.
	opened map[string]bool
	// linked is set if what has not been copied is there as a link to the original.
	linked bool
}

// Linked returns a tree in which everything is at first a link, to be read and not written.
func Linked(top string) *Tree { return &Tree{Top: top, opened: map[string]bool{}, linked: true} }

// Path returns where a file is in the copy.
func (t *Tree) Path(path string) string { return filepath.Join(t.Top, path) }

// Open makes a folder the copy's own, so that files can be made in it.
func (t *Tree) Open(dir string) error {
	if t.opened[dir] {
		return nil
	}
	if parent := filepath.Dir(dir); parent != dir {
		if err := t.Open(parent); err != nil {
			return err
		}
	}
	if err := t.vacate(dir); err != nil {
		return err
	}
	if err := os.Mkdir(t.Path(dir), 0o700); err != nil {
		return err
	}
	t.opened[dir] = true
	if !t.linked {
		return nil
	}
	entries, _ := os.ReadDir(dir) // a folder may be passed through that cannot be listed
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if err := os.Symlink(path, t.Path(path)); err != nil {
			return err
		}
	}
	return nil
}

// vacate removes a file or a link whose folder is open.
func (t *Tree) vacate(path string) error {
	if err := os.Remove(t.Path(path)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Write replaces a file of the copy.
func (t *Tree) Write(path string, content io.Reader, mode fs.FileMode) error {
	if err := t.Open(filepath.Dir(path)); err != nil {
		return err
	}
	if err := t.vacate(path); err != nil {
		return err
	}
	file, err := os.OpenFile(t.Path(path), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode.Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

// Restore makes a file of the copy its own, and as the original is. That may be absent.
func (t *Tree) Restore(path string) error {
	original, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err := t.Open(filepath.Dir(path)); err != nil {
			return err
		}
		return t.vacate(path)
	} else if err != nil {
		return err
	}
	defer original.Close()
	info, err := original.Stat()
	if err != nil {
		return err
	}
	if err := t.Write(path, original, info.Mode()); err != nil {
		return err
	}
	return os.Chtimes(t.Path(path), time.Time{}, info.ModTime())
}

// isSystem reports whether a path is the system's, and so is used where it is.
func isSystem(path string) bool {
	if Holds("/usr/src", path) || Holds("/usr/local/src", path) {
		return false
	}
	top, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	return top == "usr" || top == "lib" || top == "lib64" || top == "bin" || top == "dev" || top == "proc" || top == "sys" || top == ""
}

// Holds reports whether a path is a folder or is inside it.
func Holds(dir, path string) bool {
	return path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, "/")+"/")
}
