package rules

import (
	"cmp"
	"slices"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/analysis/bound"
	"github.com/whyopt/whyopt/internal/analysis/join"
	"github.com/whyopt/whyopt/internal/kinds/builder"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/internal/program/language/routine"
	"github.com/whyopt/whyopt/internal/program/symname"
	"github.com/whyopt/whyopt/remark"
)

// idiomArgs are the arguments of every idiom's kind.
type idiomArgs = struct {
	Code    *catalog.IRValue
	Percent uint8
	Callee  *catalog.IRValue
}

func as[Kind interface {
	~idiomArgs
	recordBuilder
}](args idiomArgs) recordBuilder {
	return Kind(args)
}

// A treatment says how to tell of an idiom, and how far to count on mending it.
type treatment struct {
	kind   func(idiomArgs) recordBuilder
	weight weight
	// obstructs marks an idiom that also keeps its loop scalar.
	obstructs bool
	// callsBack marks an idiom whose loops run code of the user's. That code serves it too, but a call
	// that was not inlined has a cause of its own.
	callsBack bool
}

// isWaste reports whether the idiom's time can go altogether, so that what it waits for is beside the point.
func (t treatment) isWaste() bool { return t.weight.credence >= direct.credence }

var treatments = [routine.IdiomCount]treatment{
	routine.Throw:          {kind: as[builder.IdiomThrow], weight: removable},
	routine.Pattern:        {kind: as[builder.IdiomPattern], weight: removable},
	routine.Counting:       {kind: as[builder.IdiomCounting], weight: direct},
	routine.DefaultHasher:  {kind: as[builder.IdiomDefaultHasher], weight: direct},
	routine.Rehash:         {kind: as[builder.IdiomRehash], weight: direct},
	routine.Clone:          {kind: as[builder.IdiomClone], weight: removable},
	routine.Flush:          {kind: as[builder.IdiomFlush], weight: removable},
	routine.SystemCall:     {kind: as[builder.IdiomSystemCall], weight: measured},
	routine.Format:         {kind: as[builder.IdiomFormat], weight: direct},
	routine.Concatenation:  {kind: as[builder.IdiomConcatenation], weight: removable},
	routine.Conversion:     {kind: as[builder.IdiomConversion], weight: removable},
	routine.Collecting:     {kind: as[builder.IdiomCollect], weight: direct},
	routine.BitVector:      {kind: as[builder.IdiomBitVector], weight: direct, obstructs: true},
	routine.Shift:          {kind: as[builder.IdiomShift], weight: direct},
	routine.Growth:         {kind: as[builder.IdiomGrowth], weight: removable},
	routine.Drop:           {kind: as[builder.IdiomDrop], weight: direct},
	routine.Push:           {kind: as[builder.IdiomPush], weight: modelled, obstructs: true},
	routine.InclusiveRange: {kind: as[builder.IdiomInclusiveRange], weight: direct, obstructs: true},
	routine.Nodes:          {kind: as[builder.IdiomNodes], weight: measured},
	routine.HashLookup:     {kind: as[builder.IdiomHashLookup], weight: measured},
	routine.OrderedLookup:  {kind: as[builder.IdiomOrderedLookup], weight: measured},
	routine.Boxing:         {kind: as[builder.IdiomBoxing], weight: removable},
	routine.Defer:          {kind: as[builder.IdiomDefer], weight: removable},
	routine.TypeTest:       {kind: as[builder.IdiomTypeTest], weight: direct},
	routine.Reflection:     {kind: as[builder.IdiomReflection], weight: direct},
	routine.WriteBarrier:   {kind: as[builder.IdiomWriteBarrier], weight: measured},
	routine.Sort:           {kind: as[builder.IdiomSort], weight: measured},
	routine.Channel:        {kind: as[builder.IdiomChannel], weight: measured},
	routine.Lock:           {kind: as[builder.IdiomLock], weight: direct},
	routine.ThreadLocal:    {kind: as[builder.IdiomThreadLocal], weight: removable},
	routine.Stream:         {kind: as[builder.IdiomStream], weight: measured},
	routine.Decoding:       {kind: as[builder.IdiomDecoding], weight: modelled},
	routine.BlockCopy:      {kind: as[builder.IdiomCopy], weight: measured},
	routine.Fill:           {kind: as[builder.IdiomFill], weight: measured},
	routine.Compare:        {kind: as[builder.IdiomCompare], weight: measured},
	routine.Length:         {kind: as[builder.IdiomLength], weight: measured},
	routine.Scan:           {kind: as[builder.IdiomScan], weight: measured},
	routine.Case:           {kind: as[builder.IdiomCase], weight: measured},
	routine.Math:           {kind: as[builder.IdiomMath], weight: modelled},
	routine.WideDivision:   {kind: as[builder.IdiomWideDivision], weight: measured},
	routine.Random:         {kind: as[builder.IdiomRandom], weight: measured},
	routine.Clock:          {kind: as[builder.IdiomClock], weight: measured},
	routine.Ordering:       {kind: as[builder.IdiomOrdering], weight: measured, callsBack: true},
}

// A use is the idiom that an instruction serves, and the user's expression that asks for it.
type use struct {
	idiom routine.Idiom
	at    remark.Location
}

var (
	// wasteRule names the idioms whose time can go altogether, before any rule asks what that time waits for.
	wasteRule = rule{name: "wasteful idioms", needs: ofSamples, run: func(s *study) []*draft { return s.idioms(true) }}
	// routinesRule names the others, with the time that no better cause has taken.
	routinesRule = rule{name: "library routines", needs: ofSamples, run: func(s *study) []*draft { return s.idioms(false) }}
)

func (s *study) idioms(waste bool) (drafts []*draft) {
	if 2*s.hotspot.Total() < leastSamples {
		return nil
	}
	uses := s.uses()
	present := map[routine.Idiom]bool{}
	for _, u := range uses {
		present[u.idiom] = true
	}
	// The plugin's account of a copy in C++ names the variable, and has a patch.
	isPaid := func(*code.Instruction) bool { return false }
	if costs := slices.DeleteFunc(slices.Clone(s.items), func(it *item) bool { return !it.isCost() }); waste && len(costs) > 0 && s.hotspot.Dialect().Language.IsC() {
		isPaid = s.payers(costs)
	}
	for idiom, t := range treatments {
		if !present[routine.Idiom(idiom)] || t.isWaste() != waste {
			continue
		}
		// What the library's own loop waits for, the user can mend only by another use of it.
		ownsWaits := t.callsBack && !s.burdened
		serves := func(in *code.Instruction) bool {
			return uses[in].idiom == routine.Idiom(idiom) && (ownsWaits || !s.explained[in.Address]) && (uses[in].idiom == routine.Growth || !isPaid(in))
		}
		if d := s.idiom(t, serves); d != nil {
			drafts = append(drafts, d)
		}
	}
	return drafts
}

// idiom drafts the finding of one idiom, if the instructions that serve it have a notable part of the time.
func (s *study) idiom(t treatment, serves selection) *draft {
	// From this part of a loop's time on, no one asks why it is scalar.
	const mostly = 0.7
	h, uses, served := s.hotspot, s.uses(), s.instructions(serves)
	share, saves := s.share(serves), 0.0
	if !slices.ContainsFunc(s.instructions(not(serves)), func(in *code.Instruction) bool { return !h.FrameOf(in).Location.IsZero() }) {
		share = 1 // the samples behind a branch are the idiom's too
	}
	if t.obstructs && s.onlyObstacle(serves) {
		share = max(share, s.busy()*s.partOfPass(each(serves, 1)))
		saves = vectorGain * max(s.busy()-share, 0)
	}
	if saves += share; saves < notable {
		return nil
	}
	lines, at := map[remark.Location]int64{}, remark.Location{}
	for _, in := range served {
		here := uses[in].at
		if lines[here] += h.Program.Heat.Held(in) + h.Program.Heat.Library[in.Address]; at.IsZero() || lines[here] > lines[at] {
			at = here
		}
	}
	args := idiomArgs{Code: quoted(s.Sources.Use(at)), Percent: percent(share)}
	if top := s.hottest(func(in *code.Instruction) bool { return serves(in) && in.IsCall() }); top != nil && 2*s.share(is(top)) > share {
		args.Callee = quoted(s.libraryCallee(top))
	}
	d := s.observe(t.kind(args), at, saves, t.weight)
	for other, samples := range lines {
		if other.Line != at.Line && float64(samples) >= leastWait*float64(h.Total()) {
			d.repeats++
		}
	}
	// What the compiler said of the idiom's own code is its symptom.
	d.items = s.take(func(it *item) bool {
		if it.inFamily(vectorizeFamily) || it.has("alias") {
			return t.obstructs && saves > share || share > mostly && t.isWaste() || share == 1 && !slices.ContainsFunc(served, (*code.Instruction).IsCall)
		}
		isTheirs := func(in *code.Instruction) bool { return it.covers(in) && (in.IsCall() || it.isCost()) }
		return (it.isCost() && !h.Dialect().Language.IsC() || it.refusesInlining()) && slices.ContainsFunc(served, isTheirs)
	})
	if t.isWaste() {
		s.explain(serves)
		s.burdened = true
		return d
	}
	// A container's misses and mispredictions are the container's.
	for _, wait := range []*bound.Wait{&s.waits.Contention, &s.waits.Memory, &s.waits.Branch, &s.waits.Latency} {
		if 2*wait.ShareOf(serves) > wait.Share {
			d.explains = append(d.explains, wait)
		}
	}
	if args.Callee != nil {
		d.measures = &s.waits.Library
	}
	s.explain(func(in *code.Instruction) bool { return serves(in) && in.IsCall() })
	return d
}

func not(selected selection) selection {
	return func(in *code.Instruction) bool { return !selected(in) }
}

func is(one *code.Instruction) selection {
	return func(in *code.Instruction) bool { return in == one }
}

// onlyObstacle reports whether some code is what keeps a loop scalar: the loop runs it and makes no call,
// and no obstacle lies elsewhere, but for index checks, which go with the same rewrite.
func (s *study) onlyObstacle(selected selection) bool {
	h := s.hotspot
	if len(h.Loops) == 0 || len(h.Part(remark.RoleVector).Ranges) > 0 || s.partOfPass(each(selected, 1)) == 0 ||
		s.partOfPass(each(func(in *code.Instruction) bool { return in.IsCall() && !isAllocator(in.Callee) }, 1)) > 0 {
		return false
	}
	places := map[remark.Location]bool{}
	for _, in := range s.instructions(selected) {
		places[s.lineOf(in)] = true
	}
	return !slices.ContainsFunc(s.items, func(it *item) bool {
		return it.isObstacle() && !it.has("alias") && !s.isIndexCheck(it) && !(isStandard(it.record.Location) && places[userLocation(it.record)])
	})
}

// uses returns the idiom of each of the hotspot's instructions that has one.
func (s *study) uses() map[*code.Instruction]use {
	if s.used != nil {
		return s.used
	}
	h := s.hotspot
	s.used = map[*code.Instruction]use{}
	known := map[join.Frame]use{}
	var host use
	for in := range h.Instructions(h.Ranges) {
		frame := h.FrameOf(in)
		u, ok := known[frame]
		if in.IsCall() || !ok {
			trail, at := s.trailOf(in)
			if u = (use{routine.IdiomOf(trail), at}); !in.IsCall() {
				known[frame] = u
			}
		}
		if treatments[u.idiom].callsBack && isStandard(h.Origin.Location) {
			host = u
		}
		s.used[in] = u
	}
	for in, u := range s.used {
		if u.idiom == 0 {
			u = host
		}
		if s.used[in] = u; u.idiom == 0 || treatments[u.idiom].callsBack && in.IsCall() {
			delete(s.used, in)
		}
	}
	return s.used
}

// trailOf follows an instruction outward to the user's line that it works for: through the frames that
// were inlined, and if its function is the standard library's, through the profile's stacks.
func (s *study) trailOf(in *code.Instruction) (trail routine.Trail, at remark.Location) {
	h := s.hotspot
	if in.IsCall() {
		if callee := s.libraryCallee(in); s.isLibrary(callee) {
			trail.Callees, trail.Calls = []string{callee}, routine.JobOf(callee)
			// A function of the standard library that ends with a jump there leaves no frame of its own.
			if between := s.calledBy(in); between != nil && between.Symbol != callee && isStandard(s.definitionOf(between)) {
				trail.Frames = append(trail.Frames, routine.Frame{File: s.definitionOf(between).File, Name: symname.Own(between.Symbol)})
			}
		}
	}
	climb := func(from *code.Instruction) bool {
		for frame := h.FrameOf(from); frame.Instance != nil; frame = frame.Outer() {
			library := routine.Frame{File: cmp.Or(frame.Location.File, frame.Instance.Declared.File), Name: frame.Instance.Name}
			switch {
			case language.OwnerOf(library.File) == language.Standard:
				trail.Frames = append(trail.Frames, library)
			case frame.Location.IsZero():
			case routine.IsClone(library) && (frame.Instance.Parent != nil || from == in && h.WayIn() != nil):
			default:
				at = frame.Location
				return true
			}
		}
		return false
	}
	if !climb(in) && len(trail.Frames) > 0 {
		for _, call := range h.WayIn() {
			if climb(call) {
				break
			}
		}
	}
	if at.IsZero() {
		at = s.lineOf(in)
	}
	trail.Line = s.Sources.Excerpt(at)
	return trail, at
}
