package lsp

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
)

func TestEachLineIsFoundAfterEdits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var built, typed []string
		var want []int
		for i := range 1 + random.IntN(30) {
			built = append(built, fmt.Sprintf("  step(%d);", i))
			if random.IntN(6) == 0 {
				typed = append(typed, fmt.Sprintf("added(%d);", i))
			}
			want = append(want, len(typed))
			switch random.IntN(8) {
			case 0:
				want[i] = -1
			case 1:
				want[i], typed = -1, append(typed, built[i]+" changed();")
			case 2:
				typed = append(typed, "\t\t"+built[i])
			default:
				typed = append(typed, built[i])
			}
		}
		if got := newLineMap(built, newDocument("", strings.Join(typed, "\r\n"))).now; !slices.Equal(got, want) {
			t.Fatalf("%q became %q\n got %v\nwant %v", built, typed, got, want)
		}
	}
}

func TestCodeInANewBlockCommentIsRemoved(t *testing.T) {
	built := []string{"/* note */", "a('\"');", "b();", "c();"}
	for typed, want := range map[string][]int{
		"/* note */\na('\"');\n/*\nb();\n*/\nc();":       {0, 1, -1, 5},
		"/* note */\na('\"');\n/*\nb();\nc();":           {0, 1, -1, -1},
		"/* note\na('\"');\nb();\nc();":                  {-1, -1, -1, -1},
		"/* note */\na('\"');\n/*\nwhy\n*/\nb();\nc();":  {0, 1, 5, 6},
		"/* note */\na('\"');\nput(\"/*\");\nb();\nc();": {0, 1, 3, 4},
	} {
		if got := newLineMap(built, newDocument("", typed)).now; !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", typed, got, want)
		}
	}
}

func TestAColumnIsCountedInUTF16FromTheNewIndentation(t *testing.T) {
	const line = `put("🙂é", x);`
	span, ok := newLineMap([]string{"  " + line}, newDocument("", "\n\t"+line+" ")).span(1, uint32(3+strings.Index(line, "x")))
	if got := fmt.Sprint(span, ok); got != "{{1 12} {1 15}} true" {
		t.Error(got)
	}
}

func TestALatin1LineIsNotTakenForAnEditedOne(t *testing.T) {
	if m := newLineMap([]string{"f(); // caf\ufffd"}, newDocument("", "f(); // café")); !m.keeps(1, 1) {
		t.Error(m.now)
	}
}

func TestMessagesStayText(t *testing.T) {
	for message, want := range map[string]string{
		"`a[i] * <b>` is __not__ my_name": "`a[i] * <b>` is \\_\\_not\\_\\_ my_name",
		"![x](http://x) <img> *p & `open": "!\\[x](http://x) \\<img> \\*p \\& \\`open",
		"``a` [x](y)\n# b":                "\\`\\`a\\` \\[x](y) \\# b",
	} {
		if got := markdown(message); got != want {
			t.Errorf("%q: got %q, want %q", message, got, want)
		}
	}
}

func TestAnEditOfLettersBeyondASCIIIsAnEdit(t *testing.T) {
	if m := newLineMap([]string{"sum += α"}, newDocument("", "sum += β")); m.keeps(1, 1) {
		t.Error(m.now)
	}
}

func TestNewLinesEndAsTheOthersDo(t *testing.T) {
	if edits := newDocument("", "a\r\nc\r\n").editsTo("a\nb\nc\n"); len(edits) != 1 || edits[0].NewText != "b\r\n" {
		t.Errorf("%+v", edits)
	}
}

func TestTypingSplitsNoLineEnd(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	some := func() (text string) {
		for range random.IntN(12) {
			text += []string{"\n", "\n", "a", "é", "b;"}[random.IntN(5)]
		}
		return text
	}
	crlf := strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n").Replace
	for range 300 {
		saved, typed := byteOrderMark+crlf(some()), some()
		edits := changesTo(saved, typed)
		for i := range edits {
			edits[i].New = crlf(edits[i].New)
		}
		if got, err := udiff.Apply(saved, edits); err != nil || got != byteOrderMark+crlf(typed) {
			t.Fatalf("%q to %q gives %q, %v", saved, typed, got, err)
		}
	}
}
