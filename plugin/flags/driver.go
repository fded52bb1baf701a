//go:build llvm

package flags

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/whyopt/whyopt/internal/toolchain/response"
)

// driverArgs returns the arguments that the user gave to clang, since many flags leave no mark in
// the IR. It returns nil if the host is not clang, or if clang was given the module as IR.
func driverArgs(source string) []string {
	args := hostArgs()
	isIR := func(arg string) bool {
		return slices.Contains([]string{".ll", ".bc", ".o"}, filepath.Ext(arg)) || arg == "ir"
	}
	// A preprocessed file, as distcc sends, has the name of its original.
	isPreprocessed := func(arg string) bool { return filepath.Ext(arg) == ".i" || filepath.Ext(arg) == ".ii" }
	if !slices.Contains(args, source) && !slices.ContainsFunc(args, isPreprocessed) && slices.ContainsFunc(args, isIR) {
		return nil
	}
	return args
}

var hostArgs = sync.OnceValue(func() []string {
	self, _ := os.Readlink("/proc/self/exe")
	if !strings.Contains(filepath.Base(self), "clang") {
		return nil
	}
	// With several jobs to do, the driver runs itself again, with flags in another spelling.
	if parent, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", os.Getppid())); parent == self {
		return argsOf(os.Getppid())
	}
	return argsOf(os.Getpid())
})

func argsOf(pid int) []string {
	line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
	return response.Expand(strings.Split(strings.TrimSuffix(string(line), "\x00"), "\x00")[1:], "")
}
