package web

import (
	"fmt"
	"slices"

	"github.com/whyopt/whyopt/internal/analysis/report"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/program/symname"
	"github.com/whyopt/whyopt/remark"
)

// A browser lays out this many in one list without a wait.
const (
	mostRemarks = 3000
	mostCopies  = 100
)

// A detail is what the page shows of one hotspot, beside the annotation of its function.
type detail struct {
	Hotspot *hotspot             `json:"hotspot,omitzero"`
	Copies  []result.HotspotCopy `json:"copies"`
	// Function is empty without a binary. Untied then holds the records of the hotspot's function,
	// or else of its line.
	Function functionRef `json:"function,omitzero"`
	Untied   []row       `json:"untied"`
	Notices  []string    `json:"notices"`
	// Partial is set while Untied would have to wait for all records to be read again.
	Partial bool `json:"partial,omitzero"`
}

func (v *viewer) detail(rank int) (*detail, error) {
	h, err := v.hotspot(rank)
	if err != nil {
		return nil, err
	}
	d := &detail{Hotspot: &h}
	if binary, ok := v.binary(h.Binary); ok {
		symbol, start, _ := binary.FunctionAt(h.Ranges[0].Start())
		d.Function = functionRef{h.Binary, start, symname.Short(symbol)}
		v.addCopies(d)
		return d, nil
	}
	if d.Partial = !v.loaded.Load(); d.Partial {
		return d, nil
	}
	return d, v.addUntied(d)
}

func (v *viewer) binary(path string) (report.Binary, bool) {
	binaries := v.session.Binaries()
	if at := slices.IndexFunc(binaries, func(b report.Binary) bool { return b.Path() == path }); at >= 0 {
		return binaries[at], true
	}
	return report.Binary{}, false
}

// code returns the annotation of the function at an address, less what the page has no use for.
func (v *viewer) code(path string, address remark.Address, remarks report.RemarkSet) (*result.Annotation, error) {
	binary, ok := v.binary(path)
	if !ok {
		return nil, fmt.Errorf("%w binary %s", errUnknown, path)
	}
	if _, _, ok := binary.FunctionAt(address); !ok {
		return nil, fmt.Errorf("%w function at %v", errUnknown, address)
	}
	a, err := binary.Annotate(address, remarks)
	if err != nil {
		return nil, err
	}
	a.Blocks = nil
	for i := range a.Instructions {
		in := &a.Instructions[i]
		in.Size, in.Block = 0, 0
	}
	for i := range a.Lines {
		a.Lines[i].Text = ""
		v.name(a.Lines[i].Location)
	}
	for _, frame := range a.Frames {
		v.name(frame.CallSite)
	}
	for i := range a.Remarks {
		a.Remarks[i].InlinedAt = nil
		v.name(a.Remarks[i].Location)
	}
	return a, nil
}

func (v *viewer) nameFilesOf(hotspot *result.Hotspot) {
	v.name(hotspot.Location)
	v.name(hotspot.InlinedAt...)
	v.name(hotspot.Dispatch)
	for _, caller := range hotspot.Path {
		v.name(caller.Location)
	}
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
}

func (d *detail) noteCut(shown, total int, noun, command string) {
	if shown < total {
		d.Notices = append(d.Notices, fmt.Sprintf("Only %d of %d %s are shown: whyopt %s has all.", shown, total, noun, command))
	}
}

func (v *viewer) addUntied(d *detail) error {
	t, err := v.table()
	if err != nil {
		return err
	}
	h := d.Hotspot
	p := t.page(0, mostRemarks, func(e *entry) bool {
		return t.words[e.symbol] == h.Function && (h.Function != "" || uint32(e.line) == h.Location.Line && t.words[e.file] == h.Location.File)
	})
	d.Untied = p.Rows
	d.noteCut(len(p.Rows), p.Total, "remarks", "list")
	return nil
}

func (v *viewer) addCopies(d *detail) {
	ranks := v.ranked.Copies(d.Hotspot.Rank)
	for i, rank := range ranks {
		if i < mostCopies || rank == d.Hotspot.Rank {
			d.Copies = append(d.Copies, v.ranked.Brief(rank))
		}
	}
	d.noteCut(len(d.Copies), len(ranks), "inlined copies", "report")
}
