package burst

import (
	"encoding/binary"
	"hash/fnv"
	"time"

	"github.com/whyopt/whyopt/internal/profile"
	"github.com/whyopt/whyopt/internal/profile/tracee"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/emulate"
)

const (
	// Length is the number of steps in a full burst.
	Length = 4096
	// A burst that is slow to take ends once it has enough steps and has taken long enough.
	enough     = 1500
	longEnough = 15 * time.Millisecond
)

// An instruction is decoded once for each burst.
type instruction struct {
	*emulate.Instruction
	frame profile.Frame
}

// A stepper works out a thread's next steps by emulation, which is a hundred times as fast as having
// the processor trap at each. Where that needs a value that it does not know, the thread itself runs up
// to there, and shows whether the emulation was right. Nothing is ever written to the thread.
type stepper struct {
	driver
	state        emulate.State
	instructions map[uint64]*instruction
	// ahead holds the addresses of the last of the steps, which the thread has not run yet.
	ahead []uint64
}

// Take follows a thread for Length steps, or until the deadline or a system call. The thread runs
// exactly as it would have, and its signals wait until the burst is over.
func Take(thread Thread, deadline time.Time) Outcome {
	s := newStepper(thread, deadline)
	defer s.release()
	start := time.Now()
	for going := s.readState(); going && len(s.Steps) < Length; {
		in := s.decode(s.state.PC)
		switch {
		case in == nil || in.Traps:
			going = false
		case s.foresee(in):
		case len(s.Steps) >= enough && time.Since(start) > longEnough:
			going = false
		case len(s.ahead) > 0:
			going = s.catchUp()
		default:
			going = s.run(in)
		}
	}
	return s.Outcome
}

func newStepper(thread Thread, deadline time.Time) *stepper {
	s := &stepper{driver: driver{Thread: thread, deadline: deadline}, instructions: map[uint64]*instruction{}}
	s.state.Memory.Read = func(address uint64, buffer []byte) bool {
		return len(tracee.ReadMemory(s.ID, address, buffer)) == len(buffer)
	}
	return s
}

// readState starts the emulation afresh from the thread's own state.
func (s *stepper) readState() bool {
	if !s.readRegisters() {
		return false
	}
	s.state.RegisterFile, s.state.Unknown, s.ahead = s.registers, code.RegisterSet{}, s.ahead[:0]
	for number := tracee.ReadVectors(s.ID, &s.state.Vectors); number < len(s.state.Vectors); number++ {
		s.state.Unknown.Add(code.FirstVector + code.Register(number))
	}
	s.state.Memory.Reset()
	return true
}

// decode returns the instruction at a run-time address, or nil if that cannot be read.
func (s *stepper) decode(pc uint64) *instruction {
	if s.instructions[pc] == nil {
		var buffer [16]byte
		data := tracee.ReadMemory(s.ID, pc, buffer[:])
		if len(data) == 0 {
			return nil
		}
		s.instructions[pc] = &instruction{emulate.Decode(tracee.Machine, data), s.Locate(pc)}
	}
	return s.instructions[pc]
}

// observe returns the step of the instruction that is next, and whether all of it is known.
func (s *stepper) observe(in *instruction) (profile.Step, bool) {
	address, located := s.state.DataAddress(in.Instruction)
	divisor, known := s.state.Divisor(in.Instruction)
	return profile.Step{Frame: in.frame, Data: address, Value: digest(divisor)}, located && known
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

// foresee takes a step by emulation, if it can.
func (s *stepper) foresee(in *instruction) bool {
	pc := s.state.PC
	step, known := s.observe(in)
	if !known || !s.state.Step(in.Instruction) {
		return false
	}
	s.Steps, s.ahead = append(s.Steps, step), append(s.ahead, pc)
	return true
}

// run takes a step by having the thread run it.
func (s *stepper) run(in *instruction) bool {
	pc := s.state.PC
	step, _ := s.observe(in)
	if in.Exclusive || !s.stepOnce() { // after a trap, a store-exclusive never succeeds
		return false
	}
	s.Steps = append(s.Steps, step)
	if in.Operation == code.OpString && s.registers.PC == pc && !s.runTo(pc+uint64(in.Size)) { // each element would be a step
		return false
	}
	return s.readState()
}

// catchUp has the thread run the steps that were foreseen. If it does anything else, as it may when
// another thread writes what it reads, those steps are dropped.
func (s *stepper) catchUp() bool {
	path := append(s.ahead, s.state.PC)
	for at := 0; at < len(path)-1; {
		next, arrived := s.landing(path, at), false
		if next > at+1 {
			arrived = s.runTo(path[next])
		}
		if !arrived && !s.spent() {
			next, arrived = at+1, s.stepOnce()
		}
		if !arrived && !s.strayed {
			return false
		}
		if at = next; !arrived || s.registers.PC != path[at] {
			return s.diverge()
		}
	}
	for r, value := range s.registers.General {
		if !s.state.Unknown.Has(code.Register(r)) && s.state.General[r] != value {
			return s.diverge()
		}
	}
	return s.readState()
}

func (s *stepper) diverge() bool {
	s.Steps, s.Diverged = s.Steps[:len(s.Steps)-len(s.ahead)], true
	return false
}

// landing returns the furthest place on a path at which a breakpoint is not hit sooner. It avoids
// those between a load-exclusive and its store.
func (s *stepper) landing(path []uint64, from int) int {
	const longestPair = 16
	passed, furthest, lastExclusive := map[uint64]bool{path[from]: true}, from+1, -longestPair
	for i := from + 1; i < len(path) && i < furthest+Length/8; i++ {
		if in := s.instructions[path[i-1]]; in.Exclusive && in.Loads {
			lastExclusive = i
		} else if in.Exclusive {
			lastExclusive = -longestPair
		}
		if !passed[path[i]] && i >= lastExclusive+longestPair {
			furthest = i
		}
		passed[path[i]] = true
	}
	return furthest
}
