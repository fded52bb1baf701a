package locate

import (
	"cmp"
	"slices"

	"github.com/whyopt/whyopt/remark"
)

// Superseder returns the later verdict that overturned a record on one of its copies, or the zero ID.
func Superseder(record *remark.Record, c *remark.Copy) remark.ID {
	return cmp.Or(c.SupersededBy, record.SupersededBy)
}

// IsFinal reports whether no later verdict overturned a record on one of its copies.
func IsFinal(record *remark.Record, c *remark.Copy) bool { return Superseder(record, c).IsZero() }

// Stands reports whether a record is the last word on a copy that is part of the program.
func Stands(record *remark.Record, c *remark.Copy) bool {
	return IsFinal(record, c) && !c.Discarded && c.Fate != remark.FateDeleted
}

// StandsAnywhere is Stands for any copy. A record that was never tied to code stands until it is
// overturned.
func StandsAnywhere(record *remark.Record) bool {
	if len(record.Copies) == 0 {
		return record.SupersededBy.IsZero()
	}
	return slices.ContainsFunc(record.Copies, func(c remark.Copy) bool { return Stands(record, &c) })
}

// supersededEverywhere returns what a record's SupersededBy is, once its copies are known.
func supersededEverywhere(r *remark.Record) remark.ID {
	if len(r.Copies) == 0 || slices.ContainsFunc(r.Copies, func(c remark.Copy) bool { return c.SupersededBy.IsZero() }) {
		return r.SupersededBy
	}
	return r.Copies[0].SupersededBy
}
