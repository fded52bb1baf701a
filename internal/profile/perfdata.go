package profile

import (
	"bufio"
	"debug/elf"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/whyopt/whyopt/internal/profile/unwind"
)

const (
	perfMagic          = "PERFILE2"
	perfMagicBigEndian = "2ELIFREP"
	perfPipeHeader     = perfMagic + "\x10\x00\x00\x00\x00\x00\x00\x00"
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

// A perfEvent is one of the events that perf recorded.
type perfEvent struct {
	perfLayout
	name string
	// period is zero if the kernel adjusted it to reach a frequency.
	period       uint64
	clock, dummy bool
}

// A perfReader reads what perf record wrote.
type perfReader struct {
	*collector
	profile  *Profile
	options  ReadOptions
	events   []*perfEvent
	byID     map[uint64]*perfEvent
	chosen   *perfEvent
	buildIDs map[string]string
	machine  elf.Machine
	queue    perfQueue
	scratch  unwind.Snapshot

	delivered, lost, damaged int64
}

func newPerfReader(p *Profile, options ReadOptions) *perfReader {
	r := &perfReader{collector: newCollector(), profile: p, options: options, byID: map[uint64]*perfEvent{}, buildIDs: map[string]string{}}
	r.describe = r.describeRecorded
	return r
}

// readPerfPipe reads the output of "perf record -o -", in which descriptions are records too.
func readPerfPipe(stream *bufio.Reader, p *Profile, options ReadOptions) (*Profile, error) {
	if _, err := stream.Discard(len(perfPipeHeader)); err != nil {
		return nil, err
	}
	return newPerfReader(p, options).read(stream)
}

func readPerfFile(file *io.SectionReader, p *Profile, options ReadOptions) (*Profile, error) {
	section := func(offset, size uint64) fields {
		if size > min(maxPerfSection, uint64(file.Size())) {
			return fields{short: true}
		}
		data := make([]byte, size)
		n, _ := file.ReadAt(data, int64(offset))
		return fields{rest: data[:n], short: n < len(data)}
	}
	header := section(0, perfFileHeaderSize)
	header.take(2, 8)
	attrSize, attrs := header.u64(), section(header.u64(), header.u64())
	dataOffset, dataSize := header.u64(), header.u64()
	header.take(2, 8)
	features := header.u64()
	const idSectionSize = 16
	if header.short || attrs.short || attrSize < unix.PERF_ATTR_SIZE_VER0+idSectionSize || dataOffset > uint64(file.Size()) {
		return nil, errPerfHeader
	}
	if features&(1<<featureDirectory) != 0 {
		return nil, errors.New("perf record --threads spreads its samples over several files; record again without it")
	}
	r := newPerfReader(p, options)
	for idBytes := 0; len(attrs.rest) > 0; {
		attr, ids := attrs.take(attrSize-idSectionSize, 1), section(attrs.u64(), attrs.u64())
		if idBytes += len(ids.rest); attrs.short || int64(idBytes) > file.Size() || !r.addEvent(attr, ids) {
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
			r.addFeature(feature, section(place.u64(), place.u64()))
			entry += 16
		}
	}
	return r.read(bufio.NewReaderSize(io.NewSectionReader(file, int64(dataOffset), int64(dataSize)), 1<<16))
}

// addEvent takes a perf_event_attr and the ids that its records carry.
func (r *perfReader) addEvent(attr []byte, ids fields) bool {
	f, e := fields{rest: attr}, &perfEvent{}
	kind, _, config := f.u32(), f.u32(), f.u64()
	e.period, e.sampleType, e.readFormat = f.u64(), f.u64(), f.u64()
	flags := f.u64()
	if f.short || len(r.events) == maxPerfEvents {
		return false
	}
	f.take(3, 8)
	e.branchType, e.userRegisters = f.u64(), f.u64() // zero in older, shorter versions
	e.sampleIDAll, e.machine = flags&unix.PerfBitSampleIDAll != 0, r.machine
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
	default:
		e.name = fmt.Sprintf("event-%d-%#x", kind, config)
	}
	for len(ids.rest) >= 8 {
		r.byID[ids.u64()] = e
	}
	r.events = append(r.events, e)
	return true
}

func (r *perfReader) addFeature(feature uint64, f fields) {
	text := func() string { return cString(f.take(uint64(f.u32()), 1)) }
	switch feature {
	case featureBuildID:
		for len(f.rest) >= perfHeaderSize && perfRecord(f.rest).size() >= perfHeaderSize {
			if record := f.take(uint64(perfRecord(f.rest).size()), 1); record != nil {
				r.addBuildID(record)
			}
		}
	case featureArch:
		r.machine = map[string]elf.Machine{"x86_64": elf.EM_X86_64, "aarch64": elf.EM_AARCH64}[text()]
		for _, e := range r.events {
			e.machine = r.machine
		}
	case featureEventDesc:
		count, attrSize := f.u32(), f.u32()
		for _, e := range r.events[:min(len(r.events), int(count))] {
			f.take(uint64(attrSize), 1)
			ids, name := f.u32(), text()
			if f.take(uint64(ids), 8); !f.short && name != "" {
				e.name = name
			}
		}
	}
}

func (r *perfReader) addBuildID(record perfRecord) {
	const longest, hasSize = 20, 1 << 15
	f := record.body()
	f.u32() // the process
	id, size := f.take(longest, 1), int(f.u32()&0xff)
	if f.short {
		return
	}
	if record.misc()&hasSize != 0 {
		id = id[:min(size, longest)]
	}
	r.buildIDs[cString(f.rest)] = hex.EncodeToString(id)
}

// describeRecorded trusts the file now at the recorded path only if it can be seen to be the same.
func (r *perfReader) describeRecorded(file mappedFile) *image {
	if bucket := bucketOf(file.path); bucket != "" {
		return r.bucketImage(bucket)
	}
	m := Module{Path: strings.TrimSuffix(file.path, " (deleted)"), BuildID: file.buildID}
	if m.BuildID == "" {
		m.BuildID = r.buildIDs[file.path]
	}
	b, err := Identify(m.Path)
	if err != nil || (&Profile{Taken: r.profile.Taken, Modules: []Module{m}}).difference(0, b) != "" {
		return r.fileImage(m, false)
	}
	m.CodeStart = b.CodeStart
	return r.fileImage(m, true)
}

// eventOf returns the event that made a record, or nil.
func (r *perfReader) eventOf(record perfRecord) *perfEvent {
	if len(r.events) == 0 {
		return nil
	}
	first, f := r.events[0], record.body()
	switch isSample := record.kind() == unix.PERF_RECORD_SAMPLE; {
	case len(r.events) == 1:
		return first
	case isSample && !first.has(unix.PERF_SAMPLE_IDENTIFIER):
		f.take(first.count(unix.PERF_SAMPLE_IP|unix.PERF_SAMPLE_TID|unix.PERF_SAMPLE_TIME|unix.PERF_SAMPLE_ADDR), 8)
	case !isSample:
		// Without an identifier all events lay these records out alike. perf's own have none that is known.
		f.take(uint64(len(f.rest))-8, 1)
		if e := r.byID[f.u64()]; e != nil && first.has(unix.PERF_SAMPLE_IDENTIFIER) {
			return e
		}
		return first
	}
	return r.byID[f.u64()]
}

func (r *perfReader) choose() error {
	events := slices.DeleteFunc(slices.Clone(r.events), func(e *perfEvent) bool { return e.dummy })
	if len(events) == 0 {
		return errors.New("this perf.data describes no sampled event; record it with: perf record PROGRAM")
	}
	var names []string
	for _, e := range events {
		names = append(names, e.name)
	}
	index, err := chooseEvent(names, r.options.Event, r.profile)
	if err != nil {
		return err
	}
	if r.chosen = events[index]; !r.chosen.has(unix.PERF_SAMPLE_IP) || !r.chosen.has(unix.PERF_SAMPLE_TID) {
		return fmt.Errorf("the event %q has no sampled instructions; record it with: perf record PROGRAM", r.chosen.name)
	}
	return nil
}

// apply takes the kernel's records, in the order of time.
func (r *perfReader) apply(record perfRecord) {
	if record.kind() != unix.PERF_RECORD_SAMPLE {
		r.follow(record)
		r.lost += record.lost()
		return
	}
	sample, ok := r.chosen.sample(record, &r.scratch)
	if !ok {
		r.damaged++
		return
	}
	if sample.period == 0 {
		sample.period = r.chosen.period
	}
	const longestPeriod = 1 << 36
	r.observe(sample.observation, int64(min(max(sample.period, 1), longestPeriod)))
	r.delivered++
}

// result turns the summed periods back into as many samples as there were, now of equal weight.
// Rounding the running sum keeps the total, and the sum over any stretch of code, exact.
func (r *perfReader) result() *Profile {
	p := r.profile
	p.Event, p.Unit, p.Period = r.chosen.name, "count", 1
	weighted := r.finish(&Profile{})
	total := float64(weighted.Total())
	clear(r.samples)
	var running float64
	var given int64
	for _, sample := range weighted.Samples {
		running += float64(sample.Count)
		count := int64(math.Round(running/total*float64(r.delivered))) - given
		r.add(count, sample.Stack...)
		given += count
	}
	if r.delivered > 0 {
		p.Period = int64(math.Round(total / float64(r.delivered)))
	}
	r.addLost(p, r.lost, r.delivered)
	if r.damaged > 0 {
		r.add(r.damaged, r.bucket(Lost))
		p.Warnings = append(p.Warnings, fmt.Sprintf("%d damaged samples are counted as lost", r.damaged))
	}
	if r.finish(p); r.chosen.clock {
		p.Unit, p.CPU = nanoseconds, time.Duration(p.Total()*p.Period)
	}
	return p
}
