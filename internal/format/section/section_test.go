package section

import (
	"encoding/binary"
	"errors"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/whyopt/whyopt/remark"
)

func at(line uint32) remark.Location { return remark.Location{File: "src/a.c", Line: line, Column: 3} }

func sampleRecords() []remark.Record {
	return []remark.Record{
		{
			Producer: remark.LLVM, Pass: "inline", Name: "TooCostly", Outcome: remark.Missed, Stage: remark.StagePrelink,
			Function: "f", Location: at(4), InlinedAt: []remark.Location{at(9), at(20)}, Hotness: 1 << 40, HasHotness: true,
			Args: []remark.Arg{{Key: "Callee", Value: "g", Location: at(1)}, {Key: remark.TextKey, Value: " not inlined"}},
		},
		{Producer: remark.LLVM, Pass: "t", Name: "t/x", Outcome: remark.Passed, Stage: remark.StageLink, Function: "h", Template: "%{a}\x00", Extra: []remark.Field{{Key: "k", Value: "v"}}},
	}
}

// sample returns a section in which the first record has a copy in code at a base address.
func sample(base uint64) (data []byte, unit uint64) {
	var b Builder
	for _, r := range sampleRecords() {
		b.Add(&r)
	}
	var code CodeBuilder
	code.Add(&Row{
		Tie: remark.TieExact, Fate: remark.FateFolded, Role: remark.RoleChecks, Frame: b.Chain([]remark.Location{at(7)}), Labels: []uint32{1, 2},
		Records: []Mention{{remark.ID{Index: 1}, remark.ID{Index: 2}}},
	})
	data, unit = b.Finish(Module{Source: "a.c", Carried: true})
	var fates FatesBuilder
	fates.Add(Mention{ID: remark.ID{Index: 1}}, EndingDiscarded)
	fates.Add(Mention{ID: remark.ID{Index: 2}}, EndingTransformed)
	data = AppendChunk(append(append(data, fates.Finish(unit)...), 0, 0), 200, []byte("of a later release"))
	payload := binary.LittleEndian.AppendUint64(append(code.Head(unit, nil), 8), base)
	return AppendChunk(data, ChunkCode, append(payload, 4, 5, 7)), unit
}

func readAll(data []byte) (records []remark.Record, err error) {
	s, err := Open(data, Layout{})
	if err != nil {
		return nil, err
	}
	for r, err := range s.All() {
		if err != nil {
			return nil, err
		}
		records = append(records, *r.Clone())
	}
	return records, nil
}

func TestRecordsAndCopiesRoundTrip(t *testing.T) {
	data, unit := sample(0x1000)
	want := sampleRecords()
	want[0].ID, want[1].ID = remark.ID{Unit: unit, Index: 1}, remark.ID{Unit: unit, Index: 2}
	want[0].SupersededBy = want[1].ID
	want[0].Copies = []remark.Copy{{
		Tie: remark.TieExact, Fate: remark.FateFolded, Role: remark.RoleChecks,
		Ranges: []remark.Range{{0x1004, 0x1009}}, InlinedAt: []remark.Location{at(7)}, SupersededBy: want[1].ID,
	}}
	want[1].Copies = []remark.Copy{{Tie: remark.TieNone, Fate: remark.FateTransformed}}
	got, err := readAll(data)
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestTheTableOfADroppedFunctionIsIgnored(t *testing.T) {
	for _, tombstone := range []uint64{0, 1, 1<<64 - 1} {
		data, _ := sample(tombstone)
		if got, err := readAll(data); err != nil || !got[0].Copies[0].Discarded || len(got[0].Copies[0].Ranges) > 0 {
			t.Errorf("base %#x: %+v, %v", tombstone, got, err)
		}
	}
}

func TestQueriesFindOnlyTheirRecords(t *testing.T) {
	data, _ := sample(0x1000)
	s, err := Open(data, Layout{})
	if err != nil {
		t.Fatal(err)
	}
	names := func(records []*remark.Record, err error) (joined string) {
		if err != nil {
			t.Fatal(err)
		}
		for _, r := range records {
			joined += r.Name
		}
		return joined
	}
	got := []string{
		names(s.OfFunction("h")), names(s.AboutCallee("g")), names(s.AboutCallee("f")), names(s.InFile("/other/a.c")),
		names(s.InRanges([]remark.Range{{0x1008, 0x1009}})), names(s.InRanges([]remark.Range{{0x1009, 0x2000}})),
	}
	if want := []string{"t/x", "TooCostly", "", "TooCostly", "TooCostly", ""}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDamageIsReportedAndNeverPanics(t *testing.T) {
	data, _ := sample(0x1000)
	unitEnd := HeaderSize + int(binary.LittleEndian.Uint32(data[HeaderSize-4:]))
	for i := range data {
		for _, flip := range []byte{1, 0x80, 0xff} {
			damaged := slices.Clone(data)
			damaged[i] ^= flip
			if _, err := readAll(damaged); i >= HeaderSize && i < unitEnd && !errors.Is(err, ErrDamaged) {
				t.Errorf("with byte %d changed, the error is %v", i, err)
			}
		}
		if _, err := readAll(data[:i]); i > 0 && i < unitEnd && !errors.Is(err, ErrDamaged) {
			t.Errorf("cut at %d, the error is %v", i, err)
		}
	}
}
