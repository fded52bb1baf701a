package section

import (
	"encoding/binary"
	"hash/crc32"
	"slices"
	"testing"

	"github.com/whyopt/whyopt/internal/format/formattest"
	"github.com/whyopt/whyopt/remark"
)

// fuzzSeed returns a section with each type of chunk.
func fuzzSeed() []byte {
	var b Builder
	at := remark.Location{File: "a.c", Line: 3, Column: 1}
	first := remark.ID{Index: b.Add(&remark.Record{
		Producer: remark.LLVM, Pass: "inline", Name: "Inlined", Outcome: remark.Passed, Function: "f", Location: at, InlinedAt: []remark.Location{at, at},
		Args: []remark.Arg{{Key: "Callee", Value: "g", Location: at}, {Key: remark.TextKey, Value: " inlined"}}, Extra: []remark.Field{{Key: "k", Value: "v"}},
	})}
	second := remark.ID{Index: b.Add(&remark.Record{Name: "my/Kind", Template: "%{N}", Function: "f", HasHotness: true, Hotness: 7, Parent: first})}
	var code CodeBuilder
	code.Add(&Row{Tie: remark.TieExact, Fate: remark.FateKept, Frame: b.Frame(at, 0), Labels: []uint32{0, 1}, Group: 1, Records: []Mention{{first, second}}})
	var fates FatesBuilder
	fates.Add(Mention{ID: second}, EndingDeleted)
	data, unit := b.Finish(Module{Source: "a.c", Carried: true, Files: []SourceFile{{"a.c", 1}}})
	payload := binary.LittleEndian.AppendUint64(append(code.Head(unit, []remark.Field{{Key: "k", Value: "v"}}), 8), 0x1000)
	return append(AppendChunk(data, ChunkCode, append(payload, 4, 12)), fates.Finish(unit)...)
}

// withChecksums mends the units' checksums, so that a change to their bytes reaches the decoder.
func withChecksums(data []byte) []byte {
	data = slices.Clone(data)
	_ = split(data, func(chunk Chunk) error { // Open meets the same error
		if chunk.Type == ChunkUnit && len(chunk.Payload) >= 12 {
			binary.LittleEndian.PutUint32(chunk.Payload[8:], crc32.ChecksumIEEE(chunk.Payload[12:]))
		}
		return nil
	})
	return data
}

// queryAll asks everything of a section, and returns the number of records that it yields.
func queryAll(data []byte) (records int) {
	s, err := Open(data, Layout{})
	if err != nil {
		return 0
	}
	for r, err := range s.All() {
		if err == nil {
			records++
			_, _ = s.Record(r.Parent)
		}
	}
	for range s.Functions() {
	}
	_, _ = s.InRanges([]remark.Range{{0, 1 << 63}})
	_, _ = s.OfFunction("f")
	_, _ = s.AboutCallee("g")
	_, _ = s.InFile("a.c")
	return records
}

func TestEveryChangedByteIsSurvived(t *testing.T) {
	seed := fuzzSeed()
	if records := queryAll(seed); records != 2 {
		t.Fatalf("the sound section has %d records", records)
	}
	for at := range seed {
		formattest.InProportion(t, len(seed), func() {
			queryAll(seed[:at])
			for _, value := range []byte{0, 1, seed[at] + 1, 0x7f, 0xff} {
				data := slices.Clone(seed)
				data[at] = value
				queryAll(withChecksums(data))
			}
		})
	}
}

func FuzzSection(f *testing.F) {
	f.Add(fuzzSeed())
	f.Fuzz(func(t *testing.T, data []byte) {
		formattest.InProportion(t, len(data), func() { queryAll(withChecksums(data)) })
	})
}

// FuzzStrings reaches the part of a unit that is compressed.
func FuzzStrings(f *testing.F) {
	var b Builder
	b.Add(&remark.Record{Producer: remark.LLVM, Function: "f", Args: []remark.Arg{{Key: "Callee", Value: "g"}, {Key: remark.TextKey, Value: "x"}}})
	f.Add(b.shapes.appendTo(b.strings.appendTo(nil)))
	chunk, _ := b.Finish(Module{})
	c := &cursor{data: chunk[HeaderSize+12:]}
	c.count()
	c.bytes()
	c.bytes()
	before := chunk[HeaderSize : len(chunk)-len(c.data)]
	c.bytes()
	f.Fuzz(func(t *testing.T, text []byte) {
		data := AppendChunk(nil, ChunkUnit, slices.Concat(before, appendBytes(nil, deflate(text, 1)), c.data))
		formattest.InProportion(t, len(text), func() { queryAll(withChecksums(data)) })
	})
}
