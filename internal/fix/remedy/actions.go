package remedy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/fix/rewrite"
	"github.com/whyopt/whyopt/internal/fix/rewrite/cedit"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/remark"
)

// Change returns the change that a suggestion of one of the spot's findings asks for. Whether its
// edit can be made shows only when it is applied.
func (s Spot) Change(f *result.Finding, suggestion *result.Suggestion) (*Change, error) {
	switch {
	case suggestion.Action.IsZero() && len(suggestion.Flags) > 0:
		return s.flagChange(rewrite.Summary{Message: suggestion.Message, Assumes: suggestion.Assumes}, suggestion.Flags)
	case !suggestion.Action.IsKnown():
		return nil, ErrByHand
	}
	change, err := s.act(f, suggestion)
	if err != nil {
		return nil, err
	}
	change.Message = suggestion.Message
	return change, nil
}

func (s Spot) act(f *result.Finding, suggestion *result.Suggestion) (*Change, error) {
	subject := &remark.Record{}
	if len(suggestion.Subjects) > 0 {
		subject = suggestion.Subjects[0]
	}
	located := func(key string) remark.Location {
		argument, _ := subject.Arg(key)
		return argument.Location
	}
	r := rewrite.Request{Action: suggestion.Action, At: cmp.Or(subject.Location, f.Location)}
	switch r.Verb {
	case result.HoistLoad, result.Promote:
		return s.localize(arguments(f, result.Promote), r.At)
	case result.Restrict:
		if s.Origin != nil {
			return nil, errors.New("the code is in the standard library")
		}
		r.At, r.Argument, r.Names = s.Location, "", arguments(f, result.Restrict)
	case result.FloatPragma, result.Reassociate:
		return s.reassociate(suggestion.Subjects, r.At)
	case result.AlwaysInline, result.RemoveNoinline, result.OutlineCold:
		if r.At = cmp.Or(located("Callee"), r.At); s.isC() && located("Callee").IsZero() {
			return nil, errors.New("the function's definition is not in sight")
		}
		if callee, _ := subject.Arg("Callee"); callee.Value != "" {
			r.Names = []string{callee.Value}
		}
	case result.ConstRef:
		if parameter, _ := subject.Arg("Parameter"); parameter.Value != "" && !strings.HasPrefix(parameter.Value, "<") {
			r.Names = []string{parameter.Value}
		}
		r.At = cmp.Or(located("Parameter"), located("Callee"), r.At)
	case result.AssertType:
		callee, _ := subject.Arg("Callee")
		r.Argument = callee.Value
	case result.StaticConst:
		r.At = cmp.Or(located("Local"), r.At)
	}
	return s.edit(r)
}

// arguments returns those of all a finding's actions that have a verb.
func arguments(f *result.Finding, verb result.Verb) (all []string) {
	for _, s := range f.Suggestions {
		if s.Action.Verb == verb {
			all = appendNew(all, s.Action.Argument)
		}
	}
	return all
}

// request returns a request with its locations in the original source, and the spot's loop as its own.
func (s Spot) request(r rewrite.Request) rewrite.Request {
	if r.At = s.origin(r.At); s.Loop && s.Origin == nil {
		r.Loop = s.origin(s.Location)
	}
	return r
}

// make plans an edit and applies it.
func (s Spot) make(d *rewrite.Draft, r rewrite.Request) (rewrite.Plan, error) {
	return d.Make(s.planner.editors[s.family], s.request(r))
}

// makeAfter makes an edit at the spot's loop that prepares another, and then that other, or neither.
func (s Spot) makeAfter(d *rewrite.Draft, first result.Verb, r rewrite.Request) (rewrite.Plan, error) {
	prepared := d.Clone()
	before, err := s.make(prepared, rewrite.Request{Action: result.Action{Verb: first}, At: s.Location})
	if err != nil {
		return before, err
	}
	plan, err := s.make(prepared, r)
	if err == nil {
		*d, plan.Message = *prepared, before.Message+", and "+plan.Message
	}
	return plan, err
}

// edit returns the change that makes one request.
func (s Spot) edit(r rewrite.Request) (*Change, error) {
	if s.planner.editors[s.family] == nil {
		return nil, ErrByHand
	}
	at, assumes := s.request(r).At, r.Assumes()
	if cedit.IsAboutLoop(r.Verb) {
		at = s.origin(s.Location)
	}
	if r.Verb == cedit.CopyLocal {
		assumes = result.Action{Verb: result.Promote}.Assumes()
	}
	group, name := fmt.Sprint(at.File, ":", at.Line), string(r.Verb)
	if r.Verb != result.Interchange {
		name = r.Action.String()
	}
	if slices.Contains([]result.Verb{result.AlwaysInline, result.RemoveNoinline, result.OutlineCold}, r.Verb) {
		group = "inline " + group
	}
	change := &Change{Key: name + " " + group, Group: group, Summary: rewrite.Summary{Assumes: assumes}}
	change.Edit = func(d *rewrite.Draft) (rewrite.Summary, error) {
		plan, err := s.make(d, r)
		if err != nil && s.isC() && (r.Verb == result.MoveStatement || r.Verb == result.SplitLoop) {
			if after, failure := s.makeAfter(d, cedit.StructureJumps, r); failure == nil {
				plan, err = after, nil
			}
		}
		return rewrite.Summary{Message: plan.Message, Assumes: assumes}, err
	}
	if r.Verb == result.LoopPragma || r.Verb == result.InvariantDivisor || r.Verb == result.Reassociate {
		plan, _ := s.make(s.planner.project.Draft(), r)
		change.Rounds = plan.Rounds || r.Argument == "vectorize(assume_safety)" && s.family == language.Clang
	}
	// These leave the compiler's verdict as it is.
	change.Blind = slices.Contains([]result.Verb{result.Select, result.InvariantDivisor, result.Prefetch, result.Reserve, result.Preallocate, result.Extreme}, r.Verb) ||
		!s.isC() && r.Verb != result.OutlineCold
	return change, nil
}

// reassociate licenses the statements that make the sums. The pragma goes by the text, so one in
// the loop does not reach a function that the loop calls.
func (s Spot) reassociate(updates []*remark.Record, first remark.Location) (*Change, error) {
	action := result.Action{Verb: result.Reassociate}
	change, err := s.edit(rewrite.Request{Action: action, At: first})
	if err != nil {
		return nil, err
	}
	editFirst := change.Edit
	change.Key, change.Group, change.Rounds = "reassociate "+s.place(), s.place(), true
	change.Edit = func(d *rewrite.Draft) (rewrite.Summary, error) {
		// A sum that the first edit has reached needs none of its own.
		others := slices.DeleteFunc(slices.Clone(updates), func(update *remark.Record) bool {
			own, err := s.make(d.Clone(), rewrite.Request{Action: action, At: update.Location})
			known, _ := s.make(d.Clone(), rewrite.Request{Action: action, At: first})
			return update.Location.IsZero() || err != nil || slices.Equal(own.Edits, known.Edits)
		})
		summary, err := editFirst(d)
		for _, update := range others {
			_, _ = s.make(d, rewrite.Request{Action: action, At: update.Location}) // another may have reached it by now
		}
		return summary, err
	}
	return change, nil
}
