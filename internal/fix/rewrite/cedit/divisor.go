package cedit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/program/clangast"
	"github.com/whyopt/whyopt/internal/program/csource"
)

// prepareDivisor computes a divisor's reciprocal before the loops that leave it as it is, and has
// them multiply.
func prepareDivisor(t *task) (string, error) {
	divisions := t.near(t.anchor, func(n *node) bool { return isOperator(n, "/", "%", "/=", "%=") })
	return t.firstThat(divisions, "the line has no division", func(t *task, division *node) (string, error) {
		divisor, computed := division.Last(), division.Type
		if division.Is("CompoundAssignOperator") {
			computed = division.Aux
		}
		if t.isConstantExpression(divisor) || bare(divisor).Parent.Is("SubstNonTypeTemplateParmExpr") || t.command.CXX && bare(divisor).Is("UnaryExprOrTypeTraitExpr") {
			return "", errors.New("the divisor is a constant")
		} else if isInConstant(division) {
			return "", errConstant
		}
		loop, err := t.outermostKeeping(divisor)
		if err != nil {
			return "", err
		}
		var same []*node
		for other := range loop.All() {
			if isOperator(other, "/", "%", "/=", "%=") && other.Function() == t.function && isSameType(other.Last().Type, divisor.Type) && t.isWritten(other) &&
				t.isWritten(other.Last()) && t.quote(other.Last()) == t.quote(divisor) && isSameExpression(other.Last(), divisor) &&
				!slices.ContainsFunc(same, func(known *node) bool { return known.Holds(other) }) && other.Around("UnaryExprOrTypeTraitExpr") == nil && !isInConstant(other) {
				same = append(same, other)
			}
		}
		if !slices.Contains(same, division) || !isSameType(computed, divisor.Type) {
			return "", errMacro
		}
		inverse := t.nameFor("inverse "+t.quote(divisor)+")", "value")
		var declaration string
		switch {
		case computed.Class == clangast.Float && slices.ContainsFunc(same, isTruncated):
			return "", errors.New("the quotient is cut to an integer, which its last bit may change by one")
		case computed.Class == clangast.Float:
			declaration, t.plan.Rounds = t.multiplyFloats(same, inverse), true
		case t.mayBeFolded(loop):
			return "", errConstant
		case computed.Class == clangast.Integer && computed.Bits <= 64 && !slices.Contains(t.command.Flags, "-m32") && !t.isC89():
			declaration = t.multiplyIntegers(same, inverse)
		default:
			return "", errors.New("the division is of a kind that has no reciprocal")
		}
		t.surround(loop, surrounding{before: []string{declaration}, declares: true})
		return "compute the reciprocal of `" + t.quote(divisor) + "` before the loop, and multiply by it", nil
	})
}

func isTruncated(division *node) bool {
	user := outside(division).Parent
	for isCast(user, "FloatingCast") {
		user = outside(user).Parent
	}
	if user.Is("CallExpr") && callOf(user).callee != nil {
		return slices.Contains([]string{"floor", "floorf", "ceil", "ceilf", "trunc", "truncf"}, callOf(user).callee.Name)
	}
	return division.Type.Class == clangast.Integer || isCast(user, "FloatingToIntegral")
}

// outermostKeeping returns the outermost loop around an expression before which that has its value.
func (t *task) outermostKeeping(expression *node) (found *node, err error) {
	own := t.effectsOf(expression)
	isLocal := !slices.ContainsFunc(own.accesses, func(a access) bool { return !t.isOutOfReach(a.place) })
	err = errors.New("the division is in no loop of its own function")
	for loop := expression.Around(loopKinds...); loop != nil && loop.Function() == t.function; loop = loop.Around(loopKinds...) {
		if loop.Is("DoStmt") && loop.Begin.Macro {
			continue
		}
		all := t.effectsOf(loop)
		var made []access
		if test := partsOf(loop).condition; test != nil && !loop.Is("DoStmt") {
			made = all.within(test)
		}
		switch err = t.checkLoop(loop); {
		case err != nil:
		case all.unknown != nil || !isLocal && all.unseen != nil:
			err = all.understood()
		case !all.keeps(expression) || namesLocalOf(expression, loop):
			err = errors.New("the loop may change the divisor")
		case !own.cannotFault(made...) || mayOverflow(expression):
			err = errors.New("the divisor may not exist where the loop does not divide")
		}
		if err != nil {
			break
		}
		found = loop
	}
	if found != nil {
		return found, nil
	}
	return nil, err
}

// operatorOf returns the span of a binary expression's operator.
func (t *task) operatorOf(n *node) (start, end int) {
	token := t.source.token(t.source.tokenFrom(t.span(n.Last()).Start) - 1)
	if token.Text != n.Op {
		t.fail(errMacro)
	}
	return token.Start, token.End
}

func (t *task) multiplyFloats(divisions []*node, inverse string) string {
	divisor := divisions[0].Last()
	for _, division := range divisions {
		t.change(t.source.between(t.operatorOf(division)), strings.Replace(division.Op, "/", "*", 1))
		t.replace(division.Last(), inverse)
	}
	one := map[string]string{"float": "1.0f", "double": "1.0", "long double": "1.0L"}[divisor.Type.Plain]
	return "const " + divisor.Type.Plain + " " + inverse + " = " + one + " / " + t.operand(divisor) + ";"
}

// A helper's text, for a name and a type. The estimate of a quotient is at most one too small.
const (
	wideType    = "unsigned long long"
	estimate    = "\tconst " + wideType + " guess = (" + wideType + ")(__extension__ (unsigned __int128)N * inverse >> 64);\n\tconst " + wideType + " rest = N - guess * D;\n"
	magnitudeOf = "\tconst " + wideType + " %[1]s_size = %[1]s < 0 ? 0 - (" + wideType + ")%[1]s : (" + wideType + ")%[1]s;\n"
)

func (t *task) multiplyIntegers(divisions []*node, inverse string) string {
	divisor := divisions[0].Last()
	typ := divisor.Type
	keywords := "static inline "
	if t.command.CXX {
		keywords = "inline "
	}
	n, d, sizes := "n", "d", ""
	if typ.Signed {
		n, d, sizes = "n_size", "d_size", fmt.Sprintf(magnitudeOf, "d")
	}
	suffix := strings.NewReplacer("unsigned ", "u", " ", "_").Replace(typ.Plain)
	names, helpers := map[string]string{}, ""
	// An earlier patch may have put its helpers into another file of the unit.
	isTaken := func(name string) bool {
		return t.source.count(name, 0, len(t.source.text)) > 0 || slices.ContainsFunc(t.Functions, func(f *node) bool { return f.Name == name })
	}
	define := func(kind, comment, result, parameters, body string) string {
		if names[kind] == "" {
			for names[kind] = kind + "_" + suffix; isTaken(names[kind]); {
				names[kind] += "_"
			}
			helpers += fmt.Sprintf("/* %s */\n%s%s %s(%s) {\n%s}\n\n", comment, keywords, result, names[kind], parameters, body)
		}
		return names[kind]
	}
	invert := define("inverse", "2^64 / |d|, rounded down.", wideType, typ.Plain+" d", sizes+"\treturn d ? ~0ULL / "+d+" : 0;\n")
	if typ.Signed {
		sizes += fmt.Sprintf(magnitudeOf, "n")
	}
	for _, division := range divisions {
		kind, exact, isNegative := "quotient", "guess + (rest >= D)", "(n < 0) != (d < 0)"
		if division.Op[0] == '%' {
			kind, exact, isNegative = "remainder", "rest >= D ? rest - D : rest", "n < 0"
		}
		body := estimate + "\treturn (" + typ.Plain + ")(" + exact + ");\n"
		if typ.Signed {
			body = estimate + "\tconst " + wideType + " size = " + exact + ";\n\treturn (" + typ.Plain + ")(" + isNegative + " ? 0 - size : size);\n"
		}
		name := define(kind, "n "+division.Op[:1]+" d, given "+invert+"(d).", typ.Plain, typ.Plain+" n, "+typ.Plain+" d, "+wideType+" inverse",
			sizes+strings.NewReplacer("N", n, "D", d).Replace(body))
		dividend := division.Inner[0]
		text := name + "(" + t.argument(dividend) + ", " + t.argument(divisor) + ", " + inverse + ")"
		if division.Is("CompoundAssignOperator") {
			if text = t.quote(dividend) + " = " + text; !t.effectsOf(dividend).isPure() || dividend.Type.Class != clangast.Integer {
				t.fail(errors.New("the dividend must be evaluated only once"))
			}
		}
		t.replace(division, text)
	}
	words := identifier().FindAllString(helpers, -1)
	if at := slices.IndexFunc(t.source.tokens, func(token csource.Token) bool { return token.Macro && slices.Contains(words, token.Text) }); at >= 0 {
		t.fail(fmt.Errorf("the macro `%s` would change the functions that the edit adds", t.source.tokens[at].Text))
	}
	t.insert(t.source.path, t.beforeDefinition(), strings.ReplaceAll(helpers, "\t", t.source.step(t.offset)))
	return "const " + wideType + " " + inverse + " = " + invert + "(" + t.argument(divisor) + ");"
}

// argument is quote without the parentheses that an argument does not need.
func (t *task) argument(n *node) string {
	if written := bare(n); t.isWritten(written) && !isBinary(written, ",") {
		return t.quote(written)
	}
	return t.quote(n)
}

// beforeDefinition returns the start of the declaration that holds the task's function at the level
// of a namespace, or of the comment above it.
func (t *task) beforeDefinition() int {
	s := t.source
	first := s.tokenFrom(int(outermost(t.function).Body().Begin.Offset))
	for open := s.token(first).Parent; open >= 0; open = s.token(open).Parent {
		if !s.opensNamespace(open) {
			first = open
		}
	}
	brace := s.token(first).Start
	for first > 0 && !s.is(first-1, ";", "{") && (!s.is(first-1, "}") || s.isWithinHead(first-1)) {
		if first--; s.token(first).Partner >= 0 {
			first = min(first, s.token(first).Partner)
		}
	}
	start := s.token(first).Start
	if s.hasDirectives(start, brace) || start > int(outermost(t.function).At.Offset) {
		t.fail(errors.New("the function's head has conditional compilation, or declarations of its parameters, in it"))
	}
	if !s.startsLine(start) {
		return start
	}
	gap := s.text[s.token(first-1).End:s.lineStart(start)]
	if paragraph := gap[strings.LastIndex(strings.ReplaceAll(gap, "\n\r\n", "\n\n\n"), "\n\n")+1:]; !strings.Contains(paragraph, "#") && strings.HasPrefix(strings.TrimSpace(paragraph), "/") &&
		strings.Count(paragraph, "/*") == strings.Count(paragraph, "*/") && (first == 0 || len(paragraph) < len(gap)) {
		return s.lineStart(start) - len(strings.TrimLeft(paragraph, "\r\n"))
	}
	return s.lineStart(start)
}

// isWithinHead reports whether a closing brace is part of a function's head: of an initializer, a
// template's argument or a constraint.
func (s *source) isWithinHead(brace int) bool {
	before := s.token(brace).Partner - 1
	if s.is(before, ")") {
		before = s.token(before).Partner - 1
	}
	return s.is(before, "requires") || !s.token(brace+1).Word && !s.is(brace+1, "[", "::")
}
