package export

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/analysis/report"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/remark"
)

// The rows of the tables, which docs/exports.md describes. An optional column is null where its
// value is zero. Integers are signed, since Spark has no others.
type (
	recordRow struct {
		ID           string     `parquet:"id"`
		Kind         string     `parquet:"kind,dict"`
		Declared     bool       `parquet:"declared"`
		Tags         []string   `parquet:"tags,list"`
		Producer     string     `parquet:"producer,dict"`
		Pass         string     `parquet:"pass,dict"`
		Name         string     `parquet:"name,dict"`
		Outcome      string     `parquet:"outcome,dict"`
		Stage        string     `parquet:"stage,dict"`
		Message      string     `parquet:"message"`
		Function     string     `parquet:"function,dict"`
		Display      string     `parquet:"display,dict"`
		File         string     `parquet:"file,optional,dict"`
		Line         int64      `parquet:"line,optional"`
		Column       int64      `parquet:"col,optional"`
		InlinedAt    []placeRow `parquet:"inlined_at,list"`
		Hotness      *int64     `parquet:"hotness"`
		Parent       string     `parquet:"parent,optional"`
		SupersededBy string     `parquet:"superseded_by,optional"`
		Args         []argRow   `parquet:"args,list"`
		Extra        []fieldRow `parquet:"extra,list"`
	}
	placeRow struct {
		File   string `parquet:"file,optional,dict"`
		Line   int64  `parquet:"line,optional"`
		Column int64  `parquet:"col,optional"`
	}
	fieldRow struct {
		Key   string `parquet:"key,dict"`
		Value string `parquet:"value"`
	}
	argRow struct {
		fieldRow
		Number *float64 `parquet:"number"`
		placeRow
	}
	copyRow struct {
		RecordID     string     `parquet:"record_id"`
		Copy         int32      `parquet:"copy"`
		Tie          string     `parquet:"tie,dict"`
		Fate         string     `parquet:"fate,dict"`
		Role         string     `parquet:"role,optional,dict"`
		Start        *int64     `parquet:"start_address"`
		End          *int64     `parquet:"end_address"`
		Section      string     `parquet:"section,optional,dict"`
		InlinedAt    []placeRow `parquet:"inlined_at,list"`
		Discarded    bool       `parquet:"discarded"`
		SupersededBy string     `parquet:"superseded_by,optional"`
	}
	sampleRow struct {
		Module   string `parquet:"module,dict"`
		Address  *int64 `parquet:"address"`
		Samples  int64  `parquet:"samples"`
		Library  int64  `parquet:"library_samples"`
		Event    string `parquet:"event,dict"`
		Function string `parquet:"function,optional,dict"`
		placeRow
		Hotspot int64  `parquet:"hotspot,optional"`
		Role    string `parquet:"role,optional,dict"`
		Cause   string `parquet:"cause,optional,dict"`
	}
)

// text mends a string that is not UTF-8, for which readers refuse the whole file.
func text(s string) string { return strings.ToValidUTF8(s, "\uFFFD") }

func idText(id remark.ID) string {
	if id.IsZero() {
		return ""
	}
	return id.String()
}

func placeOf(l remark.Location) placeRow {
	if l.IsZero() {
		return placeRow{}
	}
	return placeRow{text(l.File), int64(l.Line), int64(l.Column)}
}

func placesOf(sites []remark.Location) (rows []placeRow) {
	for _, site := range sites {
		rows = append(rows, placeOf(site))
	}
	return rows
}

func (p *Partition) recordRow(r *remark.Record) recordRow {
	match, place := p.kinds.Match(r), placeOf(r.Location)
	row := recordRow{
		ID: r.ID.String(), Kind: text(r.Kind()), Producer: text(string(r.Producer)), Pass: text(r.Pass), Name: text(r.Name),
		Outcome: text(string(r.Outcome)), Stage: text(string(r.Stage)), Message: text(match.Message()),
		Function: text(r.Function), Display: text(p.describer.Display(r.Function)),
		File: place.File, Line: place.Line, Column: place.Column, InlinedAt: placesOf(r.InlinedAt),
		Parent: idText(r.Parent), SupersededBy: idText(r.SupersededBy),
	}
	if match.Kind != nil {
		row.Kind, row.Declared, row.Tags = match.Kind.Name, true, match.Kind.Tags
	}
	if r.HasHotness {
		row.Hotness = new(int64(min(r.Hotness, math.MaxInt64)))
	}
	for _, value := range match.Values {
		row.Args = append(row.Args, argRow{fieldRow{text(value.Key), text(value.Text)}, numberOf(value), placeOf(value.Location)})
	}
	for _, field := range r.Extra {
		row.Extra = append(row.Extra, fieldRow{text(field.Key), text(field.Value)})
	}
	return row
}

// numberOf returns nil unless the catalog declares the value as a number.
func numberOf(value catalog.Value) *float64 {
	if literal, ok := value.Literal(); ok {
		if n, err := strconv.ParseFloat(literal, 64); err == nil {
			return &n
		}
	}
	return nil
}

// copyRows returns a row for each range, and one for a copy that has none.
func copyRows(record string, copies []remark.Copy) (rows []copyRow) {
	for i, c := range copies {
		row := copyRow{
			RecordID: record, Copy: int32(i), Tie: text(string(c.Tie)), Fate: text(string(c.Fate)), Role: text(string(c.Role)),
			Section: text(c.Section), InlinedAt: placesOf(c.InlinedAt), Discarded: c.Discarded, SupersededBy: idText(c.SupersededBy),
		}
		if len(c.Ranges) == 0 {
			rows = append(rows, row)
		}
		for _, span := range c.Ranges {
			row.Start, row.End = new(int64(span.Start())), new(int64(span.End()))
			rows = append(rows, row)
		}
	}
	return rows
}

// WriteSamples adds a row for each sampled instruction of a program. The report must hold all hotspots.
func (p *Partition) WriteSamples(binary report.Binary, r *result.Report) error {
	hotspots := mapHotspots(r, binary.Path())
	for _, in := range binary.Sampled() {
		hotspot := hotspots.at(in.Address)
		row := sampleRow{
			Module: text(binary.Path()), Address: new(int64(in.Address)), Samples: in.Own, Library: in.Library,
			Event: text(r.Samples.Event), Function: text(in.Function), placeRow: placeOf(in.Location),
			Role: string(roleAt(hotspot, in.Address)), Cause: text(causeOf(hotspot)),
		}
		if hotspot != nil {
			row.Hotspot = int64(hotspot.Rank)
		}
		if err := p.samples.add(row); err != nil {
			return err
		}
	}
	return nil
}

// WriteOtherSamples adds a row for each library or bucket whose samples are in no program.
func (p *Partition) WriteOtherSamples(samples result.Samples) error {
	for _, module := range slices.Sorted(maps.Keys(samples.Other)) {
		if err := p.samples.add(sampleRow{Module: text(module), Samples: samples.Other[module], Event: text(samples.Event)}); err != nil {
			return err
		}
	}
	return nil
}
