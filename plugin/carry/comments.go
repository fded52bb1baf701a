//go:build llvm

package carry

import (
	"strings"
	"unicode"

	"github.com/whyopt/whyopt/plugin/ledger"
	"github.com/whyopt/whyopt/remark"
)

// comments holds the text of each record, for assembly that people will read.
type comments struct{ texts map[ledger.Ref]string }

func (u *Unit) newComments() *comments {
	c := &comments{map[ledger.Ref]string{}}
	own, id := u.builder.Finish(u.module)
	u.decode(append(u.earlierChunks(), own...), id, c.note)
	return c
}

func (c *comments) note(ref ledger.Ref, r *remark.Record) {
	text := string(r.Outcome) + " " + r.Kind() + ": " + strings.TrimSpace(r.Message())
	c.texts[ref] = strings.Map(func(char rune) rune {
		if unicode.IsControl(char) {
			return ' ' // a new line would end the comment
		}
		return char
	}, text)
}

// comment puts each record that still stands before the first instruction of each of its copies.
func (t *tying) comment() {
	for _, r := range t.rows {
		var about string
		if r.role != ledger.NoRole {
			about = " [" + string(r.role.Public()) + "]"
		}
		if r.manner.Located {
			about += " [located]"
		}
		for _, e := range r.entries {
			if text := t.code.comments.texts[e.Record]; e.SupersededBy == 0 && text != "" {
				t.Session.Comment(r.spans[0].start, " remark: "+text+about)
			}
		}
	}
}
