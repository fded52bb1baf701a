package burst

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/whyopt/whyopt/internal/profile"
)

// simulate follows a plan through a run in which every burst has one cost and stays where it began.
func simulate(length, cost time.Duration, where func(progress, chance float64) uint64) (bursts []profile.Burst, spent time.Duration) {
	plan, random := NewPlan(), rand.New(rand.NewPCG(1, 2))
	period := max(time.Millisecond, length/50000)
	for clock := time.Duration(0); clock < length; clock += period {
		at := func() profile.Frame {
			return profile.Frame{Position: profile.Address(where(float64(clock)/float64(length), random.Float64()) << 12)}
		}
		if plan.Observe(at(), period); !plan.Probe() {
			continue
		}
		if stop := at(); plan.Wants(stop) {
			steps := make([]profile.Step, Length)
			for i := range steps {
				steps[i].Frame = stop
			}
			plan.Spend(cost, stop, []profile.Burst{{At: clock, Steps: steps}})
			spent += cost
		} else {
			const probe = 100 * time.Microsecond
			plan.Spend(probe, stop, nil)
			spent += probe
		}
	}
	return plan.Bursts(), spent
}

func TestEveryHotPlaceIsSeenWithinTheBudget(t *testing.T) {
	// One place runs throughout, one now and then, and one only at the very end.
	const common, rare, late = 1, 2, 3
	where := func(progress, chance float64) uint64 {
		switch {
		case progress > 0.96:
			return late
		case chance < 0.04:
			return rare
		}
		return common
	}
	for _, length := range []time.Duration{time.Second, time.Minute, 3 * time.Hour} {
		for _, cost := range []time.Duration{time.Millisecond, 5 * time.Millisecond, 160 * time.Millisecond} {
			bursts, spent := simulate(length, cost, where)
			seen, secondHalf := map[uint64]int{}, 0
			for _, b := range bursts {
				if seen[b.Steps[0].Number()>>12]++; b.At > length/2 {
					secondHalf++
				}
			}
			if spent > 1900*time.Millisecond || len(bursts)*Length > maxKeptSteps {
				t.Errorf("%v at %v each: %d bursts took %v", length, cost, len(bursts), spent)
			}
			if cost < longEnough && (seen[common] < several || seen[rare] < several || seen[late] < several || secondHalf < 5) {
				t.Errorf("%v at %v each: the bursts began at %v, and %d in the second half", length, cost, seen, secondHalf)
			}
		}
	}
}
