package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/analysis/join"
	"github.com/whyopt/whyopt/internal/analysis/locate"
	"github.com/whyopt/whyopt/internal/analysis/verdict"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/symname"
	"github.com/whyopt/whyopt/remark"
)

// A claim is an assertion with what the binary holds at its line.
type claim struct {
	comment
	file    string
	hasCode bool
	// loops are written at the line, or were inlined there. around are those that only have code of it.
	loops, around []*join.Hotspot
	// own holds what is said of the line itself, and within what is said of code that was inlined
	// there, or that is in its loops.
	own, within []evidence
	// inlined are the calls at the line that were inlined and left code.
	inlined []*code.Instance
}

// An evidence is a fact on one copy.
type evidence struct {
	verdict.Fact
	function  string
	inlinedAt []remark.Location
	// observed is set for a fact that was read off the instructions.
	observed bool
	// tied is set if the copy's code is known.
	tied bool
}

func (c *checker) claimsAt(location remark.Location) []*claim {
	return c.byLine[remark.Location{File: c.session.Sources().Resolve(location.File), Line: location.Line}]
}

func addNew(list []*join.Hotspot, h *join.Hotspot) []*join.Hotspot {
	if slices.Contains(list, h) {
		return list
	}
	return append(list, h)
}

// gather gives each claim its evidence.
func (c *checker) gather() error {
	for _, h := range c.hotspots {
		c.gatherCode(h)
	}
	for _, claim := range c.claims {
		for _, h := range claim.loops {
			if err := c.gatherLoop(claim, h); err != nil {
				return err
			}
		}
	}
	for record, err := range c.session.Records() {
		if err != nil {
			return err
		}
		c.gatherRecord(record)
	}
	for _, claim := range c.claims {
		c.gatherInlined(claim)
	}
	return nil
}

// gatherInlined lets the code tell of inlined calls where no record does, as in Go.
func (c *checker) gatherInlined(claim *claim) {
	if slices.ContainsFunc(claim.own, func(e evidence) bool { return e.Outcome == remark.Passed && e.Has(verdict.Inline) }) {
		return
	}
	for _, callee := range claim.inlined {
		caller := callee
		for caller.Parent != nil {
			caller = caller.Parent
		}
		fact := verdict.Inlined(symname.Short(callee.Name))
		claim.own = append(claim.own, evidence{fact, cmp.Or(caller.Symbol, caller.Name), callee.Parent.InlinedAt(), true, true})
	}
}

func (c *checker) gatherCode(h *join.Hotspot) {
	for frame := h.Origin; frame.Instance != nil && len(h.Loops) > 0; frame = frame.Outer() {
		for _, claim := range c.claimsAt(frame.Location) {
			claim.loops = addNew(claim.loops, h)
		}
	}
	for in := range h.Instructions(h.Ranges) {
		var callee *code.Instance
		for frame := h.FrameOf(in); frame.Instance != nil; callee, frame = frame.Instance, frame.Outer() {
			for _, claim := range c.claimsAt(frame.Location) {
				if callee != nil && !slices.Contains(claim.inlined, callee) {
					claim.inlined = append(claim.inlined, callee)
				}
				claim.hasCode, claim.within = true, c.observe(claim.within, h, in)
				if slices.Contains(h.Loops, h.Body.LoopAt(in.Address)) {
					claim.around = addNew(claim.around, h)
				}
			}
		}
	}
}

// observe adds an instruction to the list if it is a costly one.
func (c *checker) observe(list []evidence, h *join.Hotspot, in *code.Instruction) []evidence {
	fact, ok := verdict.Observe(c.session.Catalog(), in)
	if !ok {
		return list
	}
	frame := h.FrameOf(in)
	fact.Location = c.session.Sources().Locate(frame.Location)
	return append(list, evidence{fact, h.Body.Function.Symbol, frame.Instance.InlinedAt(), true, true})
}

// gatherLoop adds what holds in a loop's body, apart from the copies that only serve its vector body.
func (c *checker) gatherLoop(claim *claim, h *join.Hotspot) error {
	ties, err := h.Ties()
	if err != nil {
		return err
	}
	for _, tie := range ties {
		if locate.Stands(tie.Record, tie.Copy) && (tie.Role == remark.RoleScalar || tie.Role == remark.RoleVector) {
			claim.within = append(claim.within, c.evidence(tie.Record, tie.Copy))
		}
	}
	for _, loop := range h.Loops {
		for in := range loop.OwnInstructions() {
			claim.within = c.observe(claim.within, h, in)
		}
	}
	return nil
}

func (c *checker) gatherRecord(record *remark.Record) {
	copies := record.Copies
	if len(copies) == 0 {
		copies = []remark.Copy{{Tie: remark.TieNone, Fate: remark.FateLost, InlinedAt: record.InlinedAt}}
	}
	for i := range copies {
		copied := &copies[i]
		// An inlined call is a success even when nothing is left of the callee, if the caller is left.
		if !locate.Stands(record, copied) && (record.Outcome != remark.Passed || copied.Fate != remark.FateDeleted || !c.isLinked(record.Function)) {
			continue
		}
		for _, claim := range c.claimsAt(record.Location) {
			claim.own = append(claim.own, c.evidence(record, copied))
		}
		for _, site := range copied.InlinedAt {
			for _, claim := range c.claimsAt(site) {
				claim.within = append(claim.within, c.evidence(record, copied))
			}
		}
	}
}

// isLinked reports whether any code of a function is in the binaries.
func (c *checker) isLinked(symbol string) bool {
	if len(c.linked) == 0 {
		names := map[string]bool{}
		for _, h := range c.hotspots {
			for _, name := range append([]string{h.Body.Function.Symbol}, h.Body.Function.Aliases...) {
				names[name] = true
			}
			for in := range h.Program.Binary.InstanceOf(h.Body.Function).All() {
				names[cmp.Or(in.Symbol, in.Name)] = true
			}
		}
		for name := range names {
			c.linked[simpleName(name)] = true
		}
	}
	return c.linked[simpleName(symbol)]
}

// simpleName drops a function's scope, which line tables alone do not give for an inlined one.
func simpleName(symbol string) string {
	name := symname.Short(symbol)
	return name[strings.LastIndexByte(name, ':')+1:]
}

func (c *checker) evidence(record *remark.Record, copied *remark.Copy) evidence {
	e := evidence{Fact: c.verdicts.Fact(record), function: record.Function, inlinedAt: slices.Clone(copied.InlinedAt), tied: len(copied.Ranges) > 0}
	if programs := c.session.Programs(); e.tied && len(programs) == 1 {
		if function := programs[0].Binary.FunctionAt(copied.Ranges[0].Start()); function != nil {
			e.function = function.Whole().Symbol
		}
	}
	return e
}
