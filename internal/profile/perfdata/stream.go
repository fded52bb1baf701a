package perfdata

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/sys/unix"

	"github.com/whyopt/whyopt/internal/profile"
	"github.com/whyopt/whyopt/internal/profile/perfrecord"
)

// The records that perf adds to the kernel's.
const (
	recordAttr          = 64
	recordTracingData   = 66
	recordBuildID       = 67
	recordFinishedRound = 68
	recordAuxTrace      = 71
	recordFeature       = 80
	recordCompressed    = 81
	recordCompressed2   = 83
)

const (
	// maxQueuedBytes bounds the records that wait to be put in order.
	maxQueuedBytes = 128 << 20
	// maxExpansion is far above what samples reach, even with mostly empty stack copies.
	maxExpansion  = 4000
	maxZstdWindow = 128 << 20
)

var errDamagedRecord = errors.New("a record is damaged")

// A recordScanner splits a stream into records. Each is valid until the next.
type recordScanner struct {
	stream io.Reader
	buffer [1 << 16]byte
}

func (s *recordScanner) next() (perfrecord.Record, error) {
	if _, err := io.ReadFull(s.stream, s.buffer[:perfrecord.HeaderSize]); err != nil {
		return nil, err
	}
	size := perfrecord.Record(s.buffer[:]).Size()
	if size < perfrecord.HeaderSize {
		return nil, errDamagedRecord
	}
	if _, err := io.ReadFull(s.stream, s.buffer[perfrecord.HeaderSize:size]); err != nil {
		return nil, io.ErrUnexpectedEOF
	}
	return s.buffer[:size], nil
}

// A compressedStream is the one zstd stream that perf spreads over its compressed records. Reading
// it also handles the plain records in between, which in most files is all of them.
type compressedStream struct {
	reader  *reader
	scanner recordScanner
	pending []byte
	size    int
	// ended is why there are no more records, and refused is why the file is of no use.
	ended, refused error
}

func (s *compressedStream) Read(buffer []byte) (int, error) {
	for len(s.pending) == 0 {
		var record perfrecord.Record
		if s.ended == nil && s.refused == nil {
			record, s.ended = s.scanner.next()
		}
		if record == nil {
			return 0, io.EOF
		}
		switch f := record.Body(); record.Kind() {
		case recordCompressed:
			s.pending = f.Rest
		case recordCompressed2:
			s.pending = f.Take(f.U64(), 1)
		case recordTracingData: // this and the next are followed by data that their size leaves out
			_, s.ended = io.CopyN(io.Discard, s.scanner.stream, int64(f.U32()))
		case recordAuxTrace:
			_, s.ended = io.CopyN(io.Discard, s.scanner.stream, int64(f.U64()))
		default:
			s.refused = s.reader.handle(record)
		}
	}
	n := copy(buffer, s.pending)
	s.pending, s.size = s.pending[n:], s.size+n
	return n, nil
}

func (r *reader) read(stream io.Reader) (*profile.Profile, error) {
	outer := &compressedStream{reader: r, scanner: recordScanner{stream: stream}}
	// With a concurrency of 1 the decoder does not read ahead, which keeps the records in order.
	decoder, err := zstd.NewReader(outer, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
	if err != nil {
		return nil, err
	}
	defer decoder.Close()
	inner := &recordScanner{stream: decoder}
	for expanded := 0; outer.refused == nil; {
		var record perfrecord.Record
		if record, err = inner.next(); err != nil {
			break
		}
		if expanded += len(record); expanded > 1<<20+maxExpansion*outer.size {
			return nil, fmt.Errorf("the compressed records expand more than the limit of %d times; record again without -z", maxExpansion)
		}
		outer.refused = cmp.Or(outer.refused, r.handle(record))
	}
	if outer.refused == nil && r.chosen == nil {
		outer.refused = r.choose()
	}
	if outer.refused != nil {
		return nil, outer.refused
	}
	// perf never closes its zstd stream, so only the outer records tell whether the end is the real one.
	if cause := cmp.Or(outer.ended, err); cause != io.EOF {
		r.profile.Warnings = append(r.profile.Warnings, fmt.Sprintf("the profile could not be read to its end (%v); the samples before that point are used", cause))
	}
	r.queue.flush(math.MaxUint64, r.apply)
	return r.result(), nil
}

// handle takes a record in the order of the file.
func (r *reader) handle(record perfrecord.Record) error {
	switch f := record.Body(); record.Kind() {
	case recordAttr:
		sized := record.Body()
		sized.U32()
		if attr := f.Take(uint64(sized.U32()), 1); !r.addEvent(attr, f) {
			return errPerfHeader
		}
	case recordFeature:
		feature := f.U64()
		r.addFeature(feature, f)
	case recordBuildID:
		r.addBuildID(record)
	case recordFinishedRound:
		r.queue.finishRound(r.apply)
	case unix.PERF_RECORD_SAMPLE:
		if r.chosen == nil {
			if err := r.choose(); err != nil {
				return err
			}
		}
		if event := r.eventOf(record); event != nil && event.counts != nil {
			r.queue.push(event.Time(record), record, r.apply)
		} else if event == nil {
			r.damaged++
		}
	case unix.PERF_RECORD_MMAP, unix.PERF_RECORD_MMAP2, unix.PERF_RECORD_COMM, unix.PERF_RECORD_FORK, unix.PERF_RECORD_LOST:
		if event := r.eventOf(record); event != nil {
			r.queue.push(event.Time(record), record, r.apply)
		}
	}
	return nil
}

// A queue puts records in the order of time. perf empties each CPU's buffer once a round, so
// nothing that comes after a round is older than the latest record of the round before it.
type queue struct {
	records         []timedRecord
	bytes           int
	latest, settled uint64
}

type timedRecord struct {
	time   uint64
	record perfrecord.Record
}

func (q *queue) push(time uint64, record perfrecord.Record, apply func(perfrecord.Record)) {
	const overhead = 32
	q.records = append(q.records, timedRecord{time, slices.Clone(record)})
	q.latest = max(q.latest, time)
	if q.bytes += len(record) + overhead; q.bytes > maxQueuedBytes {
		q.flush(q.latest, apply)
	}
}

func (q *queue) finishRound(apply func(perfrecord.Record)) {
	q.flush(q.settled, apply)
	q.settled = q.latest
}

// flush applies the records up to a time.
func (q *queue) flush(until uint64, apply func(perfrecord.Record)) {
	slices.SortStableFunc(q.records, func(a, b timedRecord) int { return cmp.Compare(a.time, b.time) })
	done := 0
	for ; done < len(q.records) && q.records[done].time <= until; done++ {
		apply(q.records[done].record)
	}
	q.records, q.bytes = slices.Delete(q.records, 0, done), 0
}
