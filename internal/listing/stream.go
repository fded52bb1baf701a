package listing

import (
	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/input"
	"github.com/whyopt/whyopt/remark"
)

// A Source is the records of some inputs that a filter selects.
type Source struct {
	Files   []input.File
	Options input.Options
	Catalog *catalog.Catalog
	Filter  Filter
}

// Totals account for the records of a Source.
type Totals struct{ Read, Selected, Lost int }

// Each visits the selected records in order, and stops at the first error. The record is reused.
func (s *Source) Each(visit func(*remark.Record) error) (totals Totals, err error) {
	selector := s.Filter.Selector(s.Catalog)
	reader := input.NewReader(s.Files, s.Options)
	defer reader.Close()
	for err == nil && reader.Scan() {
		totals.Read++
		if record := reader.Record(); selector.Selects(record) {
			totals.Selected++
			err = visit(record)
		}
	}
	if totals.Lost = reader.Lost(); err == nil {
		err = reader.Err()
	}
	return totals, err
}
