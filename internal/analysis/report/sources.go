package report

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/whyopt/whyopt/internal/format/section"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/internal/program/source"
)

// newFinder returns a finder that looks where the inputs were compiled, and knows what was.
func (s *Session) newFinder() *source.Finder {
	var dirs []string
	seen := map[string]bool{"": true}
	addDir := func(dir string) {
		if !seen[dir] {
			seen[dir], dirs = true, append(dirs, dir)
		}
	}
	hashes := map[string][]uint64{}
	var linked time.Time
	for _, program := range s.programs {
		if carried := s.sections[program]; carried != nil {
			for _, module := range carried.Modules() {
				addDir(module.Directory)
				for _, file := range module.Files {
					built := path.Clean(file.Path)
					if !path.IsAbs(built) {
						built = path.Join(module.Directory, built)
					}
					hashes[built] = append(hashes[built], file.Hash)
				}
			}
		}
		if info, err := os.Stat(program.Binary.Path); err == nil && info.ModTime().After(linked) {
			linked = info.ModTime()
		}
	}
	here, _ := os.Getwd() // without it, the finder still looks there last
	addDir(here)
	for _, name := range s.inputs.Paths {
		addDir(name)
		addDir(filepath.Dir(name))
	}
	return source.NewFinder(source.Options{
		Dirs: dirs, Mappings: s.inputs.SourceMap, Roots: s.inputs.Roots,
		Changed: func(built string, info os.FileInfo, content []byte) bool {
			if known, ok := hashes[built]; ok {
				return !slices.Contains(known, section.HashSource(content))
			}
			// Without a hash, only a file that is still in its place can be judged by its time.
			inPlace, err := os.Stat(built)
			return err == nil && os.SameFile(inPlace, info) && !linked.IsZero() && info.ModTime().After(linked) &&
				language.OwnerOf(built) == language.User
		},
	})
}

// sourceWarnings says which of the sources that were asked for cannot be quoted.
func (s *Session) sourceWarnings() (warnings []string) {
	problems := s.sources.Problems()
	var changed, missing []string
	for _, file := range slices.Sorted(maps.Keys(problems)) {
		switch err := problems[file]; {
		case errors.Is(err, source.ErrChanged):
			changed = append(changed, file)
		case errors.Is(err, fs.ErrNotExist):
			if language.OwnerOf(file) != language.Standard {
				missing = append(missing, file)
			}
		case !errors.Is(err, source.ErrOutside):
			warnings = append(warnings, err.Error())
		}
	}
	if len(changed) > 0 {
		warnings = append(warnings, some(changed)+" changed since the build, so line numbers are the old ones and no line is quoted: rebuild, and profile again")
	}
	if len(missing) > 0 {
		warnings = append(warnings, "cannot find "+some(missing)+": if the sources have moved, say where with --source-map OLD=NEW")
	}
	return warnings
}

// some lists the first few names.
func some(names []string) string {
	const shown = 3
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}
