package remedy

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/internal/toolchain/process"
	"github.com/whyopt/whyopt/internal/toolchain/reuse"
)

// A System is what drives a build.
type System string

// The systems. Command stands for a single call, and for any that is not known.
const (
	Command System = ""
	CMake   System = "cmake"
	Meson   System = "meson"
	Make    System = "make"
)

var makeWord = regexp.MustCompile(`\bg?make\b`)

// SystemOf tells what a shell command builds a project with. dirs are the folders that it compiled in.
func SystemOf(command string, dirs []string) System {
	for _, dir := range dirs {
		for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			for _, mark := range []struct {
				name string
				System
			}{{"CMakeCache.txt", CMake}, {"meson-info", Meson}} {
				if _, err := os.Stat(filepath.Join(dir, mark.name)); err == nil {
					return mark.System
				}
			}
		}
	}
	if makeWord.MatchString(command) {
		return Make
	}
	return Command
}

// Keep says how to make the settings of some changes part of the build, a step a line. Files are
// named from dir.
func (t *Tuner) Keep(changes []*Change, dir string) (steps []string) {
	var all, cargo, env, caveats []string
	for _, c := range changes {
		cargo, env = append(cargo, c.Cargo...), append(env, c.RunEnv...)
		var files []string
		for _, source := range c.Addition.Sources {
			if relative, err := filepath.Rel(dir, source); err == nil {
				source = relative
			}
			files = append(files, source)
		}
		if len(files) > 0 && !c.Addition.Links {
			steps = append(steps, t.keepForFiles(c.Addition.Flags, files))
			continue
		}
		if all = append(all, c.Addition.Flags...); len(files) > 0 {
			caveats = append(caveats, fmt.Sprintf("%s was timed in the link and in %s alone: time it again if other files get it", c.Flags[0], strings.Join(files, ", ")))
		}
	}
	if len(all) > 0 {
		steps = append(steps, t.keepForAll(all))
	}
	if len(cargo) > 0 {
		steps = append(steps, fmt.Sprintf("in Cargo.toml, under [profile.%s]: %s", strings.Join(t.profiles(), "] and [profile."), strings.Join(cargo, ", ")))
	}
	if slices.ContainsFunc(changes, func(c *Change) bool { return c.Trains }) {
		steps = append(steps, trainingSteps[t.family])
	}
	if len(env) > 0 {
		steps = append(steps, "in the program's environment: "+process.ShellLine(env...))
	}
	return append(steps, caveats...)
}

var trainingSteps = map[language.Compiler]string{
	language.Clang: "compile and link with -fprofile-generate, run the program on typical input, run llvm-profdata merge -o default.profdata *.profraw, " +
		"and build again with -fprofile-use= and that file's full path",
	language.GCC: "compile and link with -fprofile-generate, run the program on typical input, and build again in the same folder with -fprofile-use -fprofile-correction",
	language.Rustc: "build with -Cprofile-generate (in RUSTFLAGS, for cargo), run the program on typical input, run llvm-profdata merge -o default.profdata *.profraw, " +
		"and build again with -Cprofile-use= and that file's full path",
	language.GoCompiler: "put a CPU profile of typical input, as from go test -cpuprofile or runtime/pprof, in the main package's folder as default.pgo",
}

func quoted(words []string, quote, separator string) string {
	return quote + strings.Join(words, quote+separator+quote) + quote
}

func (t *Tuner) keepForFiles(flags, files []string) string {
	switch t.System {
	case CMake:
		return fmt.Sprintf(`in the CMakeLists.txt that has their target: set_property(SOURCE %s APPEND PROPERTY COMPILE_OPTIONS %s)`, quoted(files, `"`, " "), strings.Join(flags, " "))
	case Meson:
		return fmt.Sprintf("in meson.build, move %s to a static_library with c_args or cpp_args: [%s]", quoted(files, "'", ", "), quoted(flags, "'", ", "))
	case Make:
		return fmt.Sprintf("in the Makefile, for the objects of %s: OBJECT.o: %s += %s", strings.Join(files, ", "), t.flagsVariable(), process.ShellLine(flags...))
	}
	return "compile " + strings.Join(files, ", ") + " with " + process.ShellLine(flags...)
}

func (t *Tuner) keepForAll(flags []string) string {
	compiling := slices.DeleteFunc(slices.Clone(flags), reuse.IsForLinker)
	// A link that optimizes needs the compiles' flags too.
	linking := slices.DeleteFunc(slices.Clone(flags), func(flag string) bool {
		return !reuse.IsForLinker(flag) && !hasPrefix(flags, "-flto", "-fveclib", "-fopenmp")
	})
	both := func(place, compile, link string, list func([]string) string) string {
		var parts []string
		if len(compiling) > 0 {
			parts = append(parts, fmt.Sprintf(compile, list(compiling)))
		}
		if len(linking) > 0 {
			parts = append(parts, fmt.Sprintf(link, list(linking)))
		}
		return place + strings.Join(parts, " and ")
	}
	line := func(flags []string) string { return process.ShellLine(flags...) }
	switch {
	case t.family == language.Rustc && len(t.profiles()) > 0:
		return "in .cargo/config.toml, under [build]: rustflags = [" + quoted(flags, `"`, ", ") + "]"
	case t.family == language.Rustc || t.family == language.GoCompiler:
	case t.System == CMake:
		return both("in CMakeLists.txt, before the targets: ", "add_compile_options(%s)", "add_link_options(%s)", line)
	case t.System == Meson:
		list := func(flags []string) string { return quoted(flags, "'", ", ") }
		languages := map[string]string{"CFLAGS": "'c'", "CXXFLAGS": "'cpp'"}[t.flagsVariable()]
		return both("in meson.build, after project(): ", "add_project_arguments(%s, language: "+languages+")", "add_project_link_arguments(%s, language: "+languages+")", list)
	case t.System == Make:
		return both("in the Makefile, after its own flags: ", t.flagsVariable()+" += %s", "LDFLAGS += %s", line)
	}
	return "add " + line(flags) + " to the compiler's command, after its own flags"
}

func (t *Tuner) flagsVariable() string {
	if len(t.Hot) > 0 && language.OfFile(t.Hot[0].Source) == language.CXX {
		return "CXXFLAGS"
	}
	return "CFLAGS"
}
