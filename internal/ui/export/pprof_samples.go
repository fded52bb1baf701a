package export

import (
	"io"

	pprof "github.com/google/pprof/profile"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/analysis/report"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/profile"
	"github.com/whyopt/whyopt/remark"
)

// A labeller names the frames of a profile and labels its samples.
type labeller struct {
	session  *report.Session
	selects  func(*remark.Record) bool
	tables   pprofTables
	programs map[int]sampledProgram // by module
	frames   map[profile.Frame]*labelledFrame
}

type sampledProgram struct {
	report.Binary
	layout   *profile.Binary
	hotspots hotspotMap
}

type labelledFrame struct {
	location *pprof.Location
	// program is nil for a frame that is in no function of a program.
	program *sampledProgram
	address remark.Address
	labels  labels
}

// WriteSamples writes the session's profile as pprof, with its frames named. A sample has the labels
// of its innermost frame in a program, so time in a library goes with the call that led there. The
// report must hold all hotspots; selects picks the records that give labels.
func WriteSamples(out io.Writer, session *report.Session, r *result.Report, selects func(*remark.Record) bool) error {
	in := session.Profile()
	l := labeller{session: session, selects: selects, programs: map[int]sampledProgram{}, frames: map[profile.Frame]*labelledFrame{}}
	if err := l.start(in, r); err != nil {
		return err
	}
	for _, sample := range in.Samples {
		written := &pprof.Sample{Value: []int64{sample.Count, sample.Count * in.Period}}
		for _, position := range sample.Stack {
			frame := l.frame(position, in.Modules[position.Module])
			written.Location = append(written.Location, frame.location)
			if written.Label == nil && frame.program != nil {
				if err := l.label(frame); err != nil {
					return err
				}
				written.Label = frame.labels
			}
		}
		l.tables.Sample = append(l.tables.Sample, written)
	}
	return l.tables.Write(out)
}

func (l *labeller) start(in *profile.Profile, r *result.Report) error {
	t := &l.tables
	t.PeriodType, t.Period = &pprof.ValueType{Type: in.Event, Unit: in.Unit}, in.Period
	t.SampleType = []*pprof.ValueType{{Type: "samples", Unit: "count"}, t.PeriodType}
	for i, module := range in.Modules {
		t.Mapping = append(t.Mapping, &pprof.Mapping{
			ID: uint64(i + 1), File: module.Path, BuildID: module.BuildID,
			HasFunctions: true, HasFilenames: true, HasLineNumbers: true, HasInlineFrames: true,
		})
	}
	if len(in.Samples) == 0 {
		return nil
	}
	for _, program := range l.session.Binaries() {
		layout, err := profile.Identify(program.Path())
		if err != nil {
			return err
		}
		modules, err := in.ModulesOf(layout)
		if err != nil {
			return err
		}
		for _, module := range modules {
			l.programs[module] = sampledProgram{program, layout, mapHotspots(r, program.Path())}
		}
	}
	return nil
}

func (l *labeller) frame(position profile.Frame, module profile.Module) *labelledFrame {
	program, known := l.programs[position.Module]
	if !known {
		position.Position = nil // all of another module is one frame
	}
	if frame := l.frames[position]; frame != nil {
		return frame
	}
	frame := &labelledFrame{location: l.tables.add(&pprof.Location{Mapping: l.tables.Mapping[position.Module]})}
	l.frames[position] = frame
	if known {
		address, _ := position.Address(program.layout.Address) // no function is at 0
		frame.address, frame.location.Address = remark.Address(address), uint64(address)
		for _, inlined := range program.Frames(frame.address) {
			line := l.tables.line(inlined.Symbol, inlined.Location)
			frame.location.Line, frame.program = append(frame.location.Line, line), &program
		}
	}
	if frame.program == nil {
		frame.location.Line = []pprof.Line{l.tables.line(module.Name(), remark.Location{})}
	}
	return frame
}

func (l *labeller) label(frame *labelledFrame) error {
	if frame.labels != nil {
		return nil
	}
	frame.labels = labels{}
	hotspot := frame.program.hotspots.at(frame.address)
	frame.labels.add("cause", causeOf(hotspot))
	frame.labels.add("kind", causeOf(hotspot))
	frame.labels.add("role", string(roleAt(hotspot, frame.address)))
	records, err := frame.program.StandingAt(frame.address)
	for _, record := range records {
		if l.selects(record) {
			// Every function has a size and a stack, so those would tell no samples apart.
			if kind := l.session.Catalog().KindOf(record); kind == nil || kind.Scope != catalog.ScopeFunction || kind.Weight != catalog.WeightInfo {
				name, tags := describe(l.session.Catalog(), record)
				frame.labels.add("kind", name)
				frame.labels.add("tag", tags...)
			}
		}
	}
	return err
}
