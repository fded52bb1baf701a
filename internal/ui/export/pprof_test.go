package export_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"
)

func TestPprof(t *testing.T) {
	dir, report := profiled(t)
	parse := func(args string) *profile.Profile {
		p, err := profile.ParseData([]byte(run(t, dir, "convert app --to pprof "+args)))
		if err != nil {
			t.Fatal(err)
		}
		return p
	}
	total := func(p *profile.Profile, selects func(*profile.Sample) bool) (sum int64) {
		for _, sample := range p.Sample {
			if selects(sample) {
				sum += sample.Value[0]
			}
		}
		return sum
	}
	all := func(*profile.Sample) bool { return true }

	sampled, top := parse("-p whyopt.pprof"), report.Hotspots[0]
	if got := total(sampled, all); got != report.Samples.Total {
		t.Errorf("%d samples, want %d", got, report.Samples.Total)
	}
	inTop := total(sampled, func(s *profile.Sample) bool {
		frames := s.Location[0].Line
		return s.HasLabel("cause", top.Findings[0].Kind) && s.HasLabel("tag", "vectorize") &&
			len(frames) == 2 && frames[0].Function.Name == "mask" && frames[1].Function.Name == "encode" && frames[1].Line == 15 &&
			slices.Contains(s.Label["kind"], "llvm/MissedDetails") && !s.HasLabel("kind", "llvm/Vectorized") && !s.HasLabel("kind", "llvm/StackSize")
	})
	if 10*inTop < 8*top.Samples {
		t.Errorf("%d samples have the frames and labels of the top hotspot, which has %d", inTop, top.Samples)
	}

	counted := parse("")
	inlined := total(counted, func(s *profile.Sample) bool { return s.HasLabel("kind", "llvm/Inlined") })
	if want := strings.Count(run(t, dir, "list app --json --kind llvm/Inlined"), "\n"); total(counted, all) != int64(report.Records) || inlined != int64(want) {
		t.Errorf("%d records and %d of inlining, want %d and %d", total(counted, all), inlined, report.Records, want)
	}
}
