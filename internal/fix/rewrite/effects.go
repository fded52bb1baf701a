package rewrite

import (
	"slices"
	"strings"
)

// isPure knows the functions and casts that read nothing but their arguments.
func (f *file) isPure(name string) bool {
	name = strings.TrimPrefix(name, "std::")
	pure := []string{
		"abs", "labs", "fabs", "sqrt", "cbrt", "exp", "exp2", "log", "log2", "log10", "pow", "sin", "cos", "tan", "tanh", "atan", "atan2",
		"floor", "ceil", "round", "rint", "trunc", "fma", "fmin", "fmax", "fmod", "hypot", "min", "max", "clamp",
	}
	return f.pure[name] || slices.Contains(pure, name) || slices.Contains(pure, strings.TrimSuffix(name, "f")) || strings.HasSuffix(name, "_t")
}

// hasEffects reports whether the access calls something that may touch memory unseen.
func (f *file) hasEffects(a *access) bool {
	return !a.getter && len(a.path) > 1 && a.path[1].operator == "(" && !f.isPure(a.root()) ||
		f.is(a.whole().last+1, ".", "->") && f.is(a.whole().last+3, "(")
}

// findPure notes the functions that compute a value from numbers alone. Of overloads, all must.
func (f *file) findPure() {
	f.pure = map[string]bool{}
	for i, token := range f.tokens {
		if !token.Name || !f.is(i+1, "(") || !f.is(f.next(i+1), "{", "noexcept") {
			continue
		}
		if fn, err := f.definition(i); err == nil && fn.name == i {
			earlier, isOverload := f.pure[token.Text]
			f.pure[token.Text] = (earlier || !isOverload) && fn.usesOnlyValues()
		}
	}
}

func (fn *function) usesOnlyValues() bool {
	isIndirect := func(d declaration) bool { return d.pointers+d.dimensions > 0 || d.reference || d.says("static") }
	if slices.ContainsFunc(fn.parameters, isIndirect) || fn.has(fn.body, "asm", "__asm__") {
		return false
	}
	return !slices.ContainsFunc(fn.accesses(fn.body, false), func(a *access) bool {
		if d, ok := fn.local(a.root(), a.start()); ok {
			return isIndirect(d) || !isDirect(a.path) || fn.hasEffects(a)
		}
		isType := fn.token(a.whole().last + 1).Name
		return !isType && !fn.isPure(a.root()) && !(fn.tokens[a.start()].Macro && len(a.path) == 1 && !a.written)
	})
}
