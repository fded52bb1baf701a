package sampler

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"time"

	"github.com/whyopt/whyopt/internal/profile"
	"github.com/whyopt/whyopt/internal/profile/stacks"
	"github.com/whyopt/whyopt/internal/profile/tracee"
)

// A tickSource samples without perf_event_open. On each tick it interrupts the threads that are
// running, and charges the place where each stops with the CPU time that the thread has used since.
type tickSource struct {
	*session
	period time.Duration
	stack  []byte
}

// ticks is what a tickSource knows of a thread.
type ticks struct {
	// charged is how much of its CPU time is accounted for.
	charged time.Duration
	sampled bool
	// stackBytes is how much of its stack a sample copies, once the default has proved too little.
	stackBytes int
	// wantsChain is set once a stack was cut short for another reason.
	wantsChain bool
	// asleepSince is the first tick that found it asleep after so many turns on a processor. It is
	// zero while the thread runs.
	asleepSince time.Time
	turns       uint64
	// maps is the text of its mappings, which is worth reading again once it is stale.
	maps  []byte
	stale time.Time
}

const leastStackBytes, mostStackBytes = 16 << 10, 1 << 20

func newTickSource(s *session, period time.Duration) *tickSource {
	return &tickSource{session: s, period: period, stack: make([]byte, mostStackBytes)}
}

func (t *tickSource) sleep(d time.Duration) { nanosleep(d) }

func (t *tickSource) tick() time.Duration {
	start := time.Now()
	for _, th := range t.threads {
		if th.canStop() {
			th.asleepSince = time.Time{}
			t.interrupt(th)
		} else if _, turns := th.Used(); !th.interrupted && (turns != th.turns || th.asleepSince.IsZero()) {
			th.asleepSince, th.turns = time.Now(), turns
		}
	}
	// With very many threads, tick less often rather than take a core from the program.
	return max(t.period, 4*time.Since(start))
}

// stopped copies what it needs, lets the thread go, and only then does the slow work.
func (t *tickSource) stopped(th *thread) {
	registers, err := tracee.ReadRegisters(th.TID)
	if err != nil {
		return
	}
	snapshot, sp := registers.Snapshot()
	o := stacks.Observation{Process: th.pid, PC: stacks.RunAddress(snapshot.PC), InKernel: registers.InSyscall(th.TID), Snapshot: &snapshot}
	snapshot.SetStack(tracee.ELFMachine, tracee.ReadMemory(th.TID, sp, t.stack[:cmp.Or(th.stackBytes, leastStackBytes)]))
	if th.wantsChain {
		o.Chain = readChain(th.TID, registers.FramePointer())
	}
	count := t.charge(th)
	if t.Process(th.pid).PathAt(o.PC) == "" {
		t.catchUp(th)
	}
	if !t.offerBurst(th, &registers) {
		th.hideInterrupt()
		t.proceed(th, 0)
	}
	if count <= 0 {
		return
	}
	if time.Now().After(th.stale) { // a library may have given way to another
		t.catchUp(th)
	}
	t.findJITCode(th.pid, o.PC)
	stack := t.Stack(o)
	if t.Add(count, stack...); t.plan != nil {
		t.plan.Observe(stack[0], time.Duration(count)*t.period)
	}
	if snapshot.WantsMore {
		th.stackBytes = min(4*cmp.Or(th.stackBytes, leastStackBytes), mostStackBytes)
	} else if stack[len(stack)-1] == t.Bucket(profile.CutShort) {
		th.wantsChain = true
	}
}

// readChain follows a stopped thread's frame pointers, and returns the return addresses.
func readChain(tid int, pointer uint64) (chain []stacks.RunAddress) {
	const longest = 127 // as the kernel's
	var record [16]byte
	for len(chain) < longest && len(tracee.ReadMemory(tid, pointer, record[:])) == len(record) {
		pointer, chain = binary.LittleEndian.Uint64(record[:]), append(chain, stacks.RunAddress(binary.LittleEndian.Uint64(record[8:])))
	}
	return chain
}

// charge returns the number of samples that a stopped thread's CPU time now calls for. Threads that
// end between two ticks leave their time to the next new thread that a tick does find, so that brief
// threads as a whole get their due.
func (t *tickSource) charge(th *thread) int64 {
	used, _ := th.Used()
	if used == 0 {
		return 1
	}
	if !th.sampled && used-th.charged < 2*t.period {
		th.charged, t.uncharged = th.charged-t.uncharged, 0
	}
	count := (used - th.charged) / t.period
	th.charged, th.sampled = th.charged+count*t.period, true
	return int64(count)
}

func (t *tickSource) catchUp(th *thread) {
	text := tracee.Maps(th.TID)
	th.stale = time.Now().Add(time.Duration(len(text)) * time.Microsecond) // some fifty times what reading it took
	if len(text) > 0 && (!bytes.Equal(text, th.maps) || t.Process(th.pid).IsEmpty()) {
		th.maps = text
		t.setMappings(th.pid, text)
	}
}

func (t *tickSource) disregard(th *thread, cpu time.Duration) { th.charged += cpu }

func (t *tickSource) finish(p *profile.Profile) {
	p.Event, p.Unit, p.Period = "cpu-clock", profile.Nanoseconds, int64(t.period)
	t.addLost(p, int64(p.CPU/t.period)-t.Total(), tooBrief)
}
