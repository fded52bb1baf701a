package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/analysis/locate"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/symname"
	"github.com/whyopt/whyopt/remark"
)

func (a *annotator) addRemarks(set RemarkSet) error {
	records, body := a.target.program.Records, a.outline.Body
	tied, err := records.InFunction(body)
	if err != nil {
		return err
	}
	for _, record := range tied {
		isWanted := func(c remark.Copy) bool {
			return set == AllRemarks || locate.Stands(record, &c)
		}
		if !slices.ContainsFunc(record.Copies, isWanted) {
			continue
		}
		described, anchor := a.session.describeRecord(record)
		for i, c := range record.Copies {
			if isWanted(c) {
				a.place(described, anchor, &record.Copies[i])
			}
		}
	}
	if a.target.instances != nil || set != AllRemarks {
		return nil
	}
	codeless, err := records.WithoutCode(body)
	for _, record := range codeless {
		described, _ := a.session.describeRecord(record)
		c := remark.Copy{Tie: remark.TieNone, Fate: remark.FateLost}
		if len(record.Copies) > 0 {
			c = record.Copies[0]
		}
		a.add(described, result.SubjectNone, &c)
	}
	return err
}

// describeRecord returns what all of a record's copies have in common.
func (s *Session) describeRecord(record *remark.Record) (result.AnnotatedRemark, catalog.Anchor) {
	match := s.catalog.Match(record).MapValues(func(value catalog.Value) string {
		if value.Type.Class() == catalog.ClassFunction || strings.HasPrefix(value.Text, "_Z") {
			return symname.Short(value.Text)
		}
		return s.sources.Quote(value.Text, value.Location)
	})
	described := result.AnnotatedRemark{
		Record: record.ID, Parent: record.Parent, Kind: record.Kind(), Pass: record.Pass, Outcome: record.Outcome,
		Message: strings.Join(strings.Fields(match.Headline()), " "), Location: s.sources.Locate(record.Location),
		Copy: remark.Copy{SupersededBy: record.SupersededBy},
	}
	anchor := catalog.AnchorInstruction
	switch {
	case match.Kind != nil:
		described.Kind, described.Weight, anchor = match.Kind.Name, match.Kind.Weight, match.Kind.Anchor
	case record.Outcome == remark.Missed || record.Outcome == remark.Failed:
		described.Weight = catalog.WeightSymptom
	default:
		described.Weight = catalog.WeightInfo
	}
	if record.Outcome == remark.Analysis && described.Weight == catalog.WeightInfo && (record.Producer == remark.GCC || anchor == catalog.AnchorNone || record.Pass == "size-info") {
		described.Weight = result.WeightTrace
	}
	described.Message = cmp.Or(described.Message, described.Kind)
	return described, anchor
}

// place adds a copy if it is about the target's code, and refers to it from there.
func (a *annotator) place(described result.AnnotatedRemark, anchor catalog.Anchor, c *remark.Copy) {
	var covered [][]result.AnnotatedInstruction
	for _, r := range c.Ranges {
		if instructions := a.InstructionsIn(r); len(instructions) > 0 {
			covered = append(covered, instructions)
		}
	}
	switch loop := a.outline.LoopOf(c); {
	case len(covered) == 0:
	case anchor == catalog.AnchorFunction:
		if a.target.instances == nil {
			a.add(described, result.SubjectFunction, c)
		}
	case loop != nil:
		if id := a.loops[loop]; id != 0 {
			a.Loops[id-1].Remarks = append(a.Loops[id-1].Remarks, a.add(described, result.SubjectLoop, c))
		}
	case c.Role != "" || anchor == catalog.AnchorInlined || anchor == catalog.AnchorLoop || c.Fate == remark.FateTransformed:
		// The calls that the target was itself inlined through cover it, but are not about it.
		if first := &covered[0][0]; a.target.instances == nil || code.Contains(a.Ranges, c.Ranges[0].Start()) && code.Contains(a.Ranges, c.Ranges[len(c.Ranges)-1].End()-1) {
			first.Remarks = append(first.Remarks, a.add(described, result.SubjectRegion, c))
		}
	default:
		id := a.add(described, result.SubjectInstruction, c)
		for _, instructions := range covered {
			for i := range instructions {
				instructions[i].Remarks = append(instructions[i].Remarks, id)
			}
		}
	}
}

// add returns the ID of the new entry.
func (a *annotator) add(described result.AnnotatedRemark, subject result.Subject, c *remark.Copy) int {
	overturned := cmp.Or(c.SupersededBy, described.SupersededBy)
	described.ID, described.Subject, described.Copy = len(a.Remarks)+1, subject, *c
	described.SupersededBy, described.Ranges, described.InlinedAt = overturned, append([]remark.Range{}, c.Ranges...), a.session.locateAll(c.InlinedAt)
	a.Remarks = append(a.Remarks, described)
	return described.ID
}

// locateAll returns the locations with their files resolved. The result is never nil.
func (s *Session) locateAll(locations []remark.Location) []remark.Location {
	found := make([]remark.Location, len(locations))
	for i, location := range locations {
		found[i] = s.sources.Locate(location)
	}
	return found
}
