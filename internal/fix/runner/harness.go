package runner

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/whyopt/whyopt/internal/format/pattern"
)

// A harness is a way in which programs time themselves. Such a program runs for a fixed time, so
// that of its process says nothing.
type harness struct {
	name string
	// figure matches one result, with groups for its name, value and unit. A user's has only a value.
	figure func() *regexp.Regexp
	// varies matches the lines that differ from run to run.
	varies func() *regexp.Regexp
	isRate bool
}

// A figure is one result, as a cost: less is better.
type figure struct {
	name string
	cost float64
}

var anyLine = pattern.Lazy(``)

var harnesses = []*harness{
	{
		name:   "Go's benchmarks",
		figure: pattern.Lazy(`(?m)^(Benchmark\S*)\s+\d+\s+([\d.]+) (ns)/op`),
		varies: pattern.Lazy(`^(Benchmark\S*\s|ok\s|PASS$|goos:|goarch:|pkg:|cpu:)`),
	},
	{
		name:   "cargo's benchmarks",
		figure: pattern.Lazy(`(?m)^test (.+?) +\.\.\. bench: +([\d,.]+) (ns)/iter`),
		varies: pattern.Lazy(`^(test |running \d+ tests?$|$)`),
	},
	{
		name:   "Criterion",
		figure: pattern.Lazy(`(?m)^(\S.*?)\s+time: +\[[\d.]+ \S+ ([\d.]+) (\S+) [\d.]+ \S+\]`),
		varies: anyLine,
	},
	{
		// Its statistics over repetitions have the same form, and the spreads among them are no times.
		name:   "Google Benchmark",
		figure: pattern.Lazy(`(?m)^(\S.*?) +([\d.e+]+) ([num]?s) +[\d.e+]+ [num]?s +\d+(?: |$)`),
		varies: pattern.Lazy(`^(-+$|Benchmark +Time +CPU|.* [\d.e+]+ (?:[num]?s|%) +[\d.e+]+ (?:[num]?s|%) )`),
	},
	{
		name:   "Google Benchmark",
		figure: pattern.Lazy(`"name": "([^"]*)",[^{}]*?"real_time": ([\d.e+-]+),[^{}]*?"time_unit": "(\w+)"`),
		varies: anyLine,
	},
}

// patterned returns the harness of a user's pattern, whose first group is the number.
func patterned(given *regexp.Regexp, isRate bool) *harness {
	return &harness{name: "the pattern", figure: pattern.Lazy("(?m)" + given.String()), varies: pattern.Lazy(given.String()), isRate: isRate}
}

var (
	units  = map[string]float64{"ps": 1e-12, "ns": 1e-9, "us": 1e-6, "µs": 1e-6, "ms": 1e-3, "s": 1, "": 1}
	spread = pattern.Lazy(`_(stddev|cv)$`)
	colour = pattern.Lazy("\x1b\\[[0-9;]*m")
)

// read returns the figures that a run printed, on any stream.
func (h *harness) read(run *Run) (figures []figure) {
	for _, s := range slices.Concat(run.Streams, []Stream{{Content: run.said}}) {
		text := strings.ReplaceAll(string(colour().ReplaceAll(s.Content, nil)), "\r\n", "\n")
		for _, match := range h.figure().FindAllStringSubmatch(text, -1) {
			name, number, unit := strconv.Itoa(len(figures)+1), match[1], ""
			if slices.Contains(harnesses, h) {
				name, number, unit = match[1], match[2], match[3]
			}
			value, err := strconv.ParseFloat(strings.ReplaceAll(strings.TrimSpace(number), ",", ""), 64)
			if value *= units[unit]; err != nil || !(value > 0 && value < 1e300) || spread().MatchString(name) {
				continue
			}
			if h.isRate {
				value = 1 / value
			}
			figures = append(figures, figure{name, value})
		}
	}
	return figures
}

func namesOf(figures []figure) (names []string) {
	for _, f := range figures {
		names = append(names, f.name)
	}
	return names
}
