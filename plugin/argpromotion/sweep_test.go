package argpromotion_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/testenv"
)

// sweepVariable gives the number of random programs for each LLVM version, and adds the workloads.
const sweepVariable = "WHYOPT_TEST_SWEEP"

// limited runs a command for at most two seconds of CPU time, since some random programs never end.
var limited = []string{"sh", "-c", `ulimit -c 0; ulimit -t 2; "$@" || exit 1`, "sh"}

// shapes are csmith's options. By default its functions write so much that nothing can be promoted.
var shapes = []string{
	"--max-funcs 30 --max-block-size 1 --max-block-depth 1 --max-expr-complexity 6 --no-embedded-assigns --no-volatiles --no-volatile-pointers " +
		"--no-structs --no-unions --no-arrays --no-pre-incr-operator --no-post-incr-operator --no-pre-decr-operator --no-post-decr-operator",
	"--max-funcs 30 --max-block-size 2 --max-block-depth 1 --max-expr-complexity 4 --no-structs --no-unions",
}

// A trial promotes the arguments of programs in one folder.
type trial struct {
	dir, version, clang string
	opt                 []string
}

func newTrial(t *testing.T, version string) trial {
	return trial{t.TempDir(), version, testenv.Tool(t, "clang-"+version), opt(t, version)}
}

// translate makes before.bc, which is simplified only as far as the pass needs to find work.
func (r trial) translate(t *testing.T, arguments ...string) {
	testenv.Run(t, r.dir, with([]string{r.clang, "-w", "-O1", "-Xclang", "-disable-llvm-passes", "-emit-llvm", "-c", "-o", "raw.bc"}, arguments...)...)
	testenv.Run(t, r.dir, r.opt[0], "-passes=internalize,globaldce,function(sroa,early-cse<memssa>,simplifycfg,adce),cgscc(function-attrs)",
		"-internalize-public-api-list=main", "raw.bc", "-o", "before.bc")
}

// promote makes after.ll, and returns the number of promotions.
func (r trial) promote(t *testing.T) (count int) {
	testenv.Run(t, r.dir, with(r.opt, "-passes=go-argpromotion", "before.bc", "-o", "after.ll", "-S")...)
	for _, record := range recordsOf(t, filepath.Join(r.dir, "after.ll")) {
		if record.Name == "whyopt/ArgumentPromoted" {
			count++
		}
	}
	return count
}

func (r trial) link(t *testing.T, module string, libraries ...string) string {
	testenv.Run(t, r.dir, with([]string{r.clang, "-w", module, "-o", module + ".exe"}, libraries...)...)
	return filepath.Join(r.dir, module+".exe")
}

func TestRandomProgramsKeepTheirOutput(t *testing.T) {
	programs := 4
	if count, err := strconv.Atoi(os.Getenv(sweepVariable)); err == nil {
		programs = count
	}
	testenv.EachLLVM(t, func(t *testing.T, version string) {
		r, csmith := newTrial(t, version), testenv.Tool(t, "csmith")
		promotions, changed := 0, 0
		for seed, ran := 1, 0; ran < programs; seed++ {
			testenv.Run(t, r.dir, with([]string{csmith, "--seed", fmt.Sprint(seed), "--no-argc", "-o", "p.c"}, strings.Fields(shapes[seed%len(shapes)])...)...)
			r.translate(t, "-I/usr/include/csmith", "p.c")
			command := func(module string) []string {
				if seed%4 < 2 {
					return []string{testenv.Tool(t, "lli-"+version), "-O0", module}
				}
				return []string{r.link(t, module)}
			}
			want := testenv.Try(t, r.dir, with(limited, command("before.bc")...)...)
			if want.Status != 0 {
				if seed > 2*programs+10 {
					t.Fatalf("most programs fail before the pass: %+v", want)
				}
				continue
			}
			count := r.promote(t)
			if got := testenv.Try(t, r.dir, with(limited, command("after.ll")...)...); got != want {
				t.Errorf("seed %d: got %+v, want %+v", seed, got, want)
			}
			ran, promotions, changed = ran+1, promotions+count, changed+min(count, 1)
			if ran%25 == 0 || ran == programs {
				t.Logf("%d promotions, in %d of %d programs", promotions, changed, ran)
			}
		}
		if promotions == 0 && programs >= 50 {
			t.Error("the pass never fired")
		}
	})
}

func TestWorkloadsKeepTheirOutput(t *testing.T) {
	if os.Getenv(sweepVariable) == "" {
		t.Skip("set " + sweepVariable + " to run")
	}
	testenv.EachLLVM(t, func(t *testing.T, version string) {
		for _, name := range []string{"image.c", "json.cpp"} {
			r := newTrial(t, version)
			r.translate(t, testenv.Path(t, "testdata", "workloads", name))
			count := r.promote(t)
			t.Logf("%s: %d promotions", name, count)
			want := testenv.Run(t, r.dir, r.link(t, "before.bc", "-lm", "-lstdc++"))
			if got := testenv.Run(t, r.dir, r.link(t, "after.ll", "-lm", "-lstdc++")); got != want || count == 0 {
				t.Errorf("%s: after %d promotions it printed %q, want %q", name, count, got, want)
			}
		}
	})
}
