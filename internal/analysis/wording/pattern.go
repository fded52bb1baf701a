package wording

import (
	"path"
	"strings"

	"github.com/whyopt/whyopt/remark"
)

// Fits reports whether a name is the pattern, or matches its wildcards, which are path.Match's.
func Fits(pattern, name string) bool {
	if pattern == name {
		return true
	}
	matched, _ := path.Match(pattern, name) // a malformed pattern is a plain name
	return matched
}

// IsKind reports whether want fits a run of the name's parts that starts at its first or second.
func IsKind(want, name string) bool {
	_, local, _ := strings.Cut(name, "/")
	for _, name := range [...]string{name, local} {
		for end := len(name); end > 0; end = strings.LastIndexByte(name[:end], '/') {
			if Fits(want, name[:end]) {
				return true
			}
		}
	}
	return false
}

func slashed(file string) string { return strings.ReplaceAll(file, `\`, "/") }

// IsAt reports whether a location is at a wanted place, whose file may be the end of a path, and
// whose line or column may be 0 for any.
func IsAt(want, location remark.Location) bool {
	if location.IsZero() || want.Line != 0 && want.Line != location.Line || want.Column != 0 && want.Column != location.Column {
		return false
	}
	// The compiler may have been given a shorter path than the user gives, or a longer one.
	wanted, file := path.Clean("/"+slashed(want.File)), path.Clean("/"+slashed(location.File))
	return strings.HasSuffix(file, wanted) || !path.IsAbs(location.File) && strings.HasSuffix(wanted, file)
}
