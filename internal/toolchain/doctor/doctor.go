// Package doctor finds out what works on this machine, by trying it.
package doctor

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/whyopt/whyopt"
	"github.com/whyopt/whyopt/internal/profile/sampler"
	"github.com/whyopt/whyopt/internal/program/cache"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/internal/toolchain/compiler"
	"github.com/whyopt/whyopt/internal/toolchain/plugins"
	"github.com/whyopt/whyopt/remark"
)

// Schema names the form of a Checkup.
const Schema = "whyopt.doctor/1"

// A Checkup is the state of the machine.
type Checkup struct {
	Schema    string     `json:"schema"`
	Version   string     `json:"version"`
	Cache     string     `json:"cache"`
	Compilers []Compiler `json:"compilers"`
	Sampling  Sampling   `json:"sampling"`
	// Advice lists what to install or change, and is empty if all is well.
	Advice []string `json:"advice"`
}

// A Compiler is one that is on PATH.
type Compiler struct {
	// Names are all that it answers to, such as gcc, g++ and cc.
	Names   []string          `json:"names"`
	Path    string            `json:"path"`
	Family  language.Compiler `json:"family"`
	Version string            `json:"version"`
	LLVM    int               `json:"llvm,omitempty"`
	// Tie is the best tie that its remarks get.
	Tie    remark.Tie `json:"tie"`
	Plugin string     `json:"plugin,omitempty"`
	// Problem says why the tie is not better, where it could be.
	Problem string `json:"problem,omitempty"`
}

// Sampling says how programs are profiled.
type Sampling struct {
	// Method is "perf" or "ptrace", or "none" with a Problem.
	Method  sampler.Method `json:"method"`
	Problem string         `json:"problem,omitempty"`
}

// Examine tries each compiler and the sampler. It builds the plugins that are missing, after a
// word to progress.
func Examine(ctx context.Context, version string, progress func(message string)) *Checkup {
	c := &Checkup{Schema: Schema, Version: version, Compilers: []Compiler{}, Advice: []string{}}
	var err error
	if c.Cache, err = cache.Dir(); err != nil {
		c.advise(err.Error())
	}
	c.examineCompilers(progress)
	c.examineSampling(ctx)
	return c
}

func (c *Checkup) advise(advice string) {
	if !slices.Contains(c.Advice, advice) {
		c.Advice = append(c.Advice, advice)
	}
}

func (c *Checkup) examineCompilers(progress func(string)) {
	var identities []string
	for _, name := range compiler.OnPath() {
		path, err := compiler.FindReal(name)
		if err != nil || !compiler.IsCompiler(name) {
			continue
		}
		found, err := compiler.Identify(path, "")
		if err != nil {
			c.advise(fmt.Sprintf("%s does not work: %v", name, err))
			continue
		}
		identity := fmt.Sprint(found.Family, found.Version, found.Target)
		if i := slices.Index(identities, identity); i >= 0 {
			c.Compilers[i].Names = append(c.Compilers[i].Names, name)
			continue
		}
		identities = append(identities, identity)
		c.Compilers = append(c.Compilers, c.examine(found, progress))
	}
	for i := range c.Compilers {
		entry := &c.Compilers[i]
		// The plainest name first: gcc, not cc or x86_64-linux-gnu-g++-12.
		rank := func(name string) int {
			if strings.Contains(name, string(entry.Family)) {
				return len(name)
			}
			return 100 + len(name)
		}
		slices.SortStableFunc(entry.Names, func(a, b string) int { return rank(a) - rank(b) })
		entry.Path, _ = compiler.FindReal(entry.Names[0])
	}
	if !slices.ContainsFunc(c.Compilers, func(entry Compiler) bool {
		return entry.Family == language.Clang && entry.LLVM >= slices.Min(whyopt.LLVMVersions())
	}) {
		c.advise("for exact ties in C and C++, install " + plugins.PackageOf(plugins.Clang, whyopt.LLVMVersions()[0], ""))
	}
}

func (c *Checkup) examine(found compiler.Compiler, progress func(string)) Compiler {
	entry := Compiler{Names: []string{filepath.Base(found.Path)}, Family: found.Family, Version: found.Version, LLVM: found.LLVM, Tie: remark.TieLocated}
	if err := found.CheckAge(); err != nil {
		entry.Tie, entry.Problem = remark.TieNone, err.Error()
		return entry
	}
	if found.LLVM == 0 {
		return entry
	}
	plugin, err := plugins.For(found, true, progress)
	if err != nil {
		entry.Problem = err.Error()
		if found.LLVM >= slices.Min(whyopt.LLVMVersions()) {
			c.advise(entry.Problem)
		}
		return entry
	}
	entry.Tie, entry.Plugin = remark.TieExact, plugin
	if _, err := os.Stat(filepath.Join(found.Prefix(), "bin/ld.lld")); err != nil && found.Family == language.Clang {
		c.advise("for exact ties under -flto, install " + plugins.PackageOf(plugins.LLD, found.LLVM, found.Prefix()))
	}
	return entry
}

func (c *Checkup) examineSampling(ctx context.Context) {
	run, err := sampler.Record(ctx, sampler.Command{Args: []string{"/bin/sh", "-c", ":"}}, sampler.Options{})
	if err != nil {
		c.Sampling = Sampling{"none", err.Error()}
		c.advise(err.Error())
		return
	}
	c.Sampling.Method = run.Method
	if run.Method == sampler.Ptrace {
		c.advise("for lighter sampling, allow perf_event_open: sysctl kernel.perf_event_paranoid=2, or docker run --cap-add PERFMON")
	}
}

// WriteText writes the checkup for a terminal.
func (c *Checkup) WriteText(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "whyopt %s\ncache: %s\nsampling: %s\n\nCOMPILER\tVERSION\tTIE\tBY\n", c.Version, c.Cache, c.Sampling.Method)
	for _, entry := range c.Compilers {
		by := "its own record files"
		if entry.Problem != "" {
			by = entry.Problem
		} else if entry.Plugin != "" {
			by = fmt.Sprint("the plugin for LLVM ", entry.LLVM)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", entry.Names[0], entry.Version, entry.Tie, by)
	}
	if len(c.Advice) == 0 {
		fmt.Fprintln(table, "\nNothing is missing.")
	} else {
		fmt.Fprintf(table, "\nTo do:\n  - %s\n", strings.Join(c.Advice, "\n  - "))
	}
	return table.Flush()
}
