package input

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/format/archive"
	"github.com/whyopt/whyopt/internal/format/bitstream"
	"github.com/whyopt/whyopt/internal/format/formattest"
	"github.com/whyopt/whyopt/internal/format/jsonl"
	"github.com/whyopt/whyopt/internal/format/llvmir"
	"github.com/whyopt/whyopt/internal/testenv"
	"github.com/whyopt/whyopt/remark"
)

func read(t testing.TB, paths ...string) (records []*remark.Record, warnings []string) {
	t.Helper()
	records, err := ReadAll(paths, Options{Warn: func(w Warning) { warnings = append(warnings, w.String()) }})
	if err != nil {
		t.Fatal(err)
	}
	return records, warnings
}

func readClean(t testing.TB, paths ...string) []*remark.Record {
	t.Helper()
	records, warnings := read(t, paths...)
	if len(warnings) > 0 {
		t.Fatalf("warnings: %q", warnings)
	}
	return records
}

func refused(t *testing.T, path, says string) {
	t.Helper()
	if _, err := ReadAll([]string{path}, Options{}); err == nil || !strings.Contains(err.Error(), says) || !strings.Contains(err.Error(), path) {
		t.Errorf("got %v, want an error that names the file and says %q", err, says)
	}
}

func zipped(data []byte) []byte {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	writer.Write(data)
	writer.Close()
	return packed.Bytes()
}

func TestShapesThatHaveBrokenOtherReaders(t *testing.T) {
	dir, total := t.TempDir(), 0
	for _, row := range strings.Split(strings.TrimSpace(string(formattest.Contents(t, testenv.Path(t, "testdata", "inputs", "expected.tsv")))), "\n")[1:] {
		var name string
		var count, warns int
		if _, err := fmt.Sscan(row, &name, &count, &warns); err != nil {
			t.Fatal(err)
		}
		// No file of a Go module may end in a dot.
		content := formattest.Contents(t, testenv.Path(t, "testdata", "inputs", strings.TrimSuffix(name, ".")))
		if records, warnings := read(t, testenv.WriteFile(t, dir, name, string(content))); len(records) != count || len(warnings) != warns {
			t.Errorf("%d records and %q, want %s", len(records), warnings, row)
		}
		total += count
	}
	records, warnings := read(t, dir)
	if len(records) != total || len(warnings) != 1 || !strings.Contains(warnings[0], "two-writers.opt.yaml:12: ") {
		t.Errorf("the folder gives %d records and %q, want %d", len(records), warnings, total)
	}
	if !slices.ContainsFunc(records, func(r *remark.Record) bool { return r.Args[0].Value == "odd name" }) {
		t.Error("no callee is `odd name`")
	}
}

func TestPublicFiles(t *testing.T) {
	paths, _ := filepath.Glob(testenv.Path(t, "..", "shared", "remark-files", "*", "*.yaml"))
	if len(paths) == 0 {
		t.Skip("the public remark files are not beside the checkout")
	}
	for _, path := range paths {
		text := "\n" + string(formattest.Contents(t, path))
		documents, sound := strings.Count(text, "\n--- !"), strings.Count(text, "\nPass:")
		if records, warnings := read(t, path); len(records) != sound || len(warnings) != documents-sound {
			t.Errorf("%s: %d records and %q, want %d of %d", path, len(records), warnings, sound, documents)
		}
	}
}

// sampleFiles returns a real file of each format.
func sampleFiles(t *testing.T) map[Format][]byte {
	dir := formattest.Compile(t, "clang++-22")
	records := readClean(t, filepath.Join(dir, "a.opt.yaml"))
	testenv.WriteFile(t, dir, "p.go", "package p\nfunc At(s []int, i int) int { return s[i] }\n")
	testenv.WriteFile(t, dir, "g.c", "static int g(int x) { return x + 1; } int f(int x) { return g(x); }")
	testenv.Run(t, dir, testenv.Tool(t, "go"), "tool", "compile", "-p", "p", "-json=0,"+dir, "p.go")
	testenv.Run(t, dir, testenv.Tool(t, "gcc"), "-O2", "-c", "-fsave-optimization-record", "g.c")
	return map[Format][]byte{
		YAML:      formattest.Contents(t, dir, "a.opt.yaml"),
		GoLog:     formattest.Contents(t, dir, "p", "p.json"),
		GCC:       []byte(testenv.Run(t, dir, "gzip", "-dc", "g.c.opt-record.json.gz")),
		JSONL:     formattest.Write(t, func(out io.Writer) *jsonl.Writer { return jsonl.NewWriter(out, catalog.Builtin()) }, records),
		Bitstream: formattest.Write(t, func(out io.Writer) *bitstream.Writer { return bitstream.NewWriter(out, bitstream.TableLast) }, records),
	}
}

func TestEveryWayOfSavingReadsAlike(t *testing.T) {
	packer, _ := zstd.NewWriter(nil)
	for format, plain := range sampleFiles(t) {
		t.Run(string(format), func(t *testing.T) {
			dir := t.TempDir()
			want := readClean(t, testenv.WriteFile(t, dir, "plain", string(plain)))
			if files, _ := Find([]string{dir}); len(want) == 0 || files[0].Format != format {
				t.Fatalf("%d records in %v", len(want), files)
			}
			saved := map[string][]byte{"gzip": zipped(plain), "zstd": packer.EncodeAll(plain, nil)}
			if format != Bitstream {
				saved["bom"] = append([]byte("\uFEFF"), bytes.ReplaceAll(plain, []byte("\n"), []byte("\r\n"))...)
				saved["utf16"], _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(plain)
			}
			for name, data := range saved {
				formattest.Same(t, want, readClean(t, testenv.WriteFile(t, dir, name, string(data))))
			}
			pipe := filepath.Join(dir, "pipe")
			if err := syscall.Mkfifo(pipe, 0o600); err != nil {
				t.Fatal(err)
			}
			go os.WriteFile(pipe, saved["gzip"], 0)
			piped := readClean(t, pipe)
			if formattest.Same(t, want, piped); piped[0].ID != want[0].ID {
				t.Errorf("ID %v became %v", want[0].ID, piped[0].ID)
			}
		})
	}
}

func TestBitstreamsAsCompilersWriteThem(t *testing.T) {
	testenv.EachLLVM(t, func(t *testing.T, version string) {
		const apple = "--target=arm64-apple-macos"
		want := readClean(t, formattest.Compile(t, "clang++-"+version, apple))
		dir := formattest.Compile(t, "clang++-"+version, apple, "-fsave-optimization-record=bitstream")
		for _, path := range []string{dir, filepath.Join(dir, "a.opt.bitstream"), filepath.Join(dir, "a.o")} {
			formattest.Same(t, want, readClean(t, path))
		}
		if os.Remove(filepath.Join(dir, "a.o")); version == "19" {
			refused(t, filepath.Join(dir, "a.opt.bitstream"), "no table of strings")
		}
	})
}

func TestRustc(t *testing.T) {
	dir := t.TempDir()
	testenv.WriteFile(t, dir, "a.rs", "pub fn sum(v: &[f32]) -> f32 { v.iter().sum() }\n#[no_mangle] pub fn first(v: &[f32]) -> f32 { sum(v) }")
	testenv.Run(t, dir, "env", "RUSTC_BOOTSTRAP=1", testenv.Tool(t, "rustc"), "-O", "-Cdebuginfo=1", "--crate-type=lib", "-Cremark=all", "-Zremark-dir=out", "a.rs")
	paths, _ := filepath.Glob(filepath.Join(dir, "out", "*"))
	want := 0
	for _, path := range paths {
		want += bytes.Count(formattest.Contents(t, path), []byte("--- !"))
	}
	if records := readClean(t, filepath.Join(dir, "out")); len(records) != want || want == 0 {
		t.Errorf("%d records, want %d", len(records), want)
	}
}

const document = "--- !Passed\nPass: p\nName: N\nFunction: f\n...\n"

func TestAFolderLosesNothingInSilence(t *testing.T) {
	dir := t.TempDir()
	long := zipped([]byte(strings.Repeat(document, 50_000)))
	for name, content := range map[string]string{
		"a/first": document, "a/twin": document, "notes.txt": "hello", "ci.yaml": "---\nname: x\n", ".git/old": document,
		"cut.opt.yaml.gz": string(long[:len(long)/2]), "garbled.opt.yaml": "\x00\x01\x02",
	} {
		testenv.WriteFile(t, dir, name, content)
	}
	records, warnings := read(t, dir, filepath.Join(dir, "a", "first"))
	joined := strings.Join(warnings, "\n")
	if !strings.Contains(joined, "cut.opt.yaml.gz: the rest of the file is lost") || !strings.Contains(joined, "garbled.opt.yaml: skipped the file") {
		t.Errorf("warnings:\n%s", joined)
	}
	if len(records) < 10_000 || records[0].ID == records[1].ID || records[2].ID.Index != 1 || records[3].ID.Index != 2 {
		t.Errorf("%d records, the first with the IDs %v and %v", len(records), records[0].ID, records[1].ID)
	}
}

func TestRefusalsNameTheirCause(t *testing.T) {
	dir := t.TempDir()
	for content, says := range map[string]string{
		"int main() {}":                   "not a binary",
		"\xfd7zXZ\x00":                    "unpack it first",
		"\x1f\x8b":                        "gzip",
		"!<arch>\nxx":                     "archive is damaged",
		"\x00asm\x01\x00\x00\x00\x00\x7f": "module is damaged",
		"--- !Passed\nPass: 0\nName: 1\n": "yaml-strtab",
	} {
		refused(t, testenv.WriteFile(t, dir, "file", content), says)
	}
	refused(t, filepath.Join(dir, "absent"), "no such file")
	refused(t, t.TempDir(), "no remark files")
}

func TestDecompressionHasALimit(t *testing.T) {
	packer, _ := zstd.NewWriter(nil)
	blanks := packer.EncodeAll(bytes.Repeat([]byte(" "), 4<<20), nil)
	bomb := slices.Concat(packer.EncodeAll([]byte(document), nil), bytes.Repeat(blanks, 10_000))
	if _, err := ReadAll([]string{testenv.WriteFile(t, t.TempDir(), "bomb", string(bomb))}, Options{}); !errors.Is(err, errTooLarge) {
		t.Errorf("got %v", err)
	}
}

// FuzzContent covers the choice of a format, and the containers that no other package parses.
func FuzzContent(f *testing.F) {
	f.Add([]byte(document))
	f.Add([]byte("define void @f() {\n  ret void, !remark !0, !dbg !2\n}\n!0 = !{!1}\n!1 = !{!\"my/kind\", !\"passed\", !\"%{n}\", i32 4}\n" +
		"!2 = !DILocation(line: 1, scope: !3, inlinedAt: !2)\n!3 = !DISubprogram(file: !4)\n!4 = !DIFile(filename: \"a.c\")\n"))
	f.Add(zipped([]byte(document)))
	f.Add([]byte("\x00asm\x01\x00\x00\x00\x00\x0f\x0d.debug_whyopt\x00"))
	f.Add(fmt.Appendf(nil, "!<arch>\n%-48s%-10d`\nlong.o/\n%-48s%-10d`\n\x00asm%-48s%-10d`\na.o\x00", "//", 8, "/0", 4, "#1/4", 4))
	f.Fuzz(func(t *testing.T, data []byte) {
		c, err := openContent(bytes.NewReader(data))
		if err != nil {
			return
		}
		defer c.release()
		formattest.InProportion(t, len(data), func() {
			whole := io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
			switch format, _ := c.format(); format {
			case Wasm:
				_, _ = wasmRecords(whole)
			case IR:
				if llvmir.IsBitcode(data) { // which is for llvm-dis to parse
					return
				}
				if all, err := irRecords(whole); err == nil {
					for range all {
					}
				}
			case Archive:
				for m, err := range archive.Members(whole, "") {
					if err != nil || bytes.HasPrefix(data, []byte("!<thin>")) { // whose members are other files
						continue
					}
					if content, _, err := m.Open(); err == nil {
						_, _ = moduleRecords(content)
					}
				}
			}
		})
	})
}
