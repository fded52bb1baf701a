package reuse

import (
	"slices"
	"strings"
	"testing"
)

func TestAUnitsCompilerIsFoundBehindItsLaunchers(t *testing.T) {
	for _, before := range []string{"", "ccache", "ccache distcc", "ccache debug=true base_dir=/src"} {
		u := Unit{Command: strings.Fields(before + " gcc -DA=b a.c")}
		if u.Compiler() != "gcc" || !slices.Equal(u.Args(), []string{"-DA=b", "a.c"}) {
			t.Errorf("%q: got %q and %q", u.Command, u.Compiler(), u.Args())
		}
	}
}
