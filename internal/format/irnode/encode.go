package irnode

import (
	"slices"
	"strings"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/remark"
)

// Encode returns the node for a record.
func Encode(kinds *catalog.Catalog, r *remark.Record) Operand {
	match := kinds.Match(r)
	if match.Kind != nil {
		if node, fits := encodeDeclared(match); fits {
			return node
		}
	}
	return encodeUndeclared(r)
}

func encodeDeclared(match catalog.Match) (node Operand, fits bool) {
	kind := match.Kind
	elements := append(make([]Operand, 0, headSize+len(kind.Args)), text(kind.Name), text(string(kind.Outcome)), text(""))
	for _, arg := range kind.Args {
		var values []Operand
		for _, value := range match.Values {
			if value.Key != arg.Key {
				continue
			}
			if value.Type != arg.Type {
				return Operand{}, false
			}
			values = append(values, typed(value))
		}
		switch {
		case len(values) == 0:
			elements = append(elements, text(""))
		case len(values) == 1 || countsOf(kind)[arg.Key] != many:
			elements = append(elements, values[0])
		default:
			elements = append(elements, Operand{Class: Tuple, Elements: values})
		}
	}
	node = Operand{Class: Tuple, Elements: elements}
	return node, checkDeclared(kind, elements[headSize:]) == nil
}

func typed(value catalog.Value) Operand {
	switch value.Type.Class() {
	case catalog.ClassInt:
		return Operand{Class: Integer, Bits: value.Type.Bits(), Integer: value.Int()}
	case catalog.ClassUint:
		return Operand{Class: Integer, Bits: value.Type.Bits(), Integer: int64(value.Uint())}
	case catalog.ClassFloat:
		return Operand{Class: Float, Bits: value.Type.Bits(), Float: value.Float()}
	case catalog.ClassBool:
		if value.Bool() {
			return Operand{Class: Integer, Bits: 1, Integer: -1}
		}
		return Operand{Class: Integer, Bits: 1}
	case catalog.ClassArray:
		array := Operand{Class: Tuple}
		for _, element := range value.Elements() {
			array.Elements = append(array.Elements, typed(element))
		}
		return array
	}
	return text(value.Text)
}

// encodeUndeclared makes a template of the record's wording.
func encodeUndeclared(r *remark.Record) Operand {
	pieces := r.Args
	if r.Template != "" {
		pieces = catalog.Expand(r.Template, r.Args...)
	}
	var (
		template strings.Builder
		keys     []string
		values   []Operand
	)
	for _, piece := range pieces {
		if piece.Key == remark.TextKey || piece.Key == "" || strings.Contains(piece.Key, "}") || slices.Contains(keys, piece.Key) {
			template.WriteString(strings.ReplaceAll(piece.Value, "%", "%%"))
			continue
		}
		template.WriteString("%{" + piece.Key + "}")
		keys, values = append(keys, piece.Key), append(values, text(piece.Value))
	}
	if template.Len() == 0 {
		template.WriteByte(' ') // an empty template would claim that the kind is declared
	}
	head := []Operand{text(r.Kind()), text(string(r.Outcome)), text(template.String())}
	return Operand{Class: Tuple, Elements: append(head, values...)}
}
