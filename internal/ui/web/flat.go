package web

import (
	"slices"

	"github.com/whyopt/whyopt/internal/analysis/report"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/remark"
)

// A flatDetail is a hotspot with its own part of the annotation spelt out, for scripts.
type flatDetail struct {
	*detail
	Instructions []flatInstruction `json:"instructions"`
	Remarks      []tiedRow         `json:"remarks"`
}

type flatInstruction struct {
	Address remark.Address `json:"address"`
	Text    string         `json:"text"`
	Samples int64          `json:"samples"`
	// Lines holds the instruction's location, then the calls that lead there from the hotspot's frame.
	Lines    []remark.Location `json:"lines"`
	Target   remark.Address    `json:"target,omitzero"`
	Role     remark.Role       `json:"role,omitempty"`
	AfterGap bool              `json:"after_gap,omitzero"`
	// Remarks are indices into the detail's.
	Remarks []int `json:"remarks"`
}

// A tiedRow is a record as it holds for one hotspot. Its numbers only tell the nesting in a detail.
type tiedRow struct {
	row
	Tie  remark.Tie  `json:"tie,omitempty"`
	Fate remark.Fate `json:"fate,omitempty"`
	Role remark.Role `json:"role,omitempty"`
}

func (v *viewer) flatDetail(rank int) (*flatDetail, error) {
	d, err := v.detail(rank)
	if err != nil {
		return nil, err
	}
	flat := &flatDetail{detail: d}
	for _, r := range d.Untied {
		flat.Remarks = append(flat.Remarks, tiedRow{row: r})
	}
	if d.Untied = nil; d.Function.Binary == "" {
		return flat, nil
	}
	a, err := v.code(d.Function.Binary, d.Function.Address, report.AllRemarks)
	if err != nil {
		return nil, err
	}
	flat.addCode(a)
	return flat, nil
}

func (d *flatDetail) addCode(a *result.Annotation) {
	numbers := map[remark.ID]int32{}
	for _, r := range d.Hotspot.Ranges {
		for i, in := range a.InstructionsIn(r) {
			added := flatInstruction{
				Address: in.Address, Text: in.Text, Samples: in.Samples,
				Target: in.Target, Role: in.Role, AfterGap: i == 0 && len(d.Instructions) > 0,
			}
			for _, location := range a.Chain(&in, len(d.Hotspot.InlinedAt)) {
				added.Lines = append(added.Lines, location)
			}
			for _, id := range d.remarksAt(a, &in) {
				if index := d.add(&a.Remarks[id-1], numbers); !slices.Contains(added.Remarks, index) {
					added.Remarks = append(added.Remarks, index)
				}
			}
			d.Instructions = append(d.Instructions, added)
		}
	}
}

// remarksAt returns the IDs of the remarks about an instruction, or about what starts with it.
func (d *flatDetail) remarksAt(a *result.Annotation, in *result.AnnotatedInstruction) (ids []int) {
	if len(d.Instructions) == 0 && !d.Hotspot.Loop && len(d.Hotspot.InlinedAt) == 0 {
		for _, r := range a.Remarks {
			if r.Subject == result.SubjectFunction {
				ids = append(ids, r.ID)
			}
		}
	}
	return append(ids, a.RemarksAt(in)...)
}

// add lists a record once, with what holds for all of its copies here, and returns its index.
func (d *flatDetail) add(r *result.AnnotatedRemark, numbers map[remark.ID]int32) int {
	superseded := !r.SupersededBy.IsZero()
	if numbers[r.Record] == 0 {
		numbers[r.Record] = int32(len(d.Remarks) + 1)
		d.Remarks = append(d.Remarks, tiedRow{
			row: row{
				Number: numbers[r.Record], Parent: numbers[r.Parent], Kind: r.Kind, Pass: r.Pass,
				Outcome: string(r.Outcome), Message: r.Message, Location: r.Location, Superseded: superseded,
			},
			Tie: r.Tie, Fate: r.Fate, Role: r.Role,
		})
	}
	listed := &d.Remarks[numbers[r.Record]-1]
	if listed.Superseded = listed.Superseded && superseded; listed.Role != r.Role {
		listed.Role = ""
	}
	return int(listed.Number - 1)
}
