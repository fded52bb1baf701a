package rewrite

import "slices"

// getter returns the members that a method reads, if each definition of that name in the library
// takes nothing, and only returns a value that it computes from members.
func (l library) getter(name string) (members []string, ok bool) {
	definitions := l.definitions(name)
	for _, fn := range definitions {
		value := run{fn.body.first + 2, fn.body.last - 2}
		if !fn.is(fn.name+2, ")") || !fn.is(fn.name+3, "const") || !fn.is(value.first-1, "return") ||
			fn.has(fn.head(), "virtual", "&") || fn.has(run{fn.name, fn.body.first}, "override") || fn.has(value, ";", "[", "->") {
			return nil, false
		}
		for _, a := range fn.accesses(value, true) {
			found := l.nonlocal(a.root())
			if a.changes() || fn.hasEffects(a) || a.path[len(a.path)-1].operator == "*" ||
				len(found) == 0 && !fn.isPure(a.root()) || slices.ContainsFunc(found, func(d declaration) bool { return l.resolve(d).ordered() }) {
				return nil, false
			}
			members = append(members, a.root())
		}
	}
	return members, len(definitions) > 0
}

// admitGetters lets a call of a getter count as a plain read, where the loop's text changes none of
// the members that it reads.
func (z *localizer) admitGetters() {
	isSteady := func(method string) bool {
		members, ok := z.library.getter(method)
		return ok && !slices.ContainsFunc(z.all, func(a *access) bool {
			at := slices.IndexFunc(a.path, func(s step) bool { return s.operator != "[" && slices.Contains(members, s.text) })
			return a.changes() && at >= 0 && !slices.ContainsFunc(a.path[at:], func(s step) bool { return s.operator == "[" })
		})
	}
	for _, a := range z.all {
		path := a.path
		if a.called != nil {
			path = a.called
		}
		call := slices.IndexFunc(path, func(s step) bool { return s.operator == "(" })
		if call < 1 || call != len(path)-1 || path[call].text != "" || a.written {
			continue
		}
		if _, isLocal := z.local(a.root(), a.start()); (call > 1 || !isLocal) && isSteady(path[call-1].text) {
			a.path, a.exposed, a.argument, a.getter = path, false, false, true
		}
	}
}
