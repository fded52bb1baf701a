package web_test

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/whyopt/whyopt/internal/testenv"
)

// patience bounds each wait. It is long, since it matters only when a test fails.
const patience = time.Minute

// A tab is a browser's, as far as the tests use it.
type tab interface {
	navigate(address string) error
	// eval returns the value of an expression, as a string.
	eval(expression string) (string, error)
	click(selector string) error
	press(keys string) error
	resize(width, height int) error
}

type chromiumTab struct{ context.Context }

func (c chromiumTab) do(step chromedp.Action[chromedp.Void]) error {
	ctx, cancel := context.WithTimeout(c.Context, patience)
	defer cancel()
	return chromedp.Do(ctx, step)
}

func (c chromiumTab) navigate(address string) error { return c.do(chromedp.Navigate(address)) }
func (c chromiumTab) click(selector string) error {
	return c.do(chromedp.Click(chromedp.CSS(selector)))
}
func (c chromiumTab) press(keys string) error { return c.do(chromedp.KeyEvent(keys)) }

func (c chromiumTab) resize(width, height int) error {
	return c.do(chromedp.EmulateViewport(int64(width), int64(height)))
}

func (c chromiumTab) eval(expression string) (string, error) {
	return chromedp.Run(c.Context, chromedp.Evaluate[string]("String("+expression+")"))
}

// startChromium starts a headless Chromium that keeps off the network.
func startChromium(t *testing.T) chromiumTab {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testenv.Tool(t, "chromium")), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	browser, closeBrowser := chromedp.NewContext(allocator)
	t.Cleanup(closeBrowser)
	if err := chromedp.Do(browser, chromedp.Navigate("about:blank")); err != nil {
		t.Fatal(err)
	}
	return chromiumTab{browser}
}

// serve starts whyopt serve in dir, and returns its address.
func serve(t *testing.T, dir string, args ...string) string {
	cmd := exec.Command(testenv.Whyopt(t), append([]string{"serve"}, args...)...)
	var stderr strings.Builder
	cmd.Dir, cmd.Stderr = dir, &stderr
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		cmd.Process.Signal(os.Interrupt)
		if err := cmd.Wait(); err != nil {
			t.Errorf("whyopt serve: %v\n%s", err, &stderr)
		}
	})
	address, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		t.Fatalf("reading the address: %v", err)
	}
	return strings.TrimSpace(address)
}

// export writes the single file, far from the sources, and returns its path.
func export(t *testing.T, dir string, args ...string) string {
	file := filepath.Join(t.TempDir(), "page.html")
	testenv.Run(t, dir, append([]string{testenv.Whyopt(t), "convert", "--to", "html", "-o", file}, args...)...)
	return file
}

// bothWays runs a test on the served page and on the file.
func bothWays(t *testing.T, browser tab, dir string, args []string, test func(*page)) {
	for way, address := range map[string]func(*testing.T) string{
		"served": func(t *testing.T) string { return serve(t, dir, args...) },
		"file":   func(t *testing.T) string { return "file://" + export(t, dir, args...) },
	} {
		t.Run(way, func(t *testing.T) {
			p := &page{T: t, tab: browser, address: address(t)}
			p.must(browser.resize(1280, 720))
			p.open("")
			test(p)
			p.want(`document.querySelector("#failure").textContent`, "")
		})
	}
}

// A page is the viewer in a tab.
type page struct {
	*testing.T
	tab     tab
	address string
}

func (p *page) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

// open loads the page afresh, in the state that a fragment names.
func (p *page) open(fragment string) {
	p.Helper()
	p.must(p.tab.navigate("about:blank"))
	p.must(p.tab.navigate(p.address + fragment))
	p.want(`document.body.dataset.ready`, "true")
}

func (p *page) reload() {
	p.Helper()
	p.settle()
	p.open(p.eval("location.hash"))
}

// settle waits until the page has drawn its state.
func (p *page) settle() {
	p.Helper()
	p.want(`document.body.ariaBusy`, "false")
}

func (p *page) click(selector string) {
	p.Helper()
	p.settle()
	p.want(visible(selector)+".length > 0", "true")
	p.must(p.tab.click(selector))
}

func (p *page) press(keys string) {
	p.Helper()
	p.settle()
	p.must(p.tab.press(keys))
}

// inWindow waits until one of the elements that a selector finds can be seen: nothing covers or
// clips the start of its first line.
func (p *page) inWindow(selector string) {
	p.Helper()
	p.want(visible(selector)+".some("+isInWindow+")", "true")
}

const isInWindow = `(e) => {
	const box = (e.querySelector(".gutter") ?? e).getClientRects()[0];
	return box && [2, Math.min(box.height, 18) - 2].every((down) => e.contains(document.elementFromPoint(box.left + 2, box.top + down)));
}`

// choose picks an option of a select, once it is on offer.
func (p *page) choose(id, value string) {
	p.Helper()
	p.want(fmt.Sprintf(`[...document.getElementById(%q).options].some((o) => o.value === %q)`, id, value), "true")
	p.eval(fmt.Sprintf(`Object.assign(document.getElementById(%q), {value: %q}).dispatchEvent(new Event("change"))`, id, value))
}

func (p *page) eval(expression string) string {
	p.Helper()
	value, err := p.tab.eval(expression)
	if err != nil {
		p.Fatalf("%s: %v", expression, err)
	}
	return value
}

func (p *page) await(expression, wanted string, met func(string) bool) {
	p.Helper()
	for deadline := time.Now().Add(patience); !met(p.eval(expression)); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.Fatalf("%s\n got: %.1000q\nwant: %q", expression, p.eval(expression), wanted)
		}
	}
}

// want waits until an expression has a value.
func (p *page) want(expression, value string) {
	p.Helper()
	p.await(expression, value, func(got string) bool { return got == value })
}

// shows waits until the visible elements that a selector finds hold a text.
func (p *page) shows(selector, text string) {
	p.Helper()
	p.await(visible(selector)+`.map((e) => e.textContent).join("\n")`, text, func(got string) bool { return strings.Contains(got, text) })
}

// has waits until so many of the elements that a selector finds are visible.
func (p *page) has(count int, selector string) {
	p.Helper()
	p.want(visible(selector)+".length", fmt.Sprint(count))
}

func visible(selector string) string {
	return fmt.Sprintf(`[...document.querySelectorAll(%q)].filter((e) => e.checkVisibility())`, selector)
}
