package cedit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/fix/rewrite"
	"github.com/whyopt/whyopt/internal/program/clangast"
)

// A slot is a value at an address that a loop does not change, which a local can stand for.
type slot struct {
	// value is an object, a call that only reads, or a container whose elements the local points to.
	value *node
	text  string
	// place is set for an object.
	place place
	uses  []*node
	// own is what reading the value takes.
	own                  *effects
	container, isUpdated bool
	// needsEntry is set if it is known to exist only when the loop's body is entered.
	needsEntry bool
}

// A localizer finds a loop's slots.
type localizer struct {
	*task
	loop   *node
	all    *effects
	stores bool
	slots  []*slot
	// made holds the accesses that the loop makes even if its body is not entered.
	made []access
	// refusal is why the first value that came close is no slot.
	refusal error
}

// ErrNoSlot says that a loop has nothing that a local could stand for.
var ErrNoSlot = errors.New("the loop has no access that can safely move to a local variable")

func localizeAll(t *task) (string, error)   { return t.localize(true) }
func localizeLoads(t *task) (string, error) { return t.localize(false) }

// localize keeps in local variables what a loop reads from fixed addresses, and with stores set,
// what it updates there.
func (t *task) localize(stores bool) (string, error) {
	loop, err := t.loopAt(t.offset)
	if err != nil {
		return "", err
	}
	z := &localizer{task: t, loop: loop, all: t.effectsOf(loop), stores: stores}
	if err := z.all.understood(); err != nil {
		return "", err
	}
	parts := partsOf(loop)
	for _, part := range append(slices.Clip(parts.setup), parts.condition) {
		if part != nil && !loop.Is("DoStmt") {
			z.made = append(z.made, z.all.within(part)...)
		}
	}
	for _, part := range []*node{parts.condition, parts.body, parts.step} {
		if part != nil && (part == parts.body || !loop.Is("CXXForRangeStmt")) {
			z.search(part)
		}
	}
	// A guard is tried apart, since to quote one may fail.
	attempt := *t
	guard, noGuard := attempt.entry(loop, z.all)
	if noGuard = cmp.Or(noGuard, attempt.err); noGuard != nil && slices.ContainsFunc(z.slots, func(s *slot) bool { return s.needsEntry }) {
		z.slots, z.refusal = slices.DeleteFunc(z.slots, func(s *slot) bool { return s.needsEntry }), noGuard
	}
	if len(z.slots) == 0 {
		if z.refusal != nil {
			return "", fmt.Errorf("%w: %w", ErrNoSlot, z.refusal)
		}
		return "", ErrNoSlot
	}
	if !slices.ContainsFunc(z.slots, func(s *slot) bool { return s.needsEntry }) {
		guard = ""
	}
	return z.write(guard), nil
}

// search takes the largest expressions that are slots.
func (z *localizer) search(n *node) {
	if n.Is("LambdaExpr", "UnaryExprOrTypeTraitExpr", "CXXDefaultArgExpr") {
		return
	}
	inner := n.Inner
	if s := z.candidate(n); s != nil {
		at := slices.IndexFunc(z.slots, func(known *slot) bool { return known.text == s.text && known.container == s.container })
		if at < 0 {
			if err := z.admit(s); err != nil {
				z.refusal = cmp.Or(z.refusal, err)
			} else {
				at, z.slots = len(z.slots), append(z.slots, s)
			}
		}
		if at >= 0 && isSameExpression(z.slots[at].value, s.value) {
			if z.slots[at].uses, inner = append(z.slots[at].uses, s.value), nil; s.container {
				inner = n.Inner[2:]
			}
		}
	}
	for _, child := range inner {
		z.search(child)
	}
}

// isSameExpression reports whether two expressions of one text also name the same things.
func isSameExpression(a, b *node) bool {
	named := func(n *node) (all []*node) {
		for m := range n.All() {
			if m.Is("DeclRefExpr", "MemberExpr") {
				all = append(all, m.Ref)
			}
		}
		return all
	}
	return slices.Equal(named(a), named(b))
}

// candidate returns the slot that an expression would be a use of, going by its form alone.
func (z *localizer) candidate(n *node) *slot {
	s := &slot{value: n}
	_, isEvaluated := z.all.values[n]
	switch located, isObject := z.all.places[n]; {
	case n.Is("DeclRefExpr", "MemberExpr", "ArraySubscriptExpr", "CXXOperatorCallExpr", "CXXMemberCallExpr", "CallExpr") && isObject && z.isScalar(n.Type) ||
		isOperator(n, "*") && isObject && z.isScalar(n.Type):
		if s.place = located; z.isFixed(s) && (isLoaded(n) || isStored(n) || isPassedByValue(n)) {
			break
		}
		fallthrough
	case isObject:
		if !z.indexesContiguous(n) {
			return nil
		}
		s = &slot{value: bare(n.Inner[1]), container: true}
		if s.value.Is("ParenExpr") || !isPlain(s.value) {
			return nil
		}
	case n.Is(callKinds...) && isEvaluated && callOf(n).callee != nil && !strings.HasPrefix(callOf(n).callee.Name, "__builtin"):
		if !z.isScalar(n.Type) && !callOf(n).isMethodOf(sequences, "end", "cend") || !n.Type.IsScalar() && !partsOf(z.loop).condition.Holds(n) {
			return nil
		}
		// A variable converts only implicitly, and binds to no rvalue reference.
		if held := temporaryOf(n); isConversion(n) || held != nil && held.Has(clangast.XValue) && n.Type.IsScalar() {
			return nil
		}
	default:
		return nil
	}
	if !isPlain(s.value) || !z.isWritten(s.value) || namesLocalOf(s.value, z.loop) {
		return nil
	}
	// A pointer or an iterator may lead into a temporary, which would end with the local's declaration.
	if class := s.value.Type.Class; class != clangast.Integer && class != clangast.Float && hasTemporaries(s.value) {
		return nil
	}
	s.text = z.quote(s.value)
	return s
}

// isFixed reports whether a slot is an object that may have to be read from memory, and is the same
// one in each iteration.
func (z *localizer) isFixed(s *slot) bool {
	p := s.place
	if !p.isExact() || s.value.Is("MemberExpr") && s.value.Ref.Has(clangast.BitField) || z.all.isRedirected(p) ||
		slices.ContainsFunc(p.steps, func(step step) bool { return z.all.varies(step.index) }) {
		return false
	}
	isCaptured := isAutomatic(p.root) && p.root.Function() != z.function
	return !p.isDirect() || isCaptured || p.root.Is(variableKinds...) && !z.isSealed(p.root) && !p.root.Type.Const && !(len(p.steps) > 0 && s.value.Type.Const)
}

// indexesContiguous reports whether an expression is an element of a container that keeps them in a row.
func (u *unit) indexesContiguous(n *node) bool {
	return n.Is("CXXOperatorCallExpr") && n.Has(clangast.LValue) && callOf(n).isMethodOf([]string{"vector", "basic_string", "basic_string_view", "span", "unique_ptr"}, "operator[]") &&
		bare(n.Last()).Type.Class == clangast.Integer && u.isStandard(bare(n.Inner[1]).Type, "vector", "basic_string", "basic_string_view", "span", "unique_ptr") &&
		bare(n.Inner[1]).Has(clangast.LValue) && !strings.Contains(bare(n.Inner[1]).Type.Plain, "vector<bool")
}

// admit returns an error unless a local can stand for a slot throughout the loop.
func (z *localizer) admit(s *slot) error {
	reading := s.value
	if s.container {
		reading = s.value.Around("CXXOperatorCallExpr")
	}
	own := *z.effectsOf(reading)
	if own.accesses, s.own = slices.Clone(own.accesses), &own; !own.isPure() {
		return fmt.Errorf("`%s` does more than read", s.text)
	}
	if s.container { // less its index
		s.own.accesses = slices.DeleteFunc(s.own.accesses, func(a access) bool { return reading.Last().Holds(a.at) })
		s.own.traps = z.effectsOf(s.value).traps
	}
	isCall := s.place.root == nil && !s.container
	if isCall && !slices.ContainsFunc(s.own.accesses, func(a access) bool { return !z.isOutOfReach(a.place) }) {
		return ErrNoSlot // the compiler needs no help
	}
	for _, a := range s.own.accesses {
		if z.all.changes(a.place) && !z.isLengthOfString(s, a) || a.isAnywhere() {
			return fmt.Errorf("the loop may change `%s`", s.text)
		}
	}
	if s.place.root != nil {
		s.own.accesses = append(s.own.accesses, access{place: s.place, at: s.value})
		if s.isUpdated = z.all.changes(s.place); s.isUpdated {
			if err := z.admitStores(s); err != nil {
				return err
			}
		}
	}
	isTested := slices.ContainsFunc(z.made, func(a access) bool { return a.always && reading.Holds(a.at) }) && !isGuarded(reading, z.loop)
	if !isTested && !s.own.cannotFault(z.made...) {
		if s.needsEntry = true; !z.isAlways(reading, s) && !s.own.cannotFault(z.all.accesses...) {
			return fmt.Errorf("`%s` may not exist where the loop does not read it", s.text)
		}
	}
	// A store to what the loop would have left alone may fault, as on a constant.
	s.needsEntry = s.needsEntry || s.isUpdated && !s.place.isDirect() && z.isAlwaysStored(s)
	return nil
}

// isGuarded reports whether a condition within a statement decides if an expression is evaluated.
func isGuarded(n, statement *node) bool {
	for ; n != statement; n = n.Parent {
		if (isBinary(n.Parent, "&&", "||") || n.Parent.Is("ConditionalOperator", "IfStmt", "SwitchStmt") || n.Parent != statement && n.Parent.Is(loopKinds...)) && n.Parent.Inner[0] != n {
			return true
		}
	}
	return false
}

// isAlways reports whether every iteration reads a slot, there or at another place of the same text.
func (z *localizer) isAlways(reading *node, s *slot) bool {
	return slices.ContainsFunc(z.all.accesses, func(a access) bool {
		return a.always && (a.at == reading && !isGuarded(reading, z.loop) || s.place.root != nil && a.key() == s.place.key())
	})
}

func (z *localizer) isAlwaysStored(s *slot) bool {
	return slices.ContainsFunc(z.all.accesses, func(a access) bool { return a.always && a.write && a.key() == s.place.key() })
}

// admitStores returns an error unless the loop's stores to a slot can wait until its end.
func (z *localizer) admitStores(s *slot) error {
	switch {
	case !z.stores:
		return fmt.Errorf("the loop changes `%s`", s.text)
	case z.all.leaves != nil:
		return fmt.Errorf("%s may leave the loop before `%s` is stored", describeJump(z.all.leaves), s.text)
	case slices.ContainsFunc(z.all.leaks, func(p place) bool { return z.all.meets(p, s.place) }):
		return fmt.Errorf("the loop takes the address of `%s`", s.text)
	case !s.place.isDirect() && !z.isAlwaysStored(s) && s.value.Type.Class == clangast.Float:
		return fmt.Errorf("not every iteration stores to `%s`", s.text)
	}
	if err := refuseHidden(z.hiddenIn(z.loop, identifier().FindAllString(s.text, -1)...)); err != nil {
		return err
	}
	setup := partsOf(z.loop).setup
	for _, a := range z.all.accesses {
		if !z.all.meets(a.place, s.place) {
			continue
		}
		isNamed := !a.inCall && isPlain(a.at) && (isLoaded(a.at) || isStored(a.at)) && a.key() == s.place.key() &&
			z.quote(unwrapped(a.at)) == s.text && isSameExpression(unwrapped(a.at), s.value) && a.at.Function() == z.function
		if !isNamed || slices.ContainsFunc(setup, func(part *node) bool { return part.Holds(a.at) }) {
			return fmt.Errorf("the loop may reach `%s` in another way", s.text)
		}
	}
	return nil
}

func (z *localizer) write(guard string) string {
	around := surrounding{guard: guard, declares: true}
	var read, updated []string
	for _, s := range z.slots {
		value, name := s.text, ""
		if s.container {
			value = z.elementsOf(s.value)
			name = z.nameFor(s.text+".data()", "local")
			around.before = append(around.before, "auto *"+name+" = "+value+";")
		} else {
			name = z.nameFor(s.text, "local")
			around.before = append(around.before, z.declaration(s.value.Type, name, value, !s.isUpdated))
		}
		for _, use := range s.uses {
			if s.container {
				use = outside(use)
			}
			z.replace(use, name)
		}
		switch {
		case !s.isUpdated:
			read = append(read, value)
			continue
		case s.place.isDirect() || z.isAlwaysStored(s):
			around.after = append(around.after, value+" = "+name+";")
		default:
			around.after = append(around.after, "if ("+value+" != "+name+") "+value+" = "+name+";")
		}
		updated = append(updated, value)
	}
	z.surround(z.loop, around)
	locals := func(items []string) string {
		if len(items) == 1 {
			return "a local variable"
		}
		return "local variables"
	}
	var messages []string
	if len(updated) > 0 {
		messages = append(messages, "keep "+rewrite.List(updated)+" in "+locals(updated)+" until the loop ends")
	}
	if len(read) > 0 {
		messages = append(messages, "read "+rewrite.List(read)+" into "+locals(read)+" before the loop")
	}
	return strings.Join(messages, ", and ")
}

// elementsOf returns an expression for the address of a container's first element.
func (t *task) elementsOf(container *node) string {
	switch {
	case t.isStandard(container.Type, "unique_ptr"):
		return t.operand(container) + ".get()"
	case t.isStandard(container.Type, "basic_string") && !container.Type.Const: // whose data is const before C++17
		return "&" + t.operand(container) + "[0]"
	}
	return t.operand(container) + ".data()"
}

// copyLocal has a loop work on a copy of a local record, which is copied back after it. Unlike
// localize, it lets the loop call the variable's methods.
func copyLocal(t *task) (string, error) {
	loop, err := t.loopAt(t.offset)
	if err != nil {
		return "", err
	}
	var v *node
	for use := range loop.All() {
		if use.Is("DeclRefExpr") && use.Name == t.Argument && isAutomatic(use.Ref) && !loop.Holds(use.Ref) {
			v = use.Ref
		}
	}
	if v == nil || v.Function() != t.function || v.Type.Class != clangast.Named || !t.isInert(v.Type) || !t.allRecords(v.Type, clangast.TriviallyCopyable) || !t.isAssignable(v.Type, 0) {
		return "", fmt.Errorf("`%s` is no local record that can be copied and assigned", t.Argument)
	}
	all, whole := t.effectsOf(loop), place{root: v}
	switch {
	case all.understood() != nil:
		return "", all.understood()
	case all.leaves != nil:
		return "", fmt.Errorf("%s may leave the loop before `%s` is stored", describeJump(all.leaves), v.Name)
	case loop.Find("LambdaExpr") != nil, slices.ContainsFunc(all.leaks, func(p place) bool { return all.meets(p, whole) }):
		return "", fmt.Errorf("the loop keeps the address of `%s`", v.Name)
	case slices.ContainsFunc(all.accesses, func(a access) bool {
		return all.meets(a.place, whole) && (a.root != v || !a.isDirect() || a.inCall && !names(a.at, v))
	}), slices.ContainsFunc(t.named[v], func(use *node) bool { return use.Function() != t.function }):
		return "", fmt.Errorf("the loop may reach `%s` in another way", v.Name)
	}
	if err := refuseHidden(t.hiddenIn(loop, v.Name)); err != nil {
		return "", err
	}
	name := t.freshName(v.Name + "_copy")
	around := surrounding{before: []string{t.declaration(v.Type, name, v.Name, v.Type.Const)}, declares: true}
	if !v.Type.Const {
		around.after = []string{v.Name + " = " + name + ";"}
	}
	for _, use := range namings(loop, v) {
		if !isPlain(use) {
			return "", errMacro
		}
		t.replace(use, name)
	}
	t.surround(loop, around)
	return "let the loop work on a copy of `" + v.Name + "`", nil
}

// isAssignable reports whether a trivially copyable type has no member that forbids an assignment or a copy.
func (u *unit) isAssignable(typ *clangast.Type, depth int) bool {
	const deepest = 8
	return depth < deepest && !slices.ContainsFunc(u.records(typ), func(record *node) bool {
		return slices.ContainsFunc(record.Bases, func(base *clangast.Type) bool { return !u.isAssignable(base, depth+1) }) ||
			slices.ContainsFunc(record.Inner, func(member *node) bool {
				return member.Is("FieldDecl") && (member.Type.Const || member.Type.Class == clangast.Reference || !u.isAssignable(member.Type, depth+1)) ||
					(member.Name == "operator=" || member.Is("CXXConstructorDecl")) && member.Has(clangast.Deleted)
			})
	})
}
