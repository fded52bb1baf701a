package remedy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/fix/rewrite"
	"github.com/whyopt/whyopt/internal/toolchain/compiler"
	"github.com/whyopt/whyopt/remark"
)

// An edit changes the source at a site.
type edit func(*rewrite.Draft, rewrite.Site) (rewrite.Summary, error)

// plain adapts an edit that leaves its wording to the catalog.
func plain(f func(*rewrite.Draft, rewrite.Site) error) edit {
	return func(d *rewrite.Draft, site rewrite.Site) (rewrite.Summary, error) {
		return rewrite.Summary{}, f(d, site)
	}
}

func editAt(name string, site rewrite.Site, e edit) *Change {
	place := fmt.Sprint(site.File, ":", site.Line)
	return &Change{Key: name + " " + place, Group: place, Edit: func(d *rewrite.Draft) (rewrite.Summary, error) { return e(d, site) }}
}

func (s Spot) editLoop(name string, e edit) (*Change, error) {
	site, err := s.loop()
	if err != nil {
		return nil, err
	}
	return editAt(name, site, e), nil
}

// Change returns the change that a suggestion of one of the spot's findings asks for. Whether its
// edit can be made shows only when it is applied.
func (s Spot) Change(f *result.Finding, suggestion *result.Suggestion) (*Change, error) {
	summary := rewrite.Summary{Message: suggestion.Message, Assumes: suggestion.Assumes}
	switch {
	case suggestion.Action.IsZero() && len(suggestion.Flags) > 0:
		return s.flagChange(summary, suggestion.Flags)
	case suggestion.Action.IsZero() || !s.isC() || len(suggestion.Subjects) == 0:
		return nil, ErrByHand
	}
	change, err := s.act(f, suggestion)
	if err != nil {
		return nil, err
	}
	change.Summary = summary
	return change, nil
}

func (s Spot) act(f *result.Finding, suggestion *result.Suggestion) (*Change, error) {
	subject := suggestion.Subjects[0]
	at := s.site(cmp.Or(subject.Location, f.Location))
	switch verb, argument := string(suggestion.Action.Verb), suggestion.Action.Argument; suggestion.Action.Verb {
	case result.HoistLoad, result.Promote:
		return s.localize(arguments(f, result.HoistLoad, result.Promote), arguments(f, result.Promote), at)
	case result.Restrict:
		return s.restrict(arguments(f, result.Restrict))
	case result.LoopPragma:
		return s.loopPragma(argument)
	case result.FloatPragma, result.Reassociate:
		return s.reassociate(suggestion.Subjects)
	case result.MoveStatement:
		return s.moveStatement(subject)
	case result.SplitLoop:
		return s.editLoop(verb, (*rewrite.Draft).Split)
	case result.LoadEarly:
		return s.editLoop(verb, (*rewrite.Draft).LoadEarly)
	case result.ComputeEarly:
		return s.editLoop(verb, func(d *rewrite.Draft, loop rewrite.Site) (rewrite.Summary, error) { return d.ComputeEarly(loop, at) })
	case result.Interchange:
		return s.editLoop(verb, (*rewrite.Draft).Interchange)
	case result.AlwaysInline:
		return s.editCallee(verb, subject, plain((*rewrite.Draft).AlwaysInline))
	case result.RemoveNoinline:
		return s.editCallee(verb, subject, plain((*rewrite.Draft).RemoveNoinline))
	case result.ConstRef:
		return s.byReference(subject, at), nil
	case result.ConstRefLocal:
		return editAt(verb, at, (*rewrite.Draft).ReferLocal), nil
	case result.ConstRefResult:
		return editAt(verb, at, (*rewrite.Draft).ReturnReference), nil
	case result.CaptureRef:
		return editAt(verb, at, (*rewrite.Draft).CaptureByReference), nil
	case result.StaticConst:
		local, _ := subject.Arg("Local")
		return editAt(verb, s.site(cmp.Or(local.Location, subject.Location)), plain((*rewrite.Draft).StaticTable)), nil
	}
	return nil, ErrByHand
}

// arguments returns those of all a finding's actions that have one of the verbs. One alone seldom
// helps: a loop needs both its bound and its arrays in locals.
func arguments(f *result.Finding, verbs ...result.Verb) (all []string) {
	for _, s := range f.Suggestions {
		if slices.Contains(verbs, s.Action.Verb) {
			all = appendNew(all, s.Action.Argument)
		}
	}
	return all
}

func (s Spot) restrict(names []string) (*Change, error) {
	if s.Origin != nil {
		return nil, errors.New("the code is in the standard library")
	}
	return editAt("restrict", s.site(s.Location), func(d *rewrite.Draft, site rewrite.Site) (rewrite.Summary, error) {
		return d.Restrict(site, names)
	}), nil
}

// loopPragma takes an option of #pragma clang loop, and spells it for the spot's compiler.
func (s Spot) loopPragma(option string) (*Change, error) {
	pragma := "clang loop " + option
	if s.family == compiler.GCC {
		count, unrolls := strings.CutPrefix(strings.TrimSuffix(option, ")"), "unroll_count(")
		switch {
		case option == "vectorize(assume_safety)":
			pragma = "GCC ivdep"
		case unrolls:
			pragma = "GCC unroll " + count
		default:
			return nil, errors.New("GCC has no such pragma")
		}
	}
	change, err := s.editLoop(option, plain(func(d *rewrite.Draft, site rewrite.Site) error { return d.LoopPragma(site, pragma) }))
	if err == nil {
		change.Message = "put `#pragma " + pragma + "` before the loop"
		// To demand vectors of clang is also to let it reorder a reduction.
		change.Rounds = s.family == compiler.Clang && strings.HasPrefix(option, "vectorize") && option != "vectorize(disable)"
	}
	return change, err
}

// reassociate licenses the statements that make the sums. The pragma goes by the text, so one in
// the loop does not reach a function that the loop calls.
func (s Spot) reassociate(updates []*remark.Record) (*Change, error) {
	if s.family != compiler.Clang {
		return nil, errors.New("only clang has that pragma")
	}
	var sites []rewrite.Site
	for _, update := range updates {
		sites = append(sites, s.site(cmp.Or(update.Location, s.Location)))
	}
	change := editAt("reassociate", s.site(s.Location), plain(func(d *rewrite.Draft, loop rewrite.Site) error {
		for _, site := range sites {
			if err := d.BlockPragma(loop, site, "clang fp reassociate(on)"); err != nil {
				return err
			}
		}
		return nil
	}))
	change.Rounds = true
	return change, nil
}

// moveStatement orders the statements by what the text shows, or else as the record says.
func (s Spot) moveStatement(subject *remark.Record) (*Change, error) {
	moved, _ := subject.Arg("Movable")
	sink, _ := subject.Arg("Sink")
	return s.editLoop("move-statement", func(d *rewrite.Draft, site rewrite.Site) (rewrite.Summary, error) {
		summary, err := d.Reorder(site)
		if err != nil && !moved.Location.IsZero() && !sink.Location.IsZero() {
			return d.MoveBefore(site, s.site(moved.Location), s.site(sink.Location))
		}
		return summary, err
	})
}

func (s Spot) editCallee(name string, subject *remark.Record, e edit) (*Change, error) {
	callee, _ := subject.Arg("Callee")
	if callee.Location.IsZero() {
		return nil, errors.New("the function's definition is not in sight")
	}
	change := editAt(name, s.site(callee.Location), e)
	change.Group = "inline " + change.Group
	return change, nil
}

func (s Spot) byReference(subject *remark.Record, call rewrite.Site) *Change {
	callee, _ := subject.Arg("Callee")
	parameter, _ := subject.Arg("Parameter")
	if strings.HasPrefix(parameter.Value, "<") { // its name is not known
		parameter.Value = ""
	}
	definition, site := cmp.Or(parameter.Location, callee.Location), call
	if !definition.IsZero() {
		site = s.site(definition)
	}
	return editAt("const-ref", site, func(d *rewrite.Draft, site rewrite.Site) (rewrite.Summary, error) {
		return d.ByReference(site, definition.IsZero(), parameter.Value)
	})
}
