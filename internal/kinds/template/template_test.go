package template_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/whyopt/whyopt/internal/kinds/template"
	"github.com/whyopt/whyopt/remark"
)

// pieces reads "wording|Key=value|wording".
func pieces(text string) []remark.Arg {
	var args []remark.Arg
	for piece := range strings.SplitSeq(text, "|") {
		key, value, keyed := strings.Cut(piece, "=")
		if !keyed {
			key, value = remark.TextKey, piece
		}
		args = append(args, remark.Arg{Key: key, Value: value})
	}
	return args
}

func message(args []remark.Arg) string { return (&remark.Record{Args: args}).Message() }

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

var params = []template.Param{{Key: "A"}, {Key: "B"}, {Key: "N", Accepts: isNumber}}

func compile(t *testing.T, source string) (template.Template, *template.Pattern) {
	t.Helper()
	parsed, err := template.Parse(source)
	if err != nil {
		t.Fatal(err)
	}
	pattern, err := parsed.Compile(params)
	if err != nil {
		t.Fatal(err)
	}
	return parsed, pattern
}

func TestMalformedTemplatesAreRefused(t *testing.T) {
	for source, want := range map[string]string{
		"a %{A":         "a hole is written",
		"a %{}":         "a hole is written",
		"a %[b":         "closing %]",
		"a %(b%]":       "closing %)",
		"a %] b":        "outside a clause",
		"a %| b":        "outside a clause",
		"%*[%[%{A}%]%]": "a repeated clause needs",
	} {
		if _, err := template.Parse(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", source, err, want)
		}
	}
}

func TestMatch(t *testing.T) {
	const none = "no match"
	for _, c := range []struct{ template, message, values string }{
		{"100%% and 5% %", "100% and 5% %", ""},
		{"cut anywhere", "cu|t an||ywhere|", ""},
		{"whole", "whole and more", none},
		{"whole", "who", none},
		{"", "", ""},
		{"%{A} into %{B}", "A=x into y| into |B=z", "A=x into y;B=z;"},
		{"%{A} into %{B}", "x into y into z", "A=x;B=y into z;"},
		{"%{A} into %{B}", "B=x| into |A=y", none},
		{"cost %{N}", "cost |N=12", "N=12;"},
		{"cost %{N}", "cost |N=high", none},
		{"cost %{N}", "cost |Renamed=12", "N=12;"},
		{"%{A} %{N}", "a b 12", "A=a b;N=12;"},
		{"%{A} %{N}", "a| |b| |12", "A=a b;N=12;"},
		{"%{A}:%{B}", "std::max|:|7", "A=std::max;B=7;"},
		{"(%{A})", "(|A=|)", "A=;"},
		{"a%[ (%{N})%].", "a.", ""},
		{"a%[ (%{N})%].", "a (|N=3|).", "N=3;"},
		{"%(one%|two %{A}%)", "two |A=x", "A=x;"},
		{"%(one%|two %{A}%)", "", none},
		{"%{N}%*[, %{N}%| and %{A}%]", "N=1|, |N=2| and |A=x|, |N=3", "N=1;N=2;A=x;N=3;"},
		{"%[ab%]abc", "abc", ""},
	} {
		_, pattern := compile(t, c.template)
		parts, fits := pattern.Split(nil, pieces(c.message))
		got, spelled := "", ""
		for _, part := range parts {
			if spelled += part.Text; part.Param != template.Wording {
				got += fmt.Sprintf("%s=%s;", params[part.Param].Key, part.Text)
			}
		}
		if !fits {
			got = none
		} else if spelled != message(pieces(c.message)) {
			t.Errorf("%q on %q: the parts spell %q", c.template, c.message, spelled)
		}
		if got != c.values || pattern.Matches(pieces(c.message)) != fits {
			t.Errorf("%q on %q: got %q, want %q", c.template, c.message, got, c.values)
		}
	}
}

func TestAnAmbiguousMessageIsGivenUpOn(t *testing.T) {
	_, pattern := compile(t, "%*[%{A},%]%*[%{B},%]!")
	if pattern.Matches(pieces(strings.Repeat("x,", 5000))) {
		t.Error("a message without its end matched")
	}
}

func TestExpand(t *testing.T) {
	for _, c := range []struct{ template, values, want string }{
		{"%{A} and %{A} and %{A}", "A=1|A=2", "1 and 2 and 2"},
		{"<%{B}>", "A=1", "<>"},
		{"a%[ %{A}%]%[ %{B}%]%[ plain%]", "B=2", "a 2"},
		{"%[%{A} with %{B}%|%{A} alone%]", "A=1", "1 alone"},
		{"%(%{A}%|unknown%)", "B=1", "unknown"},
		{"%{N}%*[, %{N}%]", "N=1|N=2|N=3", "1, 2, 3"},
		{"%*[%{A}%[:%{N}%] %]", "A=x|A=y|N=1", "x:1 y "},
		{"%[(%[%{A}%])%]", "A=x", "(x)"},
	} {
		parsed, _ := compile(t, c.template)
		if got := message(parsed.Expand(pieces(c.values))); got != c.want {
			t.Errorf("%q with %q: got %q, want %q", c.template, c.values, got, c.want)
		}
	}
}

func TestCounts(t *testing.T) {
	parsed, _ := compile(t, "%[%{A}%]%{A} %(%{B}%|none%) %{N}%*[,%{N}%]")
	want := map[string]template.Count{"A": template.Once, "B": template.AtMostOnce, "N": template.Many}
	if diff := cmp.Diff(want, parsed.Counts()); diff != "" {
		t.Error(diff)
	}
}

func TestSamplesAreAllTheCombinations(t *testing.T) {
	parsed, pattern := compile(t, "%(a%|b%)%[ %{N}%]")
	var got []string
	for _, sample := range parsed.Samples(func(string) string { return "7" }) {
		if got = append(got, message(sample)); !pattern.Matches(sample) {
			t.Errorf("%q does not match its own template", message(sample))
		}
	}
	if diff := cmp.Diff([]string{"a", "b", "a 7", "b 7"}, got); diff != "" {
		t.Error(diff)
	}
}
