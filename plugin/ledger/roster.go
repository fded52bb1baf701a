package ledger

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/whyopt/whyopt/remark"
)

// A Roster says which record each of a function's !remark nodes stands for, and how. It is kept
// beside the nodes because those are uniqued by value.
type Roster struct {
	// Checksum covers the nodes and their locations. If a tool that keeps no roster has changed the
	// function, it differs.
	Checksum uint32
	// Lines are in the order of the nodes: the function's own, and then its instructions'.
	Lines []Line
}

// A Line is an Entry that has left its ledger.
type Line struct {
	ID, SupersededBy remark.ID
	// Entry has no refs.
	Entry Entry
	// OnLoop is set if the record is about the loop that the instruction closes.
	OnLoop bool
	// Instance, on a line of the function, stands for the inlined instance that the record is about.
	Instance uint32
}

const (
	flagSettled = 1 << iota
	flagSuperseded
	flagInstance
	flagOnLoop
	flagLocated
	flagPart
	fateShift  = iota
	roleShift  = fateShift + 2
	depthShift = roleShift + 3
)

func flagIf(set bool, flag uint64) uint64 {
	if set {
		return flag
	}
	return 0
}

func (l *Line) flags() uint64 {
	e := &l.Entry
	return flagIf(e.Settled, flagSettled) | flagIf(!l.SupersededBy.IsZero(), flagSuperseded) | flagIf(l.Instance != 0, flagInstance) |
		flagIf(l.OnLoop, flagOnLoop) | flagIf(e.Located, flagLocated) | flagIf(e.Part, flagPart) |
		uint64(e.Fate)<<fateShift | uint64(e.Role)<<roleShift | uint64(e.Depth)<<depthShift
}

// Encode returns the roster as bytes. Unit 0 in an id stands for own.
func (r *Roster) Encode(own uint64) []byte {
	dst := binary.LittleEndian.AppendUint32(nil, r.Checksum)
	var (
		units     []uint64
		last      remark.ID
		lastFlags uint64
	)
	// An id is the difference from the last, with a bit for a change of unit and one to spare.
	appendID := func(id remark.ID, spare bool) {
		if id.Unit == 0 {
			id.Unit = own
		}
		delta := int64(id.Index) - int64(last.Index)
		dst = binary.AppendUvarint(dst, uint64(delta<<1^delta>>63)<<2|flagIf(id.Unit != last.Unit, 2)|flagIf(spare, 1))
		if id.Unit != last.Unit {
			known := slices.Index(units, id.Unit)
			if dst = binary.AppendUvarint(dst, uint64(known+1)); known < 0 {
				units, dst = append(units, id.Unit), binary.LittleEndian.AppendUint64(dst, id.Unit)
			}
		}
		last = id
	}
	for i := range r.Lines {
		line := &r.Lines[i]
		flags := line.flags()
		if appendID(line.ID, flags != lastFlags); flags != lastFlags {
			dst, lastFlags = binary.AppendUvarint(dst, flags), flags
		}
		if flags&flagSuperseded != 0 {
			appendID(line.SupersededBy, false)
		}
		if flags&flagInstance != 0 {
			dst = binary.LittleEndian.AppendUint32(dst, line.Instance)
		}
	}
	return dst
}

type rosterReader struct {
	rest   []byte
	failed bool
	units  []uint64
	last   remark.ID
}

func (r *rosterReader) number() uint64 {
	n, size := binary.Uvarint(r.rest)
	if size <= 0 {
		r.rest, r.failed = nil, true
		return 0
	}
	r.rest = r.rest[size:]
	return n
}

func (r *rosterReader) fixed(size int) uint64 {
	var word [8]byte
	copied := copy(word[:size], r.rest)
	r.rest, r.failed = r.rest[copied:], r.failed || copied < size
	return binary.LittleEndian.Uint64(word[:])
}

func (r *rosterReader) id() (id remark.ID, spare bool) {
	code := r.number()
	r.last.Index += uint32(int64(code>>3) ^ -int64(code>>2&1))
	if code&2 != 0 {
		switch known := r.number(); {
		case known == 0:
			r.last.Unit = r.fixed(8)
			r.units = append(r.units, r.last.Unit)
		case known <= uint64(len(r.units)):
			r.last.Unit = r.units[known-1]
		default:
			r.failed = true
		}
	}
	r.failed = r.failed || r.last.Unit == 0 || r.last.Index == 0
	return r.last, code&1 != 0
}

// DecodeRoster is the inverse of Encode.
func DecodeRoster(data []byte) (Roster, error) {
	r := &rosterReader{rest: data}
	roster := Roster{Checksum: uint32(r.fixed(4))}
	var flags uint64
	for len(r.rest) > 0 && !r.failed {
		id, changed := r.id()
		if changed {
			flags = r.number()
		}
		line := Line{ID: id, OnLoop: flags&flagOnLoop != 0, Entry: Entry{
			Manner:  Manner{Located: flags&flagLocated != 0, Fate: Fate(flags >> fateShift & 3)},
			Settled: flags&flagSettled != 0, Part: flags&flagPart != 0, Role: min(Role(flags>>roleShift&7), Scalar), Depth: uint8(flags >> depthShift),
		}}
		if flags&flagSuperseded != 0 {
			line.SupersededBy, _ = r.id()
		}
		if flags&flagInstance != 0 {
			line.Instance = uint32(r.fixed(4))
		}
		roster.Lines = append(roster.Lines, line)
	}
	if r.failed {
		return Roster{}, errors.New("the list of record ids is damaged")
	}
	return roster, nil
}
