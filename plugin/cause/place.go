//go:build llvm

package cause

import (
	"os"
	"path/filepath"

	"github.com/whyopt/whyopt/internal/program/csource"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/plugin/internal/llvm"
	"github.com/whyopt/whyopt/remark"
)

// maxSourceBytes keeps the plugin from lexing huge generated files.
const maxSourceBytes = 32 << 20

// sources holds each C or C++ file by its DIFile. One that cannot be read is empty.
type sources map[llvm.Metadata]*csource.File

func (s sources) file(node llvm.Metadata) *csource.File {
	if s[node] == nil {
		s[node] = csource.Parse(readSource(node.File()))
	}
	return s[node]
}

func readSource(name, directory string) []byte {
	if !language.HasCTokens(name) {
		return nil
	}
	// -fdebug-prefix-map may have changed the directory, and then the working one is right.
	for _, path := range []string{filepath.Join(directory, name), name} {
		// Reading a pipe would take the compiler's input, or wait for ever.
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() <= maxSourceBytes {
			text, _ := os.ReadFile(path)
			return text
		}
	}
	return nil
}

// A place is a debug location that a user would recognize.
type place struct {
	llvm.Location
	sources sources
	// viaLibrary is set if the code is the standard library's, and this is the call that leads to it.
	viaLibrary bool
	// line and column, unless zero, replace those of the location.
	line, column uint32
}

// at returns the place of a location, which is outside the standard library if any caller is.
func (s sources) at(location llvm.Location) place {
	for outer, left := location, false; !outer.Node().IsNil(); outer, left = outer.InlinedAt().Location(), true {
		if !isStandardLibrary(outer.Place().File) {
			return place{Location: outer, sources: s, viaLibrary: left}
		}
	}
	return place{Location: location, sources: s}
}

// of returns the place of the first of some instructions that has one. Merging and hoisting take
// locations away.
func (s sources) of(values ...llvm.Value) place {
	for _, v := range values {
		if !v.IsNil() && v.Opcode() != 0 {
			if p := s.at(v.Location()); p.known() {
				return p
			}
		}
	}
	return place{sources: s}
}

// Place returns the file, line and column.
func (p place) Place() remark.Location {
	location := p.Location.Place()
	if p.line != 0 {
		location.Line, location.Column = p.line, p.column
	}
	return location
}

func (p place) known() bool { return !p.Place().IsZero() }

func (p place) pos() csource.Pos { return csource.Pos{Line: p.Place().Line, Column: p.Place().Column} }

// file returns the source text, which is empty if it is not to be had.
func (p place) file() *csource.File {
	if !p.known() {
		return p.sources.file(llvm.Metadata{})
	}
	return p.sources.file(p.Source())
}

// definition finds a DISubprogram, which may be null, in the source.
func (s sources) definition(subprogram llvm.Metadata) (*csource.File, csource.Function, bool) {
	if subprogram.IsNil() || isStandardLibrary(subprogram.Declaration().File) {
		return nil, csource.Function{}, false
	}
	file := s.file(subprogram.ScopeFile())
	line := subprogram.Declaration().Line
	found, err := file.Function(csource.Pos{Line: line})
	if err != nil || file.Pos(found.Body.Start).Line < line {
		found, err = file.Lambda(line)
	}
	return file, found, err == nil
}

func isStandardLibrary(file string) bool { return language.OwnerOf(file) == language.Standard }
