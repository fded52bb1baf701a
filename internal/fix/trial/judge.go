package trial

import (
	"fmt"
	"time"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/fix/runner"
	"github.com/whyopt/whyopt/internal/fix/timing"
)

// Evidence is what has been learnt of one candidate.
type evidence struct {
	// examined is set once the candidate has been built and run, or has been found not to need that.
	examined bool
	// built is what its build took.
	built time.Duration
	// broken says why it does not build, and untested why its build proves nothing.
	broken, untested string
	// code is the fingerprint of its binaries. sameCode is set if its hot code is the baseline's.
	code              string
	sameCode, flipped bool
	output            runner.Difference
	// speed is against the baseline, and ratios are the pairs that it comes from.
	speed  timing.Estimate
	ratios []float64
}

// isSound reports whether the program does what the baseline does, as far as can be told.
func (e *evidence) isSound(unstable bool) bool {
	return e.examined && e.broken == "" && e.untested == "" && (e.output.Likeness <= runner.Tolerated || unstable && e.output.Likeness < runner.Failed)
}

// isWorthTiming holds also for a result that differs in rounding, which the user may yet accept.
func (e *evidence) isWorthTiming(unstable bool) bool {
	return e.flipped && !e.sameCode && (e.isSound(unstable) || e.output.Likeness == runner.Rounded)
}

// isOpen reports whether more runs could still show a gain.
func (e *evidence) isOpen(unstable bool) bool {
	return e.isWorthTiming(unstable) && e.isSound(unstable) && e.speed.Outcome() == timing.Inconclusive && !e.speed.CannotGain()
}

// judge gives a candidate its status. With unstable set, the baseline's own output varies.
func (e *evidence) judge(unstable bool) (result.Status, *result.Trial) {
	if !e.examined {
		return result.Untried, nil
	}
	trial := &result.Trial{
		Speedup: e.speed.Speedup, Interval: [2]float64{e.speed.Low, e.speed.High}, Runs: e.speed.Pairs,
		OutputSame: e.isSound(false) && !unstable, BuildSeconds: e.built.Seconds(),
	}
	status, outcome := result.Refuted, e.speed.Outcome()
	if e.isSound(unstable) && e.isWorthTiming(unstable) || e.speed.IsTimed() {
		trial.Result = string(outcome)
	}
	switch {
	case e.untested != "":
		status, trial.Result, trial.Reason = result.Untried, result.TrialError, e.untested
	case e.broken != "":
		trial.Reason = "it does not build: " + e.broken
	case !e.isSound(unstable):
		trial.Reason = e.output.Explain()
	case e.sameCode:
		trial.Reason = "nothing flips: the code is the same where the time goes"
	case !e.flipped:
		trial.Reason = "nothing flips: the finding still holds"
	case outcome == timing.Slower:
		trial.Reason = "it is slower"
	case !e.speed.IsTimed():
		status, trial.Reason = result.Confirmed, "it takes effect, but no time was left to measure it"
	case e.isOpen(unstable):
		status, trial.Reason = result.Confirmed, "it takes effect, but these runs cannot tell whether it gains"
	case outcome != timing.Faster:
		status, trial.Result, trial.Reason = result.Confirmed, string(timing.Same), "it takes effect, but brings no gain worth having"
	case unstable:
		status, trial.Reason = result.Confirmed, "it is faster, but its output cannot be checked, since the baseline's differs from run to run"
	case e.output.Likeness == runner.Tolerated:
		status, trial.Reason = result.Measured, fmt.Sprintf("it is faster, and its numbers differ by at most %.1e, within the tolerance", e.output.Relative)
	default:
		status, trial.Reason = result.Measured, "it is faster, with the same output"
	}
	return status, trial
}
