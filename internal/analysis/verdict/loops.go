package verdict

import (
	"cmp"
	"slices"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/analysis/join"
	"github.com/whyopt/whyopt/internal/analysis/locate"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/remark"
)

// Hotspots divides all of a program's code, whether or not a profile saw it run.
func Hotspots(program *join.Program) ([]*join.Hotspot, error) {
	return join.Hotspots([]*join.Program{program.Unprofiled()})
}

// siteAt returns a site that knows only where it is.
func (r *Reader) siteAt(topic Topic, h *join.Hotspot, frame join.Frame) *Site {
	site := &Site{Topic: topic, Function: h.Body.Function.Symbol, Location: r.sources.Locate(frame.Location), Count: h.Count, Depth: h.Depth}
	for ; frame.Instance.Parent != nil; frame = frame.Outer() {
		site.Frames = append(site.Frames, r.words.Name(cmp.Or(frame.Instance.Symbol, frame.Instance.Name)))
		site.InlinedAt = append(site.InlinedAt, r.sources.Locate(frame.Instance.CallSite))
	}
	return site
}

// Loop returns the site of a hotspot that is a loop.
func (r *Reader) Loop(h *join.Hotspot) (*Site, error) {
	ties, err := h.Ties()
	if err != nil {
		return nil, err
	}
	site := r.siteAt(Loop, h, h.Frame)
	site.advise = func() ([]result.Finding, error) {
		advice, err := r.advisor.Advise(h)
		return advice.Findings, err
	}
	for _, tie := range ties {
		// What is said of the copies that serve a vector body is not said of the loop.
		aside := tie.Role == remark.RoleRemainder || tie.Role == remark.RoleFallback || tie.Role == join.RoleSetup
		if tie.Kind != nil && locate.Stands(tie.Record, tie.Copy) && (!aside || decides(tie.Kind, Vectorize) && tie.Record.Outcome == remark.Passed) {
			r.learn(site, tie.Kind, tie.Record)
		}
	}
	for _, loop := range h.Loops {
		for in := range loop.OwnInstructions() {
			location := h.FrameOf(in).Location
			site.Columns = append(site.Columns, location.Column)
			if fact, ok := Observe(r.kinds, in); ok && fact.Kind != blockCopy {
				fact.Location = r.sources.Locate(location)
				site.addTrait(fact)
			}
		}
	}
	slices.Sort(site.Columns)
	site.Columns = slices.Compact(site.Columns)
	site.Refused = site.Refused || !site.Done
	return site, nil
}

func decides(kind *catalog.Kind, family string) bool { return kind.Decides && kind.Family == family }

// learn adds a record about a loop to its site.
func (r *Reader) learn(site *Site, kind *catalog.Kind, record *remark.Record) {
	isLoop := kind.Anchor == catalog.AnchorLoop
	switch {
	case decides(kind, Vectorize):
		if width := r.widthOf(record); width == 0 {
			site.Refused, site.Refusal = true, r.fact(kind, record)
		} else if width > site.Width {
			site.Done, site.Width, site.Success = true, width, r.fact(kind, record)
		}
	case has(kind, "spill"):
		if isLoop {
			site.Spills = max(site.Spills, r.spillsOf(record))
		}
	case isCost(kind), kind.Family == Inline:
	case kind.Weight == catalog.WeightCause,
		kind.Weight == catalog.WeightSymptom && has(kind, "alias"),
		isLoop && record.Outcome == remark.Passed && !has(kind, "noise"):
		site.addTrait(r.fact(kind, record))
	}
}

// widthOf returns the lanes (LLVM) or bytes (GCC) of a vectorized loop, and 0 for any other verdict:
// a loop that was only interleaved has none.
func (r *Reader) widthOf(record *remark.Record) uint64 {
	if record.Outcome != remark.Passed {
		return 0
	}
	match := r.kinds.Match(record)
	if record.Producer == remark.LLVM {
		if lanes, ok := match.Value("VectorizationFactor"); ok {
			return max(lanes.Uint(), 1)
		}
		return 0
	}
	bytes, _ := match.Value("VectorBytes") // scalable vectors have no size
	return max(bytes.Uint(), 1)
}

func (r *Reader) spillsOf(record *remark.Record) (spills int) {
	for _, value := range r.kinds.Match(record).Values {
		if slices.Contains([]string{"NumSpills", "NumFoldedSpills", "NumReloads", "NumFoldedReloads"}, value.Key) {
			spills += int(value.Uint())
		}
	}
	return spills
}

func (s *Site) addTrait(fact Fact) {
	if !s.HasTrait(fact) {
		s.Traits = append(s.Traits, fact)
	}
}

// HasTrait reports whether the site has a trait of the same kind and subject.
func (s *Site) HasTrait(fact Fact) bool {
	return slices.ContainsFunc(s.Traits, func(f Fact) bool { return f.Kind == fact.Kind && f.Subject == fact.Subject })
}

func isReason(f *Fact) bool {
	return f.Declared != nil && f.Declared.Family == Vectorize && f.Declared.Weight == catalog.WeightCause
}

func isAbout(f *result.Finding, tag string) bool { return slices.Contains(f.Tags, tag) }

// addBlockCopies adds a site for each line of a hotspot that copies a block, unless a record tells of that.
func (s *surveyor) addBlockCopies(h *join.Hotspot) {
	for in := range h.Instructions(h.Ranges) {
		if !in.Class.Has(code.StringOp) {
			continue
		}
		fact, ok := Observe(s.kinds, in)
		site := s.siteAt(Cost, h, h.FrameOf(in))
		if !ok || s.copies[lineOf(site)] {
			continue
		}
		fact.Location = site.Location
		site.Subject, site.Refusal, site.Share = "copy", fact, s.heat.share([]remark.Range{{in.Address, in.Range().End() + 1}})
		s.Sites = append(s.Sites, site)
	}
}

// addAllocations adds a site for each line of a loop's own text that calls an allocator, unless a
// record tells of that. Calls in inlined code come and go with the inliner's verdicts, and are left out.
func (s *surveyor) addAllocations(h *join.Hotspot) {
	seen := map[remark.Location]bool{}
	for _, loop := range h.Loops {
		for in := range loop.OwnInstructions() {
			if tagOfCall(in) != "allocation" || h.FrameOf(in).Instance != h.Frame.Instance {
				continue
			}
			site := s.siteAt(Cost, h, h.FrameOf(in))
			if line := lineOf(site); !s.copies[line] && !seen[line] && language.OwnerOf(line.File) == language.User {
				site.Refusal, _ = Observe(s.kinds, in)
				site.Refusal.Location, site.Subject, site.Share = site.Location, "allocation", s.heat.share([]remark.Range{in.Range()})
				seen[line], s.Sites = true, append(s.Sites, site)
			}
		}
	}
}

func lineOf(s *Site) remark.Location {
	return remark.Location{File: s.Location.File, Line: s.Location.Line}
}
