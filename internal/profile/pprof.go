package profile

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	pprof "github.com/google/pprof/profile"
)

// What pprof has no field for goes into its comments, as "#whyopt KEY VALUE". The pprof tool hides
// comments that start with '#', and a reader skips the keys that it does not know.
const (
	commentPrefix = "#whyopt "
	cpuKey        = "cpu"     // NANOSECONDS
	digestKey     = "digest"  // MAPPING-ID HEX
	linkedKey     = "linked"  // MAPPING-ID: its addresses are link-time addresses
	warningKey    = "warning" // TEXT
)

// moduleSpan is the address space that each module gets in a written profile.
const moduleSpan = 1 << 40

// Write writes the profile in pprof's format.
func (p *Profile) Write(w io.Writer) error {
	event := &pprof.ValueType{Type: p.Event, Unit: p.Unit}
	out := &pprof.Profile{
		SampleType: []*pprof.ValueType{{Type: "samples", Unit: "count"}, event},
		PeriodType: event, Period: p.Period, TimeNanos: p.Taken.UnixNano(),
	}
	comment := func(key string, value string) { out.Comments = append(out.Comments, commentPrefix+key+" "+value) }
	comment(cpuKey, strconv.FormatInt(int64(p.CPU), 10))
	for _, warning := range p.Warnings {
		comment(warningKey, warning)
	}
	for i, module := range p.Modules {
		id := uint64(i + 1)
		mapping := &pprof.Mapping{ID: id, Start: id * moduleSpan, Offset: uint64(module.CodeStart), File: module.Path, BuildID: module.BuildID}
		if module.Digest != "" {
			comment(digestKey, fmt.Sprintf("%d %s", id, module.Digest))
		}
		out.Mapping = append(out.Mapping, mapping)
	}
	locations := map[Frame]*pprof.Location{}
	for _, sample := range p.Samples {
		written := &pprof.Sample{Value: []int64{sample.Count, sample.Count * p.Period}}
		for _, frame := range sample.Stack {
			if locations[frame] == nil {
				mapping := out.Mapping[frame.Module]
				locations[frame] = &pprof.Location{ID: uint64(len(locations) + 1), Mapping: mapping, Address: mapping.Start + frame.number()}
				out.Location = append(out.Location, locations[frame])
				if _, linked := frame.Position.(Address); linked && mapping.Limit == 0 {
					comment(linkedKey, strconv.FormatUint(mapping.ID, 10))
				}
				mapping.Offset = min(mapping.Offset, frame.number())
				mapping.Limit = max(mapping.Limit, locations[frame].Address+1)
			}
			written.Location = append(written.Location, locations[frame])
		}
		out.Sample = append(out.Sample, written)
	}
	for _, mapping := range out.Mapping {
		mapping.Start += mapping.Offset
		mapping.Limit = max(mapping.Limit, mapping.Start+1)
	}
	return out.Write(w)
}

func readPprof(data []byte, p *Profile, options ReadOptions) (*Profile, error) {
	in, err := pprof.ParseUncompressed(data)
	if err == nil {
		err = in.CheckValid()
	}
	if err != nil || len(in.SampleType) == 0 {
		return nil, errUnknownFormat
	}
	if in.TimeNanos > 0 {
		p.Taken = time.Unix(0, in.TimeNanos)
	}
	column, err := pprofColumn(in, options.Event, p)
	if err != nil {
		return nil, err
	}
	digests, linked := readComments(in.Comments, p)
	b := newBuilder()
	modules := map[*pprof.Mapping]int{}
	for _, mapping := range in.Mapping {
		module := Module{Path: bucketOf(mapping.File)}
		if module.Path == "" {
			module = Module{Path: mapping.File, BuildID: strings.ToLower(mapping.BuildID), Digest: digests[mapping.ID], CodeStart: FileOffset(mapping.Offset)}
		}
		modules[mapping] = b.module(module)
	}
	var stack []Frame
	for _, sample := range in.Sample {
		stack = stack[:0]
		for _, location := range sample.Location {
			mapping := location.Mapping
			if mapping == nil || location.Address < mapping.Start {
				stack = append(stack, b.bucket(Unknown))
				continue
			}
			frame, number := Frame{Module: modules[mapping]}, location.Address-mapping.Start+mapping.Offset
			if linked[mapping.ID] {
				frame.Position = Address(number)
			} else if !b.modules[frame.Module].IsBucket() {
				frame.Position = FileOffset(number)
			}
			stack = append(stack, frame)
		}
		if len(stack) == 0 {
			stack = append(stack, b.bucket(Unknown))
		}
		b.add(sample.Value[column], stack...)
	}
	b.finish(p)
	if p.CPU == 0 && p.Unit == nanoseconds {
		p.CPU = time.Duration(p.Total() * p.Period)
	}
	return p, nil
}

// pprofColumn picks the value that counts, and describes it in p.
func pprofColumn(in *pprof.Profile, event string, p *Profile) (int, error) {
	var names []string
	for _, sampleType := range in.SampleType {
		names = append(names, sampleType.Type)
	}
	if samples := slices.Index(names, "samples"); samples >= 0 && in.PeriodType != nil && (event == "" || event == in.PeriodType.Type) {
		p.Event, p.Unit, p.Period = in.PeriodType.Type, in.PeriodType.Unit, max(in.Period, 1)
		return samples, nil
	}
	column, err := chooseEvent(names, cmp.Or(event, in.DefaultSampleType, names[len(names)-1]), p)
	if err != nil {
		return 0, err
	}
	p.Event, p.Unit, p.Period = names[column], in.SampleType[column].Unit, 1
	if p.Unit == "bytes" {
		p.Warnings = append(p.Warnings, fmt.Sprintf("the profile counts memory (%q), not time", p.Event))
	}
	return column, nil
}

func readComments(comments []string, p *Profile) (digests map[uint64]string, linked map[uint64]bool) {
	digests, linked = map[uint64]string{}, map[uint64]bool{}
	for _, comment := range comments {
		comment, ours := strings.CutPrefix(comment, commentPrefix)
		if !ours {
			continue
		}
		key, value, _ := strings.Cut(comment, " ")
		first, rest, _ := strings.Cut(value, " ")
		number, _ := strconv.ParseUint(first, 10, 63)
		switch key {
		case cpuKey:
			p.CPU += time.Duration(number)
		case digestKey:
			digests[number] = rest
		case linkedKey:
			linked[number] = true
		case warningKey:
			p.Warnings = append(p.Warnings, value)
		}
	}
	return digests, linked
}
