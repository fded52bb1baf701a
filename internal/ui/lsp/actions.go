package lsp

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/analysis/wording"
)

// CodeAction offers the patches for the hotspots on some lines, those that were tried first.
func (s *server) CodeAction(ctx context.Context, params *protocol.CodeActionParams) ([]protocol.CommandOrCodeAction, error) {
	actions := []protocol.CommandOrCodeAction{}
	if only := params.Context.Only; len(only) > 0 && !slices.Contains(only, protocol.CodeActionKindQuickFix) {
		return actions, nil
	}
	s.mu.Lock()
	shown, tried, findings, documents := s.shown, s.tried, s.findingsIn(pathOf(params.TextDocument.URI), params.Range), maps.Clone(s.documents)
	texts := s.texts()
	s.mu.Unlock()
	if len(findings) == 0 {
		return actions, nil
	}
	jsonrpc2.Async(ctx) // planning an edit parses its file

	var proposals []proposal
	for _, f := range findings {
		proposals = append(proposals, tried.proposalsFor(&f.hotspot.Hotspot, documents)...)
	}
	for _, f := range findings {
		proposals = append(proposals, shown.patcher().propose(f.Finding, texts)...)
	}
	for i, p := range proposals {
		isRepeat := slices.ContainsFunc(proposals[:i], func(earlier proposal) bool { return maps.Equal(earlier.texts, p.texts) })
		if edit := s.editOf(p, documents); edit != nil && !isRepeat && p.Status != result.Refuted {
			actions = append(actions, &protocol.CodeAction{
				Title: titleOf(&p.Suggestion), Kind: new(protocol.CodeActionKindQuickFix), Edit: edit, IsPreferred: new(p.Status == result.Measured && p.Assumes == ""),
			})
		}
	}
	if s.AllowRun && len(s.Try) > 0 {
		title := "Measure the suggestions: whyopt try " + strings.Join(s.Try, " ")
		actions = append(actions, &protocol.CodeAction{Title: title, Kind: new(protocol.CodeActionKindQuickFix), Command: protocol.Command{Title: title, Command: tryCommand}})
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !maps.Equal(documents, s.documents) {
		return nil, jsonrpc2.NewError(jsonrpc2.Code(protocol.LSPErrorCodesContentModified), "the text has changed")
	}
	return actions, nil
}

// findingsIn returns the findings that are shown on some lines, or whose hotspot has code of them.
func (s *server) findingsIn(path string, lines protocol.Range) []shownFinding {
	m := s.mapOf(path)
	return slices.DeleteFunc(s.findings(), func(f shownFinding) bool {
		if m == nil {
			return true
		}
		for at := range f.hotspot.heat {
			if span, ok := m.span(at.number, 0); at.path == path && ok && touches(span, lines) {
				return false
			}
		}
		return f.place.URI != m.address || !touches(f.place.Range, lines)
	})
}

// texts returns the plain text of the open and the hot files that the user owns, by the compiler's
// names where those are known.
func (s *server) texts() map[string]string {
	texts, named := map[string]string{}, map[string]bool{}
	if s.shown == nil {
		return texts
	}
	for _, name := range slices.Sorted(maps.Keys(s.shown.real)) {
		if path := s.shown.real[name]; s.mapOf(path) != nil && s.workspace.holds(path) && !named[path] {
			texts[name], named[path] = s.mapOf(path).text, true
		}
	}
	for path, d := range s.documents {
		if !named[path] && s.workspace.holds(path) {
			texts[path] = d.text
		}
	}
	return texts
}

// editOf returns nil for a proposal that changes nothing, or a file outside the workspace, or
// that was made from another text than a file has, since it would undo the difference.
func (s *server) editOf(p proposal, documents map[string]*document) *protocol.WorkspaceEdit {
	changes := map[uri.URI][]protocol.TextEdit{}
	for path, text := range p.texts {
		if !s.workspace.holds(path) {
			return nil
		}
		d := documents[path]
		if d == nil {
			d = readDocument(path)
		}
		if base, known := p.bases[path]; known && base != d.text {
			return nil
		}
		if edits := d.editsTo(text); len(edits) > 0 {
			changes[d.address] = edits
		}
	}
	if len(changes) == 0 {
		return nil
	}
	return &protocol.WorkspaceEdit{Changes: changes}
}

// titleOf says first how far a suggestion was tested, since an editor may cut the title short.
func titleOf(s *result.Suggestion) string {
	status := "Not measured"
	switch {
	case s.Status == result.Measured && s.Trial != nil:
		status = fmt.Sprintf("Measured %.2fx as fast", s.Trial.Speedup)
	case s.Status == result.Confirmed:
		status = "Changes the code, no gain measured"
	}
	title := status + ": " + s.Message
	if len(s.Flags) > 0 {
		title += " (needs " + strings.Join(s.Flags, " ") + ")"
	}
	if s.Assumes == "" {
		return wording.Printable(title + " (assumes nothing)")
	}
	return wording.Printable(title + assumption(s.Assumes))
}
