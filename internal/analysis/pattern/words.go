package pattern

import (
	"slices"
	"strings"
)

// Words are what a user typed to search for. All must be found, in any order and any case.
// Backquotes, which mark code in messages, count on neither side.
type Words []string

// NewWords splits a search at its spaces.
func NewWords(search string) Words { return strings.Fields(Fold(search)) }

// Fold returns a text in the form in which words are sought in it.
func Fold(text string) string { return strings.ToLower(strings.ReplaceAll(text, "`", "")) }

// In reports whether each word is in one of the texts.
func (w Words) In(texts ...string) bool {
	if len(w) == 0 {
		return true
	}
	folded := Fold(strings.Join(texts, "\n"))
	return !slices.ContainsFunc(w, func(word string) bool { return !strings.Contains(folded, word) })
}
