// Package formattest holds what the tests of all formats share.
package formattest

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/whyopt/whyopt/internal/format"
	"github.com/whyopt/whyopt/internal/testenv"
	"github.com/whyopt/whyopt/remark"
)

// T is what testing.T and rapid.T have in common.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
}

// A Result is all that a reader gave.
type Result struct {
	Records  []*remark.Record
	Problems []format.Problem
	Err      error
}

// Read reads data with the reader that open makes.
func Read[R format.Reader](open func(io.Reader, format.Options) R, data []byte) (result Result) {
	reader := open(bytes.NewReader(data), format.Options{Unit: 1, Warn: func(p format.Problem) { result.Problems = append(result.Problems, p) }})
	for reader.Scan() {
		result.Records = append(result.Records, reader.Record().Clone())
	}
	result.Err = reader.Err()
	return result
}

// Clean returns the records of a file that must have had no flaw.
func (r Result) Clean(t T) []*remark.Record {
	t.Helper()
	if r.Err != nil || len(r.Problems) > 0 {
		t.Fatalf("reading a sound file: %v, %v", r.Err, r.Problems)
	}
	return r.Records
}

// Write returns the file that the writer makes of the records.
func Write[W format.Writer](t T, open func(io.Writer) W, records []*remark.Record) []byte {
	t.Helper()
	var file bytes.Buffer
	writer := open(&file)
	for _, record := range records {
		if err := writer.Write(record); err != nil {
			t.Fatalf("writing: %v", err)
		}
	}
	if err := writer.Close(); err != nil {
		t.Fatalf("closing: %v", err)
	}
	return file.Bytes()
}

// Same fails the test unless the records agree in all but their own IDs.
func Same(t T, want, got []*remark.Record) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.IgnoreFields(remark.Record{}, "ID")); diff != "" {
		t.Fatalf("records differ (-want +got):\n%.4000s", diff)
	}
}

// InProportion fails the test if read allocates more than a fixed start and a multiple of the size
// of its input.
func InProportion(t T, size int, read func()) {
	t.Helper()
	const start, perByte = 32 << 20, 2000
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	read()
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > uint64(start+perByte*size) {
		t.Fatalf("%d bytes of input took %d of memory", size, allocated)
	}
}

// Fuzz checks that a reader ends without an error on any bytes, in proportionate memory, and accounts
// for each record that it loses with a message.
func Fuzz[R format.Reader](f *testing.F, open func(io.Reader, format.Options) R) {
	f.Fuzz(func(t *testing.T, data []byte) {
		var result Result
		InProportion(t, len(data), func() { result = Read(open, data) })
		if result.Err != nil {
			t.Fatalf("damage ended the scan: %v", result.Err)
		}
		for _, record := range result.Records {
			if record.ID.IsZero() || len(record.Message()) > 2*format.MaxRecordBytes {
				t.Fatalf("record %v has no ID, or a message past the limit", record.ID)
			}
		}
		for _, problem := range result.Problems {
			if problem.Message == "" || problem.Line < 0 || problem.Line > len(data) {
				t.Fatalf("problem %+v in %d bytes", problem, len(data))
			}
		}
	})
}

// Source is a C++ program that makes most passes speak, of names that need quoting and wrapping.
const Source = `
template <class A, class B> struct Pair { A first; B second; A operator*() const { return first * second; } };
namespace deep::space { template <class T> inline float sum(const T *v, int n) { float s = 0; for (int i = 0; i < n; i++) s += *v[i]; return s; } }
extern "C" int puts(const char *);
__attribute__((noinline)) void größe(char *out, const int *in, int *n) { for (int i = 0; i < *n; i++) out[i] = in[i]; }
__attribute__((noinline)) void scale(int *__restrict a, const int *b) { for (int i = 0; i < 4096; i++) a[i] = 3 * b[i]; }
Pair<float, int> pairs[100];
int numbers[4096], others[4096];
char bytes[4096];
int main(int count, char **) {
  größe(bytes, numbers, &count);
  scale(numbers, others);
  if (deep::space::sum(pairs, count) > 1) puts("large");
}
`

// Compile compiles Source into a.o in a new folder, with remarks, and returns the folder.
func Compile(t testing.TB, compiler string, flags ...string) string {
	t.Helper()
	dir := t.TempDir()
	source := filepath.Join("a folder, with a name so long that the location of a remark is wrapped", "it's.cpp")
	testenv.WriteFile(t, dir, source, Source)
	command := []string{testenv.Tool(t, compiler), "-std=c++17", "-O3", "-g", "-fsave-optimization-record", "-c", "-o", "a.o", source}
	testenv.Run(t, dir, append(command, flags...)...)
	return dir
}

// Contents returns the bytes of a file.
func Contents(t testing.TB, elements ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(elements...))
	if err != nil {
		t.Fatal(err)
	}
	return data
}
