package catalog

import (
	"sync"

	"github.com/whyopt/whyopt/remark"
)

// llvmKinds finds built-in kinds by the name that an LLVM remark carries. Unlike Builtin it compiles
// no template, since it is built in every run of a compiler.
var llvmKinds = sync.OnceValue(func() map[string][]*Kind {
	byName := map[string][]*Kind{}
	for _, kinds := range declared {
		for i := range kinds {
			kind := &kinds[i]
			if kind.Producer != remark.LLVM {
				continue
			}
			name := kind.RemarkName
			if !leads(string(remark.LLVM), kind.Name) {
				name = kind.Name
			}
			byName[name] = append(byName[name], kind)
		}
	}
	return byName
})

// RuleFor returns the rule for an LLVM remark from its pass and name alone: the built-in kinds that
// share those share a rule. An unknown remark is taken to be about any instruction at its location,
// and has no family.
func RuleFor(pass, name string) Rule {
	for _, key := range [...]string{name, ""} {
		for _, kind := range llvmKinds()[key] {
			if key == kind.Name || kind.madeBy(pass) {
				return kind.Rule
			}
		}
	}
	return Rule{Anchor: AnchorInstruction}
}
