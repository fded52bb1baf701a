// Package clangast holds a translation unit as clang sees it: names bound, macros expanded, templates
// instantiated and conversions made explicit.
//
// It reads one whole dump. A filtered dump is smaller, but names what lies outside it only by ids
// that change from run to run, so no call could be followed to its callee.
package clangast

import (
	"iter"
	"slices"
	"strings"
)

// A Node is a declaration, a statement, an expression or an attribute. An absent part of a
// statement, as in for (;;), is a node with no Kind. Nodes do not change once they are read.
type Node struct {
	Kind, Name string
	// Op is an operator, the kind of a cast, a literal's value, a record's keyword, or a storage class.
	Op string
	// Symbol is a function's mangled name, or what tells a label from others, in it and in a jump to it.
	Symbol string
	// Type is never nil. Aux is a constructor's signature, or the type in which a compound assignment computes.
	Type, Aux *Type
	// Bases are a class's direct bases.
	Bases  []*Type
	Inner  []*Node
	Parent *Node
	// Ref is the declaration that an expression names, or that a declaration repeats.
	Ref *Node
	// Begin and End are the first and the last token, and At a declaration's name.
	Begin, End, At Token
	Flags          Flags
	id, refID      uint64
}

// Flags are a node's yes-or-no properties.
type Flags uint32

// The flags.
const (
	LValue Flags = 1 << iota
	XValue
	Arrow
	Postfix
	Implicit
	Initialized
	BitField
	Mutable
	Virtual
	Constexpr
	Defaulted
	Deleted
	Pure
	Variadic
	ThreadLocal
	HasElse
	HasInit // an if or a switch has a statement, or declares a variable, before its condition
	Complete
	TriviallyCopyable
	TrivialDestructor
	Polymorphic
	// Pattern marks a template as it is written, as opposed to its instantiations.
	Pattern
)

// A Token is where a node starts or ends. Within a macro, Offset and Length are those of the
// outermost macro's name, and Spelling tells the tokens of one expansion apart.
type Token struct {
	// File is nil if the node is in no file.
	File                     *File
	Offset, Length, Spelling int32
	Macro                    bool
}

// A File is one that the unit includes.
type File struct {
	Path string
	// Own is set if it is the user's.
	Own bool
}

// Has reports whether any of the flags is set.
func (n *Node) Has(flags Flags) bool { return n.Flags&flags != 0 }

// Is reports whether the node, which may be nil, is of one of the kinds.
func (n *Node) Is(kinds ...string) bool { return n != nil && slices.Contains(kinds, n.Kind) }

// Child returns the first child of one of the kinds, or nil.
func (n *Node) Child(kinds ...string) *Node {
	for _, child := range n.Inner {
		if child.Is(kinds...) {
			return child
		}
	}
	return nil
}

// Children returns the children of one of the kinds.
func (n *Node) Children(kinds ...string) (found []*Node) {
	for _, child := range n.Inner {
		if child.Is(kinds...) {
			found = append(found, child)
		}
	}
	return found
}

// Last returns the last child.
func (n *Node) Last() *Node { return n.Inner[len(n.Inner)-1] }

// All yields the node and all below it, parents first.
func (n *Node) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.walk(yield) }
}

func (n *Node) walk(yield func(*Node) bool) bool {
	if !yield(n) {
		return false
	}
	for _, child := range n.Inner {
		if !child.walk(yield) {
			return false
		}
	}
	return true
}

// Find returns the first node of one of the kinds at or below n, or nil.
func (n *Node) Find(kinds ...string) *Node {
	for m := range n.All() {
		if m.Is(kinds...) {
			return m
		}
	}
	return nil
}

// Any reports whether a test holds of n, or of a node below it.
func (n *Node) Any(test func(*Node) bool) bool {
	return !n.walk(func(m *Node) bool { return !test(m) })
}

// Holds reports whether other is n or lies below it.
func (n *Node) Holds(other *Node) bool {
	for ; other != nil; other = other.Parent {
		if other == n {
			return true
		}
	}
	return false
}

// Around returns the nearest node of one of the kinds above n, or nil.
func (n *Node) Around(kinds ...string) *Node {
	for n = n.Parent; n != nil && !n.Is(kinds...); {
		n = n.Parent
	}
	return n
}

// FunctionKinds are the kinds that declare a function.
var FunctionKinds = []string{"FunctionDecl", "CXXMethodDecl", "CXXConstructorDecl", "CXXDestructorDecl", "CXXConversionDecl"}

// RecordKinds are the kinds that declare a struct, a class or a union.
var RecordKinds = []string{"RecordDecl", "CXXRecordDecl", "ClassTemplateSpecializationDecl"}

// Function returns the innermost function or lambda around n, or nil.
func (n *Node) Function() *Node { return n.Around(FunctionKinds...) }

// Body returns a function's body, or nil.
func (n *Node) Body() *Node { return n.Child("CompoundStmt", "CXXTryStmt", "CoroutineBodyStmt") }

// Parameters returns a function's parameters.
func (n *Node) Parameters() []*Node { return n.Children("ParmVarDecl") }

// Init returns a variable's initial value, or nil.
func (n *Node) Init() *Node {
	if n.Has(Initialized) {
		for _, child := range n.Inner {
			if !strings.HasSuffix(child.Kind, "Attr") && !strings.HasSuffix(child.Kind, "Decl") {
				return child
			}
		}
	}
	return nil
}

// First returns the first declaration of what n declares.
func (n *Node) First() *Node {
	for n.Ref != nil {
		n = n.Ref
	}
	return n
}

// IsOwn reports whether a declaration is in the user's files.
func (n *Node) IsOwn() bool { return n.At.File != nil && n.At.File.Own }

// InStd reports whether a declaration is the standard library's, in its namespace.
func (n *Node) InStd() bool {
	outermost := n.First()
	for m := outermost; m != nil; m = m.Parent {
		if m.Is("NamespaceDecl") {
			outermost = m
		}
	}
	return !n.IsOwn() && outermost.Is("NamespaceDecl") && (outermost.Name == "std" || outermost.Name == "__gnu_cxx")
}

// A Unit is a translation unit.
type Unit struct {
	Root *Node
	// Functions are the user's definitions, lambdas among them, with a template's instantiations in
	// place of the template.
	Functions []*Node
	// Variables are the user's variables outside functions.
	Variables    []*Node
	declarations map[*Node][]*Node
	types        map[string][]*Node
}

// Declarations returns all those of the function that n declares.
func (u *Unit) Declarations(n *Node) []*Node {
	return append([]*Node{n.First()}, u.declarations[n.First()]...)
}

// Definition returns the declaration of a function that has its body, or nil.
func (u *Unit) Definition(n *Node) *Node {
	for _, declaration := range u.Declarations(n) {
		if declaration.Body() != nil {
			return declaration
		}
	}
	return nil
}

// TypesNamed returns the complete records, the enumerations and the aliases that have a name, in
// any scope. The dump gives a type only as text, so what is asked of one must hold for them all.
func (u *Unit) TypesNamed(name string) []*Node { return u.types[name] }

func (u *Unit) index(n *Node, pattern bool) {
	if pattern = pattern || n.Has(Pattern) || n.Is(FunctionKinds...) && n.First().Has(Pattern); pattern {
		n.Flags |= Pattern
	}
	switch {
	case n.Is(FunctionKinds...):
		if n.Ref != nil {
			u.declarations[n.First()] = append(u.declarations[n.First()], n)
		}
		if body := n.Body(); !pattern && body != nil && body.Begin.File != nil && body.Begin.File.Own {
			u.Functions = append(u.Functions, n)
		}
	case pattern:
	case n.Is("VarDecl") && n.IsOwn() && n.Function() == nil:
		u.Variables = append(u.Variables, n)
	case n.Is("CXXRecordDecl") && n.Parent.Is("LambdaExpr"):
		u.types[n.Parent.Type.Plain] = append(u.types[n.Parent.Type.Plain], n)
	case n.Is(RecordKinds...) && n.Has(Complete), n.Is("EnumDecl"):
		u.types[n.Name] = append(u.types[n.Name], n)
	case n.Is("TypedefDecl", "TypeAliasDecl"):
		// A record with no name goes by that of the alias that declares it.
		if named := n.Ref; named != nil && named.Is("RecordDecl", "CXXRecordDecl", "EnumDecl") && named.Name == "" {
			u.types[n.Name] = append(u.types[n.Name], named)
		} else {
			u.types[n.Name] = append(u.types[n.Name], n)
		}
	}
	for _, child := range n.Inner {
		u.index(child, pattern)
	}
}
