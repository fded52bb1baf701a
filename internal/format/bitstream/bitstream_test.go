package bitstream

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/whyopt/whyopt/internal/format"
	"github.com/whyopt/whyopt/internal/format/formattest"
	"github.com/whyopt/whyopt/internal/format/llvmyaml"
	"github.com/whyopt/whyopt/internal/testenv"
	"github.com/whyopt/whyopt/remark"
)

// open reads both passes from memory. A file without headers has no strings.
func open(source io.Reader, options format.Options) format.Reader {
	data, _ := io.ReadAll(source)
	headers, _ := ReadHeaders(bytes.NewReader(data))
	return NewReader(bytes.NewReader(data), headers, options)
}

func write(t formattest.T, layout Layout, records []*remark.Record) []byte {
	return formattest.Write(t, func(out io.Writer) *Writer { return NewWriter(out, layout) }, records)
}

// numbered returns records that each have strings of their own.
func numbered(count int) (records []*remark.Record) {
	for i := range count {
		records = append(records, &remark.Record{
			Producer: remark.LLVM, Stage: remark.StageCompile, Outcome: remark.Passed, Pass: "pass", Name: "Name", Function: fmt.Sprint("f", i),
			Location: remark.Location{File: "a.c", Line: uint32(i + 1)}, Args: []remark.Arg{{Key: "N", Value: strconv.Itoa(i)}},
		})
	}
	return records
}

func TestRoundTrip(t *testing.T) {
	formattest.Check(t, func(t *rapid.T) {
		records, layout := formattest.Records().Draw(t, "records"), rapid.SampledFrom([]Layout{TableFirst, TableLast}).Draw(t, "layout")
		formattest.Same(t, records, formattest.Read(open, write(t, layout, records)).Clean(t))
	})
}

func TestAgreesWithRemarkutilBothWays(t *testing.T) {
	testenv.EachLLVM(t, func(t *testing.T, version string) {
		dir, remarkutil := formattest.Compile(t, "clang++-"+version), testenv.Tool(t, "llvm-remarkutil-"+version)
		records := formattest.Read(llvmyaml.NewReader, formattest.Contents(t, dir, "a.opt.yaml")).Clean(t)
		testenv.Run(t, dir, remarkutil, "yaml2bitstream", "a.opt.yaml", "-o", "theirs")
		// LLVM's YAML parser leaves escapes as they are, so the oracle is what LLVM reads from the bitstream.
		want := formattest.Read(llvmyaml.NewReader, []byte(testenv.Run(t, dir, remarkutil, "bitstream2yaml", "theirs"))).Clean(t)
		formattest.Same(t, want, formattest.Read(open, formattest.Contents(t, dir, "theirs")).Clean(t))

		major, _ := strconv.Atoi(version)
		testenv.WriteFile(t, dir, "ours", string(write(t, LayoutOf(major), records)))
		if got := testenv.Run(t, dir, remarkutil, "bitstream2yaml", "ours"); got != string(formattest.Contents(t, dir, "a.opt.yaml")) {
			t.Errorf("our bitstream does not turn into the compiler's YAML:\n%.2000s", got)
		}
	})
}

func TestJoinedFilesKeepTheirOwnStrings(t *testing.T) {
	records := numbered(3000)
	joined := slices.Concat(write(t, TableLast, records[:2000]), write(t, TableFirst, records[2000:2500]), write(t, TableLast, records[2500:]))
	formattest.Same(t, records, formattest.Read(open, joined).Clean(t))
}

func TestSmallPairReadsAsVariableDoes(t *testing.T) {
	formattest.Check(t, func(t *rapid.T) {
		number := rapid.Uint64Max(1 << 26)
		skip, a, b := rapid.UintMax(31).Draw(t, "skip"), number.Draw(t, "a"), number.Draw(t, "b")
		var e encoder
		e.fixed(0, skip)
		e.variable(a, 7)
		e.variable(b, 7)
		e.align()
		c := newCursor(append(e.data, make([]byte, padding)...))
		c.fixed(skip)
		first, second, ok := c.smallPair()
		if !ok {
			first, second = c.variable(7), c.variable(7)
		}
		if first != a || second != b || ok != (max(a, b) < 1<<24) {
			t.Fatalf("read %d and %d, quickly: %v", first, second, ok)
		}
	})
}

func TestDamageCostsOnlyItsBlock(t *testing.T) {
	records := numbered(50)
	sound := write(t, TableFirst, records)
	blockBytes := len(sound) - len(write(t, TableFirst, records[:49]))
	for at := len(sound) - 10*blockBytes; at < len(sound)-8*blockBytes; at += 4 {
		damaged := slices.Clone(sound)
		copy(damaged[at:], "\xff\xff\xff\xff")
		result := formattest.Read(open, damaged)
		if len(result.Records) != 49 || len(result.Problems) != 1 || result.Problems[0].Lost != 1 {
			t.Fatalf("damage at byte %d leaves %d records and %+v", at, len(result.Records), result.Problems)
		}
	}
	result := formattest.Read(open, sound[:len(sound)-4])
	if formattest.Same(t, records[:49], result.Records); len(result.Problems) != 1 {
		t.Errorf("a file that is cut short has the problems %+v", result.Problems)
	}
}

func TestADamagedLengthCostsNoOtherBlock(t *testing.T) {
	records := numbered(20_000)
	sound := write(t, TableLast, records)
	at := 1000 + bytes.Index(sound[1000:], []byte("\x25\x10\x00\x00")) + 4
	for _, words := range []uint32{binary.LittleEndian.Uint32(sound[at:]) + 1, 0x7001, 0x10_0000} {
		damaged := slices.Clone(sound)
		binary.LittleEndian.PutUint32(damaged[at:], words)
		if got := formattest.Read(open, damaged).Records; len(got) != len(records) {
			t.Errorf("a length of %d words leaves %d records", words, len(got))
		}
	}
}

func TestALongStringCannotBeMultiplied(t *testing.T) {
	records := numbered(2)
	records[0].Args = slices.Repeat([]remark.Arg{{Key: "a", Value: strings.Repeat("x", 1<<20)}}, 17)
	result := formattest.Read(open, write(t, TableLast, records))
	if len(result.Records) != 1 || len(result.Problems) != 1 || !strings.Contains(result.Problems[0].Message, "limit") {
		t.Errorf("%d records and %+v", len(result.Records), result.Problems)
	}
}

func TestNullCharacterIsRefused(t *testing.T) {
	record := numbered(1)[0]
	record.Args[0].Value = "a\x00b"
	if err := NewWriter(io.Discard, TableLast).Write(record); err == nil || !strings.Contains(err.Error(), "null character") {
		t.Errorf("got %v", err)
	}
}

func FuzzReader(f *testing.F) {
	records := numbered(3)
	records[1].HasHotness, records[1].Args[0].Location, records[2].Template = true, records[1].Location, "%{N}"
	f.Add(write(f, TableFirst, records))
	f.Add(write(f, TableLast, records))
	formattest.Fuzz(f, open)
}
