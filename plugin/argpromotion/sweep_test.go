package argpromotion_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/whyopt/whyopt/internal/testenv"
)

// sweepVariable gives the number of random programs for each LLVM version, and adds the workloads.
const sweepVariable = "WHYOPT_TEST_SWEEP"

// runawayLimit is the time after which a random program is taken not to end.
const runawayLimit = time.Second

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
	testenv.Run(t, r.dir, r.opt[0], "-passes=internalize,globaldce,function(sroa,early-cse)", "-internalize-public-api-list=main", "raw.bc", "-o", "before.bc")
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
			testenv.Run(t, r.dir, csmith, "--seed", fmt.Sprint(seed), "--max-funcs", "6", "--max-block-depth", "3", "--no-argc", "-o", "p.c")
			r.translate(t, "-I/usr/include/csmith", "p.c")
			ctx, cancel := context.WithTimeout(t.Context(), runawayLimit)
			want, err := exec.CommandContext(ctx, r.link(t, "before.bc")).Output()
			ranAway := ctx.Err() != nil
			if cancel(); ranAway {
				continue
			} else if err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
			count := r.promote(t)
			var got string
			if ran%4 == 0 {
				got = testenv.Run(t, r.dir, testenv.Tool(t, "lli-"+version), "-O0", "after.ll")
			} else {
				got = testenv.Run(t, r.dir, r.link(t, "after.ll"))
			}
			if got != string(want) {
				t.Errorf("seed %d: printed %q, want %q", seed, got, want)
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
