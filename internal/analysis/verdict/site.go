package verdict

import (
	"slices"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/remark"
)

// A Topic says what a site is.
type Topic int

// The topics.
const (
	Loop  Topic = iota // an innermost loop
	Call               // a call that the inliner looked at
	Cost               // a copy or an allocation that the source does not spell out
	Frame              // a function without loops, for the sake of its spills
)

// A Site is one piece of code about which the optimizer decided. A loop that was inlined at two
// places is two sites.
type Site struct {
	Topic Topic
	// Function is the symbol that holds the site, and Frames name the inlined functions between
	// that and the site, from the innermost outward.
	Function string
	Frames   []string
	// Location has a path on this machine, if the file was found.
	Location  remark.Location
	InlinedAt []remark.Location
	// Subject is a call's callee, or a cost's tag.
	Subject string

	// Done and Refused say whether the loop was vectorized, or the call inlined. Where the
	// compiler made several versions, both may hold.
	Done, Refused bool
	// Success and Refusal are the compiler's words for each, if it had any. A cost is a refusal.
	Success, Refusal Fact
	// Width is a vectorized loop's, in the compiler's own unit.
	Width uint64
	// Spills counts spills and reloads.
	Spills int
	// Traits holds what else is true of a loop, once for each kind and subject.
	Traits []Fact
	// Columns are the distinct source columns of a loop's instructions, in order. They tell loops
	// apart whatever their lines.
	Columns []uint32

	// Share is the site's part of all samples, Count its PGO count, and Depth the number of loops
	// around it. Each is 0 if unknown.
	Share float64
	Count uint64
	Depth int

	// remains is set for a refused call whose instruction was found.
	remains bool
	// advise is set for a loop in a binary.
	advise func() ([]result.Finding, error)
}

// Why returns the words for the site's success if done is set, and otherwise the reason for its refusal.
func (s *Site) Why(done bool) (result.Finding, error) {
	if s.advise != nil && !done {
		findings, err := s.advise()
		if err != nil {
			return result.Finding{}, err
		}
		for _, finding := range findings {
			if finding.Outcome != remark.Passed && isAbout(&finding, Vectorize) {
				return finding, nil
			}
		}
	}
	lead := s.Refusal
	if done {
		lead = s.Success
	} else if at := slices.IndexFunc(s.Traits, func(f Fact) bool { return isReason(&f) }); at >= 0 {
		lead = s.Traits[at]
	}
	return result.Finding{Kind: lead.Kind, Outcome: lead.Outcome, Message: lead.Message, Location: lead.Location}, nil
}
