//go:build llvm

package cause

import (
	"path"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/kinds/builder"
	"github.com/whyopt/whyopt/plugin/internal/llvm"
)

// growers are the functions by which the standard containers get more memory, when not inlined.
var growers = []string{
	"_M_realloc_insert", "_M_realloc_append", "_M_create", "_M_mutate", "__push_back_slow_path", "__emplace_back_slow_path", "__grow_by",
}

func isRelease(callee string) bool {
	return callee == "free" || hasPrefix(callee, "_ZdlPv", "_ZdaPv", "__rust_dealloc")
}

func (f *function) allocates(call llvm.Value) bool {
	name := calleeName(call)
	if hasPrefix(name, "_ZNSt") {
		return slices.ContainsFunc(growers, func(grower string) bool { return strings.Contains(name, grower) })
	}
	return name != "" && f.analyses.Call(call).Allocates
}

// allocations returns the calls to an allocator that are left in loops, less those that make a copy.
func (f *function) allocations(calls []llvm.Value, copies []cost) (costs []cost) {
	for _, call := range calls {
		if !f.allocates(call) || slices.ContainsFunc(copies, func(c cost) bool { return slices.Contains(c.calls, call) }) {
			continue
		}
		l, inLoop := f.analyses.LoopAround(call.Block())
		at := f.sources.of(call)
		if !inLoop || !at.known() || isStandardLibrary(at.Place().File) {
			continue
		}
		b := builder.AllocationInLoop{Site: at.call().value(), Allocator: f.callee(call.Called().AsFunction()).Name, When: "in some iterations"}
		if !l.Latch.IsNil() && f.analyses.Dominates(call.Block(), l.Latch) {
			b.When = "in every iteration"
		}
		if hasPrefix(calleeName(call), "malloc", "_Znwm", "_Znam") {
			if size, ok := call.Operand(0).AsInteger(); ok {
				b.Bytes = new(uint64(size))
			}
		}
		if release := releaseOf(call, l.Blocks()); !release.IsNil() {
			freed := f.sources.of(release)
			if b.Release = freed.call().optional(); freed.viaLibrary {
				b.Release.Name = "its destructor"
			}
		}
		if f.makesTemporaryString(call, calls) {
			b.When, b.Release = "for a temporary string", nil
		}
		// Unrolling repeats a call, and a container may allocate in several ways at one site.
		record := located(b, at)
		same := slices.IndexFunc(costs, func(c cost) bool {
			return c.record.Location == record.Location && slices.Equal(c.record.InlinedAt, record.InlinedAt)
		})
		if same >= 0 {
			costs[same].calls = append(costs[same].calls, call)
		} else {
			costs = append(costs, cost{record, []llvm.Value{call}})
		}
	}
	return costs
}

// releaseOf returns the call that frees an allocation in the iteration that made it, or null.
func releaseOf(allocation llvm.Value, blocks []llvm.Block) llvm.Value {
	for copies, i := []llvm.Value{allocation}, 0; i < len(copies); i++ {
		for user := range copies[i].Users() {
			switch op := user.Opcode(); {
			case !slices.Contains(blocks, user.Block()):
			case op.IsCall() && isRelease(calleeName(user)):
				return user
			case op == llvm.OpPhi && user.Block() != blocks[0] && !slices.Contains(copies, user):
				copies = append(copies, user)
			}
		}
	}
	return llvm.Value{}
}

// makesTemporaryString reports whether an allocation is a string's, for an argument that the same
// statement then destroys. A string that grows frees its old text at the place of the allocation.
func (f *function) makesTemporaryString(allocation llvm.Value, calls []llvm.Value) bool {
	isString := func(v llvm.Value) bool {
		for at := v.Location(); !at.Node().IsNil(); at = at.InlinedAt().Location() {
			if hasPrefix(path.Base(at.Place().File), "basic_string.") {
				return true
			}
		}
		return false
	}
	at := f.sources.of(allocation)
	if !isString(allocation) {
		return false
	}
	call, _, err := at.file().Argument(at.pos())
	statement, _ := at.file().Statement(at.pos())
	return err == nil && statement.Contains(call.Span) && slices.ContainsFunc(calls, func(release llvm.Value) bool {
		if !isRelease(calleeName(release)) || !isString(release) {
			return false
		}
		freed := f.sources.of(release)
		own, _ := freed.file().Statement(freed.pos())
		return freed.Place() != at.Place() && freed.InlinedAt() == at.InlinedAt() && own == statement
	})
}
