package rules

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/kinds/builder"
	"github.com/whyopt/whyopt/internal/program/buildflags"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/internal/program/symname"
	"github.com/whyopt/whyopt/remark"
)

// buildFlags makes findings of the flags that slow the hotspot's whole function. Without the
// optimizer, or under a sanitizer, every other finding is a consequence.
func (s *study) buildFlags() {
	const overriding, contributing = 2, 0.4
	h := s.hotspot
	settings := h.Program.Flags.Of(h.Body.Function)
	if len(settings) == 0 {
		return
	}
	function, source := catalog.IRValue{Name: h.Body.Function.Symbol}, filepath.Base(settings[0].Source)
	if file := h.Frame.Location.File; language.OfFile(file) == language.Rust {
		source = filepath.Base(file) // rustc's modules are named by hashes
	}
	add := func(record remark.Record, impact float64) {
		s.candidates = append(s.candidates, candidate{s.observe(record, h.Frame.Location), impact})
	}
	switch level := buildflags.Value(settings, buildflags.OptLevel); level {
	case "0":
		add(builder.BuiltUnoptimized{Function: function, Source: source}.Record(), overriding)
	case "s", "z":
		add(builder.BuiltForSize{Function: function, Source: source, Level: level}.Record(), contributing)
	}
	if sanitizers := buildflags.Value(settings, buildflags.Sanitizers); sanitizers != "" && sanitizers != buildflags.Off {
		add(builder.BuiltWithSanitizer{Function: function, Source: source, Sanitizers: sanitizers}.Record(), overriding)
	}
}

// nameConflicts adds the flags that differ to a finding whose record refuses to inline callee for
// its attributes.
func (s *study) nameConflicts(f *result.Finding, refusal *remark.Record, callee *code.Function) {
	if message := refusal.Message(); !strings.Contains(message, "conflicting") && !strings.Contains(message, "mismatch") {
		return
	}
	program := s.hotspot.Program
	var caller *code.Function
	for _, c := range refusal.Copies {
		if caller == nil && len(c.Ranges) > 0 {
			caller = program.Binary.FunctionAt(c.Ranges[0].Start())
		}
	}
	if caller == nil {
		return
	}
	own, callers := program.Flags.Of(callee), program.Flags.Of(caller)
	for _, obstacle := range buildflags.Obstacles(own, callers) {
		describe := func(function *code.Function, settings []buildflags.Setting) string {
			return fmt.Sprintf("%s (%s)", symname.Short(function.Symbol), filepath.Base(settings[0].Source))
		}
		difference := fmt.Sprintf("%s is %s for %s, but %s for %s", obstacle.Flag, obstacle.Callee, describe(callee, own), obstacle.Caller, describe(caller, callers))
		if buildflags.RuleOf(obstacle.Flag) == buildflags.SubsetToInline {
			difference = fmt.Sprintf("%s has the %s %s, which %s lacks", describe(callee, own), obstacle.Flag, strings.ReplaceAll(obstacle.Callee, ",", ", "), describe(caller, callers))
		}
		f.Message += "; " + difference
	}
}
