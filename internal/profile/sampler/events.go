package sampler

import (
	"encoding/binary"
	"errors"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/whyopt/whyopt/internal/profile/perfrecord"
	"github.com/whyopt/whyopt/internal/profile/tracee"
)

// A counter is something that perf_event_open can count.
type counter struct {
	name   string
	kind   uint32
	config uint64
}

var (
	cycles   = counter{"cycles", unix.PERF_TYPE_HARDWARE, unix.PERF_COUNT_HW_CPU_CYCLES}
	cpuClock = counter{"cpu-clock", unix.PERF_TYPE_SOFTWARE, unix.PERF_COUNT_SW_CPU_CLOCK}
	idle     = counter{"dummy", unix.PERF_TYPE_SOFTWARE, unix.PERF_COUNT_SW_DUMMY}

	missCounters = []counter{
		{"branch-misses", unix.PERF_TYPE_HARDWARE, unix.PERF_COUNT_HW_BRANCH_MISSES},
		{"cache-misses", unix.PERF_TYPE_HARDWARE, unix.PERF_COUNT_HW_CACHE_MISSES},
		{"L1-dcache-load-misses", unix.PERF_TYPE_HW_CACHE, unix.PERF_COUNT_HW_CACHE_L1D | unix.PERF_COUNT_HW_CACHE_OP_READ<<8 | unix.PERF_COUNT_HW_CACHE_RESULT_MISS<<16},
	}
)

const (
	// nominalHertz turns a frequency into a period in cycles.
	nominalHertz = 3e9
	// missFrequency is the number of samples a second for each counter of misses.
	missFrequency = 251
)

// events are open for each CPU, on the threads to watch or else on the calling thread, where they are
// disabled: its next child inherits them, and they start at its exec. All descendants inherit them
// too, and write to the same rings.
type events struct {
	clock  counter
	attr   unix.PerfEventAttr
	layout perfrecord.Layout
	rings  []*ring
	// clocks are the descriptors of the clock's events, and others the rest.
	clocks, others []int
	// missOf says which counter the event with an id is of. The clock's events are not in it.
	missOf map[uint64]counter
}

// openEvents opens the best clock that the kernel allows, and those counters of misses that it has.
func openEvents(frequency int, threads []int, misses []counter) (*events, error) {
	cpus, err := processors("/sys")
	if err != nil {
		return nil, err
	}
	for _, clock := range []counter{cycles, cpuClock} {
		for _, exclude := range []uint64{0, unix.PerfBitExcludeKernel} {
			// Every user may lock 512 KB for each CPU and some megabytes more, less what their other profilers hold.
			for _, ringBytes := range []int{2 << 20, 1 << 20, 512 << 10, 128 << 10} {
				e := newEvents(clock, frequency, ringBytes)
				if e.attr.Bits |= exclude; threads == nil {
					e.attr.Bits |= unix.PerfBitDisabled | unix.PerfBitEnableOnExec
				}
				if err = e.open(cpus, threads, ringBytes); err == nil {
					e.openMisses(cpus, threads, misses)
					return e, nil
				}
				if e.close(); !errors.Is(err, errNoRing) {
					break
				}
			}
		}
	}
	return nil, err
}

func newEvents(clock counter, frequency, ringBytes int) *events {
	const samplesInRing, leastStack = 64, 8 << 10
	e := &events{clock: clock, missOf: map[uint64]counter{}, layout: perfrecord.Layout{
		SampleType: unix.PERF_SAMPLE_IDENTIFIER | unix.PERF_SAMPLE_IP | unix.PERF_SAMPLE_TID | unix.PERF_SAMPLE_TIME | unix.PERF_SAMPLE_PERIOD |
			unix.PERF_SAMPLE_CALLCHAIN | unix.PERF_SAMPLE_REGS_USER | unix.PERF_SAMPLE_STACK_USER,
		UserRegisters: perfrecord.Registers(tracee.ELFMachine), SampleIDAll: true, Machine: tracee.ELFMachine,
	}}
	e.attr = unix.PerfEventAttr{
		Size: uint32(unsafe.Sizeof(e.attr)), Sample: uint64(e.hertz()) / uint64(frequency), Wakeup: uint32(ringBytes / 4),
		Sample_type: e.layout.SampleType, Sample_regs_user: e.layout.UserRegisters, Sample_stack_user: uint32(max(ringBytes/samplesInRing, leastStack)),
		Bits: unix.PerfBitExcludeHv | unix.PerfBitInherit | unix.PerfBitMmap | unix.PerfBitMmap2 | unix.PerfBitComm | unix.PerfBitCommExec |
			unix.PerfBitTask | unix.PerfBitSampleIDAll | unix.PerfBitWatermark | unix.PerfBitExcludeCallchainKernel,
	}
	return e
}

// hertz is how much the clock counts in a second.
func (e *events) hertz() float64 {
	if e.clock == cycles {
		return nominalHertz
	}
	return 1e9
}

// open opens one event, with as little skid as the processor allows.
func (c counter) open(attr unix.PerfEventAttr, thread int, cpu processor) (fd int, err error) {
	precisions := []uint64{0}
	if attr.Type, attr.Config = c.kind, c.config; c.kind != unix.PERF_TYPE_SOFTWARE {
		precisions = []uint64{unix.PerfBitPreciseIPBit1 | unix.PerfBitPreciseIPBit2, unix.PerfBitPreciseIPBit2, unix.PerfBitPreciseIPBit1, 0}
		attr.Config |= cpu.unit << 32
	}
	for _, precision := range precisions {
		tried := attr
		tried.Bits |= precision
		if fd, err = unix.PerfEventOpen(&tried, thread, cpu.number, -1, unix.PERF_FLAG_FD_CLOEXEC); err == nil {
			break
		}
	}
	return fd, err
}

// openOn opens an event on each thread that is still there, or without any on the calling one.
func (c counter) openOn(attr unix.PerfEventAttr, threads []int, cpu processor) (fds []int, err error) {
	if threads == nil {
		threads = []int{0}
	}
	for _, thread := range threads {
		fd, err := c.open(attr, thread, cpu)
		if err == nil {
			fds = append(fds, fd)
		} else if err != unix.ESRCH {
			return fds, err
		}
	}
	if len(fds) == 0 {
		return nil, unix.ESRCH
	}
	return fds, nil
}

var errNoRing = errors.New("no memory may be locked for its buffer")

// anchor keeps our events with the threads that they were opened on. The kernel lets a thread swap
// its events with a child that inherited them all, and ours would then end with that child, and take
// no new period. One event that is not inherited prevents it.
func (e *events) anchor(threads []int) error {
	attr := unix.PerfEventAttr{Size: e.attr.Size, Bits: unix.PerfBitDisabled | unix.PerfBitExcludeKernel | unix.PerfBitExcludeHv}
	fds, err := idle.openOn(attr, threads, processor{number: -1})
	e.others = append(e.others, fds...)
	return err
}

func (e *events) open(cpus []processor, threads []int, ringBytes int) error {
	if err := e.anchor(threads); err != nil {
		return err
	}
	for _, cpu := range cpus {
		fds, err := e.clock.openOn(e.attr, threads, cpu)
		if e.clocks = append(e.clocks, fds...); err != nil {
			return err
		}
		r, err := mapRing(fds[0], ringBytes)
		if err != nil {
			return errNoRing
		}
		e.rings = append(e.rings, r)
		for _, fd := range fds[1:] {
			if err := unix.IoctlSetInt(fd, unix.PERF_EVENT_IOC_SET_OUTPUT, r.fd); err != nil {
				return err
			}
		}
	}
	return nil
}

// missLayout is the layout of the samples of misses, which have no stacks.
func (e *events) missLayout() perfrecord.Layout {
	layout := e.layout
	layout.SampleType &^= unix.PERF_SAMPLE_CALLCHAIN | unix.PERF_SAMPLE_REGS_USER | unix.PERF_SAMPLE_STACK_USER
	return layout
}

func (e *events) openMisses(cpus []processor, threads []int, misses []counter) {
	const kept = unix.PerfBitDisabled | unix.PerfBitEnableOnExec | unix.PerfBitInherit | unix.PerfBitSampleIDAll | unix.PerfBitExcludeHv
	attr := unix.PerfEventAttr{
		Size: e.attr.Size, Sample: missFrequency, Sample_type: e.missLayout().SampleType,
		Bits: e.attr.Bits&kept | unix.PerfBitFreq | unix.PerfBitExcludeKernel,
	}
	for _, miss := range misses {
		for i, cpu := range cpus {
			fds, _ := miss.openOn(attr, threads, cpu) // a processor may lack any of them
			for _, fd := range fds {
				var id uint64
				if ioctl(fd, unix.PERF_EVENT_IOC_ID, &id) == nil && unix.IoctlSetInt(fd, unix.PERF_EVENT_IOC_SET_OUTPUT, e.rings[i].fd) == nil {
					e.missOf[id] = miss
				}
			}
			e.others = append(e.others, fds...)
		}
	}
}

func ioctl(fd int, request uintptr, value *uint64) error {
	if _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(fd), request, uintptr(unsafe.Pointer(value))); errno != 0 {
		return errno
	}
	return nil
}

// setPeriod sets the clock's period for the threads that start from now on.
func (e *events) setPeriod(period uint64) {
	for _, fd := range e.clocks {
		_ = ioctl(fd, unix.PERF_EVENT_IOC_PERIOD, &period) // each sample says which period it had
	}
}

// count returns all that the clock has counted.
func (e *events) count() (total int64) {
	for _, fd := range e.clocks {
		var value [8]byte
		if _, err := unix.Read(fd, value[:]); err == nil {
			total += int64(binary.LittleEndian.Uint64(value[:]))
		}
	}
	return total
}

func (e *events) close() {
	for _, r := range e.rings {
		unix.Munmap(r.memory)
	}
	for _, fd := range append(e.others, e.clocks...) {
		unix.Close(fd)
	}
}
