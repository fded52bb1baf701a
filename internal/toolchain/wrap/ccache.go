package wrap

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/toolchain/cache"
	"github.com/whyopt/whyopt/internal/toolchain/compiler"
)

// attachVariable chooses what the plugin keeps, which no cache sees on the command line.
const attachVariable = "WHYOPT_ATTACH"

// CcacheSettings returns the environment in which ccache serves no stale remarks. Its keys then
// cover the stamps, and also what the preprocessor drops: remarks hold columns and sources' hashes.
func CcacheSettings(sources []string, stamps ...string) []string {
	files := slices.DeleteFunc(append([]string{os.Getenv("CCACHE_EXTRAFILES")}, sources...), func(file string) bool {
		return file == "" || file == "-" || slices.Contains(sources, file) && strings.Contains(file, ":")
	})
	settings := []string{
		"CCACHE_NAMESPACE=" + os.Getenv("CCACHE_NAMESPACE") + "whyopt-" + cache.Key(append(stamps, os.Getenv(attachVariable))...),
		"CCACHE_COMMENTS=1",
	}
	if len(files) > 0 {
		settings = append(settings, "CCACHE_EXTRAFILES="+strings.Join(files, ":"))
	}
	return settings
}

// runInsideCcache has ccache call whyopt on a miss, so that what it stores already holds the
// remarks. It knows nothing of side files.
func (j *job) runInsideCcache(ctx context.Context, p plan) (int, error) {
	setting := j.With(CcacheSettings(p.sources, cache.SelfStamp())...).With(
		"PATH="+compiler.PathWithoutShims(), FlagsVariable+"=",
		// ccache takes each word of its prefix for a program, so this is one word with no space.
		fmt.Sprintf("CCACHE_PREFIX=/proc/%d/exe", os.Getpid()),
	)
	return setting.Run(ctx, slices.Concat([]string{j.launchers[0], j.compiler.Path}, j.args))
}
