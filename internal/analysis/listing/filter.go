// Package listing selects records, counts them and prints them one by one.
package listing

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/analysis/wording"
	"github.com/whyopt/whyopt/internal/program/symname"
	"github.com/whyopt/whyopt/remark"
)

// A Filter selects records. The zero Filter selects all. A record must meet every field that is
// set; within a list any member will do.
type Filter struct {
	// Kinds may leave out the namespace or the last parts of a name. Kinds and Passes may hold the
	// wildcards of path.Match.
	Kinds, Tags, Passes []string
	Outcomes            []remark.Outcome
	// Function is a symbol, its demangled name or the end of that, or a pattern for any of these.
	Function string
	// At is the record's own place, and InlinedAt a call site that it or one of its copies came
	// through. The file may be the end of a path, and the line or column 0 for any.
	At, InlinedAt remark.Location
	// Args must all be among the record's arguments.
	Args []remark.Field
	// Text is sought, in any case, in the message, the kind, the function and the location.
	Text string
}

// ParsePlace parses FILE, FILE:LINE or FILE:LINE:COLUMN.
func ParsePlace(text string) (remark.Location, error) {
	place := remark.Location{File: text}
	for range 2 {
		colon := strings.LastIndexByte(place.File, ':')
		n, err := strconv.ParseUint(place.File[colon+1:], 10, 32)
		if colon < 0 || err != nil {
			break
		}
		place = remark.Location{File: place.File[:colon], Line: uint32(n), Column: place.Line}
	}
	// A colon that is left may follow a drive letter.
	if place.File == "" || strings.Contains(path.Base(strings.ReplaceAll(place.File, `\`, "/")), ":") {
		return place, fmt.Errorf("%q is not FILE, FILE:LINE or FILE:LINE:COLUMN", text)
	}
	return place, nil
}

// A Selector applies a Filter. It is not safe for concurrent use.
type Selector struct {
	filter    Filter
	kinds     *catalog.Catalog
	query     symname.Query
	functions map[string]bool
}

// Selector prepares the filter for records that the catalog describes.
func (f Filter) Selector(kinds *catalog.Catalog) *Selector {
	f.Text = strings.ToLower(f.Text)
	return &Selector{f, kinds, symname.NewQuery(f.Function), map[string]bool{}}
}

// Selects reports whether the record meets the filter.
func (s *Selector) Selects(r *remark.Record) bool {
	f := &s.filter
	if len(f.Outcomes) > 0 && !slices.Contains(f.Outcomes, r.Outcome) ||
		len(f.Passes) > 0 && !slices.ContainsFunc(f.Passes, func(pass string) bool { return wording.Fits(pass, r.Pass) }) ||
		f.At.File != "" && !wording.IsAt(f.At, r.Location) ||
		f.InlinedAt.File != "" && !isInlinedAt(f.InlinedAt, r) ||
		f.Function != "" && !s.isFunction(r.Function) {
		return false
	}
	if len(f.Kinds)+len(f.Tags)+len(f.Args)+len(f.Text) == 0 {
		return true
	}
	kind := s.kinds.KindOf(r)
	name := kindName(kind, r)
	if len(f.Kinds) > 0 && !slices.ContainsFunc(f.Kinds, func(want string) bool { return wording.IsKind(want, name) || want == r.Name }) ||
		len(f.Tags) > 0 && (kind == nil || !slices.ContainsFunc(f.Tags, func(tag string) bool { return slices.Contains(kind.Tags, tag) })) {
		return false
	}
	for _, want := range f.Args {
		if value, ok := argument(s.kinds, r, want.Key); !ok || !wording.Fits(want.Value, value) {
			return false
		}
	}
	return f.Text == "" || strings.Contains(strings.ToLower(r.Message()+"\n"+name+"\n"+r.Function+"\n"+r.Location.String()), f.Text)
}

func (s *Selector) isFunction(symbol string) bool {
	const mostRemembered = 1 << 16
	is, known := s.functions[symbol]
	if !known {
		if len(s.functions) == mostRemembered {
			clear(s.functions)
		}
		want := s.filter.Function
		is = s.query.Match(symbol) != symname.NoMatch || wording.Fits(want, symbol) || wording.Fits(want, symname.Short(symbol)) || wording.Fits(want, symname.Qualified(symbol))
		s.functions[symbol] = is
	}
	return is
}

func kindName(kind *catalog.Kind, r *remark.Record) string {
	if kind == nil {
		return r.Kind()
	}
	return kind.Name
}

// argument returns the value of a key, which the compiler gave or the catalog found in its words.
func argument(kinds *catalog.Catalog, r *remark.Record, key string) (string, bool) {
	if arg, ok := r.Arg(key); ok {
		return arg.Value, true
	}
	value, ok := kinds.Match(r).Value(key)
	return value.Text, ok
}

func isInlinedAt(want remark.Location, r *remark.Record) bool {
	isSite := func(site remark.Location) bool { return wording.IsAt(want, site) }
	return slices.ContainsFunc(r.InlinedAt, isSite) ||
		slices.ContainsFunc(r.Copies, func(c remark.Copy) bool { return slices.ContainsFunc(c.InlinedAt, isSite) })
}
