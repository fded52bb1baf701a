package pprof

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	proto "github.com/google/pprof/profile"

	"github.com/whyopt/whyopt/internal/profile"
)

// MayBe looks for the tag of a field of pprof's message, so that other files are refused unread.
func MayBe(head []byte) bool {
	const varint, lengthDelimited = 0, 2
	return len(head) > 0 && head[0]>>3 != 0 && (head[0]&7 == varint || head[0]&7 == lengthDelimited)
}

type reader struct {
	profile.Builder
	in      *proto.Profile
	profile *profile.Profile
	// These are by the id of a mapping.
	modules         map[uint64]int
	digests, images map[uint64]string
	linked          map[uint64]bool

	// misses are by column.
	misses map[int]profile.Misses
	bursts []string
	steps  uint64
}

// Read reads an uncompressed profile into p. Wanted names the event to use, or is empty.
func Read(data []byte, p *profile.Profile, wanted string) (*profile.Profile, error) {
	in, err := proto.ParseUncompressed(data)
	if err == nil {
		err = in.CheckValid()
	}
	if err != nil || len(in.SampleType) == 0 {
		return nil, profile.ErrUnknownFormat
	}
	if in.TimeNanos > 0 {
		p.Taken = time.Unix(0, in.TimeNanos)
	}
	r := &reader{in: in, profile: p, modules: map[uint64]int{}, digests: map[uint64]string{}, images: map[uint64]string{}, linked: map[uint64]bool{}, misses: map[int]profile.Misses{}}
	column, err := r.chooseColumn(wanted)
	if err != nil {
		return nil, err
	}
	for _, comment := range in.Comments {
		if comment, ours := strings.CutPrefix(comment, commentPrefix); ours {
			r.readComment(comment)
		}
	}
	if p.Functions == nil {
		for _, function := range in.Function {
			p.Functions = append(p.Functions, profile.Function{Symbol: cmp.Or(function.SystemName, function.Name)})
		}
	}
	for _, mapping := range in.Mapping {
		module := profile.Module{Path: profile.BucketOf(mapping.File)}
		if module.Path == "" {
			module = profile.Module{Path: mapping.File, BuildID: strings.ToLower(mapping.BuildID), Digest: r.digests[mapping.ID], CodeStart: profile.FileOffset(mapping.Offset)}
		}
		if text, has := r.images[mapping.ID]; has {
			module = r.unpack(module, text)
		}
		r.modules[mapping.ID] = r.Module(module)
	}
	r.readColumn(&r.Tally, column, 1)
	r.readBehaviour()
	if r.Finish(p); p.CPU == 0 && p.Unit == profile.Nanoseconds {
		p.CPU = time.Duration(p.Total() * p.Period)
	}
	return p, nil
}

// unpack returns a module whose file the profile holds, once that is on this machine too.
func (r *reader) unpack(module profile.Module, text string) profile.Module {
	image, err := base64.RawStdEncoding.DecodeString(text)
	if err == nil {
		var b *profile.Binary
		if b, err = profile.StoreImage(image); err == nil {
			return b.Module
		}
	}
	r.profile.Warn("the code of %s, which was compiled during the run, cannot be opened: %v", module.Name(), err)
	return module
}

// frame returns the place at a file offset or a link-time address, whichever the mapping has.
func (r *reader) frame(mapping, number uint64) profile.Frame {
	module, known := r.modules[mapping]
	switch {
	case !known:
		return r.Bucket(profile.Unknown)
	case r.linked[mapping]:
		return r.Frame(module, profile.Address(number))
	}
	return r.Frame(module, profile.FileOffset(number))
}

func (r *reader) readColumn(tally *profile.Tally, column int, period int64) {
	var stack []profile.Frame
	frames := make(map[*proto.Location]profile.Frame, len(r.in.Location))
	for _, sample := range r.in.Sample {
		if sample.Value[column] == 0 {
			continue
		}
		stack = stack[:0]
		for _, location := range sample.Location {
			frame, known := frames[location]
			if mapping := location.Mapping; !known && mapping != nil && location.Address >= mapping.Start {
				frame = r.frame(mapping.ID, location.Address-mapping.Start+mapping.Offset)
			} else if !known {
				frame = r.Bucket(profile.Unknown)
			}
			frames[location], stack = frame, append(stack, frame)
		}
		if len(stack) == 0 {
			stack = append(stack, r.Bucket(profile.Unknown))
		}
		tally.Add(sample.Value[column]/period, stack...)
	}
}

func (r *reader) readBehaviour() {
	p := r.profile
	for column, sampleType := range r.in.SampleType {
		if misses, counts := r.misses[column]; counts && len(p.Misses) < maxMissColumns {
			var tally profile.Tally
			r.readColumn(&tally, column, misses.Period)
			misses.Event, misses.Samples = sampleType.Type, tally.Samples()
			p.Misses = append(p.Misses, misses)
		}
	}
	for _, text := range r.bursts {
		bursts, err := r.decodeBursts(text)
		if err != nil {
			p.Warn("the profile's bursts of steps are left out: %v", err)
			return
		}
		p.Bursts = append(p.Bursts, bursts...)
	}
}

const maxMissColumns = 32

// chooseColumn picks the value that counts, and describes it in the profile.
func (r *reader) chooseColumn(event string) (int, error) {
	in, p := r.in, r.profile
	var names []string
	for _, sampleType := range in.SampleType {
		names = append(names, sampleType.Type)
	}
	if samples := slices.Index(names, "samples"); samples >= 0 && in.PeriodType != nil && (event == "" || event == in.PeriodType.Type) {
		p.Event, p.Unit, p.Period = in.PeriodType.Type, in.PeriodType.Unit, max(in.Period, 1)
		return samples, nil
	}
	column, err := p.ChooseEvent(names, cmp.Or(event, in.DefaultSampleType, names[len(names)-1]))
	if err != nil {
		return 0, err
	}
	p.Event, p.Unit, p.Period = names[column], in.SampleType[column].Unit, 1
	if p.Unit == "bytes" {
		p.Warn("the profile counts memory (%q), not time", p.Event)
	}
	return column, nil
}

func (r *reader) readComment(comment string) {
	key, value, _ := strings.Cut(comment, " ")
	first, rest, _ := strings.Cut(value, " ")
	number, _ := strconv.ParseUint(first, 10, 63)
	switch p := r.profile; key {
	case burstsKey:
		r.bursts = append(r.bursts, value)
	case cacheKey:
		var c profile.Cache
		if _, err := fmt.Sscan(value, &c.Level, &c.Size, &c.Line, &c.Ways); err == nil && c.Size > 0 && c.Line > 0 && c.Ways >= 0 && !slices.Contains(p.Caches, c) {
			p.Caches = append(p.Caches, c)
		}
	case cpuKey:
		p.CPU += time.Duration(number)
	case digestKey:
		r.digests[number] = rest
	case functionKey:
		words := strings.Split(value, "/")
		p.Functions = append(p.Functions, profile.Function{Symbol: words[0], Sources: words[1:]})
	case imageKey:
		r.images[number] = rest
	case linkedKey:
		r.linked[number] = true
	case missesKey:
		var m profile.Misses
		if _, err := fmt.Sscan(rest, &m.Kind, &m.Period); err == nil && m.Period > 0 {
			r.misses[int(number)] = m
		}
	case preciseKey:
		p.Precise = true
	case warningKey:
		p.Warnings = append(p.Warnings, value)
	}
}
