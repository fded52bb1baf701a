// Package template parses, matches and expands the message templates of the catalog.
//
//	%{Key}      an argument          %[a%|b%]   at most one of the clauses
//	%%          a percent sign       %(a%|b%)   exactly one
//	                                 %*[a%|b%]  any number
//
// Any other percent sign stands for itself.
package template

import (
	"errors"
	"fmt"
	"strings"
)

// A Template is a sequence of wording, holes and groups of clauses.
type Template []Node

// A Node is one element of a template.
type Node struct {
	Op Op
	// Text is the wording of a Literal, or the key of a Hole.
	Text string
	// Clauses are the alternatives of a Choice, Optional or Repeated group.
	Clauses []Template
}

// An Op is the class of a node.
type Op uint8

// The classes of node.
const (
	Literal Op = iota
	Hole
	Choice
	Optional
	Repeated
)

// Parse parses a template.
func Parse(source string) (Template, error) {
	p := parser{rest: source}
	t, end, err := p.sequence()
	if err == nil && end != 0 {
		err = fmt.Errorf("%%%c outside a clause; write %%%% for a percent sign", end)
	}
	return t, err
}

type parser struct{ rest string }

// sequence reads up to the next of %| %] %) and returns that mark's character, or 0 at the end.
func (p *parser) sequence() (t Template, end byte, err error) {
	for {
		i := strings.IndexByte(p.rest, '%')
		if i < 0 || i == len(p.rest)-1 {
			t, p.rest = t.withLiteral(p.rest), ""
			return t, 0, nil
		}
		t = t.withLiteral(p.rest[:i])
		mark := p.rest[i+1]
		p.rest = p.rest[i+2:]
		var node Node
		switch {
		case mark == '|' || mark == ']' || mark == ')':
			return t, mark, nil
		case mark == '{':
			node, err = p.hole()
		case mark == '(':
			node, err = p.group(Choice, ')')
		case mark == '[':
			node, err = p.group(Optional, ']')
		case mark == '*' && strings.HasPrefix(p.rest, "["):
			p.rest = p.rest[1:]
			node, err = p.group(Repeated, ']')
		case mark == '%':
			t = t.withLiteral("%")
			continue
		default:
			t = t.withLiteral(string([]byte{'%', mark}))
			continue
		}
		if err != nil {
			return nil, 0, err
		}
		t = append(t, node)
	}
}

func (p *parser) hole() (Node, error) {
	key, rest, closed := strings.Cut(p.rest, "}")
	if !closed || key == "" {
		return Node{}, errors.New("a hole is written %{Key}")
	}
	p.rest = rest
	return Node{Op: Hole, Text: key}, nil
}

func (p *parser) group(op Op, closer byte) (Node, error) {
	node := Node{Op: op}
	for {
		clause, end, err := p.sequence()
		if err != nil {
			return Node{}, err
		}
		if op == Repeated && clause.mayBeEmpty() {
			return Node{}, errors.New("a repeated clause needs a hole or wording that is not optional")
		}
		node.Clauses = append(node.Clauses, clause)
		if end == closer {
			return node, nil
		}
		if end != '|' {
			return Node{}, fmt.Errorf("a clause lacks its closing %%%c", closer)
		}
	}
}

func (t Template) withLiteral(text string) Template {
	if text == "" {
		return t
	}
	if last := len(t) - 1; last >= 0 && t[last].Op == Literal {
		t[last].Text += text
		return t
	}
	return append(t, Node{Op: Literal, Text: text})
}

func (t Template) mayBeEmpty() bool {
	for _, node := range t {
		required := node.Op == Literal || node.Op == Hole || node.Op == Choice
		if node.Op == Choice {
			for _, clause := range node.Clauses {
				required = required && !clause.mayBeEmpty()
			}
		}
		if required {
			return false
		}
	}
	return true
}

// A Count says how many values of an argument one message can hold.
type Count uint8

// The counts.
const (
	Once Count = iota + 1
	AtMostOnce
	Many
)

// Counts returns the count of each key that has a hole.
func (t Template) Counts() map[string]Count {
	counts := map[string]Count{}
	t.count(counts, Once)
	return counts
}

func (t Template) count(counts map[string]Count, context Count) {
	for _, node := range t {
		inner := max(context, AtMostOnce)
		switch node.Op {
		case Hole:
			if old := counts[node.Text]; context == Many || old == 0 || old == AtMostOnce {
				counts[node.Text] = context
			}
		case Repeated:
			inner = Many
		}
		for _, clause := range node.Clauses {
			clause.count(counts, inner)
		}
	}
}
