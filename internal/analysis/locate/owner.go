package locate

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/symname"
	"github.com/whyopt/whyopt/remark"
)

// A tying is the work on one function.
type tying struct {
	*survey
	index    *Index
	function *code.Function
	root     *code.Instance
	// source is the base name of the file that was compiled.
	source string
	// producer compiled it, or is empty if not known.
	producer remark.Producer
	err      error

	// groups and symbols hold origins: symbols without the suffixes of clones.
	groups  map[string]*group
	symbols map[*code.Instance]string
	// inlinedBy has the record that says how an instance came to be, where there is one.
	inlinedBy map[*code.Instance]*claim
	// declared has the lines of functions' definitions, as the inliner's records give them.
	declared map[string]uint32

	shapes        []*loopShape
	loopLocations []remark.Location
	subjects      map[subjectKey][]*subject
}

// A group is the records that were made in one function.
type group struct {
	symbol    string
	claims    []*claim
	inlinings map[line][]*claim
}

// nameInstances finds the symbol of each inlined instance, and loads the records made in it.
func (t *tying) nameInstances() {
	t.symbols, t.inlinedBy, t.declared = map[*code.Instance]string{}, map[*code.Instance]*claim{}, map[string]uint32{}
	names := append([]string{t.function.Symbol}, t.function.Aliases...)
	// A constructor has two symbols, and only one of them has records.
	known := slices.IndexFunc(names, func(name string) bool {
		positions, _ := t.index.library.ofFunction(symname.Origin(name), names, t.source) // load meets the error too
		return len(positions) > 0
	})
	for in := range t.root.All() {
		symbol := names[max(known, 0)]
		if in != t.root {
			symbol = cmp.Or(t.calleeOf(in), in.Symbol, in.Name)
		}
		symbol = symname.Origin(symbol)
		t.symbols[in] = symbol
		if t.groups[symbol] == nil {
			t.groups[symbol] = t.load(symbol, names)
		}
	}
}

// calleeOf asks the inliner's records what was inlined at an instance's call site. Under
// -gline-tables-only nothing else tells the instantiations of a template apart.
func (t *tying) calleeOf(in *code.Instance) string {
	for caller := in.Parent; caller != nil; caller = caller.Parent {
		var found *claim
		for _, c := range t.groups[t.symbols[caller]].inlinings[lineOf(in.CallSite)] {
			callee, _ := c.Arg("Callee")
			if c.Location.Column != in.CallSite.Column || !mayBe(in, callee.Value) || !t.followsCallSites(c, in, caller) {
				continue
			}
			if found != nil && calleeIn(found) != callee.Value {
				return ""
			}
			found = c
		}
		if found != nil {
			t.inlinedBy[in] = found
			return calleeIn(found)
		}
	}
	return ""
}

func calleeIn(c *claim) string {
	callee, _ := c.Arg("Callee")
	return callee.Value
}

// mayBe reports whether an instance's names allow it to be of a symbol. A mangled name holds an
// ordinary identifier verbatim.
func mayBe(in *code.Instance, symbol string) bool {
	name, _, _ := strings.Cut(strings.TrimPrefix(in.Name, "~"), "<")
	if in.Symbol == symbol || name == symname.Origin(symbol) {
		return true
	}
	special := strings.HasPrefix(name, "operator") || strings.HasPrefix(name, "{") || strings.HasPrefix(name, "(") ||
		slices.Contains([]string{"allocator", "basic_string"}, name) // abbreviated
	return (strings.HasPrefix(symbol, "_Z") || strings.HasPrefix(symbol, "_R")) && (special || strings.Contains(symbol, name))
}

// followsCallSites checks the "at callsite f:2:3 @ g:5:1" of LLVM's inlining records, whose lines
// count from each function's first, against the calls that lead from caller to an instance.
func (t *tying) followsCallSites(c *claim, in, caller *code.Instance) bool {
	listed := false
	for _, arg := range c.Args {
		if arg.Key != "Line" && arg.Key != "Column" {
			continue
		}
		if listed = true; in == caller || in.Parent == nil {
			return false
		}
		number, _ := strconv.ParseUint(arg.Value, 10, 32)
		if arg.Key == "Column" {
			if uint32(number) != in.CallSite.Column {
				return false
			}
			in = in.Parent
		} else if first := cmp.Or(in.Parent.Declared.Line, t.declared[t.symbols[in.Parent]]); first != 0 && in.CallSite.Line != 0 && uint16(in.CallSite.Line-first) != uint16(number) {
			return false
		}
	}
	return !listed || in == caller
}

func (t *tying) load(symbol string, ownNames []string) *group {
	g := &group{symbol: symbol, inlinings: map[line][]*claim{}}
	for _, c := range t.read(t.index.library.ofFunction(symbol, ownNames, t.source)) {
		c.own = slices.Contains(ownNames, c.Function)
		if !c.own && (isLate(c) || c.Function != symbol) {
			continue // said of another clone, or of the callee's own body
		}
		g.claims = append(g.claims, c)
		if c.Anchor == catalog.AnchorInlined && c.Producer == remark.LLVM {
			g.inlinings[lineOf(c.Location)] = append(g.inlinings[lineOf(c.Location)], c)
			if offset, direct := directOffset(c); direct {
				t.declared[symbol] = c.Location.Line - offset
			}
		}
	}
	return g
}

// directOffset returns how far a call is below the first line of the record's function, if it is
// written in that function itself.
func directOffset(c *claim) (uint32, bool) {
	offset, levels := uint64(0), 0
	for _, arg := range c.Args {
		if arg.Key == "Line" {
			offset, _ = strconv.ParseUint(arg.Value, 10, 32)
			levels++
		}
	}
	return uint32(offset), levels == 1
}

// isLate reports whether a record's pass runs after all inlining and cloning.
func isLate(c *claim) bool {
	if c.Producer == remark.GCC {
		return !slices.Contains([]string{"einline", "inline", "cp", "fnsplit", "icf", "sra", "devirt"}, c.Pass)
	}
	return c.Stage == remark.StageCodegen || c.kind != nil && c.kind.Layer == catalog.LayerMachine || c.Anchor == catalog.AnchorFunction ||
		c.Family == "vectorize" || c.Name == "PartialUnrolled" ||
		slices.Contains([]string{"loop-vectorize", "slp-vectorizer", "loop-distribute", "transform-warning", "asm-printer", "regalloc", "annotation-remarks"}, c.Pass)
}

// ownerOf returns the instance of the record's own function that holds an instance. It returns nil
// if there is none, or the record's inline chain or its time rules the instance out.
func (t *tying) ownerOf(g *group, c *claim, in *code.Instance) *code.Instance {
	if c.Producer != remark.LLVM || len(c.InlinedAt) > 0 {
		for _, call := range c.InlinedAt {
			if in.Parent == nil || !call.IsZero() && !t.same(call, in.CallSite) {
				return nil
			}
			in = in.Parent
		}
		// Go speaks of each inlined copy anew.
		if g.symbol != "" && t.symbols[in] != g.symbol || in != t.root && (c.Producer == remark.Go || isLate(c)) {
			return nil
		}
		return in
	}
	var owner *code.Instance
	for ; in != nil; in = in.Parent {
		if t.symbols[in] == g.symbol || g.symbol == "" {
			owner = in
		}
	}
	// Passes that run both before and after inlining show which it was by their place in the file.
	if inlining := t.inlinedBy[owner]; inlining != nil && inlining.ID.Unit == c.ID.Unit && inlining.position < c.position {
		return nil
	}
	return owner
}
