package join

import (
	"slices"
	"sync"

	"github.com/whyopt/whyopt/internal/analysis/replay"
	"github.com/whyopt/whyopt/internal/profile"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/language/routine"
	"github.com/whyopt/whyopt/remark"
)

// NoFunction is the bucket for samples that are in a program, but in none of its functions.
const NoFunction = "[no symbol]"

// Heat holds a program's samples by the address at which an instruction starts.
type Heat struct {
	// Own counts the samples at an instruction.
	Own map[remark.Address]int64
	// Library counts, at a call, the samples in the libraries and the kernel beneath it. Go's standard
	// library and Rust's allocator are libraries too, although they are linked in.
	Library map[remark.Address]int64
	// Callee counts, at a call, the own samples of the program's function that it reached. Not
	// every profile tells.
	Callee map[remark.Address]int64
	// Callers holds the same samples by the function that has them.
	Callers map[*code.Function]map[remark.Address]int64
	// Misses counts those of each kind at an instruction, if the profile has counters.
	Misses map[profile.MissKind]map[remark.Address]int64
	// Behaviour is nil for a profile without bursts. The first call studies them.
	Behaviour func() *replay.Behaviour
	// Precise is the profile's. CyclesPerSample is a guess, and leaves out waiting unless IsTime.
	Precise, IsTime bool
	CyclesPerSample float64

	wayIn func(*code.Function) []*code.Instruction
	// entries splits Library by the frame that lies directly beneath the call, and symbolAt names one.
	entries  map[remark.Address]map[profile.Frame]int64
	symbolAt func(profile.Frame) string
}

// Entered returns the library function that has most of the samples beneath a call, or "". The code
// does not tell that for a call through a pointer, or to a function that ends with a jump.
func (heat *Heat) Entered(call *code.Instruction) string {
	samples := map[string]int64{}
	for frame, count := range heat.entries[call.Address] {
		samples[heat.symbolAt(frame)] += count
	}
	for symbol, count := range samples {
		if 2*count > heat.Library[call.Address] {
			return symbol
		}
	}
	return ""
}

// Held returns the samples for which an instruction held the processor up. An interrupt waits for the
// oldest instruction to finish, unless that repeats, and so names the one after it.
func (heat *Heat) Held(in *code.Instruction) int64 {
	own, next := heat.Own[in.Address], heat.Own[in.Range().End()]
	switch {
	case heat.Precise:
		return own
	case in.Flow == code.Call, in.Class.Has(code.StringOp):
		return own + next
	case in.Flow == code.Next:
		return next
	}
	return 0
}

// Distribute gives each program its Heat. It returns the samples whose instruction is in no
// program's own function, by the name of their module or bucket.
func Distribute(p *profile.Profile, programs []*Program, libraries *Libraries) (other map[string]int64, err error) {
	d := &distributor{profile: p, libraries: libraries, modules: map[int]placedModule{}}
	d.behaviour = sync.OnceValue(func() *replay.Behaviour { return d.replay(p) })
	for _, program := range programs {
		binary, err := profile.Identify(program.Binary.Path)
		if err != nil {
			return nil, err
		}
		modules, err := p.ModulesOf(binary)
		if err != nil {
			return nil, err
		}
		program.support = newSupport(program)
		placed := placedModule{program, binary}
		for _, module := range modules {
			d.modules[module] = placed
		}
		program.Heat = d.newHeat(p)
		program.Heat.wayIn = d.waysIn()
	}
	other = map[string]int64{}
	for _, sample := range p.Samples {
		switch leaf, ok := d.resolve(sample.Stack[0]); {
		case ok && leaf.bucket == "":
			d.own(leaf, sample)
		case ok:
			if !d.charge(sample) && d.isCollecting(sample) {
				leaf.bucket = GoCollector
			}
			other[leaf.bucket] += sample.Count
		case d.modules[sample.Stack[0].Module].program != nil:
			other[NoFunction] += sample.Count
		default:
			other[p.Modules[sample.Stack[0].Module].Name()] += sample.Count
			d.charge(sample)
		}
	}
	d.countMisses(p)
	return other, nil
}

type placedModule struct {
	program *Program
	layout  *profile.Binary
}

type distributor struct {
	profile   *profile.Profile
	libraries *Libraries
	modules   map[int]placedModule
	behaviour func() *replay.Behaviour
}

// A resolved frame is an instruction of a program.
type resolved struct {
	heat        *Heat
	function    *code.Function
	instruction *code.Instruction
	// bucket is empty in the program's own code.
	bucket string
}

func (d *distributor) resolve(frame profile.Frame) (resolved, bool) {
	module := d.modules[frame.Module]
	if module.program == nil {
		return resolved{}, false
	}
	address, ok := frame.Address(module.layout.Address)
	if !ok {
		return resolved{}, false
	}
	function := module.program.Binary.FunctionAt(remark.Address(address))
	if function == nil {
		return resolved{}, false
	}
	instruction := module.program.Binary.Disassemble(function).InstructionAt(remark.Address(address))
	return resolved{module.program.Heat, function, instruction, module.program.support.bucketOf(function)}, instruction != nil
}

// own counts a sample whose instruction is in a program's own code.
func (d *distributor) own(leaf resolved, sample profile.Sample) {
	if len(sample.Stack) > 1 {
		if caller, ok := d.resolve(sample.Stack[1]); ok && caller.instruction.IsCall() {
			if leaf.function.IsStub() { // the jump through the PLT is part of making the call
				leaf = caller
			} else {
				caller.heat.Callee[caller.instruction.Address] += sample.Count
				addTo(caller.heat.Callers, leaf.function.Whole(), caller.instruction.Address, sample.Count)
			}
		}
	}
	leaf.heat.Own[leaf.instruction.Address] += sample.Count
}

// charge lays a sample in a library at the door of the program's call that led there, and reports
// whether there is one.
func (d *distributor) charge(sample profile.Sample) bool {
	for beneath, frame := range sample.Stack[1:] {
		if d.profile.Modules[frame.Module].Path == profile.Skipped {
			break
		}
		if caller, ok := d.resolve(frame); ok && caller.bucket == "" {
			if caller.instruction.IsCall() {
				heat, at := caller.heat, caller.instruction.Address
				if heat.Library[at] += sample.Count; heat.entries[at] == nil {
					heat.entries[at] = map[profile.Frame]int64{}
				}
				heat.entries[at][sample.Stack[beneath]] += sample.Count
			}
			return caller.instruction.IsCall()
		}
	}
	return false
}

// symbolAt returns the name by which programs call the function at a frame, or "".
func (d *distributor) symbolAt(frame profile.Frame) string {
	if at, ok := d.resolve(frame); ok {
		return at.function.Whole().Symbol
	}
	function := d.libraries.FunctionAt(frame)
	if function == nil {
		return ""
	}
	// The C library has several names for most functions, of which the plainest is the documented one.
	return slices.MinFunc(append([]string{function.Symbol}, function.Aliases...), func(a, b string) int { return len(a) - len(b) })
}

func (d *distributor) isCollecting(sample profile.Sample) bool {
	return slices.ContainsFunc(sample.Stack, func(frame profile.Frame) bool {
		at, ok := d.resolve(frame)
		return ok && routine.JobOf(at.function.Symbol) == routine.Collect
	})
}
