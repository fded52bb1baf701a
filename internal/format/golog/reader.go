// Package golog reads the optimizer log that the Go compiler writes under -gcflags=-json=0,DIR:
// for each source file a header, and then one diagnostic of the Language Server Protocol a line.
//
// A record's Name is the diagnostic's code. The log does not name the function, so Function is
// empty. The steps by which a value escapes become arguments: Flow for each, and Sink for the last.
package golog

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/whyopt/whyopt/internal/format"
	"github.com/whyopt/whyopt/remark"
)

// A Reader is a format.Reader.
type Reader struct {
	lines   *format.Lines
	options format.Options
	header  entry
	record  remark.Record
}

// An entry is a header or a diagnostic.
type entry struct {
	Version   int    `json:"version"`
	Package   string `json:"package"`
	GOOS      string `json:"goos"`
	GOARCH    string `json:"goarch"`
	GoVersion string `json:"gc_version"`
	File      string `json:"file"`

	Range    span   `json:"range"`
	Severity int    `json:"severity"`
	Code     string `json:"code"`
	Source   string `json:"source"`
	Message  string `json:"message"`
	Related  []struct {
		Location struct {
			URI   string `json:"uri"`
			Range span   `json:"range"`
		} `json:"location"`
		Message string `json:"message"`
	} `json:"relatedInformation"`

	Unknown jsontext.Value `json:",embed"`
}

// A span counts from 1, unlike those of the protocol.
type span struct {
	Start struct {
		Line      uint32 `json:"line"`
		Character uint32 `json:"character"`
	} `json:"start"`
}

func (s span) in(file string) remark.Location {
	return remark.Location{File: file, Line: s.Start.Line, Column: s.Start.Character}
}

// NewReader returns a reader of one log file, or of several that were joined.
func NewReader(source io.Reader, options format.Options) *Reader {
	return &Reader{lines: format.NewLines(source, options.Warn), options: options}
}

// Record returns the record that Scan found.
func (r *Reader) Record() *remark.Record { return &r.record }

// Err returns the failure to read, if any, that ended the scan.
func (r *Reader) Err() error { return r.lines.Err() }

// Scan advances to the next record, and reports whether there is one.
func (r *Reader) Scan() bool {
	for line := r.lines.Next(); line != nil; line = r.lines.Next() {
		var e entry
		switch err := json.Unmarshal(line, &e, jsontext.AllowInvalidUTF8(true)); {
		case err != nil:
			r.lines.Skip(err)
		case e.GoVersion != "":
			if r.header = e; e.Version != 0 {
				r.options.Warn(format.Problem{Message: fmt.Sprintf("the log has version %d and is read as version 0", e.Version)})
			}
		case e.Code == "":
			r.lines.Skip(errors.New("it has no code"))
		default:
			r.convert(&e)
			return true
		}
	}
	return false
}

func (r *Reader) convert(e *entry) {
	record := &r.record
	*record = remark.Record{
		ID:       remark.ID{Unit: r.options.Unit, Index: record.ID.Index + 1},
		Producer: remark.Go, Stage: remark.StageCompile, Name: e.Code,
		Location: e.Range.in(r.header.File),
		Args:     append(record.Args[:0], remark.Arg{Key: remark.TextKey, Value: cmp.Or(e.Message, e.Code)}),
		Extra:    format.AppendFields([]remark.Field{{Key: "package", Value: r.header.Package}}, e.Unknown),
	}
	record.Pass, record.Outcome = classify(e.Code)
	for _, related := range e.Related {
		where := related.Location.Range.in(fileOf(related.Location.URI))
		switch {
		case related.Message != "inlineLoc":
			step := strings.TrimSpace(strings.TrimPrefix(related.Message, "escflow:"))
			record.Args = append(record.Args, remark.Arg{Key: remark.TextKey, Value: "; "}, remark.Arg{Key: "Flow", Value: step, Location: where})
		case len(record.Args) == 1:
			// The log goes from the outermost call inward.
			record.InlinedAt, record.Location = append(record.InlinedAt, record.Location), where
		default:
			record.Extra = append(record.Extra, remark.Field{Key: fmt.Sprintf("flow %d inlines", len(record.Args)/2), Value: where.String()})
		}
	}
	slices.Reverse(record.InlinedAt)
	if len(record.Args) > 1 {
		record.Args[len(record.Args)-1].Key = "Sink"
	}
}

// classify returns the pass that logs a code, which the log leaves out, and the code's outcome.
func classify(code string) (string, remark.Outcome) {
	switch code {
	case "isInBounds", "isSliceInBounds":
		return "checkbce", remark.Missed
	case "nilcheck":
		return "genssa", remark.Missed
	case "copy":
		return "lower", remark.Missed
	case "escape", "escapes":
		return "escape", remark.Missed
	case "leak":
		return "escape", remark.Analysis
	case "cannotInlineFunction", "cannotInlineCall":
		return "inline", remark.Missed
	case "canInlineFunction":
		return "inline", remark.Analysis
	case "iteration-variable-to-heap":
		return "loopvar", remark.Missed
	case "iteration-variable-to-stack", "loop-modified-range", "loop-modified-for":
		return "loopvar", remark.Analysis
	}
	return "", remark.Analysis
}

func fileOf(uri string) string {
	parsed, err := url.Parse(uri)
	if err != nil {
		return strings.TrimPrefix(uri, "file://")
	}
	// A path that is not absolute, as under -trimpath or on Windows, starts in the host.
	return parsed.Host + parsed.Path
}
