package replay

import "github.com/whyopt/whyopt/internal/program/code"

// An Ideal is a processor that is spared some waits. Each is spared those of the one before too, and
// on all of them every load hits the cache: samples tell of misses better than a model can.
type Ideal uint8

// The ideals.
const (
	AsStepped   Ideal = iota
	Foreseeing        // no branch is mispredicted
	Forwarding        // no load stalls on a store
	Independent       // no instruction waits for another
	idealCount  = iota
)

// The model is of no one processor, but of the wide out-of-order cores of recent years. Times are cycles.
const (
	width          = 5   // instructions started and finished in a cycle
	window         = 256 // instructions in flight
	refill         = 16  // from a mispredicted branch to the next instruction
	loadLatency    = 5
	forwardLatency = 4
	stallLatency   = 15
	// slack is how far ahead of a busy unit the instructions for others may be started.
	slack = 16
)

// A unit is a group of execution ports.
type unit uint8

const (
	integerUnit unit = iota
	multiplier
	divider
	vectorUnit
	adder
	floatMultiplier
	shuffler
	branchUnit
	loadUnit
	storeUnit
	unitCount
)

// A timing is an operation's latency, and how long it keeps its unit from the next.
type timing struct {
	unit          unit
	latency, busy float64
}

var timings = [code.OperationCount]timing{
	code.OpUnknown: {integerUnit, 1, 0.25}, code.OpInteger: {integerUnit, 1, 0.25}, code.OpSelect: {integerUnit, 1, 0.5},
	code.OpBitCount: {multiplier, 2, 0.5}, code.OpMultiply: {multiplier, 3, 0.7},
	code.OpDivide: {divider, 13, 6}, code.OpFloatDivide: {divider, 12, 4}, code.OpSquareRoot: {divider, 16, 6},
	code.OpVectorInteger: {vectorUnit, 1.5, 0.33}, code.OpVectorMultiply: {floatMultiplier, 4, 0.5},
	code.OpFloatAdd: {adder, 3, 0.5}, code.OpFloatMultiply: {floatMultiplier, 3.5, 0.5}, code.OpFMA: {floatMultiplier, 4, 0.5},
	code.OpConvert: {adder, 5, 0.7}, code.OpTransfer: {shuffler, 4, 1}, code.OpShuffle: {shuffler, 1.5, 0.5}, code.OpGather: {loadUnit, 20, 6},
	code.OpBranch: {branchUnit, 1, 0.5}, code.OpJump: {branchUnit, 1, 0.5}, code.OpCall: {branchUnit, 1, 1}, code.OpReturn: {branchUnit, 1, 1},
	code.OpAtomic: {storeUnit, 15, 15}, code.OpFence: {storeUnit, 20, 20}, code.OpString: {storeUnit, 30, 30},
	code.OpPrefetch: {loadUnit, 0, 0.4}, code.OpSystem: {integerUnit, 30, 30},
}

// A flight is one step's way through the model.
type flight struct {
	done, retired, latency float64
	// awaited is one more than the index of the step that it waited for last, or 0.
	awaited int32
	onChain bool
}

// simulate runs a burst on an ideal processor, and adds to each habit the cycles of its steps.
func simulate(steps []Step, ideal Ideal) {
	flights := make([]flight, len(steps)+1) // the first stands for all that came before the burst
	var writers [code.RegisterCount]int32
	var units [unitCount]float64
	var clock float64
	use := func(u unit, busy float64) float64 {
		units[u] = max(units[u], clock-slack) + busy
		return units[u] - busy
	}
	for i := range steps {
		step, f := &steps[i], &flights[i+1]
		effects := &step.habit.Effects
		clock = max(clock, flights[max(i+1-window, 0)].retired)
		ready := clock
		await := func(number int32, delay float64) {
			if at := flights[number].done + delay; at > ready && ideal < Independent {
				ready, f.awaited, f.latency = at, number, delay
			}
		}
		if effects.Loads {
			ready = max(ready+loadLatency, use(loadUnit, 0.4))
			for r := range effects.Address.All() {
				await(writers[r], loadLatency)
			}
			if step.stalled && ideal < Forwarding {
				await(step.source, stallLatency)
				ready = max(ready, flights[step.source].retired+stallLatency)
			} else if step.source > 0 {
				await(step.source, forwardLatency)
			}
		}
		for r := range effects.Reads.Without(effects.Advances).All() {
			await(writers[r], 0)
		}
		if effects.Stores {
			ready = max(ready, use(storeUnit, 0.6))
		}
		t := timings[effects.Operation]
		if t.busy > 0 {
			ready = max(ready, use(t.unit, t.busy))
		}
		f.done, f.latency = ready+t.latency, f.latency+t.latency
		if ideal == Independent {
			f.done = ready
		}
		f.retired = max(flights[i].retired+1.0/width, f.done)
		step.habit.Cycles[ideal] += f.retired - flights[i].retired
		for r := range effects.Writes.Without(effects.Advances).All() {
			writers[r] = int32(i + 1)
		}
		clock += 1.0 / width
		switch {
		case step.mispredicted && ideal < Foreseeing:
			clock = max(clock, f.done) + refill
		case i+1 < len(steps) && step.In != nil && steps[i+1].In != nil && steps[i+1].In.Address != step.In.Range().End():
			clock += 2.0 / width // the rest of a fetch is lost when control jumps
		}
	}
	if ideal == Forwarding {
		markChains(steps, flights)
	}
}

// markChains follows back what each step that held up the model had waited for.
func markChains(steps []Step, flights []flight) {
	for i := len(flights) - 1; i > 0; i-- {
		if flights[i].done < flights[i].retired {
			continue
		}
		for at := int32(i); at > 0 && !flights[at].onChain; at = flights[at].awaited {
			flights[at].onChain = true
			steps[at-1].habit.Chain += flights[at].latency
		}
	}
}
