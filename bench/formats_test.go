package bench

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"

	"github.com/whyopt/whyopt/internal/testenv"
)

const megabyte = 1e6

// workloadRemarks returns clang's YAML for the C and the C++ workload.
func workloadRemarks(b *testing.B, dir string) (text []byte) {
	for _, name := range []string{"image.c", "json.cpp"} {
		testenv.Run(b, dir, testenv.Tool(b, "clang-22"), "-O2", "-gline-tables-only", "-fsave-optimization-record", "-c", "-o", "unit.o",
			testenv.Path(b, "testdata", "workloads", name))
		unit, err := os.ReadFile(filepath.Join(dir, "unit.opt.yaml"))
		if err != nil {
			b.Fatal(err)
		}
		text = append(text, unit...)
	}
	return text
}

// writeBuild writes copies of the YAML until the file has that many records. Each copy has functions of
// its own, as in a real build. It returns the file's size.
func writeBuild(b *testing.B, path string, text []byte, records int) (size int) {
	file, err := os.Create(path)
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	documents := bytes.SplitAfter(text, []byte("\n...\n"))
	documents = documents[:len(documents)-1]
	for copied := 0; records > 0; copied++ {
		n := min(records, len(documents))
		var renames []string
		for _, key := range []string{"Function:        ", "Caller:          ", "Callee:          "} {
			renames = append(renames, key+"'", key+"'", key+`"`, key+`"`, key, fmt.Sprintf("%su%d", key, copied))
		}
		written, err := file.WriteString(strings.NewReplacer(renames...).Replace(string(bytes.Join(documents[:n], nil))))
		if err != nil {
			b.Fatal(err)
		}
		size, records = size+written, records-n
	}
	return size
}

func countByKind(b *testing.B, file string) []string {
	return []string{testenv.Whyopt(b), "list", "--count-by", "kind", file}
}

// BenchmarkReadLLVM compares counting with llvm-remarkutil's, and follows it up to 10 million records.
// It needs 8 GB of disk.
func BenchmarkReadLLVM(b *testing.B) {
	dir, whyopt, remarkutil := b.TempDir(), testenv.Whyopt(b), testenv.Tool(b, "llvm-remarkutil-22")
	text := workloadRemarks(b, dir)
	size := writeBuild(b, filepath.Join(dir, "1m.yaml"), text, 1_000_000)
	testenv.Run(b, dir, remarkutil, "yaml2bitstream", "1m.yaml", "-o", "1m.bitstream")
	var million cost
	for _, peer := range []struct {
		format string
		rounds int
		target float64
	}{{"bitstream", 7, 1.5}, {"yaml", 3, 8}} {
		file := "1m." + peer.format
		costs := compare(b, dir, peer.rounds, countByKind(b, file), []string{remarkutil, "count", "--parser=" + peer.format, file})
		atLeast("count "+peer.format+": llvm-remarkutil / whyopt, wall time", ratio(costs[1].wall, costs[0].wall), peer.target)
		figure("count "+peer.format+": llvm-remarkutil / whyopt, CPU time", ratio(costs[1].cpu, costs[0].cpu))
		atLeast("count "+peer.format+": cores in use", ratio(costs[0].cpu, costs[0].wall), 1.5)
		million = costs[0]
	}
	figure("count yaml: MB per second", float64(size)/megabyte/million.wall.Seconds())

	writeBuild(b, filepath.Join(dir, "10m.yaml"), text, 10_000_000)
	counted := measure(b, dir, countByKind(b, "10m.yaml")...)
	atMost("count 10 million records: peak MB", float64(counted.peakBytes)/megabyte, 200)
	atMost("count 10 million / 1 million records, CPU time", ratio(counted.cpu, million.cpu), 12)
	small, large := compare(b, dir, 3, []string{whyopt, "report", "1m.yaml"})[0], measure(b, dir, whyopt, "report", "10m.yaml")
	atMost("report 10 million records: peak MB", float64(large.peakBytes)/megabyte, 1000)
	atMost("report 10 million / 1 million records, CPU time", ratio(large.cpu, small.cpu), 12)
	figure("report 10 million records: seconds", large.wall.Seconds())
}

// BenchmarkReadGCC counts the file as GCC compressed it, and measures by its size decompressed.
func BenchmarkReadGCC(b *testing.B) {
	dir := b.TempDir()
	testenv.Run(b, dir, testenv.Tool(b, "gcc"), "-O3", "-g1", "-fsave-optimization-record", "-c", testenv.Path(b, "testdata", "workloads", "image.c"))
	const name = "image.c.opt-record.json.gz"
	packed, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		b.Fatal(err)
	}
	unpacked, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		b.Fatal(err)
	}
	size, err := io.Copy(io.Discard, unpacked)
	if err != nil {
		b.Fatal(err)
	}
	counted := compare(b, dir, 5, countByKind(b, name))[0]
	atLeast("count GCC JSON: MB per CPU second", float64(size)/megabyte/counted.cpu.Seconds(), 150)
	figure("count GCC JSON: cores in use", ratio(counted.cpu, counted.wall))
}
