package mirror

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/whyopt/whyopt/internal/format/pattern"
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
	// aliases are the root's other names, by way of links, and mention matches it under any name.
	aliases []string
	mention *regexp.Regexp
}

type entry struct {
	path string
	info fs.FileInfo
	// link is set for what is a link in the copy.
	link string
}

// sourceFolder matches where a build system's own files say that the sources are.
var sourceFolder = map[string]*regexp.Regexp{
	"CMakeCache.txt":             regexp.MustCompile(`(?m)^CMAKE_HOME_DIRECTORY:INTERNAL=(/.*)$`),
	"meson-info/meson-info.json": regexp.MustCompile(`"source":\s*"(/[^"]*)"`),
}

// sourcesOf returns the folder whose build files dir holds, as those spell it, or "".
func sourcesOf(dir string) string {
	for name, statement := range sourceFolder {
		content, _ := os.ReadFile(filepath.Join(dir, name))
		if match := statement.FindSubmatch(content); match != nil {
			return string(match[1])
		}
	}
	return ""
}

// RootOf returns the folder that a build in dir needs: dir, unless it was set up for sources elsewhere.
func RootOf(dir string) string {
	for sources := sourcesOf(dir); sources != "" && !Holds(dir, Resolve(sources)); {
		dir = filepath.Dir(dir)
	}
	return dir
}

func tooLarge(root string) error {
	return fmt.Errorf("%s is too large (the limits are %d files, and %d GB for a copy): run in the project's own folder, or name it with --root",
		root, projectEntries, projectBytes>>30)
}

func isSource(path string) bool {
	return language.OfFile(path).IsC() || language.OfFile(path) == language.Rust
}

// learnAlias notes the name that the root has in a path that leads through it by a link.
func (p *Project) learnAlias(path string) {
	for ; filepath.IsAbs(path) && path != "/"; path = filepath.Dir(path) {
		if !Holds(p.Root, path) && Resolve(path) == p.Root && !slices.Contains(p.aliases, path) {
			p.aliases = append(p.aliases, path)
		}
	}
}

// mentionOf returns a pattern for any of the folders as the start of a path, where ninja, make and
// shells may have escaped the characters that are special to them.
func mentionOf(folders []string) *regexp.Regexp {
	var names []string
	for _, folder := range folders {
		var name strings.Builder
		for _, c := range folder {
			if strings.ContainsRune(" :$#&()'", c) {
				name.WriteString(`[\\$]*`)
			}
			name.WriteString(regexp.QuoteMeta(string(c)))
		}
		names = append(names, name.String())
	}
	mention := regexp.MustCompile(`(^|[^\w./-]|-[IL]|-isystem|-iquote)(` + strings.Join(names, "|") + `)`)
	mention.Longest()
	return mention
}

// Survey lists a project, less the folder skip. It refuses one that is too large to copy.
func Survey(root, skip string) (*Project, error) {
	p := &Project{Root: root}
	p.learnAlias(os.Getenv("PWD"))
	var size int64
	var walk func(path string, above []fs.FileInfo) error
	walk = func(path string, above []fs.FileInfo) error {
		if len(p.entries) > projectEntries || size > projectBytes {
			return tooLarge(root)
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
		p.learnAlias(sourcesOf(path))
		children, _ := os.ReadDir(path) // what the user cannot read, their build cannot either
		for _, child := range children {
			if err := walk(filepath.Join(path, child.Name()), append(above, info)); err != nil {
				return err
			}
		}
		return nil
	}
	err := walk(root, nil)
	p.mention = mentionOf(append([]string{root}, p.aliases...))
	return p, err
}

// Redirect returns a text in which the paths of the project are those of a copy.
func (p *Project) Redirect(text []byte, t *Tree) (redirected []byte) {
	copied := 0
	for _, match := range p.mention.FindAllSubmatchIndex(text, -1) {
		if start, end := match[4], match[5]; !goesOn().Match(text[end:min(end+1, len(text))]) {
			redirected, copied = append(append(redirected, text[copied:start]...), t.Top...), start
		}
	}
	return append(redirected, text[copied:]...)
}

// goesOn matches a character that makes a name another one.
var goesOn = pattern.Lazy(`[\w.-]`)

// Copy copies the project to top. Build files that name the project come to name the copy, and
// sources become newer than all else, so that a build compiles them again.
func (p *Project) Copy(ctx context.Context, top string) (*Tree, error) {
	t := &Tree{Top: top, opened: map[string]bool{}}
	now := time.Now()
	for _, e := range p.entries {
		redirect := func(text []byte) []byte { return p.Redirect(text, t) }
		if filepath.Base(e.path) == "objects" && e.link != "" {
			redirect = bytes.Clone
		}
		if err := cmp.Or(ctx.Err(), t.add(e, e.path, redirect, now)); err != nil && !os.IsPermission(err) {
			return nil, fmt.Errorf("copying the project: %w", err)
		}
	}
	for _, alias := range p.aliases {
		if err := errors.Join(t.Open(filepath.Dir(alias)), os.Symlink(t.Path(p.Root), t.Path(alias))); err != nil {
			return nil, fmt.Errorf("copying the project: %w", err)
		}
	}
	return t, nil
}

// add copies an entry of a project, which is read at from. Links and build files are redirected.
func (t *Tree) add(e entry, from string, redirect func([]byte) []byte, now time.Time) error {
	switch {
	case e.link != "":
		return os.Symlink(string(redirect([]byte(e.link))), t.Path(e.path))
	case e.info.IsDir():
		return t.Open(e.path)
	case !e.info.Mode().IsRegular():
		return nil
	}
	file, err := os.Open(from)
	if err != nil {
		return err
	}
	defer file.Close()
	var content io.Reader = file
	if !isSource(e.path) && language.OfFile(e.path) != language.Header && e.info.Size() <= buildFileBytes {
		text, err := io.ReadAll(file)
		if err != nil {
			return err
		}
		if bytes.IndexByte(text, 0) < 0 {
			text = redirect(text)
		}
		content = bytes.NewReader(text)
	}
	if err := t.Write(e.path, content, e.info.Mode()); err != nil {
		return err
	}
	modified := e.info.ModTime()
	if before := now.Add(-time.Second); isSource(e.path) {
		modified = now.Add(-time.Second / 2)
	} else if modified.After(before) {
		modified = before
	}
	return os.Chtimes(t.Path(e.path), time.Time{}, modified)
}
