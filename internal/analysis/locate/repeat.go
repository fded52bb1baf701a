package locate

import (
	"slices"

	"github.com/whyopt/whyopt/internal/program/symname"
	"github.com/whyopt/whyopt/remark"
)

// RepeatedSource returns a source whose records were added although the section has them, or "".
// Only records at a compilation's main file tell, since other compilations share its headers.
func (x *Index) RepeatedSource() (string, error) {
	if x.section == nil {
		return "", nil
	}
	files := x.library.addedFiles()
	for _, module := range x.section.Modules() {
		main := baseName(module.Source)
		if !files[main] {
			continue
		}
		for r, err := range x.section.OfUnit(module.Unit) {
			if err != nil {
				return "", err
			}
			if baseName(r.Location.File) == main && x.library.wasAdded(r) {
				return module.Source, nil
			}
		}
	}
	return "", nil
}

// RepeatWarning says of a binary what RepeatedSource found.
func RepeatWarning(source string) string {
	return "it carries the remarks of " + source + " already, so they count twice: leave out the remark files"
}

// addedFiles returns the base names of the files that added records are at.
func (l *library) addedFiles() map[string]bool {
	files := map[string]bool{}
	for source := range l.sources {
		files[source.base] = true
	}
	delete(files, "")
	return files
}

// wasAdded reports whether an added record is of the same kind, function and place.
func (l *library) wasAdded(r *remark.Record) bool {
	positions := l.added.byLine[lineOf(r.Location)]
	if r.Function != "" {
		positions = l.added.byFunction[symname.Origin(r.Function)]
	}
	var added remark.Record
	return slices.ContainsFunc(positions, func(at position) bool {
		l.store.read(int32(at), &added)
		return added.Pass == r.Pass && added.Name == r.Name && added.Location == r.Location
	})
}
