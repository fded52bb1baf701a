// Package burst records behaviour without counters: it decides when to follow a thread instruction by
// instruction, and does so.
package burst

import (
	"math"
	"slices"
	"time"

	"github.com/whyopt/whyopt/internal/profile"
)

// A Plan spends a fixed budget on a run of unknown length. Half goes to bursts at intervals that grow
// with the run. The other half is kept for hot code that few bursts have passed through yet.
//
// Its clock is the CPU time that samples have shown, so a program that waits spends nothing.
type Plan struct {
	clock time.Duration
	// heat is the time in each region, and seen the number of bursts that have run each instruction.
	heat map[region]time.Duration
	seen map[profile.Frame]int
	// The time spent on routine bursts, and on those for unseen code.
	routine, targeted time.Duration
	// These are times on the clock.
	nextRoutine, nextProbe, searchUntil time.Duration

	groups []group
	steps  int
}

// A region is about a function's worth of code.
type region struct {
	module int
	block  uint64
}

func regionOf(at profile.Frame) region { return region{at.Module, at.Number() >> 10} }

// A group is the bursts of the threads that were running together.
type group struct {
	bursts []profile.Burst
	clock  time.Duration
	// target is where a group for unseen code began.
	target *region
}

const (
	// budget is what all bursts may take. The last of each half can overrun it by one group.
	budget = 1500 * time.Millisecond
	// maxKeptSteps bounds the size of a profile, and the time that reading it takes.
	maxKeptSteps = 400_000
	// several is how many bursts should pass through each hot instruction.
	several = 3
	// startUp lets the dynamic loader finish.
	startUp = 3 * time.Millisecond
)

// NewPlan returns the plan for a run that is about to start.
func NewPlan() *Plan {
	return &Plan{heat: map[region]time.Duration{}, seen: map[profile.Frame]int{}, nextRoutine: startUp}
}

// allowance is what each half may have spent by now: a third after 0.3 s, half after 1 s, three
// quarters after 10 s, and never all.
func (p *Plan) allowance() time.Duration {
	const scale, exponent = 100 * time.Millisecond, -0.3
	return time.Duration(float64(budget/2) * (1 - math.Pow(1+float64(p.clock)/float64(scale), exponent)))
}

// Observe notes a sample.
func (p *Plan) Observe(at profile.Frame, weight time.Duration) {
	const search = 100 * time.Millisecond
	if p.clock += weight; at.Position == nil {
		return
	}
	if p.lacks(at) {
		p.searchUntil = p.clock + max(search, p.clock/10)
	}
	p.heat[regionOf(at)] += weight
}

func (p *Plan) isHot(r region) bool { return p.heat[r] > p.clock/200 }

func (p *Plan) lacks(at profile.Frame) bool { return p.seen[at] < several && p.isHot(regionOf(at)) }

func (p *Plan) routineIsDue() bool { return p.clock >= p.nextRoutine && p.routine < p.allowance() }

// Probe reports whether to stop a thread now, to see if it is at a place that the plan Wants.
func (p *Plan) Probe() bool {
	due := p.clock >= p.nextProbe && (p.routineIsDue() || p.clock < p.searchUntil && p.targeted < p.allowance())
	if due {
		p.nextProbe = p.clock + p.Interval()/2
	}
	return due
}

// Interval is how often Probe is worth asking.
func (p *Plan) Interval() time.Duration { return max(time.Millisecond, p.clock/2000) }

// Wants reports whether to take bursts now, starting with a thread that has stopped at a place.
func (p *Plan) Wants(at profile.Frame) bool {
	return at.Position != nil && (p.routineIsDue() || p.lacks(at) && p.targeted < p.allowance())
}

// Spend counts time for which the program was held up, and keeps the bursts that it gave, if any.
func (p *Plan) Spend(cost time.Duration, at profile.Frame, bursts []profile.Burst) {
	g := group{bursts: bursts, clock: p.clock}
	if !p.routineIsDue() {
		p.targeted, g.target = p.targeted+cost, new(regionOf(at))
	} else if p.routine += cost; len(bursts) > 0 {
		const shortestGap = 10 * time.Millisecond
		p.nextRoutine = p.clock + max(shortestGap, p.clock/16)
	}
	if len(bursts) == 0 {
		return
	}
	p.groups = append(p.groups, g)
	p.count(bursts, 1)
	for p.steps > maxKeptSteps {
		p.thin()
	}
}

// count adds bursts to the tallies, or takes them out.
func (p *Plan) count(bursts []profile.Burst, sign int) {
	for _, burst := range bursts {
		ran := map[profile.Frame]bool{}
		for _, step := range burst.Steps {
			ran[step.Frame] = true
		}
		for frame := range ran {
			p.seen[frame] += sign
		}
		p.steps += sign * len(burst.Steps)
	}
}

// thin drops the group that lies closest in time to its neighbours, so that those left cover the run
// evenly. Those for code that is still hot go last.
func (p *Plan) thin() {
	least, leastWorth := 0, time.Duration(math.MaxInt64)
	for i, g := range p.groups[:len(p.groups)-1] {
		worth := p.groups[i+1].clock
		if i > 0 {
			worth -= p.groups[i-1].clock
		}
		if g.target != nil && p.isHot(*g.target) {
			worth += p.clock / 20
		}
		if worth < leastWorth {
			least, leastWorth = i, worth
		}
	}
	p.count(p.groups[least].bursts, -1)
	p.groups = slices.Delete(p.groups, least, least+1)
}

// Bursts returns the bursts that were kept, in order of time.
func (p *Plan) Bursts() (bursts []profile.Burst) {
	for _, g := range p.groups {
		bursts = append(bursts, g.bursts...)
	}
	return bursts
}
