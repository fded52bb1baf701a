package toolchain

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/whyopt/whyopt"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/internal/toolchain/compiler"
	"github.com/whyopt/whyopt/internal/toolchain/wrap"
)

// A Recipe says how to build one program.
type Recipe struct {
	// Compiler is the compiler as the user named it, or the default, after any launchers.
	Compiler []string
	// Args are the compiler's flags and inputs, with folders listed. Build adds the output.
	Args     []string
	Language language.Language
	// Sources are the source files, spelt as in Args.
	Sources []string
	// Unoptimized is set if the flags leave the optimizer off.
	Unoptimized bool
	// Output is the file that the user named with -o, or empty. It is not in Args.
	Output string
	// Folder is the Go package or cargo project that is built, if one was named.
	Folder string
	// Verb is the word after go or cargo, if it has one.
	Verb Verb
	// RunArgs are those words of the command that go or cargo would give to the program.
	RunArgs []string
}

// A Verb says what go or cargo is asked to do.
type Verb string

// The verbs.
const (
	BuildVerb Verb = "build"
	RunVerb   Verb = "run"
	TestVerb  Verb = "test"
	BenchVerb Verb = "bench"
)

// A Start is how a program that has been built is run: before the user's own arguments come Args,
// and it works in Dir if that is set.
type Start struct {
	Args []string
	Dir  string
}

// A BuildError reports a build that ran and failed. The compiler has said why.
type BuildError struct {
	Compiler string
	Status   int
}

func (e *BuildError) Error() string {
	return fmt.Sprintf("%s failed with exit status %d; mend the errors above", e.Compiler, e.Status)
}

// ParseRecipe reads [COMPILER] FLAGS SOURCES, where a source may be a folder, as typed in the
// current folder. Without a compiler it picks one, and optimizes unless the flags name a level.
func ParseRecipe(words []string) (*Recipe, error) {
	r := &Recipe{}
	if wrap.IsCall(words) || len(words) > 0 && words[0] == "cargo" {
		n := 1 + wrap.ProgramIn(words)
		r.Compiler, words = words[:n], words[n:]
		if _, err := compiler.Find(r.Compiler[n-1], ""); err != nil {
			return nil, err
		}
	}
	switch r.tool() {
	case "go":
		words = r.readGoCommand(words)
	case "cargo":
		words = r.readCargoCommand(words)
	}
	for i := 0; i < len(words); i++ {
		if words[i] == "-o" && i+1 < len(words) {
			i++
			r.Output = words[i]
		} else {
			r.Args = append(r.Args, words[i])
		}
	}
	if err := r.readSources(); err != nil {
		return nil, err
	}
	if r.Compiler == nil {
		if err := r.chooseCompiler(); err != nil {
			return nil, err
		}
	}
	switch {
	case r.Language == language.Go:
		r.Unoptimized = slices.ContainsFunc(r.Args, func(arg string) bool {
			return slices.Contains(strings.FieldsFunc(arg, func(c rune) bool { return c == '=' || c == ' ' }), "-N")
		})
	case r.Language == language.Rust:
		r.Unoptimized = !r.isCargo() && !compiler.ParseRust(r.Args, "").Optimizes()
	default:
		call := compiler.ParseC(r.Args, "")
		r.Unoptimized = call.OptLevel() == "0"
		if call.Stop != compiler.AtLink {
			return nil, errors.New("these flags make no program to run; drop -c, -S or -E, or use whyopt build")
		}
	}
	return r, nil
}

func (r *Recipe) tool() string {
	if r.Compiler == nil {
		return ""
	}
	return filepath.Base(r.Compiler[len(r.Compiler)-1])
}

func (r *Recipe) isCargo() bool { return r.Language == language.Rust && r.Folder != "" }

// readSources finds the sources among Args, and their language.
func (r *Recipe) readSources() error {
	var inputs []string
	switch r.tool() {
	case "rustc":
		inputs = []string{compiler.ParseRust(r.Args, "").Source}
	case "cargo":
		return r.readCargoFolder()
	case "go":
		if err := r.nameGoFolder(); err != nil {
			return err
		}
		inputs = goPackages(r.Args)
	default:
		for _, in := range compiler.ParseC(r.Args, "").Inputs {
			inputs = append(inputs, in.Path)
			if in.IsSource() {
				r.addSource(in.Path, map[bool]language.Language{false: language.C, true: language.CXX}[in.Language == language.CXX])
			}
		}
	}
	for _, input := range inputs {
		written := languageOf(input)
		if _, err := os.Stat(input); err != nil && written != "" {
			return fmt.Errorf("%s: no such source file", input)
		}
		if isFolder(input) {
			r.readFolder(input)
		} else if written == language.Rust || written == language.Go {
			r.addSource(input, written)
		}
	}
	if len(r.Sources) == 0 {
		return errors.New("no sources to build: name .c, .cpp, .rs or .go files or their folder, after the compiler and its flags if any")
	}
	return nil
}

func (r *Recipe) addSource(path string, written language.Language) {
	r.Sources = append(r.Sources, path)
	if r.Language == "" || r.Language == language.C {
		r.Language = written
	}
}

// readFolder takes a folder among Args as a cargo project, a Go package, or a list of its sources.
func (r *Recipe) readFolder(folder string) {
	listed := folder
	if _, err := os.Stat(filepath.Join(folder, "Cargo.toml")); err == nil {
		r.Folder, listed = folder, filepath.Join(folder, "src")
	}
	var files []string
	entries, _ := os.ReadDir(listed)
	for _, entry := range entries {
		path := filepath.Join(listed, entry.Name())
		written := languageOf(path)
		if written == "" || strings.HasSuffix(path, "_test.go") && r.Verb != TestVerb {
			continue
		}
		r.addSource(path, written)
		if written == language.Go {
			r.Folder = folder
		} else if written != language.Rust || entry.Name() == "main.rs" || len(entries) == 1 {
			files = append(files, path)
		}
	}
	if r.Folder != "" {
		files = nil
	}
	if i := lastIndex(r.Args, folder); i >= 0 {
		r.Args = slices.Replace(r.Args, i, i+1, files...)
	}
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func (r *Recipe) chooseCompiler() error {
	var names []string
	switch {
	case r.isCargo():
		names = []string{"cargo"}
	case r.Language == language.Go:
		names = []string{"go"}
	case r.Language == language.Rust:
		names = []string{"rustc"}
		call := compiler.ParseRust(r.Args, "")
		if !call.Has("-Copt-level") {
			r.Args = append(r.Args, "-Copt-level=3")
		}
		if !call.Has("--edition") {
			r.Args = append(r.Args, "--edition=2021")
		}
	default:
		names = cCompilers(r.Language)
		if compiler.ParseC(r.Args, "").Last("-O") == "" {
			r.Args = slices.Insert(r.Args, 0, "-O2")
		}
		r.Args = append(r.Args, "-lm")
	}
	for _, name := range names {
		if _, err := compiler.Find(name, ""); err == nil {
			r.Compiler = []string{name}
			return nil
		}
	}
	return fmt.Errorf("no compiler for %s is on PATH; install %s", r.Sources[0], names[0])
}

// cCompilers returns the names to try for C or C++, best first.
func cCompilers(written language.Language) []string {
	clang, others := "clang", []string{"gcc", "cc"}
	if written == language.CXX {
		clang, others = "clang++", []string{"g++", "c++"}
	}
	var names []string
	for _, major := range whyopt.LLVMVersions() {
		names = append(names, fmt.Sprint(clang, "-", major))
	}
	return slices.Concat(names, []string{clang}, others)
}

// Build builds the program at output, which should be absolute. The recipe's relative paths are
// taken from options.Dir, so a copy of the sources builds there. A failure is a *BuildError.
func (r *Recipe) Build(ctx context.Context, output string, options Options) (Start, error) {
	output = compiler.Absolute(output, options.Dir)
	if r.Folder != "" {
		options.Dir = compiler.Absolute(r.Folder, options.Dir)
	}
	switch start := (Start{Args: r.RunArgs}); {
	case r.isCargo():
		return r.buildWithCargo(ctx, output, options)
	case r.Verb == TestVerb:
		if r.Folder != "" {
			start.Dir = filepath.Clean(options.Dir)
		}
		return start, r.run(ctx, slices.Concat([]string{"test", "-c", "-o", output}, r.Args), options)
	case r.Language == language.Go:
		return start, r.run(ctx, slices.Concat([]string{"build", "-o", output}, r.Args), options)
	}
	return Start{}, r.run(ctx, slices.Concat(r.Args, []string{"-o", output}), options)
}

func (r *Recipe) run(ctx context.Context, args []string, options Options) error {
	outcome, err := Run(ctx, slices.Concat(r.Compiler, args), options)
	if err == nil && outcome.Status != 0 {
		return &BuildError{r.tool(), outcome.Status}
	}
	return err
}

// languageOf returns the language of a file that a recipe can build, and otherwise None.
func languageOf(path string) language.Language {
	if written := language.OfFile(path); written.IsC() || written == language.Rust || written == language.Go {
		return written
	}
	return language.None
}

// lastIndex finds an input among arguments, where an option's value may be spelt the same.
func lastIndex(args []string, input string) int {
	for i, arg := range slices.Backward(args) {
		if arg == input {
			return i
		}
	}
	return -1
}
