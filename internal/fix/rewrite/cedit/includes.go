package cedit

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/fix/rewrite"
	"github.com/whyopt/whyopt/internal/format/pattern"
)

var includeLine = pattern.Lazy(`(?m)^\x{feff}?[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)`)

// closure returns the user's files that a compile may include, whatever its conditions, and its source.
// It serves only to choose the units that are worth parsing.
func (e *Editor) closure(draft *rewrite.Draft, c Compile) []string {
	files, _ := e.closures.Get(fmt.Sprint(c.Command), func() (files []string, _ error) {
		var folders, forced []string
		for _, argument := range c.Arguments() {
			for _, option := range []string{"-I", "-isystem", "-iquote", "-idirafter"} {
				if folder, ok := strings.CutPrefix(argument, option); ok {
					folders = append(folders, folder)
				}
			}
			if header, ok := strings.CutPrefix(argument, "-include"); ok {
				forced = append(forced, header)
			}
		}
		var add func(path string) bool
		add = func(path string) bool {
			path = e.spell(path)
			text, err := draft.Text(path)
			if err != nil || slices.Contains(files, path) {
				return err == nil
			}
			files = append(files, path)
			for _, match := range includeLine().FindAllStringSubmatch(text, -1) {
				if filepath.IsAbs(match[1]) {
					add(match[1])
				}
				for _, folder := range slices.Concat([]string{filepath.Dir(path)}, folders) {
					if add(folder + "/" + match[1]) {
						break
					}
				}
			}
			return true
		}
		for _, path := range append(forced, c.Source) {
			add(path)
		}
		return files, nil
	})
	return files
}

// compilesOf returns those that may make code of a file.
func (e *Editor) compilesOf(draft *rewrite.Draft, path string) []Compile {
	isIt := func(other string) bool { return e.spell(other) == path }
	for _, holds := range []func(Compile) bool{
		func(c Compile) bool { return isIt(c.Source) },
		func(c Compile) bool {
			return slices.ContainsFunc(c.Files, isIt) || len(c.Files) == 0 && slices.Contains(e.closure(draft, c), path)
		},
		func(c Compile) bool { return len(e.Compiles) == 1 || slices.Contains(e.closure(draft, c), path) },
	} {
		if found := slices.DeleteFunc(slices.Clone(e.Compiles), func(c Compile) bool { return !holds(c) }); len(found) > 0 {
			// Many units include a header, and few make code of it.
			if busy := slices.DeleteFunc(slices.Clone(found), func(c Compile) bool { return len(c.Optimized) > 0 && !slices.ContainsFunc(c.Optimized, isIt) }); len(found) > mostUnits && len(busy) > 0 {
				return busy
			}
			return found
		}
	}
	return nil
}

// unitsNaming returns the task's unit, and enough others to hold each of the user's files that has a word.
func (t *task) unitsNaming(word string) ([]*unit, error) {
	var compiles []Compile
	var covered []string
	for _, c := range t.editor.Compiles {
		if c.Source == t.command.Source {
			covered = t.editor.closure(t.draft, c)
		}
	}
	for _, c := range t.editor.Compiles {
		files := t.editor.closure(t.draft, c)
		if slices.ContainsFunc(files, func(path string) bool {
			text, _ := t.draft.Text(path)
			return !slices.Contains(covered, path) && strings.Contains(text, word) && t.open(path).count(word, 0, len(text)) > 0
		}) {
			compiles, covered = append(compiles, c), slices.Concat(covered, files)
		}
	}
	if len(compiles) >= mostUnits {
		return nil, fmt.Errorf("`%s` is named in more than %d units", word, mostUnits)
	}
	units := []*unit{t.unit}
	for _, c := range compiles {
		u, err := t.editor.parse(t.draft, c)
		if err != nil {
			return nil, err
		}
		units = append(units, u)
	}
	return units, nil
}
