package profile

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/whyopt/whyopt/internal/profile/unwind"
)

// perfEvents is one event for each CPU, open on the calling thread but disabled. The thread's next
// child inherits the events, they start at its exec, and all its descendants write to the same rings.
type perfEvents struct {
	attr   unix.PerfEventAttr
	layout perfLayout
	rings  []*ring
}

// nominalHertz turns a frequency into a period in cycles. With a fixed period all samples weigh the same.
const nominalHertz = 3e9

// openEvents opens the best event that the kernel allows.
func openEvents(frequency int) (*perfEvents, error) {
	cpus, err := onlineCPUs()
	if err != nil {
		return nil, err
	}
	layout := perfLayout{
		sampleType:    unix.PERF_SAMPLE_IP | unix.PERF_SAMPLE_TID | unix.PERF_SAMPLE_TIME | unix.PERF_SAMPLE_REGS_USER | unix.PERF_SAMPLE_STACK_USER,
		userRegisters: perfRegisters(hostMachine), sampleIDAll: true, machine: hostMachine,
	}
	for _, attr := range []unix.PerfEventAttr{
		{Type: unix.PERF_TYPE_HARDWARE, Config: unix.PERF_COUNT_HW_CPU_CYCLES, Sample: uint64(nominalHertz / frequency)},
		{Type: unix.PERF_TYPE_SOFTWARE, Config: unix.PERF_COUNT_SW_CPU_CLOCK, Sample: uint64(1e9 / frequency)},
	} {
		attr.Size, attr.Sample_type = uint32(unsafe.Sizeof(attr)), layout.sampleType
		attr.Sample_regs_user, attr.Sample_stack_user = layout.userRegisters, stackBytes
		for _, exclude := range []uint64{0, unix.PerfBitExcludeKernel} {
			attr.Bits = exclude | unix.PerfBitExcludeHv | unix.PerfBitDisabled | unix.PerfBitEnableOnExec | unix.PerfBitInherit |
				unix.PerfBitMmap | unix.PerfBitMmap2 | unix.PerfBitComm | unix.PerfBitCommExec | unix.PerfBitTask |
				unix.PerfBitSampleIDAll | unix.PerfBitWatermark
			// Every user may lock 512 KB for each CPU, less what their other profilers hold.
			for _, ringBytes := range []int{2 << 20, 512 << 10, 128 << 10} {
				events := &perfEvents{attr: attr, layout: layout}
				if err = events.open(cpus, ringBytes); err == nil {
					return events, nil
				}
				events.close()
			}
		}
	}
	return nil, err
}

func onlineCPUs() ([]int, error) {
	stat, err := os.ReadFile("/proc/stat")
	var cpus []int
	for line := range strings.Lines(string(stat)) {
		name, _, _ := strings.Cut(line, " ")
		if cpu, err := strconv.Atoi(strings.TrimPrefix(name, "cpu")); err == nil {
			cpus = append(cpus, cpu)
		}
	}
	return cpus, err
}

func (e *perfEvents) open(cpus []int, ringBytes int) error {
	e.attr.Wakeup = uint32(ringBytes / 4)
	for _, cpu := range cpus {
		fd, err := unix.PerfEventOpen(&e.attr, 0, cpu, -1, unix.PERF_FLAG_FD_CLOEXEC)
		if err != nil {
			return err
		}
		memory, err := unix.Mmap(fd, 0, os.Getpagesize()+ringBytes, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
		if err != nil {
			unix.Close(fd)
			return err
		}
		e.rings = append(e.rings, &ring{fd: fd, memory: memory, data: memory[os.Getpagesize():], control: (*unix.PerfEventMmapPage)(unsafe.Pointer(&memory[0]))})
	}
	return nil
}

func (e *perfEvents) close() {
	for _, r := range e.rings {
		unix.Munmap(r.memory)
		unix.Close(r.fd)
	}
}

// A ring is the buffer that the kernel writes one CPU's records to.
type ring struct {
	fd           int
	memory, data []byte
	control      *unix.PerfEventMmapPage
	// The records from tail to head are unread, and those before due must be read in this round.
	tail, due, head uint64
	joined          []byte
}

// peek returns the record at the tail.
func (r *ring) peek() perfRecord {
	rest := r.data[r.tail%uint64(len(r.data)):]
	size := perfRecord(rest).size()
	if size <= len(rest) {
		return rest[:size]
	}
	r.joined = append(append(r.joined[:0], rest...), r.data[:size-len(rest)]...)
	return r.joined
}

// drain hands over the waiting records in the order of time. The heads are read twice: whatever
// led to a record seen the first time, such as an mmap on another CPU, is there the second time.
func (e *perfEvents) drain(handle func(perfRecord)) {
	for _, r := range e.rings {
		r.due = atomic.LoadUint64(&r.control.Data_head)
	}
	var active []*ring
	for _, r := range e.rings {
		if r.head = atomic.LoadUint64(&r.control.Data_head); r.tail < r.head {
			active = append(active, r)
		}
	}
	for {
		var earliest *ring
		var earliestTime uint64
		due := false
		for _, r := range active {
			if r.tail < r.head {
				if time := e.layout.time(r.peek()); earliest == nil || time < earliestTime {
					earliest, earliestTime = r, time
				}
			}
			due = due || r.tail < r.due
		}
		if !due {
			return
		}
		record := earliest.peek()
		handle(record)
		earliest.tail += uint64(len(record))
		atomic.StoreUint64(&earliest.control.Data_tail, earliest.tail)
	}
}

func (s *session) sampleEvents(ctx context.Context, events *perfEvents) error {
	exitRead, exitWrite, err := os.Pipe()
	if err != nil {
		return err
	}
	defer exitRead.Close()
	stop, err := s.start(ctx)
	if err != nil {
		exitWrite.Close()
		return err
	}
	defer stop()
	waited := make(chan error, 1)
	go func() {
		waited <- s.cmd.Wait()
		exitWrite.Close()
	}()
	polled := []unix.PollFd{{Fd: int32(exitRead.Fd()), Events: unix.POLLIN}}
	for _, r := range events.rings {
		polled = append(polled, unix.PollFd{Fd: int32(r.fd), Events: unix.POLLIN})
	}
	var scratch unwind.Snapshot
	var delivered, lost int64
	for polled[0].Revents == 0 {
		const patience = 100 // milliseconds, to identify a short-lived file while it exists
		if _, err := unix.Poll(polled, patience); err != nil && !errors.Is(err, unix.EINTR) {
			break
		}
		events.drain(func(r perfRecord) {
			if r.kind() != unix.PERF_RECORD_SAMPLE {
				s.follow(r)
				lost += r.lost()
			} else if sample, ok := events.layout.sample(r, &scratch); ok {
				s.observe(sample.observation, 1)
				delivered++
			}
		})
	}
	err = <-waited
	state := s.cmd.ProcessState
	if state == nil {
		return fmt.Errorf("waiting for %s: %w", s.cmd.Args[0], err)
	}
	s.status = state.Sys().(syscall.WaitStatus)
	p := s.profile
	p.Event, p.Unit, p.Period = "cycles", "count", int64(events.attr.Sample)
	p.CPU = state.UserTime() + state.SystemTime()
	if events.attr.Type == unix.PERF_TYPE_SOFTWARE {
		p.Event, p.Unit = "cpu-clock", nanoseconds
	}
	if events.attr.Bits&unix.PerfBitExcludeKernel != 0 {
		s.addUnseenKernel(state.UserTime(), state.SystemTime(), delivered+lost)
	}
	s.addLost(p, lost, delivered)
	return nil
}

// addUnseenKernel accounts for the time in the kernel when only user space may be sampled.
func (s *session) addUnseenKernel(user, system time.Duration, samples int64) {
	period := time.Duration(s.profile.Period)
	if s.profile.Unit != nanoseconds {
		period = user / time.Duration(max(samples, 1))
	}
	if period > 0 && system >= period {
		s.add(int64(system/period), s.bucket(Kernel))
	}
}

// addLost fills the bucket of lost samples, and warns if they are many.
func (b *builder) addLost(p *Profile, lost, delivered int64) {
	if lost <= 0 {
		return
	}
	b.add(lost, b.bucket(Lost))
	if lost*20 > delivered {
		p.Warnings = append(p.Warnings, fmt.Sprintf("%d of %d samples were lost; sample at a lower frequency, or on a quieter machine", lost, lost+delivered))
	}
}
