package terminal

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/remark"
)

// What a short annotation shows.
const (
	// longFunction is the number of instructions beyond which cold code is folded.
	longFunction = 300
	// shortRemarks is the most lines of remarks at one place, and shortCodeless of those without code.
	shortRemarks  = 8
	shortCodeless = 12
	// maxRails is the deepest nesting of loops that is drawn.
	maxRails = 8
)

// Annotation writes a function's instructions between its source lines and its remarks. Unless
// full, it leaves out overturned remarks and the cold code of a long function, and says so.
func Annotation(w io.Writer, style Style, a *result.Annotation, full bool) error {
	p := &annotationPage{page: page{Style: style}, Annotation: a, full: full, said: map[int]bool{}, entered: map[int]bool{}}
	if n := len(a.Instructions); n > 0 {
		p.addressWidth = len(a.Instructions[n-1].Address.String())
	}
	p.heading()
	p.remarks(0, p.about(result.SubjectFunction), shortRemarks)
	p.WriteByte('\n')
	p.code()
	codeless := p.about(result.SubjectNone)
	if p.full && len(codeless) > 0 || slices.ContainsFunc(codeless, func(id int) bool { return p.Remarks[id-1].Stands() }) {
		p.WriteByte('\n')
		p.line(bold, "about code that is gone, or was not found:")
	}
	p.remarks(0, codeless, shortCodeless)
	p.footer()
	return p.flush(w)
}

type annotationPage struct {
	page
	*result.Annotation
	full         bool
	addressWidth int
	// said and entered hold the IDs of the remarks and loops that have had their turn.
	said, entered map[int]bool
	// previous is the last instruction that was written, and quoted the lines since its block began.
	previous result.AnnotatedInstruction
	quoted   map[[2]int]bool
	// These count the remarks that were left out.
	overturned, traces, cut int
}

func (p *annotationPage) heading() {
	if p.Inlined != "" {
		p.put(bold, p.Inlined)
		p.put(plain, ", inlined in ")
	}
	p.put(bold, p.Display)
	if p.Profiled {
		p.put(red, fmt.Sprintf("  %.1f%%", 100*p.Share))
		p.put(plain, " of all samples ("+thousands(p.Samples)+") |")
	}
	p.line(plain, " "+counted(len(p.Instructions), "instruction")+", "+counted(len(p.Loops), "loop")+", "+counted(len(p.Remarks), "remark"))
}

func (p *annotationPage) about(subject result.Subject) (ids []int) {
	for _, r := range p.Remarks {
		if r.Subject == subject {
			ids = append(ids, r.ID)
		}
	}
	return ids
}

func (p *annotationPage) code() {
	folds := !p.full && p.Samples > 0 && len(p.Instructions) > longFunction
	var cold int
	unfold := func() {
		if cold > 0 {
			p.margin(0, 0)
			p.line(dim, "... "+counted(cold, "cold instruction"))
			cold, p.previous = 0, result.AnnotatedInstruction{}
		}
	}
	for i := range p.Blocks {
		block := &p.Blocks[i]
		instructions := p.InstructionsOf(block)
		if folds && block.Cold {
			cold += len(instructions)
			continue
		}
		unfold()
		p.enter(block.Loop)
		p.quoted = map[[2]int]bool{}
		for _, in := range instructions {
			p.instruction(in)
		}
	}
	unfold()
}

// margin starts a line with its share of the function's samples, and a rail for each loop around it.
func (p *annotationPage) margin(samples int64, loop int) {
	switch share := float64(samples) / float64(max(p.Samples, 1)); {
	case !p.Profiled:
	case samples == 0:
		p.WriteString("       ")
	case share >= 0.05:
		p.put(red, fmt.Sprintf("%5.1f%% ", 100*share))
	default:
		p.put(plain, fmt.Sprintf("%5.1f%% ", 100*share))
	}
	rails := 0
	for ; loop != 0; loop = p.Loops[loop-1].Parent {
		rails++
	}
	p.put(dim, strings.Repeat("│ ", min(rails, maxRails)))
}

// enter heads a loop, and those around it, where its first instruction is about to be written.
func (p *annotationPage) enter(id int) {
	if id == 0 || p.entered[id] {
		return
	}
	loop := &p.Loops[id-1]
	p.enter(loop.Parent)
	p.entered[id] = true
	p.margin(0, loop.Parent)
	p.put(dim, "┌ ")
	p.put(bold, strings.TrimSpace(string(loop.Role)+" loop"))
	if p.Profiled {
		p.put(red, "  "+percent(float64(loop.Samples)/float64(max(p.Samples, 1))))
	}
	p.line(cyan, strings.TrimRight("  "+p.place(loop.Location)+p.chain(loop.Frame), " "))
	p.remarks(id, loop.Remarks, 2*shortRemarks)
}

// chain tells where a frame was inlined. A long chain keeps its first sites and its last.
func (p *annotationPage) chain(frame int) string {
	var sites []string
	for _, site := range p.InlinedAt(frame) {
		sites = append(sites, cmp.Or(p.place(site), "?"))
	}
	if len(sites) == 0 {
		return ""
	}
	if last := len(sites) - 1; !p.full && last >= shortChain {
		sites = append(sites[:1], fmt.Sprintf("%d more", last-1), sites[last])
	}
	return " in " + p.Frames[frame-1].Name + ", inlined at " + strings.Join(sites, " < ")
}

func (p *annotationPage) instruction(in result.AnnotatedInstruction) {
	if in.Role == remark.RoleChecks && p.previous.Role != in.Role {
		p.margin(0, in.Loop)
		p.line(bold, "run-time checks")
	}
	if in.Line != 0 && (in.Line != p.previous.Line || in.Frame != p.previous.Frame || in.Loop != p.previous.Loop) {
		p.source(in)
	}
	p.margin(in.Samples, in.Loop)
	p.put(dim, fmt.Sprintf("    %*v  ", p.addressWidth, in.Address))
	p.put(plain, in.Text)
	if in.Behaviour != "" {
		p.put(cyan, "  ["+in.Behaviour+"]")
	}
	if in.LibrarySamples > 0 {
		p.put(dim, "  ("+counted(in.LibrarySamples, "sample")+" in the callee)")
	}
	p.WriteByte('\n')
	p.remarks(in.Loop, in.Remarks, shortRemarks)
	p.previous = in
}

// source names the line that the next instructions come from, and quotes it once in each block.
func (p *annotationPage) source(in result.AnnotatedInstruction) {
	line := &p.Lines[in.Line-1]
	p.margin(0, in.Loop)
	p.put(cyan, p.place(line.Location))
	if key := [2]int{in.Line, in.Frame}; !p.quoted[key] {
		p.quoted[key] = true
		text := []rune(strings.TrimSpace(line.Text))
		if len(text) > excerptWidth && !p.full {
			text = append(text[:excerptWidth], '…')
		}
		if len(text) > 0 {
			p.put(bold, "  "+string(text))
		}
		if in.Frame != p.previous.Frame {
			if chain := p.chain(in.Frame); chain != "" {
				p.put(dim, " "+chain)
			}
		}
	}
	p.WriteByte('\n')
}

var outcomeInks = map[remark.Outcome]ink{remark.Passed: green, remark.Missed: yellow, remark.Failed: red}

// remarks writes those that have not been written yet. Repeats share a line.
func (p *annotationPage) remarks(loop int, ids []int, limit int) {
	type statement struct {
		outcome       remark.Outcome
		rank          int
		message, tail string
	}
	var order []statement
	counts := map[statement]int{}
	for _, id := range ids {
		r := &p.Remarks[id-1]
		if p.said[id] {
			continue
		}
		p.said[id] = true
		switch {
		case !p.full && r.Weight == result.WeightTrace:
			p.traces++
		case !p.full && !r.SupersededBy.IsZero():
			p.overturned++
		default:
			s := statement{r.Outcome, r.Weight.Rank(), r.Message, p.provenance(r)}
			if counts[s]++; counts[s] == 1 {
				order = append(order, s)
			}
		}
	}
	if len(order) > limit && !p.full {
		slices.SortStableFunc(order, func(a, b statement) int { return cmp.Compare(b.rank, a.rank) })
	}
	for i, s := range order {
		if i >= limit && !p.full {
			p.cut += counts[s]
			continue
		}
		p.margin(0, loop)
		p.put(outcomeInks[s.outcome], fmt.Sprintf("    %s: %s", s.outcome, s.message))
		if counts[s] > 1 {
			p.put(plain, fmt.Sprintf(" (x%d)", counts[s]))
		}
		p.line(dim, "  ["+s.tail+"]")
	}
}

// provenance gives a remark's kind, and what is unusual about its tie to the code.
func (p *annotationPage) provenance(r *result.AnnotatedRemark) string {
	facts := []string{r.Kind}
	if r.Subject == result.SubjectNone && !r.Location.IsZero() {
		facts = append(facts, p.place(r.Location))
	}
	if r.Tie == remark.TieLocated {
		facts = append(facts, string(r.Tie))
	}
	if r.Fate != remark.FateKept && r.Fate != remark.FateTransformed {
		facts = append(facts, string(r.Fate))
	}
	if r.Subject == result.SubjectInstruction && len(r.Ranges) > 1 {
		facts = append(facts, counted(len(r.Ranges), "place"))
	}
	if !r.SupersededBy.IsZero() {
		facts = append(facts, "overturned")
	}
	return strings.Join(facts, ", ")
}

func (p *annotationPage) footer() {
	var rest []string
	if cold := len(p.Remarks) - len(p.said); cold > 0 {
		rest = append(rest, counted(cold, "remark")+" on cold code")
	}
	if p.overturned > 0 {
		rest = append(rest, counted(p.overturned, "overturned remark"))
	}
	if p.traces > 0 {
		rest = append(rest, counted(p.traces, "line")+" of the compiler's trace")
	}
	if p.cut > 0 {
		rest = append(rest, counted(p.cut, "more remark"))
	}
	if len(rest) > 0 {
		p.WriteByte('\n')
		p.line(dim, "not shown: "+strings.Join(rest, ", ")+"; --full shows all")
	}
}
