// Package markdown renders results for a pull request or a CI job's summary.
package markdown

import (
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/whyopt/whyopt/internal/analysis/diff"
	"github.com/whyopt/whyopt/internal/analysis/wording"
	"github.com/whyopt/whyopt/remark"
)

// Diff writes the changes between two builds as a table. Paths are shown relative to dir.
func Diff(w io.Writer, dir string, r *diff.Result) error {
	place := func(location remark.Location) string {
		file := filepath.Base(location.File)
		if relative, err := filepath.Rel(dir, location.File); err == nil && filepath.IsLocal(relative) {
			file = relative
		}
		return code(fmt.Sprintf("%s:%d", file, location.Line))
	}
	var out strings.Builder
	fmt.Fprintf(&out, "### Optimizations: %s → %s\n\n%s\n", code(r.Old), code(r.New), r.Summary())
	if len(r.Changes) > 0 {
		out.WriteString("\n| Effect | Time | Where | Change | Old | New |\n|---|--:|---|---|---|---|\n")
	}
	for _, c := range r.Changes {
		effect, share, where := c.Effect.Word(), "", code(c.Frame)
		if c.Effect == diff.Regression {
			effect = "**" + effect + "**"
		}
		if c.Share > 0 {
			share = fmt.Sprintf("%.1f%%", 100*c.Share)
		}
		if !c.Location.IsZero() {
			where += " at " + place(c.Location)
		}
		if last := len(c.InlinedAt) - 1; last >= 0 {
			where += ", inlined at " + place(c.InlinedAt[last]) + " in " + code(c.Display)
		}
		fmt.Fprintf(&out, "| %s | %s | %s | %s | %s | %s |\n", effect, share, where, text(c.Message), side(c.Old), side(c.New))
	}
	if r.Omitted > 0 {
		fmt.Fprintf(&out, "\nNot shown: %d more. `--top 0` shows all.\n", r.Omitted)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func side(s *diff.Side) string {
	if s == nil {
		return ""
	}
	return text(s.Message)
}

var markup = regexp.MustCompile("[\\\\`*_<>\\[\\]|&~$#@!]")

// text keeps words from an input from becoming markup, a link or another cell.
func text(s string) string { return markup.ReplaceAllString(wording.Printable(s), `\$0`) }

// code sets a name in a span that it cannot end.
func code(s string) string {
	s = strings.ReplaceAll(wording.Printable(s), "|", `\|`)
	switch {
	case s == "":
		return ""
	case !strings.Contains(s, "`"):
		return "`" + s + "`"
	}
	fence := strings.Repeat("`", strings.Count(s, "`")+1)
	return fence + " " + s + " " + fence
}
