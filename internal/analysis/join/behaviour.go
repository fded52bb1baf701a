package join

import (
	"github.com/whyopt/whyopt/internal/analysis/replay"
	"github.com/whyopt/whyopt/internal/profile"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/remark"
)

func (d *distributor) newHeat(p *profile.Profile) *Heat {
	heat := &Heat{
		Own: map[remark.Address]int64{}, Library: map[remark.Address]int64{}, Callee: map[remark.Address]int64{},
		Callers: map[*code.Function]map[remark.Address]int64{}, Misses: map[profile.MissKind]map[remark.Address]int64{},
		Behaviour: d.behaviour, Precise: p.Precise, entries: map[remark.Address]map[profile.Frame]int64{}, symbolAt: d.symbolAt,
	}
	heat.CyclesPerSample, heat.IsTime = p.CyclesPerSample()
	return heat
}

func addTo[K comparable](counts map[K]map[remark.Address]int64, key K, address remark.Address, count int64) {
	if counts[key] == nil {
		counts[key] = map[remark.Address]int64{}
	}
	counts[key][address] += count
}

func (d *distributor) countMisses(p *profile.Profile) {
	for _, misses := range p.Misses {
		for _, sample := range misses.Samples {
			if at, ok := d.resolve(sample.Stack[0]); ok {
				addTo(at.heat.Misses, misses.Kind, at.instruction.Address, sample.Count*max(misses.Period, 1))
			}
		}
	}
}

// replay finds the instruction of each step of the bursts, and studies them.
func (d *distributor) replay(p *profile.Profile) *replay.Behaviour {
	if len(p.Bursts) == 0 {
		return nil
	}
	known := map[profile.Frame]*code.Instruction{}
	bursts := make([]replay.Burst, len(p.Bursts))
	for i, burst := range p.Bursts {
		bursts[i] = replay.Burst{Process: burst.Process, Thread: burst.Thread, At: burst.At, Steps: make([]replay.Step, len(burst.Steps))}
		for j, step := range burst.Steps {
			in, ok := known[step.Frame]
			if !ok {
				at, _ := d.resolve(step.Frame)
				in, known[step.Frame] = at.instruction, at.instruction
			}
			bursts[i].Steps[j] = replay.Step{In: in, Data: step.Data, Value: step.Value}
		}
	}
	return replay.Replay(bursts, p.Caches)
}

// BodyOf returns the function that holds an instruction, or nil if that is another program's.
func (p *Program) BodyOf(in *code.Instruction) *code.Body {
	if function := p.Binary.FunctionAt(in.Address); function != nil {
		if body := p.Binary.Disassemble(function); body.InstructionAt(in.Address) == in {
			return body
		}
	}
	return nil
}
