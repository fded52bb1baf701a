package catalog

import (
	"strings"
	"sync"

	"github.com/whyopt/whyopt/internal/kinds/template"
	"github.com/whyopt/whyopt/remark"
)

// A Match is a record as its kind sees it. It shares the record's strings, but not its slices.
type Match struct {
	// Kind is nil for a record that is undeclared.
	Kind *Kind
	// Values are the arguments in the order of the message; a repeated clause gives a key several.
	// They are all strings in an undeclared record.
	Values []Value

	// wording is the template's text, with an empty string in the place of each value.
	wording []string
}

// KindOf returns the kind of a record, or nil if it is undeclared. It does not allocate.
func (c *Catalog) KindOf(r *remark.Record) *Kind {
	if e := c.find(r); e != nil {
		return e.Kind
	}
	return nil
}

func (c *Catalog) find(r *remark.Record) *entry {
	if e := firstMatch(c.byRemarkName[r.Name], r); e != nil || r.Name == "" {
		return e
	}
	if strings.Contains(r.Name, "/") {
		return c.named(r.Name)
	}
	return firstMatch(c.byRemarkName[""], r)
}

func firstMatch(entries []*entry, r *remark.Record) *entry {
	for _, e := range entries {
		if e.Outcome == r.Outcome && e.Producer == r.Producer && e.madeBy(r.Pass) && e.pattern.Matches(pieces(r)) {
			return e
		}
	}
	return nil
}

// pieces returns the record's message, wording included.
func pieces(r *remark.Record) []remark.Arg {
	if r.Template == "" {
		return r.Args
	}
	return Expand(r.Template, r.Args...)
}

// Match returns the kind of a record and its typed values.
func (c *Catalog) Match(r *remark.Record) Match {
	e := c.find(r)
	if e == nil {
		return matchByKey(nil, r)
	}
	buffer := partBuffers.Get().(*[]template.Part)
	defer partBuffers.Put(buffer)
	parts, fits := e.pattern.Split(*buffer, pieces(r))
	if *buffer = parts; !fits {
		return matchByKey(e.Kind, r)
	}
	holes := 0
	for i := range parts {
		if parts[i].Param != template.Wording {
			holes++
		}
	}
	m := Match{Kind: e.Kind, Values: make([]Value, 0, holes), wording: make([]string, len(parts))}
	for i := range parts {
		if part := &parts[i]; part.Param == template.Wording {
			m.wording[i] = part.Text
		} else {
			arg := &e.Args[part.Param]
			m.Values = append(m.Values, Value{arg.Key, arg.Type, part.Text, part.Location})
		}
	}
	return m
}

var partBuffers = sync.Pool{New: func() any { return new([]template.Part) }}

// matchByKey serves a record that fits no template: one that is undeclared, or that names its kind
// but was worded by another release.
func matchByKey(kind *Kind, r *remark.Record) Match {
	m := Match{Kind: kind}
	if message := r.Message(); message != "" {
		m.wording = []string{message}
	}
	for _, arg := range r.Args {
		if arg.Key != remark.TextKey {
			m.Values = append(m.Values, Value{arg.Key, typeOf(kind, arg), arg.Value, arg.Location})
		}
	}
	return m
}

func typeOf(kind *Kind, value remark.Arg) Type {
	if kind != nil {
		for _, arg := range kind.Args {
			if accepts := arg.Type.acceptor(); arg.Key == value.Key && (accepts == nil || accepts(value.Value)) {
				return arg.Type
			}
		}
	}
	return "string"
}

// Value returns the first value with the key.
func (m Match) Value(key string) (Value, bool) {
	for _, value := range m.Values {
		if value.Key == key {
			return value, true
		}
	}
	return Value{}, false
}

// Message renders the kind's template, with the clauses that the record had: the compiler's message.
func (m Match) Message() string {
	var message strings.Builder
	values := m.Values
	for _, text := range m.wording {
		if text == "" && len(values) > 0 {
			text, values = values[0].Text, values[1:]
		}
		message.WriteString(text)
	}
	return message.String()
}

// MapValues returns the match with the text of each value replaced, as for demangling the values of
// ClassFunction before rendering.
func (m Match) MapValues(text func(Value) string) Match {
	mapped := Match{Kind: m.Kind, Values: make([]Value, len(m.Values)), wording: m.wording}
	for i, value := range m.Values {
		mapped.Values[i] = value
		mapped.Values[i].Text = text(value)
	}
	return mapped
}

// Render fills any template, such as a note's, with the values, as Expand does.
func (m Match) Render(source string) string {
	values := make([]remark.Arg, len(m.Values))
	for i, value := range m.Values {
		values[i] = remark.Arg{Key: value.Key, Value: value.Text}
	}
	return (&remark.Record{Args: Expand(source, values...)}).Message()
}

// Headline returns the line for a report: the kind's headline, or else the message.
func (m Match) Headline() string {
	if m.Kind == nil || m.Kind.Headline == "" {
		return strings.TrimSpace(m.Message())
	}
	return m.Render(m.Kind.Headline)
}

// A PlacedNote is a note of a kind, rendered for one record.
type PlacedNote struct {
	Message string
	// Location is zero if the compiler gave the note's argument none.
	Location remark.Location
}

// Notes renders the kind's notes whose arguments the record has.
func (m Match) Notes() []PlacedNote {
	if m.Kind == nil {
		return nil
	}
	var notes []PlacedNote
	for _, note := range m.Kind.Notes {
		if value, ok := m.Value(note.Key); ok {
			notes = append(notes, PlacedNote{m.Render(note.Message), value.Location})
		}
	}
	return notes
}

// Remedies renders the kind's remedies that hold for the record, best first.
func (m Match) Remedies() []Remedy {
	if m.Kind == nil {
		return nil
	}
	var remedies []Remedy
	for _, remedy := range m.Kind.Remedies {
		if remedy.IfKey != "" {
			if value, ok := m.Value(remedy.IfKey); !ok || !strings.Contains(value.Text, remedy.IfContains) {
				continue
			}
		}
		rendered := Remedy{Message: m.Render(remedy.Message), Assumes: m.Render(remedy.Assumes), Action: m.Render(remedy.Action)}
		rendered.Languages, rendered.Compilers, rendered.Premises = remedy.Languages, remedy.Compilers, remedy.Premises
		for _, flag := range remedy.Flags {
			rendered.Flags = append(rendered.Flags, m.Render(flag))
		}
		remedies = append(remedies, rendered)
	}
	return remedies
}
