package trial

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/whyopt/whyopt/internal/analysis/report"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/fix/mirror"
	"github.com/whyopt/whyopt/internal/profile"
	"github.com/whyopt/whyopt/internal/profile/profilefile"
	"github.com/whyopt/whyopt/internal/program/source"
	"github.com/whyopt/whyopt/internal/toolchain"
)

// leastShare is the part of the time below which a hotspot is not worked on.
const leastShare = 0.02

// studyBaseline builds the program as it is, runs it twice and reports on it. The build may outlast
// the budget, since without it there is nothing to say.
func (w *workshop) studyBaseline(ctx context.Context) (*report.Session, *result.Report, error) {
	w.Progress("building the baseline")
	p, err := w.build(ctx, nil, nil, w.Stderr)
	if _, failed := errors.AsType[*toolchain.BuildError](err); failed && w.project != nil {
		return nil, nil, fmt.Errorf("%w. It ran in a copy of %s: if it needs files from outside, name a folder that holds them with --root", err, w.project.Root)
	} else if err != nil {
		return nil, nil, err
	}
	w.baseline = &candidate{}
	w.programs[w.baseline] = p
	w.Progress("running the baseline")
	first, err := w.run(p, manner{sampled: true, first: true})
	if err == nil {
		w.reference = first.output
		w.usual, err = w.run(p, manner{})
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return nil, nil, fmt.Errorf("the budget of %v ended before the baseline had been built and run twice: raise --budget, or give the program less work", w.Budget)
	case errors.Is(err, errTimedOut):
		return nil, nil, fmt.Errorf("%w, for the baseline: raise --timeout", err)
	case err != nil:
		return nil, nil, err
	}
	if err := w.judgeBaseline(first); err != nil {
		return nil, nil, err
	}
	session, err := w.open(p, first.profile)
	if err != nil {
		return nil, nil, err
	}
	for _, program := range session.Programs() {
		if name, err := filepath.Rel(p.home, program.Binary.Path); err == nil && filepath.IsLocal(name) {
			w.binaries = append(w.binaries, name)
		}
	}
	r, err := session.Report(report.Query{Top: w.Top, MinShare: leastShare})
	if err == nil {
		w.baseline.code, err = p.fingerprint(w.binaries)
	}
	if err != nil {
		session.Close()
		return nil, nil, err
	}
	return session, r, nil
}

// judgeBaseline refuses a baseline that nothing can be compared with, and sets the clock and the time-out.
func (w *workshop) judgeBaseline(first *run) error {
	if first.status > 128 {
		return fmt.Errorf("the program crashes as it is, with status %d: mend that first", first.status)
	}
	if at := slices.IndexFunc(first.streams, func(s stream) bool { return s.missing }); at >= 0 {
		return fmt.Errorf("--output %s: the program writes no such file", first.streams[at].name)
	}
	if first.status != 0 {
		w.warnings = append(w.warnings, fmt.Sprintf("the program exits with status %d, so each trial must too", first.status))
	}
	if !slices.ContainsFunc(first.streams, func(s stream) bool { return len(s.content) > 0 }) {
		w.warnings = append(w.warnings, "the program prints nothing, so only its exit status is compared: name the files that it writes with --output")
	}
	w.checkBaseline(w.usual)
	if w.Clock == Auto {
		const parallel = 1.2
		w.Clock = CPU
		if first.cpu.Seconds() > parallel*first.wall.Seconds() || w.usual.cpu.Seconds() > parallel*w.usual.wall.Seconds() {
			w.Clock = Wall
		}
	}
	if w.Timeout == 0 {
		w.Timeout = (10*max(first.wall, w.usual.wall) + 5*time.Second).Round(time.Second)
	}
	return nil
}

// checkBaseline notes if a run of the baseline differs from its first. Threads may sum in any
// order, so its numbers get the tolerance.
func (w *workshop) checkBaseline(r *run) {
	d := comparison{w.Tolerance, w.Ignore, true}.outputs(w.reference, r.output)
	if d.likeness > tolerated && !w.unstable {
		w.unstable = true
		w.warnings = append(w.warnings, "the program's output differs between two runs of the baseline ("+d.where+
			"), so no trial's output can be checked and no gain is claimed: make it repeatable, or leave out the lines that vary with --ignore REGEXP")
	}
}

// open opens a program with its profile. Its locations name the user's own files.
func (w *workshop) open(p *program, sampled *profile.Profile) (*report.Session, error) {
	binary := p.executable(w.Dir)
	// A script or a test driver may be what starts the program.
	for _, share := range sampled.Shares() {
		if mirror.Holds(p.home, share.Module.Path) {
			binary = share.Module.Path
			break
		}
	}
	if !mirror.Holds(p.home, binary) {
		return nil, fmt.Errorf("%s runs nothing that the build made: name the program by its path in the project, such as ./app", p.command[0])
	}
	path := filepath.Join(p.home, profilefile.DefaultFile)
	if err := profilefile.Save(sampled, path); err != nil {
		return nil, err
	}
	return report.Open(report.Inputs{
		Paths: []string{binary}, Profile: path, Catalog: w.Catalog, SourceMap: []source.Mapping{{Old: p.sources.Top, New: "/"}},
	})
}
