package cedit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/fix/rewrite"
	"github.com/whyopt/whyopt/internal/format/pattern"
	"github.com/whyopt/whyopt/internal/program/clangast"
	"github.com/whyopt/whyopt/internal/program/csource"
	"github.com/whyopt/whyopt/remark"
)

// A task is the planning of one edit in one instantiation of a function. Its methods that quote or
// change text note a failure, which declines the edit, and go on with blanks.
type task struct {
	*unit
	rewrite.Request
	editor *Editor
	draft  *rewrite.Draft
	isGCC  bool
	// compiles are those of the units that have the anchor's file.
	compiles []Compile
	// anchor is the request's location that lies in the function, at offset in source.
	anchor   remark.Location
	function *node
	source   *source
	offset   int

	plan  rewrite.Plan
	err   error
	fresh []string
}

var errMacro = errors.New("the code to change is inside a macro")

func (t *task) fail(err error) { t.err = cmp.Or(t.err, err) }

func (t *task) run(change edit) (rewrite.Plan, error) {
	if t.function != nil {
		t.restsOn(t.function)
	}
	message, err := change(t)
	if err = cmp.Or(err, t.err); err != nil {
		return rewrite.Plan{Scope: t.plan.Scope}, err
	}
	t.plan.Message = message
	return t.plan, nil
}

// restsOn adds the function around a node, or else the node, to the plan's scope.
func (t *task) restsOn(n *node) {
	if n = outermost(n); n.Begin.File != nil && n.End.File != nil {
		t.plan.Scope = append(t.plan.Scope, rewrite.Span{File: t.editor.spell(n.End.File.Path), Start: int(n.Begin.Offset), End: int(n.End.Offset + n.End.Length)})
	}
}

func (t *task) open(path string) *source {
	text, err := t.draft.Text(path)
	t.fail(err)
	return t.editor.tokenize(path, text)
}

// functionsIn returns the instantiations of the innermost function at the anchor.
func (t *task) functionsIn(u *unit) (found []*node) {
	least := len(t.source.text) + 1
	for _, f := range u.Functions {
		body := f.Body()
		if t.editor.spell(body.Begin.File.Path) != t.source.path || f.Has(clangast.Implicit) {
			continue
		}
		start, end := int(body.Begin.Offset), int(body.End.Offset)
		for _, token := range []clangast.Token{f.Begin, f.At} {
			if token.File == body.Begin.File && lambdaOf(f) == nil && int(token.Offset) <= start && start <= len(t.source.text) && !strings.ContainsAny(t.source.text[token.Offset:start], ";") {
				start = int(token.Offset)
			}
		}
		if parameters := f.Parameters(); len(parameters) > 0 && lambdaOf(f) != nil {
			start = min(start, int(parameters[0].Begin.Offset))
		}
		if t.anchor.Column == 0 && start <= len(t.source.text) && lambdaOf(f) == nil {
			start = t.source.lineStart(start)
		}
		if start <= t.offset && t.offset <= end && end-start <= least {
			if end-start < least {
				least, found = end-start, nil
			}
			found = append(found, f)
		}
	}
	return found
}

// covers reports whether a node of the function's file holds an offset.
func covers(n *node, offset int) bool {
	return n.Begin.File != nil && int(n.Begin.Offset) <= offset && offset < int(n.End.Offset+n.End.Length)
}

// loopAt returns the innermost loop of the function around an offset.
func (t *task) loopAt(offset int) (loop *node, _ error) {
	for n := range t.function.Body().All() {
		if n.Is(loopKinds...) && n.Function() == t.function && covers(n, offset) && !(n.Is("DoStmt") && n.Begin.Macro) {
			loop = n
		}
	}
	if loop == nil {
		return nil, errors.New("the code is in no loop of its own function")
	}
	return loop, t.checkLoop(loop)
}

// checkLoop returns an error unless the loop's text is all that there is to it.
func (t *task) checkLoop(loop *node) error {
	if loop.Begin.Macro {
		return errors.New("the loop is inside a macro")
	}
	if t.source.hasDirectives(int(loop.Begin.Offset), int(loop.End.Offset), "pragma") {
		return errors.New("the loop has conditional compilation in it")
	}
	for n := loop; n != t.function; n = n.Parent {
		if n.Is("CapturedStmt") || n.Is(loopKinds...) && !n.Begin.Macro && strings.Contains(t.source.pragmasBefore(int(n.Begin.Offset)), "omp ") {
			return errors.New("the loop is under an OpenMP directive")
		}
	}
	if t.function.Body().Is("CoroutineBodyStmt") {
		return errors.New("the function is a coroutine")
	}
	return nil
}

// near returns the nodes of which a test holds, on the line of a location or else around it. Those
// around its column come first, the innermost before the others.
func (t *task) near(location remark.Location, test func(*node) bool) (found []*node) {
	offset, err := t.draft.Offset(location)
	if err != nil || location.File != t.source.path {
		return nil
	}
	start := t.source.lineStart(offset)
	end := start + strings.IndexByte(t.source.text[start:]+"\n", '\n')
	for n := range t.function.All() {
		isOnLine := n.Begin.File != nil && int(n.Begin.Offset) <= end && int(n.End.Offset) >= start
		if isOnLine && n.Function() == t.function && test(n) {
			found = append(found, n)
		}
	}
	rank := func(n *node) int {
		if covers(n, offset) {
			return int(n.End.Offset-n.Begin.Offset) - len(t.source.text)
		}
		return max(int(n.Begin.Offset)-offset, offset-int(n.Begin.Offset))
	}
	slices.SortStableFunc(found, func(a, b *node) int { return rank(a) - rank(b) })
	return found
}

// firstThat tries an edit on each candidate until one goes ahead, or else gives the first one's reason.
func (t *task) firstThat(candidates []*node, none string, change func(*task, *node) (string, error)) (string, error) {
	var first error
	for _, candidate := range candidates {
		attempt := *t
		attempt.plan.Edits, attempt.fresh = slices.Clone(t.plan.Edits), slices.Clone(t.fresh)
		message, err := change(&attempt, candidate)
		if err = cmp.Or(err, attempt.err); err == nil {
			*t = attempt
			return message, nil
		}
		first = cmp.Or(first, err)
	}
	return "", cmp.Or(first, errors.New(none))
}

// locate returns the text of a node, unless a macro holds only a part of it, or holds more than it.
func (t *task) locate(n *node) (rewrite.Span, bool) {
	if n.Parent.Is("CXXRewrittenBinaryOperator") {
		n = n.Parent
	}
	if n.Begin.File == nil || n.End.File == nil || !n.Begin.File.Own || n.Begin.File.Path != n.End.File.Path || isArrow(bare(n)) || isRewritten(n) {
		return rewrite.Span{}, false
	}
	s := t.open(t.editor.spell(n.Begin.File.Path))
	span := rewrite.Span{File: s.path, Start: int(n.Begin.Offset), End: int(n.End.Offset + n.End.Length)}
	if n.Begin.Macro && !fillsMacro(n, n.Begin) || n.End.Macro && !fillsMacro(n, n.End) || span.Start > span.End || span.End > len(s.text) {
		return rewrite.Span{}, false
	}
	if open := s.tokenFrom(span.End); n.End.Macro && s.is(open, "(") && s.token(open).Partner > open {
		span.End = s.token(s.token(open).Partner).End
	}
	return span, true
}

// fillsMacro reports whether all the code of a macro's expansion lies in a node.
func fillsMacro(n *node, in clangast.Token) bool {
	for n.Parent != nil && n.Parent.Begin == n.Begin && n.Parent.End == n.End {
		n = n.Parent
	}
	around := n.Parent
	for around.Parent != nil && around.Parent.Parent != nil && (around.Begin.Offset >= in.Offset || around.End.Offset <= in.Offset) {
		around = around.Parent
	}
	isInside := func(token clangast.Token) bool {
		return token.Macro && token.Offset == in.Offset && token.File == in.File
	}
	for m := range around.All() {
		if n.Holds(m) {
			continue
		}
		if isAbove := m.Holds(n); isInside(m.Begin) && (!isAbove || m.Begin != n.Begin) || isInside(m.End) && (!isAbove || m.End != n.End) {
			return false
		}
	}
	return true
}

func (t *task) isWritten(n *node) bool {
	_, ok := t.locate(n)
	return ok
}

// isPlain reports whether neither end of a node comes from a macro.
func isPlain(n *node) bool { return n.Begin.File != nil && !n.Begin.Macro && !n.End.Macro }

func (t *task) span(n *node) rewrite.Span {
	span, ok := t.locate(n)
	if !ok {
		t.fail(errMacro)
		return rewrite.Span{File: t.source.path}
	}
	return span
}

// statementSpan includes the semicolon, which is no part of most statements' nodes.
func (t *task) statementSpan(n *node) rewrite.Span {
	span, last := t.span(n), n
	for last.Is("IfStmt", "ForStmt", "WhileStmt", "CXXForRangeStmt", "SwitchStmt", "AttributedStmt", "LabelStmt", "CaseStmt", "DefaultStmt") {
		last = last.Last()
	}
	if s := t.open(span.File); !last.Is("CompoundStmt", "DeclStmt", "NullStmt", "CXXTryStmt") {
		next := s.tokenFrom(span.End)
		if !s.is(next, ";") {
			t.fail(errMacro)
			return span
		}
		span.End = s.token(next).End
	}
	return span
}

func (t *task) textOf(span rewrite.Span) string { return t.open(span.File).text[span.Start:span.End] }

// quote returns a node's text on one line.
func (t *task) quote(n *node) string {
	span := t.span(n)
	s := t.open(span.File)
	if s.hasDirectives(span.Start, span.End, "pragma") {
		t.fail(errors.New("the code has conditional compilation in it"))
	}
	return s.Line(csource.Span{Start: span.Start, End: span.End})
}

// operand is quote with the parentheses that the text needs as an operand.
func (t *task) operand(n *node) string {
	if isPrimary(n) {
		return t.quote(n)
	}
	return "(" + t.quote(n) + ")"
}

// A substitution gives some nodes other text.
type substitution map[*node]string

// rewritten returns a span's text with a substitution and some edits made. Of nested ones, the outer is replaced.
func (t *task) rewritten(span rewrite.Span, with substitution, edits ...rewrite.Edit) string {
	for n, text := range with {
		edits = append(edits, rewrite.Edit{Span: t.span(n), Text: text})
	}
	slices.SortFunc(edits, func(a, b rewrite.Edit) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	text, done, all := "", span.Start, t.open(span.File).text
	for _, e := range edits {
		if e.Start >= done && e.End <= span.End {
			text, done = text+all[done:e.Start]+e.Text, e.End
		}
	}
	return text + all[done:span.End]
}

// inPlaceOf returns an expression's text as it may stand for a name, given whether it is primary.
func inPlaceOf(name *node, text string, isPrimary bool) string {
	for name.Parent.Is("ImplicitCastExpr") {
		name = name.Parent
	}
	switch parent := name.Parent; {
	case isPrimary, parent.Is("ParenExpr", "VarDecl"), parent.Is("ArraySubscriptExpr", "CallExpr") && parent.Inner[0] != name:
	case parent.Is("CXXOperatorCallExpr") && parent.Last() == name && isSubscript(parent), stores(parent) && parent.Inner[0] != name:
	default:
		return "(" + text + ")"
	}
	return text
}

func (t *task) change(span rewrite.Span, text string) {
	t.plan.Edits = append(t.plan.Edits, rewrite.Edit{Span: span, Text: text})
}

// replace keeps the new text apart from a word before it, as in return(x).
func (t *task) replace(n *node, text string) {
	span := t.span(n)
	s := t.open(span.File)
	if before := s.token(s.tokenFrom(span.Start) - 1); before.Word && before.End == span.Start {
		text = " " + text
	}
	t.change(span, text)
}

func (t *task) insert(path string, offset int, text string) {
	t.change(rewrite.Span{File: path, Start: offset, End: offset}, text)
}

var identifier = pattern.Lazy(`[A-Za-z_]\w*`)

// freshName returns the first of some names that means nothing in the function, or else a variant of the last.
func (t *task) freshName(wishes ...string) string {
	whole := outermost(t.function)
	isTaken := func(name string) bool {
		// A member is not hidden where its object is written out.
		if whole.Any(func(n *node) bool {
			return n.Name == name && (!n.Is("MemberExpr") || bare(n.Inner[0]).Has(clangast.Implicit))
		}) {
			return true
		}
		for i := t.source.tokenFrom(int(min(whole.Begin.Offset, whole.Body().Begin.Offset))); i <= t.source.tokenFrom(int(whole.End.Offset)); i++ {
			if t.source.is(i, name) && !t.source.is(i-1, ".", "->") {
				return true
			}
		}
		return name == "" || slices.Contains(t.fresh, name) || slices.Contains(reserved, name) || len(t.TypesNamed(name)) > 0 && slices.ContainsFunc(t.TypesNamed(name), (*node).IsOwn)
	}
	for n := 2; ; n++ {
		if at := slices.IndexFunc(wishes, func(name string) bool { return !isTaken(name) }); at >= 0 {
			t.fresh = append(t.fresh, wishes[at])
			return wishes[at]
		}
		wishes = []string{fmt.Sprint(strings.TrimRight(wishes[len(wishes)-1], "0123456789"), n)}
	}
}

// reserved holds the keywords that a member's name may come to without its underscore.
var reserved = strings.Fields(`auto bool break case char class const default delete do double else enum float for friend if inline int long namespace new
	operator private public register return short signed static struct switch template this true false try type union unsigned virtual void while errno`)

// nameFor returns a fresh name for the value of an expression, with a suffix if that is needed.
func (t *task) nameFor(text, suffix string) string {
	var words []string
	for _, word := range identifier().FindAllString(text, -1) {
		if word = strings.Trim(strings.TrimPrefix(word, "m_"), "_"); word != "this" && word != "std" && word != "" && identifier().FindString(word) == word {
			words = append(words, word)
		}
	}
	if len(words) == 0 {
		words = []string{"value"}
	}
	words = words[max(len(words)-3, 0):]
	joined := strings.Join(words, "_")
	if len(words) > 1 && !strings.HasSuffix(text, ")") && !strings.HasSuffix(text, "]") {
		return t.freshName(words[len(words)-1], joined, joined+"_"+suffix)
	}
	return t.freshName(joined, joined+"_"+suffix)
}

var (
	// Clang's own names for the types of sizeof and of a difference of pointers.
	builtinAliases = strings.NewReplacer("__size_t", "size_t", "__ptrdiff_t", "long", "__signed_size_t", "long")
	plainType      = pattern.Lazy(`^(?:(?:const|unsigned|signed|long|short|char|int|float|double|bool) ?|(?:std::)?(?:u?int\d+_t|size_t|ptrdiff_t) ?|\*)+$`)
)

// typeName returns a type as the function can spell it, less its qualifiers, or "auto".
func (t *task) typeName(typ *clangast.Type) string {
	name := builtinAliases.Replace(clangast.Unqualified(typ.Written))
	word := strings.TrimRight(strings.TrimPrefix(name, "const "), " *")
	isHidden := outermost(t.function).Any(func(n *node) bool { return n.Name == word && n.Is(variableKinds...) })
	if isHidden && typ.Class == clangast.Pointer {
		t.fail(fmt.Errorf("a variable hides the type `%s`", name))
	}
	if isHidden || name == "size_t" && len(t.TypesNamed(name)) == 0 {
		name = typ.Plain
	}
	switch {
	case t.command.CXX && (isInstantiation(outermost(t.function)) || isInstantiation(t.function) || !plainType().MatchString(name)):
		if t.hasStandard("++98", "++03") {
			t.fail(errors.New("the type cannot be written before C++11"))
		}
		return "auto"
	case strings.Contains(name, "(unnamed") || strings.Contains(name, "(anonymous") || strings.Contains(name, "typeof") || strings.Contains(name, "::") && !t.command.CXX:
		t.fail(fmt.Errorf("the type `%s` has no name", name))
	}
	return name
}

// deducesOther reports whether a variable that is declared for a value would get another type from its text.
func (t *task) deducesOther(value *node) bool {
	value = bare(value)
	return (isConversion(value) || value.Is("InitListExpr")) && t.typeName(value.Type) == "auto"
}

// declaration returns a local variable's declaration, with its first value.
func (t *task) declaration(typ *clangast.Type, name, value string, isConst bool) string {
	spelt := t.typeName(typ)
	if at := strings.Index(spelt, "*)"); at >= 0 {
		return spelt[:at+1] + name + spelt[at+1:] + " = " + value + ";"
	}
	switch {
	case spelt == "auto" && typ.Class == clangast.Pointer && !isInstantiation(outermost(t.function)):
		spelt = "auto *"
	case strings.HasSuffix(spelt, "*"):
	case isConst && !strings.HasPrefix(spelt, "const "):
		spelt = "const " + spelt + " "
	default:
		spelt += " "
	}
	return spelt + name + " = " + value + ";"
}

// cast returns an expression converted to a type that has a name.
func (t *task) cast(name, text string, isPrimary bool) string {
	switch {
	case name == "auto":
		t.fail(errors.New("the edit needs a conversion to a type that depends on a template or a scope"))
	case t.command.CXX:
		return "static_cast<" + name + ">(" + text + ")"
	case !isPrimary:
		text = "(" + text + ")"
	}
	return "(" + name + ")" + text
}
