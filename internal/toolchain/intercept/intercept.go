// Package intercept runs a whole build so that each compiler call in it goes through whyopt.
//
// Two means work together. Shims, which are whyopt under compilers' names, lead PATH. And where
// ptrace is allowed, make, ninja and shells are watched, so that a compiler named by its full path
// is caught as it starts.
package intercept

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/program/cache"
	"github.com/whyopt/whyopt/internal/toolchain/compiler"
	"github.com/whyopt/whyopt/internal/toolchain/process"
	"github.com/whyopt/whyopt/internal/toolchain/wrap"
)

// Run runs the command of a call that is a whole build, and returns its exit status. The observer
// hears from all of its compiler calls, each notice once.
func Run(ctx context.Context, build wrap.Call) (int, error) {
	program, err := compiler.Find(build.Command[0], build.Dir)
	if err != nil {
		program = build.Command[0]
		// Find passes over whyopt itself, which a nested build names.
		if _, missing := exec.LookPath(program); missing != nil {
			return 0, err
		}
	}
	command := slices.Concat([]string{program}, build.Command[1:])
	if !strings.Contains(build.Command[0], "/") {
		command[0] = build.Command[0] // make prints its own name
	}
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	journal, err := startJournal(build.Observer)
	if err != nil {
		build.Observer.Compiled()
		build.Observer.Notice("compiled without remarks: " + err.Error())
		return build.Setting.Run(ctx, command)
	}
	defer journal.close()
	flags, err := json.Marshal(build.Flags)
	if err != nil {
		return 0, err
	}
	setting := build.With(journalVariable+"="+journal.file.Name(), wrap.FlagsVariable+"="+string(flags))
	if shims, err := installShims(self); err != nil {
		build.Observer.Notice("compilers on PATH may be missed: " + err.Error())
	} else {
		setting = setting.With("PATH=" + shims + string(filepath.ListSeparator) + compiler.PathWithoutShims())
	}
	status, err := trace(ctx, setting, command, self)
	if errors.Is(err, errNotTraced) {
		return untraced(ctx, setting, journal).Run(ctx, command)
	}
	return status, err
}

// untraced returns the setting for a build in which ccache may start without whyopt before it.
// It then takes a shim for the compiler, and must learn of the real one and of the extra flags.
func untraced(ctx context.Context, setting process.Setting, j *journal) process.Setting {
	ccache := wrap.Ccache{Setting: setting}
	ccache.Path, _ = compiler.Find("ccache", setting.Dir) // without one, all its settings are empty
	if ccache.Take(ctx, "stats_log") == "" {
		// A hit starts no compiler, so only ccache can tell the journal of it.
		setting = setting.With("CCACHE_STATSLOG=" + j.file.Name())
	}
	stamps := slices.Clone(setting.Env)
	stamps = slices.DeleteFunc(stamps, func(pair string) bool { return !strings.HasPrefix(pair, wrap.FlagsVariable+"=") })
	for _, name := range compiler.OnPath() {
		path, _ := compiler.FindBehind(name, setting.Dir)
		stamps = append(stamps, cache.Stamp(path))
	}
	return setting.With(ccache.Isolate(ctx, nil, stamps...)...)
}

// installShims returns a folder that has whyopt under the name of each compiler on PATH. It is
// kept, since a build system that is configured now remembers the paths.
func installShims(self string) (string, error) {
	names := compiler.OnPath()
	dir, err := cache.Dir("shims", cache.Key(append(names, self)...), compiler.ShimFolder)
	if err != nil {
		return "", err
	}
	for _, name := range names {
		if err := os.Symlink(self, filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrExist) {
			return "", err
		}
	}
	return dir, nil
}

// InheritedFlags returns the extra flags of the build that this process is part of.
func InheritedFlags() ([]string, error) {
	var flags []string
	if text := os.Getenv(wrap.FlagsVariable); text != "" {
		if err := json.Unmarshal([]byte(text), &flags); err != nil {
			return nil, fmt.Errorf("%s must be a JSON array of strings: %w", wrap.FlagsVariable, err)
		}
	}
	return flags, nil
}
