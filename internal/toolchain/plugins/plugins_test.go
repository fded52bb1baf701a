package plugins

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/whyopt/whyopt"
	"github.com/whyopt/whyopt/internal/testenv"
)

// The go command is the oracle: it lists what the plugin is built from in the checkout.
func TestEmbeddedSourcesCoverThePlugin(t *testing.T) {
	set, err := neededSources(whyopt.PluginSources())
	if err != nil {
		t.Fatal(err)
	}
	format := "{{if not .Standard}}"
	for _, kind := range []string{"Go", "Cgo", "C", "CXX", "H", "Embed"} {
		format += "{{range ." + kind + "Files}}{{$.ImportPath}}/{{.}} {{end}}"
	}
	listed := strings.Fields(testenv.Run(t, testenv.Path(t), "env", "CGO_ENABLED=1", "go", "list", "-deps", "-tags="+buildTag, "-f", format+"{{end}}", "./plugin"))
	if len(listed) == 0 {
		t.Fatal("go list names no files")
	}
	for _, file := range listed {
		if _, ok := set[strings.TrimPrefix(file, module+"/")]; !ok {
			t.Errorf("the plugin needs %s, which sources.go does not embed", file)
		}
	}
}

func TestOnlyWhatIsBuiltIsHashed(t *testing.T) {
	tree := fstest.MapFS{}
	for name, text := range map[string]string{
		"plugin/main.go": "package main\nimport _ \"" + module + "/used\"", "plugin/main_test.go": "package main",
		"plugin/old.go": "//go:build !llvm\npackage main", "plugin/testdata/x.h": "", "plugin/include/x.h": "",
		"used/a.go": "package used\nimport _ \"embed\"\n//go:embed data\nvar s string", "used/data/x": "", "used/notes.td": "",
		"unused/a.go": "package unused",
	} {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	set, err := neededSources(tree)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(strings.Fields("go.mod plugin/include/x.h plugin/main.go used/a.go used/data/x"), slices.Sorted(maps.Keys(set))); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	before := set.hash()
	if set["used/data/x"] = []byte("changed"); set.hash() == before {
		t.Error("the hash ignores content")
	}
}

// withGo puts a go command on PATH that runs the shell code, and returns a request for an empty
// cache and a count of that command's runs.
func withGo(t *testing.T, code string) (Request, func() int) {
	dir := t.TempDir()
	if err := os.Chmod(testenv.WriteFile(t, dir, "go", "#!/bin/sh\necho >>"+dir+"/runs\n"+code+"\n"), 0o777); err != nil {
		t.Fatal(err)
	}
	testenv.WriteFile(t, dir, "include/llvm/Config/llvm-config.h", "#define LLVM_VERSION_MAJOR "+strconv.Itoa(whyopt.LLVMVersions()[0])+"\n")
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	t.Setenv("WHYOPT_CACHE", filepath.Join(dir, "cache"))
	return Request{Major: whyopt.LLVMVersions()[0], Prefix: dir, Progress: func(string) {}}, func() int {
		runs, _ := os.ReadFile(dir + "/runs")
		return len(runs)
	}
}

func TestHeadersAreFoundInEachLayout(t *testing.T) {
	const version = "#define LLVM_VERSION_MAJOR 99\n"
	for name, files := range map[string]map[string]string{
		"beside the compiler": {"llvm/include/llvm/Config/llvm-config.h": version},
		"as on Fedora": {
			"llvm/include/llvm/Config/llvm-config.h":    `#include "llvm-config-64.h"`,
			"llvm/include/llvm/Config/llvm-config-64.h": version,
		},
		"by llvm-config": {
			"llvm/include/llvm/Config/llvm-config.h": "#define LLVM_VERSION_MAJOR 9\n",
			"far/include/llvm/Config/llvm-config.h":  version,
			"path/llvm-config":                       "#!/bin/sh\necho ${0%/*/*}/far/include",
		},
	} {
		dir := t.TempDir()
		for file, text := range files {
			if err := os.Chmod(testenv.WriteFile(t, dir, file, text), 0o777); err != nil {
				t.Fatal(err)
			}
		}
		t.Setenv("PATH", dir+"/path")
		if folder, err := (Request{Major: 99, Prefix: dir + "/llvm"}).headers(); err != nil || !strings.HasPrefix(folder, dir) || !declaresVersion(folder, "99") {
			t.Errorf("%s: got %q, %v", name, folder, err)
		}
	}
}

func TestMissingHeadersAreNamedAsTheCompilerWasInstalled(t *testing.T) {
	for marker, want := range map[string]string{"conda-meta/history": "install llvmdev=99", "bin/clang": "LLVM 99's development files"} {
		dir := t.TempDir()
		testenv.WriteFile(t, dir, marker, "")
		if _, err := (Request{Major: 99, Prefix: dir}).headers(); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "-dev") {
			t.Errorf("with %s: %v", marker, err)
		}
	}
}

func TestANewerLLVMTriesTheSources(t *testing.T) {
	request, _ := withGo(t, "touch whyopt.so")
	testenv.WriteFile(t, request.Prefix, "include/llvm/Config/llvm-config.h", "#define LLVM_VERSION_MAJOR 99\n")
	for major, builds := range map[int]bool{99: true, 17: false} {
		request.Major = major
		if path, err := request.Path(); (err == nil) != builds {
			t.Errorf("LLVM %d: got %q, %v", major, path, err)
		}
	}
}

func TestParallelFirstUseBuildsOnce(t *testing.T) {
	request, runs := withGo(t, "printf half >whyopt.so; sleep 0.2; printf ' and half' >>whyopt.so")
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			path, err := request.Path()
			if content, _ := os.ReadFile(path); err != nil || string(content) != "half and half" {
				t.Errorf("got %q, %v", content, err)
			}
		})
	}
	group.Wait()
	if runs() != 1 {
		t.Errorf("built %d times", runs())
	}
}

func TestFailedBuildIsRetriedOnlyOnRequest(t *testing.T) {
	request, runs := withGo(t, "exit 1")
	for _, step := range []struct {
		retry bool
		runs  int
	}{{false, 1}, {false, 1}, {true, 2}} {
		request.Retry = step.retry
		if _, err := request.Path(); err == nil || !strings.Contains(err.Error(), "failed.log") || runs() != step.runs {
			t.Errorf("%+v: %v after %d builds", step, err, runs())
		}
	}
}
