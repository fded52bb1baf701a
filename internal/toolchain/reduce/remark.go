package reduce

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/format/jsonl"
	"github.com/whyopt/whyopt/internal/toolchain/passlog"
	"github.com/whyopt/whyopt/internal/toolchain/process"
)

// A Request names a remark.
type Request struct {
	// Kind is as in listing.Filter. The first remark that fits is taken.
	Kind, Function string
	Catalog        *catalog.Catalog
	// List is the start of a command line that runs whyopt list with that catalog.
	List []string
	// FileName is what the command that reproduces the remark calls the IR.
	FileName string
	Progress func(step string)
}

// ReductionSchema names the form of a Reduction.
const ReductionSchema = "whyopt.reduction/1"

// A Reduction is the smallest IR found that gives a remark.
type Reduction struct {
	Schema string `json:"schema"`
	// Remark is the one of the real compile.
	Remark   jsonl.Line `json:"remark"`
	Compiler string     `json:"compiler"`
	// Command gives a remark of the same kind, in the same function, on IR.
	Command []string `json:"command"`
	// IR starts with comments that hold the remark, the compiler's version and Command.
	IR string `json:"ir"`
	// Lines counts those of IR, and OriginalLines those of the module that it was cut from.
	Lines         int `json:"lines"`
	OriginalLines int `json:"original_lines"`
}

// A reducer works on one remark.
type reducer struct {
	Request
	unit passlog.Unit
	sighting
}

// Remark reduces the IR of the source that defines a function, so that it still gives a remark.
func Remark(ctx context.Context, call *passlog.Call, request Request) (*Reduction, error) {
	reduceTool, err := call.Tool("llvm-reduce")
	if err != nil {
		return nil, err
	}
	r := &reducer{Request: request}
	r.Progress("looking for the remark")
	if err := r.find(ctx, call); err != nil {
		return nil, err
	}
	r.Progress("reproducing it outside clang")
	command, whole, err := r.reproduce(ctx)
	if err != nil {
		return nil, err
	}
	r.Progress("running llvm-reduce")
	r.extract(ctx)
	reduced := call.Temp("reduced.ll")
	if _, err := passlog.Output(ctx, reduceTool, fmt.Sprint("-j=", min(runtime.NumCPU(), 8)), "--test=/bin/sh", "--test-arg="+r.script(), "-o", reduced, r.input()); err != nil {
		return nil, err
	}
	text, err := os.ReadFile(reduced)
	if err != nil {
		return nil, err
	}
	result := &Reduction{
		Schema: ReductionSchema, Remark: r.line, Compiler: "clang " + call.Compiler.Version,
		Command: append(command, r.FileName), OriginalLines: strings.Count(whole, "\n"),
	}
	about := strings.Join(strings.Fields(fmt.Sprintf("%s, %s: %s [%s]", result.Compiler, r.record.Location, r.line.Message, r.line.Kind)), " ")
	result.IR = fmt.Sprintf("; %s\n; %s\n%s", about, process.ShellLine(result.Command...), withoutHeader(string(text)))
	result.Lines = strings.Count(result.IR, "\n")
	return result, nil
}

// withoutHeader drops the lines that name files of this machine.
func withoutHeader(module string) string {
	lines := slices.Collect(strings.Lines(module))
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool {
		return strings.HasPrefix(line, "; ModuleID = ") || strings.HasPrefix(line, "source_filename = ")
	}), "")
}

// extract drops the other functions where the remark can do without them, which llvm-reduce would
// take hundreds of slow tries to do.
func (r *reducer) extract(ctx context.Context) {
	tool, err := r.unit.Tool("llvm-extract")
	if err != nil {
		return
	}
	part := r.unit.Temp("part.ll")
	for _, withCallees := range []string{"--recursive=false", "--recursive"} {
		_, err := passlog.Output(ctx, tool, "-S", withCallees, "--func="+r.record.Function, "-o", part, r.input())
		if err == nil && r.isInteresting(ctx, part) && os.Rename(part, r.input()) == nil {
			return
		}
	}
}
