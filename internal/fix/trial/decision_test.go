package trial

import (
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/fix/runner"
	"github.com/whyopt/whyopt/internal/fix/timing"
)

func TestJudge(t *testing.T) {
	timed := func(ratios ...float64) evidence {
		return evidence{examined: true, flipped: true, speed: timing.EstimateOf(ratios)}
	}
	with := func(change func(*evidence)) evidence {
		e := timed(3, 3.1, 2.9, 3, 3)
		change(&e)
		return e
	}
	differs := func(l runner.Likeness) evidence {
		return with(func(e *evidence) { e.output = runner.Difference{Likeness: l, Relative: 3e-7, Where: "there"} })
	}
	for name, c := range map[string]struct {
		evidence
		unstable bool
		status   result.Status
		same     bool
		reason   string
	}{
		"faster":               {timed(3, 3.1, 2.9), false, result.Measured, true, "same output"},
		"one disturbed run":    {timed(1.2, 1.21, 0.4, 1.19, 1.2), false, result.Measured, true, "faster"},
		"inside the noise":     {timed(1.3, 0.9, 1.25, 1.0, 1.2), false, result.Confirmed, true, "cannot tell"},
		"not compiled":         {with(func(e *evidence) { e.untested = "unread" }), false, result.Untried, false, "unread"},
		"sure but tiny":        {timed(1.01, 1.011, 1.01, 1.009, 1.01, 1.01, 1.01, 1.01, 1.01), false, result.Confirmed, true, "no gain"},
		"too few runs":         {timed(5, 5), false, result.Confirmed, true, "no time"},
		"slower":               {timed(0.8, 0.81, 0.79), false, result.Refuted, true, "slower"},
		"no flip":              {with(func(e *evidence) { e.flipped = false }), false, result.Refuted, true, "nothing flips"},
		"same code":            {with(func(e *evidence) { e.sameCode = true }), false, result.Refuted, true, "the code is the same"},
		"does not build":       {with(func(e *evidence) { e.broken = "error: no" }), false, result.Refuted, false, "error: no"},
		"fast and wrong":       {differs(runner.Altered), false, result.Refuted, false, "the output changes: there"},
		"hangs":                {differs(runner.Unfinished), false, result.Refuted, false, "there"},
		"rounding":             {differs(runner.Rounded), false, result.Refuted, false, "only in rounding, which --tolerance 1e-06"},
		"within the tolerance": {differs(runner.Tolerated), false, result.Measured, true, "3.0e-07"},
		"unstable":             {differs(runner.Altered), true, result.Confirmed, false, "cannot be checked"},
		"unstable and crashes": {differs(runner.Failed), true, result.Refuted, false, "the output changes"},
	} {
		if status, trial := c.judge(c.unstable); status != c.status || trial.OutputSame != c.same || !strings.Contains(trial.Reason, c.reason) {
			t.Errorf("%s: got %s, %+v", name, status, trial)
		}
	}
}

func TestAFailedBuildIsExplainedByItsDiagnostic(t *testing.T) {
	const echoed = "cc -Werror -c error.c\n"
	for _, want := range []string{"error.c:3:1: fatal error: no", "error[E0308]: mismatched types", "ld: undefined reference to `f'"} {
		if got := firstError([]byte(echoed+want+"\n"), nil); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestNoLabelReadsAsASuccessThatIsNone(t *testing.T) {
	for want, ratios := range map[string][]float64{
		"measured": {1.3, 1.31, 1.29, 1.3, 1.3}, "no gain": {0.98, 0.99, 0.98, 0.97, 0.98}, "inconclusive": {1.16, 1.02, 1.3}, "refuted": {0.7, 0.71, 0.7},
	} {
		var s result.Suggestion
		s.Status, s.Trial = (&evidence{examined: true, flipped: true, speed: timing.EstimateOf(ratios)}).judge(false)
		if s.Label() != want {
			t.Errorf("%v is labelled %q, want %q", ratios, s.Label(), want)
		}
	}
}
