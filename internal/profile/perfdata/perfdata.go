// Package perfdata reads what perf record writes.
package perfdata

import (
	"bufio"
	"cmp"
	"debug/elf"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/whyopt/whyopt/internal/profile"
	"github.com/whyopt/whyopt/internal/profile/perfrecord"
	"github.com/whyopt/whyopt/internal/profile/stacks"
	"github.com/whyopt/whyopt/internal/profile/unwind"
	"github.com/whyopt/whyopt/internal/program/object"
)

// How perf's files start.
const (
	Magic          = "PERFILE2"
	MagicBigEndian = "2ELIFREP"
	PipeHeader     = Magic + "\x10\x00\x00\x00\x00\x00\x00\x00"
)

const (
	perfFileHeaderSize = 104

	// maxPerfEvents and maxPerfSection bound the descriptions around the samples.
	maxPerfEvents  = 4096
	maxPerfSection = 64 << 20
)

// The optional sections of perf.data that matter here.
const (
	featureBuildID   = 2
	featureArch      = 6
	featureEventDesc = 12
	featureDirectory = 24
)

var errPerfHeader = errors.New("the header of this perf.data is damaged or cut short; record it again")

// An event is one of the events that perf recorded.
type event struct {
	perfrecord.Layout
	name string
	// period is zero if the kernel adjusted it to reach a frequency.
	period       uint64
	clock, dummy bool
	// counts is where its samples go, or nil if they are not used.
	counts *counter
}

// A reader reads what perf record wrote.
type reader struct {
	*stacks.Collector
	profile *profile.Profile
	wanted  string
	events  []*event
	byID    map[uint64]*event
	// chosen is the counter of time, and misses are the others in use.
	chosen   *counter
	misses   []*counter
	buildIDs map[string]string
	machine  elf.Machine
	queue    queue
	scratch  unwind.Snapshot

	lost, damaged int64
}

func newReader(p *profile.Profile, wanted string) *reader {
	r := &reader{profile: p, wanted: wanted, byID: map[uint64]*event{}, buildIDs: map[string]string{}}
	r.Collector = stacks.NewCollector(r.describeRecorded)
	return r
}

// ReadPipe reads the output of "perf record -o -", in which descriptions are records too.
func ReadPipe(stream *bufio.Reader, p *profile.Profile, wanted string) (*profile.Profile, error) {
	if _, err := stream.Discard(len(PipeHeader)); err != nil {
		return nil, err
	}
	return newReader(p, wanted).read(stream)
}

// ReadFile reads a perf.data file into p. Wanted names the event to use, or is empty.
func ReadFile(file *io.SectionReader, p *profile.Profile, wanted string) (*profile.Profile, error) {
	section := func(offset, size uint64) perfrecord.Fields {
		if size > min(maxPerfSection, uint64(file.Size())) {
			return perfrecord.Fields{Short: true}
		}
		data := make([]byte, size)
		n, _ := file.ReadAt(data, int64(offset))
		return perfrecord.Fields{Rest: data[:n], Short: n < len(data)}
	}
	header := section(0, perfFileHeaderSize)
	header.Take(2, 8)
	attrSize, attrs := header.U64(), section(header.U64(), header.U64())
	dataOffset, dataSize := header.U64(), header.U64()
	header.Take(2, 8)
	features := header.U64()
	const idSectionSize = 16
	if header.Short || attrs.Short || attrSize < unix.PERF_ATTR_SIZE_VER0+idSectionSize || dataOffset > uint64(file.Size()) {
		return nil, errPerfHeader
	}
	if features&(1<<featureDirectory) != 0 {
		return nil, errors.New("perf record --threads spreads its samples over several files; record again without it")
	}
	r := newReader(p, wanted)
	for idBytes := 0; len(attrs.Rest) > 0; {
		attr, ids := attrs.Take(attrSize-idSectionSize, 1), section(attrs.U64(), attrs.U64())
		if idBytes += len(ids.Rest); attrs.Short || int64(idBytes) > file.Size() || !r.addEvent(attr, ids) {
			return nil, errPerfHeader
		}
	}
	if rest := uint64(file.Size()) - dataOffset; dataSize == 0 || dataSize > rest {
		p.Warnings = append(p.Warnings, "the profile is cut short, or perf did not finish writing it; the samples that it holds are used")
		dataSize, features = rest, 0
	}
	for feature, entry := uint64(0), dataOffset+dataSize; feature <= featureEventDesc; feature++ {
		if features&(1<<feature) != 0 {
			place := section(entry, 16)
			r.addFeature(feature, section(place.U64(), place.U64()))
			entry += 16
		}
	}
	return r.read(bufio.NewReaderSize(io.NewSectionReader(file, int64(dataOffset), int64(dataSize)), 1<<16))
}

// addEvent takes a perf_event_attr and the ids that its records carry.
func (r *reader) addEvent(attr []byte, ids perfrecord.Fields) bool {
	f, e := perfrecord.Fields{Rest: attr}, &event{}
	kind, _, config := f.U32(), f.U32(), f.U64()
	e.period, e.SampleType, e.ReadFormat = f.U64(), f.U64(), f.U64()
	flags := f.U64()
	if f.Short || len(r.events) == maxPerfEvents {
		return false
	}
	f.Take(3, 8)
	e.BranchType, e.UserRegisters = f.U64(), f.U64() // zero in older, shorter versions
	e.SampleIDAll, e.Machine = flags&unix.PerfBitSampleIDAll != 0, r.machine
	if flags&unix.PerfBitFreq != 0 {
		e.period = 0
	}
	switch software := kind == unix.PERF_TYPE_SOFTWARE; {
	case software && config == unix.PERF_COUNT_SW_CPU_CLOCK:
		e.name, e.clock = "cpu-clock", true
	case software && config == unix.PERF_COUNT_SW_TASK_CLOCK:
		e.name, e.clock = "task-clock", true
	case software && config == unix.PERF_COUNT_SW_DUMMY:
		e.dummy = true
	case kind == unix.PERF_TYPE_HARDWARE && uint32(config) == unix.PERF_COUNT_HW_CPU_CYCLES:
		e.name = "cycles"
	case kind == unix.PERF_TYPE_HARDWARE && uint32(config) == unix.PERF_COUNT_HW_BRANCH_MISSES:
		e.name = "branch-misses"
	case kind == unix.PERF_TYPE_HARDWARE && uint32(config) == unix.PERF_COUNT_HW_CACHE_MISSES:
		e.name = "cache-misses"
	default:
		e.name = fmt.Sprintf("event-%d-%#x", kind, config)
	}
	for len(ids.Rest) >= 8 {
		r.byID[ids.U64()] = e
	}
	r.events = append(r.events, e)
	return true
}

func (r *reader) addFeature(feature uint64, f perfrecord.Fields) {
	text := func() string { return perfrecord.CString(f.Take(uint64(f.U32()), 1)) }
	switch feature {
	case featureBuildID:
		for len(f.Rest) >= perfrecord.HeaderSize && perfrecord.Record(f.Rest).Size() >= perfrecord.HeaderSize {
			if record := f.Take(uint64(perfrecord.Record(f.Rest).Size()), 1); record != nil {
				r.addBuildID(record)
			}
		}
	case featureArch:
		r.machine = map[string]elf.Machine{"x86_64": elf.EM_X86_64, "aarch64": elf.EM_AARCH64}[text()]
		for _, e := range r.events {
			e.Machine = r.machine
		}
	case featureEventDesc:
		count, attrSize := f.U32(), f.U32()
		for _, e := range r.events[:min(len(r.events), int(count))] {
			f.Take(uint64(attrSize), 1)
			ids, name := f.U32(), text()
			if f.Take(uint64(ids), 8); !f.Short && name != "" {
				e.name = name
			}
		}
	}
}

func (r *reader) addBuildID(record perfrecord.Record) {
	const longest, hasSize = 20, 1 << 15
	f := record.Body()
	f.U32() // the process
	id, size := f.Take(longest, 1), int(f.U32()&0xff)
	if f.Short {
		return
	}
	if record.Misc()&hasSize != 0 {
		id = id[:min(size, longest)]
	}
	r.buildIDs[perfrecord.CString(f.Rest)] = hex.EncodeToString(id)
}

// describeRecorded trusts the file now at the recorded path only if it can be seen to be the same.
func (r *reader) describeRecorded(file stacks.File) *stacks.Image {
	if bucket := profile.BucketOf(file.Path); bucket != "" {
		return r.NewImage(profile.Module{Path: bucket}, nil)
	}
	m := profile.Module{Path: strings.TrimSuffix(file.Path, " (deleted)"), BuildID: cmp.Or(file.BuildID, r.buildIDs[file.Path])}
	b, err := profile.Identify(m.Path)
	if err == nil {
		_, err = (&profile.Profile{Taken: r.profile.Taken, Modules: []profile.Module{m}}).ModulesOf(b)
	}
	if err != nil {
		return r.NewImage(m, nil)
	}
	m.CodeStart = b.CodeStart
	return r.NewImage(m, func() (*object.File, error) { return object.Open(m.Path) })
}

// eventOf returns the event that made a record, or nil.
func (r *reader) eventOf(record perfrecord.Record) *event {
	if len(r.events) == 0 {
		return nil
	}
	first, f := r.events[0], record.Body()
	switch isSample := record.Kind() == unix.PERF_RECORD_SAMPLE; {
	case len(r.events) == 1:
		return first
	case isSample && !first.Has(unix.PERF_SAMPLE_IDENTIFIER):
		f.Take(first.Count(unix.PERF_SAMPLE_IP|unix.PERF_SAMPLE_TID|unix.PERF_SAMPLE_TIME|unix.PERF_SAMPLE_ADDR), 8)
	case !isSample:
		// Without an identifier all events lay these records out alike. perf's own have none that is known.
		f.Take(uint64(len(f.Rest))-8, 1)
		if e := r.byID[f.U64()]; e != nil && first.Has(unix.PERF_SAMPLE_IDENTIFIER) {
			return e
		}
		return first
	}
	return r.byID[f.U64()]
}
