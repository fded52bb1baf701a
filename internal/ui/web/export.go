package web

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/klauspost/compress/gzip"

	"github.com/whyopt/whyopt/internal/analysis/report"
	"github.com/whyopt/whyopt/internal/analysis/result"
)

// A single file holds this much, hottest first, so that it can be mailed and opens at once.
const (
	exportedHotspots    = 500
	exportedDetails     = 200
	exportedColdCopies  = 50
	exportedRecords     = 250_000
	exportedSourceBytes = 8 << 20
)

// An archive holds the answers that a page without a server can give.
type archive struct {
	Overview *overview        `json:"overview"`
	Facets   facets           `json:"facets"`
	Hotspots []result.Hotspot `json:"hotspots"`
	// Details are by rank, and leave out a hotspot that is in the list.
	Details map[int]*flatDetail    `json:"details"`
	Sources map[string]sourceText  `json:"sources"`
	Kinds   map[string]explanation `json:"kinds"`
	// The records are stored by column, which compresses best. Text is an index into Strings.
	Strings []string           `json:"strings"`
	Columns map[string][]int32 `json:"columns"`
}

// Export writes the viewer as one HTML file that needs nothing else. It holds the whole text of the
// sources that it shows.
func Export(w io.Writer, session *report.Session, title string) error {
	p, err := newPage()
	if err != nil {
		return err
	}
	v, err := newViewer(session, title)
	if err != nil {
		return err
	}
	a, err := v.archive()
	if err != nil {
		return err
	}
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	if err := errors.Join(writeJSON(zipper, a), zipper.Close()); err != nil {
		return err
	}
	return p.write(w, packed.Bytes())
}

func (v *viewer) archive() (*archive, error) {
	a := &archive{Details: map[int]*flatDetail{}, Sources: map[string]sourceText{}, Kinds: map[string]explanation{}}
	t, err := v.table()
	if err != nil {
		return nil, err
	}
	if err := a.addHotspots(v); err != nil {
		return nil, err
	}
	hot := namedFiles(v)
	a.addRecords(v, t)
	a.addSources(v, slices.Concat(hot, namedFiles(v)))

	if a.Overview, err = v.overview(); err != nil {
		return nil, err
	}
	a.noteCut(len(a.Hotspots), a.Overview.Hotspots, "hotspots")
	a.noteCut(len(a.Columns["number"]), len(t.entries), "remarks")
	return a, nil
}

func (a *archive) noteCut(kept, total int, noun string) {
	if kept < total {
		a.Overview.Warnings = append(a.Overview.Warnings, fmt.Sprintf("this file holds the first %d of %d %s: whyopt serve shows all", kept, total, noun))
	}
}

func (a *archive) addHotspots(v *viewer) error {
	r, err := v.session.Report(report.Query{Top: exportedHotspots})
	if err != nil {
		return err
	}
	a.Hotspots = r.Hotspots
	for i := range a.Hotspots {
		a.addKindsOf(v, &a.Hotspots[i])
		if i < exportedDetails {
			if err := a.addDetail(v, &a.Hotspots[i]); err != nil {
				return err
			}
		}
	}
	for rank := v.ranked.Len() + 1; rank <= min(v.ranked.Last(), v.ranked.Len()+exportedColdCopies); rank++ {
		hotspot, err := v.ranked.Hotspot(rank)
		if err != nil {
			return err
		}
		a.addKindsOf(v, &hotspot)
		if err := a.addDetail(v, &hotspot); err != nil {
			return err
		}
	}
	return nil
}

func (a *archive) addDetail(v *viewer, hotspot *result.Hotspot) error {
	d, err := v.flatDetail(hotspot.Rank)
	if err != nil {
		return err
	}
	for _, remark := range d.Remarks {
		a.addKind(v, remark.Kind)
	}
	if hotspot.Rank <= len(a.Hotspots) {
		d.Hotspot = nil
	}
	a.Details[hotspot.Rank] = d
	return nil
}

func (a *archive) addKindsOf(v *viewer, hotspot *result.Hotspot) {
	for _, finding := range hotspot.Findings {
		a.addKind(v, finding.Kind)
	}
}

func (a *archive) addKind(v *viewer, name string) {
	if _, ok := a.Kinds[name]; !ok {
		a.Kinds[name] = v.explain(name)
	}
}

func (a *archive) addRecords(v *viewer, t *table) {
	a.Facets = t.facets(filter{})
	kept := t.order[:min(len(t.order), exportedRecords)]
	a.Columns = map[string][]int32{"number": kept}
	column := func(name string, field func(*entry) int32) {
		values := make([]int32, len(kept))
		for i, number := range kept {
			values[i] = field(&t.entries[number-1])
		}
		a.Columns[name] = values
	}
	renumbered := make([]int32, len(t.words)) // an index into Strings, plus one
	text := func(name string, field func(*entry) word) {
		column(name, func(e *entry) int32 {
			w := field(e)
			if renumbered[w] == 0 {
				a.Strings = append(a.Strings, t.words[w])
				renumbered[w] = int32(len(a.Strings))
			}
			return renumbered[w] - 1
		})
	}
	text("kind", func(e *entry) word { return e.kind })
	text("pass", func(e *entry) word { return e.pass })
	text("outcome", func(e *entry) word { return e.outcome })
	text("file", func(e *entry) word { return e.file })
	text("function", func(e *entry) word { return e.function })
	text("message", func(e *entry) word { return e.message })
	column("line", func(e *entry) int32 { return e.line })
	column("column", func(e *entry) int32 { return e.column })
	column("parent", func(e *entry) int32 { return e.parent })
	column("children", func(e *entry) int32 { return e.children })
	column("rank", func(e *entry) int32 { return e.rank })
	column("superseded", func(e *entry) int32 {
		if e.superseded {
			return 1
		}
		return 0
	})
	for _, number := range kept {
		e := &t.entries[number-1]
		a.addKind(v, t.words[e.kind])
		v.name(t.location(e))
	}
}

func namedFiles(v *viewer) (files []string) {
	for file := range v.named.Range {
		files = append(files, file.(string))
	}
	slices.Sort(files)
	return files
}

// addSources adds each of the files that still fits.
func (a *archive) addSources(v *viewer, files []string) {
	room := exportedSourceBytes
	for _, file := range files {
		if _, ok := a.Sources[file]; ok {
			continue
		}
		text, size := v.source(file), 0
		for _, line := range text.Lines {
			size += len(line) + 1
		}
		if size <= room {
			a.Sources[file], room = text, room-size
		}
	}
}
