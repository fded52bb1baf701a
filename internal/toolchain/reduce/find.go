package reduce

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/analysis/listing"
	"github.com/whyopt/whyopt/internal/format/jsonl"
	"github.com/whyopt/whyopt/internal/toolchain/passlog"
	"github.com/whyopt/whyopt/remark"
)

// A sighting is a remark of the real compile.
type sighting struct {
	record *remark.Record
	line   jsonl.Line
	// by is the last execution that began before the remark.
	by Execution
	// printed is false for the kinds that LLVM only writes to record files.
	printed bool
}

// A finder listens for the first wanted remark in a function.
type finder struct {
	executionLog
	symbol    string
	wanted    *listing.Selector
	describer *jsonl.Describer
	kinds     map[string]bool
	found     sighting
}

func (f *finder) Remark(r *remark.Record, placed bool) {
	if f.found.record != nil || r.Function != f.symbol {
		return
	}
	r = r.Clone()
	line := f.describer.Line(r)
	if f.kinds[line.Kind] = true; f.wanted.Selects(r) {
		f.found = sighting{r, line, f.maker(r, placed), placed}
	}
}

func (r *reducer) find(ctx context.Context, call *passlog.Call) (err error) {
	f := &finder{wanted: listing.Filter{Kinds: []string{r.Kind}}.Selector(r.Catalog), describer: jsonl.NewDescriber(r.Catalog), kinds: map[string]bool{}}
	if r.unit, f.symbol, err = call.Find(ctx, r.Function); err != nil {
		return err
	}
	err = r.unit.Trace(ctx, f, limit(everyPass)...)
	if r.sighting = f.found; err != nil || r.record != nil {
		return err
	}
	if r.unit.OptLevel() == "0" {
		return fmt.Errorf("LLVM makes no remark of kind %s in %s, as the optimizer is off; add -O2", r.Kind, r.Function)
	}
	return fmt.Errorf("LLVM makes no remark of kind %s in %s, only: [%s]", r.Kind, r.Function, strings.Join(slices.Sorted(maps.Keys(f.kinds)), ", "))
}
