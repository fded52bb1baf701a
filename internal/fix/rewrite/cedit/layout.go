package cedit

import (
	"errors"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/fix/rewrite"
)

// attributed returns a statement with the attributes and pragmas that clang has put around it.
func attributed(statement *node) *node {
	for statement.Parent.Is("AttributedStmt") {
		statement = statement.Parent
	}
	return statement
}

// lead returns where the pragmas and attributes of a statement start, or else the statement itself.
func (t *task) lead(statement *node) int {
	start := int(attributed(statement).Begin.Offset)
	if attributed(statement).Begin.File == nil || start > int(statement.Begin.Offset) || t.source.text[start] == '#' {
		start = int(statement.Begin.Offset)
	}
	if pragmas := t.source.pragmasBefore(start); pragmas != "" {
		return start - len(pragmas)
	}
	return start
}

// hasPragmas reports whether a statement has any before it or in it.
func (t *task) hasPragmas(statement *node) bool {
	return attributed(statement) != statement || statement.Find("AttributedStmt") != nil || t.source.hasDirectives(max(t.lead(statement)-1, 0), int(statement.End.Offset))
}

func (t *task) isC89() bool {
	return !t.command.CXX && slices.ContainsFunc(t.command.Flags, func(flag string) bool {
		return flag == "-ansi" || flag == "-Wdeclaration-after-statement" || flag == "-Werror=declaration-after-statement" ||
			strings.HasPrefix(flag, "-std=") && (strings.HasSuffix(flag, "89") || strings.HasSuffix(flag, "90"))
	})
}

// hasStandard reports whether the unit is built with a -std that has one of some endings.
func (t *task) hasStandard(endings ...string) bool {
	return slices.ContainsFunc(t.command.Flags, func(flag string) bool {
		return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(flag, ending) })
	})
}

// A surrounding is what goes around a statement. Lines after the first of a text have the
// statement's indentation already.
type surrounding struct {
	// guard is the condition under which all of it runs, if there is one.
	guard         string
	before, after []string
	// declares is set if before has a declaration, and scoped if that must end with the statement.
	declares, scoped bool
}

// surround puts statements around another, with braces where they are needed.
func (t *task) surround(statement *node, around surrounding) {
	s, span, start := t.source, t.statementSpan(statement), t.lead(statement)
	parent, first := attributed(statement).Parent, s.tokenFrom(start)
	// No jump may pass a declaration.
	isJumpedOver := parent.Parent.Is("SwitchStmt") || t.function.Body().Find("LabelStmt") != nil
	needsBlock := !parent.Is("CompoundStmt") || around.guard == "" && (around.scoped || around.declares && (isJumpedOver || t.isC89()))
	if s.hasDirectives(s.token(first-1).End, start) && (needsBlock || !s.is(first-1, ";", "{", "}", ":") || strings.Contains(s.text[s.token(first-1).End:start], "pragma")) {
		t.fail(errors.New("conditional compilation stands before the statement"))
	}
	end, _ := s.lineEnd(span.End)
	indent, step := s.indent(span.Start), s.step(span.Start)
	var opening, closing []string
	if around.guard != "" {
		opening, closing = []string{"if (" + around.guard + ") {"}, []string{"}"}
	}
	ownLine := s.startsLine(span.Start) || s.startsLine(start)
	var tail string
	if needsBlock && ownLine && !parent.Is("CompoundStmt") && s.is(first-1, ")", "else", "do") && isPlain(parent) {
		t.insert(s.path, s.token(first-1).End, " {")
		tail = "\n" + s.indent(s.token(max(s.token(first-1).Partner, 0)).Start) + "}"
		if !s.is(first-1, ")") {
			tail = "\n" + s.indent(s.token(first-1).Start) + "}"
		}
	} else if needsBlock {
		opening, closing = append([]string{"{"}, opening...), append(closing, "}")
	}
	if !ownLine {
		t.insert(s.path, start, strings.Join(append(slices.Concat(opening, around.before), ""), " "))
		t.insert(s.path, span.End, strings.Join(slices.Concat([]string{""}, around.after, closing), " "))
		return
	}
	deeper := strings.Repeat(step, len(opening))
	var head, foot string
	for depth, line := range opening {
		head += indent + strings.Repeat(step, depth) + line + "\n"
	}
	for _, text := range around.before {
		head += indent + deeper + indented(text, deeper) + "\n"
	}
	for _, text := range around.after {
		foot += "\n" + indent + deeper + indented(text, deeper)
	}
	for depth, line := range closing {
		foot += "\n" + indent + strings.Repeat(step, len(closing)-1-depth) + line
	}
	t.insert(s.path, s.lineStart(start), head)
	t.shift(rewrite.Span{File: s.path, Start: s.lineStart(start), End: span.End}, deeper)
	t.insert(s.path, end, foot+tail)
}

// indented adds to the indentation of a text's lines after the first, but for directives and blank lines.
func indented(text, more string) string {
	lines := strings.Split(text, "\n")
	for i := 1; i < len(lines); i++ {
		if line := strings.TrimSpace(lines[i]); line != "" && line[0] != '#' && !strings.HasSuffix(strings.TrimSpace(lines[i-1]), `\`) {
			lines[i] = more + lines[i]
		}
	}
	return strings.Join(lines, "\n")
}

// shift indents the lines of a span that start with a token, also within text that has replaced some.
func (t *task) shift(span rewrite.Span, more string) {
	if more == "" {
		return
	}
	earlier := slices.Clone(t.plan.Edits)
	for i, e := range earlier {
		if e.File == span.File && e.Start > span.Start && e.End <= span.End {
			t.plan.Edits[i].Text = indented(e.Text, more)
		}
	}
	for _, token := range t.source.tokens[t.source.tokenFrom(span.Start):t.source.tokenFrom(span.End)] {
		at := t.source.lineStart(token.Start)
		if t.source.startsLine(token.Start) && !slices.ContainsFunc(earlier, func(e rewrite.Edit) bool { return e.File == span.File && e.Start < at && at < e.End }) {
			t.insert(span.File, at, more)
		}
	}
}

// prepend puts statements at the top of a loop's body.
func (t *task) prepend(loop *node, statements ...string) {
	body := partsOf(loop).body
	if len(statementsOf(body)) == 0 || t.isC89() {
		t.fail(errors.New("nothing can be declared at the top of the loop's body"))
		return
	}
	t.surround(statementsOf(body)[0], surrounding{before: statements})
}

// passages returns the text of some statements. If each has its lines to itself, it comes with the
// comments above it and after it, so that they move together.
func (t *task) passages(statements []*node) []rewrite.Span {
	var bare, commented []rewrite.Span
	for _, statement := range statements {
		span := t.statementSpan(statement)
		bare = append(bare, span)
		above, isFirst := t.source.lineEnd(t.source.token(t.source.tokenFrom(span.Start) - 1).End)
		if end, isLast := t.source.lineEnd(span.End); isFirst && isLast && above <= end {
			text := strings.TrimLeft(t.source.text[above:end], " \t\r\n")
			commented = append(commented, rewrite.Span{File: span.File, Start: end - len(text), End: end})
		}
	}
	if len(commented) == len(bare) {
		return commented
	}
	return bare
}

// header returns a loop's keyword and parentheses.
func (t *task) header(loop *node) rewrite.Span {
	first := t.source.tokenFrom(int(loop.Begin.Offset))
	if !t.source.is(first+1, "(") || t.source.token(first+1).Partner < 0 {
		t.fail(errMacro)
		return rewrite.Span{File: t.source.path}
	}
	return rewrite.Span{File: t.source.path, Start: int(loop.Begin.Offset), End: t.source.token(t.source.token(first + 1).Partner).End}
}

// block returns a header and statements as a loop or an if that stands where another statement does.
// The statements' later lines are indented for that block.
func (t *task) block(at *node, header string, statements ...string) string {
	indent := t.source.indent(int(at.Begin.Offset))
	inner := "\n" + indent + t.source.step(int(at.Begin.Offset))
	if body := at.Last(); body.Is("CompoundStmt") && t.source.startsLine(int(body.Begin.Offset)) {
		header += "\n" + indent + "{"
	} else {
		header += " {"
	}
	var text string
	for _, statement := range statements {
		if strings.HasPrefix(statement, "#") {
			text += "\n" + statement
		} else {
			text += inner + statement
		}
	}
	return header + text + "\n" + indent + "}"
}
