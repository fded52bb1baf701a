package rewrite

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/whyopt/whyopt/internal/program/csource"
	"github.com/whyopt/whyopt/internal/program/language"
)

// A loop is a for, while or do statement in its function.
type loop struct {
	*function
	extent, header, block run
	statements            []run
	// inBlock is set if a declaration may stand just before the loop.
	inBlock bool
	cxx     bool
	all     []*access
}

func (d *Draft) loop(site Site) (*loop, error) {
	f, token, err := d.at(site)
	if err != nil {
		return nil, err
	}
	return f.loop(token, site.CXX)
}

func (f *file) loop(token int, cxx bool) (*loop, error) {
	found, err := f.Loop(f.pos(token))
	if err != nil {
		return nil, err
	}
	l := &loop{extent: f.runOf(found.Span), header: f.runOf(found.Header), block: f.runOf(found.Body), cxx: cxx}
	if l.function, err = f.function(token); err != nil {
		return nil, err
	}
	for _, statement := range found.Statements {
		l.statements = append(l.statements, f.runOf(statement))
	}
	l.inBlock = found.InBlock && f.is(l.extent.first-1, ";", "{", "}")
	l.all = f.accesses(l.extent, cxx)
	return l, nil
}

var pragmaLines = regexp.MustCompile(`(?:\n[ \t]*#[ \t]*pragma(?:.*\\\r?\n)*.*)+\n[ \t]*$`)

// pragmas returns the lines of pragmas that lead to the loop, and the offset where they start.
func (l *loop) pragmas() (text string, start int) {
	start = l.tokens[l.extent.first].Start
	text = strings.TrimPrefix(pragmaLines.FindString(l.text[l.tokens[l.extent.first-1].End:start]), "\n")
	return text, start - len(text)
}

// surround returns the edits that put statements before and after the loop.
func (l *loop) surround(before, after []string) (edits []udiff.Edit) {
	pragmas, start := l.pragmas()
	indent := l.indent(l.extent.first)
	var head, tail, closing string
	if owner := l.extent.first - 1; !l.inBlock && l.startsLine(l.extent.first) && l.endsHeader(owner) {
		edits, closing = append(edits, insert(l.tokens[owner].End, " {")), "\n"+l.indent(l.tokens[owner].Partner)+"}"
	} else if !l.inBlock {
		before, after = slices.Concat([]string{"{"}, before), slices.Concat(after, []string{"}"})
	}
	for _, statement := range before {
		switch {
		case pragmas != "":
			head += indent + statement + "\n"
		case l.startsLine(l.extent.first):
			head += statement + "\n" + indent
		default:
			head += statement + " "
		}
	}
	for _, statement := range after {
		tail += "\n" + indent + statement
	}
	end, ok := l.lineEnd(l.extent.last)
	if !ok {
		end = l.tokens[l.extent.last].End
	}
	return append(edits, insert(start, head), insert(end, tail+closing))
}

// endsHeader reports whether a token closes the header of an if or a loop, and no conditional
// compilation follows it.
func (f *file) endsHeader(i int) bool {
	return f.is(i, ")") && f.is(f.tokens[i].Partner-1, "if", "for", "while") &&
		!slices.ContainsFunc(f.directives(run{i, i + 1}), func(name string) bool { return name != "pragma" })
}

// declares reports whether a name, where it is used, means a variable of the loop's own.
func (l *loop) declares(a *access) bool {
	d, ok := l.local(a.root(), a.start())
	return ok && l.extent.holds(d.name)
}

var errHasPragma = errors.New("the loop has a pragma for that already")

// pragmaBefore returns the edit that puts a pragma on a line of its own before a token.
func (f *file) pragmaBefore(token int, pragma string) udiff.Edit {
	start := f.tokens[token].Start
	if f.startsLine(token) {
		return insert(f.lineStart(start), "#pragma "+pragma+"\n")
	}
	return udiff.Edit{Start: len(strings.TrimRight(f.text[:start], " \t")), End: start, New: "\n#pragma " + pragma + "\n" + f.indent(token)}
}

// LoopPragma puts a pragma, given without its keyword, before the loop at a site.
func (d *Draft) LoopPragma(site Site, pragma string) error {
	l, err := d.loop(site)
	if err != nil {
		return err
	}
	option, _, _ := strings.Cut(pragma, "(")
	if pragmas, _ := l.pragmas(); strings.Contains(pragmas, option) || strings.Contains(pragmas, "omp ") {
		return errHasPragma
	}
	return d.edit(l.file, l.pragmaBefore(l.extent.first, pragma))
}

// BodyPragma puts a pragma at the start of the body of the loop at a site.
func (d *Draft) BodyPragma(site Site, pragma string) error {
	l, err := d.loop(site)
	if err != nil {
		return err
	}
	if strings.Contains(l.text[l.tokens[l.block.first].Start:l.tokens[l.block.last].End], pragma) {
		return errHasPragma
	}
	if l.is(l.block.first, "{") {
		return d.edit(l.file, l.pragmaBefore(l.block.first+1, pragma))
	}
	return d.edit(l.file, append(l.braces(), l.pragmaBefore(l.block.first, pragma))...)
}

// BlockPragma puts a pragma over the statement at a site: at the start of the body of the loop at
// another, if that holds it, and else at the start of its own block. It does nothing if it is there.
func (d *Draft) BlockPragma(loop, statement Site, pragma string) error {
	f, token, err := d.at(statement)
	if err != nil {
		return err
	}
	if l, err := d.loop(loop); err == nil && l.file == f && l.extent.holds(token) {
		if err := d.BodyPragma(loop, pragma); !errors.Is(err, errHasPragma) {
			return err
		}
		return nil
	}
	open := f.tokens[token].Parent
	for open >= 0 && (!f.is(open, "{") || !f.has(run{open, f.tokens[open].Partner}, ";")) {
		open = f.tokens[open].Parent
	}
	if _, err := f.Statement(f.pos(token)); err != nil || open < 0 {
		return errors.New("the statement is in no block")
	}
	if strings.Contains(f.text[f.tokens[open].End:f.tokens[open+1].Start], pragma) {
		return nil
	}
	return d.edit(f, f.pragmaBefore(open+1, pragma))
}

// braces returns the edits that make a block of the loop's body, if it is none.
func (l *loop) braces() []udiff.Edit {
	if l.is(l.block.first, "{") {
		return nil
	}
	return []udiff.Edit{insert(l.tokens[l.block.first-1].End, " {"), insert(l.tokens[l.block.last].End, "\n"+l.indent(l.extent.first)+"}")}
}

// Restrict qualifies pointer parameters of the function around a loop: those named, or with none
// named, all that the loop uses.
func (d *Draft) Restrict(site Site, names []string) (Summary, error) {
	l, err := d.loop(site)
	if errors.Is(err, csource.ErrMacro) { // the function stands for a loop whose extent is not known
		l = &loop{}
		if l.function, err = d.function(site); err == nil {
			l.all = l.accesses(l.body, site.CXX)
		}
	}
	if err != nil {
		return Summary{}, err
	}
	keyword := "__restrict "
	if language.OfFile(l.path) == language.C && !site.CXX {
		keyword = "restrict "
	}
	var edits []udiff.Edit
	var done []string
	for _, p := range l.parameters {
		name := l.token(p.name).Text
		if p.name < 0 || p.says("restrict", "__restrict", "__restrict__") || !slices.Contains(names, name) && (len(names) > 0 || !l.reaches(name)) {
			continue
		}
		switch {
		case p.dimensions > 0 && (site.CXX || l.is(p.name+2, "restrict", "__restrict")), p.dimensions == 0 && p.pointers == 0 && !p.reference:
			continue
		case p.dimensions > 0 && l.is(p.name+2, "]"):
			edits = append(edits, insert(l.tokens[p.name+1].End, strings.TrimSpace(keyword)))
		case p.dimensions > 0:
			edits = append(edits, insert(l.tokens[p.name+1].End, keyword))
		default:
			edits = append(edits, insert(l.tokens[p.name].Start, keyword))
		}
		done = append(done, name)
	}
	if len(done) == 0 {
		return Summary{}, errors.New("the loop uses no pointer parameter that could be restrict")
	}
	return Summary{
		"declare " + quoted(done) + " restrict in `" + l.title() + "`",
		"what the function changes or reads through " + quoted(done) + ", it changes through no other pointer",
	}, d.edit(l.file, edits...)
}

// reaches reports whether the loop uses a variable, or a local whose first value is taken from it.
func (l *loop) reaches(name string) bool {
	return slices.ContainsFunc(l.all, func(a *access) bool {
		d, ok := l.local(a.root(), a.start())
		if !ok || !l.body.holds(d.name) {
			return a.root() == name
		}
		value := run{d.name, l.find(run{d.name, l.body.last}, ";")}
		return (d.pointers > 0 || d.reference || d.says("auto", "__auto_type")) && len(l.uses(value, name)) > 0
	})
}
