package generate

import (
	_ "embed" // for the builders' support
	"fmt"
	"hash/fnv"
	"regexp"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/kinds/tablegen"
	"github.com/whyopt/whyopt/internal/kinds/template"
)

// Each header holds the support that it needs, so that a pass depends on LLVM alone.
var (
	//go:embed cpp/ir.h
	irSupport string
	//go:embed cpp/machine.h
	machineSupport string
)

// Cpp returns a header with a builder for each kind and layer: a class that refers to the subject
// and the arguments, and that emit turns into a remark.
func Cpp(source, namespace string, declarations []tablegen.Declaration) ([]byte, error) {
	var builders []tablegen.Declaration
	machine := false
	for _, d := range declarations {
		name := builderName(&d)
		if d.Layer != catalog.LayerMachine {
			builders = append(builders, forLayer(d, name, catalog.LayerIR))
		}
		if d.Layer != catalog.LayerIR {
			builders, machine = append(builders, forLayer(d, "Machine"+name, catalog.LayerMachine)), true
		}
	}
	if err := checkIdentifiers(builders, nil); err != nil {
		return nil, err
	}
	namespace = cppNamespace(namespace)
	var body printer
	body.line("namespace %s {\n\nnamespace support = ::whyopt::builders_v1;\nusing support::emit;", namespace)
	for i := range builders {
		if err := body.cppBuilder(&builders[i]); err != nil {
			return nil, err
		}
	}
	body.line("\n} // namespace %s", namespace)

	hash := fnv.New64a()
	hash.Write(body.Bytes())
	var p printer
	p.line("// %s\n// clang-format off\n\n#ifndef WHYOPT_REMARKS_%X\n#define WHYOPT_REMARKS_%[2]X\n\n%s", banner(source), hash.Sum64(), irSupport)
	if machine {
		p.line("%s", machineSupport)
	}
	p.line("%s\n#endif", body.Bytes())
	return p.Bytes(), nil
}

func forLayer(d tablegen.Declaration, name string, layer catalog.Layer) tablegen.Declaration {
	d.Def, d.Layer = name, layer
	return d
}

// cppNamespace turns a namespace of kinds into one of C++ that holds nothing else.
func cppNamespace(namespace string) string {
	const taken = `llvm std whyopt main alignas alignof and asm auto bool break case catch char class compl concept const
		consteval constexpr constinit continue decltype default delete do double else enum explicit export extern false
		float for friend goto if inline int long mutable namespace new noexcept not nullptr operator or private protected
		public register requires return short signed sizeof static struct switch template this throw true try typedef typeid
		typename union unsigned using virtual void volatile while xor linux unix`
	parts := strings.Split(namespace, "::")
	for i, part := range parts {
		part = regexp.MustCompile(`\W+`).ReplaceAllString(part, "_")
		if part == "" || part[0] <= '9' || len(parts) == 1 && slices.Contains(strings.Fields(taken), part) {
			part = "remarks_" + part
		}
		parts[i] = part
	}
	return strings.Join(parts, "::")
}

func (p *printer) cppBuilder(d *tablegen.Declaration) error {
	parsed, err := template.Parse(d.Template)
	if err != nil {
		return err
	}
	base, subject := "IRBuilder", "At"
	if d.Layer == catalog.LayerMachine {
		base, subject = "MachineBuilder", "AtMachine"
	}
	if d.Scope == catalog.ScopeModule { // LLVM files every remark under some function
		subject += "Function"
	} else {
		subject += identifier(string(d.Scope))
	}
	counts := parsed.Counts()
	parameters, initializers := []string{"support::" + subject + " subject"}, []string{"support::" + base + "{subject}"}
	var members, offers []string
	for _, arg := range d.Args {
		// The underscore keeps the name apart from those of the class, of its base and of macros.
		name, typ, offer := identifier(arg.Key)+"_", cppType(arg.Type, counts[arg.Key]), "offer"
		if counts[arg.Key] == template.Many {
			offer = "offerEach"
		}
		parameters, initializers = append(parameters, typ+" "+name), append(initializers, name+"("+name+")")
		members = append(members, typ+" "+name+";")
		offers = append(offers, fmt.Sprintf("M.%s(%s, %s);", offer, cppString(arg.Key), name))
	}
	p.line("\n// %q: %q", d.Name, d.Template)
	p.line("struct %s : support::%s {", d.Def, base)
	p.line("  explicit %s(%s)\n      : %s {}\n", d.Def, strings.Join(parameters, ",\n      "), strings.Join(initializers, ", "))
	p.line("  static constexpr support::Kind kind() {\n    return {%s, %s, support::Outcome::%s, %q};\n  }",
		cppString(passOf(d)), cppString(d.Name), identifier(string(d.Outcome)), markOf(d.Anchor))
	p.line("  void write([[maybe_unused]] support::Message &M) const {")
	for _, offer := range offers {
		p.line("    %s", offer)
	}
	p.cppSequence(parsed, "    ", "has")
	p.line("  }")
	for _, member := range members {
		p.line("  %s", member)
	}
	p.line("};")
	return nil
}

// markOf returns the anchor that a builder tells the plugin. It knows its instruction, so needs none
// of the rules that search for one.
func markOf(anchor catalog.Anchor) catalog.Anchor {
	if anchor == catalog.AnchorNone || anchor == catalog.AnchorFunction || anchor == catalog.AnchorLoop {
		return anchor
	}
	return catalog.AnchorInstruction
}

// cppSequence writes the statements that do what Template.Expand does. test is the method that says
// whether a hole has a value.
func (p *printer) cppSequence(t template.Template, indent, test string) {
	for _, node := range t {
		switch node.Op {
		case template.Literal:
			p.line("%sM.text(%s);", indent, cppString(node.Text))
		case template.Hole:
			p.line("%sM.hole(%s);", indent, cppString(node.Text))
		case template.Repeated:
			if condition := anyFilled(node.Clauses, "hasMore"); condition != "" {
				p.line("%swhile (%s) {", indent, condition)
				p.cppClauses(node, indent+"  ", "hasMore")
				p.line("%s}", indent)
			}
		default:
			p.cppClauses(node, indent, test)
		}
	}
}

func (p *printer) cppClauses(group template.Node, indent, test string) {
	opener := ""
	for _, clause := range group.Clauses {
		if condition := filled(clause, test); condition != "" {
			p.line("%s%sif (%s) {", indent, opener, condition)
			p.cppSequence(clause, indent+"  ", test)
			opener = "} else "
		}
	}
	if group.Op == template.Choice {
		p.line("%s%s{", indent, opener)
		p.cppSequence(group.Default(), indent+"  ", test)
	} else if opener == "" {
		return
	}
	p.line("%s}", indent)
}

// filled returns the condition under which a clause is chosen, or nothing if it never is.
func filled(clause template.Template, test string) string {
	var holes []string
	var inner []template.Template
	for _, node := range clause {
		if inner = append(inner, node.Clauses...); node.Op == template.Hole {
			holes = append(holes, fmt.Sprintf("M.%s(%s)", test, cppString(node.Text)))
		}
	}
	if len(holes) > 0 {
		return strings.Join(holes, " && ")
	}
	return anyFilled(inner, test)
}

func anyFilled(clauses []template.Template, test string) string {
	var conditions []string
	for _, clause := range clauses {
		if condition := filled(clause, test); condition != "" {
			conditions = append(conditions, condition)
		}
	}
	if len(conditions) > 1 {
		return "(" + strings.Join(conditions, ") || (") + ")"
	}
	return strings.Join(conditions, "")
}

func cppType(t catalog.Type, count template.Count) string {
	plain, checked := cppTypes(t)
	switch count {
	case template.AtMostOnce:
		return "::std::optional<" + checked + ">"
	case template.Many:
		return "::llvm::ArrayRef<" + plain + ">"
	}
	return checked
}

// cppTypes returns the type that holds a value, and the type of a parameter that takes no other.
func cppTypes(t catalog.Type) (plain, checked string) {
	switch t.Class() {
	case catalog.ClassString:
		return "::llvm::StringRef", "::llvm::StringRef"
	case catalog.ClassValue, catalog.ClassFunction:
		class := "::llvm::" + identifier(string(t))
		return "const " + class + " *", "support::Ref<" + class + ">"
	case catalog.ClassArray:
		element, _ := cppTypes(t.Element())
		return "::llvm::ArrayRef<" + element + ">", "::llvm::ArrayRef<" + element + ">"
	case catalog.ClassFloat:
		plain = map[int]string{32: "float", 64: "double"}[t.Bits()]
	case catalog.ClassBool:
		plain = "bool"
	default:
		plain = "::std::" + goType(t) + "_t"
	}
	return plain, "support::Scalar<" + plain + ">"
}

// cppString returns a literal. Its escapes are octal, as a hexadecimal one would run on.
func cppString(text string) string {
	var literal strings.Builder
	for _, c := range []byte(text) {
		switch {
		case c == '"' || c == '\\' || c == '?':
			literal.Write([]byte{'\\', c})
		case c < ' ' || c > '~':
			fmt.Fprintf(&literal, `\%03o`, c)
		default:
			literal.WriteByte(c)
		}
	}
	return `"` + literal.String() + `"`
}
