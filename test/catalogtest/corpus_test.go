package catalogtest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/testenv"
)

// sweep holds the ways in which WHYOPT_TEST_CORPUS=full compiles every source.
var sweep = []string{
	"-O0", "-O1", "-O2", "-O3 -march=x86-64-v4 -ffast-math", "-Os",
	"-O2 -flto=thin", "-O2 -flto=full -fwhole-program-vtables -fvisibility=protected",
	"-O1 -g -fsanitize=address,undefined",
	"-O2 -g -ftrivial-auto-var-init=pattern -fstack-protector-strong -fopenmp -DEIGEN_DONT_PARALLELIZE",
	"-O0 --target=aarch64-linux-gnu", "-Oz --target=aarch64-linux-gnu", "-O3 --target=aarch64-linux-gnu -mcpu=neoverse-v2",
	"-O1 --target=aarch64-linux-gnu -fglobal-isel -fsanitize=hwaddress",
	"-O3 -fprofile-use",
}

// A sample is a source of the corpus, and the one way in which it is always compiled.
type sample struct {
	path, flags string
	runs        bool
}

func corpus(t *testing.T, programs int) []sample {
	file := func(folder, name string) string { return testenv.Path(t, "testdata", folder, name) }
	samples := []sample{
		{file("corpus", "stb.c"), "-Oz --target=aarch64-linux-gnu", false},
		{file("corpus", "xxhash.c"), "-O3 -flto=thin", false},
		{file("corpus", "fmt.cpp"), "-O0", false},
		{file("corpus", "eigen.cpp"), "-O3 -march=x86-64-v3", false},
		{file("workloads", "json.cpp"), "-O1", true},
		{file("workloads", "image.c"), "-O2", true},
	}
	dir := t.TempDir()
	for seed := range programs {
		program := testenv.Run(t, dir, testenv.Tool(t, "csmith"), "--seed", fmt.Sprint(seed+1))
		samples = append(samples, sample{testenv.WriteFile(t, dir, fmt.Sprintf("csmith%d.c", seed+1), program), "-O3", false})
	}
	return samples
}

func TestRealCodeIsDeclared(t *testing.T) {
	t.Parallel()
	full, programs := os.Getenv("WHYOPT_TEST_CORPUS") == "full", 2
	if full {
		programs = 8
	}
	samples, c := corpus(t, programs), newCensus()
	testenv.EachLLVM(t, func(t *testing.T, version string) {
		for _, s := range samples {
			ways := []string{s.flags}
			if full {
				ways = sweep
			}
			for _, flags := range ways {
				if s.runs || !strings.Contains(flags, "-fprofile-use") {
					t.Run(filepath.Base(s.path)+" "+flags, func(t *testing.T) {
						c.read(t, version, compile(t, version, s.path, strings.Fields(flags)))
					})
				}
			}
		}
	})
	c.log(t)
}

// compile returns a folder with the remarks of a source.
func compile(t *testing.T, version, source string, flags []string) string {
	dir, driver := t.TempDir(), "clang-"
	if filepath.Ext(source) == ".cpp" {
		driver = "clang++-"
	}
	clang := []string{testenv.Tool(t, driver+version), "-w", "-gline-tables-only", "-I/usr/include/eigen3", "-I/usr/include/csmith", source}
	if slices.Contains(flags, "-fprofile-use") {
		testenv.Run(t, dir, slices.Concat(clang, []string{"-O2", "-fprofile-generate=raw", "-lm", "-o", "train"})...)
		testenv.Run(t, dir, "./train")
		testenv.Run(t, dir, testenv.Tool(t, "llvm-profdata-"+version), "merge", "raw", "-o", "default.profdata")
	}
	remarks := t.TempDir()
	command := slices.Concat(clang, flags, []string{"-foptimization-record-file=" + remarks + "/x.opt.yaml", "-o", "out"})
	if slices.ContainsFunc(flags, func(flag string) bool { return strings.HasPrefix(flag, "-flto") }) {
		command = append(command, "-shared", "-fPIC", "-fuse-ld=lld-"+version)
	} else {
		command = append(command, "-c")
	}
	testenv.Run(t, dir, command...)
	return remarks
}
