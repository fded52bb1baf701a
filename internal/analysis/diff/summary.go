package diff

import (
	"fmt"
	"strings"

	"github.com/whyopt/whyopt/internal/analysis/wording"
)

// Summary returns the totals as a sentence, which every view starts with.
func (r *Result) Summary() string {
	text := "no decision changed"
	if r.Regressions+r.Improvements+r.Neutral > 0 {
		text = strings.Join([]string{wording.Counted(r.Regressions, "regression"), wording.Counted(r.Improvements, "improvement"), wording.Counted(r.Neutral, "other change")}, ", ")
	}
	text += fmt.Sprintf(" (%d compared", r.Compared)
	if r.CallsAdded+r.CallsRemoved > 0 {
		text += fmt.Sprintf("; %s added, %d removed", wording.Counted(r.CallsAdded, "call"), r.CallsRemoved)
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
