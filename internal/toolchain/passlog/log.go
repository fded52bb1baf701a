package passlog

import (
	"bytes"
	"context"
	"os"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/format/input"
	"github.com/whyopt/whyopt/internal/toolchain/process"
	"github.com/whyopt/whyopt/remark"
)

// usefulPasses matches all but size-info, stack-frame-layout and asm-printer, whose remarks are
// costly and about the compiler's own work. LLVM's patterns cannot negate.
const usefulPasses = "^($|[^sa]|s[^it]|si[^z]|st[^a]|a[^s])"

// A Listener hears a compile's output in order.
type Listener interface {
	// Line is given each line that is no diagnostic, with its line end.
	Line(text string)
	// Remark is given each record, which it must clone to keep. Clang does not print some kinds, so
	// they are not placed: they come late, just before the next one that is.
	Remark(r *remark.Record, placed bool)
}

// Trace compiles the unit with more flags, and replays what it printed and remarked.
func (u Unit) Trace(ctx context.Context, listener Listener, flags ...string) error {
	// LLVM writes its log a word at a time, which is far quicker to a file than to a pipe.
	log, err := os.Create(u.Temp("log"))
	if err != nil {
		return err
	}
	defer log.Close()
	records := u.Temp("records.yaml")
	command := u.Command(slices.Concat(flags, []string{
		"-o", u.Temp("traced.o"), "-Wno-everything", "-Wpass-failed", "-Wno-error=pass-failed",
		"-Rpass=" + usefulPasses, "-Rpass-missed=" + usefulPasses, "-Rpass-analysis=" + usefulPasses,
		"-fsave-optimization-record=yaml", "-foptimization-record-file=" + records, "-foptimization-record-passes=" + usefulPasses,
		"-fno-color-diagnostics", "-fno-caret-diagnostics", "-fno-show-source-location", "-fdiagnostics-show-option", "-fmessage-length=0",
	})...)
	status, err := process.Setting{Stderr: log}.Run(ctx, command)
	if err != nil {
		return err
	}
	printed, err := os.ReadFile(log.Name())
	if err != nil {
		return err
	}
	if status != 0 {
		return Failure(command[0], status, printed)
	}
	files, err := input.Find([]string{records})
	if err != nil {
		return err
	}
	reader := input.NewReader(files, input.Options{})
	defer reader.Close()
	replay(printed, reader, listener)
	return reader.Err()
}

// replay merges the log, which has the order but only the text of remarks, with their records.
func replay(log []byte, records *input.Reader, listener Listener) {
	inRemark := false
	for line := range bytes.Lines(log) {
		text := string(line)
		label, message, _ := strings.Cut(text, ": ")
		starts := !inRemark && (label == "remark" || label == "warning" && strings.Contains(text, "[-Wpass-failed"))
		for placed := !starts; !placed && records.Scan(); {
			placed = isPrintedAs(records.Record(), message)
			listener.Remark(records.Record(), placed)
		}
		if inRemark || starts {
			inRemark = !strings.Contains(text, " [-Rpass") && !strings.Contains(text, " [-Wpass-failed")
		} else if label != "note" && !strings.HasPrefix(text, "In file included from ") {
			listener.Line(text)
		}
	}
	for records.Scan() {
		listener.Remark(records.Record(), false)
	}
}

// isPrintedAs compares first lines. Clang leaves some arguments out, and adds hints of its own.
func isPrintedAs(r *remark.Record, printed string) bool {
	printed, _, _ = strings.Cut(strings.TrimSuffix(printed, "\n"), " [-")
	message, _, _ := strings.Cut(r.Message(), "\n")
	return strings.HasPrefix(message, printed) || strings.HasPrefix(printed, message)
}

// MadeBy reports whether a pass, named as in a pipeline or by its class, may have made a record.
func MadeBy(r *remark.Record, pass string) bool {
	letters := strings.NewReplacer("-", "", " ", "")
	return strings.HasPrefix(letters.Replace(strings.ToLower(pass)), letters.Replace(r.Pass))
}

// Covers reports whether the piece of IR that a pass ran on, as LLVM names it, is a function, is in
// it or holds it.
func Covers(piece, symbol string) bool {
	members := strings.Split(strings.Trim(piece, "()"), ", ")
	return piece == "[module]" || strings.HasSuffix(piece, " in function "+symbol) || slices.Contains(members, symbol)
}
