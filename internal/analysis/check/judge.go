package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/analysis/join"
	"github.com/whyopt/whyopt/internal/analysis/verdict"
	"github.com/whyopt/whyopt/internal/program/symname"
	"github.com/whyopt/whyopt/remark"
)

// A subject is what an assertion's name stands for.
type subject int

const (
	unknown      subject = iota
	optimization         // a decision family, such as vectorize or inline
	tag
	kind
)

func (c *checker) subjectOf(name string) (s subject) {
	for undeclared := range c.undeclared {
		if (&catalog.Kind{Name: undeclared}).Is(name) {
			s = kind
		}
	}
	for _, k := range c.session.Catalog().Kinds() {
		switch {
		case name == "":
		case k.Family == name:
			return optimization
		case slices.Contains(k.Tags, name):
			s = tag
		case s == unknown && k.Is(name):
			s = kind
		}
	}
	return s
}

func (s subject) matches(name string, e *evidence) bool {
	switch s {
	case optimization:
		return e.Declared != nil && e.Declared.Family == name
	case tag:
		return e.Has(name)
	}
	return (&catalog.Kind{Name: e.Kind}).Is(name)
}

// achieves reports whether the evidence shows that an optimization, or one with a tag, was done. The
// vectorizer of straight-line code is a family of its own, but vectorizes all the same. LLVM also
// files mere advice as passed.
func (e *evidence) achieves(name string) bool {
	return e.Outcome == remark.Passed && e.Declared != nil && (e.Declared.Family == name || e.Has(name) && (e.Declared.Family != "" || !e.Has("noise")))
}

func (c *checker) judge(claim *claim) (Assertion, error) {
	a := Assertion{Location: remark.Location{File: claim.file, Line: claim.last}, Verb: claim.verb, Name: claim.name, Status: Failed, Causes: []Cause{}}
	a.Excerpt = c.session.Sources().Excerpt(a.Location)
	loops := claim.loops
	if len(loops) == 0 {
		loops = claim.around
	}
	subject := c.subjectOf(claim.name)
	switch {
	case claim.verb != expect && claim.verb != forbid, claim.name == "":
		a.Status, a.Message = Invalid, "write `whyopt: expect NAME` or `whyopt: forbid NAME`"
	case subject == unknown:
		a.Status, a.Message = Invalid, fmt.Sprintf("%q is no optimization, tag or kind: whyopt catalog list shows them", claim.name)
	case !claim.hasCode && len(loops) == 0 && !slices.ContainsFunc(claim.own, func(e evidence) bool { return e.tied || e.Outcome == remark.Passed }):
		a.Message = "it matches no code: the line has none, or its code was optimized away or not linked"
	case claim.name == verdict.Vectorize && len(loops) > 0:
		return a, c.judgeLoops(&a, loops)
	case claim.verb == expect:
		c.judgeExpected(&a, claim, subject)
	default:
		c.judgeForbidden(&a, claim, subject)
	}
	return a, nil
}

func (c *checker) judgeLoops(a *Assertion, loops []*join.Hotspot) error {
	for _, h := range loops {
		site, err := c.verdicts.Loop(h)
		if err != nil {
			return err
		}
		if a.Verb == expect && !site.Refused || a.Verb == forbid && !site.Done {
			continue
		}
		why, err := site.Why(a.Verb == forbid)
		if err != nil {
			return err
		}
		a.Causes = append(a.Causes, Cause{
			Kind: why.Kind, Message: cmp.Or(why.Message, "the vectorizer said nothing of this loop: is it on at this optimization level?"), Location: why.Location,
			Function: site.Function, Display: symname.Short(site.Function), InlinedAt: append([]remark.Location{}, site.InlinedAt...),
			Notes: why.Notes, Suggestions: why.Suggestions,
		})
	}
	state, count := "vectorized", len(a.Causes)
	if count == 0 {
		a.Status, count = Passed, len(loops)
	}
	if (a.Verb == expect) != (a.Status == Passed) {
		state = "not vectorized"
	}
	if a.Message = state; len(loops) > 1 {
		a.Message = fmt.Sprintf("%s in %d of %d copies", state, count, len(loops))
	}
	return nil
}

// judgeExpected wants a success, or for a kind a record of it, and no refusal on any copy.
func (c *checker) judgeExpected(a *Assertion, claim *claim, s subject) {
	all := claim.own
	if s != optimization {
		all = slices.Concat(all, claim.within)
	}
	var met, refusals, rivals []evidence
	families := map[string]bool{}
	for _, e := range all {
		if s == kind && s.matches(claim.name, &e) || s != kind && e.achieves(claim.name) {
			if met = append(met, e); e.Declared != nil && e.Declared.Decides {
				families[e.Declared.Family] = true
			}
		}
	}
	for _, e := range claim.own {
		decided := e.Declared != nil && e.Declared.Decides
		switch {
		case s == kind && decided && e.tied && families[e.Declared.Family] && !s.matches(claim.name, &e):
			refusals = append(refusals, e)
		case s != kind && s.matches(claim.name, &e) && e.Outcome != remark.Passed && (e.tied && decided || len(met) == 0):
			refusals = append(refusals, e)
		case decided && e.Declared.Anchor == catalog.AnchorLoop:
			rivals = append(rivals, e)
		}
	}
	switch {
	case len(refusals) > 0:
		a.Message = "it does not hold on every copy"
		if len(met) == 0 {
			a.Message = "the compiler declined"
		}
		c.blame(a, refusals)
	case len(met) == 0:
		a.Message = "the compiler reports no " + claim.name + " at this line"
		c.blame(a, rivals)
	default:
		a.Status, a.Message = Passed, met[0].Message
	}
}

// judgeForbidden wants that an optimization did not happen, or that no record of a kind, and no cost
// with a tag, holds on any copy.
func (c *checker) judgeForbidden(a *Assertion, claim *claim, s subject) {
	all := claim.own
	if s != optimization {
		all = slices.Concat(all, claim.within)
	}
	found := slices.DeleteFunc(slices.Clone(all), func(e evidence) bool {
		switch {
		case s == optimization:
			return !e.achieves(claim.name)
		case !s.matches(claim.name, &e):
			return true
		}
		return s == tag && !e.observed && (e.Outcome == remark.Passed || e.Declared.Weight == catalog.WeightInfo || e.Has("noise"))
	})
	if len(found) == 0 {
		a.Status, a.Message = Passed, "there is none"
		return
	}
	a.Message = "it is there"
	c.blame(a, found)
}

// blame lists the evidence as causes, the weightiest first and each once.
func (c *checker) blame(a *Assertion, list []evidence) {
	rank := func(e evidence) int {
		if e.Declared == nil || e.observed {
			return 0
		}
		return e.Declared.Weight.Rank()
	}
	slices.SortStableFunc(list, func(x, y evidence) int { return cmp.Compare(rank(y), rank(x)) })
	seen := map[string]bool{}
	for _, e := range list {
		cause := Cause{Kind: e.Kind, Message: e.Message, Location: e.Location, Function: e.function, Display: symname.Short(e.function), InlinedAt: []remark.Location{}}
		key := []string{e.Message, e.Location.String(), e.function}
		for _, site := range e.inlinedAt {
			site = c.session.Sources().Locate(site)
			cause.InlinedAt, key = append(cause.InlinedAt, site), append(key, site.String())
		}
		if joined := strings.Join(key, "\n"); !seen[joined] {
			seen[joined], a.Causes = true, append(a.Causes, cause)
		}
	}
}
