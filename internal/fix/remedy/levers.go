package remedy

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/fix/rewrite"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/internal/program/language/routine"
	"github.com/whyopt/whyopt/internal/toolchain/reuse"
)

// Signs are the parts of all the time that speak for each lever.
type signs struct {
	// looping is in loops, and deciding in code that branches or calls.
	looping, deciding float64
	// crossing is on either side of a call between two files, and linking of one that goes through
	// the PLT to the caller's own module.
	crossing, linking               float64
	asserting, rooting, threadLocal float64
	allocating                      float64
	// paging waits for memory that is spread over more pages than the processor keeps track of.
	paging float64
}

const (
	// leastSign is the part of the time below which a sign is not worth a trial.
	leastSign = 0.03
	// largeFootprint is a little more than 2,048 pages of 4 KB.
	largeFootprint = 10 << 20
)

func (t *Tuner) readSigns(hotspots []result.Hotspot) (s signs) {
	weigh := func(total *float64, share float64, holds bool) {
		if holds {
			*total += share
		}
	}
	allocating := 0.0
	// One large table pushes the pages of all the others out.
	spansManyPages := slices.ContainsFunc(hotspots, func(h result.Hotspot) bool { return h.Footprint >= largeFootprint })
	for i := range hotspots {
		h := &hotspots[i]
		weigh(&s.looping, h.Share, h.Loop)
		// No arrangement of the code shortens a wait for memory.
		working := h.Share
		if h.Bound == result.BoundMemory && len(h.Findings) > 0 {
			working *= 1 - h.Findings[0].Saves
		}
		weigh(&s.deciding, working, h.Bound == result.BoundBranch || h.Bound == result.BoundCall || !h.Loop || t.decides(h))
		weigh(&s.paging, h.Share, h.Bound == result.BoundMemory && spansManyPages)
		if at := slices.IndexFunc(h.Findings, func(f result.Finding) bool { return slices.Contains(f.Tags, "allocation") }); at >= 0 {
			allocating += h.Share * h.Findings[at].Saves
		}
	}
	const mostFunctions = 200
	crossing, linking := map[*code.Function]bool{}, map[*code.Function]bool{}
	functions := t.functions[:min(len(t.functions), mostFunctions)]
	for _, f := range functions {
		var callees []string
		for _, in := range f.binary.Disassemble(f.Function).Instructions {
			if share := f.library[in.Address]; share > 0 {
				weigh(&s.allocating, share, routine.JobOf(in.Callee).UsesHeap() || routine.JobOf(f.heat.Entered(&in)).UsesHeap())
			}
			if in.Callee == "" {
				continue
			}
			callees = append(callees, in.Callee)
			at := slices.IndexFunc(functions, func(g hotFunction) bool { return g.binary == f.binary && g.Symbol == in.Callee })
			if at < 0 {
				continue
			}
			callee := functions[at].Function
			if f.binary.UnitAt(f.Range.Start()) != f.binary.UnitAt(callee.Range.Start()) {
				crossing[f.Function], crossing[callee] = true, true
			}
			if in.Target != callee.Range.Start() {
				linking[f.Function], linking[callee] = true, true
			}
		}
		weigh(&s.asserting, f.share, slices.ContainsFunc(callees, func(name string) bool { return routine.JobOf(name) == routine.FailAssertion }))
		weigh(&s.rooting, f.share, slices.Contains(callees, "sqrt") || slices.Contains(callees, "sqrtf"))
		weigh(&s.threadLocal, f.share, slices.Contains(callees, "__tls_get_addr"))
	}
	for _, f := range functions {
		weigh(&s.crossing, f.share, crossing[f.Function])
		weigh(&s.linking, f.share, linking[f.Function])
	}
	s.allocating = max(s.allocating, allocating)
	return s
}

// decides reports whether a loop calls, or has more branches than its own and a guard.
func (t *Tuner) decides(h *result.Hotspot) bool {
	binary := t.planner.binaryOf(h)
	if binary == nil || IsVectorized(h) {
		return false
	}
	branches := 0
	for _, r := range h.Ranges {
		if function := binary.FunctionAt(r.Start()); function != nil {
			for _, in := range binary.Disassemble(function).InstructionsIn(r) {
				if in.IsCall() || in.Flow == code.IndirectJump {
					return true
				} else if in.Flow == code.Branch {
					branches++
				}
			}
		}
	}
	return branches > 2
}

// Levers returns the changes to the whole of a program that its hotspots speak for. Their Promise
// is a part of all its time.
func (t *Tuner) Levers(hotspots []result.Hotspot) []Hunch {
	if len(hotspots) == 0 || t.family == "" {
		return nil
	}
	var all hunches
	s, spot := t.readSigns(hotspots), Spot{family: t.family}
	// add takes the gain that a lever may bring to the part of the time that speaks for it.
	add := func(gain, share float64, where string, change *Change) {
		for c := change; c != nil; c = c.Fallback {
			c.Because = fmt.Sprintf("%.0f%% of the time is %s", 100*min(share, 1), where)
		}
		if change != nil && share >= leastSign {
			all.at(gain*share, false)(change, nil)
		}
	}
	add(0.3, s.deciding, "in code that branches or calls", spot.profileGuided())
	if t.family == language.GoCompiler {
		return all
	}
	all.at(0.03+0.25*s.looping, false)(spot.featureLevel())
	for i, change := range spot.linkTimes() {
		add(0.3/float64(1+2*i), s.crossing, "on either side of a call between files", change)
	}
	for i, change := range t.allocators() {
		add(0.6/float64(1+i), s.allocating, "spent allocating and freeing", change)
	}
	if t.Faulting >= max(leastSign, s.paging/2) {
		add(0.8, t.Faulting, "spent by the kernel on the first use of pages", hugePages())
	} else {
		add(0.4, s.paging, "spent waiting for memory that spans many pages", hugePages())
	}
	if t.family == language.Rustc {
		all.at(0.15, false)(flags("-Copt-level=3"), nil)
		if len(t.profiles()) > 0 || s.crossing > 0 {
			all.at(0.05, false)(flags("-Ccodegen-units=1"), nil)
		}
		return all
	}
	all.at(0.08+0.1*s.looping, false)(flags("-O3"), nil)
	add(0.2, s.asserting, "in functions with assertions", assuming(flags("-DNDEBUG"), "the assertions hold, and have no side effects"))
	add(0.3, s.rooting, "in functions that take square roots", assuming(flags("-fno-math-errno"), "the program does not read errno after a math function"))
	add(0.4, s.threadLocal, "in functions that call __tls_get_addr",
		assuming(flags("-ftls-model=initial-exec"), "the library is loaded when the program starts, not by dlopen"))
	if slices.ContainsFunc(t.hotUnits(), func(u reuse.Unit) bool { return callOf(u).Last("-fPIC", "-fpic") != "" }) {
		const own = "nothing replaces the library's functions at run time, as LD_PRELOAD can"
		add(0.3, max(s.linking, s.deciding/2), "in position-independent code that calls", assuming(flags("-fno-semantic-interposition"), own))
		// A program that needs a hidden function does not link. The library can still bind its own calls.
		hidden := assuming(flags("-fvisibility=hidden"), "all that other modules use is marked for export")
		hidden.Fallback = assuming(flags("-fno-semantic-interposition", "-Wl,-Bsymbolic-functions"), own)
		add(0.2, s.linking, "on either side of a call through the PLT", hidden)
	}
	return all
}

func assuming(change *Change, assumption string) *Change {
	change.Assumes = assumption
	return change
}

// allocator is the Group of other allocators and of the settings of glibc's, which exclude each other.
const allocator = "allocator"

// allocatorFiles are the libraries that replace malloc, most promising first.
var allocatorFiles = [][]string{{"libmimalloc.so.3", "libmimalloc.so.2"}, {"libtcmalloc_minimal.so.4", "libtcmalloc.so.4"}, {"libjemalloc.so.2"}}

// allocators returns a change for each allocator that is installed, if the program has glibc's.
func (t *Tuner) allocators() (changes []*Change) {
	for _, module := range t.planner.session.Profile().Modules {
		if slices.ContainsFunc(allocatorFiles, func(names []string) bool { return slices.Contains(names, module.Name()) }) {
			return nil
		}
	}
	triple := map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[runtime.GOARCH] + "-linux-gnu"
	dirs := append(filepath.SplitList(os.Getenv("LD_LIBRARY_PATH")), "/usr/local/lib", "/usr/lib/"+triple, "/usr/lib64", "/usr/lib")
	for _, names := range allocatorFiles {
		path := firstFile(dirs, names)
		if path == "" {
			continue
		}
		name, _, _ := strings.Cut(strings.TrimPrefix(filepath.Base(path), "lib"), ".")
		change := flags("-Wl,--push-state,--no-as-needed," + path + ",--pop-state")
		change.Message = "link with " + name + " as the allocator"
		if t.family == language.Rustc { // it names the C library before any flag of ours
			change = environment("LD_PRELOAD", path, "run with "+name+" as the allocator")
		}
		change.Group, change.Assumes = allocator, name+" is installed where the program runs"
		changes = append(changes, change)
	}
	return changes
}

func firstFile(dirs, names []string) string {
	for _, name := range names {
		for _, dir := range dirs {
			if _, err := os.Stat(filepath.Join(dir, name)); err == nil && filepath.IsAbs(dir) {
				return filepath.Join(dir, name)
			}
		}
	}
	return ""
}

// environment returns the change that adds to a variable of the program's that is a list.
func environment(name, value, message string) *Change {
	if before := os.Getenv(name); before != "" {
		value = before + ":" + value
	}
	return &Change{Key: name + "=" + value, Group: name, Summary: rewrite.Summary{Message: message}, Setting: Setting{RunEnv: []string{name + "=" + value}}}
}

// hugePages returns the change that has malloc ask for them, if the kernel waits to be asked.
func hugePages() *Change {
	mode, _ := os.ReadFile("/sys/kernel/mm/transparent_hugepage/enabled") // without it, there are none
	if !strings.Contains(string(mode), "[madvise]") || strings.Contains(os.Getenv("GLIBC_TUNABLES"), "hugetlb") {
		return nil
	}
	change := environment("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1", "have malloc use huge pages")
	change.Group = allocator
	return assuming(change, "the program runs with glibc 2.35 or later, and may take more memory")
}
