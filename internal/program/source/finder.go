// Package source finds the files that locations name, and reads their lines.
package source

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/remark"
)

// MaxFileSize is the size of the largest source that is read.
const MaxFileSize = 256 << 20

// Reasons why a source has no lines to show.
var (
	ErrChanged = errors.New("has changed since the build")
	ErrOutside = errors.New("is outside the source roots")
)

// A Mapping says that sources which were under Old at the build are now under New.
type Mapping struct{ Old, New string }

// ParseMapping reads OLD=NEW.
func ParseMapping(text string) (Mapping, error) {
	before, after, ok := strings.Cut(text, "=")
	if !ok || before == "" {
		return Mapping{}, fmt.Errorf("source map %q: want OLD=NEW", text)
	}
	return Mapping{clean(before), after}, nil
}

// Options say where sources are.
type Options struct {
	// Dirs are tried in order for a relative path, and then the working directory.
	Dirs     []string
	Mappings []Mapping
	// Roots, if there are any, are the only folders from which files are read. They are absolute.
	Roots []string
	// Changed reports whether a file, named as the build named it, differs from what was compiled.
	Changed func(built string, info os.FileInfo, content []byte) bool
}

// A Finder reads each source once. It is safe for concurrent use.
type Finder struct {
	options Options

	mu       sync.Mutex
	resolved map[string]string // as spelt -> as found
	built    map[string]string // as found -> absolute at the build
	files    map[string]text
}

type text struct {
	lines []string
	err   error
}

// NewFinder returns a Finder that has read nothing yet.
func NewFinder(options Options) *Finder {
	return &Finder{options: options, resolved: map[string]string{}, built: map[string]string{}, files: map[string]text{}}
}

func clean(file string) string { return path.Clean(strings.ReplaceAll(file, `\`, "/")) }

// Resolve returns the absolute path of a file on this machine. A file that is not found keeps its
// spelling.
func (f *Finder) Resolve(file string) string {
	if file == "" {
		return ""
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	found, ok := f.resolved[file]
	if !ok {
		found = f.search(file)
		f.resolved[file] = found
	}
	return found
}

func (f *Finder) search(file string) string {
	var candidates []string
	if name := clean(file); !path.IsAbs(name) {
		for _, dir := range f.options.Dirs {
			candidates = append(candidates, path.Join(clean(dir), name))
		}
		// Clang cuts from an absolute path the folders that it shares with the working directory.
		for _, dir := range f.options.Dirs {
			for dir = path.Dir(clean(dir)); path.IsAbs(dir) && dir != "/" && strings.Contains(name, "/"); dir = path.Dir(dir) {
				candidates = append(candidates, path.Join(dir, name))
			}
		}
	}
	candidates = append(candidates, clean(file))
	if language.OfFile(file) == language.Go && !path.IsAbs(file) { // -trimpath puts the module's path in place of its folder
		for _, dir := range f.options.Dirs {
			if inModule, ok := InGoModule(dir, clean(file)); ok {
				candidates = append(candidates, inModule)
			}
		}
	}
	for _, built := range candidates {
		found, err := filepath.Abs(f.moved(built))
		if err != nil {
			continue
		}
		if _, err := os.Stat(found); err == nil {
			if _, known := f.built[found]; !known {
				f.built[found] = built
			}
			return found
		}
	}
	return file
}

func (f *Finder) moved(file string) string {
	for _, mapping := range f.options.Mappings {
		if rest, ok := strings.CutPrefix(file+"/", strings.TrimSuffix(mapping.Old, "/")+"/"); ok {
			return filepath.Join(mapping.New, rest)
		}
	}
	return file
}

// Locate returns the location with its file resolved.
func (f *Finder) Locate(location remark.Location) remark.Location {
	if location.IsZero() {
		return remark.Location{}
	}
	location.File = f.Resolve(location.File)
	return location
}

// Lines returns a file's lines without their ends. The caller must not change them.
func (f *Finder) Lines(file string) ([]string, error) {
	found := f.Resolve(file)
	f.mu.Lock()
	defer f.mu.Unlock()
	t, ok := f.files[found]
	if !ok {
		t.lines, t.err = f.read(found)
		f.files[found] = t
	}
	return t.lines, t.err
}

func (f *Finder) read(file string) ([]string, error) {
	info, err := os.Stat(file)
	if err != nil {
		return nil, err
	}
	// The path comes from an input, so it may name a pipe or a device.
	if !info.Mode().IsRegular() || info.Size() > MaxFileSize {
		return nil, fmt.Errorf("%s is not a regular file of at most %d MB", file, MaxFileSize>>20)
	}
	if !f.allowed(file) {
		return nil, fmt.Errorf("%s %w", file, ErrOutside)
	}
	content, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	if f.options.Changed != nil && f.options.Changed(f.built[file], info, content) {
		return nil, fmt.Errorf("%s %w", file, ErrChanged)
	}
	decoded, _, err := transform.Bytes(unicode.UTF8BOM.NewDecoder(), content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	var lines []string
	for line := range strings.Lines(string(decoded)) {
		lines = append(lines, strings.TrimRight(line, "\r\n"))
	}
	return lines, nil
}

func (f *Finder) allowed(file string) bool {
	if len(f.options.Roots) == 0 {
		return true
	}
	target, err := filepath.EvalSymlinks(file)
	return err == nil && slices.ContainsFunc(f.options.Roots, func(root string) bool {
		root, err := filepath.EvalSymlinks(root)
		if err != nil {
			return false
		}
		relative, err := filepath.Rel(root, target)
		return err == nil && filepath.IsLocal(relative)
	})
}

// Excerpt returns the line at a location, or "" if it cannot be shown.
func (f *Finder) Excerpt(location remark.Location) string {
	if location.IsZero() {
		return ""
	}
	lines, _ := f.Lines(location.File) // Problems reports the error
	if int(location.Line) > len(lines) {
		return ""
	}
	return lines[location.Line-1]
}

// Problems returns, for each file that was asked for and could not be read, the reason.
func (f *Finder) Problems() map[string]error {
	f.mu.Lock()
	defer f.mu.Unlock()
	problems := map[string]error{}
	for file, t := range f.files {
		if t.err != nil {
			problems[file] = t.err
		}
	}
	return problems
}
