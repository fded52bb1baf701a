package wrap

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/program/cache"
	"github.com/whyopt/whyopt/internal/toolchain/compiler"
	"github.com/whyopt/whyopt/internal/toolchain/plugins"
	"github.com/whyopt/whyopt/internal/toolchain/sidefile"
)

// forRust reports whether extra flags are rustc's. A cargo build compiles C as well.
func forRust(flags []string) bool {
	return len(flags) > 0 && (strings.HasPrefix(flags[0], "-C") || strings.HasPrefix(flags[0], "-Z"))
}

func (j *job) planRust() (plan, error) {
	call := compiler.ParseRust(j.args, j.Dir)
	if !call.MakesCode() || strings.HasPrefix(call.Value("--crate-name"), "build_script_") || slices.Contains(call.List("--crate-type"), "proc-macro") {
		return plan{}, nil
	}
	if err := j.identify(); err != nil {
		return plan{}, err
	}
	p := plan{makesCode: true, readsStdin: call.Source == "-"}
	if !call.HasDebugInfo() {
		p.after = append(p.after, "-Cdebuginfo=line-tables-only")
	}
	if call.Has("-Cstrip") {
		// cargo strips a release build, and the remarks would go too.
		p.after = append(p.after, "-Cstrip=none")
	}
	if stable := !strings.Contains(j.compiler.Version, "nightly") && !strings.Contains(j.compiler.Version, "dev"); stable && os.Getenv("RUSTC_BOOTSTRAP") == "" {
		// Our flags are unstable, but the crate must not find unstable features open to it.
		p.env, p.after = []string{"RUSTC_BOOTSTRAP=1"}, append(p.after, "-Zallow-features=")
		// Nor may its symbols change, as they would with nightly's default.
		if !call.Has("-Csymbol-mangling-version") && !call.Has("-Cinstrument-coverage") && j.manglesAsLegacy() {
			p.after = append(p.after, "-Zunstable-options", "-Csymbol-mangling-version=legacy")
		}
	}
	plugin, err := plugins.For(j.compiler, false, j.Observer.Notice)
	if err != nil {
		p.shortfall = "remarks are tied by source location only: " + err.Error()
		if call.UsesThinLTO() {
			p.shortfall += "; and rustc writes none for vectorization under ThinLTO, its default: set codegen-units=1 and no lto=thin"
		}
		return p, j.planRustSideFiles(call, &p)
	}
	flag, file, err := plugins.RustFlag(plugin)
	j.plugin, p.after = file, append(p.after, flag)
	return p, err
}

// manglesAsLegacy reports whether rustc, left to itself, gives symbols the names of C++.
func (j *job) manglesAsLegacy() bool {
	key := cache.Key("mangling", j.compiler.Stamp)
	module, known := cache.Lookup(key)
	if !known {
		probe := j.setting().Command(context.Background(), []string{j.compiler.Path, "-", "--crate-type=lib", "--emit=llvm-ir=-"})
		probe.Stdin, probe.Stdout, probe.Stderr = strings.NewReader("pub fn f() {}"), nil, nil
		if output, err := probe.Output(); err == nil {
			module = string(output)
			cache.Store(key, module)
		}
	}
	return strings.Contains(module, "@_ZN")
}

func (j *job) planRustSideFiles(call compiler.RustCall, p *plan) error {
	dir := call.Value("-Zremark-dir")
	if dir == "" {
		scratch, err := j.scratchDir()
		if err != nil {
			return err
		}
		dir, p.after = scratch, append(p.after, "-Cremark=all", "-Zremark-dir="+scratch)
	}
	p.collect = func() error {
		outputs, err := j.rustOutputs(call)
		if err != nil {
			return err
		}
		// A file is named CRATE.HASH-cgu.N.STAGE.opt.yaml, and the user's folder may serve many crates.
		prefix := ""
		if call.Has("-Zremark-dir") && call.Has("--crate-name") {
			prefix = call.Value("--crate-name") + "."
		}
		files := filesFrom(compiler.Absolute(dir, j.Dir) + "/" + prefix)
		origin := sidefile.Origin{Source: call.Source, Dir: j.absoluteDir(), OptLevel: cmp.Or(call.Value("-Copt-level"), "0")}
		for _, output := range outputs {
			if ext := filepath.Ext(output); ext == ".rlib" || ext == ".a" {
				err = origin.EmbedInMembers(output, func(member string) []string { return filesOfUnit(files, member) })
			} else {
				err = origin.Embed(output, files)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	return nil
}

// filesOfUnit returns the record files of the codegen unit that an object is named after.
func filesOfUnit(files []string, object string) []string {
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		name := strings.TrimSuffix(filepath.Base(file), ".opt.yaml")
		unit := strings.TrimSuffix(name, filepath.Ext(name))
		return !strings.Contains(object, unit+".")
	})
}

// rustOutputs returns the paths of the programs and libraries that a finished call made.
func (j *job) rustOutputs(call compiler.RustCall) ([]string, error) {
	if output := call.Value("-o"); output != "" {
		return []string{compiler.Absolute(output, j.Dir)}, nil
	}
	names, err := compiler.Ask(false, j.Dir, j.compiler.Path, slices.Concat(j.args, []string{"--print=file-names"})...)
	var outputs []string
	for name := range strings.Lines(names) {
		path := compiler.Absolute(filepath.Join(call.Value("--out-dir"), strings.TrimSuffix(name, "\n")), j.Dir)
		if _, err := os.Stat(path); err == nil {
			outputs = append(outputs, path)
		}
	}
	return outputs, err
}
