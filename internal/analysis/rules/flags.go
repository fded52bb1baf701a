package rules

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/kinds/builder"
	"github.com/whyopt/whyopt/internal/program/buildflags"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/remark"
)

// buildFlagsRule names the flags that slow the hotspot's whole function.
var buildFlagsRule = rule{name: "build flags", needs: ofCode, run: func(s *study) (drafts []*draft) {
	h := s.hotspot
	settings := h.Program.Flags.Of(h.Body.Function)
	if len(settings) == 0 {
		return nil
	}
	function, source := symbolOf(h.Body.Function), filepath.Base(settings[0].Source)
	if h.Dialect().Language == language.Rust {
		source = filepath.Base(h.Frame.Location.File) // rustc's modules are named by hashes
	}
	add := func(b recordBuilder, w weight) {
		drafts = append(drafts, s.observe(b, h.Frame.Location, 0.8*s.busy(), w))
	}
	switch level := buildflags.Value(settings, buildflags.OptLevel); level {
	case "0":
		add(builder.BuiltUnoptimized{Function: function, Source: source}, overriding)
	case "s", "z":
		add(builder.BuiltForSize{Function: function, Source: source, Level: level}, partial)
	}
	if sanitizers := buildflags.Value(settings, buildflags.Sanitizers); sanitizers != "" && sanitizers != buildflags.Off {
		add(builder.BuiltWithSanitizer{Function: function, Source: source, Sanitizers: sanitizers}, overriding)
	}
	return drafts
}}

func symbolOf(function *code.Function) catalog.IRValue { return catalog.IRValue{Name: function.Symbol} }

// conflicts returns the phrases for the flags that keep a callee out of the caller of a refusal.
// Compilers look at those before they weigh a callee that they can see.
func (s *study) conflicts(refusal *item, callee *code.Function) (phrases []phrase) {
	program := s.hotspot.Program
	at := slices.IndexFunc(refusal.record.Copies, func(c remark.Copy) bool { return len(c.Ranges) > 0 })
	if at < 0 || !refusal.isCause() {
		return nil
	}
	caller := program.Binary.FunctionAt(refusal.record.Copies[at].Ranges[0].Start())
	if caller == nil {
		return nil
	}
	own, callers := program.Flags.Of(callee), program.Flags.Of(caller)
	for _, obstacle := range buildflags.Obstacles(own, callers) {
		phrases = append(phrases, func(text string) remark.Record {
			b := builder.FlagLacking{
				Text: text, Flag: obstacle.Flag, Own: strings.ReplaceAll(obstacle.Callee, ",", ", "),
				Callee: symbolOf(callee), CalleeSource: filepath.Base(own[0].Source), Caller: symbolOf(caller), CallerSource: filepath.Base(callers[0].Source),
			}
			if buildflags.RuleOf(obstacle.Flag) == buildflags.SubsetToInline {
				return b.Record()
			}
			return builder.FlagDiffers{
				Text: text, Flag: b.Flag, Own: obstacle.Callee, Other: obstacle.Caller,
				Callee: b.Callee, CalleeSource: b.CalleeSource, Caller: b.Caller, CallerSource: b.CallerSource,
			}.Record()
		})
	}
	return phrases
}
