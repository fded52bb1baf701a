package diff

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/whyopt/whyopt/internal/analysis/verdict"
	"github.com/whyopt/whyopt/internal/program/symname"
	"github.com/whyopt/whyopt/remark"
)

// A judgement says of each pair of sites what changed, and whether that is for the worse.
type judgement struct {
	matcher
	result Result
	// inOld and inNew hold the qualified names of each build's functions.
	inOld, inNew map[string]bool
	err          error
}

func judge(old, new *verdict.Survey) (*Result, error) {
	j := &judgement{matcher: matcher{map[string]string{}}, result: Result{Schema: Schema, Changes: []Change{}}}
	j.inOld, j.inNew = j.names(old), j.names(new)
	seen := map[sameLoop]bool{}
	for _, p := range j.match(old.Sites, new.Sites) {
		switch {
		case p.old != nil && p.new != nil:
			j.result.Compared++
			seen[j.identify(p.old)], seen[j.identify(p.new)] = true, true
		case cmp.Or(p.old, p.new).Topic == verdict.Loop && seen[j.identify(cmp.Or(p.old, p.new))]:
			continue
		}
		switch cmp.Or(p.new, p.old).Topic {
		case verdict.Loop:
			j.loop(p)
		case verdict.Call:
			j.call(p)
		case verdict.Cost:
			j.cost(p)
		case verdict.Frame:
			j.spills(p)
		}
	}
	return &j.result, j.err
}

// A sameLoop is shared by the loops of a function's clones, of which one more or less is no news.
type sameLoop struct {
	function, place string
	progress        int
}

func (j *judgement) identify(s *verdict.Site) sameLoop {
	return sameLoop{j.name(s.Function), fmt.Sprint(s.Topic, s.Location, s.InlinedAt), progress(s)}
}

func (j *judgement) names(survey *verdict.Survey) map[string]bool {
	names := map[string]bool{}
	for symbol := range survey.Functions {
		names[j.name(symbol)] = true
	}
	return names
}

// add lists a change, whose sides the caller fills in.
func (j *judgement) add(p pair, effect Effect, decision, message string) *Change {
	site := cmp.Or(p.new, p.old)
	display := symname.Short(site.Function)
	c := Change{
		Effect: effect, Decision: decision, Message: message, Function: site.Function, Display: display, Frame: display,
		Location: site.Location, InlinedAt: append([]remark.Location{}, site.InlinedAt...),
	}
	if len(site.Frames) > 0 {
		c.Frame = site.Frames[0]
	}
	for _, s := range []*verdict.Site{p.old, p.new} {
		if s != nil {
			c.Share, c.Count, c.LoopDepth = max(c.Share, s.Share), max(c.Count, s.Count), max(c.LoopDepth, s.Depth)
		}
	}
	j.result.Changes = append(j.result.Changes, c)
	return &j.result.Changes[len(j.result.Changes)-1]
}

// addVerdicts lists a change with each build's verdict, or the reason for its refusal.
func (j *judgement) addVerdicts(p pair, effect Effect, decision, message string) {
	side := func(site *verdict.Site, worse bool) *Side {
		if site == nil {
			return nil
		}
		why, err := site.Why(site.Done && !(site.Refused && worse))
		j.err = cmp.Or(j.err, err)
		return &Side{why.Kind, why.Outcome, cmp.Or(why.Message, "a scalar loop, on which the vectorizer said nothing"), cmp.Or(why.Location, site.Location), why.Notes}
	}
	c := j.add(p, effect, decision, message)
	c.Old, c.New = side(p.old, effect == Improvement), side(p.new, effect == Regression)
}

// progress ranks a site: refused, done in some versions, or done.
func progress(s *verdict.Site) int {
	switch {
	case !s.Done:
		return 0
	case s.Refused:
		return 1
	}
	return 2
}

// flipped lists a verdict that has turned, and reports whether it has.
func (j *judgement) flipped(p pair, decision, prefix, done string) bool {
	before, after := progress(p.old), progress(p.new)
	switch {
	case before+after == 3:
		done += " in every version"
	case after == 1:
		done += " in some versions"
	}
	switch {
	case after < before:
		j.addVerdicts(p, Regression, decision, prefix+"no longer "+done)
	case after > before:
		j.addVerdicts(p, Improvement, decision, prefix+"now "+done)
	}
	return after != before
}

func (j *judgement) loop(p pair) {
	switch {
	case p.old == nil:
		j.addVerdicts(p, Neutral, "loop", "a new loop")
		return
	case p.new == nil:
		j.addVerdicts(p, Neutral, "loop", "a loop is gone")
		return
	case j.flipped(p, verdict.Vectorize, "", "vectorized"):
	case p.old.Width != p.new.Width:
		j.addVerdicts(p, Neutral, verdict.Vectorize, "vectorized at another width")
	default:
		if lost, gained := traitsOnlyIn(p.old, p.new), traitsOnlyIn(p.new, p.old); lost != nil || gained != nil {
			c := j.add(p, Neutral, "loop", "the loop is compiled differently")
			c.Old, c.New = lost, gained
		}
	}
	j.spills(p)
}

// traitsOnlyIn sums up what is true of one loop and not of the other. It returns nil if nothing is.
func traitsOnlyIn(site, other *verdict.Site) *Side {
	const shown = 3
	var side *Side
	var messages []string
	for _, trait := range site.Traits {
		if other.HasTrait(trait) {
			continue
		}
		if messages = append(messages, trait.Message); side == nil {
			side = &Side{Kind: trait.Kind, Outcome: trait.Outcome, Location: trait.Location}
		}
	}
	if len(messages) > shown {
		messages = append(messages[:shown], fmt.Sprintf("and %d more", len(messages)-shown))
	}
	if side != nil {
		side.Message = strings.Join(messages, "; ")
	}
	return side
}

func (j *judgement) call(p pair) {
	switch {
	case p.old == nil:
		j.result.CallsAdded++
	case p.new == nil:
		j.result.CallsRemoved++
	default:
		j.flipped(p, verdict.Inline, cmp.Or(p.new.Subject, "the callee")+" is ", "inlined")
	}
}

// inBoth reports whether both builds have a pair's function. In any other, a cost has no baseline.
func (j *judgement) inBoth(p pair) bool {
	name := j.name(cmp.Or(p.new, p.old).Function)
	return p.old != nil && p.new != nil || j.inOld[name] && j.inNew[name]
}

func (j *judgement) ifInBoth(p pair, effect Effect) Effect {
	if j.inBoth(p) {
		return effect
	}
	return Neutral
}

func (j *judgement) cost(p pair) {
	switch {
	case p.old == nil:
		j.addVerdicts(p, j.ifInBoth(p, Regression), p.new.Subject, "a new "+p.new.Subject)
	case p.new == nil:
		j.addVerdicts(p, j.ifInBoth(p, Improvement), p.old.Subject, "the "+p.old.Subject+" is gone")
	}
}

// spills judges a change in number only if it is large, since any edit moves a few registers.
func (j *judgement) spills(p pair) {
	var before, after int
	if p.old != nil {
		before = p.old.Spills
	}
	if p.new != nil {
		after = p.new.Spills
	}
	farMore := func(a, b int) bool { return 2*a >= 3*b && a >= b+2 }
	if before == after || !j.inBoth(p) {
		return
	}
	effect, message := Neutral, "a few spills more or less"
	switch {
	case before == 0:
		effect, message = Regression, "new spills"
	case after == 0:
		effect, message = Improvement, "no more spills"
	case farMore(after, before):
		effect, message = Regression, "more spills"
	case farMore(before, after):
		effect, message = Improvement, "fewer spills"
	}
	c := j.add(p, effect, "spill", message)
	c.Old, c.New = &Side{Message: fmt.Sprintf("spills and reloads: %d", before)}, &Side{Message: fmt.Sprintf("spills and reloads: %d", after)}
}
