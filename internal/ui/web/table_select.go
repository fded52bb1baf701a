package web

import (
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/analysis/pattern"
)

// A selector holds a table's entries against a filter. It looks at each word and chain only once.
type selector struct {
	*table
	filter               filter
	text, function, file []*term
	choices              map[[3]word]criteria
}

// A term is one word that the user typed, with where it was found so far.
type term struct {
	text string
	// mayBeLine is set if it can match a location although it does not match its file.
	mayBeLine       bool
	inWord, inChain []memo
}

type memo struct{ known, found bool }

func (t *table) newSelector(f filter) *selector {
	terms := func(words pattern.Words) (all []*term) {
		for _, text := range words {
			all = append(all, &term{text, strings.ContainsAny(text, ":0123456789"), make([]memo, len(t.words)), make([]memo, len(t.sites))})
		}
		return all
	}
	return &selector{t, f, terms(f.text), terms(f.function), terms(f.file), map[[3]word]criteria{}}
}

// failsOn returns the criteria that an entry's row does not meet.
func (s *selector) failsOn(e *entry) criteria {
	key := [3]word{e.outcome, e.kind, e.pass}
	fails, known := s.choices[key]
	if !known {
		fails = s.filter.failsOnChoices(s.words[e.outcome], s.tags(e.kind), s.words[e.pass:e.pass+1])
		s.choices[key] = fails
	}
	for _, t := range s.function {
		fails |= byFunction.unless(s.inWords(t, e.function, e.host))
	}
	for _, t := range s.file {
		fails |= byFile.unless(s.inWords(t, e.file))
	}
	for _, t := range s.text {
		fails |= byText.unless(s.inWords(t, e.message, e.kind, e.pass, e.function, e.host, e.file, s.within(e)) || s.inChain(t, e.inlinedAt) ||
			t.mayBeLine && e.line > 0 && strings.Contains(pattern.Fold(s.location(e).String()), t.text))
	}
	return fails
}

func (s *selector) inWords(t *term, words ...word) bool {
	return slices.ContainsFunc(words, func(w word) bool {
		if !t.inWord[w].known {
			t.inWord[w] = memo{true, strings.Contains(pattern.Fold(s.words[w]), t.text)}
		}
		return t.inWord[w].found
	})
}

func (s *selector) inChain(t *term, c chain) bool {
	if c != 0 && !t.inChain[c].known {
		site := s.sites[c]
		t.inChain[c] = memo{true, strings.Contains(pattern.Fold(s.siteLocation(site).String()), t.text) || s.inChain(t, site.outer)}
	}
	return t.inChain[c].found
}
