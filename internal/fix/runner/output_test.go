package runner

import (
	"regexp"
	"testing"
)

func TestComparison(t *testing.T) {
	licensed, tolerant := Comparison{Rounds: true}, Comparison{Tolerance: 1e-6}
	for _, c := range []struct {
		Comparison
		want, got string
		likeness  Likeness
	}{
		{Comparison{}, "a 1.5\n", "a 1.5\n", Identical},
		{Comparison{}, "a\n", "a", Altered},
		{Comparison{}, "a\n", "a\nb\n", Altered},
		{Comparison{}, "1.0000001", "1.0000002", Altered},
		{licensed, "sum=1.0000001 ms", "sum=1.0000002 ms", Rounded},
		{licensed, "123456789", "123456792", Rounded},
		{licensed, "  9.99999|", " 10.00000|", Rounded},
		{licensed, "0.02", "0.03", Rounded},
		{licensed, "0.0", "-0.0", Rounded},
		{licensed, "1.5", "1.7", Altered},
		{licensed, "1.5", "nan", Altered},
		{licensed, "inf", "-inf", Altered},
		{licensed, "1.0000001\nx", "1.0000002\ny", Altered},
		{licensed, "99999fa", "99998fa", Altered},
		{licensed, "\x001.0000001", "\x001.0000002", Altered},
		{tolerant, "1.0000001e-9,2", "1.0000002e-9,2", Tolerated},
		{tolerant, "1.001", "1.002", Altered},
		{tolerant, "100000001", "100000002", Altered},
		{Comparison{Tolerance: 1e-6, Rounds: true}, "1.001", "1.002", Rounded},
		{Comparison{Ignore: regexp.MustCompile(`^took .* s$`)}, "took 1 s\r\nok\n", "ok\ntook 2 s\n", Identical},
	} {
		of := func(text string) Output { return Output{Streams: []Stream{{Name: "it", Content: []byte(text)}}} }
		if d := c.Of(of(c.want), of(c.got)); d.Likeness != c.likeness || (d.Where == "") != (c.likeness == Identical) {
			t.Errorf("%+v: %q and %q: got %+v, want likeness %d", c.Comparison, c.want, c.got, d, c.likeness)
		}
	}
	if d := licensed.Of(Output{Status: 0}, Output{Status: 139}); d.Likeness != Failed {
		t.Errorf("a crash: got %+v", d)
	}
	if d := licensed.Of(Output{Streams: []Stream{{}}}, Output{Streams: []Stream{{Missing: true}}}); d.Likeness != Altered {
		t.Errorf("a missing file: got %+v", d)
	}
}
