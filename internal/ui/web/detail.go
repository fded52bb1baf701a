package web

import (
	"fmt"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/analysis/join"
	"github.com/whyopt/whyopt/internal/analysis/report"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/analysis/wording"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/remark"
)

// A browser lays out this much of one hotspot without a wait.
const (
	mostInstructions = 3000
	mostRemarks      = 3000
	mostCopies       = 100
)

// A detail is all that the page shows of one hotspot.
type detail struct {
	Hotspot      *result.Hotspot `json:"hotspot,omitzero"`
	Copies       []inlinedCopy   `json:"copies"`
	Instructions []instruction   `json:"instructions"`
	Remarks      []tiedRow       `json:"remarks"`
	Notices      []string        `json:"notices"`
	// Partial is set while the remarks would have to wait for all records to be read again.
	Partial bool `json:"partial,omitzero"`
}

// An inlinedCopy is a hotspot that was made from the same source as the one in view.
type inlinedCopy struct {
	Rank      int               `json:"rank"`
	Share     float64           `json:"share"`
	Display   string            `json:"display"`
	InlinedAt []remark.Location `json:"inlined_at"`
}

type instruction struct {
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

func (v *viewer) detail(rank int) (*detail, error) {
	hotspot, err := v.hotspot(rank)
	if err != nil {
		return nil, err
	}
	if len(v.code) == 0 && !v.loaded.Load() {
		d := &detail{Hotspot: &hotspot, Partial: true}
		v.nameFilesOf(d)
		return d, nil
	}
	return v.detailOf(&hotspot, wording.New(v.session.Catalog()))
}

func (v *viewer) hotspot(rank int) (hotspot result.Hotspot, _ error) {
	if rank > v.ranked && rank <= len(v.code) {
		hotspot, err := v.session.Describe(v.code[rank-1])
		hotspot.Rank = rank
		return hotspot, err
	}
	r, err := v.session.Report(report.Query{Skip: rank - 1, Top: 1})
	if err != nil {
		return hotspot, err
	}
	if rank < 1 || len(r.Hotspots) == 0 {
		return hotspot, fmt.Errorf("%w hotspot %d", errUnknown, rank)
	}
	return r.Hotspots[0], nil
}

func (v *viewer) detailOf(hotspot *result.Hotspot, words *wording.Writer) (*detail, error) {
	d := &detail{Hotspot: hotspot}
	if len(v.code) == 0 {
		if err := v.addUntied(d); err != nil {
			return nil, err
		}
	} else {
		h := v.code[hotspot.Rank-1]
		v.addCopies(d, h, words)
		v.addInstructions(d, h)
		if err := v.addRemarks(d, h, words); err != nil {
			return nil, err
		}
	}
	v.nameFilesOf(d)
	return d, nil
}

func (v *viewer) nameFilesOf(d *detail) {
	hotspot := d.Hotspot
	v.name(hotspot.Location)
	v.name(hotspot.InlinedAt...)
	for _, place := range []*result.Place{hotspot.Origin, hotspot.UserLine} {
		if place != nil {
			v.name(place.Location)
		}
	}
	for _, finding := range hotspot.Findings {
		v.name(finding.Location)
		for _, note := range finding.Notes {
			v.name(note.Location)
		}
	}
	for _, in := range d.Instructions {
		v.name(in.Lines...)
	}
	for _, r := range d.Remarks {
		v.name(r.Location)
	}
}

func (d *detail) noteCut(shown, total int, noun, command string) {
	if shown < total {
		d.Notices = append(d.Notices, fmt.Sprintf("Only %d of %d %s are shown: whyopt %s has all.", shown, total, noun, command))
	}
}

// addUntied adds the records of a hotspot that has no code: its function's, or else its line's.
func (v *viewer) addUntied(d *detail) error {
	t, err := v.table()
	if err != nil {
		return err
	}
	h := d.Hotspot
	p := t.page(0, mostRemarks, func(e *entry) bool {
		return t.words[e.symbol] == h.Function && (h.Function != "" || uint32(e.line) == h.Location.Line && t.words[e.file] == h.Location.File)
	})
	for _, r := range p.Rows {
		d.Remarks = append(d.Remarks, tiedRow{row: r})
	}
	d.noteCut(len(p.Rows), p.Total, "remarks", "list")
	return nil
}

func (v *viewer) addCopies(d *detail, h *join.Hotspot, words *wording.Writer) {
	ranks := v.copies[h.Source()]
	for i, rank := range ranks {
		if other := v.code[rank-1]; i < mostCopies || other == h {
			d.Copies = append(d.Copies, inlinedCopy{
				Rank: rank, Share: float64(other.Total()) / float64(max(v.session.Samples().Total, 1)),
				Display: words.Name(other.Body.Function.Symbol), InlinedAt: other.Frame.Instance.InlinedAt(),
			})
		}
	}
	d.noteCut(len(d.Copies), len(ranks), "inlined copies", "report")
}

func (v *viewer) addInstructions(d *detail, h *join.Hotspot) {
	all := slices.Collect(h.Instructions(h.Ranges))
	samples := func(in *code.Instruction) int64 { return h.SamplesIn([]remark.Range{in.Range()}) }
	shown := all
	if len(all) > mostInstructions {
		hottest := slices.Index(all, slices.MaxFunc(all, func(a, b *code.Instruction) int { return int(samples(a) - samples(b)) }))
		first := min(max(hottest-mostInstructions/2, 0), len(all)-mostInstructions)
		shown = all[first : first+mostInstructions]
	}
	d.noteCut(len(shown), len(all), "instructions", "annotate")
	for i, in := range shown {
		item := instruction{Address: in.Address, Text: in.Text(), Samples: samples(in), AfterGap: i > 0 && shown[i-1].Range().End() != in.Address}
		if !in.IsCall() {
			item.Target = in.Target
		}
		if part := slices.IndexFunc(h.Parts, func(p join.Part) bool { return code.Contains(p.Ranges, in.Address) }); len(h.Loops) > 0 {
			item.Role = h.Parts[part].Role
		}
		for frame := h.FrameOf(in); frame.Instance != nil; frame = frame.Outer() {
			if !frame.Location.IsZero() {
				item.Lines = append(item.Lines, v.session.Sources().Locate(frame.Location))
			}
			if frame.Instance == h.Frame.Instance {
				break
			}
		}
		d.Instructions = append(d.Instructions, item)
	}
}

func (v *viewer) addRemarks(d *detail, h *join.Hotspot, words *wording.Writer) error {
	ties, err := h.Ties()
	if err != nil {
		return err
	}
	numbers := map[remark.ID]int32{}
	for i, tie := range ties {
		record := tie.Record
		superseded := !tie.Copy.SupersededBy.IsZero() || !record.SupersededBy.IsZero()
		if i > 0 && ties[i-1].Record == record {
			if index := int(numbers[record.ID]) - 1; index < len(d.Remarks) {
				// A record is listed once, with what holds for all of its copies here.
				listed := &d.Remarks[index]
				listed.Superseded = listed.Superseded && superseded
				if listed.Role != tie.Role {
					listed.Role = ""
				}
				d.attach(index, tie)
			}
			continue
		}
		numbers[record.ID] = int32(len(numbers) + 1)
		if len(d.Remarks) == mostRemarks {
			continue
		}
		d.Remarks = append(d.Remarks, tiedRow{
			row: row{
				Number: numbers[record.ID], Parent: numbers[record.Parent], Kind: wording.KindName(tie.Kind, record), Pass: record.Pass,
				Outcome: string(record.Outcome), Message: strings.TrimSpace(words.Match(record).Message()),
				Location: v.session.Sources().Locate(record.Location), Superseded: superseded,
			},
			Tie: tie.Copy.Tie, Fate: tie.Copy.Fate, Role: tie.Role,
		})
		d.attach(len(d.Remarks)-1, tie)
	}
	d.noteCut(len(d.Remarks), len(numbers), "remarks", "list")
	return nil
}

// attach puts a remark on the first instruction of each of its copy's ranges. For a loop, an
// inlined call or a function, the very first stands for the whole.
func (d *detail) attach(index int, tie join.Tie) {
	whole := tie.Copy.Role != "" || tie.Kind != nil && (tie.Kind.Scope != catalog.ScopeInstruction || tie.Kind.Anchor == catalog.AnchorInlined)
	for _, r := range tie.Copy.Ranges {
		at, _ := slices.BinarySearchFunc(d.Instructions, r.Start(), func(in instruction, a remark.Address) int { return int(int64(in.Address - a)) })
		if at == len(d.Instructions) || !r.Contains(d.Instructions[at].Address) {
			continue
		}
		if in := &d.Instructions[at]; !slices.Contains(in.Remarks, index) {
			in.Remarks = append(in.Remarks, index)
		}
		if whole {
			return
		}
	}
}
