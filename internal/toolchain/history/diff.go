package history

import (
	"regexp"
	"strings"
	"sync"

	"github.com/aymanbagabas/go-udiff"
)

// noise matches what differs between dumps of the same code: debug locations, the numbers of
// metadata and of attribute groups, the order of predecessors, and machine code's slot indexes.
var noise = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`,? !dbg !\d+| [!#]\d+| +; preds = .*|,? debug-location .*|^\d*B?\t`)
})

func withoutNoise(dump string) string {
	var text strings.Builder
	for line := range strings.Lines(dump) {
		if code := strings.TrimSpace(line); code == "" || strings.HasPrefix(code, "#dbg_") || strings.HasPrefix(code, "(loop: ") || strings.Contains(code, "DBG_") {
			continue
		}
		text.WriteString(noise().ReplaceAllString(line, ""))
	}
	return text.String()
}

func isWholeFunction(dump string) bool {
	return strings.HasPrefix(dump, "define ") || strings.Contains(dump, "\ndefine ")
}

// compare fills in what the step did, from the dumps around it.
func (s *Step) compare(before, after string) {
	if before == after {
		return
	}
	s.Changed = true
	_, s.Diff, _ = strings.Cut(udiff.Unified("before", "after", before, after), "+++ after\n")
	s.Added, s.Removed = strings.Count(s.Diff, "\n+"), strings.Count(s.Diff, "\n-")
	if isWholeFunction(after) {
		// An instruction is indented by two. Its further lines are by more, or close a switch.
		s.Instructions = strings.Count(after, "\n  ") - strings.Count(after, "\n   ") - strings.Count(after, "\n  ]")
	}
}
