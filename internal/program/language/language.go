// Package language tells languages and compilers apart, and knows whose code a file holds. The plugin
// uses it too, so it imports nothing that needs a download.
package language

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// A Language is what a file is written in.
type Language string

// The languages. The first four are those that a catalog's remedies name.
const (
	C        Language = "c"
	CXX      Language = "c++"
	Rust     Language = "rust"
	Go       Language = "go"
	Header   Language = "header" // of C or C++
	Assembly Language = "assembly"
	Other    Language = "other" // Objective-C, CUDA, Fortran, LLVM IR
	None     Language = ""      // no source: an object, a library, or not known
)

// OfFile returns the language that compilers take a file to be in, from its name.
func OfFile(name string) Language {
	switch path.Ext(name) {
	case ".c", ".i":
		return C
	case ".cc", ".cp", ".cpp", ".cxx", ".c++", ".C", ".CPP", ".ii", ".cppm", ".ixx", ".pcm":
		return CXX
	case ".rs":
		return Rust
	case ".go":
		return Go
	case ".m", ".mm", ".cu", ".hip", ".cl", ".ll", ".bc", ".f", ".F", ".f90", ".F90":
		return Other
	case ".h", ".hh", ".hpp", ".hxx", ".h++", ".H":
		return Header
	case ".s", ".S", ".sx", ".asm":
		return Assembly
	}
	return None
}

// IsC reports whether the language is C or C++.
func (l Language) IsC() bool { return l == C || l == CXX }

// HasCTokens reports whether a file that debug information names can be lexed as C or C++. That
// includes what is only ever included.
func HasCTokens(name string) bool {
	l := OfFile(name)
	return l.IsC() || l == Header ||
		slices.Contains([]string{"", ".inc", ".inl", ".ipp", ".tcc", ".tpp", ".def", ".cu", ".cuh", ".m", ".mm"}, strings.ToLower(path.Ext(name)))
}

// rustModule is a crate's root, or a codegen unit: numbered, or in an incremental build hashed.
var rustModule = regexp.MustCompile(`\.rs$|-cgu\.\d+$|^[0-9a-z]{12,}$`)

// IsRustModule reports whether rustc made the module with a name, which is then seldom a file's.
func IsRustModule(name string) bool { return rustModule.MatchString(name) }
