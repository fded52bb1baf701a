package section

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/whyopt/whyopt/internal/format/formattest"
	"github.com/whyopt/whyopt/remark"
)

// trace returns a builder of records that repeat and nest as GCC's do.
func trace(count int) *Builder {
	random := rand.New(rand.NewPCG(1, 2))
	var b Builder
	for _, r := range sampleRecords() {
		b.Add(&r)
	}
	r := remark.Record{Producer: remark.GCC, Function: "f"}
	for range count {
		switch step := random.IntN(12); step {
		case 0:
			r.Location, r.InlinedAt = at(random.Uint32N(50)), []remark.Location{at(random.Uint32N(3))}
		case 1:
			r.Parent.Index = random.Uint32N(uint32(b.Len() + 1))
		case 2:
			r.Parent.Index, r.SupersededBy.Index = uint32(b.Len()), random.Uint32N(2)
		case 3:
			r.Extra = slices.Repeat([]remark.Field{{Key: "k", Value: fmt.Sprint(random.IntN(4))}}, random.IntN(9))
		case 4:
			r.HasHotness, r.Hotness = true, []uint64{0, 7, 1 << 63}[random.IntN(3)]
		default:
			r.Name, r.Args = fmt.Sprint("step", step), []remark.Arg{{Key: "stmt", Value: fmt.Sprint(random.IntN(40))}}
		}
		b.Add(&r)
	}
	return &b
}

func TestAPackedUnitHasTheSameRecordsInLessRoom(t *testing.T) {
	b := trace(3000)
	plain, _ := b.Finish(Module{})
	packed, _ := b.FinishPacked(Module{})
	want, err := readAll(plain)
	if err != nil || len(want) != b.Len() {
		t.Fatal(len(want), err)
	}
	got, err := readAll(packed)
	if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(remark.ID{}, "Unit")); err != nil || diff != "" {
		t.Errorf("%v\n%.2000s", err, diff)
	}
	if 2*len(packed) > len(plain) {
		t.Errorf("%d bytes were packed into %d", len(plain), len(packed))
	}
}

func TestEveryChangedByteOfAPackedUnitIsSurvived(t *testing.T) {
	seed, _ := trace(20).FinishPacked(Module{})
	for at := range seed {
		formattest.InProportion(t, len(seed), func() {
			for _, value := range []byte{0, seed[at] + 1, 0xff} {
				data := slices.Clone(seed)
				data[at] = value
				queryAll(withChecksums(data))
			}
		})
	}
}
