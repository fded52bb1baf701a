package remedy

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/whyopt/whyopt/internal/analysis/report"
	"github.com/whyopt/whyopt/internal/fix/rewrite"
	"github.com/whyopt/whyopt/internal/fix/rewrite/cedit"
	"github.com/whyopt/whyopt/internal/fix/rewrite/goedit"
	"github.com/whyopt/whyopt/internal/fix/rewrite/rustedit"
	"github.com/whyopt/whyopt/internal/program/clangast"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/internal/toolchain/compiler"
	"github.com/whyopt/whyopt/internal/toolchain/reuse"
)

// A Planner makes the changes for one program. It is safe for concurrent use.
type Planner struct {
	session *report.Session
	project *rewrite.Project
	editors map[language.Compiler]rewrite.Editor
}

// Compiled says how a build that whyopt ran compiled the program. No command is ever taken from the binary.
type Compiled struct {
	// Units have the paths of the user's own files as their Source and Reads.
	Units []reuse.Unit
	// Top is what the build's names for those files start with, and Stored finds a file by such a name.
	Top    string
	Stored func(name string) string
}

// NewPlanner returns a planner that edits the user's own sources, if the session may read them and
// they are as they were built.
func NewPlanner(ctx context.Context, session *report.Session, built Compiled) *Planner {
	sources := session.Sources()
	project := &rewrite.Project{Read: func(path string) ([]byte, error) {
		if language.OwnerOf(path) != language.User {
			return nil, fmt.Errorf("%s is a system or library file", filepath.Base(path))
		}
		// The finder would warn of each place where a header was sought in vain.
		if _, err := os.Stat(path); err != nil {
			return nil, err
		}
		if _, err := sources.Lines(path); err != nil {
			return nil, err
		}
		return os.ReadFile(path)
	}}
	c, optimized := &cedit.Editor{Context: ctx}, optimizedFiles(session)
	rust, preferred := &rustedit.Editor{Context: ctx}, ""
	for _, u := range built.Units {
		if u.Family == language.Clang || u.Family == language.GCC {
			compile := built.compileOf(u)
			compile.Optimized = optimized[u.Source]
			c.Compiles = append(c.Compiles, compile)
		}
		if u.Family == language.Rustc {
			rust.Crates = append(rust.Crates, built.crateOf(u))
		}
		if u.Family == language.Clang {
			preferred = filepath.Base(u.Compiler())
		}
	}
	c.Parser.Clang = findClang(preferred)
	return &Planner{session, project, map[language.Compiler]rewrite.Editor{
		language.Clang: c, language.GCC: c, language.GoCompiler: &goedit.Editor{Context: ctx}, language.Rustc: rust,
	}}
}

// optimizedFiles returns, for each main source, the files that its remarks are about.
func optimizedFiles(session *report.Session) map[string][]string {
	files := map[string][]string{}
	for _, program := range session.Programs() {
		carried := session.Section(program)
		if carried == nil {
			continue
		}
		for _, module := range carried.Modules() {
			resolve := func(path string) string { return session.Sources().Resolve(compiler.Absolute(path, module.Directory)) }
			for _, file := range module.Files {
				if module.OptLevel != "0" && language.OwnerOf(file.Path) == language.User {
					files[resolve(module.Source)] = append(files[resolve(module.Source)], resolve(file.Path))
				}
			}
		}
	}
	return files
}

func (built Compiled) compileOf(u reuse.Unit) cedit.Compile {
	original := func(word string) string {
		if built.Top == "" {
			return word
		}
		return strings.ReplaceAll(word, built.Top, "")
	}
	call, driver := callOf(u), filepath.Base(u.Compiler())
	c := cedit.Compile{GCC: u.Family == language.GCC, Files: u.Reads}
	c.Command = clangast.Command{
		Dir: original(u.Dir), Source: u.Source, Generated: map[string]string{},
		CXX: call.HasInput(language.CXX) && language.OfFile(u.Source) != language.C || strings.Contains(driver, "++") && call.Last("-x") == "" || call.Value("-x=", "-x") == "c++",
	}
	for _, flag := range call.Flags {
		c.Flags = append(c.Flags, original(flag))
	}
	for _, path := range u.Reads {
		if stored := built.Stored(built.Top + path); stored != path {
			own, _ := os.ReadFile(path)
			if made, err := os.ReadFile(stored); err == nil && !bytes.Equal(own, made) {
				c.Generated[path] = stored
			}
		}
	}
	return c
}

func (built Compiled) crateOf(u reuse.Unit) rustedit.Crate {
	c, args := rustedit.Crate{Root: u.Source}, u.Args()
	for i, arg := range args {
		option, value, isJoined := strings.Cut(arg, "=")
		if !isJoined && i+1 < len(args) {
			value = args[i+1]
		}
		switch name, path, hasPath := strings.Cut(value, "="); {
		case (option == "--extern" || option == "-L") && hasPath: // what the build made is in its view
			c.Arguments = append(c.Arguments, option, name+"="+built.Stored(compiler.Absolute(path, u.Dir)))
		case slices.Contains([]string{"--edition", "--crate-name", "--crate-type", "--cfg", "--target"}, option) && !strings.HasPrefix(value, "@"):
			c.Arguments = append(c.Arguments, option+"="+value)
		}
	}
	return c
}

// findClang returns a clang on PATH: the one of that name if there is one, and else the newest.
func findClang(preferred string) string {
	names := slices.DeleteFunc(compiler.OnPath(), func(name string) bool {
		return name != "clang" && !strings.HasPrefix(name, "clang-") && (name != preferred || !strings.HasPrefix(name, "clang"))
	})
	rank := func(name string) int {
		if name == preferred {
			return 1 << 20
		}
		version, _ := strconv.Atoi(strings.TrimPrefix(name, "clang-"))
		return version
	}
	if len(names) == 0 {
		return ""
	}
	path, _ := compiler.FindReal(slices.MaxFunc(names, func(a, b string) int { return rank(a) - rank(b) }))
	return path
}
