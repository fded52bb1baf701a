//go:build llvm

package cause

import (
	"github.com/whyopt/whyopt/plugin/carry"
	"github.com/whyopt/whyopt/plugin/internal/llvm"
	"github.com/whyopt/whyopt/remark"
)

// Extension runs the analyses on a module as it is compiled.
func Extension(u *carry.Unit) carry.Hooks {
	a := &analyzer{module: u.Session.Module, sources: sources{}, copiers: map[llvm.Metadata]copier{}}
	report := func(s *study, given verdict) {
		for _, record := range s.take(given) {
			u.OnLoop(record, s.header)
		}
	}
	return carry.Hooks{
		Start:            a.noteCopiers,
		BeforeVectorizer: a.studyLoops,
		Heard: func(r *remark.Record, heard *llvm.Remark) {
			for _, s := range a.pending {
				if s.header == heard.Block() {
					report(s, verdicts[r.Name])
				}
			}
		},
		AfterVectorizer: func(llvm.Function, llvm.Analyses) {
			// Some refusals come with a reason and no verdict.
			for _, s := range a.pending {
				if s.heard && !s.judged {
					report(s, illegal)
				}
			}
			a.pending = nil
		},
		OptimizerEnd: func(f llvm.Function, manager llvm.Analyses) {
			for _, c := range a.costs(f, manager) {
				u.OnInstructions(c.record, c.calls)
			}
		},
	}
}
