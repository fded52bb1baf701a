// Package testenv gives tests the real tools that they run: compilers, linkers and whyopt itself.
package testenv

import (
	"bytes"
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
)

// LeftOutPasses are those whose remarks docs/plugin.md says that the plugin does not record.
var LeftOutPasses = []string{"asm-printer", "size-info", "stack-frame-layout", "inline-cost"}

//go:embed debian-llvm
var debianLLVM string

// LLVMVersions returns the major versions to test against, oldest first: those that Debian 12 has,
// unless WHYOPT_TEST_LLVM names others.
func LLVMVersions() []string {
	return strings.Fields(cmp.Or(os.Getenv("WHYOPT_TEST_LLVM"), debianLLVM))
}

// IsDebians reports whether make test runs a version of LLVM. The rest are make matrix's.
func IsDebians(version string) bool { return slices.Contains(strings.Fields(debianLLVM), version) }

// EachLLVM runs test once for each LLVM version, as a subtest.
func EachLLVM(t *testing.T, test func(t *testing.T, version string)) {
	for _, version := range LLVMVersions() {
		t.Run("llvm"+version, func(t *testing.T) { test(t, version) })
	}
}

// Tool returns the path of a program. Without it the test is skipped, but in CI it fails.
func Tool(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		if os.Getenv("CI") != "" {
			t.Fatalf("%s is required in CI: %v", name, err)
		}
		t.Skipf("%s is not installed; make test installs it", name)
	}
	return path
}

var moduleRoot = sync.OnceValues(func() (string, error) {
	out, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/whyopt/whyopt").Output()
	return strings.TrimSpace(string(out)), err
})

// Path returns the absolute path of a file in the checkout.
func Path(t testing.TB, elements ...string) string {
	t.Helper()
	root, err := moduleRoot()
	if err != nil {
		t.Fatalf("finding the checkout: %v", err)
	}
	return filepath.Join(append([]string{root}, elements...)...)
}

// buildCommand builds bin/whyopt under a lock, since the packages' tests run side by side.
var buildCommand = sync.OnceValue(func() error {
	root, err := moduleRoot()
	if err != nil {
		return err
	}
	lock, err := os.Open(filepath.Join(root, "cmd"))
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	build := exec.Command("make", "build")
	build.Dir = root
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, out)
	}
	return nil
})

// Whyopt returns the path of the command, built from the checkout.
func Whyopt(t testing.TB) string {
	t.Helper()
	if err := buildCommand(); err != nil {
		t.Fatalf("building whyopt: %v", err)
	}
	return Path(t, "bin", "whyopt")
}

// A Result is what a finished program left.
type Result struct {
	Stdout, Stderr string
	Status         int
}

// Try runs a command in dir. Only a failure to start it fails the test.
func Try(t testing.TB, dir string, command ...string) Result {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, &stderr
	if err := cmd.Run(); err != nil {
		if _, exited := errors.AsType[*exec.ExitError](err); !exited {
			t.Fatalf("%q: %v", command, err)
		}
	}
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// Run runs a command in dir, which must succeed, and returns its standard output.
func Run(t testing.TB, dir string, command ...string) string {
	t.Helper()
	result := Try(t, dir, command...)
	if result.Status != 0 {
		t.Fatalf("%q: exit status %d\n%s%s", command, result.Status, result.Stdout, result.Stderr)
	}
	return result.Stdout
}

// WriteFile writes a file under dir, with the folders that it needs, and returns its path.
func WriteFile(t testing.TB, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(content), 0o666)); err != nil {
		t.Fatal(err)
	}
	return path
}
