package trial

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/whyopt/whyopt/internal/fix/mirror"
	"github.com/whyopt/whyopt/internal/fix/patch"
	"github.com/whyopt/whyopt/internal/fix/runner"
	"github.com/whyopt/whyopt/internal/format/pattern"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/internal/toolchain"
	"github.com/whyopt/whyopt/internal/toolchain/compiler"
	"github.com/whyopt/whyopt/internal/toolchain/reuse"
)

// The ways in which the build of a candidate ends early, with no fault of whyopt's.
type (
	// A brokenError has the diagnostic of a build that failed.
	brokenError struct{ diagnostic string }
	// An untestedError says why what was built would not show the change's effect.
	untestedError struct{ reason string }
)

func (e *brokenError) Error() string   { return e.diagnostic }
func (e *untestedError) Error() string { return e.reason }

var errSameHotCode = errors.New("the hot code is the same")

// build makes a program that starts as the baseline, by an order. With remarks unset, it need carry none.
func (w *workshop) build(p *runner.Program, o *order, remarks bool) (err error) {
	start := time.Now()
	if p.View, err = w.base.View.Branch(w.ctx, p.Home); err != nil {
		return err
	}
	w.mu.Lock()
	w.tops = append(w.tops, p.View.Top())
	w.mu.Unlock()
	for path, text := range o.files {
		if err := p.View.Write(path, text); err != nil {
			return err
		}
	}
	plan := w.planFor(p, o.additions)
	// An object with remarks serves any later build, which is worth more than the little that they cost a few files.
	plan.Plain = !remarks && len(o.files) == 0
	if w.leavesHotCode(p, o, plan) {
		return errSameHotCode
	}
	if o.trains() {
		use, err := w.train(p, o, plan)
		if err != nil {
			return err
		}
		plan.Additions = append(plan.Additions, use)
	}
	if err := w.rebuild(p, o, plan); err != nil {
		return err
	}
	w.learn(o, time.Since(start))
	return nil
}

func (w *workshop) planFor(p *runner.Program, additions []reuse.Addition) reuse.Plan {
	plan := reuse.Plan{Store: filepath.Join(w.Scratch, "store"), Home: p.Home}
	for _, a := range additions {
		plan.Additions = append(plan.Additions, inView(p, a))
	}
	return plan
}

// inView returns an addition that knows its sources by their names in a program's view as well.
func inView(p *runner.Program, a reuse.Addition) reuse.Addition {
	for _, source := range a.Sources {
		a.Sources = append(slices.Clip(a.Sources), p.View.Top()+source)
	}
	return a
}

// rebuild has the user's build compile what an order touches, and checks that it did.
func (w *workshop) rebuild(p *runner.Program, o *order, plan reuse.Plan) error {
	// A change to the link or to a build file may reach anything. What it does not comes from the store.
	reachesAll := o.links() || len(o.files) > 0 && !o.patchesOnlyCode()
	for _, u := range w.tuner.Units {
		var err error
		switch recompiles := o.recompiles(u); {
		case u.Library != "" && recompiles:
			err = p.View.Write(u.Library, nil) // cargo does not look at the times of a downloaded crate
		case recompiles || reachesAll && u.Family != language.Rustc:
			err = p.View.Touch(u.Source)
		}
		if err != nil {
			return err
		}
	}
	var log bytes.Buffer
	units, err := w.compile(w.ctx, p, plan, o, &log)
	if _, failed := errors.AsType[*toolchain.BuildError](err); failed {
		return &brokenError{firstError(w.Anonymous(log.Bytes()), err)}
	} else if err != nil {
		return err
	}
	for _, u := range w.tuner.Units {
		if w.tuner.IsHot(u) && o.recompiles(u) && !slices.ContainsFunc(units, func(made reuse.Unit) bool { return w.original(made.Source) == u.Source }) {
			return &untestedError{fmt.Sprintf("the build did not compile %s again, so the change is not in the program", w.relative(u.Source))}
		}
	}
	if o.patchesOnlyCode() && !readsPatch(p, o, units) {
		name := w.relative(slices.Min(slices.Collect(maps.Keys(o.files))))
		if p.View.Isolation() == mirror.Copy {
			return &untestedError{fmt.Sprintf("no compile read the patched copy of %s: the build does not use it, or names the original in a way that is not redirected", name)}
		}
		return &untestedError{fmt.Sprintf("no compile read the patched %s, so the change is not in the program", name)}
	}
	return nil
}

// readsPatch reports whether a compile may have read a file as an order has it.
func readsPatch(p *runner.Program, o *order, units []reuse.Unit) bool {
	for path := range o.files {
		if slices.ContainsFunc(units, func(u reuse.Unit) bool { return u.Reads == nil || slices.Contains(u.Reads, p.View.Top()+path) }) {
			return true
		}
	}
	return false
}

// original returns the real path of the user's file that a build knows by a name.
func (w *workshop) original(name string) string {
	if rest := string(w.Anonymous([]byte(name))); w.base.View.Isolation() == mirror.Copy {
		name = rest
	}
	return mirror.Resolve(name)
}

// compile runs the user's build, and sets the program's command. A build that runs and fails gives
// a *toolchain.BuildError, and says why in the log.
func (w *workshop) compile(ctx context.Context, p *runner.Program, plan reuse.Plan, o *order, log io.Writer) ([]reuse.Unit, error) {
	b, err := w.command(p, &plan, o.files)
	if err != nil {
		return nil, err
	}
	governed, err := plan.Install()
	if err != nil {
		return nil, err
	}
	b.Env, b.Log = slices.Concat(o.buildEnv, w.focused, []string{governed}), log
	status, start, err := w.Build(ctx, p, b)
	switch recipe := w.options.Recipe; {
	case err != nil:
		return nil, err
	case status != 0 && recipe != nil:
		return nil, &toolchain.BuildError{Compiler: filepath.Base(recipe.Compiler[len(recipe.Compiler)-1]), Status: status}
	case status != 0:
		return nil, &toolchain.BuildError{Compiler: w.options.Build, Status: status}
	case recipe != nil:
		p.Command, p.Dir = slices.Concat(b.Command, start.Args, w.options.Args), strings.TrimPrefix(start.Dir, p.View.Top())
	default:
		p.Command = w.options.Args
	}
	return plan.Units()
}

// command returns the user's build as it is run in a program's view, and adds to its plan what that takes.
func (w *workshop) command(p *runner.Program, plan *reuse.Plan, files patch.Files) (b runner.Build, err error) {
	view, recipe := p.View, w.options.Recipe
	b.Dir = w.WorkingDir(view)
	if recipe == nil {
		line, err := view.Adopt(w.options.Build, w.Dir)
		b.Command = []string{"sh", "-c", line}
		return b, err
	}
	b.Command, b.Recipe = []string{filepath.Join(view.Own(), "app")}, recipe
	if view.Isolation() == mirror.Overlay {
		return b, nil
	}
	switch recipe.Language {
	case language.Go: // it only reads its sources, and will not have them as links
		replace := map[string]string{}
		for path, text := range files {
			if replace[path] = ""; text != nil {
				replace[path] = view.Top() + path
			}
		}
		path := filepath.Join(p.Home, "overlay.json")
		encoded, err := json.Marshal(map[string]map[string]string{"Replace": replace})
		b.Dir, plan.Additions = w.Dir, append(slices.Clip(plan.Additions), reuse.Addition{For: []language.Compiler{language.GoCompiler}, Flags: []string{"-overlay=" + path}})
		return b, errors.Join(err, os.WriteFile(path, encoded, 0o600))
	case language.Rust:
		// A workspace keeps its lock above its members.
		for dir := filepath.Clean(compiler.Absolute(recipe.Folder, w.Dir)); dir != "/" && err == nil; dir = filepath.Dir(dir) {
			if _, missing := os.Stat(filepath.Join(dir, "Cargo.toml")); missing == nil {
				_, err = view.Adopt(filepath.Join(dir, "Cargo.lock"), w.Dir)
			}
		}
	}
	if err == nil {
		b.Recipe, err = recipe.Moved(func(word string) (string, error) { return view.Adopt(word, w.Dir) })
	}
	return b, err
}

// errorLine matches a diagnostic, and not a command that make echoes with -Werror or error.c in it.
var errorLine = pattern.Lazy(`(^|\s)error(\[\w+\])?:\s|undefined reference|^\S+\.go:\d+:\d+: `)

// firstError returns the line of a build's log that best says why it failed.
func firstError(log []byte, failure error) string {
	for line := range strings.Lines(string(log)) {
		if errorLine().MatchString(line) {
			return strings.TrimSpace(line)
		}
	}
	return failure.Error()
}
