package tracee

import (
	"bytes"
	"fmt"
	"iter"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/whyopt/whyopt/internal/profile"
	"github.com/whyopt/whyopt/internal/profile/stacks"
)

func number(text string, base int) uint64 {
	n, _ := strconv.ParseUint(text, base, 64)
	return n
}

// Maps returns the text of /proc/TID/maps, or nothing if the thread is gone.
func Maps(tid int) []byte {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/maps", tid))
	return text
}

// ExecutableMappings yields the executable mappings in the text that Maps returns.
func ExecutableMappings(maps []byte) iter.Seq[stacks.Mapping] {
	return func(yield func(stacks.Mapping) bool) {
		for line := range bytes.Lines(maps) {
			// START-END rwxp OFFSET DEVICE INODE PATH
			columns := strings.SplitN(strings.TrimSuffix(string(line), "\n"), " ", 6)
			if len(columns) < 6 || !strings.Contains(columns[1], "x") {
				continue
			}
			start, end, _ := strings.Cut(columns[0], "-")
			if !yield(stacks.Mapping{
				Start: stacks.RunAddress(number(start, 16)), End: stacks.RunAddress(number(end, 16)), Offset: profile.FileOffset(number(columns[2], 16)),
				File: stacks.File{Path: strings.TrimLeft(columns[5], " "), Inode: number(columns[4], 10)},
			}) {
				return
			}
		}
	}
}

// ReadMemory fills buffer from a process's memory, and returns the part that was readable.
func ReadMemory(tid int, address uint64, buffer []byte) []byte {
	local := []unix.Iovec{{Base: &buffer[0], Len: uint64(len(buffer))}}
	n, _ := unix.ProcessVMReadv(tid, local, []unix.RemoteIovec{{Base: uintptr(address), Len: len(buffer)}}, 0)
	return buffer[:max(n, 0)]
}

// Threads returns the ids of a process's threads.
func Threads(pid int) (tids []int) {
	entries, _ := os.ReadDir(fmt.Sprintf("/proc/%d/task", pid))
	for _, entry := range entries {
		tids = append(tids, int(number(entry.Name(), 10)))
	}
	return tids
}

func statusField(tid int, name string, base int) uint64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", tid))
	_, rest, _ := strings.Cut(string(status), "\n"+name+":\t")
	value, _, _ := strings.Cut(rest, "\n")
	return number(value, base)
}

// ProcessOf returns the id of a thread's process, or 0 if there is no such thread.
func ProcessOf(tid int) int { return int(statusField(tid, "Tgid", 10)) }

// Handles reports whether a thread's process has a handler for a signal.
func Handles(tid int, signal syscall.Signal) bool {
	return statusField(tid, "SigCgt", 16)&SignalSet(signal) != 0
}

// Ignores reports whether a thread's process has set a signal to be ignored.
func Ignores(tid int, signal syscall.Signal) bool {
	return statusField(tid, "SigIgn", 16)&SignalSet(signal) != 0
}

// IsPending reports whether a signal waits for this very thread.
func IsPending(tid int, signal syscall.Signal) bool {
	return statusField(tid, "SigPnd", 16)&SignalSet(signal) != 0
}

// A Gauge reads what the scheduler knows of one thread. It keeps its files open until Close.
type Gauge struct {
	TID int
	// These are 0 until opened, and negative if that failed.
	stat, schedstat int
}

func (g *Gauge) read(fd *int, name string, buffer []byte) []byte {
	if *fd == 0 {
		*fd, _ = unix.Open(fmt.Sprintf("/proc/%d/task/%[1]d/%s", g.TID, name), unix.O_RDONLY|unix.O_CLOEXEC, 0)
	}
	n, _ := unix.Pread(*fd, buffer, 0)
	return buffer[:max(n, 0)]
}

// Running reports whether the thread runs, or waits for a processor.
func (g *Gauge) Running() bool {
	var buffer [128]byte
	stat := g.read(&g.stat, "stat", buffer[:]) // PID (NAME) STATE ...
	return bytes.HasPrefix(stat[bytes.LastIndexByte(stat, ')')+1:], []byte(" R"))
}

// Used returns the thread's CPU time, and how often it was given a processor. Both are 0 if unknown.
func (g *Gauge) Used() (cpu time.Duration, turns uint64) {
	var buffer [128]byte
	if fields := strings.Fields(string(g.read(&g.schedstat, "schedstat", buffer[:]))); len(fields) == 3 {
		return time.Duration(number(fields[0], 10)), number(fields[2], 10)
	}
	return 0, 0
}

// Close closes the files.
func (g *Gauge) Close() {
	for _, fd := range []int{g.stat, g.schedstat} {
		if fd > 0 {
			unix.Close(fd)
		}
	}
}

// Times returns the time that a process, and the children that it has waited for, spent in user
// space and in the kernel.
func Times(pid int) (user, system time.Duration, ok bool) {
	const tick, firstTime = 10 * time.Millisecond, 11
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) < firstTime+4 {
		return 0, 0, false
	}
	at := func(i int) time.Duration { return time.Duration(number(fields[firstTime+i], 10)) * tick }
	return at(0) + at(2), at(1) + at(3), true
}
