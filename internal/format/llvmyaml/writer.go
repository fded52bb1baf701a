package llvmyaml

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/whyopt/whyopt/internal/format/llvmremark"
	"github.com/whyopt/whyopt/remark"
)

// A Writer is a format.Writer. It lays documents out as LLVM does.
type Writer struct{ out *bufio.Writer }

// NewWriter returns a writer to out.
func NewWriter(out io.Writer) *Writer { return &Writer{bufio.NewWriterSize(out, 64<<10)} }

// Close writes what is buffered.
func (w *Writer) Close() error { return w.out.Flush() }

// Write adds a record.
func (w *Writer) Write(r *remark.Record) error {
	r, err := llvmremark.Flatten(r)
	if err != nil {
		return err
	}
	b := append(append(append(w.out.AvailableBuffer(), "--- !"...), llvmremark.TypeOf(r).String()...), '\n')
	b = appendField(b, "Pass", r.Pass)
	b = appendField(b, "Name", r.Name)
	b = appendLocation(b, "", r.Location)
	b = appendField(b, "Function", r.Function)
	if r.HasHotness {
		b = append(strconv.AppendUint(appendKey(b, "Hotness"), r.Hotness, 10), '\n')
	}
	if len(r.Args) > 0 {
		b = append(b, "Args:\n"...)
	}
	for _, arg := range r.Args {
		b = appendField(append(b, "  - "...), arg.Key, arg.Value)
		b = appendLocation(b, "    ", arg.Location)
	}
	_, err = w.out.Write(append(b, "...\n"...))
	return err
}

func appendKey(b []byte, key string) []byte {
	const column = "                "
	if key == "" || wordLength([]byte(key)) < len(key) {
		b = appendScalar(b, key)
	} else {
		b = append(b, key...)
	}
	return append(append(b, ':'), column[min(len(key), len(column)-1):]...)
}

func appendField(b []byte, key, value string) []byte {
	return append(appendScalar(appendKey(b, key), value), '\n')
}

func appendLocation(b []byte, indent string, l remark.Location) []byte {
	if l == (remark.Location{}) {
		return b
	}
	b = appendScalar(append(appendKey(append(b, indent...), "DebugLoc"), "{ File: "...), l.File)
	b = strconv.AppendUint(append(b, ", Line: "...), uint64(l.Line), 10)
	b = strconv.AppendUint(append(b, ", Column: "...), uint64(l.Column), 10)
	return append(b, " }\n"...)
}

// appendScalar writes text so that any YAML parser reads it as a string.
func appendScalar(b []byte, text string) []byte {
	if isPlain(text) {
		return append(b, text...)
	}
	if !strings.ContainsFunc(text, needsEscape) {
		return append(append(append(b, '\''), strings.ReplaceAll(text, "'", "''")...), '\'')
	}
	b = append(b, '"')
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == '"' || r == '\\':
			b = append(b, '\\', byte(r))
		case r == '\n':
			b = append(b, `\n`...)
		case r == utf8.RuneError || !needsEscape(r):
			b = append(b, text[:size]...) // YAML has no escape for a byte that is not UTF-8
		case r < 0x100:
			b = fmt.Appendf(b, `\x%02X`, r)
		default:
			b = fmt.Appendf(b, `\U%08X`, r)
		}
		text = text[size:]
	}
	return append(b, '"')
}

func needsEscape(r rune) bool { return r == utf8.RuneError || !unicode.IsPrint(r) }

func isPlain(text string) bool {
	if text == "" || text[0]-'0' < 10 || !isWordByte(text[0]) || text[len(text)-1] == ' ' {
		return false
	}
	for i := range len(text) {
		if c := text[i]; !isWordByte(c) && c != '-' && c != '.' && c != ' ' {
			return false
		}
	}
	if len(text) <= len("false") {
		switch strings.ToLower(text) {
		case "null", "true", "false", "yes", "no", "on", "off":
			return false
		}
	}
	return true
}
