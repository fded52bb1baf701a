package reduce

import (
	"fmt"
	"io"
	"strings"

	"github.com/whyopt/whyopt/internal/analysis/wording"
)

// WriteText names the culprit, and says how to see it fail.
func (b *Bisection) WriteText(w io.Writer) error {
	c := b.Culprit
	lines := []string{
		fmt.Sprintf("%s on %s is the first pass execution after which the test fails", c.Pass, c.On),
		fmt.Sprintf("it is number %d in %s; %d builds searched %d executions", c.Number, c.Source, b.Builds, b.Executions),
		"good: " + strings.Join(b.Good, " "),
		"bad:  " + strings.Join(b.Bad, " "),
	}
	var text strings.Builder
	for _, line := range append(lines, strings.Split(b.Failure, "\n")...) {
		text.WriteString(wording.Printable(line) + "\n")
	}
	_, err := io.WriteString(w, text.String())
	return err
}
