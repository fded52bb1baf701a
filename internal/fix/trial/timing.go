package trial

import (
	"math"
	"slices"
)

const (
	// leastGain is the smallest speed-up that counts. Moving code about in memory changes as much.
	leastGain = 1.02
	// leastPairs is the fewest pairs of runs that give an interval.
	leastPairs = 3
)

// An estimate is a speed-up with its 95% confidence interval. The zero estimate has not been timed.
type estimate struct {
	speedup, low, high float64
	pairs              int
}

// estimateOf takes ratios of the reference's time to a rival's, each from runs made side by side.
// It uses the trimmed mean of their logarithms, with the interval of Tukey and McLaughlin, so one
// disturbed run in five does no harm.
func estimateOf(ratios []float64) estimate {
	n := len(ratios)
	if n < leastPairs {
		return estimate{}
	}
	logs := make([]float64, n)
	for i, ratio := range ratios {
		logs[i] = math.Log(ratio)
	}
	slices.Sort(logs)
	cut := n / 5
	kept := logs[cut : n-cut]
	centre := mean(kept)
	for i := range logs {
		logs[i] = min(max(logs[i], kept[0]), kept[len(kept)-1])
	}
	var squares float64
	for winsorized, i := mean(logs), 0; i < n; i++ {
		squares += (logs[i] - winsorized) * (logs[i] - winsorized)
	}
	margin := student(len(kept)-1) * math.Sqrt(squares/float64(len(kept)*(len(kept)-1)))
	return estimate{math.Exp(centre), math.Exp(centre - margin), math.Exp(centre + margin), n}
}

func mean(values []float64) (sum float64) {
	for _, value := range values {
		sum += value
	}
	return sum / float64(len(values))
}

// student returns the 97.5th percentile of Student's t, for two or more degrees of freedom.
func student(freedom int) float64 {
	if exact := []float64{4.303, 3.182, 2.776, 2.571}; freedom-2 < len(exact) {
		return exact[freedom-2]
	}
	f := float64(freedom)
	return 1.96 + 2.4/f + 3/(f*f)
}

func (e estimate) isTimed() bool { return e.pairs > 0 }
func (e estimate) gains() bool   { return e.low > leastGain }
func (e estimate) loses() bool   { return e.isTimed() && e.high < 1/leastGain }

// isWithin reports whether the interval reaches no further than that factor from the speed-up.
func (e estimate) isWithin(factor float64) bool { return e.isTimed() && e.high < e.speedup*factor }

// keepsUp reports whether a rival is, for all that can be told, as fast as the reference.
func (e estimate) keepsUp() bool {
	return e.speedup*leastGain >= 1 || e.high >= 1 && e.speedup >= 0.95
}

// times chains two independent estimates.
func (e estimate) times(other estimate) estimate {
	speedup := e.speedup * other.speedup
	margin := math.Exp(math.Hypot(math.Log(e.high/e.speedup), math.Log(other.high/other.speedup)))
	return estimate{speedup, speedup / margin, speedup * margin, min(e.pairs, other.pairs)}
}
