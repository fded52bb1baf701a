// Package timing decides from runs made in turns whether one program is faster than another.
package timing

import (
	"math"
	"slices"
)

const (
	// LeastGain is the smallest speed-up that counts. Moving code about in memory changes as much.
	LeastGain = 1.02
	// leastSure is what all of a gain's interval must be above.
	leastSure = 1.01
	// mostSame bounds the interval of two programs that are as fast as each other.
	mostSame = 1.03
	// LeastPairs is the fewest pairs of runs that give an interval.
	LeastPairs = 3
	// unseenNoise is a deviation that is added to those that were seen. A few runs may agree by luck.
	unseenNoise = 0.02
)

// An Outcome says how a rival compares with the reference.
type Outcome string

// The outcomes.
const (
	Faster       Outcome = "faster"
	Slower       Outcome = "slower"
	Same         Outcome = "same" // the interval is narrow, and holds no gain worth having
	Inconclusive Outcome = "inconclusive"
)

// An Estimate is a speed-up with its 95% confidence interval. The zero Estimate has not been timed.
type Estimate struct {
	Speedup, Low, High float64
	Pairs              int
}

// EstimateOf takes ratios of the reference's time to a rival's, each from runs made side by side.
// It uses the trimmed mean of their logarithms, with the interval of Tukey and McLaughlin, so one
// disturbed run in five does no harm.
func EstimateOf(ratios []float64) Estimate {
	n := len(ratios)
	if n < LeastPairs {
		return Estimate{}
	}
	logs := make([]float64, n)
	for i, ratio := range ratios {
		logs[i] = math.Log(ratio)
	}
	slices.Sort(logs)
	kept := logs[n/5 : n-n/5]
	centre := mean(kept)
	for i := range logs {
		logs[i] = min(max(logs[i], kept[0]), kept[len(kept)-1])
	}
	squares := unseenNoise * unseenNoise
	for winsorized, i := mean(logs), 0; i < n; i++ {
		squares += (logs[i] - winsorized) * (logs[i] - winsorized)
	}
	margin := student(len(kept)-1) * math.Sqrt(squares/float64(len(kept)*(len(kept)-1)))
	return Estimate{math.Exp(centre), math.Exp(centre - margin), math.Exp(centre + margin), n}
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

// freedom returns the degrees of freedom of so many pairs.
func freedom(pairs int) int { return pairs - 2*(pairs/5) - 1 }

// IsTimed reports whether there were enough runs for an interval.
func (e Estimate) IsTimed() bool { return e.Pairs > 0 }

// margin is the logarithm of the factor from the speed-up to either end of its interval.
func (e Estimate) margin() float64 { return math.Log(e.High / e.Speedup) }

func (e Estimate) widened(factor float64) Estimate {
	margin := math.Exp(factor * e.margin())
	return Estimate{e.Speedup, e.Speedup / margin, e.Speedup * margin, e.Pairs}
}

// Outcome judges the estimate as it stands. One interval in twenty misses the truth, which is too
// many for a claim: so a difference must also hold in an interval that is 1.75 times as wide.
func (e Estimate) Outcome() Outcome {
	switch wider := e.widened(1.75); {
	case !e.IsTimed():
	case e.Low > leastSure && wider.Low > 1 && e.Speedup >= LeastGain:
		return Faster
	case e.High < 1/leastSure && wider.High < 1 && e.Speedup <= 1/LeastGain:
		return Slower
	case e.Low > 1/mostSame && e.High < mostSame:
		return Same
	}
	return Inconclusive
}

// Gains reports whether the rival is faster.
func (e Estimate) Gains() bool { return e.Outcome() == Faster }

// CannotGain reports whether the interval holds no gain worth having, whatever loss it may hold.
func (e Estimate) CannotGain() bool { return e.IsTimed() && e.High < mostSame && !e.Gains() }

// IsDecided reports whether timing may stop before its time is up. Whoever looks after each pair
// sees a chance difference sooner or later, so a difference must hold in a far wider interval.
func (e Estimate) IsDecided() bool {
	const caution = 1.4
	outcome := e.Outcome()
	return outcome == Same || outcome != Inconclusive && e.widened(caution).Outcome() == outcome
}

// IsWithin reports whether the interval reaches no further than that factor from the speed-up.
func (e Estimate) IsWithin(factor float64) bool { return e.IsTimed() && e.High < e.Speedup*factor }

// KeepsUp reports whether a rival is, for all that can be told, as fast as the reference.
func (e Estimate) KeepsUp() bool {
	return e.Speedup*LeastGain >= 1 || e.High >= 1 && e.Speedup >= 0.95
}

// Times chains two independent estimates.
func (e Estimate) Times(other Estimate) Estimate {
	speedup, margin := e.Speedup*other.Speedup, math.Exp(math.Hypot(e.margin(), other.margin()))
	return Estimate{speedup, speedup / margin, speedup * margin, min(e.Pairs, other.Pairs)}
}

// PairsToDecide guesses how many pairs in all would give an outcome, if the speed-up stayed as it is.
// The noise is taken from an estimate for the same program, which may be this one.
func (e Estimate) PairsToDecide(noise Estimate) int {
	const usual = 10
	if !e.IsTimed() || !noise.IsTimed() {
		return usual
	}
	for pairs := e.Pairs; ; pairs += 1 + pairs/10 {
		margin := math.Exp(noise.margin() * student(freedom(pairs)) / student(freedom(noise.Pairs)) * math.Sqrt(float64(noise.Pairs)/float64(pairs)))
		// The truth is seldom on the very edge between two outcomes, where no number would do.
		if (Estimate{e.Speedup, e.Speedup / margin, e.Speedup * margin, pairs}).IsDecided() || margin < LeastGain {
			return pairs
		}
	}
}
