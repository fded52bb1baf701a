package sampler

import (
	"math"
	"time"

	"golang.org/x/sys/unix"

	"github.com/whyopt/whyopt/internal/profile"
	"github.com/whyopt/whyopt/internal/profile/perfrecord"
	"github.com/whyopt/whyopt/internal/profile/tracee"
	"github.com/whyopt/whyopt/internal/profile/unwind"
)

// A perfSource samples by perf_event_open. Until finish, the session's counts are sums of periods.
type perfSource struct {
	*session
	events  *events
	polled  []unix.PollFd
	scratch unwind.Snapshot
	brief   briefThreads

	// disregarded is the thread whose samples are of stepping, and discarded what all those weighed.
	disregarded int
	discarded   int64
	// latest is the thread of the latest sample since the last tick, if that was in user space.
	latest int

	delivered, exact, dropped, inKernel int64
	missed                              map[counter]*missTally
}

type missTally struct {
	profile.Tally
	delivered int64
}

func newPerfSource(s *session, e *events) *perfSource {
	p := &perfSource{session: s, events: e, brief: newBriefThreads(int64(e.attr.Sample)), missed: map[counter]*missTally{}}
	for _, r := range e.rings {
		p.polled = append(p.polled, unix.PollFd{Fd: int32(r.fd), Events: unix.POLLIN})
	}
	for _, miss := range e.missOf {
		p.missed[miss] = &missTally{}
	}
	return p
}

func (p *perfSource) sleep(d time.Duration) {
	if ready, _ := unix.Ppoll(p.polled, new(unix.NsecToTimespec(int64(d))), nil); ready > 0 {
		p.events.drain(p.handle)
		for i, polled := range p.polled {
			if polled.Revents&unix.POLLHUP != 0 { // its thread has ended, but others still write there
				p.polled[i].Fd = -1
			}
		}
	}
}

func (p *perfSource) tick() time.Duration {
	// Soon enough to identify a short-lived file while it exists, and to notice brief threads.
	const longestTick = 10 * time.Millisecond
	p.events.drain(p.handle)
	if period, changed := p.brief.review(); changed {
		p.events.setPeriod(uint64(period))
	}
	th := p.threads[p.latest]
	if p.latest = 0; p.plan == nil || th == nil || p.refusals >= mostRefusals {
		return longestTick
	}
	if !p.awaitsStop() && th.canStop() && p.plan.Probe() {
		p.interrupt(th)
	}
	return min(p.plan.Interval()+time.Second/perfFrequency/4, longestTick)
}

func (p *perfSource) stopped(th *thread) {
	if registers, err := tracee.ReadRegisters(th.TID); err == nil && !p.offerBurst(th, &registers) {
		th.hideInterrupt()
		p.proceed(th, 0)
		p.plan.Spend(time.Since(th.interruptedAt), profile.Frame{}, nil)
	}
}

func (p *perfSource) catchUp(*thread) { p.events.drain(p.handle) }

func (p *perfSource) disregard(th *thread, _ time.Duration) {
	dropped := p.dropped
	p.disregarded = th.TID
	p.events.drain(p.handle)
	p.disregarded, p.dropped = 0, dropped // a long burst fills the ring with its own samples
}

func (p *perfSource) handle(r perfrecord.Record) {
	switch r.Kind() {
	case unix.PERF_RECORD_SAMPLE:
		p.sample(r)
	case unix.PERF_RECORD_FORK:
		process, thread := r.Task()
		p.thread(process, thread)
		p.brief.start(thread)
	case unix.PERF_RECORD_EXIT:
		_, thread := r.Task()
		if th := p.threads[thread]; th != nil && !th.attached { // otherwise a wait tells
			p.forget(thread)
		}
		p.brief.end(thread)
	}
	r.Follow(p.Collector)
	p.dropped += r.Lost()
}

func (p *perfSource) sample(r perfrecord.Record) {
	body, layout := r.Body(), p.events.layout
	miss, isMiss := p.events.missOf[body.U64()]
	if isMiss {
		layout = p.events.missLayout()
	}
	sample, ok := layout.Sample(r, &p.scratch)
	weight := int64(sample.Period)
	switch {
	case !ok || sample.Thread == p.disregarded && isMiss:
		return
	case sample.Thread == p.disregarded:
		p.discarded += weight
		return
	case isMiss:
		p.missed[miss].Add(weight, p.Stack(sample.Observation)...)
		p.missed[miss].delivered++
		return
	}
	p.findJITCode(sample.Process, sample.PC)
	stack := p.Stack(sample.Observation)
	p.Add(weight, stack...)
	p.brief.sample(sample.Thread, weight)
	if p.delivered++; sample.Exact {
		p.exact++
	}
	if p.latest = sample.Thread; sample.InKernel {
		p.latest, p.inKernel = 0, p.inKernel+weight
	}
	if p.plan != nil {
		p.thread(sample.Process, sample.Thread)
		p.plan.Observe(stack[0], time.Duration(float64(weight)/p.events.hertz()*1e9))
	}
}

func (p *perfSource) finish(out *profile.Profile) {
	p.events.drain(p.handle)
	out.Event, out.Unit, out.Period = p.events.clock.name, profile.Nanoseconds, int64(p.events.attr.Sample)
	out.Precise = 2*p.exact > p.delivered
	// What the clock should have shown in all, and of that in the kernel.
	all, kernel := float64(out.CPU), float64(p.system)
	if p.events.clock == cycles {
		out.Unit, all = profile.Count, float64(p.events.count()-p.discarded)
		if p.events.attr.Bits&unix.PerfBitExcludeKernel != 0 {
			all *= float64(out.CPU) / float64(max(p.user, 1))
		}
		kernel *= all / float64(max(out.CPU, 1))
	}
	samples := func(weight float64) int64 { return int64(math.Round(weight / float64(out.Period))) }
	p.Rescale(samples(float64(p.Total())))
	unseen, cause := samples(all)-p.Total(), tooBrief
	if inKernel := min(unseen-p.dropped, samples(kernel-float64(p.inKernel))); inKernel > 0 {
		p.Add(inKernel, p.Bucket(profile.Kernel))
		unseen -= inKernel
	}
	if 2*p.dropped > unseen || p.brief.started < unseen/4 {
		cause = "the kernel dropped them; sample at a lower frequency, or on a quieter machine"
	}
	p.addLost(out, unseen, cause)
	for _, miss := range p.misses {
		if tally := p.missed[miss]; tally != nil {
			period := tally.Rescale(tally.delivered)
			out.Misses = append(out.Misses, profile.Misses{Kind: profile.MissKindOf(miss.name), Event: miss.name, Period: period, Samples: tally.Samples()})
		}
	}
}
