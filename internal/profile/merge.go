package profile

import (
	"fmt"
	"math"
	"slices"
	"time"
)

// Merge adds up profiles, each by the time or the count that it stands for.
func Merge(profiles []*Profile) (*Profile, error) {
	first := profiles[0]
	if len(profiles) == 1 {
		return first, nil
	}
	merged := &Profile{Event: first.Event, Unit: first.Unit, Taken: first.Taken, Caches: first.Caches, Precise: true}
	unlike := slices.IndexFunc(profiles, func(p *Profile) bool { return p.Unit != first.Unit || p.Unit != Nanoseconds && p.Event != first.Event })
	if unlike >= 0 {
		if slices.ContainsFunc(profiles, func(p *Profile) bool { return p.CPU == 0 && p.Total() > 0 }) {
			return nil, fmt.Errorf("a profile of %q and one of %q do not add up: take them in the same way", first.Event, profiles[unlike].Event)
		}
		merged.Event, merged.Unit = "cpu-clock", Nanoseconds
	}
	var b Builder
	var samples int64
	for i, p := range profiles {
		weight := p.Period
		if unlike >= 0 {
			weight = int64(math.Ceil(float64(p.CPU) / float64(max(p.Total(), 1))))
		}
		merged.adopt(&b, p, weight, i)
		samples += p.Total()
	}
	merged.Period = b.Rescale(samples)
	return b.Finish(merged), nil
}

// adopt adds the nth profile, whose samples each have a weight.
func (p *Profile) adopt(b *Builder, part *Profile, weight int64, n int) {
	modules := make([]int, len(part.Modules))
	for i, module := range part.Modules {
		modules[i] = b.Module(module)
	}
	moved := func(frame Frame) Frame { return Frame{modules[frame.Module], frame.Position} }
	movedSample := func(sample Sample) Sample {
		stack := make([]Frame, len(sample.Stack))
		for i, frame := range sample.Stack {
			stack[i] = moved(frame)
		}
		return Sample{stack, sample.Count}
	}
	for _, sample := range part.Samples {
		b.Add(sample.Count*weight, movedSample(sample).Stack...)
	}
	for _, call := range part.Calls {
		p.Calls = append(p.Calls, Call{moved(call.From), moved(call.To), call.Count})
	}
	for _, misses := range part.Misses {
		misses.Samples = slices.Clone(misses.Samples)
		for i, sample := range misses.Samples {
			misses.Samples[i] = movedSample(sample)
		}
		p.Misses = append(p.Misses, misses)
	}
	// The runs follow one another, and their processes differ even where the ids do not.
	const idLimit = 1 << 22
	var start time.Duration
	if len(p.Bursts) > 0 {
		start = p.Bursts[len(p.Bursts)-1].At + 1
	}
	for _, burst := range part.Bursts {
		steps := slices.Clone(burst.Steps)
		for i := range steps {
			steps[i].Frame = moved(steps[i].Frame)
		}
		p.Bursts = append(p.Bursts, Burst{burst.Process + n*idLimit, burst.Thread + n*idLimit, start + burst.At, steps})
	}
	for _, warning := range part.Warnings {
		if !slices.Contains(p.Warnings, warning) {
			p.Warnings = append(p.Warnings, warning)
		}
	}
	if p.CPU, p.Precise = p.CPU+part.CPU, p.Precise && part.Precise; part.Taken.Before(p.Taken) {
		p.Taken = part.Taken
	}
}
