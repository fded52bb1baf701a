package routine

import "testing"

func TestIdiomOf(t *testing.T) {
	const rust, cxx = "/rustc/0/library/", "/usr/include/c++/12/"
	collect, vector := Frame{rust + "core/src/iter/traits/iterator.rs", "collect<Map<A, B>, Vec<u8>>"}, Frame{cxx + "bits/basic_string.h", "operator+<char>"}
	step := []Frame{{rust + "core/src/iter/range.rs", "spec_next<u32>"}}
	for name, c := range map[string]struct {
		trail Trail
		want  Idiom
	}{
		"a routine":               {Trail{Callees: []string{"powf"}}, Math},
		"a longer name":           {Trail{Callees: []string{"power"}}, 0},
		"a mangled routine":       {Trail{Callees: []string{"_ZSt20__throw_out_of_rangePKc"}}, Throw},
		"a method of Go's":        {Trail{Callees: []string{"sync.(*Mutex).Lock"}}, Lock},
		"collect's allocation":    {Trail{Frames: []Frame{collect}, Calls: Allocate}, Collecting},
		"the loop within collect": {Trail{Frames: []Frame{collect}}, 0},
		"the cause of a copy":     {Trail{Frames: []Frame{vector}, Callees: []string{"memcpy"}, Calls: Copy}, Concatenation},
		"an inclusive range":      {Trail{Frames: step, Line: "for i in 1..=n {"}, InclusiveRange},
		"a sort":                  {Trail{Frames: []Frame{{cxx + "bits/stl_algo.h", "__unguarded_partition<int *>"}}}, Ordering},
		"another algorithm":       {Trail{Frames: []Frame{{cxx + "bits/stl_algo.h", "transform<int *>"}}}, 0},
		"a plain range":           {Trail{Frames: step, Line: "for i in 1..n {"}, 0},
	} {
		if got := IdiomOf(c.trail); got != c.want {
			t.Errorf("%s: got idiom %d, want %d", name, got, c.want)
		}
	}
}
