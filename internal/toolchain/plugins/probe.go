package plugins

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/whyopt/whyopt/internal/toolchain/cache"
	"github.com/whyopt/whyopt/internal/toolchain/compiler"
)

// For returns the plugin that works in a compiler. A matching LLVM version is not enough, as a
// vendor's build may hide its symbols, so the first call compiles a line with it. Later calls cost
// one small read.
func For(c compiler.Compiler, retry bool, progress func(message string)) (string, error) {
	if c.LLVM == 0 {
		return "", fmt.Errorf("%s is not built on LLVM, so it takes no plugin", c.Path)
	}
	self, _ := os.Executable() // an installed plugin is beside it
	key := cache.Key("plugin", self, cache.SelfStamp(), c.Stamp)
	if plugin, known := cache.Lookup(key); known && exists(plugin) {
		return plugin, nil
	}
	plugin, err := Request{Major: c.LLVM, Prefix: c.Prefix(), Retry: retry, Progress: progress}.Path()
	if err != nil {
		return "", err
	}
	if err := probe(c, plugin); err != nil {
		return "", fmt.Errorf("the plugin does not work in %s (%w)", c.Path, err)
	}
	cache.Store(key, plugin)
	return plugin, nil
}

func probe(c compiler.Compiler, plugin string) error {
	dir, err := cache.Scratch()
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	object := filepath.Join(dir, "probe.o")
	command := exec.Command(c.Path, "-O2", "-gline-tables-only", "-fpass-plugin="+plugin, "-fno-crash-diagnostics", "-c", "-x", "c", "-", "-o", object)
	command.Stdin = strings.NewReader("int g(int); static int h(int x) { return g(x); } int f(int x) { return h(x) + 1; }")
	if c.Family == compiler.Rustc {
		flag, file, err := RustFlag(plugin)
		if err != nil {
			return err
		}
		defer file.Close()
		command = exec.Command(c.Path, "-O", "-Cdebuginfo=1", flag, "--crate-type=lib", "--emit=obj", "-", "-o", object)
		command.Stdin = strings.NewReader("#[no_mangle] pub fn f(x: &[u32]) -> u32 { x.iter().sum() }")
	}
	command.Env = append(os.Environ(), "RUSTC_BOOTSTRAP=1", compiler.WrappedVariable+"=1")
	if output, err := command.CombinedOutput(); err != nil {
		first, _, _ := strings.Cut(strings.TrimSpace(string(output)), "\n")
		return fmt.Errorf("%w: %s", err, first)
	}
	if code, _ := os.ReadFile(object); !bytes.Contains(code, []byte(".debug_whyopt")) {
		return errors.New("it wrote no remarks")
	}
	return nil
}

// RustFlag returns the flag that loads a plugin into rustc, which holds while file is open: rustc
// splits the flag's value at white space, so such a path is named by a descriptor.
func RustFlag(plugin string) (flag string, file *os.File, err error) {
	file, err = os.Open(plugin)
	if err == nil && len(strings.Fields(plugin)) > 1 {
		plugin = fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), file.Fd())
	}
	return "-Zllvm-plugins=" + plugin, file, err
}
