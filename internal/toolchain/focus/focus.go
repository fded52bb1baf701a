// Package focus narrows a build to the code that a profile names. The compiler calls of the build
// find the choice through their environment.
package focus

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/profile"
	"github.com/whyopt/whyopt/internal/profile/profilefile"
	"github.com/whyopt/whyopt/internal/program/cache"
	"github.com/whyopt/whyopt/internal/program/object"
	"github.com/whyopt/whyopt/plugin/filter"
)

// Variable names the folder that holds a build's focus. Its name is a hash of what it holds, so it
// can stand for that in the keys of caches.
const Variable = "WHYOPT_FOCUS"

// The files of that folder, which have one name a line.
const (
	functionsFile = "functions"
	sourcesFile   = "sources"
	unplacedFile  = "unplaced" // the functions whose sources are not known
)

// OfFile is Of for a stored profile.
func OfFile(path string) (setting string, err error) {
	p, err := profilefile.Read(path, "")
	if err != nil {
		return "", err
	}
	if setting, err = Of(p); err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return setting, nil
}

// ErrNoFunctions says that a profile gives a build nothing to focus on.
var ErrNoFunctions = errors.New("the profile names no function of C or C++, or its program is stripped, gone or rebuilt; " +
	"take one with whyopt profile, which keeps the names, or build without --profile")

// Of returns the NAME=VALUE pair under which a build records only for a profile's functions.
func Of(p *profile.Profile) (setting string, err error) {
	// What the binaries tell comes first, as another tool's profile has no sources.
	functions := slices.Concat(profilefile.FunctionsInBinaries(p), p.Functions)
	if len(functions) == 0 {
		return "", ErrNoFunctions
	}
	lists, placed := map[string][]string{sourcesFile: nil, unplacedFile: nil}, map[string]bool{}
	for _, function := range functions {
		lists[functionsFile] = append(lists[functionsFile], function.Symbol)
		lists[sourcesFile] = append(lists[sourcesFile], function.Sources...)
		if placed[function.Symbol] = placed[function.Symbol] || len(function.Sources) > 0; !placed[function.Symbol] {
			lists[unplacedFile] = append(lists[unplacedFile], function.Symbol)
		}
	}
	texts := map[string]string{}
	for name, list := range lists {
		texts[name] = strings.Join(slices.Compact(slices.Sorted(slices.Values(list))), "\n")
	}
	dir, err := cache.Dir("focus", cache.Key(texts[functionsFile], texts[sourcesFile], texts[unplacedFile]))
	if err != nil {
		return "", err
	}
	for name, text := range texts {
		if err := cache.Replace(filepath.Join(dir, name), text); err != nil {
			return "", err
		}
	}
	return Variable + "=" + dir, nil
}

// A Focus is the folder that Variable names. The empty one takes in everything.
type Focus string

// In returns the focus of a process that gets more variables.
func In(env []string) Focus {
	for _, pair := range slices.Backward(env) {
		if dir, ok := strings.CutPrefix(pair, Variable+"="); ok {
			return Focus(dir)
		}
	}
	return Focus(os.Getenv(Variable))
}

// FunctionsFile returns the file for the plugin's FunctionsVariable, or "" if all are recorded.
func (f Focus) FunctionsFile() string {
	if f == "" {
		return ""
	}
	return filepath.Join(string(f), functionsFile)
}

// Names reports whether the profile has code from one of the sources. Base names decide, so that
// the build may be of another checkout.
func (f Focus) Names(sources []string) bool {
	text, err := os.ReadFile(filepath.Join(string(f), sourcesFile))
	named := strings.Split(string(text), "\n")
	return f == "" || err != nil || slices.ContainsFunc(sources, func(source string) bool { return slices.Contains(named, filepath.Base(source)) })
}

// HasUnplaced reports whether only its symbols can tell that an object has a named function.
func (f Focus) HasUnplaced() bool {
	info, err := os.Stat(filepath.Join(string(f), unplacedFile))
	return err != nil || info.Size() > 0
}

// IsDefinedIn reports whether an object defines one of those functions, or cannot be read.
func (f Focus) IsDefinedIn(path string) bool {
	unplaced, err := filter.ReadFunctions(filepath.Join(string(f), unplacedFile))
	if err != nil {
		return true
	}
	image, _ := os.ReadFile(path)
	file, err := object.Read(bytes.NewReader(image))
	if err != nil {
		return true
	}
	symbols, _ := file.Symbols() // an object of an empty source has none
	return slices.ContainsFunc(symbols, func(s elf.Symbol) bool {
		return elf.ST_TYPE(s.Info) == elf.STT_FUNC && s.Section != elf.SHN_UNDEF && unplaced.Has(s.Name)
	})
}
