package bench

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/whyopt/whyopt/internal/testenv"
)

// BenchmarkHTML measures the single-file viewer of image.c.
func BenchmarkHTML(b *testing.B) {
	dir, whyopt := b.TempDir(), testenv.Whyopt(b)
	testenv.Run(b, dir, whyopt, "build", testenv.Tool(b, "clang-22"), "-O2", testenv.Path(b, "testdata", "workloads", "image.c"), "-lm", "-o", "app")
	testenv.Run(b, dir, whyopt, "profile", "./app")
	convert := []string{whyopt, "convert", "app", "--to", "html", "-o", "app.html"}
	for _, run := range []struct {
		name    string
		command []string
	}{{"with a profile", slices.Concat(convert, []string{"--profile", "whyopt.pprof"})}, {"without one", convert}} {
		took := compare(b, dir, 5, run.command)[0]
		info, err := os.Stat(filepath.Join(dir, "app.html"))
		if err != nil {
			b.Fatal(err)
		}
		atMost("HTML for image.c "+run.name+": seconds", took.wall.Seconds(), 1)
		figure("HTML for image.c "+run.name+": CPU seconds", took.cpu.Seconds())
		atMost("HTML for image.c "+run.name+": MB", float64(info.Size())/megabyte, 3)
	}
}

// BenchmarkFirstPage measures the time from starting whyopt serve until it has answered all that the
// first page asks, for a million records in a binary and in YAML.
func BenchmarkFirstPage(b *testing.B) {
	const million = 1_000_000
	dir, whyopt, clang := b.TempDir(), testenv.Whyopt(b), testenv.Tool(b, "clang-22")
	writeBuild(b, filepath.Join(dir, "1m.yaml"), workloadRemarks(b, dir), million)

	// Each unit is image.c under another name, and so has code and records of its own.
	source := testenv.Path(b, "testdata", "workloads", "image.c")
	testenv.Run(b, dir, whyopt, "build", clang, "-O2", "-c", source, "-o", "main.o")
	makefile := "app: main.o"
	for i := range million / strings.Count(testenv.Run(b, dir, whyopt, "list", "--json", "main.o"), "\n") {
		makefile += fmt.Sprintf(" unit%d.o", i)
	}
	testenv.WriteFile(b, dir, "Makefile", makefile+`
	$(CC) $^ -lm -o $@
unit%.o:
	$(CC) -O2 -Dmain=main$* -c "$(SOURCE)" -o $@
	objcopy --keep-global-symbol=main$* $@
`)
	testenv.Run(b, dir, whyopt, "build", "make", fmt.Sprint("-j", runtime.NumCPU()), "CC="+clang, "SOURCE="+source)
	testenv.Run(b, dir, whyopt, "profile", "./app")

	for _, inputs := range [][]string{{"app", "--profile", "whyopt.pprof"}, {"app"}, {"1m.yaml"}} {
		var times []time.Duration
		for range 3 {
			took, records := firstPage(b, dir, inputs)
			if times = append(times, took); records < million {
				b.Fatalf("%s has only %d records", inputs[0], records)
			}
		}
		atMost("first page of a million records, "+strings.Join(inputs, " ")+": seconds", median(times).Seconds(), 2)
	}
}

func firstPage(b *testing.B, dir string, inputs []string) (_ time.Duration, records int) {
	cmd := exec.Command(testenv.Whyopt(b), append([]string{"serve"}, inputs...)...)
	cmd.Dir = dir
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		b.Fatal(err)
	}
	start := time.Now()
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	defer cmd.Wait()
	defer cmd.Process.Kill()
	address, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		b.Fatal(err)
	}
	var overview struct {
		Records int `json:"records"`
	}
	for _, route := range []string{"", "api/overview", "api/hotspots", "api/hotspot?rank=1"} {
		response, err := http.Get(strings.TrimSpace(address) + route)
		if err != nil {
			b.Fatal(err)
		}
		if route == "api/overview" {
			err = json.UnmarshalRead(response.Body, &overview)
		} else {
			_, err = io.Copy(io.Discard, response.Body)
		}
		if response.Body.Close(); err != nil || response.StatusCode != http.StatusOK {
			b.Fatalf("/%s: %s, %v", route, response.Status, err)
		}
	}
	return time.Since(start), overview.Records
}

// firstDiagnostics returns the time from starting whyopt lsp in a folder until it has sent a diagnostic.
func firstDiagnostics(b *testing.B, dir string) time.Duration {
	cmd := exec.Command(testenv.Whyopt(b), "lsp")
	cmd.Dir = dir
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	start := time.Now()
	if err := cmp.Or(inErr, outErr, cmd.Start()); err != nil {
		b.Fatal(err)
	}
	defer cmd.Wait()
	defer stdin.Close()
	defer time.AfterFunc(time.Minute, func() { cmd.Process.Kill() }).Stop()
	for _, message := range []string{
		`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"capabilities":{}}}`,
		`{"jsonrpc":"2.0","method":"initialized","params":{}}`,
	} {
		fmt.Fprintf(stdin, "Content-Length: %d\r\n\r\n%s", len(message), message)
	}
	for replies := bufio.NewReader(stdout); ; {
		text, err := replies.ReadString('}')
		if err != nil {
			b.Fatalf("no diagnostic came: %v", err)
		}
		if strings.Contains(text, `"diagnostics":[{`) {
			took := time.Since(start)
			go io.Copy(io.Discard, replies)
			return took
		}
	}
}
