package cedit

import (
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/program/clangast"
)

// mathFunctions touch nothing but errno.
var mathFunctions = strings.Fields(`sqrt cbrt exp exp2 expm1 log log2 log10 log1p pow sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh
	hypot fmod remainder erf erfc ldexp scalbn fdim fma lrint llrint lround llround`)

// partialFunctions are undefined for one value. Their names are without the l of a longer type.
var partialFunctions = strings.Fields("abs ctz clz ctzg clzg")

// characterFunctions read only the locale, which no code changes without a call that is not in sight.
var characterFunctions = strings.Fields("toupper tolower isalpha isalnum isdigit isxdigit isspace isupper islower ispunct isprint")

// builtin evaluates a call of a function of the C library or the compiler whose meaning is fixed.
func (w *walker) builtin(in invocation, callee *node) (value, bool) {
	has := func(attribute string) bool {
		return slices.ContainsFunc(w.Declarations(callee), func(declaration *node) bool { return declaration.Child(attribute) != nil })
	}
	name := strings.TrimPrefix(callee.Name, "__builtin_")
	if callee.InStd() && len(in.arguments) == 1 && slices.Contains([]string{"move", "forward", "addressof", "__addressof", "as_const"}, name) {
		return in.arguments[0], true
	}
	if !callee.IsOwn() && strings.HasPrefix(name, "__ctype_") && has("ConstAttr") { // glibc's table for isalpha and its kin
		return pointerTo(place{root: callee.First()}.pointee()), true
	}
	if definition := w.Definition(callee); definition != nil && definition.IsOwn() || !has("BuiltinAttr") {
		return value{}, false
	}
	var operands []sum
	for _, argument := range in.arguments {
		operands = append(operands, argument.sum)
	}
	bytes := func(i int, write bool) {
		w.maybe(func() { w.touch(in.arguments[i].target.loosened(), in.site, write) })
	}
	switch isMath := slices.Contains(mathFunctions, name) || slices.Contains(mathFunctions, name[:len(name)-1]); {
	case name == "expect" || name == "unpredictable" || name == "expect_with_probability" || name == "assume_aligned" || name == "addressof":
		return in.arguments[0], true
	case name == "is_constant_evaluated":
		return number(constant(0)), true
	case name == "unreachable" || name == "prefetch" || name == "assume":
	case isMath && !has("ConstAttr"):
		// Square roots set errno to one value, in whatever order.
		if w.traps = true; !strings.HasPrefix(name, "sqrt") {
			w.maybe(func() { w.touch(place{root: errno}, in.site, true) })
		}
	case has("ConstAttr") && !slices.ContainsFunc(in.arguments, func(v value) bool { return v.isPlace }) && in.site.Type.Class != clangast.Pointer:
		w.traps = w.traps || slices.Contains(partialFunctions, strings.Trim(name, "l"))
	case slices.Contains(characterFunctions, name):
		w.traps = true
	case (name == "strlen" || name == "strcmp" || name == "strncmp" || name == "memcmp") && len(in.arguments) > 0:
		for i := range min(len(in.arguments), 2) {
			bytes(i, false)
		}
		w.traps = true
	case (name == "memcpy" || name == "memmove" || name == "memset") && len(in.arguments) == 3:
		if name != "memset" {
			bytes(1, false)
			w.assign(in.arguments[0].target, recordAt(in.arguments[1].target))
		}
		bytes(0, true)
		return in.arguments[0], true
	default:
		return value{}, false
	}
	return number(opaque(name, operands...)), true
}
