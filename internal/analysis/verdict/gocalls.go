package verdict

import (
	"cmp"

	"github.com/whyopt/whyopt/internal/analysis/join"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/remark"
)

// addGoCalls reads the inliner's verdicts off the code of the files that have records, since Go's
// log names neither the calls that it inlined nor most callees of the others.
func (s *surveyor) addGoCalls(hotspots []*join.Hotspot) {
	inlined := map[*code.Instance]bool{}
	for _, h := range hotspots {
		for in := range h.Instructions(h.Ranges) {
			frame := h.FrameOf(in)
			if !s.goFiles[s.sources.Resolve(frame.Location.File)] && !s.goFiles[s.sources.Resolve(h.Frame.Location.File)] {
				continue
			}
			if in.IsCall() && in.Callee != "" {
				site := s.siteAt(Call, h, frame)
				site.Subject, site.Refused, site.Share = s.words.Name(in.Callee), true, s.heat.share([]remark.Range{in.Range()})
				site.Refusal = cmp.Or(s.goRefusals[in.Address], Fact{Outcome: remark.Missed, Message: "a call to " + site.Subject})
				s.Sites = append(s.Sites, site)
			}
			for ; frame.Instance.Parent != nil && !inlined[frame.Instance]; frame = frame.Outer() {
				site := s.siteAt(Call, h, frame.Outer())
				site.Subject, site.Done, site.Share = s.words.Name(frame.Instance.Name), true, s.heat.share(frame.Instance.Ranges)
				site.Success = Inlined(site.Subject)
				inlined[frame.Instance], s.Sites = true, append(s.Sites, site)
			}
		}
	}
}

// noteGo keeps what addGoCalls needs of a record.
func (s *surveyor) noteGo(record *remark.Record) {
	s.goFiles[s.sources.Resolve(record.Location.File)] = true
	if kind := s.kinds.KindOf(record); kind != nil && decides(kind, Inline) {
		for _, c := range record.Copies {
			for _, r := range c.Ranges {
				s.goRefusals[r.Start()] = s.fact(kind, record)
			}
		}
	}
}
