package runner

import (
	"bytes"
	"fmt"
	"math"
	"regexp"
	"strconv"

	"github.com/whyopt/whyopt/internal/format/pattern"
)

// An Output is what one run of the program left.
type Output struct {
	Status int
	// Streams are standard output, and then the files that the user named.
	Streams []Stream
}

// A Stream is one part of an output.
type Stream struct {
	Name    string
	Content []byte
	Missing bool
}

// A Likeness says how near two outputs are, nearest first.
type Likeness int

// The likenesses.
const (
	Identical Likeness = iota
	Tolerated          // numbers differ by no more than the tolerance
	Rounded            // numbers differ by more, as the change's licence would explain
	Altered
	Failed     // the exit status differs
	Unfinished // the run had to be ended
)

// A Difference is the worst that was found between two outputs.
type Difference struct {
	Likeness
	// Relative is the largest relative difference of two numbers, and Where tells of the first.
	Relative float64
	Where    string
}

// Worse returns the worse of two differences.
func (d Difference) Worse(other Difference) Difference {
	if other.Likeness > d.Likeness {
		d.Likeness, d.Where = other.Likeness, other.Where
	}
	d.Relative = max(d.Relative, other.Relative)
	return d
}

// Explain words a difference that is not tolerated.
func (d Difference) Explain() string {
	switch d.Likeness {
	case Unfinished:
		return d.Where
	case Rounded:
		enough := math.Pow10(int(math.Floor(math.Log10(max(d.Relative, 1e-16)))) + 1)
		return fmt.Sprintf("the output differs only in rounding, which --tolerance %.0e would accept: %s", enough, d.Where)
	}
	return "the output changes: " + d.Where
}

// A Comparison holds the rules by which outputs are compared.
type Comparison struct {
	Tolerance float64
	Ignore    *regexp.Regexp
	// Rounds is set if the change may alter rounding. Only then may a number that is written without
	// a point or an exponent be a floating-point result.
	Rounds bool
}

// mostRounding is the largest relative difference that is put down to rounding. A long sum of
// floats can be off by that much.
const mostRounding = 0.01

// Of compares an output with the one that is wanted.
func (c Comparison) Of(want, got Output) (worst Difference) {
	if want.Status != got.Status {
		return Difference{Likeness: Failed, Where: fmt.Sprintf("the exit status is %d, not %d", got.Status, want.Status)}
	}
	for i, a := range want.Streams {
		switch b := got.Streams[i]; {
		case a.Missing != b.Missing:
			worst = worst.Worse(Difference{Likeness: Altered, Where: a.Name + " is not always written"})
		case !bytes.Equal(a.Content, b.Content):
			worst = worst.Worse(c.streams(a, b))
		}
	}
	return worst
}

func (c Comparison) streams(want, got Stream) (worst Difference) {
	if bytes.IndexByte(want.Content, 0) >= 0 {
		return Difference{Likeness: Altered, Where: "the bytes of " + want.Name + " differ"}
	}
	a, b := lineReader{rest: want.Content, ignore: c.Ignore}, lineReader{rest: got.Content, ignore: c.Ignore}
	for worst.Likeness < Altered {
		lineA, lineB := a.next(), b.next()
		if lineA == nil && lineB == nil {
			break
		}
		if d := c.lines(lineA, lineB); d.Likeness != Identical {
			if d.Likeness > worst.Likeness {
				d.Where = fmt.Sprintf("line %d of %s is %s, not %s", a.number, want.Name, excerpt(lineB, lineA), excerpt(lineA, lineB))
			}
			worst = worst.Worse(d)
		}
	}
	return worst
}

type lineReader struct {
	rest   []byte
	ignore *regexp.Regexp
	number int
}

// next returns the next line that counts, with its end, or nil.
func (r *lineReader) next() []byte {
	for line := range bytes.Lines(r.rest) {
		r.rest, r.number = r.rest[len(line):], r.number+1
		if r.ignore == nil || !r.ignore.Match(bytes.TrimRight(line, "\r\n")) {
			return line
		}
	}
	r.number++
	return nil
}

// excerpt quotes a line from shortly before where it differs from another.
func excerpt(line, other []byte) string {
	const width = 40
	if line == nil {
		return "absent"
	}
	same := 0
	for same < min(len(line), len(other)) && line[same] == other[same] {
		same++
	}
	if line = bytes.TrimSuffix(line, []byte("\n")); len(line) > width {
		line = line[max(0, min(same-width/2, len(line)-width)):][:width]
	}
	return strconv.Quote(string(line))
}

// A number stands alone, or before a unit. Digits inside a word, as in a hash, match as that word.
var numberOrWord = pattern.Lazy(`[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?(?:[a-fA-Fx]\w*)?|\w+|\S`)

func (c Comparison) lines(want, got []byte) (worst Difference) {
	if bytes.Equal(want, got) {
		return worst
	}
	a, b := numberOrWord().FindAll(want, -1), numberOrWord().FindAll(got, -1)
	if len(a) != len(b) {
		return Difference{Likeness: Altered}
	}
	for i := range a {
		if !bytes.Equal(a[i], b[i]) {
			worst = worst.Worse(c.numbers(string(a[i]), string(b[i])))
		}
	}
	if worst.Likeness == Identical { // spacing may follow the width of a number, but none differs
		worst.Likeness = Altered
	}
	return worst
}

var (
	floating = pattern.Lazy(`[.eE]`)
	decimals = pattern.Lazy(`\.(\d\d+)$`)
)

func (c Comparison) numbers(want, got string) Difference {
	a, errA := strconv.ParseFloat(want, 64)
	b, errB := strconv.ParseFloat(got, 64)
	if errA != nil || errB != nil || !c.Rounds && !floating().MatchString(want+got) {
		return Difference{Likeness: Altered}
	}
	d := Difference{Likeness: Altered}
	if a != b {
		d.Relative = math.Abs(a-b) / max(math.Abs(a), math.Abs(b))
	}
	lastPlace := 0.0
	if match := decimals().FindStringSubmatch(want); match != nil {
		lastPlace = math.Pow10(-len(match[1]))
	}
	switch {
	case math.IsNaN(d.Relative):
		d.Relative = 0
	case c.Tolerance > 0 && d.Relative <= c.Tolerance:
		d.Likeness = Tolerated
	case c.Rounds && (d.Relative <= mostRounding || math.Abs(a-b) < 1.5*lastPlace):
		d.Likeness = Rounded
	}
	return d
}
