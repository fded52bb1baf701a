package remedy

import (
	"fmt"
	"slices"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/fix/rewrite"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/remark"
)

// A Spot is a hotspot, with how it was compiled.
type Spot struct {
	*result.Hotspot
	family language.Compiler
	// planner has the editor of its language.
	planner *Planner
	// origin maps the hotspot's locations to the user's own source.
	origin func(remark.Location) remark.Location
}

// Spot returns the spot of a hotspot of the planner's session.
func (p *Planner) Spot(h *result.Hotspot) Spot {
	spot := Spot{Hotspot: h, planner: p, origin: func(location remark.Location) remark.Location { return location }}
	unit := &code.Unit{}
	if binary := p.binaryOf(h); binary != nil && binary.UnitAt(h.Ranges[0].Start()) != nil {
		unit = binary.UnitAt(h.Ranges[0].Start())
	}
	spot.family = language.OfUnit(unit.Producer, unit.Name).In(h.Function).Compiler
	return spot
}

func (p *Planner) binaryOf(h *result.Hotspot) *code.Binary {
	for _, program := range p.session.Programs() {
		if program.Binary.Path == h.Binary && len(h.Ranges) > 0 {
			return program.Binary
		}
	}
	return nil
}

// After returns the spot as it is in the report on a draft.
func (s Spot) After(draft *rewrite.Draft, h *result.Hotspot) Spot {
	s.Hotspot, s.origin = h, draft.Origin
	return s
}

func (s Spot) isC() bool { return s.family == language.Clang || s.family == language.GCC }

// place names the line of the hotspot.
func (s Spot) place() string {
	location := s.origin(s.Location)
	return fmt.Sprint(location.File, ":", location.Line)
}

// IsVectorized reports whether a hotspot has a vector body.
func IsVectorized(h *result.Hotspot) bool {
	return slices.ContainsFunc(h.Parts, func(part result.Part) bool { return part.Role == remark.RoleVector })
}
