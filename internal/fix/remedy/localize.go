package remedy

import (
	"errors"
	"slices"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/fix/rewrite"
	"github.com/whyopt/whyopt/internal/fix/rewrite/cedit"
	"github.com/whyopt/whyopt/remark"
)

// localize moves a loop's fixed accesses to locals, once the accessors that hide some are written
// out. Where it has none, they are in code that it calls: it then copies the first of the escaped
// variables, or changes the captures of the lambda that makes an access.
func (s Spot) localize(escaped []string, access remark.Location) (*Change, error) {
	ask := func(verb result.Verb, argument string) rewrite.Request {
		return rewrite.Request{Action: result.Action{Verb: verb, Argument: argument}, At: s.Location}
	}
	change, err := s.edit(ask(result.HoistLoad, ""))
	if err != nil {
		return nil, err
	}
	loads := *change
	all := func(d *rewrite.Draft) (rewrite.Plan, error) {
		expanded := d.Clone()
		direct, _ := s.make(d.Clone(), ask(result.HoistLoad, ""))
		if plan, err := s.makeAfter(expanded, cedit.ExpandAccessors, ask(result.HoistLoad, "")); err == nil && len(plan.Edits) > len(direct.Edits) {
			*d = *expanded
			return plan, nil
		}
		plan, err := s.make(d, ask(result.HoistLoad, ""))
		others := []rewrite.Request{{Action: result.Action{Verb: cedit.CaptureValues}, At: access}}
		if len(escaped) > 0 {
			others = slices.Insert(others, 0, ask(cedit.CopyLocal, escaped[0]))
		}
		for _, other := range others {
			if err != nil {
				if instead, failure := s.make(d, other); failure == nil {
					return instead, nil
				}
			}
		}
		return plan, err
	}
	change.Edit = func(d *rewrite.Draft) (rewrite.Summary, error) {
		plan, err := all(d)
		return rewrite.Summary{Message: plan.Message, Assumes: change.Assumes}, err
	}
	loads.Key += " loads"
	loads.Edit = func(d *rewrite.Draft) (rewrite.Summary, error) {
		failed, _ := all(d.Clone())
		plan, err := s.make(d, ask(cedit.HoistOnly, ""))
		if err == nil && slices.Equal(plan.Edits, failed.Edits) {
			err = errors.New("the loop has no store to leave in place")
		}
		return rewrite.Summary{Message: plan.Message, Assumes: change.Assumes}, err
	}
	change.Fallback = &loads
	return change, nil
}
