package cedit

import (
	"fmt"
	"slices"

	"github.com/whyopt/whyopt/internal/program/clangast"
)

// hiddenUses returns a stand-in for each place where a function's text names one of its variables or
// members, and the tree has no node: in an array's bound, in an argument that a macro drops, as assert
// may, or in code for another configuration. Each has a name, a place and the node around it as its parent.
func (u *unit) hiddenUses(function *node) []*node {
	if uses, ok := u.hidden[function]; ok {
		return uses
	}
	isObject, seen := map[string]bool{}, map[int32]string{}
	for n := range function.All() {
		token := n.At
		if n.Is("DeclRefExpr", "MemberExpr") {
			token = n.End
		}
		if n.Is(variableKinds...) || n.Ref.Is(variableKinds...) || n.Ref.Is("FieldDecl", "BindingDecl") {
			isObject[n.Name] = true
		}
		if n.Name != "" && token.Macro {
			seen[token.Spelling] = n.Name
		} else if n.Name != "" && token.File != nil {
			seen[token.Offset] = n.Name
		}
	}
	var uses []*node
	body := function.Body()
	s, start := u.sourceOf(body.Begin.File), body.Begin
	if parameters := function.Parameters(); len(parameters) > 0 && function.Child("CXXCtorInitializer") == nil && parameters[0].Begin.File == start.File {
		start = parameters[0].Begin
	}
	for i := s.tokenFrom(int(start.Offset)); i < s.tokenFrom(int(body.End.Offset)); i++ {
		token := s.token(i)
		if isObject[token.Text] && seen[int32(token.Start)] != token.Text && !s.is(i-1, "struct", "union", "enum", "goto") {
			at := clangast.Token{File: start.File, Offset: int32(token.Start)}
			use := &node{Kind: "DeclRefExpr", Name: token.Text, Type: &clangast.Type{}, Begin: at, End: at, Parent: innermostAt(function, token.Start)}
			if s.is(i-1, ".", "->") {
				use.Kind = "MemberExpr"
			}
			uses = append(uses, use)
		}
	}
	u.hidden[function] = uses
	return uses
}

// innermostAt returns the last node of a function that covers an offset, or else the function.
func innermostAt(function *node, offset int) *node {
	found := function
	for n := range function.All() {
		if covers(n, offset) && found.Holds(n) {
			found = n
		}
	}
	return found
}

// hiddenIn returns the hidden uses within some code, of any of some names or, given none, of all.
func (u *unit) hiddenIn(code *node, names ...string) []*node {
	return slices.DeleteFunc(slices.Clone(u.hiddenUses(outermost(code))), func(use *node) bool {
		return !code.Holds(use) || len(names) > 0 && !slices.Contains(names, use.Name)
	})
}

// hiddenUsesOf returns those that may be of a local variable.
func (u *unit) hiddenUsesOf(v *node) []*node {
	return slices.DeleteFunc(u.hiddenIn(outermost(v), v.Name), func(use *node) bool { return use.Is("MemberExpr") || use.Begin.Offset < v.At.Offset })
}

// refuseHidden returns an error if there are hidden uses, which an edit could not take along.
func refuseHidden(uses []*node) error {
	if len(uses) > 0 {
		return fmt.Errorf("`%s` is also named in a type, or in code that this build leaves out", uses[0].Name)
	}
	return nil
}
