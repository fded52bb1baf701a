package lsp

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/fix/remedy"
	"github.com/whyopt/whyopt/internal/fix/rewrite"
	"github.com/whyopt/whyopt/internal/toolchain/reuse"
)

// A proposal is a suggestion with the plain text that it gives each file, by real path.
type proposal struct {
	result.Suggestion
	texts map[string]string
	// bases holds the plain texts that those were made from. A tried one has none, as trials.apply checks them.
	bases map[string]string
}

// A patcher plans the edits of a snapshot's suggestions on the text as it now is, so that they are
// checked against the user's own edits too. It is safe for concurrent use.
type patcher struct {
	mu      sync.Mutex
	planner *remedy.Planner
	changes map[*result.Finding][]*remedy.Change
	// guessed names, for a finding, the source whose flags are not known.
	guessed map[*result.Finding]string
	// planned holds the proposals for the texts that were last asked about.
	texts   map[string]string
	planned map[*result.Finding][]proposal
}

// newPatcher reads the sources that the edits need. The function that it returns does the slower rest,
// once: it takes what they need of the binaries, and then lets go of those.
func (s *snapshot) newPatcher(ctx context.Context, w workspace) func() *patcher {
	p := &patcher{changes: map[*result.Finding][]*remedy.Change{}, guessed: map[*result.Finding]string{}}
	read := databases{}
	built := remedy.Compiled{Stored: func(name string) string { return name }}
	for _, h := range s.hotspots {
		unit, guessed, ok := s.unitOf(w, h, read)
		if ok && !slices.ContainsFunc(built.Units, func(known reuse.Unit) bool { return known.Source == unit.Source }) {
			built.Units = append(built.Units, unit)
		}
		for i := range h.Findings {
			if guessed {
				p.guessed[&h.Findings[i]] = filepath.Base(unit.Source)
			}
		}
	}
	p.planner = remedy.NewPlanner(ctx, s.session, built)
	// The planner keeps what it has read, so it is to read the files before the user saves one.
	draft, _, _ := p.planner.Apply(nil, "")
	for name := range s.real {
		draft.Text(name) // one that may not be changed is declined when an edit needs it
	}
	return sync.OnceValue(func() *patcher {
		defer s.session.Close()
		p.addChanges(s.hotspots)
		return p
	})
}

func (p *patcher) addChanges(hotspots []*hotspot) {
	for _, h := range hotspots {
		spot := p.planner.Spot(&h.Hotspot)
		for i := range h.Findings {
			f := &h.Findings[i]
			for j := range f.Suggestions {
				if change, err := spot.Change(f, &f.Suggestions[j]); err == nil && change.Edit != nil && len(change.Flags) == 0 {
					p.changes[f] = append(p.changes[f], change)
				}
			}
		}
	}
}

// propose returns the patches for a finding. texts are the plain ones of the files that may differ
// from what was built, by the compiler's names for them.
func (p *patcher) propose(f *result.Finding, texts map[string]string) []proposal {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.planned == nil || !maps.Equal(texts, p.texts) {
		p.texts, p.planned = texts, map[*result.Finding][]proposal{}
	}
	if known, ok := p.planned[f]; ok {
		return known
	}
	var proposals []proposal
	built, _, _ := p.planner.Apply(nil, "")
	for _, change := range p.changes[f] {
		var before map[string]string
		typed := &remedy.Change{Edit: func(draft *rewrite.Draft) (rewrite.Summary, error) {
			err := draft.Apply(userEdits(draft, texts))
			before = draft.Files()
			return rewrite.Summary{}, err
		}}
		draft, suggestion, err := p.planner.Apply([]*remedy.Change{typed, change}, "")
		if err != nil {
			continue
		}
		if source := p.guessed[f]; source != "" {
			suggestion.Assumes = joinAssumptions(suggestion.Assumes, fmt.Sprintf("no -D or -I changes what %s means, as it is in no compile_commands.json", source))
		}
		made := proposal{suggestion, map[string]string{}, map[string]string{}}
		for name, text := range draft.Files() {
			base, typedIn := before[name]
			if !typedIn {
				base, _ = built.Text(name) // the draft has read it
			}
			if path := realPath(name); text != base {
				made.texts[path], made.bases[path] = plain(text), plain(base)
			}
		}
		proposals = append(proposals, made)
	}
	p.planned[f] = proposals
	return proposals
}

func joinAssumptions(first, second string) string {
	if first == "" {
		return second
	}
	return first + "; " + second
}

// userEdits returns what makes the texts of a draft's files.
func userEdits(draft *rewrite.Draft, texts map[string]string) (edits []rewrite.Edit) {
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		if built, err := draft.Text(name); err == nil {
			for _, e := range changesTo(built, texts[name]) {
				edits = append(edits, rewrite.Edit{Span: rewrite.Span{File: name, Start: e.Start, End: e.End}, Text: e.New})
			}
		}
	}
	return edits
}
