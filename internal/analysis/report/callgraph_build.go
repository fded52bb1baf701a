package report

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/analysis/join"
	"github.com/whyopt/whyopt/internal/analysis/locate"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/symname"
	"github.com/whyopt/whyopt/remark"
)

// A call graph grows to this many functions, and takes as hot what has this share of all samples.
const (
	maxCallers = 40
	hotShare   = 0.01
)

// CallGraph returns a function's callers and callees. For "" it returns the hot functions with
// their callers, or without a profile, what main leads to.
func (s *Session) CallGraph(function string) (*result.CallGraph, error) {
	if len(s.programs) == 0 {
		return nil, errNoBinary
	}
	g := &callGrapher{
		CallGraph: &result.CallGraph{Schema: result.CallGraphSchema, Nodes: []result.CallNode{}, Edges: []result.CallEdge{}},
		session:   s, program: s.programs[0], nodes: map[nodeKey]int{}, edges: map[[2]int]int{},
	}
	if g.program.Heat != nil {
		g.TotalSamples = s.samples.Total
	}
	if err := g.choose(function); err != nil {
		return nil, err
	}
	for _, f := range g.functions {
		if err := g.addCalls(f); err != nil {
			return nil, err
		}
	}
	g.Warnings = slices.Concat(s.warnings, g.Warnings)
	return g.CallGraph, nil
}

type callGrapher struct {
	*result.CallGraph
	session *Session
	program *join.Program
	// functions are those whose calls are read. Of focus, if there is one, all calls are drawn.
	functions []*code.Function
	focus     *code.Function
	nodes     map[nodeKey]int
	edges     map[[2]int]int
}

type nodeKey struct {
	function *code.Function
	// host is the node that an inlined one is in.
	host int
	name string
}

func (g *callGrapher) isHot(samples int64) bool {
	return samples > 0 && float64(samples) >= hotShare*float64(g.TotalSamples)
}

func (g *callGrapher) include(f *code.Function) {
	if f != nil && !f.IsStub() && len(g.functions) < maxCallers && !slices.Contains(g.functions, f.Whole()) {
		g.functions = append(g.functions, f.Whole())
	}
}

// choose picks the functions.
func (g *callGrapher) choose(name string) error {
	switch binary := g.program.Binary; {
	case name != "":
		targets, err := g.session.findTargets(name)
		if err != nil {
			return err
		}
		g.program, g.focus, g.Warnings = targets[0].program, targets[0].function, ambiguity(name, targets)
		g.functions = []*code.Function{g.focus}
		return g.includeCallers(g.focus)
	case g.program.Heat != nil:
		var hot []*target
		for _, f := range sampledFunctions(g.program) {
			hot = append(hot, newTarget(g.program, f, f.Ranges()))
		}
		slices.SortStableFunc(hot, func(a, b *target) int { return cmp.Compare(b.Samples, a.Samples) })
		for i, t := range hot {
			if i == 0 || g.isHot(t.Samples) {
				g.include(t.function)
			}
		}
		for i := 0; i < len(g.functions); i++ {
			if err := g.includeCallers(g.functions[i]); err != nil {
				return err
			}
		}
		g.dropUnreached()
	default:
		for _, main := range binary.Find("main") {
			g.include(main)
		}
		if len(g.functions) == 0 {
			return errors.New("there is no main to start from: name a function, or give a profile")
		}
		for i := 0; i < len(g.functions); i++ {
			for _, in := range binary.Disassemble(g.functions[i]).Instructions {
				if callee := g.calleeOf(&in); callee != nil && binary.UnitAt(callee.Range.Start()) != nil {
					g.include(callee)
				}
			}
		}
	}
	return nil
}

// dropUnreached drops the callers to which neither main nor sampled code leads.
func (g *callGrapher) dropUnreached() {
	sampled := sampledFunctions(g.program)
	reached := slices.DeleteFunc(slices.Clone(g.functions), func(f *code.Function) bool {
		return !slices.Contains(sampled, f) && symname.NewQuery("main").Match(f.Symbol) == symname.NoMatch
	})
	for i := 0; i < len(reached); i++ {
		for _, in := range g.program.Binary.Disassemble(reached[i]).Instructions {
			if callee := g.calleeOf(&in); slices.Contains(g.functions, callee) && !slices.Contains(reached, callee) {
				reached = append(reached, callee)
			}
		}
	}
	g.functions = reached
}

// includeCallers adds the callers that the profile saw, or if it saw none, those that the inliner did.
func (g *callGrapher) includeCallers(callee *code.Function) error {
	binary, seen := g.program.Binary, false
	if heat := g.program.Heat; heat != nil {
		for _, address := range slices.Sorted(maps.Keys(heat.Callee)) {
			if caller := binary.FunctionAt(address); g.calleeOf(binary.Disassemble(caller).InstructionAt(address)) == callee {
				seen = true
				g.include(caller)
			}
		}
	}
	if seen && callee != g.focus {
		return nil
	}
	records, err := g.program.Records.AboutCallee(symname.Origin(callee.Symbol))
	for _, record := range records {
		for _, c := range record.Copies {
			if len(c.Ranges) > 0 && record.Outcome != remark.Passed && locate.IsFinal(record, &c) {
				g.include(binary.FunctionAt(c.Ranges[0].Start()))
			}
		}
	}
	return err
}

// calleeOf returns the function of this binary that an instruction calls, or nil.
func (g *callGrapher) calleeOf(in *code.Instruction) *code.Function {
	if in.Callee == "" {
		return nil
	}
	if f := g.program.Binary.FunctionAt(in.Target); f != nil && !f.IsStub() {
		return f.Whole()
	}
	if defined := g.program.Binary.Lookup(in.Callee); len(defined) == 1 {
		return defined[0]
	}
	return nil
}

func (g *callGrapher) node(key nodeKey, fresh result.CallNode) *result.CallNode {
	if g.nodes[key] == 0 {
		fresh.ID = len(g.Nodes) + 1
		g.Nodes, g.nodes[key] = append(g.Nodes, fresh), fresh.ID
	}
	return &g.Nodes[g.nodes[key]-1]
}

func (g *callGrapher) functionNode(f *code.Function) int {
	key := nodeKey{function: f}
	if g.nodes[key] == 0 {
		g.node(key, result.CallNode{Display: symname.Short(f.Symbol), Function: f.Symbol, Samples: newTarget(g.program, f, f.Ranges()).Samples})
	}
	return g.nodes[key]
}

// A call is one site, inlined or not.
type call struct {
	site    remark.Location
	samples int64
	// One of these is set.
	inlined     *code.Instance
	instruction *code.Instruction
}

// addCalls draws a function's calls that are hot, or that lead to another of the chosen.
func (g *callGrapher) addCalls(f *code.Function) error {
	body := g.program.Binary.Disassemble(f)
	decisions, err := g.decisionsIn(body)
	if err != nil {
		return err
	}
	heat := cmp.Or(g.program.Heat, &join.Heat{})
	root := g.program.Binary.InstanceOf(f)
	drawn := map[*code.Instance]int{root: g.functionNode(f)}
	drawsAll := f == g.focus || g.focus == nil && g.program.Heat == nil
	for in := range root.All() {
		if in == root || len(in.Ranges) == 0 || drawn[in.Parent] == 0 {
			continue
		}
		samples := newTarget(g.program, f, in.Ranges).Samples
		if !(g.isHot(samples) && (g.focus == nil || f == g.focus) || drawsAll && in.Parent == root) {
			g.OmittedCalls++
			continue
		}
		name := instanceName(in, f)
		node := g.node(nodeKey{host: drawn[in.Parent], name: name}, result.CallNode{Display: name, Inlined: true})
		node.Samples += samples
		drawn[in] = node.ID
		g.addEdge(drawn[in.Parent], node.ID, call{site: in.CallSite, samples: samples, inlined: in}, decisions)
	}
	for i := range body.Instructions {
		in := &body.Instructions[i]
		if !in.IsCall() {
			continue
		}
		callee, samples := g.calleeOf(in), heat.Callee[in.Address]+heat.Library[in.Address]
		if !(drawsAll || g.focus != nil && callee == g.focus || g.focus == nil && (g.isHot(samples) || slices.Contains(g.functions, callee))) {
			g.OmittedCalls++
			continue
		}
		place := g.program.Binary.PlaceOf(in.Address)
		host := place.Instance
		for host.Parent != nil && drawn[host] == 0 {
			host = host.Parent
		}
		g.addEdge(cmp.Or(drawn[host], drawn[root]), g.calleeNode(in, callee, heat), call{site: place.Location, samples: samples, instruction: in}, decisions)
	}
	return nil
}

func (g *callGrapher) calleeNode(in *code.Instruction, callee *code.Function, heat *join.Heat) int {
	if callee != nil {
		return g.functionNode(callee)
	}
	node := g.node(nodeKey{name: in.Callee}, result.CallNode{Display: cmp.Or(symname.Short(in.Callee), "(through a pointer)"), Function: in.Callee})
	node.Samples += heat.Library[in.Address]
	return node.ID
}

// An inlinerCopy is one standing copy of an inliner's record.
type inlinerCopy struct {
	record  *remark.Record
	ranges  []remark.Range
	inlined bool
}

func (g *callGrapher) decisionsIn(body *code.Body) (decisions []inlinerCopy, _ error) {
	records, err := g.program.Records.InFunction(body)
	for _, record := range records {
		kind := g.program.Catalog.KindOf(record)
		if kind == nil || kind.Family != "inline" {
			continue
		}
		for _, c := range record.Copies {
			if locate.IsFinal(record, &c) {
				decisions = append(decisions, inlinerCopy{record, c.Ranges, kind.Anchor == catalog.AnchorInlined})
			}
		}
	}
	return decisions, err
}

func (v *inlinerCopy) isAbout(c call) bool {
	if c.inlined == nil {
		return !v.inlined && code.Contains(v.ranges, c.instruction.Address)
	}
	at := v.record.Location
	return v.inlined && at.Line == c.site.Line && (at.Column == c.site.Column || c.site.Column == 0) &&
		slices.ContainsFunc(v.ranges, func(r remark.Range) bool { return code.Contains(c.inlined.Ranges, r.Start()) })
}

func (g *callGrapher) addEdge(caller, callee int, c call, decisions []inlinerCopy) {
	key := [2]int{caller, callee}
	if g.edges[key] == 0 {
		g.Edges = append(g.Edges, result.CallEdge{Caller: caller, Callee: callee, Inlined: c.inlined != nil, Sites: []remark.Location{}, Decisions: []result.Decision{}})
		g.edges[key] = len(g.Edges)
	}
	edge := &g.Edges[g.edges[key]-1]
	edge.Samples += c.samples
	if site := g.session.sources.Locate(c.site); !site.IsZero() && !slices.Contains(edge.Sites, site) {
		edge.Sites = append(edge.Sites, site)
	}
	for i := range decisions {
		if !decisions[i].isAbout(c) {
			continue
		}
		said, _ := g.session.describeRecord(decisions[i].record)
		if !slices.ContainsFunc(edge.Decisions, func(d result.Decision) bool { return d.Message == said.Message }) {
			edge.Decisions = append(edge.Decisions, result.Decision{Record: said.Record, Kind: said.Kind, Outcome: said.Outcome, Message: said.Message})
		}
	}
}
