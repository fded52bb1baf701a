//go:build llvm

package carry

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/format/section"
	"github.com/whyopt/whyopt/plugin/internal/llvm"
	"github.com/whyopt/whyopt/plugin/ledger"
	"github.com/whyopt/whyopt/remark"
)

// generation collects the tables of a module's functions, which wait for the id of its unit.
type generation struct {
	target   llvm.Target
	late     map[llvm.Function][]lateRecord
	marked   map[ledger.Ref]llvm.MachineIdentity // the subjects that builders named
	runs     []*run
	groups   uint32
	comments *comments
}

// A lateRecord was made during code generation, and is tied when its function's code is final.
type lateRecord struct {
	record       ledger.Ref
	anchor       catalog.Anchor
	block        llvm.Block
	line, column uint32
}

// A run is a function's code in one section.
type run struct {
	rows       section.CodeBuilder
	properties []remark.Field
	// On a virtual target, labels count the instructions of the function with this symbol.
	symbol string
	labels []uint32
}

func (g *generation) await(f llvm.Function, late lateRecord) { g.late[f] = append(g.late[f], late) }

func (u *Unit) beginCode() {
	u.endPass()
	u.takeDeletions()
	u.narrowFocus()
	// Dropping the other hooks lets go of what extensions kept for them.
	for i, h := range u.hooks {
		u.hooks[i] = Hooks{Finish: h.Finish, FunctionProperties: h.FunctionProperties}
	}
	u.releaseMemory()
	u.code = &generation{target: u.Session.Target(), late: map[llvm.Function][]lateRecord{}, marked: map[ledger.Ref]llvm.MachineIdentity{}}
	if u.code.target.TakesComments {
		u.code.comments = u.newComments()
	}
}

// Generated ties records to a function's final code.
func (u *Unit) Generated(machine *llvm.MachineFunction) {
	t := &tying{Unit: u, function: machine.Function(), instructions: machine.Instructions(), subjects: machine.Subjects()}
	if len(t.instructions) == 0 {
		return
	}
	u.own(t.function.Name())
	t.tieSubjects()
	t.tieInstances()
	t.tieLoops()
	t.tieLate()
	t.add(copyOf{spans: []span{{0, len(t.instructions)}}}, u.books.Entries(u.functions[t.function.Name()]))
	delete(u.code.late, t.function)

	var properties []remark.Field
	for _, h := range u.hooks {
		if h.FunctionProperties != nil {
			properties = append(properties, h.FunctionProperties(t.function)...)
		}
	}
	t.plan(properties)
}

func (u *Unit) endCode() {
	chunks, id := u.finish()
	if u.code.target.Virtual {
		for _, r := range u.code.runs {
			chunks = r.rows.AppendCounted(chunks, id, r.properties, r.symbol, r.labels)
		}
		u.writeSideFile(append(u.earlierChunks(), chunks...))
		return
	}
	u.Session.EmitChunks(u.earlierChunks())
	u.Session.EmitChunks(chunks)
	for plan, r := range u.code.runs {
		u.Session.EmitCode(plan, section.CodeFrame, r.rows.Head(id, r.properties))
	}
}

// writeSideFile writes beside the output, or else where the compiler would put one.
func (u *Unit) writeSideFile(chunks []byte) {
	output := u.code.target.Output
	if i := slices.Index(os.Args, "-o"); output == "" && i >= 0 && i+1 < len(os.Args) {
		output = os.Args[i+1] // clang does not tell LLVM
	}
	if output == "" || output == "-" || strings.HasPrefix(output, "/dev/") {
		output = filepath.Base(cmp.Or(u.Session.Module.Identifier(), "module"))
	}
	path := cmp.Or(u.plugin.sideFile, output+section.SideFileSuffix)
	if err := os.WriteFile(path, chunks, 0o666); err != nil {
		warn("the remarks of %s are not written: %v", u.module.Source, err)
	}
}
