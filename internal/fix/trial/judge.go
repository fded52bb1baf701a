package trial

import (
	"fmt"
	"math"

	"github.com/whyopt/whyopt/internal/analysis/result"
)

// Evidence is what has been learnt of one candidate.
type evidence struct {
	// examined is set once the candidate has been built and run, or has failed to build.
	examined bool
	// broken says why it does not build.
	broken string
	// code is the fingerprint of its binaries, and sameCode is set if that is the baseline's.
	code              string
	sameCode, flipped bool
	output            difference
	// speed is against the baseline.
	speed estimate
}

// isSound reports whether the program does what the baseline does, as far as can be told.
func (e *evidence) isSound(unstable bool) bool {
	return e.examined && e.broken == "" && (e.output.likeness <= tolerated || unstable && e.output.likeness < failed)
}

// isWorthTiming holds also for a result that differs in rounding, which the user may yet accept.
func (e *evidence) isWorthTiming(unstable bool) bool {
	return e.flipped && !e.sameCode && (e.isSound(unstable) || e.output.likeness == rounded)
}

// judge gives a candidate its status. With unstable set, the baseline's own output varies.
func (e *evidence) judge(unstable bool) (result.Status, *result.Trial) {
	if !e.examined {
		return result.Untried, nil
	}
	trial := &result.Trial{
		Speedup: e.speed.speedup, Interval: [2]float64{e.speed.low, e.speed.high}, Runs: e.speed.pairs,
		OutputSame: e.isSound(false) && !unstable,
	}
	status := result.Refuted
	switch {
	case e.broken != "":
		trial.Reason = "it does not build: " + e.broken
	case e.output.likeness == unfinished:
		trial.Reason = e.output.where
	case !e.isSound(unstable) && e.output.likeness == rounded:
		trial.Reason = fmt.Sprintf("the output differs only in rounding, which --tolerance %.0e would accept: %s", roundUp(e.output.relative), e.output.where)
	case !e.isSound(unstable):
		trial.Reason = "the output changes: " + e.output.where
	case e.sameCode:
		trial.Reason = "nothing flips: the code is the same"
	case !e.flipped:
		trial.Reason = "nothing flips: the verdict is the same"
	case e.speed.loses():
		trial.Reason = "it is slower"
	case !e.speed.isTimed():
		status, trial.Reason = result.Confirmed, "it takes effect, but no time was left to measure it"
	case !e.speed.gains():
		status, trial.Reason = result.Confirmed, "it takes effect, but there is no gain beyond the noise"
	case unstable:
		status, trial.Reason = result.Confirmed, "it is faster, but its output cannot be checked, since the baseline's differs from run to run"
	case e.output.likeness == tolerated:
		status, trial.Reason = result.Measured, fmt.Sprintf("it is faster, and its numbers differ by at most %.1e, within the tolerance", e.output.relative)
	default:
		status, trial.Reason = result.Measured, "it is faster, with the same output"
	}
	return status, trial
}

// roundUp returns the next power of ten above a relative difference, which may be zero.
func roundUp(relative float64) float64 {
	return math.Pow10(int(math.Floor(math.Log10(max(relative, 1e-16)))) + 1)
}
