package burst

import (
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/whyopt/whyopt/internal/profile"
	"github.com/whyopt/whyopt/internal/profile/tracee"
	"github.com/whyopt/whyopt/internal/program/code"
)

// A Thread is a traced thread that has stopped in user space.
type Thread struct {
	ID int
	// Wait returns the thread's next stop, or its end. It gives up at the deadline, unless that is zero.
	Wait func(deadline time.Time) (status syscall.WaitStatus, ok bool)
	// Locate returns the place of a run-time address.
	Locate func(pc uint64) profile.Frame
}

// An Outcome is what became of a burst.
type Outcome struct {
	Steps []profile.Step
	// Pending is the thread's end, or a stop for a signal or a system call of its own, which the caller
	// has to handle. Without one, the thread is stopped and can go on with no signal.
	Pending *syscall.WaitStatus
	// PassedStop is set if the thread was taken past a stop of job control.
	PassedStop bool
	// Diverged is set if the burst ended because the thread did not do what was foreseen.
	Diverged bool
}

// A driver runs a thread a little way at a time.
type driver struct {
	Thread
	Outcome
	deadline  time.Time
	registers code.RegisterFile
	// blocked is the thread's own mask of signals, once the driver has set another.
	blocked *uint64
	// breakpoint is where the thread's is, or 0.
	breakpoint    uint64
	noBreakpoints bool
	// strayed is set if the thread has run past what was asked, and halted once it is not to run any more.
	strayed, halted bool
}

func (d *driver) readRegisters() bool {
	registers, err := tracee.ReadRegisters(d.ID)
	d.registers = registers.File()
	return err == nil && registers.IsNative()
}

// spent reports whether the thread is not to run any more.
func (d *driver) spent() bool { return d.halted || d.PassedStop || time.Now().After(d.deadline) }

// prepare holds back the thread's signals, and reports whether it may run. The kernel resets the
// action of a trap or a fault that it finds blocked or ignored.
func (d *driver) prepare() bool {
	if d.blocked == nil && !d.halted {
		faults := tracee.SignalSet(syscall.SIGTRAP, syscall.SIGSEGV, syscall.SIGBUS, syscall.SIGFPE, syscall.SIGILL)
		if d.halted = tracee.Ignores(d.ID, syscall.SIGTRAP); !d.halted {
			own, err := tracee.Block(d.ID, ^faults)
			if d.halted = err != nil; err == nil {
				d.blocked = &own
			}
		}
	}
	return !d.spent()
}

// release undoes all that the driver has set.
func (d *driver) release() {
	if d.setBreakpoint(0); d.blocked != nil {
		_, _ = tracee.Block(d.ID, *d.blocked)
	}
}

func (d *driver) setBreakpoint(address uint64) bool {
	if address != d.breakpoint {
		if tracee.SetBreakpoint(d.ID, address, d.breakpoint != 0) != nil {
			return false
		}
		d.breakpoint = address
	}
	return true
}

// stepOnce runs one instruction, and reports whether that is all that happened.
func (d *driver) stepOnce() bool {
	if !d.prepare() || d.breakpoint == d.registers.PC && !d.setBreakpoint(0) {
		return false
	}
	for {
		_ = tracee.Request(unix.PTRACE_SINGLESTEP, d.ID, 0)
		// The trap may be waiting behind another stop, and would kill a thread that was let go.
		if status, _ := d.Wait(time.Time{}); !d.isEventStop(status) {
			return d.trapped(status)
		}
	}
}

// runTo lets the thread run at full speed to an address, and reports whether it got there. It stops
// the thread before any system call, and if it takes too long.
func (d *driver) runTo(address uint64) bool {
	if d.noBreakpoints || !d.prepare() {
		return false
	}
	if d.noBreakpoints = !d.setBreakpoint(address); d.noBreakpoints {
		return false
	}
	for {
		_ = tracee.Request(unix.PTRACE_SYSCALL, d.ID, 0)
		status, inTime := d.Wait(d.deadline)
		if !inTime {
			_ = tracee.Request(unix.PTRACE_INTERRUPT, d.ID, 0)
			status, _ = d.Wait(time.Time{})
		}
		if !d.isEventStop(status) {
			return d.trapped(status)
		}
		if d.spent() && !tracee.IsPending(d.ID, syscall.SIGTRAP) {
			d.halted = true
			return false
		}
	}
}

func (d *driver) isEventStop(status syscall.WaitStatus) bool {
	is := status.Stopped() && status>>16 == unix.PTRACE_EVENT_STOP
	d.PassedStop = d.PassedStop || is && status.StopSignal() != syscall.SIGTRAP
	return is
}

// trapped reports whether a stop is the driver's own trap.
func (d *driver) trapped(status syscall.WaitStatus) bool {
	if status.Stopped() && status.StopSignal() == syscall.SIGTRAP && status>>16 == 0 && d.readRegisters() && !tracee.WasSent(d.ID) {
		return true
	}
	const syscallStop = syscall.SIGTRAP | 0x80
	d.Pending, d.halted, d.strayed = &status, true, status.StopSignal() == syscallStop
	return false
}
