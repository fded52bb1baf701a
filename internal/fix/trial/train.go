package trial

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	pprof "github.com/google/pprof/profile"

	"github.com/whyopt/whyopt/internal/fix/runner"
	"github.com/whyopt/whyopt/internal/profile"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/internal/toolchain/compiler"
	"github.com/whyopt/whyopt/internal/toolchain/reuse"
	"github.com/whyopt/whyopt/remark"
)

// train builds a program to count what it does, runs it, and returns the flags that use its counts.
func (w *workshop) train(p *runner.Program, o *order, plan reuse.Plan) (use reuse.Addition, err error) {
	// The store tells profiles apart by their paths, in which a build's home does not count.
	dir, family := filepath.Join(w.Scratch, "counts"+filepath.Base(p.Home)), w.tuner.Family()
	merged := dir + ".profile"
	use = inView(p, *o.training)
	if family == language.GoCompiler {
		use.Flags = []string{"-pgo=" + merged}
		return use, w.sampleForGo(merged)
	}
	count := use
	count.Flags = []string{"-fprofile-generate=" + dir}
	switch family {
	case language.Clang:
		use.Flags = []string{"-fprofile-use=" + merged, "-Wno-backend-plugin", "-Wno-profile-instr-unprofiled", "-Wno-profile-instr-out-of-date"}
	case language.GCC:
		use.Flags = []string{"-fprofile-use=" + dir, "-fprofile-correction", "-Wno-missing-profile", "-Wno-error=coverage-mismatch"}
	case language.Rustc:
		count.Flags, use.Flags = []string{"-Cprofile-generate=" + dir}, []string{"-Cprofile-use=" + merged}
	}
	var merger string
	if family != language.GCC {
		if merger, err = w.findMerger(); err != nil {
			return use, err
		}
	}
	plan.Additions, plan.Plain = append(slices.Clone(plan.Additions), count), true
	if err := w.rebuild(p, o, plan); err != nil {
		return use, err
	}
	if err := os.RemoveAll(dir); err != nil { // the build's own tools have left counts
		return use, err
	}
	if _, err := w.runTraining(p, runner.Manner{Patient: true}); err != nil {
		return use, err
	}
	if counts, _ := os.ReadDir(dir); len(counts) == 0 {
		return use, &untestedError{"the training run left no counts: the program must end by exit, or by returning from main"}
	}
	if merger != "" {
		if said, err := exec.CommandContext(w.ctx, merger, "merge", "-o", merged, dir).CombinedOutput(); err != nil {
			first, _, _ := strings.Cut(string(said), "\n")
			return use, &untestedError{fmt.Sprintf("%s failed: %s", filepath.Base(merger), first)}
		}
	}
	return use, nil
}

func (w *workshop) runTraining(p *runner.Program, how runner.Manner) (*runner.Run, error) {
	trainee := *p
	if train := w.options.Train; train != nil {
		program := p.Command[:max(1, len(p.Command)-len(w.options.Args))]
		if len(train) > 0 && train[0] == program[0] {
			train = train[1:]
		}
		trainee.Command = slices.Concat(program, train)
	}
	r, err := w.Run(w.ctx, &trainee, how)
	switch {
	case errors.Is(err, runner.ErrTooMuch):
		return nil, &untestedError{"in training, " + err.Error()}
	case err == nil && r.Status != 0 && r.Status != w.usual.Status:
		return nil, &untestedError{fmt.Sprintf("the training run ended with status %d", r.Status)}
	}
	return r, err
}

// findMerger returns the llvm-profdata of the LLVM that compiles the hot code.
func (w *workshop) findMerger() (string, error) {
	const name = "llvm-profdata"
	at := slices.IndexFunc(w.tuner.Units, func(u reuse.Unit) bool { return u.Family == w.tuner.Family() })
	if at < 0 {
		return "", &untestedError{"no call of the hot code's compiler was seen"}
	}
	path, err := compiler.Find(w.tuner.Units[at].Compiler(), w.Dir)
	if err != nil {
		return "", &untestedError{err.Error()}
	}
	identity, err := compiler.Identify(path, w.Dir)
	if err != nil {
		return "", &untestedError{err.Error()}
	}
	question, remedy := "-print-prog-name="+name, fmt.Sprint("install llvm-", identity.LLVM)
	if identity.Family == language.Rustc {
		question, remedy = "--print=target-libdir", "rustup component add llvm-tools"
	}
	own, _ := compiler.Ask(false, w.Dir, path, question) // the other places remain
	if own = strings.TrimSpace(own); identity.Family == language.Rustc {
		own = filepath.Join(own, "../bin", name)
	}
	for _, candidate := range []string{own, fmt.Sprint(name, "-", identity.LLVM), name} {
		if found, err := exec.LookPath(candidate); err == nil {
			return found, nil
		}
	}
	return "", &untestedError{name + " is missing: " + remedy}
}

// sampleForGo samples the baseline, and saves that as the go command wants it: by function and line.
func (w *workshop) sampleForGo(path string) error {
	r, err := w.runTraining(w.base, runner.Manner{Sampled: true, Patient: true})
	if err != nil {
		return err
	}
	stored := w.base.View.Stored(w.binaries[0])
	layout, err := profile.Identify(stored)
	if err != nil {
		return err
	}
	binary, err := code.Open(stored, code.Options{})
	if err != nil {
		return err
	}
	defer binary.Close()
	out := &pprof.Profile{SampleType: []*pprof.ValueType{{Type: "samples", Unit: "count"}}}
	functions := map[string]*pprof.Function{}
	for _, sample := range r.Profile.Samples {
		named := &pprof.Sample{Value: []int64{sample.Count}}
		for _, at := range sample.Stack {
			address, ok := at.Address(layout.Address)
			if !ok || r.Profile.Modules[at.Module].Path != stored {
				continue
			}
			location := &pprof.Location{ID: uint64(len(out.Location) + 1), Address: uint64(address)}
			for _, frame := range binary.Frames(remark.Address(address)) {
				if functions[frame.Name] == nil {
					functions[frame.Name] = &pprof.Function{ID: uint64(len(functions) + 1), Name: frame.Name, Filename: frame.Location.File, StartLine: int64(frame.Instance.Declared.Line)}
					out.Function = append(out.Function, functions[frame.Name])
				}
				location.Line = append(location.Line, pprof.Line{Function: functions[frame.Name], Line: int64(frame.Location.Line)})
			}
			out.Location, named.Location = append(out.Location, location), append(named.Location, location)
		}
		out.Sample = append(out.Sample, named)
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(out.Write(file), file.Close())
}
