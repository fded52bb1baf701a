package rewrite

import (
	"errors"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

const arraysApart = "the arrays that the loop names differently do not overlap"

// maxStatements bounds the loops whose statements are put in order, which takes cubic time.
const maxStatements = 64

func (d *Draft) countedLoop(site Site) (*countedLoop, error) {
	l, err := d.loop(site)
	if err != nil {
		return nil, err
	}
	if len(l.statements) > maxStatements {
		return nil, errors.New("the loop is too long to rearrange")
	}
	return l.counted()
}

// written returns a run's text as it stands.
func (f *file) written(r run) string { return f.text[f.tokens[r.first].Start:f.tokens[r.last].End] }

// Reorder puts the statements of the loop at a site in the order in which its dependences run.
func (d *Draft) Reorder(site Site) (Summary, error) {
	c, err := d.countedLoop(site)
	if err != nil {
		return Summary{}, err
	}
	order := slices.Concat(schedule(c.precedence(false))...)
	if slices.IsSorted(order) {
		return Summary{}, errors.New("no other order of the statements removes a dependence")
	}
	var edits []udiff.Edit
	var message string
	passages := c.passages()
	for place, s := range order {
		if s == place {
			continue
		}
		if message == "" {
			message = "move `" + c.spelling(c.statements[s]) + "` before `" + c.spelling(c.statements[place]) + "`"
		}
		edits = append(edits, passages[place].replaceBy(passages[s].text))
	}
	return Summary{message, arraysApart}, d.edit(c.file, edits...)
}

// Split makes several loops of the one at a site, so that no dependence between two of its
// statements is carried from one iteration to another unless it is on a cycle.
func (d *Draft) Split(site Site) (Summary, error) {
	c, err := d.countedLoop(site)
	if err != nil {
		return Summary{}, err
	}
	groups := schedule(c.precedence(true))
	if len(groups) < 2 || !c.carries() {
		return Summary{}, errors.New("the loop has no statement that would gain from a loop of its own")
	}
	first := c.statements[0].first
	gap := " "
	if c.startsLine(first) {
		gap = "\n" + c.indent(first)
	}
	passages := c.passages()
	body := func(group []int) string {
		texts := make([]string, len(group))
		for i, s := range group {
			texts[i] = passages[s].text
		}
		return strings.Join(texts, gap)
	}
	all := passage{start: passages[0].start, end: passages[len(passages)-1].end}
	head, tail := c.written(run{c.extent.first, c.block.first})+gap, c.text[all.end:c.tokens[c.extent.last].End]
	var others []string
	for _, group := range groups[1:] {
		others = append(others, head+body(group)+tail)
	}
	message := "split the loop, so that `" + c.spelling(c.statements[groups[0][0]]) + "` runs first in a loop of its own"
	return Summary{message, arraysApart}, d.edit(c.file, append(c.surround(nil, others), all.replaceBy(body(groups[0])))...)
}

// carries reports whether the text shows that one iteration may depend on another.
func (c *countedLoop) carries() bool {
	for _, a := range c.all {
		for _, b := range c.all {
			if a.written && !c.declares(a) && a.root() != c.counter && relate(a.path, b.path) != apart {
				if distance, known := c.distance(a, b); !known || distance != 0 {
					return true
				}
			}
		}
	}
	return false
}

// LoadEarly reads at the top of the loop's body the elements that a later iteration overwrites.
func (d *Draft) LoadEarly(site Site) (Summary, error) {
	c, err := d.countedLoop(site)
	if err != nil {
		return Summary{}, err
	}
	var edits []udiff.Edit
	var texts, names []string
	for _, a := range c.all {
		if !c.isLateLoad(a) {
			continue
		}
		text := c.spelling(a.whole())
		if !slices.Contains(texts, text) {
			name := a.root() + "_ahead"
			for !c.isFree(name, names) {
				name += "_"
			}
			texts, names = append(texts, text), append(names, name)
			first := c.statements[0].first
			edits = append(edits, insert(c.tokens[first].Start, autoType(site.CXX)+name+" = "+text+";\n"+c.indent(first)))
		}
		edits = append(edits, c.replace(a.whole(), names[slices.Index(texts, text)]))
	}
	if len(texts) == 0 {
		return Summary{}, errors.New("no load of the loop can safely be made earlier")
	}
	return Summary{"read " + quoted(texts) + " at the top of the loop's body", arraysApart}, d.edit(c.file, edits...)
}

// isLateLoad reports whether every iteration reads an element after a store that will reach it
// later, and after none that reaches it now.
func (c *countedLoop) isLateLoad(load *access) (late bool) {
	if load.written || c.declares(load) || !c.isUnconditional(load) {
		return false
	}
	for _, store := range c.all {
		if s := c.statementOf(store); !store.written || s < 0 || s >= c.statementOf(load) || relate(load.path, store.path) == apart {
			continue
		}
		distance, known := c.distance(load, store)
		if !known || distance == 0 {
			return false
		}
		late = late || distance > 0
	}
	return late
}

// Interchange swaps the loop at a site with the one whose whole body it is.
func (d *Draft) Interchange(site Site) (Summary, error) {
	inner, err := d.countedLoop(site)
	if err != nil {
		return Summary{}, err
	}
	around := inner.extent.first - 1
	for inner.is(around, "{") {
		around--
	}
	outer, err := inner.file.loop(around, site.CXX)
	if err != nil || len(outer.statements) != 1 || outer.statements[0] != inner.extent || !outer.is(outer.extent.first, "for") ||
		len(outer.directives(outer.extent)) > 0 {
		return Summary{}, errors.New("the loop is not the whole body of another")
	}
	for _, a := range outer.all {
		for _, header := range []run{inner.header, outer.header} {
			if a.written && !header.holds(a.start()) && len(outer.uses(header, a.root())) > 0 || outer.hasEffects(a) {
				return Summary{}, errors.New("the bounds of one loop depend on the other")
			}
		}
	}
	edits := []udiff.Edit{inner.replace(inner.header, inner.written(outer.header)), inner.replace(outer.header, inner.written(inner.header))}
	return Summary{"interchange the two loops", "no iteration depends on one that the new order would put after it"}, d.edit(inner.file, edits...)
}

// MoveBefore puts the statement of the loop at a site that holds one place just before the statement
// that holds another. It relies on an analysis that has found this sound, and so takes any loop.
func (d *Draft) MoveBefore(site, moved, target Site) (Summary, error) {
	l, err := d.loop(site)
	if err != nil {
		return Summary{}, err
	}
	statementAt := func(place Site) int {
		f, token, err := d.at(place)
		return slices.IndexFunc(l.statements, func(r run) bool { return err == nil && f == l.file && r.holds(token) })
	}
	from, to := statementAt(moved), statementAt(target)
	if to < 0 || from <= to || len(l.directives(l.extent)) > 0 {
		return Summary{}, errors.New("the two statements are not both plainly in the loop's body")
	}
	// The analysis sees memory, and not the variables that the statements between declare or step.
	passed := run{l.statements[to].first, l.statements[from].first - 1}
	if l.has(passed, "break", "continue", "return", "goto", "throw") || slices.ContainsFunc(l.all, func(a *access) bool {
		other := l.statements[from]
		if other.holds(a.start()) {
			other = passed
		} else if !passed.holds(a.start()) {
			return false
		}
		return len(a.path) == 1 && a.written && len(l.uses(other, a.root())) > 0
	}) {
		return Summary{}, errors.New("the statement needs what the ones before it do")
	}
	passages := l.passages()
	edits := []udiff.Edit{passages[to].replaceBy(passages[from].text)}
	for s := to; s < from; s++ {
		edits = append(edits, passages[s+1].replaceBy(passages[s].text))
	}
	return Summary{"move `" + l.spelling(l.statements[from]) + "` before `" + l.spelling(l.statements[to]) + "`", arraysApart}, d.edit(l.file, edits...)
}

// ComputeEarly computes at the top of the body of the loop at a site the value that a later statement,
// at another, assigns to a variable for the next iteration.
func (d *Draft) ComputeEarly(site, update Site) (Summary, error) {
	c, err := d.countedLoop(site)
	if err != nil {
		return Summary{}, err
	}
	f, token, err := d.at(update)
	at := slices.IndexFunc(c.statements, func(r run) bool { return err == nil && f == c.file && r.holds(token) })
	if at < 1 || !c.tokens[c.statements[at].first].Name || !c.is(c.statements[at].first+1, "=") {
		return Summary{}, errors.New("the update is no plain assignment in the loop's body")
	}
	value, passed := run{c.statements[at].first + 2, c.statements[at].last - 1}, run{c.statements[0].first, c.statements[at].first - 1}
	for _, a := range c.all {
		if !value.holds(a.start()) {
			continue
		}
		if a.written || c.declares(a) && a.root() != c.counter || slices.ContainsFunc(c.all, func(store *access) bool {
			return store.written && passed.holds(store.start()) && relate(a.path, store.path) != apart
		}) {
			return Summary{}, errors.New("the value needs what the statements before it do")
		}
	}
	name := c.tokens[c.statements[at].first].Text + "_next"
	for !c.isFree(name, nil) {
		name += "_"
	}
	early := insert(c.tokens[passed.first].Start, autoType(site.CXX)+name+" = "+c.written(value)+";\n"+c.indent(passed.first))
	return Summary{"compute `" + c.spelling(value) + "` at the top of the loop's body", arraysApart}, d.edit(c.file, early, c.replace(value, name))
}
