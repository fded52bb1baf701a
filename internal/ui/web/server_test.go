package web_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/testenv"
)

// get asks the server, under another Host if that is not empty.
func get(t *testing.T, address, host string) (int, string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	if err != nil {
		t.Fatal(err)
	}
	request.Host = host
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response.StatusCode, string(body)
}

// project makes remarks that name a source, a file outside their folder and a link to that.
func project(t *testing.T) (dir, outside string) {
	dir, outside = t.TempDir(), testenv.WriteFile(t, t.TempDir(), "private.c", "PRIVATE\n")
	testenv.WriteFile(t, dir, "named.c", "NAMED\n")
	testenv.WriteFile(t, dir, "unnamed.c", "UNLISTED\n")
	if err := os.Symlink(outside, filepath.Join(dir, "link.c")); err != nil {
		t.Fatal(err)
	}
	var remarks string
	for _, file := range []string{"named.c", outside, "link.c"} {
		remarks += remarkText("Missed", "tiler", "Untiled", filepath.Base(file), file, 1, "  - String: no tiles\n")
	}
	testenv.WriteFile(t, dir, "a.yaml", remarks)
	return dir, outside
}

func TestServerAnswersOnlyToLoopbackNames(t *testing.T) {
	dir, _ := project(t)
	address := serve(t, dir, "a.yaml")
	if !strings.HasPrefix(address, "http://127.0.0.1:") {
		t.Errorf("it listens on %s", address)
	}
	for host, want := range map[string]int{
		"": 200, "localhost:9000": 200, "[::1]:80": 200, "site.example": 403, "localhost.site.example": 403, "127.0.0.1.site.example:80": 403,
	} {
		for _, route := range []string{"", "api/overview"} {
			if status, _ := get(t, address+route, host); status != want {
				t.Errorf("Host %q, /%s: status %d, want %d", host, route, status, want)
			}
		}
	}
	for route, want := range map[string]int{"named.c": 404, "api/hotspot?rank=9": 404, "api/hotspot": 404, "api/record?number=0": 404, "api/records?skip=-1": 400} {
		if status, body := get(t, address+route, ""); status != want {
			t.Errorf("/%s: status %d, want %d: %s", route, status, want, body)
		}
	}
}

func TestOnlyNamedSourcesUnderTheRootsAreShown(t *testing.T) {
	dir, outside := project(t)
	served := func(args ...string) (all string) {
		address := serve(t, dir, args...)
		for rank := 1; rank <= 3; rank++ {
			_, body := get(t, address+"api/hotspot?rank="+strconv.Itoa(rank), "")
			all += body
		}
		for _, file := range []string{"named.c", "unnamed.c", "link.c", "x/../unnamed.c"} {
			_, body := get(t, address+"api/source?file="+url.QueryEscape(dir+"/"+file), "")
			all += body
		}
		_, body := get(t, address+"api/source?file="+url.QueryEscape(outside), "")
		return all + body
	}
	exported := func(args ...string) string { return archiveOf(t, export(t, dir, args...)) }
	for way, shown := range map[string]func(...string) string{"served": served, "file": exported} {
		text := shown("a.yaml")
		if !strings.Contains(text, `["NAMED"]`) || !strings.Contains(text, "--source-root") || strings.Contains(text, "PRIVATE") || strings.Contains(text, "UNLISTED") {
			t.Errorf("%s: %s", way, text)
		}
		if text := shown("a.yaml", "--source-root", filepath.Dir(outside)); !strings.Contains(text, `["PRIVATE"]`) || strings.Contains(text, "UNLISTED") {
			t.Errorf("%s, with the root: %s", way, text)
		}
	}
}

func TestAHotspotsOverturnedRemarksComeLast(t *testing.T) {
	_, body := get(t, serve(t, buildTwoSites(t, "clang-22", "-O2"), "app")+"api/records", "")
	overturned := map[string]bool{}
	for _, row := range regexp.MustCompile(`"rank":(\d+),"superseded":(\w+)`).FindAllStringSubmatch(body, -1) {
		if rank := row[1]; row[2] == "true" {
			overturned[rank] = true
		} else if overturned[rank] {
			t.Fatalf("in hotspot %s, a remark that stands follows one that does not: %s", rank, body)
		}
	}
	if len(overturned) == 0 {
		t.Errorf("no remark is overturned: %s", body)
	}
}

func TestAStreamIsRefused(t *testing.T) {
	if out := testenv.Try(t, t.TempDir(), testenv.Whyopt(t), "convert", "-", "--to", "html"); out.Status != 2 || !strings.Contains(out.Stderr, "is a stream") {
		t.Errorf("%+v", out)
	}
}

func TestExportIsTheSameEachTime(t *testing.T) {
	dir := buildTwoSites(t, "gcc", "-O3")
	if first, second := export(t, dir, "app"), export(t, dir, "app"); archiveOf(t, first) != archiveOf(t, second) {
		t.Error("two exports of one binary differ")
	}
}

// archiveOf returns the data that an exported file carries.
func archiveOf(t *testing.T, file string) string {
	html, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	encoded := regexp.MustCompile(`type="application/gzip">([^<]*)`).FindSubmatch(html)[1]
	unzipped, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(encoded)))
	if err != nil {
		t.Fatal(err)
	}
	data, err := io.ReadAll(unzipped)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
