package sampler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"syscall"
	"time"

	"github.com/whyopt/whyopt/internal/profile"
	"github.com/whyopt/whyopt/internal/profile/burst"
	"github.com/whyopt/whyopt/internal/profile/stacks"
)

// A target is the process to sample: a child, or one that was running already.
type target interface {
	// watched returns the threads to open perf events on, or nothing for those that begin starts.
	watched() []int
	// begin sets the session's pid and its first threads, which it attaches if they are to be traced.
	begin(ctx context.Context, s *session, traced bool) error
	// isOver reports whether to stop although the session has not seen the process end.
	isOver(ctx context.Context, s *session) bool
	end(s *session)
}

// A source is a way of getting samples.
type source interface {
	// tick does the periodic work, and returns the time until the next.
	tick() time.Duration
	// sleep waits for at most a time, and less if a thread stops.
	sleep(time.Duration)
	// stopped takes over a thread that has stopped because it was interrupted.
	stopped(*thread)
	// catchUp brings a thread's mappings and samples up to date, before it is stepped.
	catchUp(*thread)
	// disregard leaves out of the samples what stepping a thread has cost since, which is so much CPU time.
	disregard(*thread, time.Duration)
	// finish completes the session's samples, and describes their event in the profile.
	finish(*profile.Profile)
}

// A session is one sampled run. All of it happens on one locked thread.
type session struct {
	*stacks.Collector
	tracer
	options Options
	target  target
	source  source
	pid     int
	// misses are the counters of misses to ask the kernel for.
	misses []counter
	jit    jitCode

	ended  bool
	status syscall.WaitStatus
	// The CPU time of the run, without what stepping took.
	user, system time.Duration

	// plan is nil unless behaviour is recorded.
	plan    *burst.Plan
	started time.Time
	// paused is the time for which bursts have held up the program, and stepped the CPU time that they cost it.
	paused, stepped time.Duration
}

func newSession(target target, options Options) *session {
	s := &session{target: target, options: options, tracer: tracer{threads: map[int]*thread{}}}
	s.Collector = stacks.NewCollector(s.describe)
	if options.Deep {
		s.plan, s.misses = burst.NewPlan(), missCounters
	}
	return s
}

func (s *session) record(ctx context.Context) (run *Run, err error) {
	run = &Run{Profile: &profile.Profile{Caches: caches()}, Method: cmp.Or(s.options.Method, Auto)}
	switch frequency := s.options.Frequency; {
	case run.Method != Auto && run.Method != Perf && run.Method != Ptrace:
		return nil, fmt.Errorf("unknown sampling method %q: use auto, perf or ptrace", run.Method)
	case frequency < 0 || frequency > maxFrequency:
		return nil, fmt.Errorf("the sampling frequency must be between 1 and %d, not %d", maxFrequency, frequency)
	}
	if onOwnThread(func() { err = s.sample(ctx, run) }); err != nil {
		return nil, err
	}
	if run.Status = s.status.ExitStatus(); s.status.Signaled() {
		run.Signal = s.status.Signal()
		run.Status = 128 + int(run.Signal)
	}
	return run, nil
}

// sample picks the method, and runs it.
func (s *session) sample(ctx context.Context, run *Run) error {
	var denied error
	if run.Method != Ptrace {
		events, err := openEvents(cmp.Or(s.options.Frequency, perfFrequency), s.target.watched(), s.misses)
		if err == nil {
			defer events.close()
			run.Method, s.source = Perf, newPerfSource(s, events)
			return s.follow(ctx, run.Profile)
		}
		denied = fmt.Errorf("perf_event_open is not available (%w)", err)
		if run.Method == Perf {
			return fmt.Errorf("%w: use --method ptrace, or allow it with: sysctl kernel.perf_event_paranoid=2", denied)
		}
	}
	run.Method, s.resident = Ptrace, true
	s.source = newTickSource(s, time.Second/time.Duration(cmp.Or(s.options.Frequency, ptraceFrequency)))
	err := s.follow(ctx, run.Profile)
	if denied != nil && errors.Is(err, syscall.EPERM) {
		err = fmt.Errorf("%w, and neither is ptrace (%w): allow one, as with docker run --cap-add SYS_PTRACE, or bring a profile from valgrind --tool=callgrind --dump-instr=yes", denied, err)
	}
	return err
}

// follow samples until the target ends.
func (s *session) follow(ctx context.Context, p *profile.Profile) error {
	defer s.forgetAll()
	if err := s.target.begin(ctx, s, s.resident); err != nil {
		return err
	}
	s.started = time.Now()
	for tick, nap := s.started, shortestNap; !s.ended; {
		busy := s.serve(false)
		if now := time.Now(); now.After(tick) {
			if s.target.isOver(ctx, s) {
				break
			}
			tick, nap = now.Add(s.source.tick()), shortestNap
		} else if !busy {
			// SIGCHLD ends the sleep when a thread stops, unless it came just before.
			sleep := tick.Sub(now)
			if s.awaitsStop() {
				sleep, nap = min(sleep, nap), min(2*nap, time.Millisecond)
			}
			s.source.sleep(sleep)
		}
	}
	s.letGo()
	s.target.end(s)

	// Stepping is spent in the kernel, though the kernel's split of the time is only an estimate.
	p.CPU = max(s.user+s.system-s.stepped, 0)
	s.system = min(max(s.system-s.stepped, 0), p.CPU)
	s.user = p.CPU - s.system
	s.source.finish(p)
	s.finishBursts(p)
	s.Finish(p).Taken = time.Now()
	return nil
}

// addLost accounts for samples that the CPU time calls for and that never came, and warns if they are many.
func (s *session) addLost(p *profile.Profile, lost int64, cause string) {
	const fewest = 20
	if lost <= 0 {
		return
	}
	s.Add(lost, s.Bucket(profile.Lost))
	if lost >= fewest && lost*10 > s.Total() {
		p.Warn("%d%% of the CPU time has no samples, and is counted as %s: %s", 100*lost/s.Total(), profile.Lost, cause)
	}
}

// tooBrief is the cause of lost time when no other is known.
const tooBrief = "threads or processes that end within a period are mostly missed; raise --frequency"
