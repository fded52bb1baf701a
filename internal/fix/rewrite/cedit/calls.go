package cedit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/program/clangast"
)

// An invocation is a call with its operands evaluated.
type invocation struct {
	site      *node
	operands  []*node
	arguments []value
	// object is that of a method, whose expression is receiver.
	object   place
	receiver *node
}

func (w *walker) call(n *node) value {
	c := callOf(n)
	in := invocation{site: n, operands: c.arguments, receiver: c.object}
	if c.object != nil {
		in.object = w.evaluate(c.object).target
	} else if c.callee == nil {
		w.evaluate(n.Inner[0])
	}
	if c.callee != nil && c.callee.Name == "__builtin_constant_p" {
		return number(erratic())
	}
	w.pass(&in, c.callee)
	if c.callee == nil || c.object != nil && w.isVirtual(c.callee) {
		return w.callAny(in, c.callee)
	}
	if result, ok := w.builtin(in, c.callee); ok {
		return result
	}
	return w.enter(in, c.callee)
}

func (w *walker) pass(in *invocation, callee *node) {
	for i, operand := range in.operands {
		if operand.Is("CXXDefaultArgExpr") && len(operand.Inner) == 0 && callee != nil && i < len(callee.Parameters()) && callee.Parameters()[i].Init() != nil {
			operand = callee.Parameters()[i].Init()
		}
		in.arguments = append(in.arguments, w.evaluate(operand))
	}
}

// callAny follows a call through a pointer or a virtual table to each of the user's functions that it may reach.
func (w *walker) callAny(in invocation, method *node) value {
	for _, f := range w.Functions {
		isTarget := method != nil && f.Name == method.Name && classOf(f) != nil && classOf(f).Has(clangast.Polymorphic) ||
			method == nil && (lambdaOf(f) != nil && len(lambdaOf(f).Inner) == 1 || slices.ContainsFunc(w.named[f.First()], func(use *node) bool { return callAround(use) == nil }))
		if isTarget && len(f.Parameters()) == len(in.arguments) {
			w.maybe(func() { w.enter(in, f) })
		}
	}
	return w.lend(in, method)
}

func (w *walker) construct(n *node) value {
	made := place{root: n}
	in := invocation{site: n, operands: n.Inner, object: made}
	var constructors []*node
	for _, record := range w.records(n.Type) {
		for _, member := range record.Inner {
			for _, c := range append(member.Children("CXXConstructorDecl"), member) {
				if c.Is("CXXConstructorDecl") && c.Type.Written == n.Aux.Written && !c.Has(clangast.Pattern) && (c == member || member.Is("FunctionTemplateDecl")) {
					constructors = append(constructors, c)
				}
			}
		}
	}
	const most = 4
	if len(constructors) == 0 || len(constructors) > most || n.Type.Class == clangast.Array && !w.allRecords(n.Type, clangast.TriviallyCopyable) {
		w.pass(&in, nil)
		if w.lend(in, nil); !w.isInert(n.Type) || slices.ContainsFunc(w.records(n.Type), (*node).IsOwn) {
			w.refuse("the constructor of `" + n.Type.Written + "` is not in sight")
		}
		return recordAt(made)
	}
	w.pass(&in, constructors[0])
	for _, c := range constructors {
		w.enter(in, c)
	}
	return recordAt(made)
}

// allocate evaluates a new or a delete.
func (w *walker) allocate(n *node) value {
	in := invocation{site: n, operands: n.Inner}
	w.pass(&in, nil)
	w.lend(in, nil)
	if n.Is("CXXDeleteExpr") && !w.isInertName((&clangast.Type{Plain: strings.TrimRight(n.Last().Type.Plain, " *")}).Name()) {
		w.refuse("the destructor of what `" + n.Last().Type.Written + "` points to may do anything")
	}
	return pointerTo(place{root: n}.then(step{kind: element}))
}

// enter evaluates a callee's body, or else takes the call as one of code that is not in sight.
func (w *walker) enter(in invocation, callee *node) value {
	if class := classOf(callee); class != nil && callee.Has(clangast.Defaulted) && class.Has(clangast.TriviallyCopyable) && len(in.arguments) == 1 &&
		(callee.Is("CXXConstructorDecl") || callee.Name == "operator=") {
		if class.IsOwn() && !class.Parent.Is("LambdaExpr") && !w.isInertRecord(class) || class.Parent.Is("LambdaExpr") && len(class.Parent.Inner) > 1 && !w.canFollow(class.Parent) {
			w.refuse("the code copies a `" + class.Name + "`, which may change by itself")
		}
		w.touch(in.arguments[0].target, in.operands[0], false)
		w.touch(in.object, cmp.Or(in.receiver, in.site), true)
		w.assign(in.object, recordAt(in.arguments[0].target))
		return pointerTo(in.object)
	}
	definition := w.Definition(callee)
	switch {
	case callee.Is("CXXDestructorDecl"), callee.Has(clangast.Defaulted) && len(in.arguments) == 1 && classOf(callee) != nil:
		// What these do to the members is in no body.
		if class := classOf(callee); class.Name == "" && !w.isInertRecord(class) || class.Name != "" && !w.isInertName(class.Name) {
			w.refuse("copying or destroying a `" + classOf(callee).Name + "` may do anything")
		}
		return w.lend(in, callee)
	case definition == nil && callee.Has(clangast.Defaulted) && len(in.arguments) == 0:
		return number(erratic())
	case definition == nil, definition.Child("WeakAttr", "NakedAttr", "TargetClonesAttr") != nil, len(definition.Parameters()) != len(in.arguments):
		return w.lend(in, callee)
	case w.survey != nil && definition.IsOwn():
		return w.survey.call(w, in, definition)
	case lambdaOf(definition) != nil && !w.canFollow(lambdaOf(definition)):
		w.refuse("the code calls a lambda that has copies of its own")
	}
	depth := 0
	for f := w.frame; f.callee != nil; f = f.caller {
		// A function that calls itself does again what it has done, to what it is now lent.
		if depth++; f.callee == definition {
			return w.lend(in, callee)
		}
	}
	if definition.IsOwn() || w.callee != nil && !w.callee.IsOwn() {
		return w.activate(in, definition)
	}
	// Of a library, only what is short and plain is followed. The rest is known by what it is lent.
	const libraryBudget = 400
	before, frame, budget := *w.effects, *w.frame, w.budget
	w.budget, w.unknown, w.unseen = min(budget, libraryBudget), nil, nil
	result := w.activate(in, definition)
	isPlain := w.understood() == nil
	w.budget, w.unknown, w.unseen = budget-(min(budget, libraryBudget)-max(w.budget, 0))/8, before.unknown, before.unseen
	if isPlain {
		return result
	}
	*w.effects, *w.frame = before, frame
	return w.lend(in, callee)
}

// canFollow reports whether a lambda's body may be read as if it named the variables that it captures.
func (w *walker) canFollow(lambda *node) bool {
	return lambda == w.byReference || !slices.ContainsFunc(lambda.Inner[1:], func(capture *node) bool {
		v := variableOf(capture)
		return !capture.Is("CXXThisExpr") && (v == nil || !capture.Has(clangast.LValue) && !w.isImmutable(v))
	}) && !mentions(lambda.Inner[0], func(v *node) bool { return v.Is("VarDecl") && v.Function() == nil && lambda.Holds(v) })
}

func (w *walker) activate(in invocation, definition *node) value {
	w.frame = &frame{
		caller: w.frame, callee: definition, site: cmp.Or(w.site, in.site), bound: map[*node]value{}, self: in.object, guards: w.guards, jumped: w.jumped,
	}
	defer func() { w.frame = w.caller }()
	if lambdaOf(definition) != nil {
		if w.self = (place{}); outermost(definition) == outermost(w.code[0]) {
			w.self = place{root: self}.pointee()
		}
	}
	if definition.Holds(w.code[0]) && w.survey == nil {
		// The variables of this activation could not be told from those of the code's own.
		w.recur(definition)
		return w.lend(in, definition)
	}
	for i, parameter := range definition.Parameters() {
		w.bind(parameter, in.arguments[i], true)
	}
	for _, initializer := range definition.Children("CXXCtorInitializer") {
		target := w.self
		if initializer.Ref != nil {
			target = target.then(step{kind: member, field: initializer.Ref})
		}
		if given := initializer.Last(); given.Is("CXXDefaultInitExpr") && len(given.Inner) == 0 && initializer.Ref.Init() != nil {
			w.assign(target, w.evaluate(initializer.Ref.Init()))
		} else {
			w.assign(target, w.evaluate(given))
		}
	}
	w.statement(definition.Body())
	return either(w.results)
}

// recur notes what the code's own function does, when it is called again, beyond what it is lent.
func (w *walker) recur(function *node) {
	if w.recurring {
		return
	}
	w.recurring = true
	again := w.effectsOf(function.Body())
	w.recurring = false
	w.unknown = cmp.Or(w.unknown, again.unknown)
	for _, a := range again.accesses {
		if !a.isDirect() || !isAutomatic(a.root) {
			w.accesses = append(w.accesses, access{place: a.loosened(), write: a.write, at: w.site, inCall: true})
		}
	}
}

// lend notes a call of code that is not in sight. It may read all that it is given, write what is not
// const, and not come back.
func (w *walker) lend(in invocation, callee *node) value {
	// Nothing that a function does is seen by the code, if it never comes back.
	if callee == nil || !isNoReturn(w.unit, callee) {
		w.unseen = cmp.Or(w.unseen, w.site, in.site)
	}
	var lent []place
	give := func(operand *node, v value, isConst bool) {
		if !v.isPlace {
			return
		}
		all := v.target.loosened().withAll()
		if operand.Type.Class != clangast.Pointer {
			all = v.target.withAll()
		}
		if w.touch(all, operand, false); !isConst && !v.isRecord && !v.target.root.Is("StringLiteral") {
			if w.touch(all, operand, true); w.survey == nil && (callee == nil || !callee.InStd()) {
				w.assign(v.target.reinterpret(), pointerTo(place{}))
			}
		}
		if w.holdsPointers(operand.Type, 0) && (callee == nil || !callee.InStd() || !slices.Contains(readers, callee.Name)) && operand != in.receiver {
			for _, reached := range w.pointeesOf(v.target, 0) {
				w.touch(reached.withAll(), operand, true)
			}
		}
		if lent = append(lent, all); callee == nil && in.site.Is(callKinds...) || callee != nil && callee.IsOwn() && !callee.Has(clangast.Defaulted) {
			w.leak(v)
		}
		w.runCallback(operand)
	}
	w.maybe(func() {
		if in.receiver != nil {
			// These give access to an element, and change nothing themselves.
			isLookup := call{callee: callee, object: in.receiver}.isMethodOf(containers, "begin", "end", "find", "front", "back", "data", "at", "lower_bound", "upper_bound") ||
				call{callee: callee, object: in.receiver}.isMethodOf(sequences, "operator[]")
			give(in.receiver, pointerTo(in.object), isLookup || isConstMethod(callee))
		}
		for i, operand := range in.operands {
			give(operand, in.arguments[i], isConstOperand(operand))
		}
	})
	if callee != nil && !callee.IsOwn() && (strings.Contains(callee.Name, "setjmp") || callee.Name == "vfork") {
		w.refuse("`" + callee.Name + "` returns twice")
	}
	w.exit(in.site)
	switch result := in.site.Type; {
	case in.site.Is("CallExpr") && result.Plain == "void *" && (len(lent) == 0 || callee != nil && callee.Name == "realloc"):
		return pointerTo(place{root: in.site}.then(step{kind: element}))
	case in.site.Has(clangast.LValue|clangast.XValue) || result.Class == clangast.Pointer || len(w.records(result)) > 0:
		// A library's result lies in what it was lent.
		var inside place
		if len(lent) > 0 && callee != nil && !callee.IsOwn() {
			inside = lent[0].each(func(p place) place { return p.then(step{kind: reinterpreted}).pointee().loosened() })
		}
		if in.site.Has(clangast.LValue|clangast.XValue) || result.Class == clangast.Pointer {
			return pointerTo(inside)
		}
		made := &node{Kind: "result", Type: result}
		w.assign(place{root: made}.reinterpret(), pointerTo(inside))
		return recordAt(place{root: made})
	}
	return number(erratic())
}

// readers are the algorithms that write through none of their iterators.
var readers = strings.Fields(`find find_if find_if_not count count_if any_of all_of none_of accumulate inner_product equal mismatch search lower_bound upper_bound
	equal_range binary_search min_element max_element minmax_element distance next prev is_sorted operator== operator!= operator< operator-`)

// holdsPointers reports whether a record may give write access to what it does not own, as an iterator does.
func (u *unit) holdsPointers(typ *clangast.Type, depth int) bool {
	const deepest = 6
	isReadOnly := strings.Contains(typ.Plain, "const_iterator") || strings.Contains(typ.Plain, "iterator<const ") || strings.Contains(typ.Plain, "span<const ")
	return depth == deepest || !isReadOnly && slices.ContainsFunc(u.records(typ), func(record *node) bool {
		if record.InStd() {
			return record.Name == "span" || !slices.Contains(inertTypes, record.Name)
		}
		return slices.ContainsFunc(record.Bases, func(base *clangast.Type) bool { return u.holdsPointers(base, depth+1) }) ||
			slices.ContainsFunc(record.Children("FieldDecl"), func(field *node) bool {
				return field.Type.Class == clangast.Reference || field.Type.Class == clangast.Pointer && !isConstOperand(field) || u.holdsPointers(field.Type, depth+1)
			})
	})
}

// pointeesOf returns what the pointers in a record lead to.
func (w *walker) pointeesOf(record place, depth int) (all []place) {
	const deepest = 6
	for _, option := range record.options() {
		if !option.isDirect() || !w.isPrivate(option.root) {
			all = append(all, option)
			continue
		}
		for _, held := range w.stored[option.root] {
			if !held.isRecord {
				all = append(all, held.target.loosened())
			} else if depth < deepest {
				all = append(all, w.pointeesOf(held.target, depth+1)...)
			}
		}
	}
	return all
}

// runCallback evaluates the code that an operand hands to a library.
func (w *walker) runCallback(operand *node) {
	t := operand.Type
	lambda, named := operand.Find("LambdaExpr"), bare(operand)
	if held := operand.Find("DeclRefExpr"); lambda == nil && strings.HasPrefix(t.Plain, "(lambda at") && held != nil && held.Ref != nil && held.Ref.Init() != nil {
		lambda = held.Ref.Init().Find("LambdaExpr")
	}
	switch {
	case lambda != nil:
		for _, body := range bodiesOf(lambda) {
			w.enter(invocation{site: operand, arguments: slices.Repeat([]value{pointerTo(place{})}, len(body.Parameters()))}, body)
		}
	case named.Is("DeclRefExpr") && named.Ref.Is(clangast.FunctionKinds...):
		if named.Ref.IsOwn() {
			w.enter(invocation{site: operand, arguments: slices.Repeat([]value{pointerTo(place{})}, len(named.Ref.Parameters()))}, named.Ref)
		}
	case strings.Contains(t.Plain, "(lambda at") || strings.Contains(t.Plain, "function<") || strings.Contains(t.Plain, "(*)("):
		w.refuse("the code runs a callback that is not in sight")
	case strings.Contains(t.Plain, "atomic") || strings.Contains(t.Plain, "mutex") || strings.Contains(t.Plain, "pthread_") || strings.Contains(t.Plain, "_lock<"):
		w.refuse("the code synchronizes with other threads")
	}
}

// isConstOperand reports whether what an operand lends is const.
func isConstOperand(operand *node) bool {
	if operand.Has(clangast.LValue | clangast.XValue) {
		return operand.Type.Const
	}
	pointee := strings.TrimSpace(strings.TrimSuffix(operand.Type.Plain, "*"))
	return operand.Type.Class == clangast.Pointer && (strings.HasSuffix(pointee, "const") || strings.HasPrefix(pointee, "const ") && !strings.HasSuffix(pointee, "*"))
}

func isNoReturn(u *unit, callee *node) bool {
	return slices.ContainsFunc(u.Declarations(callee), func(declaration *node) bool {
		return strings.HasSuffix(declaration.Type.Plain, "__attribute__((noreturn))") || declaration.Child("NoReturnAttr", "CXX11NoReturnAttr", "C11NoReturnAttr") != nil
	})
}

// mathFunctions touch nothing but errno.
var mathFunctions = strings.Fields(`sqrt cbrt exp exp2 expm1 log log2 log10 log1p pow sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh
	hypot fmod remainder erf erfc ldexp scalbn fdim fma lrint llrint lround llround`)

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
