package llvmir

import (
	"math"
	"strconv"
	"strings"

	"github.com/whyopt/whyopt/internal/format/irnode"
	"github.com/whyopt/whyopt/remark"
)

// A module is IR as text, with the places that matter. A place is an offset; 0 is none.
type module struct {
	text        string
	definitions map[string]int // of metadata, by its name with the sigil
	bearers     []bearer
	// rostered holds the functions whose nodes stand for records of the module's units.
	rostered map[string]bool
}

// A bearer is an instruction or a function with !remark.
type bearer struct {
	function        string
	nodes, location int
}

func scan(text string) *module {
	m := &module{text: text, definitions: map[string]int{}, rostered: map[string]bool{}}
	var (
		function string
		naming   bool
		current  bearer
	)
	for l := (&lexer{text: text}); ; {
		token := l.next()
		if isName := len(token) > 1 && token[0] == '!' && token[1] != '"'; isName && l.peek() == "=" {
			l.next()
			m.definitions[token] = l.at
			continue
		} else if isName && strings.HasPrefix(l.peek(), "!") {
			switch token[1:] {
			case irnode.Attachment:
				current.function, current.nodes = function, l.at
			case "dbg":
				current.location = l.at
			case irnode.IDs:
				m.rostered[function] = true
			}
			if l.next(); l.peek() == "{" && text[l.at-1] == '!' || l.peek() == "(" {
				l.next()
				for l.skipItem(); l.next() == ","; l.skipItem() {
				}
			}
			continue
		}
		if token != "," {
			if current.nodes != 0 {
				m.bearers = append(m.bearers, current)
			}
			current = bearer{}
		}
		switch {
		case token == "":
			return m
		case token == "define":
			naming = true
		case naming && token[0] == '@':
			function, naming = unquote(token), false
		}
	}
}

// open returns the first token of the metadata at a lexer, and a lexer for its rest. It follows a
// reference by number.
func (m *module) open(l *lexer) (string, *lexer) {
	token := l.next()
	if at, isReference := m.definitions[token]; isReference {
		l = &lexer{m.text, at}
		token = l.next()
	}
	if token == "distinct" {
		token = l.next()
	}
	return token, l
}

// operand reads the metadata at a lexer, down to a depth.
func (m *module) operand(l *lexer, depth int) irnode.Operand {
	token, l := m.open(l)
	switch {
	case strings.HasPrefix(token, `!"`):
		return irnode.Operand{Class: irnode.String, Text: unquote(token)}
	case token == "!" && depth > 0:
		return list(l, func() irnode.Operand { return m.operand(l, depth-1) })
	case token == "[":
		return array(l)
	case token == "!" || strings.HasPrefix(token, "!") || token == "null":
		l.skipItem()
		return irnode.Operand{}
	}
	return constant(token, l)
}

// list reads the items between two brackets.
func list(l *lexer, item func() irnode.Operand) irnode.Operand {
	o := irnode.Operand{Class: irnode.Tuple}
	if l.next(); l.peek() == "}" || l.peek() == "]" {
		l.next()
		return o
	}
	for more := true; more; more = l.next() == "," {
		o.Elements = append(o.Elements, item())
	}
	return o
}

// array reads a constant array, after the bracket that opens its type.
func array(l *lexer) irnode.Operand {
	const maxZeros = 1 << 16
	length, _ := strconv.Atoi(l.next())
	_, element, _ := l.next(), l.next(), l.next()
	o := irnode.Operand{Class: irnode.Tuple}
	switch l.peek() {
	case "[":
		return list(l, func() irnode.Operand { return constant(l.next(), l) })
	case "c":
		l.next()
		for _, c := range []byte(unquote(l.next())) {
			o.Elements = append(o.Elements, irnode.Operand{Class: irnode.Integer, Bits: 8, Integer: int64(int8(c))})
		}
		return o
	case "zeroinitializer":
		if length > maxZeros {
			break
		}
		for range length {
			o.Elements = append(o.Elements, constant(element, &lexer{text: "0"}))
		}
		l.next()
		return o
	}
	l.skipItem()
	return irnode.Operand{}
}

func constant(kind string, l *lexer) irnode.Operand {
	literal := l.skipItem()
	if bits, err := strconv.Atoi(strings.TrimPrefix(kind, "i")); err == nil && bits >= 1 && bits <= 64 {
		literal = strings.NewReplacer("true", "1", "false", "0").Replace(literal)
		magnitude, err := strconv.ParseUint(strings.TrimPrefix(literal, "-"), 10, 64)
		if strings.HasPrefix(literal, "-") {
			magnitude = -magnitude
		}
		if err == nil {
			return irnode.Operand{Class: irnode.Integer, Bits: bits, Integer: int64(magnitude) << (64 - bits) >> (64 - bits)}
		}
	} else if bits := map[string]int{"float": 32, "double": 64}[kind]; bits != 0 {
		value, err := strconv.ParseFloat(literal, 64)
		if digits, isHex := strings.CutPrefix(literal, "0x"); isHex {
			var pattern uint64
			pattern, err = strconv.ParseUint(digits, 16, 64)
			value = math.Float64frombits(pattern)
		}
		if err == nil {
			return irnode.Operand{Class: irnode.Float, Bits: bits, Float: value}
		}
	}
	if strings.HasPrefix(literal, "@") {
		return irnode.Operand{Class: irnode.Value, Text: unquote(literal)}
	}
	return irnode.Operand{}
}

// fields returns the place of each field's value in the debug info node at a place.
func (m *module) fields(at int) map[string]int {
	if at == 0 {
		return nil
	}
	token, l := m.open(&lexer{m.text, at})
	if !strings.HasPrefix(token, "!DI") || l.next() != "(" {
		return nil
	}
	fields := map[string]int{}
	for more := true; more; more = l.next() == "," {
		name, _ := l.next(), l.next()
		fields[name] = l.at
		l.skipItem()
	}
	return fields
}

func (m *module) token(at int) string {
	if at == 0 {
		return ""
	}
	return (&lexer{m.text, at}).next()
}

// location reads a DILocation or a DISubprogram, and gives the place of what it is inlined at.
func (m *module) location(at int) (location remark.Location, inlinedAt int) {
	own := m.fields(at)
	file := own["file"]
	if file == 0 {
		file = m.fields(own["scope"])["file"]
	}
	line, _ := strconv.ParseUint(m.token(own["line"]), 10, 32)
	column, _ := strconv.ParseUint(m.token(own["column"]), 10, 32)
	return remark.Location{File: unquote(m.token(m.fields(file)["filename"])), Line: uint32(line), Column: uint32(column)}, own["inlinedAt"]
}
