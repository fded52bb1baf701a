package perfdata

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/whyopt/whyopt/internal/format/pattern"
	"github.com/whyopt/whyopt/internal/profile"
	"github.com/whyopt/whyopt/internal/profile/perfrecord"
)

// A counter sums the events that count one thing: on a hybrid processor, one for each kind of core.
type counter struct {
	*profile.Tally
	name             string
	clock            bool
	delivered, exact int64
}

// kindOfCore matches the names of events that only one kind of core counts, such as "cpu_atom/cycles/P".
var kindOfCore = pattern.Lazy(`^(?:cpu_|armv\d_|apple_)\w+/([^/]+)/(\w*)$`)

func counterName(event string) string {
	match := kindOfCore().FindStringSubmatch(event)
	switch {
	case match == nil:
		return event
	case match[2] == "":
		return match[1]
	}
	return match[1] + ":" + match[2]
}

// choose decides which events' samples are time, which are misses, and which go unused.
func (r *reader) choose() error {
	events := slices.DeleteFunc(slices.Clone(r.events), func(e *event) bool { return e.dummy })
	if len(events) == 0 {
		return errors.New("this perf.data describes no sampled event; record it with: perf record PROGRAM")
	}
	// To name one kind of core's event in full is to ask for that alone.
	nameOf := func(e *event) string { return counterName(e.name) }
	if kindOfCore().MatchString(r.wanted) {
		nameOf = func(e *event) string { return e.name }
	}
	var names []string
	for _, e := range events {
		if !slices.Contains(names, nameOf(e)) {
			names = append(names, nameOf(e))
		}
	}
	index, err := r.profile.ChooseEvent(names, r.wanted)
	if err != nil {
		return err
	}
	r.chosen = &counter{Tally: &r.Tally, name: names[index]}
	counters := map[string]*counter{r.chosen.name: r.chosen}
	for _, e := range events {
		name, usable := nameOf(e), e.Has(unix.PERF_SAMPLE_IP) && e.Has(unix.PERF_SAMPLE_TID)
		if !usable && name == r.chosen.name {
			return fmt.Errorf("the event %q has no sampled instructions; record it with: perf record PROGRAM", e.name)
		}
		if usable && counters[name] == nil && profile.MissKindOf(name) != "" {
			counters[name] = &counter{Tally: &profile.Tally{}, name: name}
			r.misses = append(r.misses, counters[name])
		}
		if e.counts = counters[name]; e.counts != nil {
			e.counts.clock = e.clock
		}
	}
	return nil
}

// apply takes the kernel's records, in the order of time.
func (r *reader) apply(record perfrecord.Record) {
	if record.Kind() != unix.PERF_RECORD_SAMPLE {
		record.Follow(r.Collector)
		r.lost += record.Lost()
		return
	}
	e := r.eventOf(record)
	if e == nil || e.counts == nil { // a later description has taken its id
		r.damaged++
		return
	}
	sample, ok := e.Sample(record, &r.scratch)
	if !ok {
		r.damaged++
		return
	}
	const longestPeriod = 1 << 36
	e.counts.Add(int64(min(cmp.Or(sample.Period, e.period, 1), longestPeriod)), r.Stack(sample.Observation)...)
	if e.counts.delivered++; sample.Exact {
		e.counts.exact++
	}
}

// result turns the summed periods back into as many samples as there were, now of equal weight.
func (r *reader) result() *profile.Profile {
	p, delivered := r.profile, r.chosen.delivered
	p.Event, p.Unit, p.Period, p.Precise = r.chosen.name, profile.Count, r.Rescale(delivered), 2*r.chosen.exact > delivered
	for _, c := range r.misses {
		period := c.Rescale(c.delivered)
		p.Misses = append(p.Misses, profile.Misses{Kind: profile.MissKindOf(c.name), Event: c.name, Period: period, Samples: c.Samples()})
	}
	if lost := r.lost + r.damaged; lost > 0 {
		r.Add(lost, r.Bucket(profile.Lost))
	}
	if r.lost*20 > delivered {
		p.Warn("%d of %d samples were lost; sample at a lower frequency, or on a quieter machine", r.lost, r.lost+delivered)
	}
	if r.damaged > 0 {
		p.Warn("%d damaged samples are counted as lost", r.damaged)
	}
	if r.Finish(p); r.chosen.clock {
		p.Unit, p.CPU = profile.Nanoseconds, time.Duration(p.Total()*p.Period)
	}
	return p
}
