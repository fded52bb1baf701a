package rewrite

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/whyopt/whyopt/remark"
)

// A Draft is a project's source with some changes made. Whatever those are, its methods take
// locations in the original.
type Draft struct {
	project *Project
	changed map[string]revision
}

// A revision is a changed file, with the sorted edits of each step that led to it.
type revision struct {
	text  string
	steps [][]udiff.Edit
}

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

// Overlay returns the texts that a compiler must read in place of the disk's, to see the draft.
func (d *Draft) Overlay() map[string]string {
	texts := d.project.outdated()
	maps.Copy(texts, d.Files())
	return texts
}

// Fingerprint is the same for drafts of one text, and empty for the original.
func (d *Draft) Fingerprint() (print string) {
	for _, path := range slices.Sorted(maps.Keys(d.changed)) {
		print += fmt.Sprintf("%s %x ", path, sha256.Sum256([]byte(d.changed[path].text)))
	}
	return print
}

// Text returns a file as it now is, or says why it may not be changed.
func (d *Draft) Text(path string) (string, error) {
	if r, ok := d.changed[path]; ok {
		return r.text, nil
	}
	return d.project.text(path)
}

// Offset returns where a location now is. With no column, that is the start of its line's text.
func (d *Draft) Offset(location remark.Location) (int, error) {
	original, err := d.project.text(location.File)
	if err != nil {
		return 0, err
	}
	offset := offsetOf(original, location)
	if offset == len(original) {
		return 0, fmt.Errorf("there is no code at line %d", location.Line)
	}
	return d.forward(location.File, offset), nil
}

func offsetOf(text string, location remark.Location) (offset int) {
	number := uint32(1)
	for line := range strings.Lines(text) {
		if number == location.Line {
			indent := len(line) - len(strings.TrimLeft(line, " \t"))
			return offset + min(max(int(location.Column)-1, indent), len(line)-1)
		}
		number, offset = number+1, offset+len(line)
	}
	return offset
}

// Origin returns the place in the original that a place in the draft comes from.
func (d *Draft) Origin(location remark.Location) remark.Location {
	r, ok := d.changed[location.File]
	if !ok || location.IsZero() {
		return location
	}
	offset := offsetOf(r.text, location)
	for _, edits := range slices.Backward(r.steps) {
		offset = backward(edits, offset)
	}
	original, _ := d.project.text(location.File) // it has been changed, so it has been read
	before := original[:min(offset, len(original))]
	if location.Line = uint32(strings.Count(before, "\n") + 1); location.Column != 0 {
		location.Column = uint32(len(before) - strings.LastIndexByte(before, '\n'))
	}
	return location
}

// forward maps an offset of the original. Replaced text maps to the start of what replaces it.
func (d *Draft) forward(path string, offset int) int {
	for _, edits := range d.changed[path].steps {
		offset = across(edits, offset)
	}
	return offset
}

func across(edits []udiff.Edit, offset int) int {
	shift := 0
	for _, e := range edits {
		if offset < e.End {
			return min(offset, e.Start) + shift
		}
		shift += len(e.New) - (e.End - e.Start)
	}
	return offset + shift
}

// backward is the inverse of across. New text maps to where it was put.
func backward(edits []udiff.Edit, offset int) int {
	for _, e := range edits {
		if offset < e.Start+len(e.New) {
			return min(offset, e.Start)
		}
		offset -= len(e.New) - (e.End - e.Start)
	}
	return offset
}

// touches reports whether the draft has changed a span of the original, or its very edges.
func (d *Draft) touches(s Span) bool {
	for _, edits := range d.changed[s.File].steps {
		if slices.ContainsFunc(edits, func(e udiff.Edit) bool { return e.Start <= s.End && s.Start <= e.End }) {
			return true
		}
		s.Start, s.End = across(edits, s.Start), across(edits, s.End)
	}
	return false
}

// Apply makes all the edits, or none. Insertions at one offset keep their order.
func (d *Draft) Apply(edits []Edit) error {
	byFile := map[string][]udiff.Edit{}
	for _, e := range edits {
		byFile[e.File] = append(byFile[e.File], udiff.Edit{Start: e.Start, End: e.End, New: e.Text})
	}
	changed := map[string]revision{}
	for path, edits := range byFile {
		text, err := d.Text(path)
		if err != nil {
			return err
		}
		slices.SortStableFunc(edits, func(a, b udiff.Edit) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
		if strings.Contains(text, "\r\n") {
			for i := range edits {
				edits[i].New = strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n").Replace(edits[i].New)
			}
		}
		if text, err = udiff.Apply(text, edits); err != nil {
			return fmt.Errorf("editing %s: %w", path, err)
		}
		changed[path] = revision{text, append(slices.Clip(d.changed[path].steps), edits)}
	}
	maps.Copy(d.changed, changed)
	return nil
}
