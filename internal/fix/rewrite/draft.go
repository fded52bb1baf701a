// Package rewrite makes small changes to C and C++ source, in memory, and writes them as a patch.
//
// It reads tokens, not types. Each change is sound under the assumption that it returns, and is
// refused where the text leaves that in doubt. Where only a type can decide, the change is written
// so that the wrong one does not compile.
package rewrite

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/whyopt/whyopt/remark"
)

// A Draft is a project's source with some changes made. Whatever those are, its methods take
// locations in the original. After an error from a change, the draft must be dropped.
type Draft struct {
	project *Project
	changed map[string]revision
}

// A revision is a changed file, with the sorted edits of each step that led to it.
type revision struct {
	*file
	steps [][]udiff.Edit
}

// A Site is a place in the original source, with an absolute path.
type Site struct {
	remark.Location
	// CXX is set if the place is compiled as C++.
	CXX bool
}

// A Summary words a change, and what the user vouches for in making it.
type Summary struct{ Message, Assumes string }

// Draft returns the project as it is.
func (p *Project) Draft() *Draft { return &Draft{p, map[string]revision{}} }

// Clone returns a draft that can be changed apart.
func (d *Draft) Clone() *Draft { return &Draft{d.project, maps.Clone(d.changed)} }

// Files returns the text of each changed file by its path.
func (d *Draft) Files() map[string]string {
	files := map[string]string{}
	for path, r := range d.changed {
		files[path] = r.text
	}
	return files
}

func (d *Draft) open(path string) (*file, error) {
	if r, ok := d.changed[path]; ok {
		return r.file, nil
	}
	return d.project.open(path)
}

// at returns a site's file as it now is, and the token that the site has become.
func (d *Draft) at(site Site) (*file, int, error) {
	original, err := d.project.open(site.File)
	if err != nil {
		return nil, 0, err
	}
	f, token := original, original.tokenFrom(original.offset(site.Location))
	if token == len(f.tokens) || f.pos(token).Line != site.Line {
		return nil, 0, fmt.Errorf("there is no code at line %d", site.Line)
	}
	if r, ok := d.changed[site.File]; ok {
		offset := original.tokens[token].Start
		for _, edits := range r.steps {
			offset = forward(edits, offset)
		}
		f, token = r.file, min(r.tokenFrom(offset), len(r.tokens)-1)
	}
	return f, token, nil
}

// Origin returns the place in the original that a place in the draft comes from.
func (d *Draft) Origin(location remark.Location) remark.Location {
	r, ok := d.changed[location.File]
	if !ok || location.IsZero() {
		return location
	}
	offset := r.offset(location)
	for _, edits := range slices.Backward(r.steps) {
		offset = backward(edits, offset)
	}
	original, _ := d.project.open(location.File) // it has been changed, so it has been read
	pos := original.Pos(offset)
	if location.Line = pos.Line; location.Column != 0 {
		location.Column = pos.Column
	}
	return location
}

// forward maps an offset across edits. Replaced text maps to the start of what replaces it.
func forward(edits []udiff.Edit, offset int) int {
	shift := 0
	for _, e := range edits {
		if offset < e.End {
			return min(offset, e.Start) + shift
		}
		shift += len(e.New) - (e.End - e.Start)
	}
	return offset + shift
}

// backward is the inverse of forward. New text maps to where it was put.
func backward(edits []udiff.Edit, offset int) int {
	for _, e := range edits {
		if offset < e.Start+len(e.New) {
			return min(offset, e.Start)
		}
		offset -= len(e.New) - (e.End - e.Start)
	}
	return offset
}

// edit changes a file. Insertions at one offset keep their order, and new lines get the file's ending.
func (d *Draft) edit(f *file, edits ...udiff.Edit) error {
	slices.SortStableFunc(edits, func(a, b udiff.Edit) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	if strings.Contains(f.text, "\r\n") {
		for i := range edits {
			edits[i].New = strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n").Replace(edits[i].New)
		}
	}
	text, err := udiff.Apply(f.text, edits)
	if err != nil {
		return fmt.Errorf("editing %s: %w", f.path, err)
	}
	d.changed[f.path] = revision{parse(f.path, text), append(slices.Clip(d.changed[f.path].steps), edits)}
	return nil
}

func insert(offset int, text string) udiff.Edit {
	return udiff.Edit{Start: offset, End: offset, New: text}
}

// Patch returns the changes as a unified diff, and the folder in which git apply takes it. That is
// dir if it holds all the changed files, and else the deepest folder that does.
func (d *Draft) Patch(dir string) (patch, base string) {
	paths := slices.Sorted(maps.Keys(d.changed))
	if len(paths) == 0 {
		return "", ""
	}
	holdsAll := func(folder string) bool {
		return !slices.ContainsFunc(paths, func(path string) bool { return !strings.HasPrefix(path, strings.TrimSuffix(folder, "/")+"/") })
	}
	if base = dir; !holdsAll(base) {
		for base = filepath.Dir(paths[0]); !holdsAll(base) && base != filepath.Dir(base); {
			base = filepath.Dir(base)
		}
	}
	for _, path := range paths {
		original, _ := d.project.open(path)
		name, _ := filepath.Rel(base, path)
		// Edits of whole lines, which are in bounds, leave no cause for an error.
		diff, _ := udiff.ToUnified(label("a/"+name), label("b/"+name), original.text, udiff.Lines(original.text, d.changed[path].text), udiff.DefaultContextLines)
		patch += diff
	}
	return patch, base
}

// label spells a path as git does in a diff's header.
func label(path string) string {
	switch {
	case strings.ContainsAny(path, "\"\\\t\n"):
		return strconv.Quote(path)
	case strings.Contains(path, " "):
		return path + "\t"
	}
	return path
}
