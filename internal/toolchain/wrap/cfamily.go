package wrap

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/internal/toolchain/compiler"
	"github.com/whyopt/whyopt/internal/toolchain/response"
)

// planC plans a call of clang or gcc.
func (j *job) planC() (plan, error) {
	call := compiler.ParseC(j.args, j.Dir)
	compiles, links := len(call.Sources()) > 0, call.Stop == compiler.AtLink
	if call.Stop == compiler.AtQuery || !compiles && !links && !call.HasInput(language.Header) {
		return plan{}, nil
	}
	if j.isProbe(call) {
		return plan{}, nil
	}
	if pipe := j.pipeReadBy(call); pipe != "" {
		return plan{}, fmt.Errorf("%s is a pipe, which can be read only once", pipe)
	}
	if err := j.identify(); err != nil {
		return plan{}, err
	}
	p := plan{
		sources:    call.Sources(),
		makesCode:  compiles || links && call.LTO(),
		readsStdin: slices.ContainsFunc(call.Inputs, func(in compiler.Input) bool { return in.Path == "-" }),
	}
	if target := j.target(call); hasNoSection(target) {
		if p.makesCode {
			return plan{}, fmt.Errorf("the objects of %s cannot hold them", target)
		}
		return plan{}, nil
	}
	planFamily := j.planGCC
	if j.compiler.Family == language.Clang {
		planFamily = j.planClang
	}
	if err := planFamily(call, &p); err != nil {
		return plan{}, err
	}
	if links && j.StrictFlags {
		p.strictOutput = compiler.Absolute(call.OutputOf(""), j.Dir)
	}
	if links && strips(call) {
		p.shortfall = "the link strips the remarks with the debug information; link without -s, and strip a copy"
	}
	return p, nil
}

// typeOf returns the type bits of a file that a call names. They are 0 for a plain or missing one.
func (j *job) typeOf(path string) fs.FileMode {
	info, err := os.Stat(compiler.Absolute(path, j.Dir))
	if path == "" || path == "-" || err != nil {
		return 0
	}
	return info.Mode().Type()
}

// isProbe reports whether the call compiles /dev/null, or keeps no output.
func (j *job) isProbe(call compiler.CCall) bool {
	return j.typeOf(call.Output) != 0 || slices.ContainsFunc(call.Sources(), func(path string) bool { return j.typeOf(path)&fs.ModeDevice != 0 })
}

// pipeReadBy returns a source, response file or forced header that a second try would find empty, or "".
func (j *job) pipeReadBy(call compiler.CCall) string {
	var paths []string
	for _, in := range call.Inputs {
		paths = append(paths, strings.TrimPrefix(in.Path, "@"))
	}
	for _, flag := range call.Flags {
		if option, value, _ := strings.Cut(flag, "="); option == "-include" || option == "--include" || option == "-imacros" {
			paths = append(paths, value)
		}
	}
	for _, path := range paths {
		if j.typeOf(path) == fs.ModeNamedPipe {
			return path
		}
	}
	return ""
}

func (j *job) target(call compiler.CCall) string {
	return cmp.Or(call.Value("--target=", "-target="), j.compiler.Target)
}

// hasNoSection reports whether a target's objects are Mach-O, COFF or another format that whyopt
// writes nothing to.
func hasNoSection(target string) bool {
	return !strings.HasSuffix(target, "-elf") && slices.ContainsFunc(
		[]string{"-apple", "-darwin", "-macos", "-ios", "-windows", "-win32", "-mingw", "-cygwin", "-uefi", "-aix", "-zos"},
		func(system string) bool { return strings.Contains(target, system) })
}

// withFlags returns the call's arguments with more options last, but before any --, which only
// inputs follow.
func (j *job) withFlags(flags []string) []string {
	if args := response.Expand(j.args, j.Dir); j.compiler.Family == language.Clang && slices.Contains(args, "--") {
		end := slices.Index(args, "--")
		return slices.Concat(args[:end], flags, args[end:])
	}
	return slices.Concat(j.args, flags)
}

func strips(call compiler.CCall) bool {
	return slices.Contains(call.Flags, "-s") || slices.ContainsFunc(call.LinkerArgs(), IsStripOption)
}

// IsStripOption reports whether an option of the linker drops the remarks.
func IsStripOption(option string) bool {
	return slices.Contains([]string{"-s", "-S", "--strip-all", "--strip-debug"}, option)
}

// heapTuning returns the setting of glibc's allocator for a compiler that records remarks. GCC builds
// its records as millions of small objects, and else spends a third of its time on their memory. The
// user's own settings come last, and so win.
func heapTuning() string {
	const name, ours = "GLIBC_TUNABLES", "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=4194304:glibc.malloc.mxfast=0:glibc.malloc.tcache_count=1024"
	return name + "=" + strings.TrimSuffix(ours+":"+os.Getenv(name), ":")
}
