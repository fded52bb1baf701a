package locate

import (
	"slices"

	"github.com/whyopt/whyopt/internal/program/symname"
	"github.com/whyopt/whyopt/remark"
)

// isOfAnotherCompiler reports whether a record cannot be about the function, wherever it points.
func (t *tying) isOfAnotherCompiler(r *remark.Record) bool {
	return t.producer != "" && r.Producer != t.producer && slices.Contains([]remark.Producer{remark.LLVM, remark.GCC, remark.Go}, r.Producer)
}

// AddedAreStrangers reports whether records with locations were added and none of those is tied to
// code, as when the files are another program's. It stops at the first tie.
func (x *Index) AddedAreStrangers() (bool, error) {
	if len(x.library.addedFiles()) == 0 {
		return false, nil
	}
	added := x.library.added
	// Go, whose records name no function, links the user's packages last.
	for _, function := range slices.Backward(x.binary.Functions()) {
		isNamed := func(symbol string) bool { return len(added.byFunction[symname.Origin(symbol)]) > 0 }
		if function.Parent != nil || len(added.byLine) == 0 && !isNamed(function.Symbol) && !slices.ContainsFunc(function.Aliases, isNamed) {
			continue
		}
		claims, err := x.claims(function)
		if err != nil || slices.ContainsFunc(claims, func(c *claim) bool { return c.position>>32 == 0 && len(c.Copies) > 0 && !c.Location.IsZero() }) {
			return false, err
		}
	}
	return true, nil
}
