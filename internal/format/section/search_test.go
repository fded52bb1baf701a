package section

import (
	"encoding/binary"
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/whyopt/whyopt/remark"
)

func TestAWideSearchFindsWhatAScanDoes(t *testing.T) {
	var data []byte
	for i := range uint64(mostKept + 1) {
		var b Builder
		var code CodeBuilder
		for _, r := range slices.Backward(sampleRecords()) {
			index := b.Add(&r)
			code.Add(&Row{Tie: remark.TieExact, Fate: remark.FateKept, Labels: []uint32{index, index + 1}, Records: []Mention{{ID: remark.ID{Index: index}}}})
		}
		chunk, unit := b.Finish(Module{Source: fmt.Sprint(i, ".c"), Carried: true})
		payload := binary.LittleEndian.AppendUint64(append(code.Head(unit, nil), 8), 0x1000*(i+1))
		data = AppendChunk(append(data, chunk...), ChunkCode, append(payload, 4, 5, 7, 2))
	}
	all, err := readAll(data)
	if err != nil {
		t.Fatal(err)
	}
	var want []*remark.Record
	for _, r := range all {
		if r.Name == "TooCostly" && len(r.Copies[0].Ranges) > 0 {
			want = append(want, &r)
		}
	}
	s, _ := Open(data, Layout{})
	got, err := s.AboutCallee("g")
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); err != nil || diff != "" || len(got) != mostKept+1 {
		t.Error(err, len(got), diff)
	}
}
