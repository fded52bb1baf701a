package locate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/remark"
)

// A question is what the records of one family ask about one location.
type question struct {
	location remark.Location
	family   string
}

func (c *claim) question() question { return question{c.Location, cmp.Or(c.Family, c.Pass)} }

func (c *claim) isVectorizeVerdict() bool {
	return c.Anchor == catalog.AnchorLoop && c.Family == "vectorize" && c.Decides
}

func saysVectorized(c *claim) bool {
	return c.isVectorizeVerdict() && c.Outcome == remark.Passed && c.Name != "Interleaved"
}

// says returns a text that is equal for records that say the same.
func (c *claim) says() string {
	if c.statement == "" {
		var text strings.Builder
		text.WriteString(c.Name + "\x00" + c.Location.String())
		for _, arg := range c.Args {
			text.WriteString("\x00" + arg.Value + arg.Location.String())
		}
		c.statement = text.String()
	}
	return c.statement
}

// answers holds the records on one question, and once asked for, those that say the same.
type answers struct {
	claims []*claim
	alike  map[string][]*claim
}

func (a *answers) statements() map[string][]*claim {
	if a.alike == nil {
		a.alike = map[string][]*claim{}
		for _, c := range a.claims {
			a.alike[c.says()] = append(a.alike[c.says()], c)
		}
	}
	return a.alike
}

// tie chooses the subjects of a group's records.
func (t *tying) tie(g *group) {
	linkReasons(g.claims)
	asked := map[question]*answers{}
	for _, c := range g.claims {
		if c.verdict == nil && c.Producer == remark.LLVM {
			if asked[c.question()] == nil {
				asked[c.question()] = &answers{}
			}
			asked[c.question()].claims = append(asked[c.question()].claims, c)
		}
	}
	for _, c := range g.claims {
		if c.verdict != nil {
			continue
		}
		certain := true
		for _, candidates := range t.byOwner(g, c) {
			if c.Producer == remark.LLVM && len(c.InlinedAt) == 0 {
				candidates = t.narrowByReasons(c, narrow(c, candidates, asked[c.question()]))
				certain = certain && len(candidates) <= 1
				candidates = choose(c, candidates, asked[c.question()])
			}
			c.subjects = append(c.subjects, candidates...)
		}
		for _, reason := range c.reasons {
			if certain || isCommonReason(reason, asked[c.question()].statements()[c.says()]) {
				reason.subjects = c.subjects
			}
		}
	}
}

// linkReasons gives each vectorizer's verdict the records that led to it. Their own locations are
// those of single instructions, which often leave no trace.
func linkReasons(claims []*claim) {
	var reasons []*claim
	var last *claim
	for _, c := range claims {
		if c.Anchor != catalog.AnchorLoop || c.Family != "vectorize" {
			continue
		}
		if !c.Decides && last != nil && last.Location == c.Location && c.Outcome == remark.Missed && strings.HasPrefix(c.Name, "Interleaving") {
			c.verdict, last.reasons = last, append(last.reasons, c) // LLVM says this after its verdict
			continue
		}
		if !c.Decides {
			reasons = append(reasons, c)
			continue
		}
		for _, reason := range reasons {
			if reason.ID.Unit == c.ID.Unit && (c.Producer == remark.LLVM || reason.Pass == c.Pass) {
				reason.verdict, c.reasons = c, append(c.reasons, reason)
			}
		}
		reasons, last = nil, c
	}
}

// isCommonReason reports whether all of the verdicts were given for a reason.
func isCommonReason(reason *claim, verdicts []*claim) bool {
	return !slices.ContainsFunc(verdicts, func(verdict *claim) bool {
		return !slices.ContainsFunc(verdict.reasons, func(other *claim) bool { return other.says() == reason.says() })
	})
}

// byOwner returns a record's candidates in each inlined copy of its function. It holds for each.
func (t *tying) byOwner(g *group, c *claim) [][]*subject {
	var owners []*code.Instance
	var parts [][]*subject
	for _, s := range t.candidates(c) {
		owner := t.ownerOf(g, c, s.instance)
		switch {
		case owner == nil,
			saysVectorized(c) && !s.hasVectorLoop(),
			s.inlined != nil && c.Producer == remark.LLVM && !t.followsCallSites(c, s.inlined, owner):
			continue
		}
		i := slices.Index(owners, owner)
		if i < 0 {
			i, owners, parts = len(owners), append(owners, owner), append(parts, nil)
		}
		parts[i] = append(parts[i], s)
	}
	return parts
}

// narrow uses the code to tell the subjects of opposite verdicts apart: a loop that was refused has
// no vector code where another was vectorized, and a call that was refused is still a call.
func narrow(c *claim, candidates []*subject, a *answers) []*subject {
	ruledOut := func(*subject) bool { return false }
	switch {
	case c.isVectorizeVerdict() && !saysVectorized(c) && slices.ContainsFunc(a.claims, saysVectorized):
		ruledOut = func(s *subject) bool {
			return s.hasVectorLoop() && (len(candidates) > 1 || !s.hasLoopApartFromVector())
		}
	case c.Anchor == catalog.AnchorCall && slices.ContainsFunc(candidates, func(s *subject) bool { return s.inlined == nil }):
		ruledOut = func(s *subject) bool { return s.inlined != nil }
	}
	return slices.DeleteFunc(slices.Clone(candidates), ruledOut)
}

// narrowByReasons keeps the loops that hold an instruction which a verdict's reasons blame. Loops
// over one iterator share its location, and differ only in their bodies.
func (t *tying) narrowByReasons(c *claim, candidates []*subject) []*subject {
	for _, reason := range c.reasons {
		if len(candidates) <= 1 || reason.Location == c.Location {
			continue
		}
		blamed := t.sitesAt(reason.Location)
		holders := slices.DeleteFunc(slices.Clone(candidates), func(s *subject) bool {
			return !slices.ContainsFunc(blamed, func(at site) bool {
				return at.instruction != nil && slices.Contains(s.loops, t.body.LoopAt(at.instruction.Address))
			})
		})
		if len(holders) > 0 {
			candidates = holders
		}
	}
	return candidates
}

func (s *subject) hasLoopApartFromVector() bool {
	return slices.ContainsFunc(s.loops, func(loop *code.Loop) bool { return roleOf(loop, s.loops) == remark.RoleFallback })
}

// choose picks the subject of a record that has no inline chain. Among several it can only when all
// that was said at the location was said often enough to be true of each: the records that say the
// same are then dealt out in turn.
func choose(c *claim, candidates []*subject, a *answers) []*subject {
	// The register allocator speaks once of each machine loop, so a second account is of another.
	if len(candidates) == 0 || len(candidates) == 1 && (c.Pass != "regalloc" || c.Anchor != catalog.AnchorLoop) {
		return candidates
	}
	if len(candidates) == 1 {
		if slices.ContainsFunc(a.claims, func(other *claim) bool { return other.kind == c.kind && other.says() != c.says() }) {
			return nil
		}
		return candidates
	}
	for _, alike := range a.statements() {
		other := alike[0]
		toldApart := c.isVectorizeVerdict() && saysVectorized(c) != saysVectorized(other) || other.Anchor != c.Anchor || calleeIn(other) != calleeIn(c)
		if !toldApart && (len(alike) < len(candidates) || other.Outcome != c.Outcome) {
			return nil
		}
	}
	turn := slices.Index(a.statements()[c.says()], c) % len(candidates)
	return candidates[turn : turn+1]
}
