package cedit

import (
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/format/pattern"
)

// caseChange matches a call of toupper or tolower, which may be macros, and gives its operand.
var caseChange = pattern.Lazy(`^(?:\(char\))?(?:std::)?(to(?:upper|lower))\((?:\(unsignedchar\))?(.*)\)$`)

// isLengthOfString reports whether an access is that of the strlen which bounds the loop, and the loop
// only puts characters other than zero in the place of some that it has.
func (z *localizer) isLengthOfString(s *slot, read access) bool {
	c, err := z.all.counted(z.loop)
	if !s.value.Is("CallExpr") || callOf(s.value).callee.Name != "strlen" || read.at != s.value || variableOf(s.value.Last()) == nil ||
		err != nil || c.bound.Find("CallExpr") != s.value || c.bound.Find("BinaryOperator") != nil || c.relation != "<" || c.stride != 1 || !c.least.equals(0) {
		return false
	}
	return !slices.ContainsFunc(z.all.writes(), func(a access) bool {
		isOwnCharacter := !a.inCall && isPlain(a.at) && a.at.Is("ArraySubscriptExpr") && variableOf(a.at.Inner[0]) == variableOf(s.value.Last()) && variableOf(a.at.Inner[1]) == c.counter
		return z.all.meets(a.place, read.place) && !(isOwnCharacter && z.leavesCharacter(outside(a.at).Parent))
	})
}

// leavesCharacter reports whether a store to a character that is not zero leaves one that is not.
func (z *localizer) leavesCharacter(store *node) bool {
	if len(store.Inner) != 2 || !z.isWritten(store.Last()) {
		return false
	}
	target, given := z.quote(store.Inner[0]), z.all.values[bare(store.Last())]
	if change := caseChange().FindStringSubmatch(strings.ReplaceAll(z.quote(store.Last()), " ", "")); change != nil {
		return store.Op == "=" && change[2] == target && z.source.count(change[1], 0, int(outermost(store).Begin.Offset)) == 0
	}
	if _, isKnown := z.all.values[bare(store.Last())]; !isKnown || !given.isConstant() {
		return false
	}
	if store.Op == "=" || store.Op == "|=" {
		return given.constant%256 != 0
	}
	// if (s[i] >= 'A' && s[i] <= 'Z') s[i] += 32
	guard := store.Around("IfStmt")
	if guard == nil || soleStatement(guard.Inner[1]) != store || !isBinary(bare(guard.Inner[0]), "&&") || !isOperator(store, "+=", "-=") {
		return false
	}
	var ends []int64
	for i, test := range bare(guard.Inner[0]).Inner {
		if test = bare(test); !isBinary(test, []string{">=", "<="}[i]) || !isPlain(test) || z.quote(test.Inner[0]) != target || !z.all.values[test.Last()].isConstant() {
			return false
		}
		ends = append(ends, z.all.values[test.Last()].constant+map[string]int64{"+=": 1, "-=": -1}[store.Op]*given.constant)
	}
	return ends[0] > 0 && ends[1] < 256
}
