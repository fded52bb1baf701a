package export_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/format/formattest"
	"github.com/whyopt/whyopt/internal/format/input"
	"github.com/whyopt/whyopt/internal/testenv"
	"github.com/whyopt/whyopt/remark"
)

func run(t *testing.T, dir, args string) string {
	t.Helper()
	return testenv.Run(t, dir, append([]string{testenv.Whyopt(t)}, strings.Fields(args)...)...)
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v: %.300s", err, text)
	}
	return value
}

// profiled returns a folder with app, built from "two sites.c", its profile and its report.
func profiled(t *testing.T) (string, result.Report) {
	dir := t.TempDir()
	testenv.WriteFile(t, dir, "two sites.c", string(formattest.Contents(t, testenv.Path(t, "testdata", "slow", "two_sites.c"))))
	testenv.Run(t, dir, testenv.Whyopt(t), "build", testenv.Tool(t, "clang-22"), "-O2", "-o", "app", "two sites.c")
	run(t, dir, "profile -- ./app")
	return dir, decode[result.Report](t, run(t, dir, "report app -p whyopt.pprof --json"))
}

// hostile is a remark whose every text needs escaping somewhere.
const hostile = "--- !Missed\nPass: p\nName: 'a\"b'\nDebugLoc: { File: 'C:\\a b\\#?%\xe9.c', Line: 1, Column: 0 }\nFunction: '<f\xff>'\nArgs:\n  - String: '{0} [x](http://y) \xff'\n...\n"

func TestLLVMsToolsAcceptWhatWeWrite(t *testing.T) {
	dir, _ := profiled(t)
	testenv.Run(t, dir, testenv.Tool(t, "gcc"), "-O2", "-c", "-fsave-optimization-record", "-o", "gcc.o", "two sites.c")
	read := func(t *testing.T, names string) []*remark.Record {
		var paths []string
		for _, name := range strings.Fields(names) {
			paths = append(paths, filepath.Join(dir, name))
		}
		records, err := input.ReadAll(paths, input.Options{Warn: func(w input.Warning) { t.Error(w) }})
		if err != nil {
			t.Fatal(err)
		}
		return records
	}
	want := read(t, "app gcc.c.opt-record.json.gz")
	run(t, dir, "convert app --to jsonl -o app.jsonl.zst")
	run(t, dir, "convert app.jsonl.zst gcc.c.opt-record.json.gz --to yaml -o all.opt.yaml")
	formattest.Same(t, want, read(t, "all.opt.yaml"))
	testenv.EachLLVM(t, func(t *testing.T, version string) {
		remarkutil := testenv.Tool(t, "llvm-remarkutil-"+version)
		testenv.Run(t, dir, remarkutil, "yaml2bitstream", "all.opt.yaml", "-o", "theirs")
		if got := read(t, "theirs"); len(got) != len(want) {
			t.Errorf("llvm-remarkutil passes on %d records of %d", len(got), len(want))
		}
		run(t, dir, "convert all.opt.yaml --to bitstream -o ours --llvm "+version)
		formattest.Same(t, want, read(t, "ours"))
		testenv.WriteFile(t, dir, "back.yaml", testenv.Run(t, dir, remarkutil, "bitstream2yaml", "ours"))
		if got := read(t, "back.yaml"); len(got) != len(want) {
			t.Errorf("llvm-remarkutil reads %d records of %d", len(got), len(want))
		}
		testenv.Run(t, dir, testenv.Tool(t, "/usr/bin/python3"), testenv.Tool(t, "/usr/lib/llvm-"+version+"/share/opt-viewer/opt-viewer.py"), "-j1", "-o", version, "all.opt.yaml")
		if page := formattest.Contents(t, dir, version, "two sites.c.html"); !bytes.Contains(page, []byte("vectorized")) {
			t.Error("opt-viewer's page lacks the remarks")
		}
	})
}

func TestAFailedConversionLeavesFilesAsTheyWere(t *testing.T) {
	dir := t.TempDir()
	text := strings.Replace(hostile, "Pass: p", `Pass: "\0"`, 1)
	testenv.WriteFile(t, dir, "in/a.yaml", text)
	testenv.WriteFile(t, dir, "old", "precious")
	for args, says := range map[string]string{
		"in --to yaml -o in/a.yaml":                   "one of the inputs",
		"in --to sarif -o in/a.yaml":                  "one of the inputs",
		"in --to bitstream -o old":                    "null character",
		"in --to parquet -o old":                      "folder",
		"in --to parquet -o new --build-id ../escape": "build id",
		"in --to yaml --profile old":                  "no place for samples",
		"in --to xml":                                 "use one of",
	} {
		result := testenv.Try(t, dir, append([]string{testenv.Whyopt(t), "convert"}, strings.Fields(args)...)...)
		if result.Status != 2 || !strings.Contains(result.Stderr, says) {
			t.Errorf("convert %s: %+v", args, result)
		}
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 2 || string(formattest.Contents(t, dir, "old")) != "precious" || string(formattest.Contents(t, dir, "in", "a.yaml")) != text {
		t.Errorf("the folder has changed: %v", entries)
	}
}
