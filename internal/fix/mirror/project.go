package mirror

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/whyopt/whyopt/internal/program/language"
)

// The limits on a project that is copied whole.
const (
	projectEntries = 200_000
	projectBytes   = 4 << 30
	// buildFileBytes is the size of the largest file in which the project's own path is sought.
	buildFileBytes = 64 << 20
)

// A Project is a folder that is copied whole, since its build may write anywhere in it.
type Project struct {
	Root    string
	entries []entry
	// mention matches the root as the start of a path.
	mention *regexp.Regexp
}

type entry struct {
	path string
	info fs.FileInfo
	// link is set for what is a link in the copy.
	link string
}

var cmakeSources = regexp.MustCompile(`(?m)^CMAKE_HOME_DIRECTORY:INTERNAL=(/.*)$`)

// RootOf returns the folder that a build in dir needs: dir, unless it is CMake's for sources elsewhere.
func RootOf(dir string) string {
	cache, _ := os.ReadFile(filepath.Join(dir, "CMakeCache.txt"))
	if match := cmakeSources.FindSubmatch(cache); match != nil {
		for !Holds(dir, string(match[1])) {
			dir = filepath.Dir(dir)
		}
	}
	return dir
}

// Survey lists a project, less the folder skip. It refuses one that is too large to copy.
func Survey(root, skip string) (*Project, error) {
	p := &Project{Root: root, mention: regexp.MustCompile(`(^|[^\w./-]|-[IL]|-isystem|-iquote)` + regexp.QuoteMeta(root) + `([^\w.-]|$)`)}
	var size int64
	var walk func(path string, above []fs.FileInfo) error
	walk = func(path string, above []fs.FileInfo) error {
		if len(p.entries) > projectEntries || size > projectBytes {
			return fmt.Errorf("%s is too large to copy for each trial (the limits are %d files and %d GB): run in the project's own folder, or name it with --root",
				root, projectEntries, projectBytes>>30)
		}
		info, err := os.Stat(path)
		target, _ := filepath.EvalSymlinks(path)
		link, _ := os.Readlink(path)
		switch {
		case path == skip:
			return nil
		case link != "" && (err != nil || Holds(root, target) && Holds(root, filepath.Join(filepath.Dir(path), link)) || isSystem(target)):
			p.entries = append(p.entries, entry{path: path, link: link})
			return nil
		case err != nil:
			return err
		// Git never changes an object, and a link to a folder above would be copied for ever.
		case filepath.Base(path) == "objects" && filepath.Base(filepath.Dir(path)) == ".git", link != "" && Holds(target, root),
			slices.ContainsFunc(above, func(dir fs.FileInfo) bool { return os.SameFile(dir, info) }):
			p.entries = append(p.entries, entry{path: path, link: target})
			return nil
		case info.Mode().IsRegular():
			p.entries, size = append(p.entries, entry{path: path, info: info}), size+info.Size()
			return nil
		case !info.IsDir():
			return nil
		}
		p.entries = append(p.entries, entry{path: path, info: info})
		children, _ := os.ReadDir(path) // what the user cannot read, their build cannot either
		for _, child := range children {
			if err := walk(filepath.Join(path, child.Name()), append(above, info)); err != nil {
				return err
			}
		}
		return nil
	}
	return p, walk(root, nil)
}

// Redirect returns a text in which the paths of the project are those of a copy.
func (p *Project) Redirect(text []byte, t *Tree) []byte {
	if !bytes.Contains(text, []byte(p.Root)) {
		return text
	}
	return p.mention.ReplaceAllFunc(text, func(match []byte) []byte {
		return bytes.Replace(match, []byte(p.Root), []byte(t.Path(p.Root)), 1)
	})
}

// Copy copies the project to top. Build files that name the project come to name the copy, and
// sources become newer than all else, so that a build compiles them again.
func (p *Project) Copy(ctx context.Context, top string) (*Tree, error) {
	t := &Tree{Top: top, opened: map[string]bool{}}
	now := time.Now()
	for _, e := range p.entries {
		var err error
		switch {
		case ctx.Err() != nil:
			err = ctx.Err()
		case e.link != "" && filepath.Base(e.path) == "objects":
			err = os.Symlink(e.link, t.Path(e.path))
		case e.link != "":
			err = os.Symlink(string(p.Redirect([]byte(e.link), t)), t.Path(e.path))
		case e.info.IsDir():
			err = t.Open(e.path)
		default:
			err = p.copyFile(t, e, now)
		}
		if err != nil && !os.IsPermission(err) {
			return nil, fmt.Errorf("copying the project: %w", err)
		}
	}
	return t, nil
}

func (p *Project) copyFile(t *Tree, e entry, now time.Time) error {
	written := language.OfFile(e.path)
	isSource := written.IsC() || written == language.Rust
	if isSource || written == language.Header || e.info.Size() > buildFileBytes {
		if err := t.Restore(e.path); err != nil {
			return err
		}
	} else {
		content, err := os.ReadFile(e.path)
		if err != nil {
			return err
		}
		if bytes.IndexByte(content, 0) < 0 {
			content = p.Redirect(content, t)
		}
		if err := t.Write(e.path, bytes.NewReader(content), e.info.Mode()); err != nil {
			return err
		}
	}
	modified := e.info.ModTime()
	if before := now.Add(-time.Second); isSource {
		modified = now.Add(-time.Second / 2)
	} else if modified.After(before) {
		modified = before
	}
	return os.Chtimes(t.Path(e.path), time.Time{}, modified)
}
