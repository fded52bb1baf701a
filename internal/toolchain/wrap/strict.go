package wrap

import (
	"errors"
	"fmt"
	"os"

	"github.com/whyopt/whyopt/internal/program/buildflags/survey"
)

// StrictVariable is set in the environment of a build whose calls are to have StrictFlags.
const StrictVariable = "WHYOPT_STRICT_FLAGS"

// refuse fails a finished link, as a linker would, if its modules have incompatible flags. It reads
// the output, which alone shows what was taken from archives and caches.
func (j *job) refuse(output string) (status int) {
	conflicts, err := survey.Conflicts(output)
	if err != nil && !errors.Is(err, survey.ErrNoFlags) {
		j.Observer.Notice(fmt.Sprintf("the flags in %s were not checked: %v", output, err))
	}
	if len(conflicts) == 0 {
		return 0
	}
	os.Remove(output)
	for _, conflict := range conflicts {
		if j.Stderr != nil {
			fmt.Fprintf(j.Stderr, "whyopt: error: incompatible flags: %s\n", conflict)
		}
	}
	return 1
}
