package trial

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/whyopt/whyopt/internal/analysis/report"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/fix/mirror"
	"github.com/whyopt/whyopt/internal/fix/remedy"
	"github.com/whyopt/whyopt/internal/fix/runner"
	"github.com/whyopt/whyopt/internal/profile"
	"github.com/whyopt/whyopt/internal/profile/profilefile"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/source"
	"github.com/whyopt/whyopt/internal/toolchain"
	"github.com/whyopt/whyopt/internal/toolchain/compiler"
	"github.com/whyopt/whyopt/internal/toolchain/focus"
	"github.com/whyopt/whyopt/internal/toolchain/reuse"
)

// leastShare is the part of the time below which a hotspot is not worked on.
const leastShare = 0.02

// setUp makes the baseline's view.
func (w *workshop) setUp(ctx context.Context) (err error) {
	o := &w.options
	words := slices.Concat(o.Args, o.Train, []string{o.Build})
	if o.Recipe != nil {
		words = slices.Concat(words, o.Recipe.Args, []string{o.Recipe.Folder})
	} else if w.root = mirror.RootOf(w.Dir); o.Root != "" {
		if w.root, err = filepath.EvalSymlinks(compiler.Absolute(o.Root, "")); err != nil {
			return fmt.Errorf("--root: %w", err)
		} else if !mirror.Holds(w.root, w.Dir) {
			return fmt.Errorf("--root %s does not hold the working folder, %s", o.Root, w.Dir)
		}
	}
	if w.base, err = w.First(ctx, w.root, words...); err == nil {
		w.tops = []string{w.base.View.Top()}
	}
	return err
}

// A buildLog keeps what a build prints, and passes on whyopt's own lines at once.
type buildLog struct {
	shown         io.Writer
	kept, partial []byte
}

func (l *buildLog) Write(data []byte) (int, error) {
	l.partial = append(l.partial, data...)
	for line := range bytes.Lines(l.partial[:bytes.LastIndexByte(l.partial, '\n')+1]) {
		if l.partial = l.partial[len(line):]; bytes.HasPrefix(line, []byte("whyopt: ")) {
			l.shown.Write(line)
		} else {
			l.kept = append(l.kept, line...)
		}
	}
	return len(data), nil
}

// buildBaseline starts the budget. It may outlast that, since without it there is nothing to say.
func (w *workshop) buildBaseline(ctx context.Context) ([]reuse.Unit, error) {
	w.options.Progress("building the baseline")
	held := &buildLog{shown: w.Stderr}
	var log io.Writer = held
	if w.ShowOutput {
		log = w.Stderr
	}
	plan, start := w.planFor(w.base, nil), time.Now()
	plan.First = true
	units, err := w.compile(ctx, w.base, plan, &order{}, log)
	// The plugin is built once for good, so not on the budget.
	w.start = start
	for _, u := range units {
		if after := start.Add(u.Waited); after.After(w.start) {
			w.start = after
		}
	}
	if err != nil && ctx.Err() == nil {
		w.Stderr.Write(w.Anonymous(append(held.kept, held.partial...)))
	}
	if _, failed := errors.AsType[*toolchain.BuildError](err); failed && w.root != "" {
		if w.base.View.Isolation() == mirror.Copy {
			return nil, fmt.Errorf("%w. It ran in a copy of %s: if it needs files from outside, name a folder that holds them with --root", err, w.root)
		}
		return nil, fmt.Errorf("%w. It ran over an overlay: if it fails only there, name its folder with --root, or use --isolation copy", err)
	}
	w.costs = costsOf(units, time.Since(w.start))
	for i := range units {
		u := &units[i]
		for j := range u.Reads {
			u.Reads[j] = w.original(u.Reads[j])
		}
		if u.Source = w.original(u.Source); u.Library != "" {
			u.Library = w.original(u.Library)
		}
	}
	return units, err
}

// studyBaseline runs the program as it is twice, and reports on it.
func (w *workshop) studyBaseline(units []reuse.Unit) (_ *report.Session, r *result.Report, err error) {
	w.baseline = &candidate{}
	w.programs[w.baseline] = w.base
	w.options.Progress("running the baseline")
	var first *runner.Run
	if first, w.usual, err = w.Study(w.ctx, w.base, runner.Manner{Sampled: true, Deep: true}); errors.Is(err, context.DeadlineExceeded) {
		return nil, nil, fmt.Errorf("the budget of %v ended before the baseline had been built (in %s) and run twice: raise --budget, or give the program less work",
			w.options.Budget, short(w.costs.whole))
	} else if err != nil {
		return nil, nil, err
	}
	w.sampled = first.Profile
	session, err := w.open(w.base, w.sampled)
	if err != nil {
		return nil, nil, err
	}
	defer func() {
		if err != nil {
			session.Close()
		}
	}()
	for _, program := range session.Programs() {
		if name, ran := first.Names[program.Binary.Path]; !ran {
			w.binaries = append(w.binaries, w.executable(w.base))
		} else if mirror.Holds(w.Scratch, program.Binary.Path) {
			w.binaries = append(w.binaries, name)
		}
	}
	var dirs []string
	for _, u := range units {
		dirs = append(dirs, w.base.View.Stored(u.Dir), u.Dir)
	}
	w.planner = remedy.NewPlanner(w.ctx, session, remedy.Compiled{Units: units, Top: w.base.View.Top(), Stored: w.base.View.Stored})
	w.tuner = remedy.NewTuner(w.planner, remedy.Build{System: remedy.SystemOf(w.options.Build, dirs), Units: units, Original: w.original, Faulting: w.usual.Faulting})
	if setting, err := focus.Of(w.sampled); err == nil {
		w.focused = []string{setting}
	} else if !errors.Is(err, focus.ErrNoFunctions) {
		return nil, nil, err
	}
	if w.baseline.code, err = w.fingerprint(w.base); err != nil {
		return nil, nil, err
	}
	r, err = session.Report(report.Query{Top: w.options.Top, MinShare: leastShare})
	return session, r, err
}

// executable names the file that a program's command starts.
func (w *workshop) executable(p *runner.Program) string {
	switch name := p.Command[0]; {
	case !strings.Contains(name, "/"):
		path, _ := exec.LookPath(name)
		return path
	case mirror.Holds(w.Scratch, name):
		return name
	default:
		return p.View.Top() + filepath.Clean(compiler.Absolute(name, w.Dir))
	}
}

// open opens a program with its profile. Its locations name the user's own files.
func (w *workshop) open(p *runner.Program, sampled *profile.Profile) (*report.Session, error) {
	binary := p.View.Stored(w.executable(p))
	// A script or a test driver may be what starts the program.
	for _, share := range sampled.Shares() {
		if mirror.Holds(w.Scratch, share.Module.Path) {
			binary = share.Module.Path
			break
		}
	}
	if !mirror.Holds(w.Scratch, binary) {
		return nil, fmt.Errorf("%s runs nothing that the build made: name the program by its path in the project, such as ./app, and with --root the folder that has its sources", p.Command[0])
	}
	inputs := report.Inputs{Paths: []string{binary}, Profile: filepath.Join(p.Home, profilefile.DefaultFile), Catalog: w.options.Catalog}
	if err := profilefile.Save(sampled, inputs.Profile); err != nil {
		return nil, err
	}
	// An object from the store names the copy in which it was compiled.
	w.mu.Lock()
	for _, top := range w.tops {
		if top != "" {
			inputs.SourceMap = append(inputs.SourceMap, source.Mapping{Old: top, New: "/"})
		}
	}
	w.mu.Unlock()
	session, err := report.Open(inputs)
	if errors.Is(err, code.ErrStripped) {
		err = fmt.Errorf("the build strips %s, so its time cannot be explained: leave that step out, as with make STRIP=true", filepath.Base(binary))
	}
	return session, err
}
