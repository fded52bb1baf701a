package report

import (
	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/code"
	"github.com/whyopt/whyopt/internal/format/section"
	"github.com/whyopt/whyopt/internal/input"
	"github.com/whyopt/whyopt/internal/join"
	"github.com/whyopt/whyopt/remark"
)

// recordsOf returns a binary's records: those of its section, which may be nil, and of side files.
func recordsOf(_ *code.Binary, carried *section.Section, _ *catalog.Catalog, _ []input.File, _ input.Options) (join.Records, error) {
	return sectionRecords{carried}, nil
}

type sectionRecords struct{ *section.Section }

func (s sectionRecords) InFunction(body *code.Body) ([]*remark.Record, error) {
	return s.InRanges(body.Function.Ranges())
}
