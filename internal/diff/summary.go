package diff

import (
	"fmt"
	"strings"
)

// Summary returns the totals as a sentence, which every view starts with.
func (r *Result) Summary() string {
	counted := func(n int, noun string) string {
		if n != 1 {
			noun += "s"
		}
		return fmt.Sprintf("%d %s", n, noun)
	}
	text := "no decision changed"
	if r.Regressions+r.Improvements+r.Neutral > 0 {
		text = strings.Join([]string{counted(r.Regressions, "regression"), counted(r.Improvements, "improvement"), counted(r.Neutral, "other change")}, ", ")
	}
	text += fmt.Sprintf(" (%d compared", r.Compared)
	if r.CallsAdded+r.CallsRemoved > 0 {
		text += fmt.Sprintf("; %s added, %d removed", counted(r.CallsAdded, "call"), r.CallsRemoved)
	}
	return text + ")"
}

// Word returns the effect as a heading shows it.
func (e Effect) Word() string {
	if e == Neutral {
		return "changed"
	}
	return string(e)
}
