// Package pattern compiles regular expressions when they are first used. whyopt starts once for each
// compiler call of a build, which must not pay for the patterns of other commands.
package pattern

import (
	"regexp"
	"sync"
)

// Lazy is regexp.MustCompile for a package's variable.
func Lazy(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
