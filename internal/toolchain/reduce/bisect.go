package reduce

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/whyopt/whyopt/internal/toolchain/compiler"
	"github.com/whyopt/whyopt/internal/toolchain/passlog"
	"github.com/whyopt/whyopt/internal/toolchain/process"
)

// A Test is a shell command that succeeds on a good build. It gets the build's output as $1.
type Test struct {
	Command string
	// Timeout ends a run, which then counts as failed.
	Timeout  time.Duration
	Progress func(step string)
}

// BisectionSchema names the form of a Bisection.
const BisectionSchema = "whyopt.bisection/1"

// A Bisection names the first execution after which a test fails.
type Bisection struct {
	Schema  string    `json:"schema"`
	Culprit Execution `json:"culprit"`
	// Executions counts those of all sources, and Builds the tries that it took.
	Executions int `json:"executions"`
	Builds     int `json:"builds"`
	// Failure says how the test, or the compiler, failed with the culprit.
	Failure string `json:"failure"`
	// Good and Bad are the flags for the culprit's source that stop before it and after it.
	Good []string `json:"good"`
	Bad  []string `json:"bad"`
	// IR is the module as the culprit found it. It is empty for a pass of the code generator.
	IR string `json:"-"`
}

// A bisector builds with only the first executions of a call, its sources taken in order.
type bisector struct {
	call       *passlog.Call
	test       Test
	executions []Execution
	// compiled holds the limit with which each source's object was last made.
	compiled map[string]int
	builds   int
}

// Bisect searches for the execution that turns a passing test into a failing one. It writes the
// call's own output, over and over.
func Bisect(ctx context.Context, call *passlog.Call, test Test) (*Bisection, error) {
	if call.LTO() {
		return nil, errors.New("the passes of an LTO link cannot be bisected this way; drop -flto")
	}
	if len(call.Sources()) > 1 && call.Stop != compiler.AtLink {
		return nil, errors.New("name one source, or drop -c")
	}
	b := &bisector{call: call, test: test, compiled: map[string]int{}}
	test.Progress("listing the passes")
	if err := b.list(ctx); err != nil {
		return nil, err
	}
	good, bad := 0, len(b.executions)
	if failure, err := b.try(ctx, good); err != nil {
		return nil, err
	} else if failure != "" {
		return nil, fmt.Errorf("no pass is to blame: with every optional one skipped, %s", failure)
	}
	failure, err := b.try(ctx, bad)
	if err != nil {
		return nil, err
	} else if failure == "" {
		return nil, fmt.Errorf("there is nothing to bisect: the test passes with all %d pass executions", bad)
	}
	for bad-good > 1 {
		middle := (good + bad) / 2
		if how, err := b.try(ctx, middle); err != nil {
			return nil, err
		} else if how == "" {
			good = middle
		} else {
			bad, failure = middle, how
		}
	}
	culprit := b.executions[bad-1]
	result := &Bisection{
		Schema: BisectionSchema, Culprit: culprit, Executions: len(b.executions), Builds: b.builds, Failure: failure,
		Good: limit(culprit.Number - 1), Bad: limit(culprit.Number),
	}
	result.IR, err = irBefore(ctx, b.unit(culprit.Source), culprit)
	return result, err
}

func (b *bisector) unit(source string) passlog.Unit {
	return passlog.Unit{Call: b.call, Source: source}
}

// list finds the executions. If the compiler crashes, those up to the crash are all that matter.
func (b *bisector) list(ctx context.Context) error {
	for _, source := range b.call.Sources() {
		held, err := process.Setting{}.RunHeld(ctx, b.unit(source).Command(append(limit(everyPass), "-o", b.call.Temp("listed.o"))...))
		if err != nil {
			return err
		}
		log := executionLog{source: source}
		for line := range strings.Lines(held.Stderr.String()) {
			log.Line(line)
		}
		if held.Status != 0 && len(log.executions) == 0 {
			return passlog.Failure(b.call.Compiler.Path, held.Status, held.Stderr.Bytes())
		}
		b.executions = append(b.executions, log.executions...)
	}
	return nil
}

// try builds with the first n executions and runs the test. It returns how that failed, or "".
func (b *bisector) try(ctx context.Context, n int) (failure string, err error) {
	b.builds++
	b.test.Progress(fmt.Sprintf("testing with %d of %d pass executions", n, len(b.executions)))
	output := compiler.Absolute(b.call.OutputOf(b.call.Sources()[0]), "")
	for _, command := range b.commands(n) {
		held, err := process.Setting{}.RunHeld(ctx, command)
		if err != nil || held.Interrupted {
			return "", errors.Join(err, errInterrupted)
		}
		if held.Status != 0 {
			clear(b.compiled)
			lines := slices.DeleteFunc(slices.Collect(strings.Lines(held.Stderr.String())), func(line string) bool { return strings.HasPrefix(line, "BISECT: ") })
			return passlog.Failure(command[0], held.Status, []byte(strings.Join(lines, ""))).Error(), nil
		}
	}
	return b.runTest(ctx, output)
}

var errInterrupted = errors.New("the search was cut short")

// commands returns the build. Each compiler process counts for itself, so sources compile apart.
func (b *bisector) commands(n int) (commands [][]string) {
	whole := slices.Concat([]string{b.call.Compiler.Path}, b.call.Args, []string{"-Qunused-arguments", "-fno-crash-diagnostics"})
	sources := b.call.Sources()
	if len(sources) == 1 {
		return [][]string{append(whole, limit(n)...)}
	}
	for i, source := range sources {
		own := 0
		for _, e := range b.executions[:n] {
			if e.Source == source {
				own = e.Number
			}
		}
		object := b.call.Temp(fmt.Sprint(i, ".o"))
		if last, ok := b.compiled[source]; !ok || last != own {
			b.compiled[source] = own
			commands = append(commands, b.unit(source).Command(append(limit(own), "-o", object)...))
		}
		if at := slices.Index(whole, source); at >= 0 {
			whole[at] = object
		}
	}
	return append(commands, whole)
}

func (b *bisector) runTest(ctx context.Context, output string) (failure string, err error) {
	// A miscompiled program may print for ever, or leave children that do.
	log, err := os.Create(b.call.Temp("test.log"))
	if err != nil {
		return "", err
	}
	defer log.Close()
	timed, cancel := context.WithTimeout(ctx, b.test.Timeout)
	defer cancel()
	cmd := process.Setting{Stderr: log}.Command(timed, []string{"/bin/sh", "-c", b.test.Command, "sh", output})
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	if err := cmd.Start(); err != nil {
		return "", err
	}
	stop := process.Forward(cmd.Process)
	status, err := process.Wait(timed, cmd)
	if stop() {
		cmd.Cancel()
		return "", errInterrupted
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Sprintf("the test did not end within %v (--timeout)", b.test.Timeout), nil
	case err != nil || status == 0:
		return "", err
	}
	printed := make([]byte, 1000)
	n, _ := log.ReadAt(printed, 0)
	return passlog.Failure("the test", status, printed[:n]).Error(), nil
}
