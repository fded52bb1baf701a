package listing

import (
	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/format/input"
	"github.com/whyopt/whyopt/remark"
)

// A Source is the records of some inputs that a filter selects.
type Source struct {
	Files   []input.File
	Options input.Options
	Catalog *catalog.Catalog
	Filter  Filter
	// IgnoresCopies spares the work of tying records from side files to code.
	IgnoresCopies bool
}

// Totals account for the records of a Source.
type Totals struct{ Read, Selected, Lost int }

// Each visits the selected records, and stops at the first error. The record is reused. Those that
// are tied to a binary by location come first, and the rest in the order of the files.
func (s *Source) Each(visit func(*remark.Record) error) (Totals, error) {
	w := walk{Source: s, selector: s.Filter.Selector(s.Catalog), visit: visit}
	files, err := s.Files, error(nil)
	if !s.IgnoresCopies || s.Filter.InlinedAt.File != "" {
		files, err = w.locate()
	}
	if err == nil {
		err = w.read(files, w.offer)
	}
	return w.totals, err
}

// A walk is one pass over a Source.
type walk struct {
	*Source
	selector *Selector
	visit    func(*remark.Record) error
	totals   Totals
}

func (w *walk) offer(record *remark.Record) error {
	if w.totals.Read++; !w.selector.Selects(record) {
		return nil
	}
	w.totals.Selected++
	return w.visit(record)
}

func (w *walk) read(files []input.File, take func(*remark.Record) error) error {
	reader := input.NewReader(files, w.Options)
	defer reader.Close()
	for reader.Scan() {
		if err := take(reader.Record()); err != nil {
			return err
		}
	}
	w.totals.Lost += reader.Lost()
	return reader.Err()
}
