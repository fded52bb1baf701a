//go:build llvm

package cause

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/program/csource"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/plugin/internal/llvm"
	"github.com/whyopt/whyopt/plugin/internal/llvm/analysis"
	"github.com/whyopt/whyopt/remark"
)

// maxQuoteRunes bounds the source text in a message.
const maxQuoteRunes = 100

// A quote is a piece of source text, or where that cannot be found a description such as
// "<load at a.c:7>".
type quote struct {
	place
	text string
	// span is empty for a description.
	span csource.Span
}

func (q quote) value() catalog.IRValue { return catalog.IRValue{Name: q.text, Location: q.Place()} }

func (q quote) optional() *catalog.IRValue { return new(q.value()) }

// root returns the variable that an expression starts from, or "".
func (q quote) root() string {
	if names := q.file().Names(q.span); len(names) > 0 {
		return q.file().Text(names[0])
	}
	return ""
}

// withoutSubscript splits an expression that ends in a subscript.
func (q quote) withoutSubscript() (base string, subscript csource.Span, ok bool) {
	text, depth := q.file().Text(q.span), 0
	for i := len(text) - 1; i > 0 && strings.HasSuffix(text, "]"); i-- {
		if depth += toInt(text[i] == ']') - toInt(text[i] == '['); depth == 0 {
			split := q.span.Start + i
			return q.file().Line(csource.Span{Start: q.span.Start, End: split}), csource.Span{Start: split, End: q.span.End}, true
		}
	}
	return "", csource.Span{}, false
}

// quote returns a span's text. After an error it is the use of a macro, or else a description.
func (p place) quote(span csource.Span, err error, noun string) quote {
	if err != nil {
		var isMacro bool
		if span, isMacro = p.file().Macro(p.pos()); !isMacro {
			if p.known() {
				noun = fmt.Sprintf("%s at %s:%d", noun, path.Base(p.Place().File), p.Place().Line)
			}
			return quote{place: p, text: "<" + noun + ">"}
		}
	}
	text := p.file().Line(span)
	if runes := []rune(text); len(runes) > maxQuoteRunes {
		text = string(runes[:maxQuoteRunes]) + "..."
	}
	return quote{p, text, span}
}

// expression quotes the statement, or the clause of a loop's or branch's head, around the place.
func (p place) expression(noun string) quote {
	if p.viaLibrary {
		if call, err := p.file().Call(p.pos()); err == nil {
			return p.quote(call.Span, nil, "")
		}
	}
	span, err := p.file().Expression(p.pos())
	return p.quote(span, err, noun)
}

// guarded quotes the statement under an if, given its condition. It returns any other quote as it is.
func (q quote) guarded() quote {
	file := q.file()
	statement, err := file.Statement(q.pos())
	if err != nil || !hasPrefix(file.Text(statement), "if") || !statement.Contains(q.span) {
		return q
	}
	body := strings.TrimLeft(file.Text(csource.Span{Start: q.span.End, End: statement.End}), ") {\t\r\n")
	pos := file.Pos(statement.End - len(body))
	span, err := file.Expression(pos)
	if err != nil || strings.Count(body, ";") != 1 {
		return q
	}
	q.line, q.column = pos.Line, pos.Column
	return q.quote(span, nil, "")
}

// operation quotes the binary operation at the place, or failing that its whole expression.
func (p place) operation() quote {
	if span, err := p.file().Operation(p.pos()); err == nil && !p.viaLibrary {
		// In a * b / c, the nearest operands are not those of the division.
		before := strings.TrimRight(p.file().Text(csource.Span{End: span.Start}), " \t\r\n")
		if before == "" || !strings.ContainsAny(before[len(before)-1:], "*/%") {
			return p.quote(span, nil, "")
		}
	}
	return p.expression("operation")
}

// call quotes the call at the place. Operators, constructors and destructors have no such text.
func (p place) call() quote {
	if call, err := p.file().Call(p.pos()); err == nil {
		return p.quote(call.Span, nil, "")
	}
	return p.expression("call")
}

// access quotes what a load or store touches. It also takes a call, and a phi that stands for a load.
func (s sources) access(v llvm.Value) quote {
	op := v.Opcode()
	if op.IsCall() {
		return s.of(v).call()
	}
	var address llvm.Value
	noun := "load"
	if op == llvm.OpLoad || op == llvm.OpStore {
		address = v.Address()
		if op == llvm.OpStore {
			noun = "store"
		}
		if base := analysis.UnderlyingObject(address); base.IsGlobalVariable() {
			noun += " of " + base.Name()
		}
	}
	p := s.of(v, address)
	spans, err := p.file().Accesses(p.pos())
	switch {
	case err != nil && p.viaLibrary:
		return p.call()
	case err != nil:
		return p.quote(csource.Span{}, err, noun)
	}
	depth := subscriptsAfter(v)
	if depth > 0 && op == llvm.OpLoad && address.IsGlobalVariable() {
		depth = len(spans)
	}
	return p.quote(spans[min(depth, len(spans)-1)], nil, noun)
}

// subscriptsAfter counts the subscripts that one expression applies to a loaded pointer. Clang gives
// rows, rows[i] and rows[i][j] one location.
func subscriptsAfter(load llvm.Value) int {
	at := load.Location().Node()
	for element := range load.Users() {
		if element.Opcode() != llvm.OpGetElementPtr || element.Operand(0) != load || element.Location().Node() != at {
			continue
		}
		for next := range element.Users() {
			if next.Opcode() == llvm.OpLoad && next.Location().Node() == at {
				return 1 + subscriptsAfter(next)
			}
		}
		return 1
	}
	return 0
}

// nameAt returns a name in a file as an argument.
func nameAt(file *csource.File, fileName string, span csource.Span) *catalog.IRValue {
	pos := file.Pos(span.Start)
	return &catalog.IRValue{Name: file.Text(span), Location: remark.Location{File: fileName, Line: pos.Line, Column: pos.Column}}
}

// restrictable returns the pointer parameter that the first of some accesses goes through directly,
// if it is not restrict yet.
func (f *function) restrictable(accesses ...llvm.Value) *catalog.IRValue {
	for _, v := range accesses {
		if v.Opcode().IsCall() {
			continue
		}
		q, base := f.sources.access(v), analysis.UnderlyingObject(v.Address())
		if base.Opcode() == llvm.OpLoad && q.InlinedAt().IsNil() || strings.Count(q.text, "->") > 1 ||
			strings.Contains(q.text, "->") && strings.HasSuffix(q.text, "]") && base.Opcode() == llvm.OpLoad {
			continue
		}
		file := q.file()
		definition, err := file.Function(q.pos())
		if err != nil {
			continue
		}
		for _, p := range definition.Parameters {
			if file.Text(p.Name) == q.root() && p.Declarator == "*" && !strings.Contains(file.Text(p.Span), "restrict") {
				return nameAt(file, q.Place().File, p.Name)
			}
		}
	}
	return nil
}

// rustHashLength is that of the last scope of a symbol in Rust's older mangling.
const rustHashLength = 17

// callee returns a function's name with its innermost scope, at its definition if that is in the module.
func (f *function) callee(callee llvm.Function) catalog.IRValue {
	value := catalog.IRValue{Name: strings.TrimPrefix(shortName(language.UnescapeRust(analysis.Demangle(callee))), "::")}
	scopes := strings.Split(value.Name, "::")
	if last := scopes[len(scopes)-1]; len(scopes) > 1 && len(last) == rustHashLength && strings.TrimRight(last, "0123456789abcdef") == "h" {
		scopes = scopes[:len(scopes)-1]
	}
	if len(scopes) > 2 && scopes[0] != "std" {
		scopes = scopes[len(scopes)-2:]
	}
	value.Name = strings.Join(scopes, "::")
	if subprogram := callee.Subprogram(); callee.HasBody() && !subprogram.IsNil() {
		value.Location = subprogram.Declaration()
	}
	return value
}

// shortName drops the return type, template arguments, ABI tags and parameters of a demangled name.
func shortName(demangled string) string {
	demangled = strings.NewReplacer("(anonymous namespace)::", "", "__cxx11::", "", "__1::", "").Replace(demangled)
	var name []byte
	depth := 0
	for i := range len(demangled) {
		switch c := demangled[i]; {
		case depth == 0 && strings.HasPrefix(demangled[i:], "operator") && (i == 0 || !isWordByte(demangled[i-1])):
			if rest := demangled[i+len("operator"):]; rest != "" && !isWordByte(rest[0]) {
				symbol, _, _ := strings.Cut(rest[1:], "(")
				if at := strings.Index(symbol, "<"); at > 0 || at == 0 && rest[0] != '<' {
					symbol = symbol[:at]
				}
				return string(name) + "operator" + strings.TrimRight(rest[:1]+symbol, " ")
			}
			name = append(name, c)
		case slices.Contains([]byte("<(["), c):
			depth++
		case slices.Contains([]byte(">)]"), c):
			depth--
			if depth == 0 && c == ')' && !strings.Contains(demangled[i:], "::") {
				return string(name)
			}
		case depth > 0:
		case c == ' ' && strings.Contains(demangled[i:], "("):
			name = name[:0]
		default:
			name = append(name, c)
		}
	}
	return string(name)
}

func isWordByte(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

// typeName returns the source's name for a struct or an array of them, if the IR has it.
func typeName(t llvm.Type) *string {
	if t.IsNil() || t.Kind() != llvm.TypeStruct {
		return nil
	}
	// Clang writes "struct.Name", and tells namesakes apart by a further ".N".
	_, name, _ := strings.Cut(t.Name(), ".")
	if name, _, _ = strings.Cut(name, "."); name == "" || name == "anon" {
		return nil
	}
	return new(shortName(name))
}
