package pprof

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"slices"
	"time"

	proto "github.com/google/pprof/profile"

	"github.com/whyopt/whyopt/internal/profile"
)

// A track is an instruction with what it did last, against which its next step is stored.
type track struct {
	frame       profile.Frame
	data, value uint64
}

// encodeBursts returns the text of the bursts' comment, and the distinct frames of their steps. The
// text is these varints, in base64:
//
//	at the start:    the number of mappings and the length of each one's name, to notice a renumbering
//	for each burst:  process, thread, nanoseconds, the number of steps
//	for each step:   4*N, plus 1 if the data address and 2 if the value differs from the last step of
//	                 instruction N; if N is new, its mapping's id and its position; then the differences
//
// Instructions are numbered as they first appear.
func encodeBursts(bursts []profile.Burst, mappings []*proto.Mapping) (text string, frames []profile.Frame) {
	var data []byte
	put := func(numbers ...uint64) {
		for _, n := range numbers {
			data = binary.AppendUvarint(data, n)
		}
	}
	put(mappingsCheck(mappings)...)
	numbers, tracks := map[profile.Frame]int{}, []track{}
	for _, burst := range bursts {
		put(uint64(burst.Process), uint64(burst.Thread), uint64(burst.At), uint64(len(burst.Steps)))
		for _, step := range burst.Steps {
			n, known := numbers[step.Frame]
			if !known {
				n, numbers[step.Frame] = len(tracks), len(tracks)
				tracks, frames = append(tracks, track{}), append(frames, step.Frame)
			}
			differences, head := [...]uint64{step.Data - tracks[n].data, step.Value - tracks[n].value}, uint64(4*n)
			for i, difference := range differences {
				head |= min(difference, 1) << i
			}
			if put(head); !known {
				put(uint64(step.Module+1), step.Number())
			}
			for _, difference := range differences {
				if difference != 0 {
					data = binary.AppendVarint(data, int64(difference))
				}
			}
			tracks[n].data, tracks[n].value = step.Data, step.Value
		}
	}
	return base64.RawStdEncoding.EncodeToString(data), frames
}

func mappingsCheck(mappings []*proto.Mapping) []uint64 {
	check := []uint64{uint64(len(mappings))}
	for _, mapping := range mappings {
		check = append(check, uint64(len(mapping.File)))
	}
	return check
}

// maxSteps is many times what one run records, and bounds the memory that a small file can claim.
const maxSteps = 1 << 23

var errBursts = errors.New("they are damaged, or another tool has rewritten the file")

// varints reads numbers in turn. Past the end it gives zeros and sets failed.
type varints struct {
	rest   []byte
	failed bool
}

func (v *varints) unsigned() uint64 {
	n, size := binary.Uvarint(v.rest)
	if size <= 0 {
		v.rest, v.failed = nil, true
		return 0
	}
	v.rest = v.rest[size:]
	return n
}

// difference returns a signed number, modulo 2⁶⁴.
func (v *varints) difference() uint64 {
	n := v.unsigned()
	return n>>1 ^ -(n & 1)
}

func (r *reader) decodeBursts(text string) (bursts []profile.Burst, err error) {
	data, err := base64.RawStdEncoding.DecodeString(text)
	in := varints{rest: data}
	if err != nil || slices.ContainsFunc(mappingsCheck(r.in.Mapping), func(n uint64) bool { return n != in.unsigned() }) {
		return nil, errBursts
	}
	var tracks []track
	for len(in.rest) > 0 {
		burst := profile.Burst{Process: int(in.unsigned()), Thread: int(in.unsigned()), At: time.Duration(in.unsigned())}
		count := in.unsigned()
		if count > min(uint64(len(in.rest)), maxSteps-r.steps) {
			return nil, errBursts
		}
		burst.Steps, r.steps = make([]profile.Step, count), r.steps+count
		for i := range burst.Steps {
			head := in.unsigned()
			if head/4 == uint64(len(tracks)) {
				tracks = append(tracks, track{frame: r.frame(in.unsigned(), in.unsigned())})
			} else if head/4 > uint64(len(tracks)) {
				return nil, errBursts
			}
			t := &tracks[head/4]
			if head&1 != 0 {
				t.data += in.difference()
			}
			if head&2 != 0 {
				t.value += in.difference()
			}
			burst.Steps[i] = profile.Step{Frame: t.frame, Data: t.data, Value: t.value}
		}
		bursts = append(bursts, burst)
	}
	if in.failed {
		return nil, errBursts
	}
	return bursts, nil
}
