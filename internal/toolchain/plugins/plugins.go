// Package plugins finds the pass plugin for an LLVM version, and builds it on first use.
//
// A plugin's path holds the hash of its sources, because ccache and the ThinLTO cache see the path
// and never the file.
package plugins

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/whyopt/whyopt"
	"github.com/whyopt/whyopt/internal/program/cache"
	"github.com/whyopt/whyopt/internal/toolchain/compiler"
)

const (
	fileName = "whyopt.so"
	// The flags are constant so that Go's build cache keeps the C++ between versions of the plugin.
	cxxFlags = "-std=c++17 -O1 -g0 -fno-exceptions"
	// LLVM's symbols come from the program that loads the plugin.
	linkFlags = "-Wl,--unresolved-symbols=ignore-all"
	// retryAfter is how long a failed build stands, so that it is not repeated for every file.
	retryAfter = 10 * time.Minute
)

// buildTag marks the code that needs LLVM.
const buildTag = "llvm"

func folderOf(major int) string { return "llvm" + strconv.Itoa(major) }

// A Request asks for the plugin of one LLVM version.
type Request struct {
	Major int
	// Prefix is the folder that the compiler is installed under, the first place to look for headers.
	Prefix string
	// Retry builds even if a build failed a moment ago.
	Retry bool
	// Progress is told before a wait of more than a moment.
	Progress func(message string)
}

// Path returns the plugin's absolute path. It takes the one that was installed with the command,
// or else the one in the cache, which it builds if need be. An error is one line that says what to do.
// For a version newer than this release knows, the sources are tried as they are.
func (r Request) Path() (string, error) {
	if oldest := slices.Min(whyopt.LLVMVersions()); r.Major < oldest {
		return "", fmt.Errorf("there is no plugin for LLVM %d, only for %d and later", r.Major, oldest)
	}
	sources, err := neededSources(whyopt.PluginSources())
	if err != nil {
		return "", err
	}
	folder := folderOf(r.Major) + "-" + sources.hash()
	if self, err := os.Executable(); err == nil {
		if installed := filepath.Join(self, "../../lib/whyopt", folder, fileName); exists(installed) {
			return installed, nil
		}
	}
	dir, err := cache.Dir("plugins", folder)
	if err != nil {
		return "", err
	}
	plugin := filepath.Join(dir, fileName)
	if exists(plugin) {
		return plugin, nil
	}
	if err := r.build(sources, plugin); err != nil {
		return "", err
	}
	return plugin, nil
}

func (r Request) build(sources sourceSet, plugin string) error {
	command, err := r.buildCommand()
	if err != nil {
		return err
	}
	work, err := cache.Dir("build", folderOf(r.Major))
	if err != nil {
		return err
	}
	progress := fmt.Sprintf("building the plugin for LLVM %d, once; this takes about a minute", r.Major)
	waited := false
	lock, err := cache.Lock(work, func() { waited = true; r.Progress(progress) })
	if err != nil {
		return err
	}
	defer lock.Close()
	if exists(plugin) {
		return nil
	}
	log := filepath.Join(filepath.Dir(plugin), "failed.log")
	failed := fmt.Errorf("the plugin for LLVM %d did not build (see %s; whyopt doctor tries again)", r.Major, log)
	known := slices.Contains(whyopt.LLVMVersions(), r.Major)
	if !known {
		failed = fmt.Errorf("LLVM %d is newer than this whyopt, whose plugin does not build for it (see %s); update whyopt", r.Major, log)
	}
	if info, err := os.Stat(log); err == nil && !r.Retry && (!known || time.Since(info.ModTime()) < retryAfter) {
		return failed
	}
	if !waited {
		r.Progress(progress)
	}
	command.Dir, command.Env = filepath.Join(work, "src"), append(command.Env, "TMPDIR="+work)
	if err := sources.extract(command.Dir); err != nil {
		return err
	}
	if output, err := command.CombinedOutput(); err != nil {
		if err := os.WriteFile(log, fmt.Appendln(output, err), 0o666); err != nil {
			return err
		}
		return failed
	}
	os.Remove(log)
	return os.Rename(filepath.Join(command.Dir, fileName), plugin)
}

// buildCommand returns the build, in an environment that the user's own build cannot steer.
func (r Request) buildCommand() (*exec.Cmd, error) {
	headers, err := r.headers()
	if err != nil {
		return nil, err
	}
	goTool, err := firstInstalled("go", "/usr/local/go/bin/go")
	if err != nil {
		return nil, errors.New("building the plugin needs Go 1.26; install it, or a whyopt package with prebuilt plugins")
	}
	cc, ccErr := firstInstalled("gcc", fmt.Sprint("clang-", r.Major), "clang")
	cxx, cxxErr := firstInstalled("g++", fmt.Sprint("clang++-", r.Major), "clang++")
	if ccErr != nil || cxxErr != nil {
		return nil, errors.New("building the plugin needs a C++ compiler; install g++")
	}
	command := exec.Command(goTool, "build", "-trimpath", "-buildmode=c-shared", "-tags="+buildTag, "-o", fileName, "./plugin")
	command.Env = append(os.Environ(),
		"GOENV=off", "GOFLAGS=-buildvcs=false", "GOWORK=off", "GO111MODULE=on", "GOOS=", "GOARCH=", "GOAMD64=", "GOEXPERIMENT=",
		"CGO_ENABLED=1", "CC="+cc, "CXX="+cxx, "CGO_CFLAGS=-O1 -g0", "CGO_CXXFLAGS="+cxxFlags, "CGO_LDFLAGS="+linkFlags,
		"CGO_CPPFLAGS='-I"+headers+"'", compiler.WrappedVariable+"=1")
	return command, nil
}

func firstInstalled(names ...string) (string, error) {
	for _, name := range names {
		if _, err := exec.LookPath(name); err == nil {
			return name, nil
		}
	}
	return "", exec.ErrNotFound
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// IsNamedBy reports whether an argument ends in the path of a plugin, of any release of whyopt.
func IsNamedBy(arg string) bool {
	return strings.HasSuffix(arg, "/"+fileName)
}
