package source

import (
	"cmp"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/testenv"
	"github.com/whyopt/whyopt/remark"
)

func TestRustIsQuotedWhereRustcPoints(t *testing.T) {
	// "@" marks the column. Where nothing is wanted, the description stays.
	for _, test := range []struct{ noun, line, want string }{
		{"update", "    @sum += a[i] * b[i]; // (hot", "sum += a[i] * b[i]"},
		{"update", "v.iter().fold(0.0, |s, x| @s + f(x, 2))", "s + f(x, 2)"},
		{"update", "d.iter().map(|x| { x * x }).@sum::<f32>();", "d.iter().map(|x| { x * x }).sum::<f32>()"},
		{"update", "@sum += a[i]", ""},
		{"update", "@sum += f(a, ", ""},
		{"update", "    .@sum();", ""},
		{"test", "if @*c == b'{' || é == \");\" { break }", "*c == b'{' || é == \");\""},
		{"store", "@*out = 1;", "*out"},
		{"load", "x = @a[i - 1].wrapping_mul(3);", "a[i - 1]"},
		{"load of TABLE", "f(2 * self.rows@[i].len, 3)", "self.rows[i].len"},
		{"load", "for i in 0..@self.n {", "self.n"},
		{"call", "*x = (*x + 1.0).@sin().abs();", "(*x + 1.0).sin()"},
		{"load", "a[i]@", ""},
	} {
		dir := t.TempDir()
		testenv.WriteFile(t, dir, "a.rs", strings.Replace(test.line, "@", "", 1))
		description, at := "<"+test.noun+" at a.rs:1>", remark.Location{File: "a.rs", Line: 1, Column: uint32(1 + strings.Index(test.line, "@"))}
		if got := NewFinder(Options{Dirs: []string{dir}}).Quote(description, at); got != cmp.Or(test.want, description) {
			t.Errorf("the %s in %q is %q, want %q", test.noun, test.line, got, test.want)
		}
	}
}
