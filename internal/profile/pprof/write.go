// Package pprof reads and writes the format of the pprof tool, which is also whyopt's own.
package pprof

import (
	"encoding/base64"
	"fmt"
	"io"
	"strings"

	proto "github.com/google/pprof/profile"

	"github.com/whyopt/whyopt/internal/profile"
)

// What pprof has no field for goes into its comments, as "#whyopt KEY VALUE". The pprof tool hides
// comments that start with '#', and a reader skips the keys that it does not know.
const (
	commentPrefix = "#whyopt "
	burstsKey     = "bursts"   // BASE64: see encodeBursts
	cacheKey      = "cache"    // LEVEL SIZE LINE WAYS
	cpuKey        = "cpu"      // NANOSECONDS
	digestKey     = "digest"   // MAPPING-ID HEX
	functionKey   = "function" // SYMBOL/SOURCE/SOURCE...
	imageKey      = "image"    // MAPPING-ID BASE64: the file, which was compiled during the run
	linkedKey     = "linked"   // MAPPING-ID: its addresses are link-time addresses
	missesKey     = "misses"   // COLUMN KIND PERIOD: the column counts misses
	preciseKey    = "precise"  // 1
	warningKey    = "warning"  // TEXT
)

// moduleSpan is the address space that each module gets in a written profile.
const moduleSpan = 1 << 40

type writer struct {
	*proto.Profile
	locations map[profile.Frame]*proto.Location
	// frames are those of Location.
	frames []profile.Frame
	// linked holds the mappings that have their linkedKey comment.
	linked map[int]bool
}

func (w *writer) comment(key, format string, args ...any) {
	w.Comments = append(w.Comments, commentPrefix+key+" "+fmt.Sprintf(format, args...))
}

// Write writes a profile.
func Write(out io.Writer, p *profile.Profile) error {
	event := &proto.ValueType{Type: p.Event, Unit: p.Unit}
	w := writer{locations: map[profile.Frame]*proto.Location{}, linked: map[int]bool{}, Profile: &proto.Profile{
		SampleType: []*proto.ValueType{{Type: "samples", Unit: profile.Count}, event}, DefaultSampleType: p.Event,
		PeriodType: event, Period: p.Period, TimeNanos: p.Taken.UnixNano(),
	}}
	w.comment(cpuKey, "%d", p.CPU)
	for _, warning := range p.Warnings {
		w.comment(warningKey, "%s", warning)
	}
	for _, function := range p.Functions {
		w.comment(functionKey, "%s", strings.Join(append([]string{function.Symbol}, function.Sources...), "/"))
	}
	for i, module := range p.Modules {
		id := uint64(i + 1)
		w.Mapping = append(w.Mapping, &proto.Mapping{ID: id, Start: id * moduleSpan, Offset: uint64(module.CodeStart), File: module.Path, BuildID: module.BuildID})
		if module.Digest != "" {
			w.comment(digestKey, "%d %s", id, module.Digest)
		}
	}
	for _, misses := range p.Misses {
		w.comment(missesKey, "%d %s %d", len(w.SampleType), misses.Kind, misses.Period)
		w.SampleType = append(w.SampleType, &proto.ValueType{Type: misses.Event, Unit: profile.Count})
	}
	for _, sample := range p.Samples {
		copy(w.add(sample.Stack), []int64{sample.Count, sample.Count * p.Period})
	}
	for i, misses := range p.Misses {
		for _, sample := range misses.Samples {
			w.add(sample.Stack)[2+i] = sample.Count * misses.Period
		}
	}
	w.addBehaviour(p)
	w.addLines(p)
	for i, mapping := range w.Mapping {
		if image := p.Modules[i].Image; image != "" && mapping.Limit != 0 { // it has samples
			w.comment(imageKey, "%d %s", mapping.ID, base64.RawStdEncoding.EncodeToString([]byte(image)))
		}
		mapping.Start += mapping.Offset
		mapping.Limit = max(mapping.Limit, mapping.Start+1)
	}
	return w.Profile.Write(out)
}

// add adds a sample, and returns its values.
func (w *writer) add(stack []profile.Frame) []int64 {
	sample := &proto.Sample{Value: make([]int64, len(w.SampleType))}
	for _, frame := range stack {
		sample.Location = append(sample.Location, w.location(frame))
	}
	w.Sample = append(w.Sample, sample)
	return sample.Value
}

func (w *writer) location(frame profile.Frame) *proto.Location {
	if w.locations[frame] == nil {
		mapping := w.Mapping[frame.Module]
		location := &proto.Location{ID: uint64(len(w.locations) + 1), Mapping: mapping, Address: mapping.Start + frame.Number()}
		w.locations[frame], w.Location = location, append(w.Location, location)
		w.frames = append(w.frames, frame)
		w.noteLinked(frame)
		mapping.Offset = min(mapping.Offset, frame.Number())
		mapping.Limit = max(mapping.Limit, location.Address+1)
	}
	return w.locations[frame]
}

func (w *writer) noteLinked(frame profile.Frame) {
	if _, linked := frame.Position.(profile.Address); linked && !w.linked[frame.Module] {
		w.linked[frame.Module] = true
		w.comment(linkedKey, "%d", frame.Module+1)
	}
}

func (w *writer) addBehaviour(p *profile.Profile) {
	if p.Precise {
		w.comment(preciseKey, "1")
	}
	for _, cache := range p.Caches {
		w.comment(cacheKey, "%d %d %d %d", cache.Level, cache.Size, cache.Line, cache.Ways)
	}
	if len(p.Bursts) > 0 {
		text, frames := encodeBursts(p.Bursts, w.Mapping)
		for _, frame := range frames {
			w.noteLinked(frame)
		}
		w.comment(burstsKey, "%s", text)
	}
}
