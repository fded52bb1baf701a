package template

import (
	"fmt"
	"strings"

	"github.com/whyopt/whyopt/remark"
)

// A Param is an argument that a template's holes may name.
type Param struct {
	Key string
	// Accepts reports whether text is a value of the argument. Nil accepts all.
	Accepts func(text string) bool
	// Number promises that Accepts takes only letters, digits, signs and points.
	Number bool
}

// A Pattern matches messages against one template. It is safe for concurrent use.
//
// Wording is compared with the message's text, however that is cut into pieces. A hole takes the
// piece that has its key. Where the compiler gave the value no key, or one that the template does
// not know, the hole takes a piece that the next wording follows as a piece, or else the shortest
// text that lets the rest match.
type Pattern struct {
	steps  []step
	params []Param
}

type step struct {
	op   stepOp
	text string // the wording, or the hole's key
	// operand is a hole's parameter, a jump's target, or where a fork goes if the next step fails.
	operand int
}

type stepOp uint8

const (
	stepLiteral stepOp = iota
	stepHole
	stepFork
	stepJump
	stepEnd
)

// Compile returns the pattern of a template, whose holes must all be among params.
func (t Template) Compile(params []Param) (*Pattern, error) {
	p := &Pattern{params: params}
	if err := p.compile(t); err != nil {
		return nil, err
	}
	p.add(step{op: stepEnd})
	return p, nil
}

func (p *Pattern) add(s step) int {
	p.steps = append(p.steps, s)
	return len(p.steps) - 1
}

func (p *Pattern) param(key string) int {
	for i := range p.params {
		if p.params[i].Key == key {
			return i
		}
	}
	return -1
}

func (p *Pattern) compile(t Template) error {
	for _, node := range t {
		switch node.Op {
		case Literal:
			p.add(step{op: stepLiteral, text: node.Text})
		case Hole:
			param := p.param(node.Text)
			if param < 0 {
				return fmt.Errorf("hole %%{%s} has no argument", node.Text)
			}
			p.add(step{op: stepHole, text: node.Text, operand: param})
		default:
			if err := p.compileGroup(node); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *Pattern) compileGroup(group Node) error {
	start := len(p.steps)
	var exits []int
	for i, clause := range group.Clauses {
		if group.Op == Choice && i == len(group.Clauses)-1 {
			if err := p.compile(clause); err != nil {
				return err
			}
			break
		}
		fork := p.add(step{op: stepFork})
		if err := p.compile(clause); err != nil {
			return err
		}
		exits = append(exits, p.add(step{op: stepJump, operand: start}))
		p.steps[fork].operand = len(p.steps)
	}
	if group.Op != Repeated {
		for _, exit := range exits {
			p.steps[exit].operand = len(p.steps)
		}
	}
	return nil
}

// A Part is a stretch of a matched message: the template's wording, or the value of a hole.
type Part struct {
	// Param is the index of the hole's parameter, or Wording.
	Param    int
	Text     string
	Location remark.Location
}

// Wording is the Param of a part that is no value.
const Wording = -1

// Matches reports whether the pieces of a message fit the template. It does not allocate, unless a
// typed value is spread over several pieces.
func (p *Pattern) Matches(pieces []remark.Arg) bool {
	m := matcher{Pattern: p, pieces: pieces, tries: maxTries}
	return m.run(0, position{})
}

// Split cuts a message into the parts of the template, if it fits. It overwrites the buffer.
func (p *Pattern) Split(buffer []Part, pieces []remark.Arg) ([]Part, bool) {
	m := matcher{Pattern: p, pieces: pieces, tries: maxTries, keep: true, parts: buffer[:0]}
	if !m.run(0, position{}) {
		return m.parts[:0], false
	}
	return m.parts, true
}

// maxTries bounds backtracking, and with it the stack, on a message made to be ambiguous.
const maxTries = 1 << 16

type matcher struct {
	*Pattern
	pieces []remark.Arg
	tries  int
	keep   bool
	parts  []Part
}

// A position is a place in a message. The end of a piece that has text is written as the start of
// the next.
type position struct{ piece, offset int }

func (m *matcher) run(pc int, at position) bool {
	if m.tries--; m.tries < 0 {
		return false
	}
	for {
		s := &m.steps[pc]
		pc++
		switch s.op {
		case stepLiteral:
			if at.offset == 0 && at.piece < len(m.pieces) && m.pieces[at.piece].Value == s.text {
				at.piece++
			} else if next, ok := m.skip(at, s.text); ok {
				at = next
			} else {
				return false
			}
			if m.keep {
				m.parts = append(m.parts, Part{Param: Wording, Text: s.text})
			}
		case stepHole:
			for at.piece < len(m.pieces) && m.pieces[at.piece].Value == "" && m.pieces[at.piece].Key == remark.TextKey {
				at.piece++
			}
			if at.offset != 0 || at.piece == len(m.pieces) || m.pieces[at.piece].Key != s.text {
				return m.takePiece(pc, at, s.operand) || m.search(pc, at, s.operand)
			}
			piece := &m.pieces[at.piece]
			if accepts := m.params[s.operand].Accepts; accepts != nil && !accepts(piece.Value) {
				return false
			}
			if m.keep {
				m.parts = append(m.parts, Part{s.operand, piece.Value, piece.Location})
			}
			at.piece++
		case stepFork:
			if !m.mayStart(pc, at) {
				pc = s.operand
				continue
			}
			kept := len(m.parts)
			if m.run(pc, at) {
				return true
			}
			m.parts, pc = m.parts[:kept], s.operand
		case stepJump:
			pc = s.operand
		case stepEnd:
			for ; at.piece < len(m.pieces); at.piece++ {
				if m.pieces[at.piece].Value != "" {
					return false
				}
			}
			return true
		}
	}
}

// mayStart is false when the first byte shows that the step cannot match here.
func (m *matcher) mayStart(pc int, at position) bool {
	s := &m.steps[pc]
	if s.op != stepLiteral {
		return true
	}
	if at.piece == len(m.pieces) {
		return false
	}
	value := m.pieces[at.piece].Value
	return value == "" || value[at.offset] == s.text[0]
}

// skip returns the position after text, if the message goes on with it.
func (m *matcher) skip(at position, text string) (position, bool) {
	for ; at.piece < len(m.pieces); at = (position{piece: at.piece + 1}) {
		rest := m.pieces[at.piece].Value[at.offset:]
		if len(text) < len(rest) {
			return position{at.piece, at.offset + len(text)}, rest[:len(text)] == text
		}
		if text[:len(rest)] != rest {
			break
		}
		if text = text[len(rest):]; text == "" {
			return position{piece: at.piece + 1}, true
		}
	}
	return at, false
}

// takePiece tries one whole piece as a value, if the next is the wording at pc, and matches the rest.
func (m *matcher) takePiece(pc int, at position, param int) bool {
	next := &m.steps[pc]
	if at.offset != 0 || at.piece+1 >= len(m.pieces) || next.op != stepLiteral || m.pieces[at.piece+1].Value != next.text {
		return false
	}
	piece, kept := &m.pieces[at.piece], len(m.parts)
	if accepts := m.params[param].Accepts; accepts != nil && !accepts(piece.Value) || piece.Key != remark.TextKey && m.param(piece.Key) >= 0 {
		return false
	}
	if m.keep {
		m.parts = append(m.parts, Part{param, piece.Value, piece.Location}, Part{Param: Wording, Text: next.text})
	}
	if m.run(pc+1, position{piece: at.piece + 2}) {
		return true
	}
	m.parts = m.parts[:kept]
	return false
}

// search finds the end of a value that has no piece of its own key, and matches the rest from pc.
// The value never splits a piece that has a key, nor takes one that belongs to another hole.
func (m *matcher) search(pc int, start position, param int) bool {
	for end := start; ; {
		if m.mayStart(pc, end) && m.take(pc, start, end, param) {
			return true
		}
		if end.piece == len(m.pieces) || m.tries < 0 {
			return false
		}
		piece := &m.pieces[end.piece]
		if m.params[param].Number && piece.Value != "" && !inNumber(piece.Value[end.offset]) {
			return false
		}
		if piece.Key != remark.TextKey {
			if owner := m.param(piece.Key); owner >= 0 && owner != param {
				return false
			}
		} else if next := m.nextEnd(pc, piece.Value, end.offset+1); next < len(piece.Value) {
			end.offset = next
			continue
		}
		end = position{piece: end.piece + 1}
	}
}

func inNumber(c byte) bool { return c-'0' < 10 || c|0x20-'a' < 26 || c == '-' || c == '+' || c == '.' }

// nextEnd returns the first offset in text, from a given one, at which the step at pc may start.
func (m *matcher) nextEnd(pc int, text string, from int) int {
	s := &m.steps[pc]
	for s.op == stepJump && s.operand > pc {
		s, pc = &m.steps[s.operand], s.operand
	}
	if from >= len(text) || s.op == stepEnd {
		return len(text)
	}
	if s.op != stepLiteral {
		return from
	}
	if i := strings.IndexByte(text[from:], s.text[0]); i >= 0 {
		return from + i
	}
	return len(text)
}

// take tries the text from start to end as a value, and matches the rest from pc.
func (m *matcher) take(pc int, start, end position, param int) bool {
	if accepts := m.params[param].Accepts; accepts != nil && !accepts(m.between(start, end).Text) {
		m.tries--
		return false
	}
	kept := len(m.parts)
	if m.keep {
		m.parts = append(m.parts, Part{})
	}
	if !m.run(pc, end) {
		m.parts = m.parts[:kept]
		return false
	}
	// Only now, since a long value is tried with very many ends.
	if m.keep {
		m.parts[kept] = m.between(start, end)
		m.parts[kept].Param = param
	}
	return true
}

// between returns the text from start to end, with the first location that it holds.
func (m *matcher) between(start, end position) Part {
	var (
		part   Part
		joined strings.Builder
	)
	for at := start; at.piece < end.piece || at.piece == end.piece && at.offset < end.offset; at = (position{piece: at.piece + 1}) {
		piece := &m.pieces[at.piece]
		text := piece.Value
		if at.piece == end.piece {
			text = text[:end.offset]
		}
		if at == start {
			part.Text = text[at.offset:]
		} else {
			joined.WriteString(text)
		}
		if part.Location.IsZero() {
			part.Location = piece.Location
		}
	}
	part.Text += joined.String()
	return part
}
