package web_test

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/testenv"
	"github.com/whyopt/whyopt/remark"
)

var profiled = []string{"app", "--profile", "whyopt.pprof"}

// buildCopies builds and profiles testdata/copies.c.
func buildCopies(t *testing.T) string {
	dir := t.TempDir()
	text, err := os.ReadFile("testdata/copies.c")
	if err != nil {
		t.Fatal(err)
	}
	testenv.WriteFile(t, dir, "copies.c", string(text))
	testenv.Run(t, dir, testenv.Whyopt(t), "build", testenv.Tool(t, "clang-22"), "-O2", "-fno-unroll-loops", "copies.c", "-o", "app")
	testenv.Run(t, dir, testenv.Whyopt(t), "profile", "--deep", "--", "./app")
	return dir
}

// listedCopies returns, for each record that has code in a function, the addresses of each of its
// copies. The ranges are those of whyopt list, and the instructions in them those of objdump.
func listedCopies(t *testing.T, dir, binary, function string) map[string][]string {
	addressesOf := func(option string) (addresses []remark.Address) {
		listing := testenv.Run(t, dir, testenv.Tool(t, "objdump"), option, "--no-show-raw-insn", binary)
		for _, match := range regexp.MustCompile(`(?m)^ +([0-9a-f]+):\t`).FindAllStringSubmatch(listing, -1) {
			address, _ := strconv.ParseUint(match[1], 16, 64)
			addresses = append(addresses, remark.Address(address))
		}
		return addresses
	}
	all, own := addressesOf("--disassemble"), addressesOf("--disassemble="+function)
	records, number := map[string][]string{}, 0
	for line := range strings.Lines(testenv.Run(t, dir, testenv.Whyopt(t), "list", "--json", binary)) {
		var record struct{ Copies []remark.Copy }
		if err := json.Unmarshal([]byte(line), &record); err != nil {
			t.Fatal(err)
		}
		number++
		if !slices.ContainsFunc(record.Copies, func(c remark.Copy) bool { return len(c.Ranges) > 0 && slices.Contains(own, c.Ranges[0].Start()) }) {
			continue
		}
		var copies []string
		for _, c := range record.Copies {
			var lit []string
			for _, address := range all {
				if slices.ContainsFunc(c.Ranges, func(r remark.Range) bool { return r.Contains(address) }) {
					lit = append(lit, address.String())
				}
			}
			copies = append(copies, strings.Join(lit, " "))
		}
		slices.Sort(copies)
		records[strconv.Itoa(number)] = copies
	}
	return records
}

// visitRecord opens each copy of a record, and notes which instructions are lit.
const visitRecord = `(async (number, isInWindow) => {
	const drawn = async () => {
		while (document.body.ariaBusy !== "false") await new Promise((resolve) => setTimeout(resolve));
	};
	window.seen = "";
	await new Promise((resolve) => {
		addEventListener("hashchange", resolve, { once: true });
		location.hash = "#view=remarks&record=" + number;
	});
	const seen = [];
	do {
		if (seen.length) document.dispatchEvent(new KeyboardEvent("keydown", { key: "c" }));
		await drawn();
		const hidden = [".code .lit", ".finding strong"]
			.map((selector) => [...document.querySelectorAll(selector)])
			.some((all) => all.length && !all.some(isInWindow));
		document.dispatchEvent(new KeyboardEvent("keydown", { key: "f", ctrlKey: true }));
		const lit = [...document.querySelectorAll(".code .lit")].map((row) => row.dataset.address);
		seen.push(lit.join(" ") + (hidden ? " out of sight" : ""));
	} while (seen.length < document.querySelector("#copy")?.length);
	window.seen = seen.sort().join();
})(%s, %s).catch((error) => { window.seen = String(error); })`

// lights checks that the page lights, copy by copy, the instructions that are listed for each record.
func (p *page) lights(listed map[string][]string) {
	p.Helper()
	p.eval(`document.body.style.opacity = 0`) // painting would take most of the time
	for number, copies := range listed {
		p.eval(fmt.Sprintf(visitRecord, number, isInWindow))
		p.want(`Boolean(window.seen)`, "true")
		if got, want := p.eval("window.seen"), strings.Join(copies, ","); got != want {
			p.Errorf("record %s lights\n%s\nand is listed at\n%s", number, got, want)
		}
	}
}

func testEveryRemark(t *testing.T, browser tab, dir string) {
	listed := map[string][]string{}
	for _, function := range []string{"busy", "idle", "unused"} {
		own := listedCopies(t, dir, "app", function)
		if len(own) < 5 {
			t.Fatalf("%s has only %d remarks with code", function, len(own))
		}
		for number, copies := range own {
			listed[number] = copies
		}
	}
	bothWays(t, browser, dir, profiled, func(p *page) { p.lights(listed) })
}

const copiesLine = `.source .row[data-line$="copies.c:%d"]`

func testCopies(p *page) {
	// A badge's remark lights its own instructions.
	p.click(fmt.Sprintf(copiesLine, 17) + " .badge")
	p.click(".source .remarks .lead")
	p.inWindow(".code .chosen")

	// Two calls of one function give rows that differ only in where they are inlined.
	p.open("#view=remarks&function=idle&outcome=passed&text=vectorized+loop")
	p.has(2, "#list .item")
	p.shows("#list .item", "inlined at copies.c:31:3 in idle")
	p.shows("#list .item", "inlined at copies.c:32:3 in idle")
	p.open("#view=remarks&text=clamp+inlined+mix")
	p.shows("#copy", "copies.c:23:18 in busy")
	p.shows("#copy", "copies.c:38:10 in unused")
}

// testMeasures holds the first hotspot's page against what report and annotate print.
func testMeasures(p *page, dir string) {
	var r result.Report
	var a result.Annotation
	p.must(json.Unmarshal([]byte(testenv.Run(p, dir, testenv.Whyopt(p), "report", "app", "-p", "whyopt.pprof", "--json")), &r))
	p.must(json.Unmarshal([]byte(testenv.Run(p, dir, testenv.Whyopt(p), "annotate", "app", "busy", "-p", "whyopt.pprof", "--json")), &a))
	h := r.Hotspots[0]
	if h.Bound != result.BoundUnknown {
		p.has(1, "#detail .chip.bound-"+string(h.Bound))
	}
	p.want(`document.querySelector(".finding .evidence").textContent`, string(h.Findings[0].Evidence))
	if saves := math.Round(100 * h.Findings[0].Saves); saves > 0 {
		p.want(`document.querySelector(".finding .saves").textContent`, fmt.Sprintf("saves up to %.0f%%", saves))
	}
	var behaviours []string
	for _, span := range h.Ranges {
		for _, in := range a.InstructionsIn(span) {
			if in.Behaviour != "" {
				behaviours = append(behaviours, in.Address.String()+" "+in.Behaviour)
			}
		}
	}
	p.want(visible(".behaviour")+`.map((e) => e.parentElement.dataset.address + " " + e.textContent)`, strings.Join(behaviours, ","))
	p.click(".call-path summary")
	p.click(".call-path .place")
	p.shows(".source .chosen", "sum += busy(")
	p.press("g")
	p.has(1, `.stack-frame[data-rank="1"].bound-`+string(h.Bound))
}

func testFiles(p *page) {
	p.press("f")
	p.shows("#list .item", "copies.c")
	p.has(54, ".source .row")
	p.shows(fmt.Sprintf(copiesLine, 18)+" .heat", "%")
	// The badges add up to the file's remarks.
	total := p.eval(`parseInt(document.querySelector("#list .count").textContent)`)
	p.want(visible(".source .badge")+`.reduce((sum, badge) => sum + Number(badge.textContent), 0)`, total)
	p.open("#view=remarks&file=copies.c")
	p.shows("#total", total+" remarks")

	p.open("#view=files&outcome=passed&text=vectorized+loop")
	p.has(1, ".source .badge")
	p.press("]")
	p.shows(".source .chosen", "for (int i = 0; i < n; i++)")
	p.click(".source .badge")
	p.click(".source .remarks .lead")
	p.shows(".code h3", "in idle")
	p.inWindow(".code .lit")
}

func testFilters(p *page) {
	const total = `parseInt(document.querySelector("#total").textContent.replace(/.* of /, ""))`
	const counted = `[...document.querySelector("#filter-%s").options].find((o) => o.value === %q)?.text.match(/\((\d+)\)/)[1]`
	p.open("#text=+`BUSY`++copies.c:17+")
	p.has(1, "#list .item")
	// Each count is the length of the list that its choice gives, on either tab.
	for _, tab := range []string{"#function=busy", "#view=remarks&function=idle&file=copies.c", "#view=remarks&text=copies.c:32:3"} {
		p.open(tab)
		count := p.eval(fmt.Sprintf(counted, "tag", "vectorize"))
		p.choose("filter-tag", "vectorize")
		p.want(total, count)
		p.reload()
		count = p.eval(fmt.Sprintf(counted, "outcome", "missed"))
		p.choose("filter-outcome", "missed")
		p.want(total, strings.Replace(count, "undefined", "0", 1))
	}
	p.open("#view=remarks&function=idle&file=other.c")
	p.shows("#list", "No remark matches the filters.")
}

func testFlameGraph(p *page) {
	share := p.eval(`document.querySelector("#detail .weight").textContent`)
	p.press("g")
	p.shows(`.stack-frame[data-rank="1"]`, "loop at copies.c:17 "+share)
	p.click(`.stack-frame[title^="busy"]`)
	p.want(`document.querySelector('.stack-frame[title^="busy"]').style.getPropertyValue("--width")`, "1")
	p.click(`.stack-frame[data-rank="1"]`)
	p.shows("#detail h2", share)
}

func testHistory(p *page) {
	p.click("#filter-text")
	p.press("busy")
	p.want(`location.hash`, "#text=busy")
	p.click("#theme")
	p.click(".finding .kind")
	p.has(1, "#explanation")
	p.press(kb.Escape)
	p.want(`location.hash`, "#text=busy&theme=dark")
	p.click("#filter-text")
	p.eval("history.back()")
	p.want(`[location.hash, document.querySelector("#filter-text").value, document.documentElement.dataset.theme]`, "#theme=dark,,dark")
}

func testKeyboard(p *page) {
	p.press(kb.Tab + kb.Enter)
	p.want(`Boolean(document.activeElement.closest("#detail"))`, "true")
	p.press("s" + kb.ArrowDown + kb.ArrowDown + kb.Enter)
	p.want(`document.activeElement.matches(".source .chosen")`, "true")
	p.press("i" + kb.ArrowDown + kb.Enter)
	p.want(`document.activeElement.matches(".code .chosen")`, "true")

	p.press("c")
	p.shows("#detail > header", "inlined at copies.c:26")
	p.press("r")
	p.shows("#total", "remarks")
	p.press("h")
	p.shows("#detail > header", "inlined at copies.c:26")
}

func testSmallWindows(p *page) {
	for _, size := range [][2]int{{800, 600}, {1280, 720}} {
		p.must(p.tab.resize(size[0], size[1]))
		p.open("")
		p.inWindow(fmt.Sprintf(copiesLine, 18))
		p.want(visible(".findings .headline")+".every("+isInWindow+`) || /more finding/.test(`+visible(".hint")+`.map((e) => e.textContent))`, "true")

		// Each click on a place shows it, and scrolling sideways keeps its number.
		for range 2 {
			p.click("#detail > header .place[title$=':23']")
			p.inWindow(fmt.Sprintf(copiesLine, 23) + ".chosen")
			p.eval(`document.querySelector(".source").scrollLeft = 400`)
			p.want(`document.querySelector(".source").scrollLeft > 100`, "true")
			p.inWindow(".source .chosen")
			p.eval(`document.querySelector(".source").scrollTop = 0`)
			p.shows(".hint.below", "1 lit")
		}

		// A fold stays open when a place in it is chosen, even one that the source did not show.
		p.eval(`document.querySelectorAll(".findings details").forEach((fold) => { fold.open = true; })`)
		p.eval(`location.hash = "at=" + document.querySelector(".place").title.replace(/\d+$/, "53")`)
		p.shows(".source .chosen", "printf")
		p.inWindow(".source .chosen")
		p.has(0, ".findings details:not([open])")
	}
}
