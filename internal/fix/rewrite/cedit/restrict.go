package cedit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/fix/rewrite"
	"github.com/whyopt/whyopt/internal/program/clangast"
)

// restrict qualifies a function's pointer parameters: those that are named, or else all that it follows.
func restrict(t *task) (string, error) {
	all := t.effectsOf(codeOf(t.function)...)
	if all.unknown != nil {
		return "", all.unknown
	}
	var done []string
	var refusal error
	for _, parameter := range t.function.Parameters() {
		pointee := place{root: parameter}.pointee().loosened()
		var own, others []access
		for _, a := range all.accesses {
			if a.root == parameter && len(a.steps) > 0 && a.baseLength() == 1 {
				own = append(own, a)
			} else if !t.isOutOfReach(a.place) {
				others = append(others, a)
			}
		}
		isPointer := parameter.Type.Class == clangast.Pointer && !strings.Contains(parameter.Type.Plain, ")(") || parameter.Type.Class == clangast.Reference
		if !isPointer || len(own) == 0 || strings.Contains(parameter.Type.Written, "restrict") || len(t.Names) > 0 && !slices.Contains(t.Names, parameter.Name) {
			continue
		}
		if err := t.checkRestrict(all, parameter, own, others); err != nil {
			refusal = err
		} else if !slices.ContainsFunc(all.leaks, func(p place) bool { return p.root == pointee.root && !p.isDirect() && p.baseLength() == 1 }) || all.unseen == nil {
			if t.qualify(parameter) {
				done = append(done, parameter.Name)
			}
		}
	}
	// One parameter that is seen to overlap makes it likely that others do.
	if refusal != nil {
		return "", refusal
	}
	if len(done) == 0 {
		return "", errors.New("the function follows no pointer parameter that could be restrict")
	}
	return "declare " + rewrite.List(done) + " restrict in `" + t.function.Name + "`", nil
}

// checkRestrict returns an error if the unit shows that what a parameter reaches is reached otherwise.
func (t *task) checkRestrict(all *effects, parameter *node, own, others []access) error {
	if slices.ContainsFunc(t.named[parameter], func(use *node) bool {
		return parameter.Type.Class == clangast.Pointer && !isLoaded(use) && (!isStored(use) || outside(use).Parent.Op == "=")
	}) {
		return fmt.Errorf("the function assigns to `%s`", parameter.Name)
	}
	for _, a := range own {
		for _, b := range others {
			if r, _ := t.relate(t.function, a.place, b.place); (a.write || b.write) && r >= aligned {
				return fmt.Errorf("what `%s` points to may also be reached in another way", parameter.Name)
			}
		}
	}
	return nil
}

// qualify adds restrict to a parameter, if its declarator is written out.
func (t *task) qualify(parameter *node) bool {
	if parameter.At.Macro || parameter.At.File == nil || t.editor.spell(parameter.At.File.Path) != t.source.path {
		return false
	}
	keyword := "__restrict"
	if !t.command.CXX && !t.isC89() && t.source.path == t.editor.spell(t.command.Source) {
		keyword = "restrict"
	}
	s, name := t.source, t.source.tokenFrom(int(parameter.At.Offset))
	switch {
	case s.is(name+1, "[") && !t.command.CXX:
		if !s.is(name+2, "]") {
			keyword += " "
		}
		t.insert(s.path, s.token(name+1).End, keyword)
	case !s.is(name+1, "[") && (s.is(name-1, "*", "&") || s.is(name-1, "const") && s.is(name-2, "*")):
		t.insert(s.path, s.token(name).Start, keyword+" ")
	default:
		return false
	}
	return true
}
