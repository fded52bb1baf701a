package section

import (
	"encoding/binary"

	"github.com/whyopt/whyopt/remark"
)

// An Ending is what became of a record, if the binary turns out to have no code for it. A later
// stage of the build may give a record another; the reader takes the greatest.
type Ending uint8

// The endings, from the one that says least.
const (
	EndingUnknown     Ending = iota
	EndingDiscarded          // it was there when it left the compiler, so the linker dropped it
	EndingLost               // it went missing
	EndingDeleted            // the optimizer deleted it
	EndingFolded             // it needed no machine instruction of its own
	EndingTransformed        // it became something else
	EndingKept               // it stands, but is about no piece of code that has an address
)

func (e Ending) copy() remark.Copy {
	c := remark.Copy{Tie: remark.TieNone, Fate: remark.FateLost}
	switch e {
	case EndingDiscarded:
		c.Fate, c.Discarded = remark.FateDeleted, true
	case EndingDeleted:
		c.Fate = remark.FateDeleted
	case EndingFolded:
		c.Fate = remark.FateFolded
	case EndingTransformed:
		c.Fate = remark.FateTransformed
	case EndingKept:
		c.Fate = remark.FateKept
	}
	return c
}

// A FatesBuilder encodes endings, in runs. The zero value is ready for use.
type FatesBuilder struct {
	ids     idWriter
	encoded []byte
	first   Mention
	ending  Ending
	length  uint32
}

const endingBits = 4

// Add notes the ending of a record. It is cheapest in the order of their ids.
func (b *FatesBuilder) Add(v Mention, ending Ending) {
	next := remark.ID{Unit: b.first.ID.Unit, Index: b.first.ID.Index + b.length}
	if b.length == 0 || v.ID != next || ending != b.ending || v.SupersededBy != b.first.SupersededBy {
		b.flush()
		b.first, b.ending = v, ending
	}
	b.length++
}

func (b *FatesBuilder) flush() {
	if b.length > 0 {
		b.encoded = appendUint(b.ids.appendMention(b.encoded, b.first), uint64(b.length)<<endingBits|uint64(b.ending))
		b.length = 0
	}
}

// Finish returns the framed chunk.
func (b *FatesBuilder) Finish(unit uint64) []byte {
	b.flush()
	payload := b.ids.appendUnits(binary.LittleEndian.AppendUint64(nil, unit))
	return AppendChunk(nil, ChunkFates, append(payload, b.encoded...))
}

// endings are the fates of a unit's records, by index from 0.
type endings struct {
	byIndex      []Ending
	supersededBy map[uint32]remark.ID
}

func (u *unit) readEndings() (endings, error) {
	all := endings{make([]Ending, u.Records), map[uint32]remark.ID{}}
	for _, chunk := range u.fates {
		c := &cursor{data: chunk.Payload}
		ids := newIDReader(readUnits(c))
		covered := uint64(0)
		for len(c.data) > 0 {
			first, run := ids.mention(c), c.uint64()
			if first.ID.Unit != u.Unit {
				continue
			}
			start, length := uint64(first.ID.Index), run>>endingBits
			if covered += length; start == 0 || max(covered, start-1+length) > uint64(u.Records) {
				c.fail()
				break
			}
			for i := start - 1; i < start-1+length; i++ {
				all.byIndex[i] = max(all.byIndex[i], Ending(run&(1<<endingBits-1)))
				if !first.SupersededBy.IsZero() {
					all.supersededBy[uint32(i)] = first.SupersededBy
				}
			}
		}
		if c.failed {
			return endings{}, damaged(chunk.Offset, "the fates of %q are malformed", u.Source)
		}
	}
	return all, nil
}
