package report

import (
	"cmp"
	"slices"
	"sort"
	"sync"

	"github.com/whyopt/whyopt/internal/analysis/join"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/profile"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/internal/program/symname"
	"github.com/whyopt/whyopt/remark"
)

// stacks reads a profile's frames as functions and hotspots.
type stacks struct {
	profile   *profile.Profile
	libraries *join.Libraries
	// modules are by the profile's index.
	modules []stackModule
	// byHotspot holds the stacks that count for each hotspot, from the frame that is in it.
	byHotspot map[*join.Hotspot][]profile.Sample

	mutex sync.Mutex // guards links
	links map[profile.Frame][]link
}

// A stackModule has nothing unless it is a program.
type stackModule struct {
	program *join.Program
	layout  profile.Layout
	spans   []hotspotSpan
}

type hotspotSpan struct {
	remark.Range
	hotspot *join.Hotspot
	rank    int
}

// newStacks takes the hotspots in the order of their ranks. Without a profile it returns nil.
func (s *Session) newStacks(hotspots []*join.Hotspot) *stacks {
	if s.profile == nil {
		return nil
	}
	st := &stacks{
		profile: s.profile, libraries: s.libraries, modules: make([]stackModule, len(s.profile.Modules)),
		byHotspot: map[*join.Hotspot][]profile.Sample{}, links: map[profile.Frame][]link{},
	}
	for _, program := range s.programs {
		m := stackModule{program: program}
		for i, h := range hotspots {
			for _, r := range h.Ranges {
				if h.Program == program {
					m.spans = append(m.spans, hotspotSpan{r, h, i + 1})
				}
			}
		}
		slices.SortFunc(m.spans, func(a, b hotspotSpan) int { return cmp.Compare(a.Start(), b.Start()) })
		if binary, err := profile.Identify(program.Binary.Path); err == nil {
			indices, _ := s.profile.ModulesOf(binary) // a profile without samples may be of another
			for _, i := range indices {
				m.layout = binary.Layout
				st.modules[i] = m
			}
		}
	}
	for _, sample := range s.profile.Samples {
		if depth, span := st.hotspotOf(sample.Stack); span != nil {
			st.byHotspot[span.hotspot] = append(st.byHotspot[span.hotspot], profile.Sample{Stack: sample.Stack[depth:], Count: sample.Count})
		}
	}
	return st
}

func (st *stacks) address(frame profile.Frame) remark.Address {
	address, _ := frame.Address(st.modules[frame.Module].layout.Address)
	return remark.Address(address)
}

// hotspotOf returns the hotspot that a stack counts for, if any, and the depth of its frame.
func (st *stacks) hotspotOf(stack []profile.Frame) (int, *hotspotSpan) {
	for depth, frame := range stack {
		if st.profile.Modules[frame.Module].Path == profile.Skipped {
			break
		}
		spans, address := st.modules[frame.Module].spans, st.address(frame)
		if i := sort.Search(len(spans), func(i int) bool { return spans[i].End() > address }); i < len(spans) && spans[i].Contains(address) {
			return depth, &spans[i]
		}
	}
	return 0, nil
}

// A link is one function of a chain of calls.
type link struct {
	function, module string
	// own is set for code with a source that is not a standard library's.
	inlined, own bool
}

// functionsAt returns the functions at a frame, from the innermost inlined one outward.
func (st *stacks) functionsAt(frame profile.Frame) []link {
	st.mutex.Lock()
	defer st.mutex.Unlock()
	if links, known := st.links[frame]; known {
		return links
	}
	var links []link
	module := st.profile.Modules[frame.Module]
	if m := &st.modules[frame.Module]; m.program != nil {
		for _, f := range m.program.Binary.Frames(st.address(frame)) {
			links = append(links, link{f.Display(), module.Name(), f.Instance.Parent != nil, isOwn(f)})
		}
	} else if function := st.libraries.FunctionAt(frame); function != nil {
		links = []link{{function: symname.Short(function.Symbol), module: module.Name()}}
	}
	switch {
	case module.IsBucket():
		links = []link{{function: module.Name()}}
	case len(links) == 0:
		links = []link{{function: "[" + module.Name() + "]", module: module.Name()}}
	}
	st.links[frame] = links
	return links
}

// pathTo returns the calls through which most of a hotspot's time came, from the nearest outward. It
// names each function once, and only code with a source that is not a standard library's.
func (s *Session) pathTo(st *stacks, h *join.Hotspot) (path []result.Caller) {
	if st == nil {
		return nil
	}
	// A trail is the callers of some samples that the path has not passed yet.
	type trail struct {
		callers []result.Caller
		count   int64
	}
	var trails []trail
	var total int64
	callers := map[profile.Frame][]result.Caller{}
	for _, sample := range st.byHotspot[h] {
		t := trail{count: sample.Count}
		for _, frame := range sample.Stack[1:] {
			if _, known := callers[frame]; !known {
				callers[frame] = s.callersAt(st, frame)
			}
			t.callers = append(t.callers, callers[frame]...)
		}
		trails, total = append(trails, t), total+t.count
	}
	passed := map[string]bool{frameName(h, h.Frame): true, symname.Short(h.Body.Function.Symbol): true}
	for {
		// The trails that end here gather under no caller.
		through, counts := map[result.Caller][]trail{}, map[result.Caller]int64{}
		var best result.Caller
		for _, t := range trails {
			var caller result.Caller
			if next := slices.IndexFunc(t.callers, func(c result.Caller) bool { return !passed[c.Function] }); next >= 0 {
				caller, t.callers = t.callers[next], t.callers[next+1:]
			}
			through[caller] = append(through[caller], t)
			if counts[caller] += t.count; counts[caller] > counts[best] {
				best = caller
			}
		}
		if best.Function == "" {
			return path
		}
		trails, passed[best.Function] = through[best], true
		best.Share = float64(counts[best]) / float64(total)
		path = append(path, best)
	}
}

// callersAt returns the calls at a frame that are in a program's own source, from the innermost outward.
func (s *Session) callersAt(st *stacks, frame profile.Frame) (callers []result.Caller) {
	if program := st.modules[frame.Module].program; program != nil {
		for _, inlined := range program.Binary.Frames(st.address(frame)) {
			if isOwn(inlined) {
				callers = append(callers, result.Caller{Function: inlined.Display(), Location: s.sources.Locate(inlined.Location)})
			}
		}
	}
	return callers
}

func isOwn(frame code.Frame) bool {
	return !frame.Location.IsZero() && language.OwnerOf(frame.Location.File) != language.Standard
}
