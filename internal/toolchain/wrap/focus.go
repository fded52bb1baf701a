package wrap

import (
	"context"
	"slices"

	"github.com/whyopt/whyopt/internal/toolchain/compiler"
	"github.com/whyopt/whyopt/internal/toolchain/focus"
)

func (j *job) focus() focus.Focus { return focus.In(j.Env) }

// runIfOutOfFocus runs a compile as it is, and reports that it has, if the build is for a profile
// that names none of its code. Where the profile does not tell a function's source, the object does.
func (j *job) runIfOutOfFocus(ctx context.Context) (status int, ran bool, err error) {
	chosen := j.focus()
	if chosen == "" || !j.isC() {
		return 0, false, nil
	}
	call := compiler.ParseC(j.args, j.Dir)
	sources := call.Sources()
	if call.Stop == compiler.AtLink || len(sources) == 0 || slices.Contains(sources, "-") || chosen.Names(sources) {
		return 0, false, nil
	}
	if !chosen.HasUnplaced() {
		status, err = j.runPlain(ctx)
		return status, true, err
	}
	if call.Stop != compiler.AtObject || call.LTO() || j.isProbe(call) || j.pipeReadBy(call) != "" {
		return 0, false, nil
	}
	held, err := j.setting().RunHeld(ctx, slices.Concat(j.program(j.ccache.Options), j.args))
	if err != nil {
		return 0, true, err
	}
	if held.Status == 0 && slices.ContainsFunc(sources, func(source string) bool {
		return chosen.IsDefinedIn(compiler.Absolute(call.OutputOf(source), j.Dir))
	}) {
		return 0, false, nil
	}
	return held.Status, true, held.Release()
}

// functionsFile returns the file that names the functions to record, or "" for all. Before an LTO
// link nobody knows what will be inlined where.
func (j *job) functionsFile(call compiler.CCall) string {
	if call.LTO() && call.Stop != compiler.AtLink {
		return ""
	}
	return j.focus().FunctionsFile()
}
