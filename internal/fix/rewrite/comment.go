package rewrite

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// A passage is a statement's text and its offsets, of which the end is excluded.
type passage struct {
	start, end int
	text       string
}

func (p passage) replaceBy(text string) udiff.Edit {
	return udiff.Edit{Start: p.start, End: p.end, New: text}
}

// passages returns the statements of the loop's body. If each has its lines to itself, it comes
// with the comments above it and after it, so that they move together.
func (l *loop) passages() []passage {
	var bare, commented []passage
	for _, r := range l.statements {
		bare = append(bare, passage{l.tokens[r.first].Start, l.tokens[r.last].End, l.written(r)})
		above, isFirst := l.lineEnd(r.first - 1)
		if end, isLast := l.lineEnd(r.last); isFirst && isLast {
			text := strings.TrimLeft(l.text[above:end], " \t\r\n")
			commented = append(commented, passage{end - len(text), end, text})
		}
	}
	if len(commented) == len(bare) {
		return commented
	}
	return bare
}

// lineEnd returns the end of a token's line, if nothing but whole comments stands between the two.
func (f *file) lineEnd(i int) (offset int, ok bool) {
	if i+1 >= len(f.tokens) {
		return 0, false
	}
	rest, _, ok := strings.Cut(f.text[f.tokens[i].End:f.tokens[i+1].Start], "\n")
	rest = strings.TrimSuffix(rest, "\r")
	return f.tokens[i].End + len(rest), ok && strings.Count(rest, "/*") == strings.Count(rest, "*/") && !strings.HasSuffix(rest, `\`)
}
