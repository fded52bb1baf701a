package terminal

import (
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/analysis/result"
)

// foldSuggestions joins those that say the same of different code, such as reading each of three
// fields into a local, since it takes them all to remove the cause.
func foldSuggestions(suggestions []result.Suggestion) []result.Suggestion {
	var folded []result.Suggestion
	subjects := map[string][]string{} // by the message without its subject
	blank := func(s result.Suggestion) (rest, subject string) {
		subject = "`" + s.Action.Argument + "`"
		return strings.Replace(s.Message, subject, "", 1), subject
	}
	for _, s := range suggestions {
		rest, subject := blank(s)
		if subjects[rest] == nil {
			folded = append(folded, s)
		}
		if !slices.Contains(subjects[rest], subject) {
			subjects[rest] = append(subjects[rest], subject)
		}
	}
	for i, s := range folded {
		rest, subject := blank(s)
		if all := subjects[rest]; len(all) > 1 {
			list := strings.Join(all[:len(all)-1], ", ") + " and " + all[len(all)-1]
			folded[i].Message = strings.ReplaceAll(s.Message, subject, "each of "+list)
			folded[i].Assumes = strings.ReplaceAll(s.Assumes, subject, "any of them")
		}
	}
	return folded
}
