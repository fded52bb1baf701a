package profile

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// The values of Profile.Unit that whyopt's own profiles have.
const (
	Nanoseconds = "nanoseconds"
	Count       = "count"
)

// ErrUnknownFormat is the error for a file that no reader can read.
var ErrUnknownFormat = errors.New("not a profile, or a damaged one: whyopt reads pprof, perf.data and callgrind files; take one with: whyopt profile -- PROGRAM")

// eventWords splits off the processor and the modifiers that perf adds to a name, as in "cycles:u"
// and "cpu_core/cycles/P".
func eventWords(name string) []string {
	return strings.FieldsFunc(name, func(r rune) bool { return r == ':' || r == '/' || r == ',' })
}

// MissKindOf returns what an event of perf or callgrind counts, or nothing if that is no miss.
func MissKindOf(event string) MissKind {
	for _, word := range eventWords(event) {
		switch word {
		case "branch-misses", "branch-load-misses", "br_misp_retired.all_branches", "ex_ret_brn_misp", "br_mis_pred_retired", "Bcm", "Bim":
			return BranchMiss
		case "L1-dcache-load-misses", "L1-dcache-store-misses", "mem_load_retired.l1_miss", "l1d_cache_refill", "D1mr", "D1mw":
			return FirstLevelMiss
		case "cache-misses", "LLC-load-misses", "LLC-store-misses", "mem_load_retired.l3_miss", "ll_cache_miss_rd", "DLmr", "DLmw":
			return LastLevelMiss
		}
	}
	return ""
}

// ChooseEvent returns the index of the wanted event. Without a wish it prefers a measure of time, and
// warns if that leaves another event unused.
func (p *Profile) ChooseEvent(names []string, wanted string) (int, error) {
	find := func(event string) int {
		if exact := slices.Index(names, event); exact >= 0 {
			return exact
		}
		return slices.IndexFunc(names, func(name string) bool { return slices.Contains(eventWords(name), event) })
	}
	if wanted != "" {
		if index := find(wanted); index >= 0 {
			return index, nil
		}
		return 0, fmt.Errorf("the profile has no event %q; it has %q", wanted, names)
	}
	chosen := max(0, slices.IndexFunc(names, func(name string) bool { return MissKindOf(name) == "" }))
	for _, event := range []string{"cycles", "cpu-cycles", "cpu-clock", "task-clock"} {
		if index := find(event); index >= 0 {
			chosen = index
			break
		}
	}
	if slices.ContainsFunc(names, func(name string) bool { return name != names[chosen] && MissKindOf(name) == "" }) {
		p.Warn("of the profile's events %q, %q is used; --event picks another", names, names[chosen])
	}
	return chosen, nil
}

// Warn adds a warning.
func (p *Profile) Warn(format string, args ...any) {
	p.Warnings = append(p.Warnings, fmt.Sprintf(format, args...))
}

// CyclesPerSample guesses how many cycles a sample stands for, and reports whether the event is a measure
// of time. Any other is taken to count instructions, of which two run in a cycle when nothing waits.
func (p *Profile) CyclesPerSample() (cycles float64, isTime bool) {
	const cyclesPerNanosecond, cyclesPerInstruction = 3, 0.5
	period := float64(max(p.Period, 1))
	switch words := eventWords(p.Event); {
	case p.Unit == Nanoseconds:
		return cyclesPerNanosecond * period, true
	case slices.Contains(words, "cycles") || slices.Contains(words, "cpu-cycles"):
		return period, true
	}
	return cyclesPerInstruction * period, false
}
