package cedit

import (
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/format/pattern"
	"github.com/whyopt/whyopt/internal/program/clangast"
)

// A unit is a translation unit, with what has been worked out about it. It is not safe for concurrent use.
type unit struct {
	*clangast.Unit
	command clangast.Command
	// sourceOf returns a file as it was parsed.
	sourceOf func(*clangast.File) *source
	// named holds the places that name each declaration, and methods the methods by their names.
	named    map[*node][]*node
	methods  map[string][]*node
	pointers *pointsTo
	// inert holds the answers of isInert.
	inert map[string]bool
	// walked holds the effects of some pieces of code.
	walked map[*node]*effects
	// hidden holds the answers of hiddenUses.
	hidden map[*node][]*node
	// recurring is set while a function is walked for a call of itself.
	recurring bool
}

func newUnit(tree *clangast.Unit, command clangast.Command) *unit {
	u := &unit{Unit: tree, command: command, named: map[*node][]*node{}, methods: map[string][]*node{}, inert: map[string]bool{}, walked: map[*node]*effects{}, hidden: map[*node][]*node{}}
	for n := range tree.Root.All() {
		if n.Is("DeclRefExpr", "MemberExpr") && n.Ref != nil {
			u.named[n.Ref.First()] = append(u.named[n.Ref.First()], n)
		} else if n.Is("CXXMethodDecl", "CXXConversionDecl") && n.Ref == nil && !n.Has(clangast.Pattern) {
			u.methods[n.Name] = append(u.methods[n.Name], n)
		}
	}
	return u
}

// startsWith reports whether the first token of a node is written as a word.
func (u *unit) startsWith(n *node, word string) bool {
	if n.Begin.File == nil {
		return false
	}
	s := u.sourceOf(n.Begin.File)
	return s.is(s.tokenFrom(int(n.Begin.Offset)), word)
}

// isImmutable reports whether a variable keeps its first value.
func (u *unit) isImmutable(v *node) bool {
	if v.Type.Ordered || v.Type.Const {
		return !v.Type.Ordered
	}
	return isAutomatic(v) && !slices.ContainsFunc(u.named[v], func(use *node) bool {
		return !isLoaded(use) && use.Around("UnaryExprOrTypeTraitExpr") == nil
	})
}

// isSealed reports whether a variable is a local that only its own name reaches.
func (u *unit) isSealed(v *node) bool {
	return isAutomatic(v) && v.Child("CleanupAttr") == nil && !slices.ContainsFunc(u.named[v], func(use *node) bool {
		part := partAround(use)
		return use.Function() != v.Function() || !isLoaded(part) && !isStored(part) && !isPassedByValue(part) && !outside(part).Parent.Is("UnaryExprOrTypeTraitExpr")
	})
}

// partAround returns the member or element that is selected from an object where it is named.
func partAround(n *node) *node {
	for {
		switch parent := outside(n).Parent; {
		case parent.Is("MemberExpr") && !parent.Has(clangast.Arrow) && parent.Ref.Is("FieldDecl") && parent.Ref.Type.Class != clangast.Reference:
			n = parent
		case isCast(parent, "ArrayToPointerDecay") && parent.Parent.Is("ArraySubscriptExpr"):
			n = parent.Parent
		case parent.Is("ImplicitCastExpr") && isCast(parent, "DerivedToBase", "UncheckedDerivedToBase"):
			n = parent
		default:
			return n
		}
	}
}

// isVirtual errs towards yes: the dump does not say which methods override.
func (u *unit) isVirtual(method *node) bool {
	class := classOf(method)
	return class != nil && class.Has(clangast.Polymorphic) && !method.Is("CXXConstructorDecl") &&
		(method.First().Has(clangast.Virtual) || slices.ContainsFunc(u.methods[method.Name], func(other *node) bool { return other.Has(clangast.Virtual) }))
}

// records returns those that a type may be, or may be an array of.
func (u *unit) records(t *clangast.Type) (found []*node) {
	if t.Class == clangast.Named || t.Class == clangast.Array {
		found = u.recordsNamed(t.Name(), 0)
	}
	return found
}

func (u *unit) recordsNamed(name string, depth int) (found []*node) {
	const deepest = 8
	for _, declared := range u.TypesNamed(name) {
		if declared.Is(clangast.RecordKinds...) {
			found = append(found, declared)
		}
	}
	if len(found) > 0 || depth == deepest {
		return found
	}
	for _, alias := range u.TypesNamed(name) {
		if class := alias.Type.Class; class == clangast.Named || class == clangast.Array {
			found = append(found, u.recordsNamed(alias.Type.Name(), depth+1)...)
		}
	}
	return found
}

// isScalar reports whether a type is a number, a pointer or an enumeration.
func (u *unit) isScalar(t *clangast.Type) bool {
	return t.IsScalar() || t.Class == clangast.Named && len(u.records(t)) == 0 && slices.ContainsFunc(u.TypesNamed(t.Name()), func(n *node) bool { return n.Is("EnumDecl") })
}

// allRecords reports whether every record that a type may be has a property.
func (u *unit) allRecords(t *clangast.Type, property clangast.Flags) bool {
	return !slices.ContainsFunc(u.records(t), func(record *node) bool { return !record.Has(property) })
}

// The standard library's types that own their elements, and whose copies have no effect but on memory.
var (
	sequences  = []string{"vector", "basic_string", "array", "deque"}
	containers = slices.Concat(sequences, []string{"list", "map", "multimap", "set", "multiset", "unordered_map", "unordered_set", "valarray", "bitset"})
	inertTypes = slices.Concat(containers, []string{"pair", "tuple", "optional", "variant", "complex", "basic_string_view", "span", "allocator", "char_traits", "less", "greater", "hash", "equal_to"})
)

// A name in a type's text, with the :: that follows it if it is a scope.
var typeWord = pattern.Lazy(`\(unnamed[^)]*\)|\(anonymous[^)]*\)|\b[A-Za-z_]\w*(?:::)?`)

// isInert reports whether a copy of an object differs from it only by its address: making and
// destroying one runs none of the user's code, and a const one cannot change.
func (u *unit) isInert(t *clangast.Type) bool {
	if t.Ordered || strings.Contains(t.Plain, "(lambda at") {
		closures := u.TypesNamed(t.Plain)
		return len(closures) > 0 && !slices.ContainsFunc(closures, func(closure *node) bool { return !u.isInertRecord(closure) })
	}
	if t.IsScalar() || t.Class == clangast.Reference {
		return true
	}
	// The arguments of a template are among the words.
	return !slices.ContainsFunc(typeWord().FindAllString(t.Plain, -1), func(word string) bool {
		if strings.HasPrefix(word, "(") {
			word = ""
		}
		return word == "volatile" || word == "_Atomic" || !strings.HasSuffix(word, "::") && !u.isInertName(word)
	})
}

func (u *unit) isInertName(name string) bool {
	if answer, ok := u.inert[name]; ok {
		return answer
	}
	u.inert[name] = true // a type that holds itself is as inert as the rest of it
	declared := u.TypesNamed(name)
	if own := slices.DeleteFunc(slices.Clone(declared), func(n *node) bool { return !n.IsOwn() }); name == "" || len(own) > 0 && !slices.ContainsFunc(declared, (*node).InStd) {
		declared = own
	}
	u.inert[name] = !slices.ContainsFunc(declared, func(n *node) bool {
		switch {
		case n.Is("EnumDecl"):
			return false
		case !n.Is(clangast.RecordKinds...):
			// An alias within a class is named only through that class, which has been looked at.
			return (n.IsOwn() || !n.Parent.Is(clangast.RecordKinds...)) && !u.isInert(n.Type)
		case n.InStd():
			return !slices.Contains(inertTypes, name) && !n.Parent.Is(clangast.RecordKinds...)
		}
		return !u.isInertRecord(n)
	})
	return u.inert[name]
}

func (u *unit) isInertRecord(record *node) bool {
	if record.Has(clangast.Polymorphic) || slices.ContainsFunc(record.Bases, func(base *clangast.Type) bool { return !u.isInert(base) }) {
		return false
	}
	return !slices.ContainsFunc(record.Inner, func(member *node) bool {
		isWritten := !member.Has(clangast.Implicit | clangast.Defaulted)
		switch {
		case member.Is("FieldDecl"):
			return member.Has(clangast.Mutable) || !u.isInert(member.Type)
		case member.Is("CXXDestructorDecl"):
			return isWritten
		case member.Is("FunctionTemplateDecl"): // it may be a better match than the copy constructor
			return member.Child("CXXConstructorDecl") != nil
		}
		parameters := member.Parameters()
		return member.Is("CXXConstructorDecl") && isWritten && len(parameters) > 0 && parameters[0].Type.Class == clangast.Reference &&
			(!record.Has(clangast.TriviallyCopyable) && slices.Contains(typeWord().FindAllString(parameters[0].Type.Plain, -1), record.Name))
	})
}
