package rules

import (
	"slices"
	"strings"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/analysis/join"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/remark"
)

// An item is a record that holds for the code that runs.
type item struct {
	record *remark.Record
	// kind is nil for a record that is undeclared.
	kind *catalog.Kind
	// ties are the record's hot copies. There are none without a binary.
	ties []join.Tie
	// used is set once a finding has the record.
	used bool
}

func (a *Advisor) itemOf(record *remark.Record) *item {
	return &item{record: record, kind: a.Catalog.KindOf(record)}
}

func (it *item) weight() catalog.Weight {
	switch {
	case it.kind != nil:
		return it.kind.Weight
	case it.record.Outcome == remark.Missed || it.record.Outcome == remark.Failed:
		return catalog.WeightSymptom
	}
	return catalog.WeightInfo
}

func (it *item) isCause() bool { return it.weight() == catalog.WeightCause }

func (it *item) is(name kindName) bool { return it.kind != nil && it.kind.Name == string(name) }

// has reports whether the record's kind has any of the tags.
func (it *item) has(tags ...string) bool {
	return it.kind != nil && slices.ContainsFunc(tags, func(tag string) bool { return slices.Contains(it.kind.Tags, tag) })
}

func (it *item) inFamily(family string) bool { return it.kind != nil && it.kind.Family == family }

func (it *item) isLoop() bool { return it.kind != nil && it.kind.Anchor == catalog.AnchorLoop }

// isOurs reports whether a record comes from whyopt's own analysis. That names every blocker, where
// the compiler names the first, and at times a wrong one.
func (it *item) isOurs() bool { return strings.HasPrefix(it.record.Name, "whyopt/") }

func (it *item) covers(in *code.Instruction) bool {
	return slices.ContainsFunc(it.ties, func(tie join.Tie) bool { return code.Contains(tie.Copy.Ranges, in.Address) })
}

func anyCovers(items []*item, in *code.Instruction) bool {
	return slices.ContainsFunc(items, func(it *item) bool { return it.covers(in) })
}
