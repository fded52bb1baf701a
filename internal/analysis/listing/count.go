package listing

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/analysis/wording"
	"github.com/whyopt/whyopt/remark"
)

// Properties names what records can be counted by, besides the key of an argument.
const Properties = "kind, pass, name, outcome, class, tag, stage, producer, declared, function, file, line, location, tie, fate, role, arg"

// A Counter counts records by their properties. A record with several values of one, such as tags
// or the fates of its copies, counts once under each; one with none counts under the empty value.
type Counter struct {
	// NotNumbers counts the values that were to be added up and could not be.
	NotNumbers int

	kinds *catalog.Catalog
	namer kindNamer
	by    []string
	sum   string
	total int64
	rows  map[string]*Row
	// seen says, for each of by, whether any record had a value.
	seen []bool

	record *remark.Record
	values []string // one for each of by
	key    []byte
}

// A Row counts the records that share their values.
type Row struct {
	Values []string
	Count  int64
	Sum    float64
}

// NewCounter returns a counter by the properties or arguments that are named. A name such as
// "arg:name" is always an argument. Unless sum is empty, it is a pattern for the keys of the
// numeric arguments to add up.
func NewCounter(kinds *catalog.Catalog, by []string, sum string) *Counter {
	return &Counter{
		kinds: kinds, namer: kindNamer{kinds: kinds, settled: map[head]string{}}, by: by, sum: sum,
		rows: map[string]*Row{}, seen: make([]bool, len(by)), values: make([]string, len(by)),
	}
}

// UsesCopies reports whether the counts depend on the records' copies.
func (c *Counter) UsesCopies() bool {
	return slices.ContainsFunc(c.by, func(name string) bool { return name == "tie" || name == "fate" || name == "role" })
}

// Add counts a record.
func (c *Counter) Add(r *remark.Record) {
	c.total++
	c.record = r
	c.choose(0)
}

// choose counts the record under each combination of the values of by[i:].
func (c *Counter) choose(i int) {
	if i == len(c.by) {
		c.count()
		return
	}
	var buffer [4]string
	values := c.appendValues(buffer[:0], c.by[i])
	if len(values) == 0 {
		values = append(values, "")
	} else if c.seen[i] = true; len(values) > 1 {
		slices.Sort(values)
		values = slices.Compact(values)
	}
	for _, c.values[i] = range values {
		c.choose(i + 1)
	}
}

func (c *Counter) appendValues(values []string, property string) []string {
	r := c.record
	switch property {
	case "kind":
		return append(values, c.namer.name(r))
	case "pass":
		return append(values, r.Pass)
	case "name":
		return append(values, r.Name)
	case "outcome":
		return append(values, string(r.Outcome))
	case "class":
		return append(values, r.Tag)
	case "stage":
		return append(values, string(r.Stage))
	case "producer":
		return append(values, string(r.Producer))
	case "declared":
		return append(values, strconv.FormatBool(c.kinds.KindOf(r) != nil))
	case "function":
		return append(values, r.Function)
	case "file":
		return append(values, r.Location.File)
	case "line":
		return append(values, remark.Location{File: r.Location.File, Line: r.Location.Line}.String())
	case "location":
		return append(values, r.Location.String())
	case "tag":
		if kind := c.kinds.KindOf(r); kind != nil {
			values = append(values, kind.Tags...)
		}
	case "tie":
		values = appendOfCopies(values, r, func(c *remark.Copy) string { return string(c.Tie) })
	case "fate":
		values = appendOfCopies(values, r, func(c *remark.Copy) string { return string(c.Fate) })
	case "role":
		values = appendOfCopies(values, r, func(c *remark.Copy) string { return string(c.Role) })
	case "arg":
		for _, arg := range r.Args {
			if arg.Key != remark.TextKey && (c.sum == "" || wording.Fits(c.sum, arg.Key)) {
				values = append(values, arg.Key)
			}
		}
	default:
		if value, ok := argument(c.kinds, r, strings.TrimPrefix(property, "arg:")); ok {
			values = append(values, value)
		}
	}
	return values
}

func appendOfCopies(values []string, r *remark.Record, property func(*remark.Copy) string) []string {
	for i := range r.Copies {
		values = append(values, property(&r.Copies[i]))
	}
	return values
}

func (c *Counter) count() {
	c.key = c.key[:0]
	for _, value := range c.values {
		c.key = append(append(c.key, value...), 0xff)
	}
	row := c.rows[string(c.key)]
	if row == nil {
		row = &Row{Values: slices.Clone(c.values)}
		c.rows[string(c.key)] = row
	}
	row.Count++
	if c.sum != "" {
		row.Sum += c.amount()
	}
}

// amount adds up the record's numbers that belong in the current row.
func (c *Counter) amount() (sum float64) {
	wanted := c.sum
	if i := slices.Index(c.by, "arg"); i >= 0 {
		wanted = c.values[i]
	}
	found := false
	add := func(key, text string) {
		if wording.Fits(wanted, key) {
			found = true
			if n, err := strconv.ParseFloat(text, 64); err == nil && !math.IsNaN(n) && math.Abs(n) < math.MaxUint64 {
				sum += n
			} else {
				c.NotNumbers++
			}
		}
	}
	for _, arg := range c.record.Args {
		add(arg.Key, arg.Value)
	}
	if !found {
		for _, value := range c.kinds.Match(c.record).Values {
			add(value.Key, value.Text)
		}
	}
	return sum
}

// Unknown returns the names that are no property, and no argument of any record that was counted.
func (c *Counter) Unknown() (names []string) {
	for i, name := range c.by {
		if !c.seen[i] && c.total > 0 && !slices.Contains(strings.Split(Properties, ", "), name) {
			names = append(names, name)
		}
	}
	return names
}

// Rows returns the counts, greatest first.
func (c *Counter) Rows() []*Row {
	return slices.SortedFunc(maps.Values(c.rows), func(a, b *Row) int {
		return cmp.Or(cmp.Compare(b.Sum, a.Sum), cmp.Compare(b.Count, a.Count), slices.Compare(a.Values, b.Values))
	})
}
