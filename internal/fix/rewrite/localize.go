package rewrite

import (
	"errors"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// ErrNoSlot says that Localize has found nothing to do, and has left the draft as it was.
var ErrNoSlot = errors.New("the loop has no access that can safely move to a local variable")

// A slot is an object at an address that a loop does not change, which a local can stand for.
type slot struct {
	path []step
	text string
	uses []*access
	// written is set if the loop stores to it, and indexed if it is the base of a subscript.
	written, indexed bool
	// container is set for a vector or its like, whose elements the local points to, and elements
	// is then the call that gives them.
	container bool
	elements  string
}

// A localizer finds a loop's slots.
type localizer struct {
	*loop
	library library
	// blamed holds the expressions that the compiler's analysis named, without their spaces.
	blamed []string
}

// Localize keeps in local variables what the loop at a site reads from fixed addresses, and with
// stores set, what it updates there. It takes more risk for the blamed expressions and variables,
// which an analysis has shown to have fixed addresses.
func (d *Draft) Localize(site Site, blamed []string, stores bool) (Summary, error) {
	l, err := d.loop(site)
	if err != nil {
		return Summary{}, err
	}
	if slices.ContainsFunc(l.directives(l.extent), func(name string) bool { return name != "pragma" }) {
		return Summary{}, errors.New("the loop has conditional compilation in it")
	}
	z := &localizer{loop: l, library: d.withHeaders(l.path)}
	for _, text := range blamed {
		z.blamed = append(z.blamed, strings.ReplaceAll(text, " ", ""))
	}
	if z.cxx {
		z.admitGetters()
	}
	pragmas, _ := l.pragmas()
	stores = stores && !l.has(l.extent, "return", "goto", "throw", "co_return", "co_yield") && !strings.Contains(pragmas, "omp ")
	slots := slices.DeleteFunc(z.slots(), func(s *slot) bool { return s.written && !stores || !z.isSound(s) })
	if len(slots) == 0 {
		return Summary{}, ErrNoSlot
	}
	return describeSlots(slots), d.edit(l.file, z.edits(slots)...)
}

func (z *localizer) isBlamed(path []step) bool {
	return slices.Contains(z.blamed, z.compact(path[len(path)-1].whole)) || slices.Contains(z.blamed, path[0].text)
}

// slots groups the accesses by the longest part of their path whose address is fixed.
func (z *localizer) slots() (slots []*slot) {
	for _, a := range z.all {
		path := z.fixedPart(a)
		if len(path) == 0 || slices.ContainsFunc(slots, func(s *slot) bool { return slices.EqualFunc(s.path, path, step.equals) }) {
			continue
		}
		s := &slot{path: path, text: z.spelling(path[len(path)-1].whole)}
		for _, use := range z.all {
			if len(use.path) >= len(path) && relate(path, use.path) == nested && !z.declares(use) {
				s.uses = append(s.uses, use)
				s.written = s.written || len(use.path) == len(path) && use.written
				s.indexed = s.indexed || len(use.path) > len(path) && use.path[len(path)].operator == "["
			}
		}
		if z.isScalar(s) && z.isInMemory(s) && slices.ContainsFunc(s.uses, z.repeats) {
			slots = append(slots, s)
		}
	}
	return slots
}

// repeats reports whether an access is made in the iterations, as opposed to before them.
func (l *loop) repeats(a *access) bool {
	return !l.is(l.extent.first, "for") || !l.split(l.header.first, ";")[0].holds(a.start())
}

func (z *localizer) fixedPart(a *access) []step {
	if z.declares(a) || z.tokens[a.start()].Macro {
		return nil
	}
	for n := 1; n < len(a.path); n++ {
		switch s := a.path[n]; {
		case s.operator == "(" && n == 1 && !a.getter && !z.isBlamed(a.path[:2]):
			return nil
		case z.isChanged(a.path[:n]) && s.operator != ".", !s.isMember() && !z.isInvariant(s.own):
			if s.operator == "(" {
				return nil
			}
			return a.path[:n]
		}
	}
	return a.path
}

// isChanged reports whether the loop's text may change the object of a path, or one that holds it.
func (z *localizer) isChanged(path []step) bool {
	return slices.ContainsFunc(z.all, func(a *access) bool {
		return a.changes() && len(a.path) <= len(path) && relate(a.path, path) != apart
	})
}

// isInvariant reports whether an expression has one value throughout the loop.
func (z *localizer) isInvariant(r run) bool {
	for i := r.first; i <= r.last; i++ {
		if z.assigns(i) {
			return false
		}
	}
	return !slices.ContainsFunc(z.all, func(a *access) bool {
		isConstant := len(a.path) == 1 && z.tokens[a.start()].Macro
		return r.holds(a.start()) && !isConstant && (len(z.fixedPart(a)) < len(a.path) || z.isChanged(a.path))
	})
}

// declarationsOf returns what may declare the last name of a path, and the subscripts after that name.
func (z *localizer) declarationsOf(path []step) (found []declaration, subscripts int) {
	for path[len(path)-1].operator == "[" || path[len(path)-1].operator == "*" {
		path, subscripts = path[:len(path)-1], subscripts+1
	}
	if d, ok := z.local(path[0].text, z.extent.first); ok && len(path) == 1 {
		found = []declaration{d}
	} else if last := path[len(path)-1]; last.operator != "(" {
		found = z.library.nonlocal(last.text)
	}
	for i, d := range found {
		found[i] = z.library.resolve(d)
	}
	return found, subscripts
}

// isScalar reports whether a slot is a number or a pointer that may vary, or a container that is
// indexed, which it notes.
func (z *localizer) isScalar(s *slot) bool {
	found, subscripts := z.declarationsOf(s.path)
	if len(found) == 0 {
		isCall := s.path[len(s.path)-1].operator == "("
		return z.isBlamed(s.path) || len(s.path) > 1 && (!z.cxx || isCall)
	}
	d := found[0]
	levels := d.dimensions + d.pointers
	switch {
	case slices.ContainsFunc(found, func(d declaration) bool { return d.bitField }): // no local wraps as it does
		return false
	case slices.ContainsFunc(found, declaration.ordered), subscripts < d.dimensions:
		return false
	case subscripts == levels && d.ownsArray():
		s.container, s.elements = true, ".get()"
		return s.indexed && !s.written
	case subscripts >= levels && subscripts < levels+d.containers():
		s.container, s.elements = true, ".data()"
		return s.indexed && !s.written && !d.says("array")
	case z.isBlamed(s.path) && z.library.isGeneric(d) && !s.indexed:
	case z.cxx && len(s.path) == 1 && d.pointers == 0 && !d.arithmetic() && !z.isBlamed(s.path):
		return false
	case subscripts >= levels && z.library.isClass(d) && (subscripts == levels || d.containers() == 0):
		return false
	}
	return len(s.path) > 1 || d.reference || d.pointers > 0 || !d.says("const", "constexpr")
}

// isInMemory reports whether the compiler may be unable to keep a slot in a register.
func (z *localizer) isInMemory(s *slot) bool {
	root, isLocal := z.local(s.path[0].text, z.extent.first)
	if !isLocal || root.reference || root.says("static") || s.container || z.isBlamed(s.path) {
		return true
	}
	return !isDirect(s.path) || slices.ContainsFunc(z.accesses(z.body, z.cxx), func(a *access) bool {
		// C++ may pass anything by reference, but seldom a number or a pointer.
		return a.exposed && a.root() == s.path[0].text && isDirect(a.path) && (len(s.path) > 1 || !a.argument)
	})
}

// isDirect reports whether a path stays within its first object.
func isDirect(path []step) bool {
	return !slices.ContainsFunc(path[1:], func(s step) bool { return s.operator != "." })
}

// isSound reports whether the loop's text reaches the slot only through its uses, and whether it
// can be read before the loop.
func (z *localizer) isSound(s *slot) bool {
	root, isLocal := z.local(s.path[0].text, z.extent.first)
	if z.library.resolve(root).ordered() {
		return false
	}
	blamed := z.isBlamed(s.path)
	for _, a := range z.all {
		relation := relate(s.path, a.path)
		switch {
		case (s.written || !isLocal) && !blamed && z.hasEffects(a):
			return false
		case relation == apart || z.declares(a):
		case relation == nested && len(a.path) >= len(s.path):
			if len(a.path) == len(s.path) && a.exposed && (!a.argument || s.container || !blamed && !s.indexed) {
				return false
			}
		case s.written, a.argument && !blamed, a.changes() && len(a.path) <= len(s.path):
			return false
		}
	}
	return blamed || slices.ContainsFunc(s.uses, z.isUnconditional) || z.cannotFault(s.path)
}

// isUnconditional reports whether every iteration makes an access.
func (l *loop) isUnconditional(a *access) bool {
	at := a.start()
	for _, statement := range l.statements {
		if statement.holds(at) {
			before := run{statement.first, at}
			isGuarded := l.is(statement.first, "if", "switch", "for", "while", "do", "{") && at > l.token(statement.first+1).Partner
			return !isGuarded && !l.has(before, "?", "&&", "||")
		}
		if l.block.holds(at) && l.has(statement, "break", "continue", "return", "goto", "throw") {
			return false
		}
	}
	return !l.has(run{l.header.first, at}, "?", "&&", "||")
}

// cannotFault reports whether a path follows no pointer, but for one that every iteration follows.
func (z *localizer) cannotFault(path []step) bool {
	if len(path) > 1 && path[1].operator == "->" {
		isFollowed := path[0].text == "this" || slices.ContainsFunc(z.all, func(a *access) bool {
			return a.root() == path[0].text && len(a.path) > 1 && z.isUnconditional(a)
		})
		if path = path[1:]; !isFollowed {
			return false
		}
	}
	return isDirect(path)
}

func (z *localizer) edits(slots []*slot) (edits []udiff.Edit) {
	var before, after, names []string
	var replaced []run
	for _, s := range slots {
		name := z.freshName(s, names)
		names = append(names, name)
		switch {
		case s.container:
			before = append(before, "auto *"+name+" = "+s.text+s.elements+";")
		case z.cxx && s.indexed:
			before = append(before, "auto *"+name+" = "+s.text+";")
		default:
			before = append(before, autoType(z.cxx)+name+" = "+s.text+";")
		}
		if s.written {
			after = append(after, s.text+" = "+name+";")
		}
	}
	// Of two uses that overlap, as p->a[p->k] and p->k do, the outer one is replaced.
	type use struct {
		run
		name string
	}
	var uses []use
	for n, s := range slots {
		for _, a := range s.uses {
			if !s.container || len(a.path) > len(s.path) && a.path[len(s.path)].operator == "[" {
				uses = append(uses, use{a.path[len(s.path)-1].whole, names[n]})
			}
		}
	}
	slices.SortFunc(uses, func(a, b use) int { return (b.last - b.first) - (a.last - a.first) })
	for _, u := range uses {
		if !slices.ContainsFunc(replaced, func(r run) bool { return r.holds(u.first) }) {
			replaced, edits = append(replaced, u.run), append(edits, z.replace(u.run, u.name))
		}
	}
	return append(z.surround(before, after), edits...)
}

// freshName returns a name for a slot that means nothing else in the function.
func (z *localizer) freshName(s *slot, taken []string) string {
	var words []string
	for whole, i := s.path[len(s.path)-1].whole, 0; whole.first+i <= whole.last; i++ {
		if token := z.tokens[whole.first+i]; token.Name && token.Text != "this" {
			words = append(words, strings.TrimRight(token.Text, "_"))
		}
	}
	if s.container {
		words = append(words, "data")
	}
	name := strings.Join(words, "_")
	if last := s.path[len(s.path)-1]; last.isMember() && !s.container && z.isFree(last.text, taken) {
		return last.text
	}
	for !z.isFree(name, taken) {
		name += "_local"
	}
	return name
}

func (fn *function) isFree(name string, taken []string) bool {
	return !slices.Contains(taken, name) && len(fn.uses(fn.whole, name)) == 0
}

func describeSlots(slots []*slot) Summary {
	var read, written, messages, assumptions []string
	for _, s := range slots {
		if s.written {
			written = append(written, s.text)
		} else if s.container {
			read = append(read, s.text+s.elements)
		} else {
			read = append(read, s.text)
		}
	}
	locals := func(items []string) string {
		if len(items) == 1 {
			return "a local variable"
		}
		return "local variables"
	}
	if len(written) > 0 {
		messages = append(messages, "keep "+quoted(written)+" in "+locals(written)+" until the loop ends")
		assumptions = append(assumptions, "nothing else reads or writes "+quoted(written)+" during the loop")
	}
	if len(read) > 0 {
		messages = append(messages, "read "+quoted(read)+" into "+locals(read)+" before the loop")
		assumptions = append(assumptions, "the loop does not change "+quoted(read))
	}
	assumptions = append(assumptions, "each is valid even if the loop does not run")
	return Summary{strings.Join(messages, ", and "), strings.Join(assumptions, ", and ")}
}

// CopyLocal has the loop at a site work on a copy of a local variable, which is copied back after it.
// Unlike Localize it allows the loop to call the variable's methods, and to lend its address.
func (d *Draft) CopyLocal(site Site, name string) (Summary, error) {
	l, err := d.loop(site)
	if err != nil {
		return Summary{}, err
	}
	local, ok := l.local(name, l.extent.first)
	if !ok || local.dimensions > 0 || local.reference || local.ordered() || local.containers() > 0 || len(l.uses(l.extent, name)) == 0 ||
		l.has(l.extent, "return", "goto", "throw", "co_return", "co_yield") || len(l.directives(l.extent)) > 0 {
		return Summary{}, errors.New("the loop cannot safely work on a copy of " + name)
	}
	copied := name + "_copy"
	for !l.isFree(copied, nil) {
		copied += "_"
	}
	var after []string
	if !local.says("const") {
		after = []string{name + " = " + copied + ";"}
	}
	edits := l.surround([]string{autoType(site.CXX) + copied + " = " + name + ";"}, after)
	for _, i := range l.uses(l.extent, name) {
		edits = append(edits, l.replace(run{i, i}, copied))
	}
	return Summary{
		"let the loop work on a copy of `" + name + "`", "nothing reaches `" + name + "` through another pointer during the loop, or keeps the copy's address",
	}, d.edit(l.file, edits...)
}
