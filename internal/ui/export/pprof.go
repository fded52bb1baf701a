package export

import (
	"cmp"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	pprof "github.com/google/pprof/profile"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/program/symname"
	"github.com/whyopt/whyopt/remark"
)

// A pprofTables fills the functions and locations of a profile.
type pprofTables struct {
	pprof.Profile
	functions map[[2]string]*pprof.Function
}

func (t *pprofTables) line(symbol string, at remark.Location) pprof.Line {
	key := [2]string{symbol, at.File}
	function := t.functions[key]
	if function == nil {
		if t.functions == nil {
			t.functions = map[[2]string]*pprof.Function{}
		}
		function = &pprof.Function{ID: uint64(len(t.Function) + 1), Name: symname.Qualified(symbol), SystemName: symbol, Filename: at.File}
		t.functions[key], t.Function = function, append(t.Function, function)
	}
	return pprof.Line{Function: function, Line: int64(at.Line), Column: int64(at.Column)}
}

func (t *pprofTables) add(location *pprof.Location) *pprof.Location {
	location.ID, t.Location = uint64(len(t.Location)+1), append(t.Location, location)
	return location
}

// labels are the values of a sample's labels, by key.
type labels map[string][]string

// add adds the values that are new and not empty.
func (l labels) add(key string, values ...string) {
	for _, value := range values {
		if at, found := slices.BinarySearch(l[key], value); !found && value != "" {
			l[key] = slices.Insert(l[key], at, value)
		}
	}
}

// A RecordProfile is a format.Writer of a pprof profile that counts records where a CPU profile
// counts time. Each stands at its line, and is labelled with its kind.
type RecordProfile struct {
	out     io.Writer
	kinds   *catalog.Catalog
	tables  pprofTables
	samples map[recordSite]*pprof.Sample
	places  map[recordSite]*pprof.Location
}

type recordSite struct {
	function, kind, pass string
	outcome              remark.Outcome
	location             remark.Location
}

// NewRecordProfile returns a writer that names records by the catalog.
func NewRecordProfile(out io.Writer, kinds *catalog.Catalog) *RecordProfile {
	p := &RecordProfile{out: out, kinds: kinds, samples: map[recordSite]*pprof.Sample{}, places: map[recordSite]*pprof.Location{}}
	p.tables.SampleType = []*pprof.ValueType{{Type: "remarks", Unit: "count"}, {Type: "hotness", Unit: "count"}}
	p.tables.DefaultSampleType = "remarks"
	p.tables.Mapping = []*pprof.Mapping{{ID: 1, HasFunctions: true, HasFilenames: true, HasLineNumbers: true}}
	return p
}

// Write counts a record.
func (p *RecordProfile) Write(r *remark.Record) error {
	name, tags := describe(p.kinds, r)
	site := recordSite{r.Function, name, r.Pass, r.Outcome, r.Location}
	sample := p.samples[site]
	if sample == nil {
		l := labels{}
		l.add("kind", name)
		l.add("tag", tags...)
		l.add("outcome", string(r.Outcome))
		l.add("pass", r.Pass)
		sample = &pprof.Sample{Value: make([]int64, 2), Label: l, Location: []*pprof.Location{p.place(r)}}
		p.samples[site], p.tables.Sample = sample, append(p.tables.Sample, sample)
	}
	sample.Value[0]++
	sample.Value[1] += int64(min(r.Hotness, uint64(math.MaxInt64-sample.Value[1])))
	return nil
}

func (p *RecordProfile) place(r *remark.Record) *pprof.Location {
	site := recordSite{function: r.Function, location: r.Location}
	if p.places[site] == nil {
		// Go's log names no function.
		name := cmp.Or(r.Function, r.Location.File[strings.LastIndexByte(r.Location.File, '/')+1:]+":"+strconv.Itoa(int(r.Location.Line)))
		p.places[site] = p.tables.add(&pprof.Location{Mapping: p.tables.Mapping[0], Line: []pprof.Line{p.tables.line(name, r.Location)}})
	}
	return p.places[site]
}

// Close writes the profile.
func (p *RecordProfile) Close() error { return p.tables.Write(p.out) }

// describe returns the name and the tags of a record's kind.
func describe(kinds *catalog.Catalog, r *remark.Record) (name string, tags []string) {
	if kind := kinds.KindOf(r); kind != nil {
		return kind.Name, kind.Tags
	}
	return r.Kind(), nil
}
