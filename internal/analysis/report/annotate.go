package report

import (
	"fmt"
	"slices"

	"github.com/whyopt/whyopt/internal/analysis/join"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/remark"
)

// Annotate returns the code of a function, given by its symbol, its readable name or the end of
// that, or an address within it. The function may be an inlined one. Of several, the hottest is taken.
func (s *Session) Annotate(function string) (*result.Annotation, error) {
	targets, err := s.findTargets(function)
	if err != nil {
		return nil, err
	}
	a, err := s.annotate(targets[0], AllRemarks)
	if err != nil {
		return nil, err
	}
	for _, other := range targets[1:] {
		a.Others = append(a.Others, other.Target)
	}
	a.Warnings = slices.Concat(s.warnings, s.unoptimized(), s.sourceWarnings(), ambiguity(function, targets))
	return a, nil
}

func (s *Session) annotate(t *target, remarks RemarkSet) (*result.Annotation, error) {
	outline, err := t.program.Outline(t.program.Binary.Disassemble(t.function))
	if err != nil {
		return nil, err
	}
	a := &annotator{
		Annotation: &result.Annotation{
			Schema: result.AnnotationSchema, Target: t.Target, Profiled: t.program.Heat != nil, Others: []result.Target{},
			Instructions: []result.AnnotatedInstruction{}, Blocks: []result.AnnotatedBlock{}, Loops: []result.AnnotatedLoop{},
			Frames: []result.InlineFrame{}, Lines: []result.SourceLine{}, Remarks: []result.AnnotatedRemark{},
		},
		session: s, target: t, outline: outline,
		frames: map[*code.Instance]int{}, lines: map[remark.Location]int{}, loops: map[*code.Loop]int{}, blocks: map[*code.Block]int{},
	}
	if a.Profiled {
		a.Share = float64(t.Samples) / float64(s.samples.Total)
	}
	a.addLoops()
	a.addInstructions()
	a.linkBlocks()
	return a.Annotation, a.addRemarks(remarks)
}

// ambiguity tells how to ask for the targets that were passed over.
func ambiguity(name string, targets []*target) []string {
	if len(targets) == 1 {
		return nil
	}
	var others []string
	for _, t := range targets[1:] {
		others = append(others, fmt.Sprintf("%s at %v", t.Display, t.Ranges[0].Start()))
	}
	which := "first"
	if targets[0].Samples > 0 {
		which = "hottest"
	}
	return []string{fmt.Sprintf("%d functions are or hold %s, and this is the %s; for another, give its address: %s", len(targets), name, which, some(others))}
}

// An annotator fills an Annotation. Its maps hold IDs.
type annotator struct {
	*result.Annotation
	session *Session
	target  *target
	outline *join.Outline
	frames  map[*code.Instance]int
	lines   map[remark.Location]int
	loops   map[*code.Loop]int
	blocks  map[*code.Block]int
}

func (a *annotator) samplesAt(address remark.Address) (all, library int64) {
	heat := a.target.program.Heat
	if heat == nil {
		return 0, 0
	}
	return heat.Own[address] + heat.Library[address], heat.Library[address]
}

func (a *annotator) samplesIn(ranges []remark.Range) (samples int64) {
	for _, r := range ranges {
		for _, in := range a.outline.Body.InstructionsIn(r) {
			at, _ := a.samplesAt(in.Address)
			samples += at
		}
	}
	return samples
}

// addLoops adds the loops that are written in the target.
func (a *annotator) addLoops() {
	body := a.outline.Body
	for i, loop := range body.Loops {
		frame := a.outline.LoopFrames[i]
		if !a.target.holds(frame.Instance) {
			continue
		}
		header := loop.Header.Range.Start()
		added := result.AnnotatedLoop{
			ID: len(a.Loops) + 1, Parent: a.loopID(loop.Parent), Depth: loop.Depth, Header: header,
			Location: a.session.sources.Locate(frame.Location), Frame: a.frameID(frame.Instance),
			Ranges: loop.Ranges, Samples: a.samplesIn(loop.Ranges), Remarks: []int{},
		}
		if len(loop.Children) == 0 {
			added.Role = a.outline.Roles[body.IndexAt(header)]
		}
		a.Loops, a.loops[loop] = append(a.Loops, added), added.ID
	}
}

// holds reports whether an instance is part of the target.
func (t *target) holds(in *code.Instance) bool {
	for in != nil && !slices.Contains(t.instances, in) {
		in = in.Parent
	}
	return in != nil || t.instances == nil
}

// loopID returns the innermost listed loop that is, or is around, a loop.
func (a *annotator) loopID(loop *code.Loop) int {
	for loop != nil && a.loops[loop] == 0 {
		loop = loop.Parent
	}
	return a.loops[loop]
}

func (a *annotator) frameID(in *code.Instance) int {
	if in != nil && a.frames[in] == 0 {
		frame := result.InlineFrame{Parent: a.frameID(in.Parent), Name: instanceName(in, a.target.function), CallSite: a.session.sources.Locate(in.CallSite)}
		frame.ID = len(a.Frames) + 1
		a.Frames, a.frames[in] = append(a.Frames, frame), frame.ID
	}
	return a.frames[in]
}

func (a *annotator) lineID(location remark.Location) int {
	if location.Column = 0; !location.IsZero() && a.lines[location] == 0 {
		found := a.session.sources.Locate(location)
		a.Lines = append(a.Lines, result.SourceLine{ID: len(a.Lines) + 1, Location: found, Text: a.session.sources.Excerpt(found)})
		a.lines[location] = len(a.Lines)
	}
	return a.lines[location]
}

// addInstructions adds the target's own instructions, and all those of its loops.
func (a *annotator) addInstructions() {
	body := a.outline.Body
	for _, block := range body.Blocks {
		first := body.IndexAt(block.Range.Start())
		for i := range block.Instructions {
			if in := &block.Instructions[i]; a.loopID(block.Loop) != 0 || code.Contains(a.Ranges, in.Address) {
				a.addInstruction(block, in, first+i)
			}
		}
	}
}

func (a *annotator) addInstruction(block *code.Block, in *code.Instruction, index int) {
	if a.blocks[block] == 0 {
		a.Blocks = append(a.Blocks, result.AnnotatedBlock{
			ID: len(a.Blocks) + 1, Range: in.Range(), Successors: []int{}, Loop: a.loopID(block.Loop),
			Cold: a.Profiled, Padding: block != a.outline.Body.Entry && block.IsPadding(),
		})
		a.blocks[block] = len(a.Blocks)
	}
	frame, listed := a.outline.Frames[index], &a.Blocks[len(a.Blocks)-1]
	added := result.AnnotatedInstruction{
		Address: in.Address, Size: int(in.Size), Text: in.Text(), Line: a.lineID(frame.Location), Column: frame.Location.Column,
		Frame: a.frameID(frame.Instance), Block: listed.ID, Loop: listed.Loop,
	}
	if !in.IsCall() {
		added.Target = in.Target
	}
	added.Samples, added.LibrarySamples = a.samplesAt(in.Address)
	if a.Profiled {
		added.Behaviour = a.target.program.Heat.Behaviour().Describe(in)
	}
	if added.Line != 0 {
		a.Lines[added.Line-1].Samples += added.Samples
	}
	listed.Range[1] = in.Range().End()
	listed.Samples += added.Samples
	listed.Cold = listed.Cold && added.Samples == 0
	for _, loop := range a.outline.Siblings[index] {
		if id := a.loops[loop]; id != 0 {
			added.Role = a.outline.Roles[index]
			listed.Cold = listed.Cold && a.Loops[id-1].Samples == 0
		}
	}
	a.Instructions = append(a.Instructions, added)
}

func (a *annotator) linkBlocks() {
	for block, id := range a.blocks {
		for _, next := range block.Successors {
			if to := a.blocks[next]; to != 0 && !slices.Contains(a.Blocks[id-1].Successors, to) {
				a.Blocks[id-1].Successors = append(a.Blocks[id-1].Successors, to)
			}
		}
	}
}
