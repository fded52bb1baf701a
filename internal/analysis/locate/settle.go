package locate

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/remark"
)

// A decision is one family's question about one piece of code.
type decision struct {
	family   string
	instance *code.Instance
	code     remark.Range
}

// A history holds the copies that a decision's records have had and are not yet superseded on.
type history struct {
	// settled ends with the last verdict, and pending holds the reasons given since.
	settled, pending []*remark.Copy
}

// settle turns subjects into copies, and lets later verdicts supersede earlier ones. The claims are
// in the order in which the compiler made them.
func (t *tying) settle(claims []*claim) {
	roles, refused := map[*code.Loop]remark.Role{}, map[*code.Loop]bool{}
	for _, c := range claims {
		for _, s := range c.subjects {
			for _, loop := range s.loops {
				if saysVectorized(c) {
					roles[loop] = roleOf(loop, s.loops)
				} else if c.isVectorizeVerdict() {
					refused[loop] = true
				}
			}
		}
	}
	markEpilogues(claims)
	histories := map[decision]*history{}
	chains := map[*code.Instance][]remark.Location{}
	for _, c := range claims {
		var instances []*code.Instance
		for _, s := range c.subjects {
			if _, known := chains[s.instance]; !known {
				chains[s.instance] = s.instance.InlinedAt()
			}
			for _, copied := range copiesOf(c, s, roles, refused) {
				copied.InlinedAt = chains[s.instance]
				c.Copies, instances = append(c.Copies, copied), append(instances, s.instance)
			}
		}
		for i := range c.Copies {
			if key := (decision{c.Family, instances[i], c.Copies[i].Ranges[0]}); c.Family != "" {
				if histories[key] == nil {
					histories[key] = &history{}
				}
				histories[key].add(c, &c.Copies[i])
			}
		}
	}
	for _, c := range claims {
		if c.Anchor == catalog.AnchorCall && c.Outcome != remark.Passed {
			// A refusal belongs on inlined code only as the history of a later success.
			c.Copies = slices.DeleteFunc(c.Copies, func(copied remark.Copy) bool {
				return copied.Fate == remark.FateTransformed && copied.SupersededBy.IsZero()
			})
		}
	}
}

// markEpilogues finds GCC's successes that are about a remainder: each follows one with wider
// vectors at the same place.
func markEpilogues(claims []*claim) {
	var previous *claim
	for _, c := range claims {
		if c.Producer != remark.GCC || !saysVectorized(c) {
			continue
		}
		c.epilogue = previous != nil && previous.Location == c.Location && slices.Equal(previous.InlinedAt, c.InlinedAt) &&
			c.vectorBytes() < previous.vectorBytes()
		previous = c
	}
}

// vectorBytes returns the first number in the message, which is the width in GCC's.
func (c *claim) vectorBytes() int {
	for word := range strings.FieldsSeq(c.Message()) {
		if n, err := strconv.Atoi(word); err == nil {
			return n
		}
	}
	return 0
}

func (h *history) add(c *claim, copied *remark.Copy) {
	if !c.Decides {
		// GCC reports why each vector width failed until one works.
		if c.verdict != nil && saysVectorized(c.verdict) && c.Outcome == remark.Missed && c.Producer == remark.GCC {
			copied.SupersededBy = c.verdict.ID
		} else {
			h.pending = append(h.pending, copied)
		}
		return
	}
	// GCC's second success is that of the remainder, with narrower vectors.
	if c.Producer != remark.GCC || !saysVectorized(c) {
		for _, earlier := range h.settled {
			earlier.SupersededBy = c.ID
		}
		h.settled = nil
	}
	h.settled, h.pending = append(append(h.settled, h.pending...), copied), nil
}

// copiesOf returns a copy for each machine loop of a subject, or else one. Where the compiler split
// a loop in two and vectorized only one, each verdict gets its own.
func copiesOf(c *claim, s *subject, roles map[*code.Loop]remark.Role, refused map[*code.Loop]bool) []remark.Copy {
	if s.loops == nil {
		return []remark.Copy{{Tie: remark.TieLocated, Fate: s.fate, Ranges: s.ranges}}
	}
	verdict := c
	if c.verdict != nil {
		verdict = c.verdict
	}
	loops := s.loops
	if c.Name == "PartialUnrolled" {
		loops = unrolledOf(loops)
	}
	var copies []remark.Copy
	for _, loop := range loops {
		role, vectorized := roles[loop]
		if !vectorized || role == remark.RoleFallback && refused[loop] {
			role = remark.RoleScalar
		}
		if verdict.epilogue && (role != remark.RoleRemainder || !isVector(loop)) {
			continue
		}
		if !verdict.isVectorizeVerdict() || saysVectorized(verdict) == (role != remark.RoleScalar) {
			copies = append(copies, remark.Copy{Tie: remark.TieLocated, Fate: s.fate, Role: role, Ranges: loop.Ranges})
		}
	}
	return copies
}

// unrolledOf returns the loop that unrolling made, among the copies of one: the longest scalar loop.
// Beside a vector loop, that is sure only if it has a remainder of its own.
func unrolledOf(copies []*code.Loop) []*code.Loop {
	scalar := slices.DeleteFunc(slices.Clone(copies), isVector)
	switch {
	case len(copies) == 1:
		return copies
	case len(scalar) < 2:
		return nil
	}
	length := func(loop *code.Loop) (n int) {
		for range loop.OwnInstructions() {
			n++
		}
		return n
	}
	return []*code.Loop{slices.MaxFunc(scalar, func(a, b *code.Loop) int { return cmp.Compare(length(a), length(b)) })}
}
