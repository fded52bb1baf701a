package timing

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestIntervalMatchesTheTextbook(t *testing.T) {
	// The logarithms 1, 2, 3 have mean 2 and standard error 1/√3; of 0, 1, 2, 3, 9 the ends are trimmed.
	const unseen = unseenNoise * unseenNoise
	for _, c := range []struct {
		logs           []float64
		centre, margin float64
	}{{[]float64{1, 2, 3}, 2, 4.303 * math.Sqrt((2+unseen)/6)}, {[]float64{9, 0, 1, 2, 3}, 2, 4.303 * math.Sqrt((4+unseen)/6)}} {
		var ratios []float64
		for _, log := range c.logs {
			ratios = append(ratios, math.Exp(log))
		}
		e := EstimateOf(ratios)
		if math.Abs(math.Log(e.Speedup)-c.centre) > 1e-9 || math.Abs(math.Log(e.High/e.Speedup)-c.margin) > 1e-9 || math.Abs(math.Log(e.Speedup/e.Low)-c.margin) > 1e-9 {
			t.Errorf("%v: got %+v", c.logs, e)
		}
	}
}

func TestIntervalCoversTheTruth(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, pairs := range []int{3, 5, 9, 25} {
		const experiments, truth = 2000, 1.3
		covered := 0
		for range experiments {
			ratios := make([]float64, pairs)
			for i := range ratios {
				ratios[i] = truth * math.Exp(0.1*random.NormFloat64())
			}
			if e := EstimateOf(ratios); e.Low <= truth && truth <= e.High {
				covered++
			}
		}
		if share := float64(covered) / experiments; share < 0.92 || share > 0.98 {
			t.Errorf("%d pairs: the interval holds the truth in %.1f%% of cases", pairs, 100*share)
		}
	}
}

func TestRunsThatAgreeByLuckGiveNoPointInterval(t *testing.T) {
	if e := EstimateOf([]float64{1.06, 1.06, 1.06}); e.Low > 1.03 || e.High < 1.09 || e.IsDecided() {
		t.Errorf("got %+v", e)
	}
}

func TestOutcome(t *testing.T) {
	for want, estimates := range map[Outcome][]Estimate{
		Faster:       {{1.06, 1.03, 1.091, 9}, {3, 2, 4.5, 3}},
		Slower:       {{0.95, 0.93, 0.97, 9}},
		Same:         {{1, 0.98, 1.02, 9}, {1.015, 1.012, 1.018, 90}},
		Inconclusive: {{}, {1.16, 0.9, 1.5, 3}, {0.98, 0.9, 1.07, 5}, {1.03, 1.005, 1.056, 20}, {1.1, 1.02, 1.186, 5}},
	} {
		for _, e := range estimates {
			if got := e.Outcome(); got != want {
				t.Errorf("%+v is %s, want %s", e, got, want)
			}
		}
	}
}

// duel times a program of 0.3 s against one that is that much faster, on a busy machine: its speed
// wanders, each run has noise, and one in ten is held up by as much as a half.
func duel(seed uint64, speedup, noise, budget float64) Estimate {
	random, level := rand.New(rand.NewPCG(seed, 7)), 0.0
	e, _ := Duel{
		Time: func(rival bool) (float64, error) {
			level = 0.9*level + 0.02*random.NormFloat64()
			seconds := 0.3 * math.Exp(level+noise*random.NormFloat64())
			if random.IntN(10) == 0 {
				seconds *= 1 + random.Float64()/2
			}
			if rival {
				seconds /= speedup
			}
			budget -= seconds + 0.05
			return seconds, nil
		},
		HasRoom: func() bool { return budget > 0.7 },
	}.Run()
	return e
}

func TestFalseClaimsAreRareAndSmallGainsAreFound(t *testing.T) {
	const duels = 400
	share := func(speedup, noise, budget float64, outcomes ...Outcome) float64 {
		counts := map[Outcome]int{}
		for seed := range uint64(duels) {
			counts[duel(seed, speedup, noise, budget).Outcome()]++
		}
		sum := 0
		for _, outcome := range outcomes {
			sum += counts[outcome]
		}
		return float64(sum) / duels
	}
	for _, noise := range []float64{0.01, 0.05, 0.1} {
		for _, budget := range []float64{10, 60} {
			if claims := share(1, noise, budget, Faster, Slower); claims > 0.02 {
				t.Errorf("noise of %g, %g s: %.1f%% of equal programs are said to differ", noise, budget, 100*claims)
			}
		}
	}
	for _, noise := range []float64{0.01, 0.05} {
		if found := share(1.05, noise, 60, Faster); found < 0.8 {
			t.Errorf("noise of %g: a gain of 5%% is found in %.1f%% of duels", noise, 100*found)
		}
	}
}

func TestThePairsThatWouldDecideDo(t *testing.T) {
	decided, undecided := 0, 0
	for seed := range uint64(200) {
		if e := duel(seed, 1.1, 0.08, 5); e.Outcome() == Inconclusive {
			undecided++
			if duel(seed+1000, 1.1, 0.08, 0.7*float64(e.PairsToDecide(e))).Outcome() == Faster {
				decided++
			}
		}
	}
	if undecided < 100 || decided < undecided*2/3 {
		t.Errorf("of %d undecided duels, %d were decided in the time that was named", undecided, decided)
	}
}
