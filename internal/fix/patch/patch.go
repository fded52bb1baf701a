// Package patch reads the unified diffs that users bring, as git or diff -u writes them, and applies them.
package patch

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/whyopt/whyopt/internal/format/pattern"
)

// A Patch is changes to files.
type Patch struct{ files []file }

// A file is the change to one. from and to are absolute once placed, and empty for a file that is absent.
type file struct {
	from, to string
	hunks    []hunk
}

// A hunk replaces lines. line is where they start, from 0.
type hunk struct {
	line  int
	lines []line
}

// A line has ' ', '-' or '+' as its mark, and its end unless it is a file's last and has none.
type line struct {
	mark byte
	text string
}

// Files holds texts by absolute path. A nil text stands for a file that has been removed.
type Files map[string][]byte

func (f Files) read(path string) ([]byte, error) {
	if text, changed := f[path]; text != nil {
		return text, nil
	} else if changed {
		return nil, &fs.PathError{Op: "open", Path: path, Err: fs.ErrNotExist}
	}
	return os.ReadFile(path)
}

// Parse reads a patch whose files are named from dir or a folder above, and checks that it applies.
func Parse(text []byte, dir string) (*Patch, error) {
	// A Windows shell writes UTF-16.
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err != nil {
		return nil, err
	}
	files, err := parseFiles(slices.Collect(strings.Lines(string(text))))
	if err != nil {
		return nil, err
	}
	// Where a file is found but does not fit says more than where none is found.
	var failure error
	for ; ; dir = filepath.Dir(dir) {
		for _, strip := range []int{1, 0} {
			p := &Patch{}
			for _, f := range files {
				p.files = append(p.files, f.placed(dir, strip))
			}
			if err = p.Apply(Files{}); err == nil {
				return p, nil
			} else if failure == nil || isUnread(failure) && !isUnread(err) {
				failure = err
			}
		}
		if dir == filepath.Dir(dir) {
			return nil, failure
		}
	}
}

func isUnread(err error) bool {
	_, is := errors.AsType[*fs.PathError](err)
	return is
}

var hunkHeader = pattern.Lazy(`^@@ -(\d{1,9})(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@`)

func parseFiles(lines []string) (files []file, err error) {
	renamedFrom, isRenaming := "", false
	for i := 0; i < len(lines); i++ {
		switch text := lines[i]; {
		case strings.HasPrefix(text, "GIT binary patch"), strings.HasPrefix(text, "Binary files "):
			return nil, fmt.Errorf("line %d: a change to a binary file cannot be tried", i+1)
		case strings.HasPrefix(text, "diff "):
			isRenaming = false
		case strings.HasPrefix(text, "rename from "):
			renamedFrom = "a/" + nameIn(text[len("rename from "):])
		case strings.HasPrefix(text, "rename to "):
			files, isRenaming = append(files, file{from: renamedFrom, to: "b/" + nameIn(text[len("rename to "):])}), true
		case strings.HasPrefix(text, "--- ") && i+1 < len(lines) && strings.HasPrefix(lines[i+1], "+++ "):
			if f := (file{from: nameIn(text[4:]), to: nameIn(lines[i+1][4:])}); !isRenaming {
				files = append(files, f.asOneFile())
			}
			i++
		case hunkHeader().MatchString(text) && len(files) > 0:
			h, length, err := parseHunk(lines[i:])
			if err != nil {
				return nil, fmt.Errorf("line %d: %w", i+1, err)
			}
			last := &files[len(files)-1]
			last.hunks, i = append(last.hunks, h), i+length-1
		}
	}
	if !slices.ContainsFunc(files, func(f file) bool { return len(f.hunks) > 0 }) {
		return nil, errors.New("it holds no unified diff: make one with git diff or diff -u")
	}
	return files, nil
}

// asOneFile joins the two names of a change that is no renaming, as in diff -u app.c faster.c, by NUL.
func (f file) asOneFile() file {
	if f.from != "" && f.to != "" {
		f.from += "\x00" + f.to
		f.to = f.from
	}
	return f
}

func nameIn(header string) string {
	name, _, _ := strings.Cut(strings.TrimRight(header, "\r\n"), "\t")
	if unquoted, err := strconv.Unquote(name); err == nil {
		return unquoted
	} else if name == "/dev/null" {
		return ""
	}
	return name
}

// parseHunk reads the hunk that lines start with, and returns how many it takes.
func parseHunk(lines []string) (h hunk, length int, err error) {
	header := hunkHeader().FindStringSubmatch(lines[0])
	number := func(text string) int {
		if n, err := strconv.Atoi(text); err == nil {
			return n
		}
		return 1
	}
	old, new := number(header[2]), number(header[3])
	if h.line = number(header[1]); old > 0 {
		h.line--
	}
	for length = 1; length < len(lines) && (old > 0 || new > 0 || lines[length][0] == '\\'); length++ {
		next := line{lines[length][0], strings.TrimSuffix(lines[length][1:], "\n") + "\n"}
		switch next.mark {
		case '\r', '\n': // an editor has taken the space off an empty line
			next = line{' ', lines[length]}
			fallthrough
		case ' ':
			old, new = old-1, new-1
		case '-':
			old--
		case '+':
			new--
		case '\\':
			if last := len(h.lines) - 1; last >= 0 {
				h.lines[last].text = strings.TrimRight(h.lines[last].text, "\r\n")
			}
			continue
		default:
			old = -1
		}
		if h.lines = append(h.lines, next); old < 0 || new < 0 {
			break
		}
	}
	if old != 0 || new != 0 {
		return h, 0, errors.New("the hunk has not as many lines as its header says")
	}
	return h, length, nil
}

// placed gives a change the paths that its names have in dir, less so many leading folders. Of two
// names for one file, it takes the first that is there and is no backup.
func (f file) placed(dir string, strip int) file {
	place := func(names string) (path string) {
		for _, name := range slices.Backward(strings.Split(names, "\x00")) {
			if !filepath.IsAbs(name) {
				if _, rest, found := strings.Cut(name, "/"); found && strip > 0 {
					name = rest
				}
				name = filepath.Join(dir, name)
			}
			isBackup := path != "" && name != path && strings.HasPrefix(name, path)
			if real, err := filepath.EvalSymlinks(name); err == nil && !isBackup {
				path = real
			} else if path == "" {
				path = name
			}
		}
		return path
	}
	for _, name := range []*string{&f.from, &f.to} {
		if *name != "" {
			*name = place(*name)
		}
	}
	return f
}

// Apply makes the changes in files, where those that are missing are read from disk.
func (p *Patch) Apply(files Files) error {
	for _, f := range p.files {
		var text []byte
		var err error
		if f.from != "" {
			text, err = files.read(f.from)
		} else if _, missing := files.read(f.to); missing == nil {
			err = fmt.Errorf("it adds %s, which is there already", f.to)
		}
		if err == nil {
			text, err = f.apply(text)
		}
		if err != nil {
			return err
		}
		if f.from != "" {
			files[f.from] = nil
		}
		if f.to != "" {
			files[f.to] = text
		}
	}
	return nil
}

// apply puts each hunk at the nearest place where it fits. The file's own line ends win.
func (f file) apply(text []byte) ([]byte, error) {
	old, patched := slices.Collect(strings.Lines(string(text))), []byte{}
	ending := "\n"
	if bytes.Contains(text, []byte("\r\n")) {
		ending = "\r\n"
	}
	done := 0
	for i, h := range f.hunks {
		at := h.find(old, done)
		if at < 0 {
			return nil, fmt.Errorf("hunk %d does not fit %s near line %d: is the change made there already?", i+1, f.from, h.line+1)
		}
		patched = append(patched, strings.Join(old[done:at], "")...)
		done = at
		for _, l := range h.lines {
			switch l.mark {
			case ' ':
				patched = append(patched, old[done]...)
				done++
			case '-':
				done++
			case '+':
				if patched = append(patched, strings.TrimRight(l.text, "\r\n")...); strings.HasSuffix(l.text, "\n") {
					patched = append(patched, ending...)
				}
			}
		}
	}
	return append(patched, strings.Join(old[done:], "")...), nil
}

// find returns the line nearest to its own, and not before first, at which the hunk fits, or -1.
func (h hunk) find(lines []string, first int) int {
	wanted := slices.DeleteFunc(slices.Clone(h.lines), func(l line) bool { return l.mark == '+' })
	bare := func(text string) string { return strings.TrimPrefix(strings.TrimRight(text, "\r\n"), "\ufeff") }
	start := min(h.line, len(lines))
	for distance := range len(lines) + 1 {
		for _, at := range []int{start - distance, start + distance} {
			if at >= first && at+len(wanted) <= len(lines) &&
				slices.EqualFunc(wanted, lines[at:at+len(wanted)], func(l line, text string) bool { return bare(l.text) == bare(text) }) {
				return at
			}
		}
	}
	return -1
}
