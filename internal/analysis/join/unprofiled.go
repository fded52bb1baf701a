package join

import "github.com/whyopt/whyopt/internal/program/code"

// Unprofiled returns the program as it is without a profile, so that code which did not run has
// hotspots too.
func (p *Program) Unprofiled() *Program {
	return &Program{Binary: p.Binary, Records: p.Records, Catalog: p.Catalog}
}

// HotspotsIn returns the hotspots of one function, in no order.
func (p *Program) HotspotsIn(body *code.Body) ([]*Hotspot, error) { return p.partition(body) }
