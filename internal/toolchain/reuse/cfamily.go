package reuse

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/whyopt/whyopt/internal/program/cache"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/internal/toolchain/compiler"
	"github.com/whyopt/whyopt/internal/toolchain/response"
	"github.com/whyopt/whyopt/internal/toolchain/wrap"
)

// runC runs a call of clang or gcc as one compile for each source, and then a link.
func (c invocation) runC(ctx context.Context) (int, error) {
	c.args = response.Expand(c.args, c.dir)
	call := compiler.ParseC(c.args, c.dir)
	path, err := compiler.Find(c.program[len(c.program)-1], c.dir)
	if err != nil || call.Stop == compiler.AtQuery {
		return c.call.Run(ctx)
	}
	identity, err := compiler.Identify(path, c.dir)
	if err != nil {
		return c.call.Run(ctx)
	}
	c.family = identity.Family
	var sources []string
	for _, in := range call.Inputs {
		if in.IsSource() || in.Language == language.Header {
			sources = append(sources, in.Path)
		}
	}
	switch {
	case len(sources) == 0 && call.Stop != compiler.AtLink, slices.ContainsFunc(sources, func(name string) bool { return !isFile(c.realPath(name)) }):
		return c.call.Run(ctx)
	case len(sources) == 0:
		return c.link(ctx, c.args)
	case len(call.Inputs) == 1 && call.Stop != compiler.AtLink:
		return c.compile(ctx, c.args)
	case call.Last("-x", "--language", "-fwhole-program") != "" || call.HasInput(language.Header) || call.Stop != compiler.AtLink && len(sources) < len(call.Inputs):
		return c.runWhole(ctx, sources)
	}
	return c.split(ctx, call)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// with returns arguments with flags last, but before any --, which only inputs follow.
func with(args []string, flags ...string) []string {
	if end := slices.Index(args, "--"); end >= 0 {
		return slices.Concat(args[:end], flags, args[end:])
	}
	return slices.Concat(args, flags)
}

// quiet returns the flags under which a step takes those of another step without a warning.
func (c invocation) quiet() []string {
	if c.family == language.Clang {
		return []string{"-Qunused-arguments"}
	}
	return nil
}

func (c invocation) link(ctx context.Context, args []string) (int, error) {
	flags, args := c.flagsFor(c.family, ""), unstripped(args)
	if len(flags) == 0 && slices.Equal(args, c.args) {
		call := c.call // as it was: its response files may be there for their length
		call.Setting, call.Plain = call.With(variable+"="), c.Plain
		return call.Run(ctx)
	}
	return c.run(ctx, with(args, slices.Concat(flags, c.quiet())...))
}

// unstripped returns a link's arguments without those that drop symbols and remarks, which leave the code as it is.
func unstripped(args []string) (kept []string) {
	for i, arg := range args {
		if list, ok := strings.CutPrefix(arg, "-Wl,"); ok {
			if options := slices.DeleteFunc(strings.Split(list, ","), wrap.IsStripOption); len(options) > 0 {
				kept = append(kept, "-Wl,"+strings.Join(options, ","))
			}
		} else if i > 0 && args[i-1] == "-Xlinker" && wrap.IsStripOption(arg) {
			kept = kept[:len(kept)-1]
		} else if arg != "-s" {
			kept = append(kept, arg)
		}
	}
	return kept
}

// runWhole runs a call that cannot be taken apart.
func (c invocation) runWhole(ctx context.Context, sources []string) (int, error) {
	var flags []string
	for _, a := range c.Additions {
		if slices.ContainsFunc(append(c.realPaths(sources), ""), func(path string) bool { return a.Reaches(c.family, path) }) {
			flags = append(flags, a.Flags...)
		}
	}
	waited, start := c.awaitPlugin(), time.Now()
	status, err := c.run(ctx, with(unstripped(c.args), slices.Concat(flags, c.quiet())...))
	for _, source := range sources {
		if status == 0 && err == nil {
			took := time.Since(start) / time.Duration(len(sources))
			err = c.note(Unit{Source: c.realPath(source), Family: c.family, Command: c.call.Command, Dir: c.dir, Took: took, Waited: waited})
		}
	}
	return status, err
}

func (c invocation) split(ctx context.Context, call compiler.CCall) (int, error) {
	var flags []string
	for i, arg := range c.args {
		isOutput := arg == "-o" || i > 0 && c.args[i-1] == "-o" || call.Output != "" && arg == "-o"+call.Output
		if !isOutput && arg != "--" && !slices.ContainsFunc(call.Inputs, func(in compiler.Input) bool { return in.Path == arg }) {
			flags = append(flags, arg)
		}
	}
	link := slices.Clone(c.args)
	for _, source := range call.Sources() {
		args := append(slices.Clone(flags), source)
		if call.Stop == compiler.AtLink {
			// A profile's counts are filed under the object's name, which so must not change with the flags.
			object := filepath.Join(c.Home, fmt.Sprint(filepath.Base(source), "-", cache.Key(c.anonymous(c.dir, source, call.Output)...), ".o"))
			args, link[slices.Index(link, source)] = slices.Concat(args, c.quiet(), []string{"-c", "-o", object}), object
		}
		if status, err := c.compile(ctx, args); status != 0 || err != nil {
			return status, err
		}
	}
	if call.Stop != compiler.AtLink {
		return 0, nil
	}
	return c.link(ctx, link)
}

// IsForLinker reports whether a flag of clang or gcc leaves objects as they are.
func IsForLinker(flag string) bool {
	return slices.ContainsFunc([]string{"-l", "-L", "-Wl,", "-fuse-ld=", "--ld-path=", "-static"}, func(prefix string) bool { return strings.HasPrefix(flag, prefix) })
}

// searchVariables are those of the environment that change what a compile reads or makes.
var searchVariables = []string{"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "COMPILER_PATH", "GCC_EXEC_PREFIX", "SOURCE_DATE_EPOCH"}

// compile runs a call that has one input, or answers it from the store.
func (c invocation) compile(ctx context.Context, args []string) (status int, err error) {
	call := compiler.ParseC(args, c.dir)
	source := call.Inputs[0].Path
	unit := Unit{Source: c.realPath(source), Family: c.family, Command: slices.Concat(c.program, args), Dir: c.dir, Waited: c.awaitPlugin()}
	for _, name := range searchVariables {
		if value, ok := os.LookupEnv(name); ok {
			unit.Env = append(unit.Env, name+"="+value)
		}
	}
	args = with(args, slices.DeleteFunc(c.flagsFor(c.family, unit.Source), IsForLinker)...)
	made := products{object: compiler.Absolute(call.OutputOf(source), c.dir), rule: ruleOf(call, source)}
	shelf := c.shelf(slices.Concat([]string{c.dir}, unit.Env, c.program, args))
	if made.rule == "" {
		file, err := os.CreateTemp(c.Home, "rule")
		if err != nil {
			return 0, err
		}
		file.Close()
		defer os.Remove(file.Name())
		made.rule, args = file.Name(), with(args, slices.Concat([]string{"-MD", "-MF", file.Name()}, c.quiet())...)
	}
	made.rule = compiler.Absolute(made.rule, c.dir)
	isStorable := isSelfContained(call) && !isSpecial(made.object)
	entry, found := c.find(shelf)
	if found && isStorable {
		c.call.Observer.Compiled()
		err = c.restore(entry, made)
	} else {
		start := time.Now()
		if status, err = c.run(ctx, args); status != 0 || err != nil {
			return status, err
		}
		rule, _ := os.ReadFile(made.rule) // without one, what was read is unknown
		entry = stored{Reads: prerequisites(rule), Took: time.Since(start), Plain: c.Plain}
		if isStorable && len(entry.Reads) > 0 {
			err = c.keep(shelf, &entry, made, rule)
		}
	}
	if err != nil {
		return 0, err
	}
	unit.Reads, unit.Object, unit.Took = c.realPaths(entry.Reads), entry.object(), entry.Took
	return 0, c.note(unit)
}

func isSpecial(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular() || filepath.Base(path) == "-"
}

// isSelfContained reports whether a compile reads only what its rule lists, and makes one object.
func isSelfContained(call compiler.CCall) bool {
	return call.Stop == compiler.AtObject && !call.HasInput(language.Header) && !slices.ContainsFunc(call.Flags, func(flag string) bool {
		return strings.Contains(flag, "-pch") || strings.HasPrefix(flag, "-fmodule") || strings.HasPrefix(flag, "-gsplit-dwarf")
	})
}

// ruleOf returns the file in which a call lists what it read for make, or "".
func ruleOf(call compiler.CCall, source string) string {
	if name := call.Value("-Wp,-MD,", "-Wp,-MMD,"); name != "" {
		name, _, _ = strings.Cut(name, ",")
		return name
	}
	if call.Last("-MD", "-MMD", "--write-dependencies", "--write-user-dependencies") == "" {
		return ""
	}
	if name := call.Value("-MF=", "-MF"); name != "" {
		return name
	}
	output := call.OutputOf(source)
	return strings.TrimSuffix(output, filepath.Ext(output)) + ".d"
}
