package wrap

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/whyopt/whyopt/internal/program/cache"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/internal/toolchain/compiler"
	"github.com/whyopt/whyopt/internal/toolchain/plugins"
	"github.com/whyopt/whyopt/internal/toolchain/sidefile"
	"github.com/whyopt/whyopt/plugin/filter"
)

func (j *job) planClang(call compiler.CCall, p *plan) error {
	compiles, links := len(call.Sources()) > 0, call.Stop == compiler.AtLink
	wasm := strings.HasPrefix(j.target(call), "wasm")
	switch embeds := call.Last("-fembed-bitcode"); {
	case wasm && links && call.LTO():
		return errors.New("wasm-ld loads no plugin, so -flto loses them")
	case compiles && slices.Contains([]string{"-fembed-bitcode", "-fembed-bitcode=all", "-fembed-bitcode=bitcode"}, embeds):
		return errors.New("clang loads no plugin into the code generator under " + embeds)
	}
	lld := links && !wasm && j.linksWithOwnLLD(call)
	if !compiles && !lld && !(links && call.LTO()) {
		return nil
	}
	if compiles {
		p.after = append(p.after, j.clangLineTables(call)...)
	}
	plugin, err := plugins.For(j.compiler, false, j.Observer.Notice)
	if err != nil {
		if p.makesCode {
			p.shortfall = "remarks are tied by source location only: " + err.Error()
		}
		return j.planClangSideFiles(call, p, compiles)
	}
	if functions := j.functionsFile(call); functions != "" {
		p.env = append(p.env, filter.FunctionsVariable+"="+functions)
	}
	if compiles && !(links && call.LTO()) {
		// One thread compiles, so more of the plugin's would only spin and collect.
		p.env = append(p.env, "GOMAXPROCS=1", heapTuning())
	}
	// A process can hold only one copy of the plugin, so one that the call names is left to do the work.
	if compiles {
		if !slices.ContainsFunc(call.Flags, func(flag string) bool { return strings.HasPrefix(flag, "-fpass-plugin=") && plugins.IsNamedBy(flag) }) {
			p.after = append(p.after, "-fpass-plugin="+plugin)
		}
		p.after = append(p.after, "-fno-crash-diagnostics")
		if j.launchedBy("distcc") {
			// Otherwise the sources are sought in the server's folder.
			p.before = append(p.before, "-fdebug-compilation-dir="+j.absoluteDir())
		}
	}
	switch {
	case lld:
		// Even without -flto, since lld optimizes whatever bitcode it is given.
		if !slices.ContainsFunc(call.LinkerArgs(), plugins.IsNamedBy) {
			p.after = append(p.after, "-Xlinker", "--load-pass-plugin="+plugin)
		}
		// The keys of a ThinLTO cache ignore plugins.
		if dir := linkerValue(call, "thinlto-cache-dir"); dir != "" {
			p.after = append(p.after, "-Xlinker", "--thinlto-cache-dir="+filepath.Join(dir, "whyopt-"+cache.Key(plugin, pluginSettings(j.Env))))
		}
		if partitions, _ := strconv.Atoi(linkerValue(call, "lto-partitions")); partitions > 1 && call.Last("-flto") != "-flto=thin" && call.LTO() {
			p.shortfall = "--lto-partitions above 1 loses the remarks of full LTO"
		}
	case links && call.LTO():
		p.shortfall = fmt.Sprintf("only link-time remarks are kept, tied by source location; link with -fuse-ld=lld, of LLVM %d, for all, with exact ties", j.compiler.LLVM)
		if err := j.planClangSideFiles(call, p, false); err != nil {
			return err
		}
		j.collectFlags(call, p)
	}
	return nil
}

// clangLineTables returns the flags that add line tables and nothing else, or none if the call has
// debug information or is harmed by it.
func (j *job) clangLineTables(call compiler.CCall) []string {
	// For BPF they bring a .BTF section without types, which the loader would act on.
	if call.HasDebugInfo() || strings.HasPrefix(j.target(call), "bpf") {
		return nil
	}
	if call.Last("--config") != "" {
		steps, _ := compiler.Ask(false, j.Dir, j.compiler.Path, append([]string{"-###"}, j.args...)...) // the compile reports any error
		if strings.Contains(steps, `"-debug-info-kind=`) {
			return nil
		}
	}
	flags := []string{"-gline-tables-only"}
	if call.Last("-gsplit-dwarf") != "" {
		flags = append(flags, "-gno-split-dwarf")
	}
	if call.Last("-save-temps", "--save-temps") != "" {
		// With DWARF 5, the assembler warns that a preprocessed source has no checksum.
		flags = append(flags, "-fdebug-default-version=4")
	}
	return flags
}

// collectFlags plans to keep the flags of the objects of an LTO link that runs without the plugin.
func (j *job) collectFlags(call compiler.CCall, p *plan) {
	var objects []string
	for _, in := range call.Inputs {
		if in.Language == language.None {
			objects = append(objects, compiler.Absolute(in.Path, j.Dir))
		}
	}
	records := p.collect
	p.collect = func() error {
		return errors.Join(records(), sidefile.EmbedFlags(compiler.Absolute(call.OutputOf(""), j.Dir), objects))
	}
}

// linksWithOwnLLD reports whether the linker is an lld of the compiler's LLVM version, the only
// one that can load its plugin.
func (j *job) linksWithOwnLLD(call compiler.CCall) bool {
	linker := call.Value("--ld-path=")
	if linker == "" {
		linker = call.Value("-fuse-ld=")
		if linker != "" && !strings.Contains(linker, "/") {
			linker = "ld." + linker
		}
	}
	linker = cmp.Or(linker, "ld")
	if !strings.Contains(linker, "/") {
		answer, _ := compiler.Ask(true, j.Dir, j.compiler.Path, "-print-prog-name="+linker)
		linker = strings.TrimSpace(answer)
	}
	path, err := compiler.Find(linker, j.Dir)
	if err != nil {
		return false
	}
	version, _ := compiler.Ask(true, j.Dir, path, "--version")
	return strings.Contains(version, fmt.Sprintf("LLD %d.", j.compiler.LLVM))
}

// linkerValue returns the last value that the call gives a long option of the linker, or "".
func linkerValue(call compiler.CCall, option string) (last string) {
	args := call.LinkerArgs()
	for i, arg := range args {
		switch name, value, joined := strings.Cut(strings.TrimLeft(arg, "-"), "="); {
		case name == option && joined:
			last = value
		case name == option && i+1 < len(args):
			last = args[i+1]
		}
	}
	return last
}

// planClangSideFiles has clang write record files: of its compiles if asked, and of an LTO link.
func (j *job) planClangSideFiles(call compiler.CCall, p *plan, ofCompiles bool) error {
	atLink := call.Stop == compiler.AtLink && call.LTO()
	toBitcode := call.Stop != compiler.AtLink && (call.LTO() || slices.Contains(call.Flags, "-emit-llvm"))
	if call.Stop == compiler.AtAssembly || toBitcode || !ofCompiles && !atLink {
		return nil
	}
	scratch, err := j.scratchDir()
	if err != nil {
		return err
	}
	last := call.Last("-fsave-optimization-record", "-foptimization-record-", "-fno-save-optimization-record")
	if last != "" && !strings.HasPrefix(last, "-fno-") {
		return j.collectNamed(call, p, true)
	}
	if ofCompiles && len(call.Sources()) > 1 {
		// One named file would be overwritten by each source.
		p.after = append(p.after, "-fsave-optimization-record")
		return j.collectNamed(call, p, false)
	}
	if ofCompiles {
		p.after = append(p.after, "-fsave-optimization-record", "-foptimization-record-file="+filepath.Join(scratch, "records"))
	} else {
		p.after = append(p.after, "-Xlinker", "-plugin-opt=opt-remarks-filename="+filepath.Join(scratch, "records.opt.ld.yaml"))
	}
	j.collectScratch(call, p)
	return nil
}
