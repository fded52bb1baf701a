package profile

import "time"

// A Burst is a stretch of one thread's execution, instruction by instruction.
type Burst struct {
	Process, Thread int
	// At is how long the program had run when the burst began, without the time spent on stepping.
	// Bursts of threads that were running together have the same At.
	At time.Duration
	// Steps are consecutive in the order of execution, through calls too. A repeated string
	// instruction is one step. A burst ends before a system call. Bursts are not a fair sample of the
	// run: some are aimed at hot code that others have missed.
	Steps []Step
}

// A Step is one execution of an instruction.
type Step struct {
	Frame
	// Data is the run-time address of the instruction's memory access, or 0.
	Data uint64
	// Value is the divisor of a division: an integer, or the bits of a float. Of several lanes it is a
	// digest, equal for equal divisors.
	Value uint64
}

// A Cache is one level of the data caches of the processor that ran the program.
type Cache struct {
	Level int
	// Size and Line are in bytes. Ways is 0 if unknown.
	Size       int64
	Line, Ways int
}

// Misses are the samples of a counter of mispredictions or cache misses.
type Misses struct {
	Kind MissKind
	// Event is the counter's own name, such as "branch-misses" or "D1mr". Several may be of one kind,
	// and then add up.
	Event string
	// Period is how many misses one sample stands for, on average.
	Period int64
	// Samples are like Profile.Samples, and refer to the same modules.
	Samples []Sample
}

// A MissKind says what a counter counts.
type MissKind string

// The kinds of misses.
const (
	BranchMiss     MissKind = "branch"
	FirstLevelMiss MissKind = "first-level" // of the data cache next to the core
	LastLevelMiss  MissKind = "last-level"  // of every cache: the access went to memory
)
