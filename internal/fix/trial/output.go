package trial

import (
	"bytes"
	"fmt"
	"math"
	"regexp"
	"strconv"
)

// An output is what one run of the program left.
type output struct {
	status int
	// streams are standard output, and then the files that the user named.
	streams []stream
}

type stream struct {
	name    string
	content []byte
	missing bool
}

// A likeness says how near two outputs are, nearest first.
type likeness int

const (
	identical likeness = iota
	tolerated          // numbers differ by no more than the tolerance
	rounded            // numbers differ by more, as the change's licence would explain
	altered
	failed     // the exit status differs
	unfinished // the run had to be ended
)

// A difference is the worst that was found between two outputs.
type difference struct {
	likeness
	// relative is the largest relative difference of two numbers, and where tells of the first.
	relative float64
	where    string
}

func (d difference) worse(other difference) difference {
	if other.likeness > d.likeness {
		d.likeness, d.where = other.likeness, other.where
	}
	d.relative = max(d.relative, other.relative)
	return d
}

// A comparison holds the rules by which outputs are compared.
type comparison struct {
	tolerance float64
	ignore    *regexp.Regexp
	// rounds is set if the change may alter rounding. Only then may a number that is written without
	// a point or an exponent be a floating-point result.
	rounds bool
}

// mostRounding is the largest relative difference that is put down to rounding. A long sum of
// floats can be off by that much.
const mostRounding = 0.01

func (c comparison) outputs(want, got output) (worst difference) {
	if want.status != got.status {
		return difference{likeness: failed, where: fmt.Sprintf("the exit status is %d, not %d", got.status, want.status)}
	}
	for i, a := range want.streams {
		switch b := got.streams[i]; {
		case a.missing != b.missing:
			worst = worst.worse(difference{likeness: altered, where: a.name + " is not always written"})
		case !bytes.Equal(a.content, b.content):
			worst = worst.worse(c.streams(a, b))
		}
	}
	return worst
}

func (c comparison) streams(want, got stream) (worst difference) {
	if bytes.IndexByte(want.content, 0) >= 0 {
		return difference{likeness: altered, where: "the bytes of " + want.name + " differ"}
	}
	a, b := lineReader{rest: want.content, ignore: c.ignore}, lineReader{rest: got.content, ignore: c.ignore}
	for worst.likeness < altered {
		lineA, lineB := a.next(), b.next()
		if lineA == nil && lineB == nil {
			break
		}
		if d := c.lines(lineA, lineB); d.likeness != identical {
			if d.likeness > worst.likeness {
				d.where = fmt.Sprintf("line %d of %s is %s, not %s", a.number, want.name, excerpt(lineB, lineA), excerpt(lineA, lineB))
			}
			worst = worst.worse(d)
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
var numberOrWord = regexp.MustCompile(`[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?(?:[a-fA-Fx]\w*)?|\w+|\S`)

func (c comparison) lines(want, got []byte) (worst difference) {
	if bytes.Equal(want, got) {
		return worst
	}
	a, b := numberOrWord.FindAll(want, -1), numberOrWord.FindAll(got, -1)
	if len(a) != len(b) {
		return difference{likeness: altered}
	}
	for i := range a {
		if !bytes.Equal(a[i], b[i]) {
			worst = worst.worse(c.numbers(string(a[i]), string(b[i])))
		}
	}
	if worst.likeness == identical { // spacing may follow the width of a number, but none differs
		worst.likeness = altered
	}
	return worst
}

var (
	floating = regexp.MustCompile(`[.eE]`)
	decimals = regexp.MustCompile(`\.(\d\d+)$`)
)

func (c comparison) numbers(want, got string) difference {
	a, errA := strconv.ParseFloat(want, 64)
	b, errB := strconv.ParseFloat(got, 64)
	if errA != nil || errB != nil || !c.rounds && !floating.MatchString(want+got) {
		return difference{likeness: altered}
	}
	d := difference{likeness: altered}
	if a != b {
		d.relative = math.Abs(a-b) / max(math.Abs(a), math.Abs(b))
	}
	lastPlace := 0.0
	if match := decimals.FindStringSubmatch(want); match != nil {
		lastPlace = math.Pow10(-len(match[1]))
	}
	switch {
	case math.IsNaN(d.relative):
		d.relative = 0
	case c.tolerance > 0 && d.relative <= c.tolerance:
		d.likeness = tolerated
	case c.rounds && (d.relative <= mostRounding || math.Abs(a-b) < 1.5*lastPlace):
		d.likeness = rounded
	}
	return d
}
