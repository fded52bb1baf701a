//go:build llvm

// Package carry hears a module's remarks, keeps each with its instruction, loop or inlined call while
// LLVM transforms the code, and writes them out with the IR or with the machine code.
package carry

import (
	"fmt"
	"os"
	"sync"

	"github.com/whyopt/whyopt/plugin/filter"
	"github.com/whyopt/whyopt/plugin/internal/llvm"
	"github.com/whyopt/whyopt/remark"
)

// Hooks are the moments at which an extension takes part. Each may be nil. Analyses are the
// pipeline's function analyses.
type Hooks struct {
	// Start sees a front end's IR, before any optimization.
	Start                             func()
	BeforeVectorizer, AfterVectorizer func(llvm.Function, llvm.Analyses)
	// Heard sees each remark of another pass just before it is recorded. Its strings end with the call.
	// It does not see those of code generation.
	Heard        func(*remark.Record, *llvm.Remark)
	OptimizerEnd func(llvm.Function, llvm.Analyses)
	// Finish is the last chance to set a property.
	Finish func()
	// FunctionProperties are stored with a function's machine code.
	FunctionProperties func(llvm.Function) []remark.Field
}

// An Extension returns its hooks for one module.
type Extension func(*Unit) Hooks

// A Pass is one that opt can run by name. Its unit is nil if attachment is switched off.
type Pass func(u *Unit, m llvm.Module, moduleAnalyses llvm.Analyses) (changed bool)

// A Plugin gives each module a Unit.
type Plugin struct {
	filter     filter.Filter
	functions  filter.Functions
	sideFile   string
	extensions []Extension
	passes     map[string]Pass

	mutex sync.Mutex
	units map[llvm.Module]*Unit
}

// New returns the plugin with the settings of an environment.
func New(getenv func(string) string, extensions []Extension, passes map[string]Pass) *Plugin {
	chosen, err := filter.Parse(getenv(filter.Variable))
	if err != nil {
		warn("%v; all remarks are attached", err)
	}
	functions, err := filter.ReadFunctions(getenv(filter.FunctionsVariable))
	if err != nil {
		warn("%v; all functions are recorded", err)
	}
	return &Plugin{filter: chosen, functions: functions, sideFile: getenv("WHYOPT_SIDE_FILE"), extensions: extensions, passes: passes, units: map[llvm.Module]*Unit{}}
}

func warn(format string, args ...any) { fmt.Fprintf(os.Stderr, "whyopt: "+format+"\n", args...) }

// Enabled reports whether attachment is switched on.
func (p *Plugin) Enabled() bool { return !p.filter.Off }

// Open starts to follow a module.
func (p *Plugin) Open(session *llvm.Session) llvm.Observer {
	u := newUnit(p, session)
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.units[session.Module] = u
	return u
}

// Close lets go of the module.
func (u *Unit) Close() {
	u.plugin.mutex.Lock()
	defer u.plugin.mutex.Unlock()
	delete(u.plugin.units, u.Session.Module)
}

// Pass returns the pass with a name, or nil.
func (p *Plugin) Pass(name string) llvm.ModulePass {
	pass := p.passes[name]
	if pass == nil {
		return nil
	}
	return func(m llvm.Module, analyses llvm.Analyses) bool {
		p.mutex.Lock()
		u := p.units[m]
		p.mutex.Unlock()
		return pass(u, m, analyses)
	}
}
