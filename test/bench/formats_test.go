package bench

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/klauspost/compress/gzip"

	"github.com/whyopt/whyopt/internal/testenv"
	"github.com/whyopt/whyopt/internal/ui/export"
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

// writeBuild writes copies of the YAML until the file has that many records, compressed if its name
// says so. Each copy has functions of its own, as in a real build.
func writeBuild(b *testing.B, path string, text []byte, records int) {
	documents := bytes.SplitAfter(text, []byte("\n...\n"))
	documents = documents[:len(documents)-1]
	// Each copy's number goes where the marks are.
	const mark = "u@@@@"
	for i, document := range documents {
		documents[i] = symbolKey.ReplaceAll(document, []byte("${1}"+mark+"${2}"))
	}
	write := func(out io.Writer) (err error) {
		for copied := 0; records > 0 && err == nil; copied++ {
			n := min(records, len(documents))
			_, err = out.Write(bytes.ReplaceAll(bytes.Join(documents[:n], nil), []byte(mark), fmt.Append(nil, "u", copied)))
			records -= n
		}
		return err
	}
	if err := export.WriteFile(path, export.Compressed(path, write)); err != nil {
		b.Fatal(err)
	}
}

var symbolKey = regexp.MustCompile(`((?:Function|Caller|Callee): +)(\w)`)

func countByKind(b *testing.B, file string) []string {
	return []string{testenv.Whyopt(b), "list", "--count-by", "kind", file}
}

// BenchmarkReadLLVM compares counting with llvm-remarkutil's.
func BenchmarkReadLLVM(b *testing.B) {
	dir, remarkutil := b.TempDir(), testenv.Tool(b, "llvm-remarkutil-22")
	writeBuild(b, filepath.Join(dir, "build.yaml"), workloadRemarks(b, dir), 600_000)
	testenv.Run(b, dir, remarkutil, "yaml2bitstream", "build.yaml", "-o", "build.bitstream")
	for _, peer := range []struct {
		format string
		rounds int
		target float64
	}{{"yaml", 3, 8}, {"bitstream", 9, 1.5}} {
		file := "build." + peer.format
		costs := compare(b, dir, peer.rounds, countByKind(b, file), []string{remarkutil, "count", "--parser=" + peer.format, file})
		atLeast("count "+peer.format+": llvm-remarkutil / whyopt, wall time", ratio(costs[1].wall, costs[0].wall), peer.target)
		figure("count "+peer.format+": llvm-remarkutil / whyopt, CPU time", ratio(costs[1].cpu, costs[0].cpu))
		atLeast("count "+peer.format+": cores in use", ratio(costs[0].cpu, costs[0].wall), 1.5)
	}
}

// BenchmarkTenMillion reads compressed YAML, since 6 GB of it would measure the disk.
func BenchmarkTenMillion(b *testing.B) {
	dir := b.TempDir()
	text := workloadRemarks(b, dir)
	writeBuild(b, filepath.Join(dir, "1m.zst"), text, 1_000_000)
	writeBuild(b, filepath.Join(dir, "10m.zst"), text, 10_000_000)
	for _, job := range []struct {
		name    string
		command func(file string) []string
		limit   float64
	}{
		{"count", func(file string) []string { return countByKind(b, file) }, 200},
		{"report", func(file string) []string { return []string{testenv.Whyopt(b), "report", file} }, 1000},
	} {
		small, large := compare(b, dir, 3, job.command("1m.zst"))[0], measure(b, dir, job.command("10m.zst")...)
		atMost(job.name+" 10 million records: peak MB", float64(large.peakBytes)/megabyte, job.limit)
		atMost(job.name+" 10 million / 1 million records, CPU time", ratio(large.cpu, small.cpu), 12)
		figure(job.name+" 10 million records: seconds", large.wall.Seconds())
	}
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
