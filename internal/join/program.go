// Package join brings records, code and samples together, into hotspots.
package join

import (
	"iter"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/code"
	"github.com/whyopt/whyopt/remark"
)

// Records gives the records of a binary, each with its copies.
type Records interface {
	// InFunction returns the records that have a copy in a function.
	InFunction(*code.Body) ([]*remark.Record, error)
	// AboutCallee returns the records whose argument Callee is the symbol.
	AboutCallee(symbol string) ([]*remark.Record, error)
	// All yields every record. It may reuse them.
	All() iter.Seq2[*remark.Record, error]
	Len() int
}

// A Program is one binary with what is known of it.
type Program struct {
	Binary  *code.Binary
	Records Records
	Catalog *catalog.Catalog
	// Heat is nil without a profile.
	Heat *Heat
}
