package ledger

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/remark"
)

func (l *Ledger) record(family string, decides bool) Ref {
	return l.Enter(Fact{Family: l.Family(family), Decides: decides})
}

func (l *Ledger) addAll(lineage Lineage, records ...Ref) Lineage {
	for _, record := range records {
		lineage = l.Add(lineage, record, Manner{})
	}
	return lineage
}

// wantEntries compares with a list such as "1>3 2? 3": 1 is superseded by 3, and 2 is located.
func wantEntries(t *testing.T, l *Ledger, lineage Lineage, want string) {
	t.Helper()
	var got []string
	for _, e := range l.Entries(lineage) {
		text := fmt.Sprint(e.Record)
		if e.Located {
			text += "?"
		}
		if e.SupersededBy != 0 {
			text += fmt.Sprint(">", e.SupersededBy)
		}
		got = append(got, text)
	}
	if strings.Join(got, " ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAVerdictSupersedesTheLastAndItsReasonsOnItsOwnCopy(t *testing.T) {
	l := New()
	original := l.addAll(0, l.record("v", false), l.record("v", true), l.record("other", true))
	clone := l.addAll(original, l.record("v", false), l.record("v", true))
	wantEntries(t, l, clone, "1>5 2>5 3 4 5")
	wantEntries(t, l, original, "1 2 3")
}

func TestMergedVerdictsStandUntilTheNext(t *testing.T) {
	l := New()
	shared := l.addAll(0, l.record("other", true))
	merged := l.Merge(l.addAll(shared, l.record("v", true)), l.addAll(shared, l.record("v", true)), Manner{Fate: Merged})
	wantEntries(t, l, merged, "1 2 3")
	wantEntries(t, l, l.addAll(merged, l.record("v", true)), "1 2>4 3>4 4")
}

func TestAChoiceIsExactOnlyWithOneRecordForEachCandidate(t *testing.T) {
	for more, want := range []string{"1 2?", "1>3 3", "1 2? 3? 4?"} {
		l := New()
		before := l.addAll(0, l.record("v", true))
		choice := l.NewChoice(2, l.record("v", true))
		second := l.AddCandidate(before, choice, 1)
		for range more {
			l.Choose(choice, l.record("v", true))
		}
		wantEntries(t, l, second, want)
	}
}

func TestRosterRoundTrip(t *testing.T) {
	const own = 1 << 60
	roster := Roster{Checksum: 7, Lines: []Line{
		{ID: remark.ID{Unit: own, Index: 900}, Instance: 1 << 31, Entry: Entry{Settled: true}},
		{ID: remark.ID{Unit: 5, Index: 2}, SupersededBy: remark.ID{Unit: own, Index: 901}, OnLoop: true},
		{ID: remark.ID{Unit: 5, Index: 3}, Entry: Entry{Manner: Manner{true, Transformed}, Part: true, Role: Scalar, Depth: 255}},
	}}
	data := roster.Encode(own)
	if got, err := DecodeRoster(data); err != nil || got.Checksum != 7 || !slices.Equal(got.Lines, roster.Lines) {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := DecodeRoster(data[:len(data)-1]); err == nil {
		t.Error("a roster that was cut short was read")
	}
}
