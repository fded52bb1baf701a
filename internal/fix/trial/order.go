package trial

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/fix/mirror"
	"github.com/whyopt/whyopt/internal/fix/patch"
	"github.com/whyopt/whyopt/internal/fix/remedy"
	"github.com/whyopt/whyopt/internal/fix/rewrite"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/internal/toolchain/reuse"
)

// An order is what a set of changes asks of a build.
type order struct {
	// err says why the changes do not go together.
	err        error
	draft      *rewrite.Draft
	suggestion result.Suggestion
	// files are by their real paths.
	files            patch.Files
	additions        []reuse.Addition
	buildEnv, runEnv []string
	hasIdea          bool
	// training says which calls get the flags of PGO, if any do.
	training *reuse.Addition
	// compiling is a guess at how long its compiles take. The search asks for that very often.
	compiling time.Duration
}

// readIdeas turns the user's ideas into changes. A patch that does not apply is refused at once.
func (w *workshop) readIdeas() error {
	w.patches = map[string]*patch.Patch{}
	for i, idea := range w.options.Ideas {
		change := remedy.Idea(idea.Flags)
		if len(idea.Flags) == 0 {
			p, err := patch.Parse(idea.Patch, w.Dir)
			if err != nil {
				return fmt.Errorf("%s: %w", idea.Name, err)
			}
			// A patch may reorder a sum, as a flag may.
			change.Key, change.Message, change.Rounds = fmt.Sprint("patch ", i), "apply "+idea.Name, true
			change.Group, w.patches[change.Key] = change.Key, p
		}
		w.ideas = append(w.ideas, change)
	}
	return nil
}

func (w *workshop) order(changes []*remedy.Change) *order {
	var keys []string
	for _, c := range changes {
		keys = append(keys, c.Key)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	key := strings.Join(keys, "\n")
	if w.orders[key] == nil {
		o := &order{files: patch.Files{}}
		o.err, w.orders[key] = w.fill(o, changes), o
		o.compiling = w.guessCompiling(o)
	}
	return w.orders[key]
}

func (w *workshop) fill(o *order, changes []*remedy.Change) (err error) {
	if o.draft, o.suggestion, err = w.planner.Apply(changes, w.Dir); err != nil {
		return err
	}
	s, isAsDrafted := &o.suggestion, true
	for path, text := range o.draft.Files() {
		o.files[mirror.Resolve(path)], isAsDrafted = []byte(text), isAsDrafted && mirror.Resolve(path) == path
	}
	s.Flags = []string{}
	var reasons []string
	for _, c := range changes {
		if p := w.patches[c.Key]; p != nil {
			if err, isAsDrafted = p.Apply(o.files), false; err != nil {
				return err
			}
		}
		if len(c.Addition.Flags) > 0 {
			o.additions = append(o.additions, c.Addition)
		}
		if c.Trains {
			o.training = &c.Addition
		}
		if len(c.Addition.Sources) > 0 {
			s.Scopes = append(s.Scopes, result.Scope{Flags: c.Flags, Files: c.Addition.Sources})
		}
		if c.Because != "" && !slices.Contains(reasons, c.Because) {
			reasons = append(reasons, c.Because)
		}
		s.Flags, o.buildEnv, o.runEnv = append(s.Flags, c.Flags...), append(o.buildEnv, c.BuildEnv...), append(o.runEnv, c.RunEnv...)
		o.hasIdea = o.hasIdea || c.IsIdea
	}
	s.Env, s.Because, s.Keep = o.runEnv, strings.Join(reasons, "; "), w.tuner.Keep(changes, w.Dir)
	if !isAsDrafted {
		s.Patch, s.PatchDir = o.files.Diff(w.Dir)
	}
	if o.trains() && w.options.Train == nil {
		s.Message += ", trained on the input that timed it (--train gives another)"
	} else if o.trains() {
		s.Message += ", trained on the input of --train"
	}
	for path := range o.files {
		if w.root != "" && w.base.View.Isolation() == mirror.Copy && !mirror.Holds(w.root, path) {
			return fmt.Errorf("%s is outside %s, which is what is copied: name a folder that holds it with --root", path, w.root)
		}
	}
	return nil
}

func (o *order) trains() bool { return o.training != nil }

// builds reports whether the order takes a build at all.
func (o *order) builds() bool { return len(o.files)+len(o.additions)+len(o.buildEnv) > 0 || o.trains() }

// links reports whether it changes the program in some way that no object shows.
func (o *order) links() bool {
	return o.trains() || len(o.buildEnv)+len(o.runEnv) > 0 || slices.ContainsFunc(o.additions, func(a reuse.Addition) bool {
		return a.Links || slices.ContainsFunc(a.Flags, reuse.IsForLinker)
	})
}

// patchesOnlyCode reports whether it changes files, and all are ones whose readers are noted.
func (o *order) patchesOnlyCode() bool {
	for path, text := range o.files {
		if written := language.OfFile(path); text == nil || !written.IsC() && written != language.Header && written != language.Rust {
			return false
		}
	}
	return len(o.files) > 0
}

// recompiles reports whether a unit would come out differently.
func (o *order) recompiles(u reuse.Unit) bool {
	isPatched := func(path string) bool { _, found := o.files[path]; return found }
	if o.trains() && o.training.Reaches(u.Family, u.Source) || len(o.buildEnv) > 0 || len(o.files) > 0 && u.Reads == nil || isPatched(u.Source) || slices.ContainsFunc(u.Reads, isPatched) {
		return true
	}
	return slices.ContainsFunc(o.additions, func(a reuse.Addition) bool {
		compiles := u.Family == language.Rustc || slices.ContainsFunc(a.Flags, func(flag string) bool { return !reuse.IsForLinker(flag) })
		return compiles && a.Reaches(u.Family, u.Source)
	})
}

// Costs are what is known of the time that builds take.
type costs struct {
	// whole is the first build's, and around the part of any build that is not in its compiles.
	whole, around time.Duration
	// parallel is how many compiles a build has going on average.
	parallel float64
	// load is how much longer than was guessed the last long builds took.
	load float64
}

func costsOf(units []reuse.Unit, whole time.Duration) costs {
	var sum time.Duration
	for _, u := range units {
		sum += u.Took
	}
	return costs{whole, max(whole-sum, whole/50), max(1, sum.Seconds()/whole.Seconds()), 1}
}

func (w *workshop) guessCompiling(o *order) time.Duration {
	var sum, longest time.Duration
	for _, u := range w.tuner.Units {
		if o.recompiles(u) {
			sum, longest = sum+u.Took, max(longest, u.Took)
		}
	}
	return max(longest, time.Duration(float64(sum)/w.costs.parallel))
}

// guess returns how long the build of an order would have taken when the first was made.
func (w *workshop) guess(o *order) time.Duration {
	// Go compiles its whole library again for a profile, however quick the first build was.
	const goLibrary = 25 * time.Second
	switch once := w.costs.around + o.compiling; {
	case !o.builds():
		return 0
	case o.trains() && w.tuner.Family() == language.GoCompiler:
		return once + goLibrary
	case o.trains():
		return 2*once + 2*w.usual.Took
	default:
		return once
	}
}

func (w *workshop) building(changes []*remedy.Change) time.Duration {
	o := w.order(changes)
	w.mu.Lock()
	defer w.mu.Unlock()
	return time.Duration(w.costs.load * float64(w.guess(o)))
}

// learn notes what a build took. One of a few files shows what surrounds its compiles, which the
// first build, with its configuring, may not.
func (w *workshop) learn(o *order, took time.Duration) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if 2*o.compiling < w.costs.whole && !o.links() {
		w.costs.around = (w.costs.around + max(time.Duration(float64(took)/w.costs.load)-o.compiling, 0)) / 2
	} else if 2*o.compiling >= w.costs.whole {
		w.costs.load = (w.costs.load + took.Seconds()/w.guess(o).Seconds()) / 2
	}
}

// relative returns a path as the user would name it.
func (w *workshop) relative(path string) string {
	if name, err := filepath.Rel(w.Dir, path); err == nil && filepath.IsLocal(name) {
		return name
	}
	return path
}
