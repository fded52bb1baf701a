package ledger

const pageLength = 1024

// A paged list grows without moving its items, so it never holds their memory twice.
type paged[T any] struct {
	pages  []*[pageLength]T
	length uint32
}

// add returns the item's index.
func (p *paged[T]) add(item T) uint32 {
	if p.length%pageLength == 0 {
		p.pages = append(p.pages, new([pageLength]T))
	}
	*p.at(p.length) = item
	p.length++
	return p.length - 1
}

func (p *paged[T]) at(index uint32) *T { return &p.pages[index/pageLength][index%pageLength] }
