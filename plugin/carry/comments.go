//go:build llvm19 || llvm22

package carry

import (
	"strings"
	"unicode"

	"github.com/whyopt/whyopt/internal/format/section"
	"github.com/whyopt/whyopt/plugin/ledger"
	"github.com/whyopt/whyopt/remark"
)

// comments holds the text of each record, for assembly that people will read.
type comments struct{ texts map[ledger.Ref]string }

func (u *Unit) newComments() *comments {
	c := &comments{map[ledger.Ref]string{}}
	u.eachRecord(c.note)
	return c
}

// eachRecord decodes the records so far. It reuses the record.
func (u *Unit) eachRecord(visit func(ledger.Ref, *remark.Record)) {
	own, id := u.builder.Finish(u.module)
	refs := make(map[remark.ID]ledger.Ref, len(u.books.Facts()))
	for i, fact := range u.books.Facts() {
		if fact.ID.Unit == 0 {
			fact.ID.Unit = id
		}
		refs[fact.ID] = ledger.Ref(i + 1)
	}
	all, err := section.Open(own, section.Layout{})
	if err != nil {
		panic(err)
	}
	for r, err := range all.All() {
		if err != nil {
			panic(err)
		}
		if ref := refs[r.ID]; ref != 0 {
			visit(ref, r)
		}
	}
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
