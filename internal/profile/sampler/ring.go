package sampler

import (
	"os"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/whyopt/whyopt/internal/profile/perfrecord"
)

// A ring is the buffer that the kernel writes one CPU's records to.
type ring struct {
	fd           int
	memory, data []byte
	control      *unix.PerfEventMmapPage
	// The records from tail to head are unread, and those before due must be read in this round.
	tail, due, head uint64
	joined          []byte
}

func mapRing(fd, size int) (*ring, error) {
	memory, err := unix.Mmap(fd, 0, os.Getpagesize()+size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return nil, err
	}
	return &ring{fd: fd, memory: memory, data: memory[os.Getpagesize():], control: (*unix.PerfEventMmapPage)(unsafe.Pointer(&memory[0]))}, nil
}

// peek returns the record at the tail.
func (r *ring) peek() perfrecord.Record {
	rest := r.data[r.tail%uint64(len(r.data)):]
	size := perfrecord.Record(rest).Size()
	if size <= len(rest) {
		return rest[:size]
	}
	r.joined = append(append(r.joined[:0], rest...), r.data[:size-len(rest)]...)
	return r.joined
}

// drain hands over the waiting records in the order of time. The heads are read twice: whatever
// led to a record seen the first time, such as an mmap on another CPU, is there the second time.
func (e *events) drain(handle func(perfrecord.Record)) {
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
				if time := e.layout.Time(r.peek()); earliest == nil || time < earliestTime {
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
