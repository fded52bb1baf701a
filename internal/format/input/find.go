// Package input turns the INPUT arguments of a command into records. Find tells the files apart by
// their content, and a Reader streams the records of any of them.
package input

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// A File is one input.
type File struct {
	Path   string
	Format Format
	// stream holds what has been opened of a file that cannot be opened twice, such as a pipe.
	stream *content
	// strings is the table of a bitstream that was named through its object.
	strings  []string
	inFolder bool
	// flaw says why a file in a folder, named as a remark file, is not one.
	flaw error
}

// Find classifies the files that the paths name, in their order. A file that is named twice counts
// once. A folder stands for the side files below it, in the order of their names, and its other
// files are passed over.
func Find(paths []string) ([]File, error) {
	var found finder
	for _, path := range paths {
		if err := found.add(path); err != nil {
			if cause, ok := errors.AsType[*fs.PathError](err); ok {
				path, err = cause.Path, cause.Err
			}
			return nil, fmt.Errorf("%s: %w", displayPath(path), err)
		}
	}
	return found.files, nil
}

// SideFiles returns the files that hold remarks and no code.
func SideFiles(files []File) []File {
	return slices.DeleteFunc(slices.Clone(files), func(f File) bool { return !f.Format.IsSideFile() })
}

// Binaries returns the files that are linked binaries.
func Binaries(files []File) []File {
	return slices.DeleteFunc(slices.Clone(files), func(f File) bool { return f.Format != Binary })
}

func displayPath(path string) string {
	if path == Stdin {
		return "standard input"
	}
	return path
}

type finder struct {
	files []File
	seen  map[string]bool
}

func (f *finder) keep(file File) {
	identity := file.Path
	if resolved, err := filepath.EvalSymlinks(file.Path); err == nil && file.stream == nil {
		identity, _ = filepath.Abs(resolved)
	}
	if f.seen == nil {
		f.seen = map[string]bool{}
	}
	if !f.seen[identity] {
		f.seen[identity] = true
		f.files = append(f.files, file)
	}
}

func (f *finder) add(path string) error {
	if path != Stdin {
		if info, err := os.Stat(path); err != nil {
			return err
		} else if info.IsDir() {
			return f.addFolder(path)
		}
	}
	file, err := classify(path)
	if errors.Is(err, errMachO) {
		file, err = bitstreamOf(path)
	}
	if err == nil {
		f.keep(file)
	}
	return err
}

func (f *finder) addFolder(root string) error {
	sideFiles := 0
	// The separator makes the walk follow a root that is a link.
	err := filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && entry.Name() == ".git" {
			return filepath.SkipDir
		}
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			return nil
		}
		file, err := classify(path)
		if _, unreadable := errors.AsType[*fs.PathError](err); unreadable {
			return err
		}
		if err != nil {
			file = File{Path: path, Format: Empty, flaw: err}
		}
		if file.Format.IsSideFile() && (file.Format != Empty || hasRemarkName(path)) {
			sideFiles++
			file.inFolder = true
			f.keep(file)
		}
		return nil
	})
	if err == nil && sideFiles == 0 {
		return ErrNoRemarkFiles
	}
	return err
}

// ErrNoRemarkFiles is the error of Find for a folder with nothing to read.
var ErrNoRemarkFiles = errors.New("the folder holds no remark files: name the binary that whyopt build made, or compile with -fsave-optimization-record")

// hasRemarkName reports whether a compiler would give a remark file this name.
func hasRemarkName(path string) bool {
	for _, pattern := range []string{"*.opt.yaml*", "*.opt.bitstream*", "*.opt-record.json*", "*.opt.ld.*"} {
		if matched, _ := filepath.Match(pattern, filepath.Base(path)); matched {
			return true
		}
	}
	return false
}

func classify(path string) (File, error) {
	source := os.Stdin
	if path != Stdin {
		var err error
		if source, err = os.Open(path); err != nil {
			return File{}, err
		}
	}
	info, err := source.Stat()
	if err != nil {
		return File{}, err
	}
	reopens := path != Stdin && info.Mode().IsRegular()
	if reopens {
		defer source.Close()
	}
	c, err := openContent(source)
	if err != nil {
		return File{}, err
	}
	file := File{Path: path, stream: c}
	if reopens {
		file.stream = nil
		defer c.release()
	}
	if file.Format, err = c.format(); err != nil {
		return File{}, err
	}
	if !file.Format.IsSideFile() && (c.compressed || !reopens) {
		return File{}, fmt.Errorf("a %s is read from a plain file only: save it to one, not compressed", file.Format)
	}
	return file, nil
}
