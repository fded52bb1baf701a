package catalogtest

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/format/input"
	"github.com/whyopt/whyopt/internal/kinds/template"
	"github.com/whyopt/whyopt/remark"
)

// A census checks records against the catalog, and counts them.
type census struct {
	records, declared int
	pairs             map[string]bool // whether all records of a pass and name are declared
	seen              map[string]bool
	checked           map[string]bool // messages, by kind
	expressions       map[*catalog.Kind]*regexp.Regexp
}

func newCensus() *census {
	return &census{pairs: map[string]bool{}, seen: map[string]bool{}, checked: map[string]bool{}, expressions: map[*catalog.Kind]*regexp.Regexp{}}
}

// read checks the remark files that a version of LLVM wrote to a folder.
func (c *census) read(t *testing.T, version, dir string) {
	t.Helper()
	files, err := input.Find([]string{dir})
	if err != nil {
		t.Fatal(err)
	}
	major, err := strconv.Atoi(version)
	if err != nil {
		t.Fatal(err)
	}
	before := c.records
	reader := input.NewReader(files, input.Options{Warn: func(w input.Warning) { t.Log(w) }})
	for reader.Scan() {
		c.add(t, major, reader.Record())
	}
	if reader.Err() != nil || reader.Lost() > 0 || c.records == before {
		t.Fatalf("read %d records and lost %d: %v", c.records-before, reader.Lost(), reader.Err())
	}
}

func (c *census) add(t *testing.T, version int, r *remark.Record) {
	match, pair := catalog.Builtin().Match(r), r.Pass+"/"+r.Name
	kind, message := match.Kind, r.Message()
	c.records++
	if sound, known := c.pairs[pair]; sound || !known {
		if c.pairs[pair] = kind != nil; kind == nil {
			t.Errorf("undeclared: %s, %s: %q", pair, r.Outcome, message)
		}
	}
	if kind == nil {
		return
	}
	c.declared++
	c.seen[kind.Name] = true
	if rendered := match.Message(); rendered != message {
		t.Errorf("%s renders %q, but the compiler said %q", kind.Name, rendered, message)
	}
	key := strconv.Itoa(version) + kind.Name + message
	if c.checked[key] {
		return
	}
	c.checked[key] = true
	if !c.expression(t, kind).MatchString(message) {
		t.Errorf("%s is given to %q, which its template cannot spell", kind.Name, message)
	}
	if once := strconv.Itoa(version) + kind.Name; !slices.Contains(kind.Versions, version) && !c.checked[once] {
		c.checked[once] = true
		t.Errorf("%s does not list version %d", kind.Name, version)
	}
	if rule := catalog.RuleFor(r.Pass, r.Name); rule.Anchor != kind.Anchor {
		t.Errorf("the plugin would anchor %s as %s, not as %s", kind.Name, rule.Anchor, kind.Anchor)
	}
	for _, arg := range r.Args {
		hasKey := slices.ContainsFunc(kind.Args, func(a catalog.Arg) bool { return a.Key == arg.Key })
		if hasKey && !slices.ContainsFunc(match.Values, func(v catalog.Value) bool {
			return v.Key == arg.Key && strings.HasSuffix(arg.Value, v.Text) && v.Location == arg.Location
		}) {
			t.Errorf("%s lost the argument %v: %v", kind.Name, arg, match.Values)
		}
	}
}

// expression returns a kind's template as a regular expression: an oracle for the matcher.
func (c *census) expression(t *testing.T, kind *catalog.Kind) *regexp.Regexp {
	if c.expressions[kind] == nil {
		parsed, err := template.Parse(kind.Template)
		if err != nil {
			t.Fatal(err)
		}
		c.expressions[kind] = regexp.MustCompile(`(?s)^` + spell(kind, parsed) + `$`)
	}
	return c.expressions[kind]
}

func spell(kind *catalog.Kind, t template.Template) string {
	values := map[catalog.Class]string{
		catalog.ClassInt: `-?\d+`, catalog.ClassUint: `\d+`, catalog.ClassFloat: `(?:[-+.e\d]+|INF)`, catalog.ClassBool: `(?:true|false|0|1)`,
		catalog.ClassString: `.*`, catalog.ClassValue: `.*`, catalog.ClassFunction: `.*`,
	}
	var text strings.Builder
	for _, node := range t {
		switch node.Op {
		case template.Literal:
			text.WriteString(regexp.QuoteMeta(node.Text))
		case template.Hole:
			arg := slices.IndexFunc(kind.Args, func(a catalog.Arg) bool { return a.Key == node.Text })
			text.WriteString(values[kind.Args[arg].Type.Class()])
		default:
			var clauses []string
			for _, clause := range node.Clauses {
				clauses = append(clauses, spell(kind, clause))
			}
			text.WriteString("(?:" + strings.Join(clauses, "|") + ")" + map[template.Op]string{template.Optional: "?", template.Repeated: "*"}[node.Op])
		}
	}
	return text.String()
}

func (c *census) log(t *testing.T) {
	sound := 0
	for _, declared := range c.pairs {
		if declared {
			sound++
		}
	}
	t.Logf("declared: %d of %d records, %d of %d pairs of pass and name; %d kinds seen", c.declared, c.records, sound, len(c.pairs), len(c.seen))
}
