// Package terminal renders results as text, in colour where that is welcome.
package terminal

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/term"

	"github.com/whyopt/whyopt/internal/analysis/wording"
	"github.com/whyopt/whyopt/remark"
)

// A Style says what the output can show.
type Style struct {
	Colour bool
	// Width is the number of columns at which prose wraps; 0 for no wrapping.
	Width int
	// Dir is the folder to which paths are shown relative.
	Dir string
}

// StyleOf returns the style that suits a writer: colour and wrapping only on a terminal.
func StyleOf(w io.Writer) Style {
	var style Style
	style.Dir, _ = os.Getwd() // without it, paths are just longer
	if file, ok := w.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		style.Colour = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
		style.Width, _, _ = term.GetSize(int(file.Fd()))
	}
	return style
}

// An ink is the parameter of an ANSI colour sequence.
type ink string

const (
	plain  ink = ""
	bold   ink = "1"
	dim    ink = "2"
	red    ink = "1;31"
	green  ink = "32"
	yellow ink = "33"
	cyan   ink = "36"
)

// A page collects text, so that only one write can fail.
type page struct {
	Style
	strings.Builder
}

func (p *page) flush(w io.Writer) error {
	_, err := io.WriteString(w, p.String())
	return err
}

// put writes text in an ink. The text may come from an input: it cannot control the terminal.
func (p *page) put(colour ink, text string) {
	text = wording.Printable(text)
	if p.Colour && colour != plain && text != "" {
		text = "\x1b[" + string(colour) + "m" + text + "\x1b[0m"
	}
	p.WriteString(text)
}

// line is put, and then a new line.
func (p *page) line(colour ink, text string) {
	p.put(colour, text)
	p.WriteByte('\n')
}

// prose writes a label and a text that wraps under itself.
func (p *page) prose(indent int, labelInk ink, label string, textInk ink, text string) {
	p.WriteString(strings.Repeat(" ", indent))
	p.put(labelInk, label)
	margin := indent + len(label)
	for p.Width > margin+20 && len(text) > p.Width-margin {
		cut := strings.LastIndexByte(text[:p.Width-margin], ' ')
		if cut <= 0 {
			break
		}
		p.line(textInk, text[:cut])
		p.WriteString(strings.Repeat(" ", margin))
		text = text[cut+1:]
	}
	p.line(textInk, text)
}

// place returns FILE:LINE, with the file relative to Dir if it is inside, else its base name.
func (p *page) place(location remark.Location) string {
	if location.IsZero() {
		return ""
	}
	file := location.File
	if relative, err := filepath.Rel(p.Dir, file); err == nil && filepath.IsLocal(relative) && p.Dir != "/" {
		file = relative
	} else if filepath.IsAbs(file) {
		file = filepath.Base(file)
	}
	return file + ":" + strconv.Itoa(int(location.Line))
}

// thousands returns n with its digits grouped.
func thousands[T ~int | ~int64 | ~uint64](n T) string {
	digits := fmt.Sprint(n)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// counted returns "1 thing" or "2 things".
func counted[T ~int | ~int64](n T, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return thousands(n) + " " + noun
}

// percent returns a share as a percentage, with a decimal only where it is small.
func percent(share float64) string {
	if share > 0 && share < 0.0095 {
		return fmt.Sprintf("%.1f%%", 100*share)
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}
