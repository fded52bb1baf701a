package plugins

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/format/section"
	"github.com/whyopt/whyopt/internal/program/cache"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/internal/program/object"
	"github.com/whyopt/whyopt/internal/toolchain/compiler"
	"github.com/whyopt/whyopt/plugin/filter"
)

// For returns the plugin that works in a compiler. A matching LLVM version is not enough, as a
// vendor's build may hide its symbols and a new version may behave otherwise, so the first call
// compiles a probe with it. Later calls cost one small read.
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

// The probes have calls to inline, and loops to vectorize, to unroll and to leave alone.
const (
	probeC = `int g(int); struct S { char *p; int n; };
static int h(int x) { return g(x) / 3; }
int f(int *a, int *b, struct S *s, int n) {
  for (int i = 0; i < n; i++) a[i] += b[i];
  for (int i = 0; i < s->n; i++) s->p[i] ^= n;
  for (int i = 0; i < 3; i++) n += h(a[i]);
  return n;
}`
	probeRust = `#[no_mangle] pub fn f(x: &mut [u32], y: &[u32]) -> u32 {
  for (a, b) in x.iter_mut().zip(y) { *a ^= b; }
  x.iter().take_while(|a| **a > 3).sum()
}`
)

// probe compiles a function with the plugin and without, and requires remarks and equal code.
func probe(c compiler.Compiler, plugin string) error {
	flags, source := []string{"-O2", "-gline-tables-only", "-fno-crash-diagnostics", "-c", "-x", "c"}, probeC
	load := "-fpass-plugin=" + plugin
	if c.Family == language.Rustc {
		flag, file, err := RustFlag(plugin)
		if err != nil {
			return err
		}
		defer file.Close()
		flags, source, load = []string{"-O", "-Cdebuginfo=1", "--crate-type=lib", "--emit=obj"}, probeRust, flag
	}
	carried, err := compileProbe(c, source, append(slices.Clip(flags), load))
	if err != nil {
		return err
	}
	if carried.Section(section.Name) == nil {
		return errors.New("it wrote no remarks")
	}
	plain, err := compileProbe(c, source, flags)
	if err != nil {
		return err
	}
	if !bytes.Equal(loadedBytes(plain), loadedBytes(carried)) {
		return errors.New("it changed the code of a probe")
	}
	return nil
}

func compileProbe(c compiler.Compiler, source string, flags []string) (*elf.File, error) {
	dir, err := cache.Scratch()
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	output := filepath.Join(dir, "probe.o")
	command := exec.Command(c.Path, append(slices.Clip(flags), "-", "-o", output)...)
	command.Stdin = strings.NewReader(source)
	command.Env = append(os.Environ(), "RUSTC_BOOTSTRAP=1", compiler.WrappedVariable+"=1", filter.Variable+"=", filter.FunctionsVariable+"=")
	if output, err := command.CombinedOutput(); err != nil {
		first, _, _ := strings.Cut(strings.TrimSpace(string(output)), "\n")
		return nil, fmt.Errorf("%w: %s", err, first)
	}
	image, err := os.ReadFile(output)
	if err != nil {
		return nil, err
	}
	return object.Read(bytes.NewReader(image))
}

func loadedBytes(f *elf.File) (all []byte) {
	for _, s := range f.Sections {
		if s.Flags&elf.SHF_ALLOC != 0 {
			data, _ := s.Data() // one that only reserves memory has none
			all = append(all, data...)
		}
	}
	return all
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
