package check

import (
	"strings"

	"github.com/whyopt/whyopt/internal/format/pattern"
)

// The verbs of an assertion.
const (
	expect = "expect"
	forbid = "forbid"
)

// A comment is one assertion as it is written.
type comment struct {
	verb, name string
	// line is the comment's own. It speaks of the lines from first to last: a statement, with any
	// pragmas before it.
	line, first, last uint32
}

var (
	// commentPattern skips string and character literals to find where a line's comment starts.
	commentPattern = pattern.Lazy("^((?:\"(?:[^\"\\\\]|\\\\.)*\"|`[^`]*`|'(?:[^'\\\\]|\\\\.)'|/\\*.*?\\*/|[^\"`])*?)(?://+|/\\*+)!?\\s*whyopt:(.*)$")
	// remarkPattern ends an assertion's names, and starts whatever its author has to add.
	remarkPattern = pattern.Lazy(`\*/|//|\s--|\(|:\s`)
)

// scan returns the assertions of a source file.
func scan(lines []string) (comments []comment) {
	for i, line := range lines {
		if !strings.Contains(line, "whyopt:") {
			continue
		}
		match := commentPattern().FindStringSubmatch(line)
		if match == nil {
			continue
		}
		words := strings.FieldsFunc(remarkPattern().Split(match[2], 2)[0], func(r rune) bool { return r == ',' || r == ' ' || r == '\t' })
		if len(words) == 0 || len(words) > 2 && words[0] != expect && words[0] != forbid {
			continue // prose, where two words may be a misspelt assertion
		}
		c := comment{verb: words[0], line: uint32(i + 1)}
		c.first, c.last = c.line, c.line
		_, after, _ := strings.Cut(match[2], "*/")
		if before := strings.TrimSpace(match[1]); (before == "" || isComment(before) || isPragma(before)) && strings.TrimSpace(after) == "" {
			for c.last++; int(c.last) < len(lines) && (isComment(lines[c.last-1]) || isPragma(lines[c.last-1])); {
				c.last++
			}
		}
		if len(words) == 1 {
			words = append(words, "")
		}
		for _, c.name = range words[1:] {
			comments = append(comments, c)
		}
	}
	return comments
}

func isComment(line string) bool {
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, "//") || strings.HasPrefix(line, "/*") && strings.Index(line, "*/") == len(line)-2
}

func isPragma(line string) bool {
	rest, ok := strings.CutPrefix(strings.TrimSpace(line), "#")
	return ok && strings.HasPrefix(strings.TrimSpace(rest), "pragma")
}
