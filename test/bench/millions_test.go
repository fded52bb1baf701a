package bench

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/format/section"
	"github.com/whyopt/whyopt/internal/testenv"
)

// BenchmarkReportOnMillions reports on a workload that is linked with many cold copies of image.c.
// With clang the hot code is image.c too, so every unit has records about each hot function's name.
func BenchmarkReportOnMillions(b *testing.B) {
	whyopt, image := testenv.Whyopt(b), testenv.Path(b, "testdata", "workloads", "image.c")
	for _, build := range []struct {
		compiler, linker, hot string
		copies                int
	}{
		{"clang-22", "clang-22", image, 80},
		{"gcc", "g++", testenv.Path(b, "testdata", "workloads", "json.cpp"), 25},
	} {
		dir := b.ArtifactDir()
		app := "app-" + build.compiler
		testenv.Run(b, dir, whyopt, "build", testenv.Tool(b, build.compiler), "-O2", "-c", image, "-o", "cold.o")
		testenv.Run(b, dir, "objcopy", "--keep-global-symbol=none", "cold.o")
		link := []string{whyopt, "build", build.linker, "-O2", build.hot, "-lm", "-o", app}
		testenv.Run(b, dir, append(link, otherUnits(b, filepath.Join(dir, "cold.o"), build.copies)...)...)
		testenv.Run(b, dir, whyopt, "profile", "-o", app+".pprof", "./"+app)

		command := []string{whyopt, "report", app, "--profile", app + ".pprof", "--json"}
		var r result.Report
		if err := json.Unmarshal([]byte(testenv.Run(b, dir, command...)), &r); err != nil || r.Records < 3e6 || len(r.Hotspots[0].Findings) == 0 {
			b.Fatalf("%d records: %v", r.Records, err)
		}
		cost := compare(b, dir, 3, command)[0]
		name := fmt.Sprintf("report on %.1f million records of %s", float64(r.Records)/1e6, build.compiler)
		atMost(name+", CPU seconds", cost.cpu.Seconds(), 2)
		atMost(name+", peak MB", float64(cost.peakBytes)/1e6, 500)
	}
}

// otherUnits returns copies of an object, each of which passes for a compilation of its own.
func otherUnits(b *testing.B, object string, n int) (paths []string) {
	data, err := os.ReadFile(object)
	if err != nil {
		b.Fatal(err)
	}
	file, err := elf.NewFile(bytes.NewReader(data))
	if err != nil {
		b.Fatal(err)
	}
	var id []byte
	for _, s := range file.Sections {
		if chunk := data[s.Offset:]; s.Name == section.Name && section.ChunkType(chunk[len(section.Magic)+1]) == section.ChunkUnit {
			id = chunk[section.HeaderSize:][:8]
		}
	}
	for i := range n {
		other := binary.LittleEndian.AppendUint64(nil, binary.LittleEndian.Uint64(id)+1+uint64(i))
		paths = append(paths, testenv.WriteFile(b, filepath.Dir(object), fmt.Sprintf("cold%d.o", i), string(bytes.ReplaceAll(data, id, other))))
	}
	return paths
}
