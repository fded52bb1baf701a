package web_test

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/whyopt/whyopt/internal/testenv"
)

func TestInChromium(t *testing.T) {
	browser := startChromium(t)
	t.Run("hotspot", func(t *testing.T) { testHotspot(t, browser) })
	copies := buildCopies(t)
	t.Run("every remark", func(t *testing.T) { testEveryRemark(t, browser, copies) })
	bothWays(t, browser, copies, profiled, func(p *page) {
		testMeasures(p, copies)
		for _, test := range []func(*page){testCopies, testFiles, testFilters, testFlameGraph, testHistory, testKeyboard, testSmallWindows} {
			p.open("")
			test(p)
		}
	})
	t.Run("lists", func(t *testing.T) { testLists(t, browser) })
	t.Run("nested", func(t *testing.T) { testNested(t, browser) })
	t.Run("hostile", func(t *testing.T) { testHostile(t, browser) })
}

// buildTwoSites builds a program whose loop has a hot scalar copy and a cold vector one.
func buildTwoSites(t *testing.T, compiler ...string) string {
	dir := t.TempDir()
	text, err := os.ReadFile(testenv.Path(t, "testdata", "slow", "two_sites.c"))
	if err != nil {
		t.Fatal(err)
	}
	testenv.WriteFile(t, dir, "two_sites.c", string(text))
	testenv.Tool(t, compiler[0])
	testenv.Run(t, dir, append(append([]string{testenv.Whyopt(t), "build"}, compiler...), "two_sites.c", "-o", "app")...)
	return dir
}

func testHotspot(t *testing.T, browser tab) {
	dir := buildTwoSites(t, "clang-22", "-O2")
	testenv.Run(t, dir, testenv.Whyopt(t), "profile", "--", "./app")
	bothWays(t, browser, dir, []string{"app", "--profile", "whyopt.pprof"}, func(p *page) {
		const line = `.source .row[data-line$="two_sites.c:%d"]`
		p.shows(".tile[aria-current]", "mask")
		p.shows("#detail > header", "inlined at two_sites.c:15")
		p.shows(".roles", "scalar loop")
		p.shows(".finding", "not vectorized")
		p.shows(".source .inlay", "not vectorized")
		p.shows(fmt.Sprintf(line, 7)+" .keyword", "for")
		p.shows(".source .heat", "%")
		p.shows(".code .heat", "%")

		// A line lights its own instructions and no others, and an instruction its line.
		p.click(fmt.Sprintf(line, 8) + " .gutter")
		p.want(`[...new Set(`+visible(".code .chosen")+`.map((e) => e.dataset.line.split("/").pop()))]`, "two_sites.c:8")
		p.click(`.code .row[data-line$="two_sites.c:7"] .gutter`)
		p.shows(".source .chosen", "for (int i = 0;")

		p.click(fmt.Sprintf(line, 7) + " .badge")
		p.shows(".source .remarks", "llvm/MissedDetails")
		p.click("#detail > header .place[title$=':15']")
		p.shows(".source .chosen", "mask(body,")

		kind := p.eval(`document.querySelector(".finding .kind").textContent`)
		p.click(".finding .kind")
		p.shows("#explanation h2", kind)
		p.shows("#explanation", "What to try")
		p.press(kb.Escape)
		p.has(0, "#explanation")

		// The other copy has the other verdict, and its address brings it back.
		p.shows("#copy", "two_sites.c:13")
		p.press("c")
		p.shows("#detail > header", "inlined at two_sites.c:13")
		p.reload()
		p.shows(".code h4", "vector body")
		p.shows(".finding", "vectorized x")

		const background = `getComputedStyle(document.body).backgroundColor`
		p.want(background, "rgb(255, 255, 255)")
		p.press("t")
		p.want(background, "rgb(20, 23, 28)")
		p.reload()
		p.want(background, "rgb(20, 23, 28)")
	})
}

// remarkText returns a remark in LLVM's YAML. Its message is YAML too.
func remarkText(outcome, pass, name, function, file string, line int, args string) string {
	return fmt.Sprintf("--- !%s\nPass: %s\nName: %s\nDebugLoc: { File: %s, Line: %d, Column: 1 }\nFunction: %s\nArgs:\n%s...\n",
		outcome, pass, name, strconv.Quote(file), line, strconv.Quote(function), args)
}

func testLists(t *testing.T, browser tab) {
	dir := t.TempDir()
	var remarks, source strings.Builder
	for i := 1; i <= 300; i++ {
		fmt.Fprintf(&source, "statement_%d();\n", i)
	}
	for i := 1; i <= 120; i++ {
		remarks.WriteString(remarkText("Missed", "tiler", "Untiled", fmt.Sprintf("f%03d", i), "a.c", i, "  - String: no tiles\n"))
	}
	remarks.WriteString(remarkText("Passed", "tiler", "Tiled", "tiled", "a.c", 121, "  - String: in tiles\n"))
	remarks.WriteString(remarkText("Missed", "gvn", "LoadClobbered", "reload", "a.c", 122,
		"  - String: 'load of type '\n  - Type: i32\n  - String: ' not eliminated'\n  - String: ' because it is clobbered by '\n"+
			"  - ClobberedBy: store\n    DebugLoc: { File: b.c, Line: 2, Column: 1 }\n"))
	remarks.WriteString(remarkText("Missed", "packer", "Unpacked", "reload", "a.c", 123, "  - String: no `packs`\n"))
	remarks.WriteString("--- !Missed\nPass: [\n...\n")
	testenv.WriteFile(t, dir, "a.opt.yaml", remarks.String())
	testenv.WriteFile(t, dir, "a.c", source.String())
	testenv.WriteFile(t, dir, "b.c", "\n*far = 0;\n")
	bothWays(t, browser, dir, []string{"a.opt.yaml"}, func(p *page) {
		p.shows("#total", "1–50 of 121 hotspots")
		p.shows(".source .badge", "1")
		p.shows(".totals", "123 remarks, and 1 lost to damage")
		p.shows("#list .weight", "score 1")
		p.press("j")
		p.shows("#detail h2", "f001")
		p.press("k")
		p.shows("#detail h2", "reload")
		p.press("n")
		p.shows("#total", "51–100 of")
		p.click("#next")
		p.has(21, "#list .item")
		p.eval("history.back()")
		p.shows("#total", "51–100 of")

		p.choose("filter-tag", "alias")
		p.has(1, "#list .item")
		p.shows("#detail h2", "reload")
		p.click(".finding .note .place")
		p.shows(".source .chosen", "*far = 0;")
		p.click(".finding .kind")
		p.want(`/<[A-Z]\w+>/.test(document.querySelector("#explanation").textContent) || !document.querySelector("#explanation var")`, "false")
		p.press(kb.Escape)
		p.click(".source .fold")
		p.has(1, `.row[data-line$="a.c:100"] .badge.elsewhere`)
		p.shows(".source", "statement_100();")

		// The finding that a filter selects leads the row and the detail.
		const leading = `[".gist", ".finding strong"].map((selector) => document.querySelector(selector).textContent.slice(0, 8))`
		p.open("#function=reload&text=LoadClobbered")
		p.want(leading+`.includes("no packs")`, "false")
		p.open("#function=reload&text=no+packs")
		p.want(leading, "no packs,no packs")

		p.open("#view=remarks")
		p.shows("#total", "of 123 remarks")
		p.choose("filter-pass", "tiler")
		p.shows("#total", "of 121 remarks")
		p.choose("filter-outcome", "passed")
		p.has(1, "#list .item")
		p.shows(".source .lit", "statement_121();")
		p.click(`.source .row[data-line$="a.c:120"] .badge`)
		p.shows(".source .remarks", "no tiles")
		p.reload()
		p.want(`document.querySelector("#filter-pass").value`, "tiler")
		p.shows("#list .item", "in tiles")

		p.open("#view=remarks")
		p.press("/")
		p.want("document.activeElement.id", "filter-text")
		p.press(kb.Backspace + "F11") // chromedp types a character whether or not its key was handled
		p.has(10, "#list .item")
		p.press("x")
		p.shows("#list", "No remark matches the filters.")
	})
}

func testNested(t *testing.T, browser tab) {
	bothWays(t, browser, buildTwoSites(t, "gcc", "-O3"), []string{"app"}, func(p *page) {
		const current = `Number(document.querySelector("#list [aria-current]")?.dataset.key)`
		// A filter lists each record once, and names its parent.
		p.open("#view=remarks&text=got+vectype")
		p.has(0, ".nested")
		p.shows("#list .item", "under === vect_")
		p.shows(".ancestors", "vect_")
		number := p.eval(current)

		// Without one, the record is found in its folds, and j goes on in the compiler's order.
		p.click(".ancestors a:first-of-type")
		p.settle()
		outermost := p.eval(`location.hash.match(/record=(\d+)/)[1]`)
		for skip := 0; p.eval(current) != outermost; skip += 50 {
			p.open(fmt.Sprintf("#view=remarks&skip=%d&record=%s", skip, outermost))
			p.has(0, "#list .empty")
		}
		p.open(strings.Replace(p.eval("location.hash"), "record="+outermost, "record="+number, 1))
		p.want(current, number)
		p.inWindow(".nested [aria-current]")
		p.press("jjj")
		p.want(current+" > "+number+" + 2", "true")
		const listed = `[...document.querySelectorAll(".nested .item")].filter((e) => e.checkVisibility()).map((e) => Number(e.dataset.key))`
		p.want(listed+`.every((n, i, all) => !i || n > all[i - 1])`, "true")
		before := p.eval(listed)
		p.reload()
		p.want(listed, before)
		p.click("#list > .scroll > div > .nested[open] > summary")
		p.has(0, ".nested .item")
	})
}

func testHostile(t *testing.T, browser tab) {
	const (
		markup = `</script><script>window.ran=1</script><img src=x onerror=window.ran=1>{{archive}}<!--`
		file   = `<img src=x onerror='window.ran=1'>&amp;#.c`
		symbol = `<img src=x onerror=window.ran=1>`
	)
	dir := t.TempDir()
	testenv.WriteFile(t, dir, file, fmt.Sprintf("int sum(int *a, int n) __asm__(%q);\nint sum(int *a, int n) {\n  int s = 0;\n"+
		"  while (a[n] != s) s += a[n++]; // %s \u202e\n  return s;\n}\nint main(void) {}\n", symbol, markup))
	testenv.Run(t, dir, testenv.Tool(t, "clang-22"), "-O2", "-g", "-fsave-optimization-record", "-foptimization-record-file=app.yaml", file, "-o", "app")
	testenv.WriteFile(t, dir, "<b>.yaml", remarkText("Missed", strconv.Quote(markup), strconv.Quote(markup), symbol, file, 4, "  - String: "+strconv.Quote(markup)+"\n"))
	bothWays(t, browser, dir, []string{"app", "app.yaml", "<b>.yaml"}, func(p *page) {
		inert := func() {
			p.Helper()
			p.want(`[window.ran, document.images.length, document.scripts.length]`, ",0,2")
		}
		p.shows("#title", "<b>.yaml")
		p.shows(".source h3", file)
		p.shows(".source", markup+" \ufffd")
		p.want(`document.querySelector(".code h3").title`, symbol)
		p.click(`.code .row[data-line$=":4"] .gutter`)
		p.shows(".source .chosen", "while")
		inert()

		p.click("#tab-remarks")
		p.choose("filter-pass", markup)
		p.has(1, "#list .item")
		p.shows(".finding strong", markup)
		p.click(".finding .kind")
		p.shows("#explanation h2", markup)
		inert()
		p.reload()
		p.shows("#explanation h2", markup)
		inert()
	})
}
