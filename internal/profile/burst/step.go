package burst

import (
	"encoding/binary"
	"hash/fnv"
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
	// Wait returns the thread's next stop, or its end.
	Wait func() syscall.WaitStatus
	// Locate returns the place of a run-time address.
	Locate func(pc uint64) profile.Frame
}

// An Outcome is what became of a burst.
type Outcome struct {
	Steps []profile.Step
	// Pending is the thread's end or a stop for a signal of its own, which the caller has to handle.
	// Without one, the thread is stopped and can go on with no signal.
	Pending *syscall.WaitStatus
	// PassedStop is set if the thread was stepped past a stop of job control.
	PassedStop bool
}

// Length is the number of steps in a full burst.
const Length = 4096

// An instruction is decoded once for each burst.
type instruction struct {
	code.Effects
	frame profile.Frame
	size  uint64
}

type stepper struct {
	Thread
	Outcome
	registers    code.RegisterFile
	instructions map[uint64]*instruction
	deadline     time.Time
}

// Take follows a thread for Length steps, or until the deadline or a system call. The thread runs
// exactly as it would have, and its signals wait until the burst is over.
func Take(thread Thread, deadline time.Time) Outcome {
	// The kernel resets the action of a trap that it finds blocked or ignored.
	if tracee.Ignores(thread.ID, syscall.SIGTRAP) {
		return Outcome{}
	}
	faults := tracee.SignalSet(syscall.SIGSEGV, syscall.SIGBUS, syscall.SIGFPE, syscall.SIGILL)
	blocked, err := tracee.Block(thread.ID, ^(faults | tracee.SignalSet(syscall.SIGTRAP)))
	if err != nil {
		return Outcome{}
	}
	defer tracee.Block(thread.ID, blocked)
	s := stepper{Thread: thread, instructions: map[uint64]*instruction{}, deadline: deadline}
	for going := s.readRegisters(); going && len(s.Steps) < Length && time.Now().Before(deadline); {
		going = s.advance()
	}
	return s.Outcome
}

func (s *stepper) readRegisters() bool {
	registers, err := tracee.ReadRegisters(s.ID)
	s.registers = registers.File()
	return err == nil && registers.IsNative()
}

// decode returns the instruction at a run-time address, or nil if that cannot be read.
func (s *stepper) decode(pc uint64) *instruction {
	if s.instructions[pc] == nil {
		var buffer [16]byte
		data := tracee.ReadMemory(s.ID, pc, buffer[:])
		if len(data) == 0 {
			return nil
		}
		size, effects := code.Decode(tracee.Machine, data)
		s.instructions[pc] = &instruction{effects, s.Locate(pc), uint64(size)}
	}
	return s.instructions[pc]
}

// advance runs and records one instruction, and reports whether the burst can go on.
func (s *stepper) advance() bool {
	pc := s.registers.PC
	in := s.decode(pc)
	if in == nil || in.Traps {
		return false
	}
	if in.Exclusive && in.Loads {
		return s.passExclusive()
	}
	step := s.observe(in)
	if !s.resume(unix.PTRACE_SINGLESTEP) {
		return false
	}
	s.Steps = append(s.Steps, step)
	if in.Operation == code.OpString && s.registers.PC == pc { // each element would be a step
		return s.runTo(pc + in.size)
	}
	return !s.PassedStop
}

// observe returns the step of an instruction that is about to run.
func (s *stepper) observe(in *instruction) profile.Step {
	step := profile.Step{Frame: in.frame}
	step.Data, _ = in.DataAddress(&s.registers)
	switch divisor := in.Divisor; {
	case divisor.Bytes == 0:
	case divisor.InMemory:
		step.Value = digest(tracee.ReadMemory(s.ID, step.Data, make([]byte, divisor.Bytes)))
	case divisor.Register.IsGeneral():
		step.Value = s.registers.General[divisor.Register] & (1<<(8*divisor.Bytes) - 1)
	default:
		lanes := tracee.VectorRegister(s.ID, int(divisor.Register-code.FirstVector))
		step.Value = digest(lanes[:min(len(lanes), divisor.Bytes)])
	}
	return step
}

// digest returns up to eight bytes as a number, and a hash of more.
func digest(value []byte) uint64 {
	var word [8]byte
	if copy(word[:], value) == len(value) {
		return binary.LittleEndian.Uint64(word[:])
	}
	hash := fnv.New64a()
	hash.Write(value)
	return hash.Sum64()
}

// resume lets the thread run until it traps, and reports whether it has.
func (s *stepper) resume(request int) bool {
	before := s.registers.PC
	for {
		_ = tracee.Request(request, s.ID, 0)
		status := s.Wait()
		switch {
		case status.Stopped() && status>>16 == unix.PTRACE_EVENT_STOP:
			// The trap may be waiting behind this stop, and would kill a thread that was let go.
			s.PassedStop = s.PassedStop || status.StopSignal() != syscall.SIGTRAP
			continue
		case status.Stopped() && status.StopSignal() == syscall.SIGTRAP && status>>16 == 0:
			if !s.readRegisters() {
				return false
			}
			if request == unix.PTRACE_SINGLESTEP && s.registers.PC != before || !tracee.WasSent(s.ID) {
				return true
			}
		}
		s.Pending = &status
		return false
	}
}

// runTo lets the thread run at full speed to one of the addresses, which it is sure to reach.
func (s *stepper) runTo(addresses ...uint64) bool {
	defer tracee.SetBreakpoints(s.ID)
	return tracee.SetBreakpoints(s.ID, addresses...) == nil && s.resume(unix.PTRACE_CONT) && !s.PassedStop
}

// passExclusive runs from arm64's load-exclusive to its store in one go, since a trap in between makes
// the store fail. It knows straight code with one branch out, as for a compare-and-swap.
func (s *stepper) passExclusive() bool {
	const longest, wordSize = 16, 4
	var steps []profile.Step
	var written code.RegisterSet
	var exit uint64
	var stepsToExit int
	for pc := s.registers.PC; len(steps) < longest; pc += wordSize {
		in := s.decode(pc)
		if in == nil || in.Traps || in.Address.Meets(written) || in.Operation == code.OpJump || in.Operation == code.OpCall || in.Operation == code.OpReturn {
			break
		}
		steps, written = append(steps, s.observe(in)), written.Union(in.Writes)
		if in.Operation == code.OpBranch {
			if exit != 0 || uint64(in.Displacement) < wordSize {
				break
			}
			exit, stepsToExit = pc+uint64(in.Displacement), len(steps)
		}
		if !in.Exclusive || !in.Stores {
			continue
		}
		ends := []uint64{pc + wordSize}
		if exit != 0 && exit-s.registers.PC <= pc-s.registers.PC { // it stays inside
			break
		} else if exit != 0 && exit != ends[0] {
			ends = append(ends, exit)
		}
		if !s.runTo(ends...) {
			break
		}
		if s.registers.PC != ends[0] {
			steps = steps[:stepsToExit]
		}
		s.Steps = append(s.Steps, steps...)
		return true
	}
	return false
}
