package report

import (
	"cmp"
	"slices"
	"sync"

	"github.com/whyopt/whyopt/internal/analysis/join"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/internal/program/symname"
	"github.com/whyopt/whyopt/remark"
)

// rankCode ranks the hotspots of the binaries.
func (s *Session) rankCode() (*ranking, error) {
	hotspots, err := join.Hotspots(s.programs)
	if err != nil {
		return nil, err
	}
	r := &ranking{by: result.ByLoopDepth, code: hotspots, warnings: slices.Concat(s.unoptimized(), s.unrecorded(hotspots), undecoded(hotspots))}
	switch {
	case s.programs[0].Heat != nil:
		r.by = result.BySamples
	case len(hotspots) > 0 && hotspots[0].Count > 0:
		r.by = result.ByCounts
	}
	r.stacks = sync.OnceValue(func() *stacks {
		s.stacks = s.newStacks(hotspots)
		return s.stacks
	})
	for _, program := range s.programs {
		r.records += program.Records.Len()
	}
	for _, h := range hotspots {
		r.add(entry{
			share: s.shareOf(h),
			names: func() []string {
				symbol := h.Body.Function.Symbol
				return []string{symbol, symname.Qualified(symbol), frameName(h, h.Frame)}
			},
			isAt: func(q *Query) bool { return isAt(q, h) },
			hotspot: func() (result.Hotspot, error) {
				described, err := s.describe(h)
				if err != nil {
					return described, err
				}
				described.Path = s.pathTo(r.stacks(), h)
				err = s.nameTwins(r.stacks(), h, &described)
				return described, err
			},
		})
	}
	return r, nil
}

// undecoded warns of instructions that the analysis cannot read.
func undecoded(hotspots []*join.Hotspot) []string {
	for _, h := range hotspots {
		for in := range h.Instructions(h.Ranges) {
			if in.Class&code.Undecoded != 0 {
				return []string{symname.Short(h.Body.Function.Symbol) + " has APX instructions, of which whyopt knows only the sizes, the jumps and the addresses: its loops and remarks are right, but what is read off instructions may be incomplete"}
			}
		}
	}
	return nil
}

// unoptimized warns of modules that were compiled at -O0.
func (s *Session) unoptimized() (warnings []string) {
	var files []string
	for _, program := range s.programs {
		if carried := s.sections[program]; carried != nil {
			for _, module := range carried.Modules() {
				if module.OptLevel == "0" && !slices.Contains(files, module.Source) {
					files = append(files, module.Source)
				}
			}
		}
	}
	if slices.ContainsFunc(files, language.IsRustModule) {
		warnings = append(warnings, "the optimizer was off for Rust code, so it has nothing to explain there: build with cargo's --release, or rustc's -O")
	}
	if files = slices.DeleteFunc(files, language.IsRustModule); len(files) > 0 {
		warnings = append(warnings, "the optimizer was off (-O0) for "+some(files)+", so it has nothing to explain there: build with -O2")
	}
	return warnings
}

func (s *Session) shareOf(h *join.Hotspot) float64 {
	if h.Total() == 0 {
		return 0
	}
	return float64(h.Total()) / float64(s.samples.Total)
}

func isAt(q *Query, h *join.Hotspot) bool {
	for in := range h.Instructions(h.Ranges) {
		for frame := h.FrameOf(in); frame.Instance != nil; frame = frame.Outer() {
			if q.isAt(frame.Location) {
				return true
			}
		}
	}
	return false
}

func frameName(h *join.Hotspot, frame join.Frame) string {
	if frame.Instance.Parent == nil {
		return symname.Short(h.Body.Function.Symbol)
	}
	return symname.Short(cmp.Or(frame.Instance.Symbol, frame.Instance.Name))
}

func (s *Session) describe(h *join.Hotspot) (result.Hotspot, error) {
	advice, err := s.advisor.Advise(h)
	if err != nil {
		return result.Hotspot{}, err
	}
	place := func(frame join.Frame) *result.Place {
		location := s.sources.Locate(frame.Location)
		return &result.Place{Frame: frameName(h, frame), Location: location, Excerpt: s.sources.Excerpt(location)}
	}
	here, symbol := place(h.Frame), h.Body.Function.Symbol
	described := result.Hotspot{
		Share: s.shareOf(h), Samples: h.Samples, LibrarySamples: h.LibrarySamples, Count: h.Count,
		Binary: h.Program.Binary.Path, Function: symbol, Display: symname.Short(symbol),
		Frame: here.Frame, Location: here.Location, Excerpt: here.Excerpt, InlinedAt: []remark.Location{},
		Ranges: h.Ranges, Loop: len(h.Loops) > 0, LoopDepth: h.Depth, Findings: advice.Findings, Hidden: advice.Hidden, Bound: advice.Bound, Footprint: advice.Footprint,
	}
	for _, site := range h.Frame.Instance.InlinedAt() {
		described.InlinedAt = append(described.InlinedAt, s.sources.Locate(site))
	}
	if h.Dispatch != nil {
		described.Dispatch = s.sources.Locate(h.FrameOf(h.Dispatch).Location)
	}
	if h.Origin != h.Frame {
		described.Origin = place(h.Origin)
	}
	if user, ok := h.Frame.Nearest(language.User); ok && user != h.Frame {
		described.UserLine = place(user)
	}
	if described.Loop {
		for _, part := range h.Parts {
			described.Parts = append(described.Parts, result.Part{Role: part.Role, Samples: part.Samples, Share: float64(part.Samples) / float64(max(h.Samples, 1)), Ranges: part.Ranges})
		}
	}
	return described, nil
}
