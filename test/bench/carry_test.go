package bench

import (
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/format/input"
	"github.com/whyopt/whyopt/internal/format/section"
	"github.com/whyopt/whyopt/internal/testenv"
	"github.com/whyopt/whyopt/remark"
)

func pluginPath(b *testing.B, version string) string {
	return strings.TrimSpace(testenv.Run(b, "", testenv.Whyopt(b), "plugin-path", testenv.Tool(b, "clang-"+version)))
}

// eachCompile runs a benchmark for each workload and LLVM version, with its plain command.
func eachCompile(b *testing.B, run func(b *testing.B, name string, plain []string, plugin string)) {
	for _, version := range testenv.LLVMVersions() {
		for _, workload := range []string{"image.c", "json.cpp"} {
			b.Run(version+"/"+workload, func(b *testing.B) {
				plain := []string{"clang-" + version, "-O2", "-gline-tables-only", "-c", testenv.Path(b, "testdata", "workloads", workload)}
				run(b, workload+", LLVM "+version, slices.Clip(plain), "-fpass-plugin="+pluginPath(b, version))
			})
		}
	}
}

// BenchmarkCompile sets a compile with the plugin against a plain one.
func BenchmarkCompile(b *testing.B) {
	eachCompile(b, func(b *testing.B, name string, plain []string, plugin string) {
		dir := b.TempDir()
		commands := [][]string{append(plain, "-o", "plain.o"), append(plain, plugin, "-o", "x.o"), append(plain, "-fsave-optimization-record", "-o", "saved.o")}
		ratios := cpuOverFirst(b, dir, 5, commands...)
		atMost(name+": compile with the plugin / plain, CPU time", ratios[1], 1.10)
		figure(name+": -fsave-optimization-record / plain, CPU time", ratios[2])
		costs := compare(b, dir, 3, commands[:2]...)
		atMost(name+": compile with the plugin / plain, peak memory", ratio(costs[1].peakBytes, costs[0].peakBytes), 1.15)
	})
}

func stockRecords(b *testing.B, path string) []*remark.Record {
	all, err := input.ReadAll([]string{path}, input.Options{})
	if err != nil {
		b.Fatal(err)
	}
	return slices.DeleteFunc(all, func(r *remark.Record) bool {
		return r.Pass == "whyopt" || slices.Contains(testenv.LeftOutPasses, r.Pass)
	})
}

func bytesOf(b *testing.B, path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		b.Fatal(err)
	}
	return info.Size()
}

func sectionBytes(b *testing.B, path string) (size int64) {
	object, err := elf.Open(path)
	if err != nil {
		b.Fatal(err)
	}
	defer object.Close()
	for _, s := range object.Sections {
		if s.Name == section.Name {
			size += int64(s.Size)
		}
	}
	return size
}

// BenchmarkCarry measures how much arrives. A record reaches the end of the optimizer if the IR of
// the same compile still has it on an instruction, a loop, an instance or a function.
func BenchmarkCarry(b *testing.B) {
	eachCompile(b, func(b *testing.B, name string, plain []string, plugin string) {
		dir := b.TempDir()
		testenv.Run(b, dir, append(plain, "-fsave-optimization-record", "-o", "plain.o")...)
		testenv.Run(b, dir, append(plain, plugin, "-o", "x.o")...)
		testenv.Run(b, dir, append(plain, plugin, "-emit-llvm", "-o", "x.bc")...)
		yaml, final, optimized := filepath.Join(dir, "plain.opt.yaml"), stockRecords(b, filepath.Join(dir, "x.o")), stockRecords(b, filepath.Join(dir, "x.bc"))

		var reached, addressed, exact, lost int
		for i, r := range final {
			if r.Copies[0].Fate == remark.FateLost {
				lost++
			}
			if i >= len(optimized) || optimized[i].Copies[0].Fate != remark.FateKept {
				continue
			}
			if optimized[i].Name != r.Name || optimized[i].Location != r.Location {
				b.Fatalf("record %d differs between the two compiles", i)
			}
			if reached++; len(r.Copies[0].Ranges) > 0 {
				addressed++
			}
			if slices.ContainsFunc(r.Copies, func(c remark.Copy) bool { return c.Tie == remark.TieExact }) {
				exact++
			}
		}
		atLeast(name+": with an address / records at the optimizer's end", ratio(addressed, reached), 0.9)
		atLeast(name+": exact / those with an address", ratio(exact, addressed), 0.8)
		atMost(name+": lost / all records", ratio(lost, len(final)), 0.05)
		surplus := len(final) - len(stockRecords(b, yaml))
		atMost(name+": records more or fewer than in the YAML", float64(max(surplus, -surplus)), 0)
		atLeast(name+": YAML / section, bytes", ratio(bytesOf(b, yaml), sectionBytes(b, filepath.Join(dir, "x.o"))), 15)
	})
}

// callsModule returns IR with a number of calls, each with the attachment that node gives, if any.
func callsModule(count int, node func(i int) string) string {
	const perFunction = 100
	var text strings.Builder
	text.WriteString("declare void @g(i32)\n")
	for i := range count {
		if i%perFunction == 0 {
			fmt.Fprintf(&text, "define void @f%d() {\n", i)
		}
		fmt.Fprintf(&text, "  call void @g(i32 %d)%s\n", i%perFunction, node(i))
		if (i+1)%perFunction == 0 {
			text.WriteString("  ret void\n}\n")
		}
	}
	return text.String()
}

// BenchmarkGrowth measures what a front end's remarks add to bitcode as the plugin writes it, with
// their ids and records, and to the memory and time of reading, carrying and writing that.
func BenchmarkGrowth(b *testing.B) {
	load := "-load-pass-plugin=" + pluginPath(b, "22")
	tiled := func(m, n int) string {
		return fmt.Sprintf(`, !remark !{!{!"myfe/loop.tiled", !"passed", !"loop tiled %%{m}x%%{n}", i32 %d, i32 %d}}`, m, n)
	}
	styles := []struct {
		name  string
		node  func(int) string
		limit float64
	}{
		{"none", func(int) string { return "" }, 0},
		{"shared", func(int) string { return tiled(4, 4) }, 16},
		{"unique", func(i int) string { return tiled(i, 4) }, 47},
	}
	for _, count := range []int{1_000, 10_000, 100_000} {
		dir := b.TempDir()
		var commands [][]string
		for _, style := range styles {
			testenv.WriteFile(b, dir, style.name+".ll", callsModule(count, style.node))
			testenv.Run(b, dir, "llvm-as-22", style.name+".ll", "-o", style.name+".in")
			commands = append(commands, []string{"opt-22", load, "-passes=verify-remarks", style.name + ".in", "-o", style.name + ".bc"})
		}
		commands[0] = []string{"opt-22", "-passes=verify", "none.in", "-o", "none.bc"}
		for _, style := range styles[1:] {
			commands = append(commands, []string{"opt-22", "-passes=verify", style.name + ".in", "-o", "stock.bc"})
		}
		costs := compare(b, dir, 3, commands...)
		for i := 1; i < len(styles); i++ {
			name := fmt.Sprintf("%d %s remarks", count, styles[i].name)
			grown := bytesOf(b, filepath.Join(dir, styles[i].name+".bc")) - bytesOf(b, filepath.Join(dir, "none.bc"))
			atMost(name+": bytes of bitcode for each", ratio(grown, int64(count)), styles[i].limit)
			atMost(name+": MB of memory", float64(costs[i].peakBytes-costs[0].peakBytes)/1e6, 57)
			figure(name+": MB of memory in opt without the plugin", float64(costs[len(styles)-1+i].peakBytes-costs[0].peakBytes)/1e6)
			figure(name+": microseconds of CPU for each", float64((costs[i].cpu-costs[0].cpu).Microseconds())/float64(count))
		}
	}
}
