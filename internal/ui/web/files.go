package web

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/analysis/report"
	"github.com/whyopt/whyopt/internal/program/source"
	"github.com/whyopt/whyopt/remark"
)

// A fileHeat is the samples of one source.
type fileHeat struct {
	// Samples counts those of the instructions that are written in the file.
	Samples int64 `json:"samples"`
	// Lines counts, for each line, those of its own instructions and of the calls inlined there.
	Lines map[uint32]int64 `json:"lines"`
}

func heatByFile(session *report.Session) map[string]*fileHeat {
	files := map[string]*fileHeat{}
	for _, binary := range session.Binaries() {
		for _, in := range binary.Sampled() {
			var seen []remark.Location
			for _, frame := range binary.Frames(in.Address) {
				line := remark.Location{File: frame.Location.File, Line: frame.Location.Line}
				if line.IsZero() || slices.Contains(seen, line) {
					continue
				}
				if files[line.File] == nil {
					files[line.File] = &fileHeat{Lines: map[uint32]int64{}}
				}
				if seen == nil {
					files[line.File].Samples += in.Own + in.Library
				}
				files[line.File].Lines[line.Line] += in.Own + in.Library
				seen = append(seen, line)
			}
		}
	}
	return files
}

// A fileRow is a source in the list of them.
type fileRow struct {
	Path    string `json:"path"`
	Samples int64  `json:"samples"`
	Remarks int    `json:"remarks"`
}

func (v *viewer) files(t *table, f filter) listPage[fileRow] {
	rows := v.allFiles(t, f)
	return listPage[fileRow]{len(rows), rows[min(f.skip, len(rows)):min(f.skip+pageSize, len(rows))]}
}

// allFiles lists the sources that have a record which the filter selects, hottest first. Unless it asks
// for more than their names, those that have only samples are listed too.
func (v *viewer) allFiles(t *table, f filter) (rows []fileRow) {
	s, counts := t.newSelector(f), map[string]int{}
	for i := range t.entries {
		if e := &t.entries[i]; e.line > 0 && s.failsOn(e) == 0 {
			counts[t.words[e.file]]++
		}
	}
	heat, rest := v.heat(), f
	if rest.text, rest.file = nil, nil; !rest.narrows() {
		for path := range heat {
			if f.text.In(path) && f.file.In(path) {
				counts[path] += 0
			}
		}
	}
	for path, count := range counts {
		added := fileRow{Path: path, Remarks: count}
		if own := heat[path]; own != nil {
			added.Samples = own.Samples
		}
		rows = append(rows, added)
	}
	slices.SortFunc(rows, func(a, b fileRow) int {
		return cmp.Or(cmp.Compare(b.Samples, a.Samples), cmp.Compare(b.Remarks, a.Remarks), strings.Compare(a.Path, b.Path))
	})
	return rows
}

// A lineSummary tells what there is on one line of a source.
type lineSummary struct {
	Line    uint32 `json:"line"`
	Samples int64  `json:"samples"`
	Remarks int    `json:"remarks"`
	// Outcomes are those of the remarks that were not overturned.
	Outcomes []string `json:"outcomes"`
}

// lines returns, in order, those of a source that have samples, or records which the filter selects.
func (v *viewer) lines(t *table, path string, f filter) (all []*lineSummary) {
	lines := map[uint32]*lineSummary{}
	at := func(line uint32) *lineSummary {
		if lines[line] == nil {
			lines[line] = &lineSummary{Line: line}
		}
		return lines[line]
	}
	if heat := v.heat()[path]; heat != nil {
		for line, samples := range heat.Lines {
			at(line).Samples = samples
		}
	}
	s, file := t.newSelector(f), word(slices.Index(t.words, path))
	for i := range t.entries {
		if e := &t.entries[i]; e.file == file && e.line > 0 && s.failsOn(e) == 0 {
			line := at(uint32(e.line))
			if line.Remarks++; !e.superseded && !slices.Contains(line.Outcomes, t.words[e.outcome]) {
				line.Outcomes = append(line.Outcomes, t.words[e.outcome])
			}
		}
	}
	for _, line := range slices.Sorted(maps.Keys(lines)) {
		all = append(all, lines[line])
	}
	return all
}

// onLine returns the records of one line that the filter selects.
func (t *table) onLine(path string, line int, f filter) listPage[row] {
	s, file := t.newSelector(f), word(slices.Index(t.words, path))
	return t.page(0, mostRemarks, func(e *entry) bool { return e.file == file && int(e.line) == line && s.failsOn(e) == 0 })
}

// name lets the page ask for the files of these locations, which come from the inputs.
func (v *viewer) name(locations ...remark.Location) {
	for _, location := range locations {
		if !location.IsZero() {
			v.named.Store(location.File, true)
		}
	}
}

// nameAll names the files of all records and samples.
func (v *viewer) nameAll(t *table) {
	files := map[word]bool{}
	for i := range t.entries {
		files[t.entries[i].file] = true
	}
	for _, site := range t.sites {
		files[site.file] = true
	}
	for file := range files {
		if file != 0 {
			v.named.Store(t.words[file], true)
		}
	}
	for file := range v.heat() {
		v.named.Store(file, true)
	}
}

func (v *viewer) isNamed(file string) bool {
	if _, ok := v.named.Load(file); ok {
		return true
	}
	v.table() // it names the files of all records, and other routes report its error
	_, ok := v.named.Load(file)
	return ok
}

type sourceText struct {
	Lines   []string `json:"lines"`
	Problem string   `json:"problem,omitempty"`
}

func (v *viewer) source(file string) sourceText {
	if !v.isNamed(file) {
		return sourceText{Problem: "The inputs do not name this file."}
	}
	lines, err := v.session.Sources().Lines(file)
	switch {
	case err == nil:
		return sourceText{Lines: lines}
	case errors.Is(err, source.ErrOutside):
		return sourceText{Problem: "This file is outside the source roots. Allow its folder with --source-root DIR."}
	case errors.Is(err, source.ErrChanged):
		return sourceText{Problem: "This file has changed since the build, so its lines would mislead. Rebuild, and profile again."}
	case errors.Is(err, fs.ErrNotExist):
		return sourceText{Problem: "This file is not found. If the sources have moved, say where with --source-map OLD=NEW."}
	}
	return sourceText{Problem: err.Error()}
}
