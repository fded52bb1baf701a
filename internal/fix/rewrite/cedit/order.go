package cedit

import (
	"errors"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/fix/rewrite"
	"github.com/whyopt/whyopt/internal/program/clangast"
)

// A piece is a statement of a loop's body, or of an arm of an if that is one.
type piece struct {
	statement *node
	// more are the statements after it that use a temporary which it sets, and so stay with it.
	more []*node
	span rewrite.Span
	// test is that if's condition, and otherwise is set in its else.
	test      *node
	otherwise bool
	text      string
}

// mostPieces bounds the statements that are put in order, which takes cubic time.
const mostPieces = 64

// pieces takes statements apart. With open set, so it does the ifs whose conditions the loop does not change.
func (t *task) pieces(n *nest, statements []*node, open bool) (all []piece, _ error) {
	if len(statements) > 1 || open {
		if err := refuseHidden(t.hiddenIn(n.body)); err != nil {
			return nil, err
		}
	}
	for i, passage := range t.passages(statements) {
		s := statements[i]
		if last := len(all) - 1; last >= 0 && all[last].test == nil && n.needsEarlier(statements[i:]) {
			all[last].more, all[last].span.End = append(all[last].more, s), passage.End
			all[last].text = t.textOf(all[last].span)
			continue
		}
		if !open || len(n.temporariesOf(s)) > 0 || !s.Is("IfStmt") || s.Has(clangast.HasInit|clangast.Constexpr) || !isPlain(s) || s.Find("DeclStmt") != nil || !n.isSettled(s.Inner[0]) {
			all = append(all, piece{statement: s, span: passage, text: t.textOf(passage)})
			continue
		}
		for arm, block := range s.Inner[1:] {
			for _, inner := range statementsOf(block) {
				all = append(all, piece{statement: inner, test: s.Inner[0], otherwise: arm == 1, text: t.textOf(t.statementSpan(inner))})
			}
		}
	}
	if len(all) > mostPieces {
		return nil, errors.New("the loop is too long to rearrange")
	}
	// What a statement declares, no other may come to see or cease to see.
	for _, statement := range statements {
		for _, declared := range statement.Inner {
			if statement.Is("DeclStmt") && (!declared.Is("VarDecl") || !isAutomatic(declared) || slices.ContainsFunc(statements, func(other *node) bool {
				return hasOther(other, declared) || t.count(other, declared.Name) > len(namings(other, declared)) && other != statement
			})) {
				return nil, errors.New("a declaration in the loop bears on how another statement reads")
			}
		}
	}
	return all, nil
}

// temporariesOf returns the variables that a statement names, and that are declared outside the loop
// but carry nothing into an iteration or out of the loop.
func (n *nest) temporariesOf(statement *node) (found []*node) {
	for use := range statement.All() {
		if v := use.Ref; use.Is("DeclRefExpr") && v.Is("VarDecl") && v.Type.IsScalar() && v.Type.Class != clangast.Pointer && !slices.Contains(found, v) && !n.loop.Holds(v) && n.isSealed(v) &&
			statement.Parent == n.body && isSetFirst(n.body.Inner, v) && len(namings(n.loop, v)) == len(namings(n.body, v)) && n.isDeadAfter(v, n.loop) {
			found = append(found, v)
		}
	}
	return found
}

// needsEarlier reports whether some statements, the last of the body, read a temporary before they set it.
func (n *nest) needsEarlier(rest []*node) bool {
	return slices.ContainsFunc(rest, func(statement *node) bool {
		return slices.ContainsFunc(n.temporariesOf(statement), func(v *node) bool { return !isSetFirst(rest, v) })
	})
}

// hasOther reports whether a statement uses the name of a variable for something else.
func hasOther(statement, variable *node) bool {
	return statement.Any(func(n *node) bool {
		return n.Is("DeclRefExpr", "MemberExpr") && n.Name == variable.Name && n.Ref != variable && (n.Is("DeclRefExpr") || bare(n.Inner[0]).Has(clangast.Implicit))
	})
}

// count returns how often a node's text has a word, other than as a member.
func (t *task) count(n *node, word string) (found int) {
	s := t.open(t.editor.spell(n.Begin.File.Path))
	for i := s.tokenFrom(int(n.Begin.Offset)); i <= s.tokenFrom(int(n.End.Offset)); i++ {
		if s.is(i, word) && !s.is(i-1, ".", "->", "::") {
			found++
		}
	}
	return found
}

// isSettled reports whether a condition has the same value in an iteration, whenever it is tested.
func (n *nest) isSettled(test *node) bool {
	return !slices.ContainsFunc(n.within(test), func(read access) bool {
		return read.write || slices.ContainsFunc(n.within(n.body), func(other access) bool { return !n.distance(read, other).never })
	})
}

// accessesOf returns those of each piece. To name a variable of the loop's body counts as a read of it.
func (n *nest) accessesOf(pieces []piece) (groups [][]access) {
	for _, p := range pieces {
		var own []access
		for _, statement := range append([]*node{p.statement}, p.more...) {
			var temporaries []*node
			if p.span.File != "" { // it has all the statements that share their values
				temporaries = n.temporariesOf(statement)
			}
			own = append(own, slices.DeleteFunc(n.within(statement), func(a access) bool { return slices.Contains(temporaries, a.root) })...)
			for use := range statement.All() {
				if use.Is("DeclRefExpr") && use.Ref != nil && n.body.Holds(use.Ref) {
					own = append(own, access{place: place{root: declarer(use.Ref)}, at: use})
				}
			}
		}
		groups = append(groups, own)
	}
	return groups
}

// declarer returns the variable that a structured binding is a part of, or else the declaration itself.
func declarer(declaration *node) *node {
	if declaration.Is("BindingDecl") {
		return declaration.Parent
	}
	return declaration
}

// assemble returns the text of some pieces, with those that share a condition under one if.
func (t *task) assemble(pieces []piece, order []int, at *node) (statements []string) {
	for len(order) > 0 {
		first, run := pieces[order[0]], 1
		if first.test == nil {
			statements, order = append(statements, first.text), order[1:]
			continue
		}
		texts := []string{first.text}
		for ; run < len(order) && pieces[order[run]].test == first.test && pieces[order[run]].otherwise == first.otherwise; run++ {
			texts = append(texts, pieces[order[run]].text)
		}
		test := t.quote(first.test)
		if first.otherwise {
			test = "!" + t.operand(first.test)
		}
		statements, order = append(statements, t.block(at, "if ("+test+")", texts...)), order[run:]
	}
	return statements
}

// reorder puts a loop's statements in the order in which its dependences run.
func reorder(t *task) (string, error) {
	n, err := t.hotNest()
	if err != nil {
		return "", err
	}
	var blocks []*node
	for block := range n.body.All() {
		if block.Is("CompoundStmt") && !block.Parent.Is("StmtExpr") && block.Around(loopKinds...) == n.loop && block.Function() == t.function && block.Around("SwitchStmt") == n.loop.Around("SwitchStmt") && isPlain(block) {
			blocks = append(blocks, block)
		}
	}
	message, err := t.firstThat(blocks, "the loop has but one statement", func(t *task, block *node) (string, error) { return t.reorderBlock(n, block, false) })
	if err != nil {
		if across, failure := t.firstThat([]*node{n.body}, "", func(t *task, body *node) (string, error) { return t.reorderBlock(n, body, true) }); failure == nil {
			return across, nil
		}
	}
	return message, err
}

func (t *task) reorderBlock(n *nest, block *node, open bool) (string, error) {
	statements := statementsOf(block)
	pieces, err := t.pieces(n, statements, open)
	if err != nil {
		return "", err
	}
	order := slices.Concat(schedule(n.precedence(n.accessesOf(pieces), pieces, false))...)
	if slices.IsSorted(order) {
		return "", errors.New("no other order of the statements removes a dependence")
	}
	passages := t.passages(statements)
	if open {
		text := strings.Join(t.assemble(pieces, order, statements[0]), "\n"+t.source.indent(passages[0].Start))
		if !block.Is("CompoundStmt") {
			t.change(t.statementSpan(n.loop), t.block(n.loop, t.textOf(t.header(n.loop)), text))
		} else {
			t.change(rewrite.Span{File: t.source.path, Start: passages[0].Start, End: passages[len(passages)-1].End}, text)
		}
	}
	moved := 0
	for place, s := range slices.Backward(order) {
		if s != place {
			if moved = place; !open {
				t.change(pieces[place].span, pieces[s].text)
			}
		}
	}
	return "move `" + t.quote(pieces[order[moved]].statement) + "` before `" + t.quote(pieces[moved].statement) + "`", nil
}

// distribute makes several loops of one, so that a dependence between two of its statements is
// carried from one iteration to another only if it is on a cycle.
func distribute(t *task) (string, error) {
	n, err := t.hotNest()
	if err != nil {
		return "", err
	}
	if t.hasPragmas(n.loop) {
		return "", errors.New("the loop has a pragma")
	}
	return t.firstThat([]*node{nil, n.body}, "", func(t *task, opened *node) (string, error) {
		statements := statementsOf(n.body)
		pieces, err := t.pieces(n, statements, opened != nil)
		if err != nil {
			return "", err
		}
		accesses := n.accessesOf(pieces)
		groups := n.merge(schedule(n.precedence(accesses, pieces, true)), accesses)
		if len(groups) < 2 {
			return "", errors.New("the loop has no statement that would gain from a loop of its own")
		}
		var loops []string
		for _, group := range groups {
			loops = append(loops, t.block(n.loop, t.textOf(t.header(n.loop)), t.assemble(pieces, group, statements[0])...))
		}
		t.change(t.statementSpan(n.loop), loops[0])
		t.surround(n.loop, surrounding{after: loops[1:]})
		return "split the loop, so that `" + t.quote(pieces[groups[0][0]].statement) + "` runs first in a loop of its own", nil
	})
}

// merge joins neighbouring groups that, even together, carry nothing from one iteration to another.
func (n *nest) merge(groups [][]int, accesses [][]access) (merged [][]int) {
	carries := func(group []int) bool {
		var all []access
		for _, s := range group {
			all = append(all, accesses[s]...)
		}
		return slices.ContainsFunc(all, func(a access) bool {
			return a.write && slices.ContainsFunc(all, func(b access) bool { return n.distance(a, b).isCarried() })
		})
	}
	for _, group := range groups {
		if last := len(merged) - 1; last >= 0 && !carries(slices.Concat(merged[last], group)) {
			merged[last] = slices.Sorted(slices.Values(slices.Concat(merged[last], group)))
		} else {
			merged = append(merged, group)
		}
	}
	return merged
}

// namesLocalOf reports whether an expression names something that is declared within a statement.
func namesLocalOf(expression, statement *node) bool { return mentions(expression, statement.Holds) }

// isSameAtTop reports whether an expression of the body, whose accesses are made in every iteration,
// has the same value at the top of it.
func (n *nest) isSameAtTop(expression *node) bool {
	own, inside := n.within(expression), n.within(n.body)
	if len(own) == 0 || namesLocalOf(expression, n.body) || !n.effectsOf(expression).isPure() || expression.Around(loopKinds...) != n.loop ||
		!slices.ContainsFunc(own, func(a access) bool { return a.always }) {
		return false
	}
	earlier := inside[:slices.IndexFunc(inside, func(a access) bool { return expression.Holds(a.at) })]
	return !slices.ContainsFunc(own, func(read access) bool {
		return slices.ContainsFunc(earlier, func(write access) bool { return n.distance(write, read).mayBe(0, 0) })
	})
}

// loadEarly reads at the top of a loop's body the elements that a later iteration overwrites.
func loadEarly(t *task) (string, error) {
	n, err := t.hotNest()
	if err != nil {
		return "", err
	}
	var texts, declarations []string
	locals := map[string]string{}
	inside := n.within(n.body)
	for i, load := range inside {
		isLate := slices.ContainsFunc(inside[:i], func(store access) bool {
			d := n.distance(load, store)
			return !d.never && d.known[0] && d.steps[0] > 0
		})
		if load.write || load.inCall || !load.always || !isLate || !isLoaded(load.at) || !load.at.Type.IsScalar() || !isPlain(load.at) || isBitField(bare(load.at)) || !n.isSameAtTop(outside(load.at).Parent) {
			continue
		}
		text := t.quote(load.at)
		if locals[text] == "" {
			locals[text] = t.freshName(identifier().FindString(text[:strings.IndexByte(text+"[", '[')]) + "_ahead")
			texts, declarations = append(texts, text), append(declarations, t.declaration(load.at.Type, locals[text], text, true))
		}
		t.replace(load.at, locals[text])
	}
	if len(texts) == 0 {
		return "", errors.New("no load of the loop can be made earlier")
	}
	t.prepend(n.loop, declarations...)
	return "read " + rewrite.List(texts) + " at the top of the loop's body", nil
}

// computeEarly computes at the top of a loop's body the value that a later statement assigns to a
// variable for the next iteration.
func computeEarly(t *task) (string, error) {
	n, err := t.hotNest()
	if err != nil {
		return "", err
	}
	var updates []*node
	statements := statementsOf(n.body)
	for i, statement := range statements {
		if update := unwrapped(statement); isBinary(update, "=") && variableOf(update.Inner[0]) != nil && update.Type.IsScalar() &&
			slices.ContainsFunc(statements[:i], func(earlier *node) bool { return names(earlier, variableOf(update.Inner[0])) }) {
			updates = append(updates, update)
		}
	}
	if asked := t.near(t.At, func(m *node) bool { return slices.Contains(updates, m) }); len(asked) > 0 {
		updates = asked
	}
	return t.firstThat(updates, "the loop assigns no variable after it has used it", func(t *task, update *node) (string, error) {
		value := bare(update.Inner[1])
		if variableOf(value) != nil || !value.Type.IsScalar() || !n.isSameAtTop(update.Inner[1]) {
			return "", errors.New("the value needs what the statements before it do")
		}
		if t.deducesOther(value) {
			return "", errors.New("the value is converted to a type that has no name here")
		}
		name := t.freshName(variableOf(update.Inner[0]).Name + "_next")
		t.replace(update.Inner[1], name)
		t.prepend(n.loop, t.declaration(value.Type, name, t.quote(update.Inner[1]), true))
		return "compute `" + t.quote(update.Inner[1]) + "` at the top of the loop's body", nil
	})
}
