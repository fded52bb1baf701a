//go:build llvm

package cause

import (
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/kinds/builder"
	"github.com/whyopt/whyopt/plugin/internal/llvm"
	"github.com/whyopt/whyopt/plugin/internal/llvm/analysis"
	"github.com/whyopt/whyopt/remark"
)

// A copier is a copy constructor or a copy assignment operator.
type copier struct {
	class   string
	assigns bool
	// at is the DILocation of a call to it.
	at llvm.Metadata
}

// noteCopiers notes the copy constructors before they are inlined, since line tables keep no symbols.
func (a *analyzer) noteCopiers() {
	for f := range a.module.Functions() {
		if c, ok := asCopier(f); ok && !f.Subprogram().IsNil() {
			a.copiers[f.Subprogram()] = c
		}
	}
}

func asCopier(f llvm.Function) (c copier, ok bool) {
	symbol := f.Name()
	c.assigns = strings.Contains(symbol, "aSERK")
	if !c.assigns && !strings.Contains(symbol, "C1ERK") && !strings.Contains(symbol, "C2ERK") {
		return c, false
	}
	// The name is CLASS::member(CLASS const&).
	name, ok := strings.CutSuffix(analysis.Demangle(f), " const&)")
	for open := strings.LastIndexByte(name, '('); ok && open >= 0; open = strings.LastIndexByte(name[:open], '(') {
		if class := name[open+1:]; strings.HasPrefix(name, class+"::") {
			c.class = shortName(class)
			return c, true
		}
	}
	return c, false
}

// copierOf returns the outermost copier that an instruction calls, or has been inlined from.
func (f *function) copierOf(v llvm.Value) (found copier) {
	location := v.Location()
	if v.Opcode().IsCall() && !v.Called().AsFunction().IsNil() {
		if c, ok := asCopier(v.Called().AsFunction()); ok {
			found, found.at = c, location.Node()
		}
	}
	for ; len(f.copiers) > 0 && !location.Node().IsNil(); location = location.InlinedAt().Location() {
		if c, ok := f.copiers[location.Subprogram()]; ok {
			// The copier's own body has no call site, and its callers are the ones to report.
			found, found.at = c, location.InlinedAt()
		}
	}
	return found
}

// constructedCopies returns the copies whose constructors still call out, allocate, move memory or
// count references.
func (f *function) constructedCopies(calls []llvm.Value) (costs []cost) {
	bySite := map[llvm.Metadata]int{}
	for _, call := range slices.Concat(calls, f.referenceCounts()) {
		c := f.copierOf(call)
		if c.at.IsNil() || call.Opcode().IsCall() && !f.doesCopyWork(call) {
			continue
		}
		if i, ok := bySite[c.at]; ok {
			costs[i].calls = append(costs[i].calls, call)
			continue
		}
		at := f.sources.at(c.at.Location())
		if !at.known() {
			continue
		}
		if isStandardLibrary(at.Place().File) {
			if record, ok := f.libraryCopy(c); ok {
				bySite[c.at] = len(costs)
				costs = append(costs, cost{record, []llvm.Value{call}})
			}
			continue
		}
		b := builder.AggregateCopy{Value: copied(at).value(), Means: "its copy constructor", Type: &c.class}
		if c.assigns {
			b.Means = "its copy assignment"
		} else {
			f.describeDestination(&b, c.at.Location())
		}
		bySite[c.at] = len(costs)
		costs = append(costs, cost{located(b, at), []llvm.Value{call}})
	}
	return costs
}

// libraryCopy tells of a copy in a function of the standard library that no user's code has inlined,
// if it is made for a parameter of the user's. The record is at that parameter.
func (f *function) libraryCopy(c copier) (remark.Record, bool) {
	b := builder.AggregateCopy{Means: "its copy constructor", Type: &c.class}
	if !c.assigns {
		f.describeCallback(&b, c.at.Location())
	}
	if b.Parameter == nil {
		return remark.Record{}, false
	}
	b.Value = *b.Parameter
	record := b.Record()
	record.Location = b.Parameter.Location
	return record, true
}

// referenceCounts returns the atomic updates of inlined copiers. With each come the stores of the other
// arms of its branch, since libstdc++ counts with a plain store while there is only one thread.
func (f *function) referenceCounts() (updates []llvm.Value) {
	if len(f.copiers) == 0 {
		return nil
	}
	for _, update := range f.analyses.AtomicUpdates() {
		site := f.copierOf(update).at
		if site.IsNil() {
			continue
		}
		updates = append(updates, update)
		for _, fork := range update.Block().Predecessors() {
			for _, arm := range fork.Successors() {
				for v := range arm.Instructions() {
					if v.Opcode() == llvm.OpStore && f.copierOf(v).at == site {
						updates = append(updates, v)
					}
				}
			}
		}
	}
	return updates
}

// doesCopyWork tells the calls that copy from those that clean up or throw.
func (f *function) doesCopyWork(call llvm.Value) bool {
	name := calleeName(call)
	if hasPrefix(name, "llvm.mem") {
		size, isConstant := call.Operand(2).AsInteger()
		return !isConstant || size >= leastCopyBytes
	}
	callee := call.Called().AsFunction()
	return callee.IsNil() || !callee.Has("noreturn") && !isRelease(name) && !hasPrefix(name, "__cxa_", "__clang_") &&
		!strings.HasSuffix(name, "D2Ev") && !strings.HasSuffix(name, "D1Ev")
}
