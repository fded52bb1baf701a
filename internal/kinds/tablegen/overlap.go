package tablegen

import (
	"fmt"
	"slices"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/kinds/template"
	"github.com/whyopt/whyopt/remark"
)

// A probe finds overlaps by example: it offers messages made from one kind's template to another
// kind's matcher. Intersecting the templates would be too strict, since nearly any two that have a
// string hole share some message that no compiler writes.
type probe struct {
	Declaration
	alone    *catalog.Catalog
	messages [][]remark.Arg
}

func newProbe(d Declaration) (*probe, error) {
	alone, err := new(catalog.Catalog).With(d.Kind)
	if err != nil {
		return nil, err
	}
	messages, err := Samples(&d.Kind)
	return &probe{d, alone, messages}, err
}

// Samples returns messages that a kind's template can give.
func Samples(kind *catalog.Kind) ([][]remark.Arg, error) {
	parsed, err := template.Parse(kind.Template)
	if err != nil {
		return nil, err
	}
	values := map[string]string{}
	for _, arg := range kind.Args {
		switch arg.Type.Class() {
		case catalog.ClassInt, catalog.ClassUint:
			values[arg.Key] = "7"
		case catalog.ClassFloat:
			values[arg.Key] = "7.5"
		case catalog.ClassBool:
			values[arg.Key] = "true"
		case catalog.ClassArray:
			values[arg.Key] = "[7, 8]"
		default:
			values[arg.Key] = "<" + arg.Key + ">"
		}
	}
	return parsed.Samples(func(key string) string { return values[key] }), nil
}

// conflicts returns what keeps p out of one catalog with the earlier kinds.
func (p *probe) conflicts(earlier []*probe) []string {
	var faults []string
	for _, other := range earlier {
		if p.Producer != other.Producer || p.RemarkName != other.RemarkName {
			continue
		}
		passes := slices.Concat(p.Passes, other.Passes, []string{""})
		if p.Fallback == other.Fallback {
			message, found := p.accepts(other, passes)
			if !found {
				message, found = other.accepts(p, passes)
			}
			if found {
				faults = append(faults, fmt.Sprintf("matches the same remark as %s (%s), such as %q; tell them apart by wording or Pass, or let one be a Fallback", other.Name, other.Position, message))
			}
		}
		// The plugin picks a rule by pass and name, before it has read the message.
		if p.RemarkName != "" && slices.Equal(p.Passes, other.Passes) && p.Outcome == other.Outcome && p.Rule != other.Rule {
			faults = append(faults, fmt.Sprintf("has the pass and remark name of %s (%s), so needs the same Anchor, Family and Decides", other.Name, other.Position))
		}
	}
	return faults
}

// accepts returns a message of other's that p matches too.
func (p *probe) accepts(other *probe, passes []string) (string, bool) {
	for _, pass := range passes {
		for _, message := range other.messages {
			r := remark.Record{Producer: other.Producer, Pass: pass, Name: other.RemarkName, Outcome: other.Outcome, Args: message}
			if p.alone.KindOf(&r) != nil && other.alone.KindOf(&r) != nil {
				return r.Message(), true
			}
		}
	}
	return "", false
}
