package cedit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/format/pattern"
	"github.com/whyopt/whyopt/internal/program/clangast"
)

// lend notes a call of code that is not in sight. It may read all that it is given, write what is not
// const, and not come back.
func (w *walker) lend(in invocation, callee *node) value {
	// Nothing that a function does is seen by the code, if it never comes back.
	if callee == nil || !isNoReturn(w.unit, callee) {
		w.unseen = cmp.Or(w.unseen, w.site, in.site)
	} else if !strings.HasPrefix(callee.Name, "__") { // a reserved name is behind assert and its like
		w.quit(in.site)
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
	if w.survey != nil && callee != nil && callee.InStd() {
		w.noteKept(in, callee)
	}
	if callee != nil && !callee.IsOwn() && (strings.Contains(callee.Name, "setjmp") || callee.Name == "vfork") {
		w.refuse("`" + callee.Name + "` returns twice")
	}
	w.exit(in.site)
	switch result := in.site.Type; {
	case in.site.Is("CallExpr") && result.Plain == "void *" && (len(lent) == 0 || callee != nil && callee.Name == "realloc"):
		return pointerTo(place{root: in.site}.then(step{kind: element}))
	case in.site.Has(clangast.LValue|clangast.XValue) || result.Class == clangast.Pointer || len(w.records(result)) > 0:
		// A library's result lies in what it was lent, or where an iterator that it was lent leads.
		var inside place
		if len(lent) > 0 && callee != nil && !callee.IsOwn() {
			inside = lent[0].each(func(p place) place { return p.then(step{kind: reinterpreted}).pointee().loosened() })
			for i, operand := range in.operands {
				if given := in.arguments[i]; given.isRecord && !w.isInert(operand.Type) || given.isPlace && w.holdsPointers(operand.Type, 0) {
					inside = oneOf(append(w.pointeesOf(given.target, 0), inside)...)
				}
			}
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

// noteKept notes the pointers that a method of the library leaves in its object: those of a smart pointer
// that it copies, and those that it puts into a container.
func (w *walker) noteKept(in invocation, method *node) {
	if classOf(method) == nil || isConstMethod(method) {
		return
	}
	for i, operand := range in.operands {
		given := in.arguments[i]
		switch {
		case !given.isPlace:
		case w.isStandard(operand.Type, "shared_ptr"):
			for _, field := range w.pointerFields(operand.Type) {
				pointer := step{kind: member, field: field}
				w.assign(in.object.then(pointer), pointerTo(w.follow(given.target.then(pointer))))
			}
		case operand.Type.Class == clangast.Pointer && slices.Contains(containers, classOf(method).Name) && classOf(method).Name != "basic_string":
			if operand.Has(clangast.LValue | clangast.XValue) {
				given = pointerTo(w.follow(given.target))
			}
			w.assign(in.object.then(step{kind: reinterpreted}).pointee().loosened(), given)
		}
	}
}

// pointerFields returns those of the library's records that a type may be, and of their bases.
func (u *unit) pointerFields(typ *clangast.Type) (fields []*node) {
	for _, record := range u.records(typ) {
		fields = append(fields, slices.DeleteFunc(record.Children("FieldDecl"), func(field *node) bool { return !isLibraryPointer(field) })...)
	}
	if records := u.records(typ); len(records) > 0 && len(records[0].Bases) > 0 && records[0].Bases[0].Name() != typ.Name() {
		fields = append(fields, u.pointerFields(records[0].Bases[0])...)
	}
	return fields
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

var noReturnType = pattern.Lazy(`\(\(noreturn\)\)(?: noexcept(?:\(true\))?| throw\(\))?$`)

func isNoReturn(u *unit, callee *node) bool {
	return slices.ContainsFunc(u.Declarations(callee), func(declaration *node) bool {
		return noReturnType().MatchString(declaration.Type.Plain) || declaration.Child("NoReturnAttr", "CXX11NoReturnAttr", "C11NoReturnAttr") != nil
	})
}
