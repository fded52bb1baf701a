// Package reduce cuts a compile down to what a bug report needs: the smallest IR that gives a
// remark, or the one execution of a pass that breaks a test.
package reduce

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/whyopt/whyopt/internal/toolchain/passlog"
	"github.com/whyopt/whyopt/remark"
)

// An Execution is one run of a pass that LLVM could have skipped.
type Execution struct {
	Source string `json:"source"`
	// Number is its -opt-bisect-limit within the source, from 1.
	Number int    `json:"number"`
	Pass   string `json:"pass"`
	// On is the piece of IR that it ran on, in LLVM's words.
	On string `json:"on"`
}

// An executionLog lists a source's executions, from what a compile with a limit prints.
type executionLog struct {
	source     string
	executions []Execution
}

func (l *executionLog) Line(text string) {
	if rest, ok := strings.CutPrefix(strings.TrimSuffix(text, "\n"), "BISECT: running pass ("); ok {
		number, rest, _ := strings.Cut(rest, ") ")
		e := Execution{Source: l.source}
		e.Number, _ = strconv.Atoi(number)
		e.Pass, e.On, _ = strings.Cut(rest, " on ")
		l.executions = append(l.executions, e)
	}
}

// maker returns the execution that made a record which has just been heard.
func (l *executionLog) maker(r *remark.Record, placed bool) Execution {
	for _, e := range slices.Backward(l.executions) {
		if placed || passlog.MadeBy(r, e.Pass) && passlog.Covers(e.On, r.Function) {
			return e
		}
	}
	return Execution{Number: 1}
}

const everyPass = -1

// limit returns the flags that skip all executions after the first n.
func limit(n int) []string { return passlog.LLVM(fmt.Sprint("-opt-bisect-limit=", n)) }

// irBefore returns the module as an execution found it. It is empty for a machine pass.
func irBefore(ctx context.Context, unit passlog.Unit, e Execution) (string, error) {
	file := unit.Temp("before.ll")
	os.Remove(file)
	if _, err := unit.IR(ctx, append(limit(e.Number-1), passlog.LLVM("-opt-bisect-print-ir-path="+file)...)...); err != nil {
		return "", err
	}
	text, err := os.ReadFile(file)
	if os.IsNotExist(err) {
		return "", nil
	}
	return string(text), err
}
