package cedit

import (
	"errors"
	"slices"

	"github.com/whyopt/whyopt/internal/program/clangast"
)

// structureJumps writes as an if and an else a loop's body of the form
//
//	if (c) goto other; first...; goto end; other: second...; end: ;
func structureJumps(t *task) (string, error) {
	loop, err := t.loopAt(t.offset)
	if err != nil {
		return "", err
	}
	errForm := errors.New("the loop's jumps do not just choose between two arms")
	body := partsOf(loop).body
	statements := statementsOf(body)
	other := slices.IndexFunc(statements, func(s *node) bool { return s.Is("LabelStmt") })
	if other < 3 || other == len(statements)-1 || body.Find("DeclStmt", "CaseStmt", "DefaultStmt") != nil || t.hasPragmas(body) {
		return "", errForm
	}
	test, skip, end := statements[0], statements[other-1], statements[len(statements)-1]
	if !test.Is("IfStmt") || test.Has(clangast.HasElse|clangast.HasInit) || !soleStatement(test.Last()).Is("GotoStmt") || soleStatement(test.Last()).Symbol != statements[other].Symbol ||
		!skip.Is("GotoStmt") || !end.Is("LabelStmt") || skip.Symbol != end.Symbol || !end.Last().Is("NullStmt") {
		return "", errForm
	}
	mentions := 0
	for n := range t.function.All() {
		if n.Is("GotoStmt", "LabelStmt", "AddrLabelExpr") && (body.Holds(n) || n.Symbol == end.Symbol || n.Symbol == statements[other].Symbol) {
			mentions++
		}
	}
	if mentions != 4 {
		return "", errForm
	}
	arm := func(header string, statements ...*node) string {
		var texts []string
		for _, statement := range statements {
			texts = append(texts, indented(t.textOf(t.statementSpan(statement)), t.source.step(t.offset)))
		}
		return t.block(test, header, texts...)
	}
	taken := arm("if ("+t.quote(test.Inner[0])+")", append([]*node{statements[other].Last()}, statements[other+1:len(statements)-1]...)...)
	t.change(t.source.between(t.span(test).Start, t.statementSpan(end).End), taken+arm(" else", statements[1:other-1]...))
	return "write the loop's jumps as an `if` and an `else`", nil
}
