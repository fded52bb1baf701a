package verdict

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/analysis/join"
	"github.com/whyopt/whyopt/internal/analysis/locate"
	"github.com/whyopt/whyopt/internal/analysis/report"
	"github.com/whyopt/whyopt/internal/analysis/rules"
	"github.com/whyopt/whyopt/internal/analysis/wording"
	"github.com/whyopt/whyopt/internal/program/source"
	"github.com/whyopt/whyopt/remark"
)

// A Reader makes the sites of one session. It is not safe for concurrent use.
type Reader struct {
	session *report.Session
	kinds   *catalog.Catalog
	sources *source.Finder
	words   *wording.Writer
	advisor *rules.Advisor
}

// NewReader returns a Reader whose sites are valid while the session is open.
func NewReader(session *report.Session) *Reader {
	kinds, sources := session.Catalog(), session.Sources()
	return &Reader{session, kinds, sources, wording.New(kinds), &rules.Advisor{Catalog: kinds, Sources: sources}}
}

// Fact words a record, with its location on this machine.
func (r *Reader) Fact(record *remark.Record) Fact { return r.fact(r.kinds.KindOf(record), record) }

func (r *Reader) fact(kind *catalog.Kind, record *remark.Record) Fact {
	return Fact{
		Kind: wording.KindName(kind, record), Outcome: record.Outcome, Message: r.words.Headline(record),
		Location: r.sources.Locate(record.Location), Declared: kind,
	}
}

// A Survey is all the sites of a build.
type Survey struct {
	Sites []*Site
	// Functions holds the symbols that have code or records.
	Functions map[string]bool
}

// Survey reads the programs, which are the session's, or without any, the session's records.
func (r *Reader) Survey(programs []*join.Program) (*Survey, error) {
	s := &surveyor{Reader: r, Survey: Survey{Functions: map[string]bool{}}, calls: map[callKey]*Site{}, copies: map[remark.Location]bool{}}
	if len(programs) == 0 {
		return &s.Survey, s.addRecords(r.session.Records())
	}
	for _, program := range programs {
		s.program, s.heat = program, newHeat(program.Heat, r.session.Samples().Total)
		s.goFiles, s.goRefusals = map[string]bool{}, map[remark.Address]Fact{}
		if err := s.addRecords(program.Records.All()); err != nil {
			return nil, err
		}
		if err := s.addCode(); err != nil {
			return nil, err
		}
	}
	return &s.Survey, nil
}

type surveyor struct {
	*Reader
	Survey
	// program is nil for records without code.
	program *join.Program
	heat    *heat
	calls   map[callKey]*Site
	// copies holds the lines at which a record tells of a cost.
	copies map[remark.Location]bool
	// goFiles holds the files of which the Go compiler spoke, and goRefusals its words on each call.
	goFiles    map[string]bool
	goRefusals map[remark.Address]Fact
	// pending gathers the reasons that come before a loop's verdict, and loops holds the last loop at
	// each place. Both serve only records without code.
	pending *Site
	loops   map[callKey]*Site
}

type callKey struct {
	function, callee, chain string
	location                remark.Location
}

func (s *surveyor) addCode() error {
	hotspots, err := Hotspots(s.program)
	if err != nil {
		return err
	}
	if len(s.goFiles) > 0 {
		s.addGoCalls(hotspots)
	}
	for _, h := range hotspots {
		s.Functions[h.Body.Function.Symbol] = true
		s.addBlockCopies(h)
		s.addAllocations(h)
		if len(h.Loops) > 0 {
			site, err := s.Loop(h)
			if err != nil {
				return err
			}
			site.Share, s.Sites = s.heat.share(h.Ranges), append(s.Sites, site)
		}
	}
	return nil
}

func (s *surveyor) addRecords(records iter.Seq2[*remark.Record, error]) error {
	s.loops = map[callKey]*Site{}
	for record, err := range records {
		if err != nil {
			return err
		}
		s.Functions[record.Function] = true
		switch kind := s.kinds.KindOf(record); {
		case record.Producer == remark.Go && s.program != nil:
			s.noteGo(record)
		case kind == nil:
		case decides(kind, Inline):
			s.addCall(kind, record)
		case !locate.StandsAnywhere(record):
		case isCost(kind):
			site := s.add(Cost, record)
			site.Subject, site.Refusal = costTag(kind), s.fact(kind, record)
			s.copies[lineOf(site)] = true
		case has(kind, "spill") && kind.Scope == catalog.ScopeFunction:
			s.addFrame(record)
		case s.program == nil && (kind.Family == Vectorize || kind.Anchor == catalog.AnchorLoop && has(kind, "spill")):
			s.addToLoop(kind, record)
		}
	}
	return nil
}

func costTag(kind *catalog.Kind) string {
	if has(kind, "copy") {
		return "copy"
	}
	return "allocation"
}

func isCost(kind *catalog.Kind) bool {
	return (has(kind, "copy") || has(kind, "allocation")) && kind.Weight == catalog.WeightCause
}

// add makes a site where a record is.
func (s *surveyor) add(topic Topic, record *remark.Record) *Site {
	site := &Site{Topic: topic, Function: record.Function, Location: s.sources.Locate(record.Location)}
	for _, call := range record.InlinedAt {
		site.InlinedAt = append(site.InlinedAt, s.sources.Locate(call))
	}
	s.weigh(site, record)
	s.Sites = append(s.Sites, site)
	return site
}

// weigh makes a site as hot as a record about it.
func (s *surveyor) weigh(site *Site, record *remark.Record) {
	site.Count = max(site.Count, record.Hotness)
	var share float64
	for _, c := range record.Copies {
		if s.program == nil || len(c.Ranges) == 0 {
			continue
		}
		share += s.heat.share(c.Ranges)
		if function := s.program.Binary.FunctionAt(c.Ranges[0].Start()); function != nil {
			if loop := s.program.Binary.Disassemble(function).LoopAt(c.Ranges[0].Start()); loop != nil {
				site.Depth = max(site.Depth, loop.Depth)
			}
		}
	}
	site.Share = max(site.Share, share)
}

// addCall folds the inliner's words on one call, of which there may be many, into one site.
func (s *surveyor) addCall(kind *catalog.Kind, record *remark.Record) {
	inlined := record.Outcome == remark.Passed
	if !inlined && !locate.StandsAnywhere(record) {
		return
	}
	match := s.kinds.Match(record)
	callee, _ := match.Value("Callee")
	caller, _ := match.Value("Caller")
	key := callKey{cmp.Or(functionName(record, caller.Text), record.Function), callee.Text, fmt.Sprint(record.InlinedAt), record.Location}
	site := s.calls[key]
	if site == nil {
		site = s.add(Call, record)
		site.Function, site.Subject, s.calls[key] = key.function, s.words.Name(functionName(record, callee.Text)), site
	} else {
		s.weigh(site, record)
	}
	// A refusal that no call instruction bears out is history once the call has been inlined.
	remains := slices.ContainsFunc(record.Copies, func(c remark.Copy) bool { return locate.Stands(record, &c) && len(c.Ranges) > 0 })
	switch {
	case inlined:
		site.Done, site.Refused = true, site.Refused && site.remains
	case remains || !site.Done:
		site.Refused, site.remains = true, site.remains || remains
	}
	if inlined {
		site.Success = s.fact(kind, record)
	} else {
		site.Refusal = s.fact(kind, record)
	}
}

func (s *surveyor) addFrame(record *remark.Record) {
	spills := s.spillsOf(record)
	if spills == 0 || s.program == nil {
		return
	}
	for _, function := range s.program.Binary.Lookup(record.Function) {
		if len(s.program.Binary.Disassemble(function).Loops) > 0 {
			return
		}
	}
	s.add(Frame, record).Spills = spills
}

// addToLoop joins a record to its loop by order and place, where there is no code to do so.
func (s *surveyor) addToLoop(kind *catalog.Kind, record *remark.Record) {
	key := callKey{function: record.Function, location: record.Location}
	if s.pending == nil || s.pending.Function != record.Function {
		s.pending = &Site{Function: record.Function}
	}
	site := s.pending
	switch {
	case kind.Family != Vectorize:
		if site = s.loops[key]; site == nil {
			return // an outer loop, whose counts include those of the loops within
		}
	case kind.Decides:
		site = s.add(Loop, record)
		if record.Outcome != remark.Passed {
			site.Traits = s.pending.Traits
		}
		s.loops[key], s.pending = site, nil
	}
	s.learn(site, kind, record)
}
