package mcp_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/aymanbagabas/go-udiff"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/whyopt/whyopt/internal/testenv"
)

// A client is the SDK's, connected to whyopt mcp.
type client struct {
	*testing.T
	session *sdk.ClientSession
	server  *exec.Cmd
	// steps has the messages of progress.
	steps chan string
}

func connect(t *testing.T, dir string, args ...string) client {
	cmd := exec.Command(testenv.Whyopt(t), append([]string{"mcp"}, args...)...)
	cmd.Dir = dir
	steps := make(chan string, 1000)
	options := &sdk.ClientOptions{ProgressNotificationHandler: func(_ context.Context, r *sdk.ProgressNotificationClientRequest) { steps <- r.Params.Message }}
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, options).Connect(t.Context(), &sdk.CommandTransport{Command: cmd}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { session.Close() })
	return client{t, session, cmd, steps}
}

// call returns a reply's text, which must hold the wanted texts, and fit 8 KB with all that goes with it.
func (c client) call(tool, arguments string, isError bool, wanted ...string) string {
	c.Helper()
	result, err := c.session.CallTool(c.Context(), &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	if err != nil {
		c.Fatalf("%s %s: %v", tool, arguments, err)
	}
	wire, err := json.Marshal(result)
	if err != nil {
		c.Fatal(err)
	}
	text := result.Content[0].(*sdk.TextContent).Text
	c.Logf("%s %s: %d bytes\n%s", tool, arguments, len(wire), text)
	missing := slices.DeleteFunc(slices.Clone(wanted), func(want string) bool { return strings.Contains(text, want) })
	if result.IsError != isError || len(wire) >= 8000 || len(missing) > 0 {
		c.Fatalf("error %t, %d bytes, lacks %q", result.IsError, len(wire), missing)
	}
	return text
}

func (c client) ask(tool, arguments string, wanted ...string) string {
	c.Helper()
	return c.call(tool, arguments, false, wanted...)
}

func (c client) tools() (names []string) {
	for tool, err := range c.session.Tools(c.Context(), nil) {
		if err != nil {
			c.Fatal(err)
		}
		names = append(names, tool.Name)
	}
	return names
}

// hotspots holds what the tests read of a reply of hotspots or why.
type hotspots struct {
	Total    int
	Cut      string
	Hotspots []struct {
		Rank      int
		InlinedAt []string `json:"inlined_at"`
		Findings  []struct {
			Kind, Message string
			Try           []string
		}
	}
}

func parse(t *testing.T, text string) (reply hotspots) {
	if err := json.Unmarshal([]byte(text), &reply); err != nil || !strings.HasPrefix(text, `{"summary":`) {
		t.Fatalf("not JSON that starts with its summary: %v", err)
	}
	return reply
}

func build(t *testing.T, dir, source, binary string) {
	testenv.WriteFile(t, dir, "two_sites.c", source)
	testenv.Run(t, dir, testenv.Whyopt(t), "build", testenv.Tool(t, "clang-22"), "-O2", "two_sites.c", "-o", binary)
}

func slowCase(t *testing.T, name string) string {
	text, err := os.ReadFile(testenv.Path(t, "testdata", "slow", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestAnAgentFindsTheCauseAndConfirmsItsEdit(t *testing.T) {
	dir := t.TempDir()
	build(t, dir, slowCase(t, "two_sites.c"), "app")
	testenv.Run(t, dir, testenv.Whyopt(t), "profile", "--", "./app")
	c := connect(t, dir, "app", "--profile", "whyopt.pprof")

	site := parse(t, c.ask("hotspots", `{}`)).Hotspots[0].InlinedAt[0]
	if site != "two_sites.c:15" {
		t.Fatalf("the hot copy is at %s", site)
	}
	cause := parse(t, c.ask("why", fmt.Sprintf(`{"at":%q}`, site), "two_sites.c:8")).Hotspots[0].Findings[0]
	if !strings.Contains(cause.Message, "not vectorized") || !strings.Contains(strings.Join(cause.Try, "\n"), "local") {
		t.Errorf("the cause is %+v", cause)
	}
	c.ask("explain", fmt.Sprintf(`{"kind":%q}`, cause.Kind), `"explanation":"`)
	c.ask("annotate", `{"function":"encode"}`, "scalar loop", "s->data[i] =")
	c.ask("why", `{"function":"mask"}`, "not vectorized")

	c.ask("why", `{"at":"two_sites.c:2"}`, `"total":0`, "No sample fell there")
	c.ask("hotspots", `{"tag":"atomic"}`, `"total":0`, "call again without")
	c.ask("diff", `{"old":"app","new":"app"}`, "no decision changed", "rebuilt")
	c.call("why", `{}`, true, "FILE:LINE")
	c.call("hotspots", `{"binary":"absent"}`, true, "absent")
	c.call("hotspots", `{"binary":"-"}`, true, "stream")
	c.call("hotspots", `{"top":-1}`, true, "top")
	c.call("explain", `{"kind":"TooCostli"}`, true, "llvm/TooCostly")

	testenv.Run(t, dir, "cp", "app", "app.old")
	build(t, dir, slowCase(t, "two_sites.fixed.c"), "app")
	c.ask("diff", `{"old":"app.old","new":"app","profile":"whyopt.pprof"}`, `"improvements":1`, "now vectorized", "two_sites.c:16")
	c.ask("why", `{"at":"two_sites.c:16"}`, "vectorized x", "the profile is not used")
}

func TestLongAnswersAreCutAndCanBePagedThrough(t *testing.T) {
	const loops = 60
	source := "void many(int **a, int n) {\n"
	for i := range loops {
		source += fmt.Sprintf("for (int i = 1; i < n; i++) a[%d][i] += a[%d][i - 1] / n; /* %s */\n", i, i, strings.Repeat(`<"&>`, 100))
	}
	dir := t.TempDir()
	build(t, dir, source+"}\nint main(void) {}\n", "app")
	c := connect(t, dir)
	c.call("hotspots", `{}`, true, "name a binary")
	c.ask("why", `{"binary":"app","function":"many","top":20}`, "are cut")

	for seen, total := 0, 1; seen < total; {
		reply := parse(t, c.ask("hotspots", fmt.Sprintf(`{"binary":"app","top":500,"skip":%d}`, seen)))
		for _, h := range reply.Hotspots {
			if seen++; h.Rank != seen {
				t.Fatalf("rank %d in place of %d", h.Rank, seen)
			}
		}
		if total = reply.Total; total < loops || len(reply.Hotspots) == 0 || (seen < total) != strings.HasSuffix(reply.Cut, fmt.Sprint("skip=", seen)) {
			t.Fatalf("after %d of %d: cut is %q", seen, total, reply.Cut)
		}
	}
	first := c.ask("annotate", `{"binary":"app","function":"many"}`, "cut: 0 lines before")
	skip := regexp.MustCompile(`skip=(\d+) to go on`).FindStringSubmatch(first)[1]
	c.ask("annotate", `{"binary":"app","function":"many","skip":`+skip+`}`, "cut: "+skip+" lines before")
}

func TestSourcesOutsideTheRootsAreNotQuoted(t *testing.T) {
	elsewhere := t.TempDir()
	build(t, elsewhere, slowCase(t, "two_sites.c"), "app")
	arguments := fmt.Sprintf(`{"binary":%q,"at":"two_sites.c:15"}`, elsewhere+"/app")
	if text := connect(t, t.TempDir()).ask("why", arguments, "not vectorized"); strings.Contains(text, "for (int i") {
		t.Error("a source outside the roots is quoted")
	}
	connect(t, t.TempDir(), "--source-root", elsewhere).ask("why", arguments, "for (int i")
}

func TestNothingRunsUnlessAllowed(t *testing.T) {
	if got, want := connect(t, t.TempDir()).tools(), []string{"annotate", "diff", "explain", "hotspots", "why"}; !slices.Equal(got, want) {
		t.Errorf("tools: %q, want %q", got, want)
	}
}

func TestLeaveToRunAddsThreeTools(t *testing.T) {
	want := []string{"annotate", "compare", "diff", "explain", "hotspots", "run", "try", "why"}
	if got := connect(t, t.TempDir(), "--allow-run").tools(); !slices.Equal(got, want) {
		t.Errorf("tools: %q, want %q", got, want)
	}
}

func TestTryGivesAPatchThatApplies(t *testing.T) {
	dir := t.TempDir()
	testenv.WriteFile(t, dir, "alias.c", strings.Replace(slowCase(t, "alias.c"), "60001", "20001", 1))
	testenv.WriteFile(t, dir, "broken.c", "int main(void) { return undeclared; }\n")
	testenv.Tool(t, "clang-22")
	c := connect(t, dir, "--allow-run")
	var reply struct{ Patch, Binary, Profile string }
	text := c.ask("try", `{"compile":["clang-22","-O2","alias.c"],"seconds":600,"pairs":9}`, "as fast", `"status":"measured"`, `"assumes":`)
	if err := json.Unmarshal([]byte(text), &reply); err != nil {
		t.Fatal(err)
	}
	c.ask("hotspots", fmt.Sprintf(`{"binary":%q,"profile":%q}`, reply.Binary, reply.Profile), "alias.c:")
	testenv.Run(t, dir, "git", "apply", testenv.WriteFile(t, dir, "best.patch", reply.Patch))
	c.call("try", `{"compile":["clang-22","broken.c"]}`, true, "undeclared")
	c.call("try", `{}`, true, "either")
}

// built is what the tests read of a reply of run.
type built struct{ Binary, Profile string }

func (c client) run(arguments string, wanted ...string) (reply built) {
	c.Helper()
	if err := json.Unmarshal([]byte(c.ask("run", arguments, wanted...)), &reply); err != nil {
		c.Fatal(err)
	}
	return reply
}

func TestAnAgentWithoutAShellBuildsEditsAndCompares(t *testing.T) {
	dir, slow := t.TempDir(), strings.Replace(slowCase(t, "alias.c"), "60001", "20001", 1)
	testenv.WriteFile(t, dir, "alias.c", slow)
	testenv.WriteFile(t, dir, "Makefile", "app: alias.c\n\t"+testenv.Tool(t, "clang-22")+" -O2 alias.c -o app\n")
	c := connect(t, dir, "--allow-run")
	old := c.run(`{"build":"make","args":["./app"]}`, `"at":"alias.c:`, `"callers":["main at alias.c:`)
	c.ask("why", fmt.Sprintf(`{"binary":%q,"profile":%q,"at":"alias.c"}`, old.Binary, old.Profile), "not vectorized")

	fixed := strings.Replace(slowCase(t, "alias.fixed.c"), "60001", "20001", 1)
	c.ask("try", fmt.Sprintf(`{"compile":["clang-22","-O2","alias.c"],"seconds":600,"pairs":3,"patch":%q}`, udiff.Unified("a/alias.c", "b/alias.c", slow, fixed)),
		`"change":"apply your patch"`, `"speedup":`)
	c.call("try", `{"compile":["clang-22","-O2","alias.c"],"patch":"make it fast"}`, true, "no unified diff")

	testenv.WriteFile(t, dir, "alias.c", fixed)
	new := c.run(`{"compile":["clang-22","-O2","alias.c"]}`)
	c.ask("compare", fmt.Sprintf(`{"old":%q,"new":%q,"seconds":600,"pairs":3}`, old.Binary, new.Binary), `"output_same":true`, `"old_seconds":`)
	c.call("run", `{"build":"echo no rule; false","args":["./app"]}`, true, "no rule", "exit status 1")
}

func TestACallTellsItsProgressAndCanBeCancelled(t *testing.T) {
	dir := t.TempDir()
	testenv.WriteFile(t, dir, "waits.c", "#include <unistd.h>\nint main(void) { for (;;) pause(); }\n")
	c := connect(t, dir, "--allow-run")
	for _, tool := range []string{"run", "try"} {
		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			for step := range c.steps {
				if strings.HasPrefix(step, "running") {
					break
				}
			}
			cancel()
		}()
		params := &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(`{"compile":["gcc","waits.c"],"seconds":60000}`), Meta: sdk.Meta{"progressToken": tool}}
		if _, err := c.session.CallTool(ctx, params); !errors.Is(err, context.Canceled) {
			t.Fatalf("%s: %v", tool, err)
		}
		// The server answers one call at a time, so this shows that the last has ended.
		c.ask("explain", `{"kind":"llvm/TooCostly"}`)
	}
}

func TestAnErrorThatQuotesALongArgumentIsCut(t *testing.T) {
	c, long := connect(t, t.TempDir()), strings.Repeat("<x", 9000)
	c.call("explain", fmt.Sprintf(`{"kind":%q}`, long), true, "no kind is called", "whyopt catalog list")
	c.call("hotspots", fmt.Sprintf(`{"top":%q}`, long), true, "top")
}

func TestOneRowWithLongPathsFits(t *testing.T) {
	dir := filepath.Join(t.TempDir(), strings.Repeat("R&D ", 50))
	build(t, dir, slowCase(t, "two_sites.c"), "app")
	connect(t, t.TempDir()).ask("why", fmt.Sprintf(`{"binary":%q,"at":"two_sites.c:15"}`, dir+"/app"), `{"summary":`, "structured content")
}

func TestAServerThatIsTerminatedEndsItsBuild(t *testing.T) {
	dir := t.TempDir()
	c := connect(t, dir, "--allow-run")
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		c.session.CallTool(t.Context(), &sdk.CallToolParams{Name: "run", Arguments: json.RawMessage(`{"build":"echo $$ >pid; exec sleep 100","args":["./app"]}`)})
	}()
	var pid int
	for pid == 0 {
		select {
		case <-ended:
			t.Fatal("the build did not start")
		case <-time.After(10 * time.Millisecond):
			text, _ := os.ReadFile(filepath.Join(dir, "pid"))
			pid, _ = strconv.Atoi(strings.TrimSpace(string(text)))
		}
	}
	if err := c.server.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	c.session.Wait()
	if syscall.Kill(pid, 0) == nil {
		syscall.Kill(pid, syscall.SIGKILL)
		t.Error("the build goes on")
	}
}

func TestACancelledRunEndsTheProgramsChildren(t *testing.T) {
	dir := t.TempDir()
	pipe := filepath.Join(dir, "alive")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	testenv.WriteFile(t, dir, "forks.c", "#include <fcntl.h>\n#include <unistd.h>\n"+
		"int main(int n, char **words) { if (!fork()) { int alive = open(words[1], O_WRONLY); sleep(60); return write(alive, \"x\", 1); } pause(); }\n")
	c := connect(t, dir, "--allow-run")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go c.session.CallTool(ctx, &sdk.CallToolParams{Name: "run", Arguments: json.RawMessage(fmt.Sprintf(`{"compile":["gcc","forks.c"],"args":[%q]}`, pipe))})
	alive, err := os.Open(pipe) // waits for the child
	if err != nil {
		t.Fatal(err)
	}
	defer alive.Close()
	cancel()
	if written, err := io.ReadAll(alive); err != nil || len(written) > 0 {
		t.Errorf("the child went on, and wrote %q (%v)", written, err)
	}
}
