package listing

import (
	"slices"
	"strings"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/remark"
)

// A kindNamer names the kinds of records. Most kinds have the name that their records would have if
// they were undeclared, and then no message needs to be matched.
type kindNamer struct {
	kinds *catalog.Catalog
	// settled has the name for each head that has been seen, or "" if that depends on the message.
	settled  map[head]string
	last     head
	lastName string
}

type head struct {
	producer   remark.Producer
	outcome    remark.Outcome
	pass, name string
}

func (n *kindNamer) name(r *remark.Record) string {
	const mostRemembered = 1 << 12
	if h := (head{r.Producer, r.Outcome, r.Pass, r.Name}); h != n.last {
		name, known := n.settled[h]
		if !known && len(n.settled) < mostRemembered {
			name = n.settle(r)
			n.settled[h] = name
		}
		n.last, n.lastName = h, name
	}
	if n.lastName != "" {
		return n.lastName
	}
	return kindName(n.kinds.KindOf(r), r)
}

// settle returns "" if any kind of another name might take a record with this head.
func (n *kindNamer) settle(r *remark.Record) string {
	if strings.Contains(r.Name, "/") {
		return ""
	}
	own := r.Kind()
	mayBePass := func(pass string) bool { return strings.HasSuffix(r.Pass, strings.TrimPrefix(pass, "*")) }
	for _, kind := range n.kinds.Kinds() {
		if (kind.RemarkName == "" || kind.RemarkName == r.Name) && kind.Producer == r.Producer && kind.Outcome == r.Outcome &&
			(len(kind.Passes) == 0 || slices.ContainsFunc(kind.Passes, mayBePass)) && kind.Name != own {
			return ""
		}
	}
	return own
}
