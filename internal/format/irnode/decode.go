package irnode

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/kinds/template"
	"github.com/whyopt/whyopt/remark"
)

// headSize counts the operands before the arguments: kind, outcome and template.
const headSize = 3

const many = template.Many

// ErrNotList is the error for an attachment that is not a list of nodes.
var ErrNotList = errors.New("!" + Attachment + " must be a list of nodes, as in !{!1, !2}")

// Decode checks a node, and returns its record, which has no function or location yet.
func Decode(kinds *catalog.Catalog, node Operand) (remark.Record, error) {
	r, err := decode(kinds, node)
	if err != nil && err != ErrNotList {
		err = fmt.Errorf("%w, in the node %s", err, node)
	}
	return r, err
}

func decode(kinds *catalog.Catalog, node Operand) (r remark.Record, err error) {
	if err := checkShape(node); err != nil {
		return r, err
	}
	name, source, args := node.Elements[0].Text, node.Elements[2].Text, node.Elements[headSize:]
	namespace, local, _ := strings.Cut(name, "/")
	r = remark.Record{Producer: remark.LLVM, Pass: namespace, Name: name, Outcome: remark.Outcome(node.Elements[1].Text)}
	kind := kinds.Lookup(name)
	if namespace == string(remark.LLVM) {
		r.Name = local
	}
	if source != "" && (kind == nil || source != kind.Template) {
		return r, fillUndeclared(&r, source, args)
	}
	if kind == nil {
		if namespace == string(remark.LLVM) || namespace == "whyopt" {
			return r, fmt.Errorf("the kind %s is not declared, so it needs a template", name)
		}
		// A catalog of the front end's own may declare it.
		source = local
		for i := range args {
			source += " %{" + strconv.Itoa(i) + "}"
		}
		return r, fillUndeclared(&r, source, args)
	}
	if r.Outcome != kind.Outcome {
		return r, fmt.Errorf("%s is declared with the outcome %q, not %q", name, kind.Outcome, r.Outcome)
	}
	if err := checkDeclared(kind, args); err != nil {
		return r, err
	}
	fillDeclared(&r, kind, args)
	return r, nil
}

func checkShape(node Operand) error {
	if node.Class != Tuple {
		return ErrNotList
	}
	for _, operand := range node.Elements {
		if operand.Class == Value || slices.ContainsFunc(operand.Elements, func(e Operand) bool { return e.Class == Value }) {
			return errors.New("a remark must not refer to a Value, which it would outlive or keep alive: give the name as a string")
		}
	}
	if len(node.Elements) < headSize || slices.ContainsFunc(node.Elements[:headSize], func(o Operand) bool { return o.Class != String }) {
		return errors.New("a remark starts with three strings: its kind, its outcome and its template")
	}
	if namespace, local, _ := strings.Cut(node.Elements[0].Text, "/"); namespace == "" || local == "" {
		return fmt.Errorf("the kind %q needs a namespace, as in myfe/name", node.Elements[0].Text)
	}
	if outcome := remark.Outcome(node.Elements[1].Text); !slices.Contains([]remark.Outcome{remark.Passed, remark.Missed, remark.Failed, remark.Analysis}, outcome) {
		return fmt.Errorf("the outcome %q is none of passed, missed, failed and analysis", outcome)
	}
	isBasic := func(o Operand) bool { return o.Class == String || o.Class == Integer || o.Class == Float }
	for i, arg := range node.Elements[headSize:] {
		if !isBasic(arg) && (arg.Class != Tuple || slices.ContainsFunc(arg.Elements, func(e Operand) bool { return !isBasic(e) })) {
			return fmt.Errorf("argument %d is not a string, an integer of up to 64 bits, a float, a double or an array of those", i+1)
		}
	}
	return nil
}

// counts remembers what each kind's template says of its arguments.
var counts sync.Map

func countsOf(kind *catalog.Kind) map[string]template.Count {
	known, ok := counts.Load(kind)
	if !ok {
		parsed, _ := template.Parse(kind.Template) // the catalog has checked it
		known, _ = counts.LoadOrStore(kind, parsed.Counts())
	}
	return known.(map[string]template.Count)
}

func isAbsent(o Operand) bool { return o.Class == String && o.Text == "" }

func checkDeclared(kind *catalog.Kind, args []Operand) error {
	if len(args) > len(kind.Args) && slices.ContainsFunc(args[len(kind.Args):], func(o Operand) bool { return !isAbsent(o) }) {
		return fmt.Errorf("%s takes %d arguments, not %d", kind.Name, len(kind.Args), len(args))
	}
	counts := countsOf(kind)
	for i, declared := range kind.Args {
		count := counts[declared.Key]
		if i >= len(args) {
			if count == template.Once {
				return fmt.Errorf("%s lacks its argument %s, of type %s", kind.Name, declared.Key, declared.Type)
			}
			continue
		}
		arg := args[i]
		if !hasType(arg, declared.Type) && !(count != template.Once && isAbsent(arg)) && !(count == many && allHaveType(arg, declared.Type)) {
			return fmt.Errorf("the argument %s of %s must have the type %s, but is %s", declared.Key, kind.Name, declared.Type, arg)
		}
	}
	return nil
}

func hasType(o Operand, t catalog.Type) bool {
	switch t.Class() {
	case catalog.ClassInt, catalog.ClassUint:
		return o.Class == Integer && o.Bits == t.Bits()
	case catalog.ClassFloat:
		return o.Class == Float && o.Bits == t.Bits()
	case catalog.ClassBool:
		return o.Class == Integer && o.Bits == 1
	case catalog.ClassArray:
		return allHaveType(o, t.Element())
	}
	return o.Class == String
}

func allHaveType(o Operand, t catalog.Type) bool {
	return o.Class == Tuple && !slices.ContainsFunc(o.Elements, func(e Operand) bool { return !hasType(e, t) })
}

func fillDeclared(r *remark.Record, kind *catalog.Kind, args []Operand) {
	if strings.HasPrefix(kind.Name, string(remark.LLVM)+"/") {
		r.Name = cmp.Or(kind.RemarkName, r.Name)
	}
	if len(kind.Passes) > 0 {
		r.Pass = strings.TrimPrefix(kind.Passes[0], "*")
	}
	var values []remark.Arg
	for i, arg := range args {
		if isAbsent(arg) {
			continue
		}
		declared, each := kind.Args[i], []Operand{arg}
		if arg.Class == Tuple && declared.Type.Class() != catalog.ClassArray {
			each = arg.Elements
		}
		for _, value := range each {
			values = append(values, remark.Arg{Key: declared.Key, Value: value.render(declared.Type)})
		}
	}
	r.Args = catalog.Expand(kind.Template, values...)
}

// fillUndeclared gives the arguments to the template's keys, in the order of their first holes.
func fillUndeclared(r *remark.Record, source string, args []Operand) error {
	parsed, err := template.Parse(source)
	if err != nil {
		return fmt.Errorf("the template is malformed: %w", err)
	}
	keys := appendKeys(nil, parsed)
	if len(args) < len(keys) {
		return fmt.Errorf("the template's hole %%{%s} has no argument", keys[len(args)])
	}
	for i, arg := range args {
		key := strconv.Itoa(i)
		if i < len(keys) {
			key = keys[i]
		}
		r.Args = append(r.Args, remark.Arg{Key: key, Value: arg.render("")})
	}
	// Record.Template knows only holes.
	if strings.Count(source, "%") == strings.Count(source, "%{") {
		r.Template = source
	} else {
		r.Args = parsed.Expand(r.Args)
	}
	return nil
}

func appendKeys(keys []string, t template.Template) []string {
	for _, node := range t {
		if node.Op == template.Hole && !slices.Contains(keys, node.Text) {
			keys = append(keys, node.Text)
		}
		for _, clause := range node.Clauses {
			keys = appendKeys(keys, clause)
		}
	}
	return keys
}
