package web

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"runtime"
	"slices"
	"sync"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/sync/errgroup"

	"github.com/whyopt/whyopt/internal/analysis/report"
	"github.com/whyopt/whyopt/internal/analysis/result"
)

// A single file holds this much, hottest first, so that it can be mailed and opens at once.
const (
	exportedHotspots    = 500
	exportedDetails     = 200
	exportedColdCopies  = 50
	exportedRecords     = 250_000
	exportedCodeBytes   = 4 << 20 // compressed
	exportedSourceBytes = 8 << 20
)

// An archive holds the answers that a page without a server can give.
type archive struct {
	Overview *overview `json:"overview"`
	Hotspots []hotspot `json:"hotspots"`
	// Details are by rank, and leave out a hotspot that is in the list.
	Details map[int]*detail `json:"details"`
	// Code is by a function's address and binary. Each annotation is compressed on its own, so that
	// the page reads only those that it shows.
	Code    map[string][]byte      `json:"code"`
	Stacks  stacks                 `json:"stacks"`
	Sources map[string]sourceText  `json:"sources"`
	Heat    map[string]*fileHeat   `json:"heat"`
	Kinds   map[string]explanation `json:"kinds"`
	packedRecords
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
	packed, err := zipped(a)
	if err != nil {
		return err
	}
	return p.write(w, packed)
}

// zippers are reused, since making one takes longer than compressing a small function.
var zippers = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}

func zipped[T any](value T) ([]byte, error) {
	var packed bytes.Buffer
	zipper := zippers.Get().(*gzip.Writer)
	defer zippers.Put(zipper)
	zipper.Reset(&packed)
	err := errors.Join(writeJSON(zipper, value), zipper.Close())
	return packed.Bytes(), err
}

func (v *viewer) archive() (_ *archive, err error) {
	a := &archive{Details: map[int]*detail{}, Code: map[string][]byte{}, Sources: map[string]sourceText{}, Heat: v.heat(), Kinds: map[string]explanation{}}
	var t *table
	var group errgroup.Group
	group.Go(func() (err error) {
		t, err = v.table()
		return err
	})
	group.Go(func() error { return a.addHotspots(v) })
	if err := group.Wait(); err != nil {
		return nil, err
	}
	kept := t.order[:min(len(t.order), exportedRecords)]
	a.packedRecords = packRecords(t, kept)
	for _, number := range kept {
		a.addKind(v, t.words[t.entries[number-1].kind])
	}
	functions, err := a.addCode(v)
	if err != nil {
		return nil, err
	}
	a.addSources(v, t)
	if a.Stacks, err = v.stacks(); err != nil {
		return nil, err
	}
	if a.Overview, err = v.overview(); err != nil {
		return nil, err
	}
	a.noteCut(len(a.Hotspots), a.Overview.Hotspots, "hotspots")
	a.noteCut(len(kept), len(t.entries), "remarks")
	a.noteCut(len(a.Code), functions, "functions' instructions")
	return a, nil
}

func (a *archive) noteCut(kept, total int, noun string) {
	if kept < total {
		a.Overview.Warnings = append(a.Overview.Warnings, fmt.Sprintf("this file holds the first %d of %d %s: whyopt serve shows all", kept, total, noun))
	}
}

func (a *archive) addHotspots(v *viewer) error {
	ranked := v.ranked.Len()
	for rank := 1; rank <= min(v.ranked.Last(), ranked+exportedColdCopies); rank++ {
		if rank > exportedHotspots && rank <= ranked {
			continue
		}
		h, err := v.hotspot(rank)
		if err != nil {
			return err
		}
		for _, finding := range h.Findings {
			a.addKind(v, finding.Kind)
		}
		if rank <= ranked {
			a.Hotspots = append(a.Hotspots, h)
		}
		if rank <= exportedDetails || rank > ranked {
			if err := a.addDetail(v, rank); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *archive) addDetail(v *viewer, rank int) error {
	d, err := v.detail(rank)
	if err == nil && d.Partial {
		d.Partial, err = false, v.addUntied(d)
	}
	if err != nil {
		return err
	}
	for _, r := range d.Untied {
		a.addKind(v, r.Kind)
	}
	if rank <= v.ranked.Len() {
		d.Hotspot = nil
	}
	a.Details[rank] = d
	return nil
}

func (a *archive) addKind(v *viewer, name string) {
	if _, ok := a.Kinds[name]; !ok {
		a.Kinds[name] = v.explain(name)
	}
}

// addCode adds the functions of the hotspots and then those of the records, until the room is used
// up. It returns how many there are.
func (a *archive) addCode(v *viewer) (total int, _ error) {
	var functions []functionRef
	for _, rank := range slices.Sorted(maps.Keys(a.Details)) {
		functions = append(functions, a.Details[rank].Function)
	}
	seen := map[functionRef]bool{{}: true}
	functions = slices.DeleteFunc(append(functions, a.Functions...), func(function functionRef) bool {
		defer func() { seen[function] = true }()
		return seen[function]
	})
	// Batches keep the file the same at any number of threads.
	const batchSize = 64
	room := exportedCodeBytes
	for batch := range slices.Chunk(functions, batchSize) {
		if room <= 0 {
			break
		}
		codes, packed := make([]*result.Annotation, len(batch)), make([][]byte, len(batch))
		var group errgroup.Group
		group.SetLimit(runtime.GOMAXPROCS(0))
		for i, function := range batch {
			group.Go(func() (err error) {
				if codes[i], err = v.code(function.Binary, function.Address, report.StandingRemarks); err == nil {
					packed[i], err = zipped(codes[i])
				}
				return err
			})
		}
		if err := group.Wait(); err != nil {
			return 0, err
		}
		for i, function := range batch {
			for j := range codes[i].Remarks {
				a.addKind(v, codes[i].Remarks[j].Kind)
			}
			a.Code[fmt.Sprint(function.Address, " ", function.Binary)], room = packed[i], room-len(packed[i])
		}
	}
	return len(functions), nil
}

// addSources adds each of the named files that still fits: those of the hotspots first, then the
// hottest, and those with the most remarks.
func (a *archive) addSources(v *viewer, t *table) {
	var files, rest []string
	for _, h := range a.Hotspots {
		if !h.Location.IsZero() {
			files = append(files, h.Location.File)
		}
	}
	for _, row := range v.allFiles(t, filter{}) {
		files = append(files, row.Path)
	}
	for file := range v.named.Range {
		rest = append(rest, file.(string))
	}
	slices.Sort(rest)
	room, seen := exportedSourceBytes, map[string]bool{}
	for _, file := range append(files, rest...) {
		if seen[file] {
			continue
		}
		text, size := v.source(file), 0
		for _, line := range text.Lines {
			size += len(line) + 1
		}
		if seen[file] = true; size <= room {
			a.Sources[file], room = text, room-size
		}
	}
}
