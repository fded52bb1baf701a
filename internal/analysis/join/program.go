// Package join brings records, code and samples together, into hotspots.
package join

import (
	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/analysis/locate"
	"github.com/whyopt/whyopt/internal/program/buildflags/survey"
	"github.com/whyopt/whyopt/internal/program/code"
)

// A Program is one binary with what is known of it.
type Program struct {
	Binary  *code.Binary
	Records *locate.Index
	Catalog *catalog.Catalog
	// Flags is nil where nothing asks how functions were compiled.
	Flags *survey.Index
	// Heat is nil without a profile.
	Heat *Heat

	support *support
}
