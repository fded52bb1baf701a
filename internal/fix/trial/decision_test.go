package trial

import (
	"math"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/fix/mirror"
)

func TestIntervalMatchesTheTextbook(t *testing.T) {
	// The logarithms 1, 2, 3 have mean 2 and standard error 1/√3; of 0, 1, 2, 3, 9 the ends are trimmed.
	for _, c := range []struct {
		logs           []float64
		centre, margin float64
	}{{[]float64{1, 2, 3}, 2, 4.303 / math.Sqrt(3)}, {[]float64{9, 0, 1, 2, 3}, 2, 4.303 * math.Sqrt(4.0/6)}} {
		var ratios []float64
		for _, log := range c.logs {
			ratios = append(ratios, math.Exp(log))
		}
		e := estimateOf(ratios)
		if math.Abs(math.Log(e.speedup)-c.centre) > 1e-9 || math.Abs(math.Log(e.high/e.speedup)-c.margin) > 1e-9 || math.Abs(math.Log(e.speedup/e.low)-c.margin) > 1e-9 {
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
				ratios[i] = truth * math.Exp(0.05*random.NormFloat64())
			}
			if e := estimateOf(ratios); e.low <= truth && truth <= e.high {
				covered++
			}
		}
		if share := float64(covered) / experiments; share < 0.92 || share > 0.98 {
			t.Errorf("%d pairs: the interval holds the truth in %.1f%% of cases", pairs, 100*share)
		}
	}
}

func TestJudge(t *testing.T) {
	timed := func(ratios ...float64) evidence {
		return evidence{examined: true, flipped: true, speed: estimateOf(ratios)}
	}
	with := func(change func(*evidence)) evidence {
		e := timed(3, 3.1, 2.9, 3, 3)
		change(&e)
		return e
	}
	differs := func(l likeness) evidence { return with(func(e *evidence) { e.output = difference{l, 3e-7, "there"} }) }
	for name, c := range map[string]struct {
		evidence
		unstable bool
		status   result.Status
		same     bool
		reason   string
	}{
		"faster":               {timed(3, 3.1, 2.9), false, result.Measured, true, "same output"},
		"one disturbed run":    {timed(1.2, 1.21, 0.4, 1.19, 1.2), false, result.Measured, true, "faster"},
		"inside the noise":     {timed(1.3, 0.9, 1.25, 1.0, 1.2), false, result.Confirmed, true, "no gain"},
		"sure but tiny":        {timed(1.01, 1.011, 1.01, 1.009, 1.01), false, result.Confirmed, true, "no gain"},
		"too few runs":         {timed(5, 5), false, result.Confirmed, true, "no time"},
		"slower":               {timed(0.8, 0.81, 0.79), false, result.Refuted, true, "slower"},
		"no flip":              {with(func(e *evidence) { e.flipped = false }), false, result.Refuted, true, "nothing flips"},
		"same code":            {with(func(e *evidence) { e.sameCode = true }), false, result.Refuted, true, "the code is the same"},
		"does not build":       {with(func(e *evidence) { e.broken = "error: no" }), false, result.Refuted, false, "error: no"},
		"fast and wrong":       {differs(altered), false, result.Refuted, false, "the output changes: there"},
		"hangs":                {differs(unfinished), false, result.Refuted, false, "there"},
		"rounding":             {differs(rounded), false, result.Refuted, false, "only in rounding, which --tolerance 1e-06"},
		"within the tolerance": {differs(tolerated), false, result.Measured, true, "3.0e-07"},
		"unstable":             {differs(altered), true, result.Confirmed, false, "cannot be checked"},
		"unstable and crashes": {differs(failed), true, result.Refuted, false, "the output changes"},
	} {
		if status, trial := c.judge(c.unstable); status != c.status || trial.OutputSame != c.same || !strings.Contains(trial.Reason, c.reason) {
			t.Errorf("%s: got %s, %+v", name, status, trial)
		}
	}
}

func TestComparison(t *testing.T) {
	licensed, tolerant := comparison{rounds: true}, comparison{tolerance: 1e-6}
	for _, c := range []struct {
		comparison
		want, got string
		likeness  likeness
	}{
		{comparison{}, "a 1.5\n", "a 1.5\n", identical},
		{comparison{}, "a\n", "a", altered},
		{comparison{}, "a\n", "a\nb\n", altered},
		{comparison{}, "1.0000001", "1.0000002", altered},
		{licensed, "sum=1.0000001 ms", "sum=1.0000002 ms", rounded},
		{licensed, "123456789", "123456792", rounded},
		{licensed, "  9.99999|", " 10.00000|", rounded},
		{licensed, "0.02", "0.03", rounded},
		{licensed, "0.0", "-0.0", rounded},
		{licensed, "1.5", "1.7", altered},
		{licensed, "1.5", "nan", altered},
		{licensed, "inf", "-inf", altered},
		{licensed, "1.0000001\nx", "1.0000002\ny", altered},
		{licensed, "99999fa", "99998fa", altered},
		{licensed, "\x001.0000001", "\x001.0000002", altered},
		{tolerant, "1.0000001e-9,2", "1.0000002e-9,2", tolerated},
		{tolerant, "1.001", "1.002", altered},
		{tolerant, "100000001", "100000002", altered},
		{comparison{tolerance: 1e-6, rounds: true}, "1.001", "1.002", rounded},
		{comparison{ignore: regexp.MustCompile(`^took .* s$`)}, "took 1 s\r\nok\n", "ok\ntook 2 s\n", identical},
	} {
		of := func(text string) output { return output{streams: []stream{{name: "it", content: []byte(text)}}} }
		if d := c.outputs(of(c.want), of(c.got)); d.likeness != c.likeness || (d.where == "") != (c.likeness == identical) {
			t.Errorf("%+v: %q and %q: got %+v, want likeness %d", c.comparison, c.want, c.got, d, c.likeness)
		}
	}
	if d := licensed.outputs(output{status: 0}, output{status: 139}); d.likeness != failed {
		t.Errorf("a crash: got %+v", d)
	}
	if d := licensed.outputs(output{streams: []stream{{}}}, output{streams: []stream{{missing: true}}}); d.likeness != altered {
		t.Errorf("a missing file: got %+v", d)
	}
}

func TestAFailedBuildIsExplainedByItsDiagnostic(t *testing.T) {
	const echoed = "cc -Werror -c error.c\n"
	for _, want := range []string{"error.c:3:1: fatal error: no", "error[E0308]: mismatched types", "ld: undefined reference to `f'"} {
		tree := mirror.Linked("/scratch/0001/tree")
		p := &program{home: "/scratch/0001", sources: tree, place: tree}
		if got := p.firstError([]byte(echoed+want+"\n"), nil); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
