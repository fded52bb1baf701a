package sampler

import (
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/whyopt/whyopt/internal/profile"
	"github.com/whyopt/whyopt/internal/profile/burst"
	"github.com/whyopt/whyopt/internal/profile/stacks"
	"github.com/whyopt/whyopt/internal/profile/tracee"
)

const (
	// longestBurst and longestGroup bound the time for one thread, and for all that ran together.
	longestBurst = 80 * time.Millisecond
	longestGroup = 160 * time.Millisecond
	// mostTogether is how many threads of a group are stepped.
	mostTogether = 4
	// mostRefusals is when to stop asking to trace.
	mostRefusals = 10
)

// place returns where a stopped thread is, if a burst can start there.
func (s *session) place(th *thread, registers *tracee.Registers) (at profile.Frame, ok bool) {
	if registers.InSyscall(th.TID) {
		return at, false
	}
	at = s.Locate(th.pid, stacks.RunAddress(registers.File().PC))
	return at, at.Position != nil
}

// offerBurst takes a group of bursts if the plan wants one where a thread has stopped, and then lets
// the thread go. The other running threads wait meanwhile: otherwise they would do the stepped one's
// share of the work, or spin for it, and the samples would show that.
func (s *session) offerBurst(first *thread, registers *tracee.Registers) bool {
	if s.plan == nil {
		return false
	}
	at, ok := s.place(first, registers)
	if !ok || !s.plan.Wants(at) {
		return false
	}
	start := time.Now()
	s.holding, s.held = true, []*thread{first}
	for _, th := range s.threads {
		if th != first && th.canStop() {
			s.interrupt(th)
		}
	}
	var bursts []profile.Burst
	deadline, elapsed := start.Add(longestGroup), start.Sub(s.started)-s.paused
	for i := 0; len(bursts) < mostTogether && s.awaitHeld(i, deadline); i++ {
		if th := s.held[i]; s.threads[th.TID] == th {
			b := profile.Burst{Process: th.pid, Thread: th.TID, At: elapsed, Steps: s.step(i, deadline)}
			if len(b.Steps) > 0 {
				bursts = append(bursts, b)
			}
		}
	}
	s.holding = false
	for _, th := range s.held {
		if th != nil {
			th.hideInterrupt()
			s.proceed(th, 0)
		}
	}
	cost := time.Since(start)
	s.paused += cost
	s.plan.Spend(cost, at, bursts)
	return true
}

// awaitHeld reports whether more than n threads are held, after a short wait for those on their way.
func (s *session) awaitHeld(n int, deadline time.Time) bool {
	const patience = 5 * time.Millisecond
	isComing := func() bool {
		for _, th := range s.threads {
			if th.interrupted {
				return true
			}
		}
		return false
	}
	for start := time.Now(); len(s.held) <= n && isComing() && time.Since(start) < patience; {
		if !s.serve(false) {
			nanosleep(shortestNap)
		}
	}
	return len(s.held) > n && !s.ended && time.Now().Before(deadline)
}

// step takes a burst of one of the held threads. If that ends in a signal, the thread is held no more.
func (s *session) step(index int, deadline time.Time) []profile.Step {
	th := s.held[index]
	registers, err := tracee.ReadRegisters(th.TID)
	if err != nil {
		return nil
	}
	s.source.catchUp(th)
	if _, ok := s.place(th, &registers); !ok {
		return nil
	}
	if own := time.Now().Add(longestBurst); own.Before(deadline) {
		deadline = own
	}
	before, _ := th.Used()
	s.stepping = th
	outcome := burst.Take(burst.Thread{
		ID:     th.TID,
		Wait:   func(until time.Time) (syscall.WaitStatus, bool) { return s.awaitStep(th, until) },
		Locate: func(pc uint64) profile.Frame { return s.Locate(th.pid, stacks.RunAddress(pc)) },
	}, deadline)
	s.stepping = nil
	if outcome.Pending != nil && !outcome.Pending.Stopped() {
		s.held[index] = nil
		return outcome.Steps
	}
	after, _ := th.Used()
	s.stepped += max(after-before, 0)
	s.source.disregard(th, max(after-before, 0))
	if outcome.PassedStop && s.resident {
		_ = tracee.Request(unix.PTRACE_INTERRUPT, th.TID, 0) // to be told of the stop again
	}
	if outcome.Pending != nil {
		s.held[index] = nil
		s.resume(th, *outcome.Pending)
	}
	return outcome.Steps
}

// awaitStep returns the next stop of the thread that is being stepped, and serves the others meanwhile.
func (s *session) awaitStep(th *thread, deadline time.Time) (syscall.WaitStatus, bool) {
	for s.stepStop = nil; s.stepStop == nil; {
		switch block := deadline.IsZero(); {
		case s.threads[th.TID] == th && s.serve(block):
		case s.threads[th.TID] != th || block:
			return syscall.WaitStatus(syscall.SIGKILL), true // another thread's exec has ended it
		case time.Now().After(deadline):
			return 0, false
		default:
			nanosleep(shortestNap)
		}
	}
	return *s.stepStop, true
}

func (s *session) finishBursts(p *profile.Profile) {
	if s.plan == nil {
		return
	}
	if p.Bursts = s.plan.Bursts(); len(p.Bursts) == 0 && s.refusal != nil {
		p.Warn("stepping is denied (ptrace: %v), so the profile has samples only: allow it, as with docker run --cap-add SYS_PTRACE or sysctl kernel.yama.ptrace_scope=0", s.refusal)
	}
}
