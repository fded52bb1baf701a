package wrap

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/program/cache"
	"github.com/whyopt/whyopt/internal/toolchain/compiler"
	"github.com/whyopt/whyopt/internal/toolchain/focus"
	"github.com/whyopt/whyopt/internal/toolchain/process"
	"github.com/whyopt/whyopt/plugin/filter"
)

// pluginSettings stands for the choice of what is recorded, which no cache sees on the command line.
func pluginSettings(env []string) string {
	return cache.Key(os.Getenv(filter.Variable), cache.Stamp(os.Getenv(filter.FunctionsVariable)), string(focus.In(env)))
}

// A Ccache is ccache as a build has set it up. A variable overrides ccache's files, so each one
// that whyopt sets starts from the value that is in force.
type Ccache struct {
	Path string
	// Options are the KEY=VALUE words before the compiler, which override variables in turn.
	Options []string
	Setting process.Setting
}

func isCcacheOption(word string) bool {
	key, _, ok := strings.Cut(word, "=")
	return ok && key != "" && strings.Trim(key, "abcdefghijklmnopqrstuvwxyz_") == ""
}

func isCcache(program string) bool { return filepath.Base(program) == "ccache" }

// Take returns the value of a key, and leaves it to a variable from now on.
func (c *Ccache) Take(ctx context.Context, key string) string {
	var value string
	given := len(c.Options)
	c.Options = slices.DeleteFunc(slices.Clone(c.Options), func(option string) bool {
		rest, ok := strings.CutPrefix(option, key+"=")
		if ok {
			value = rest
		}
		return ok
	})
	if len(c.Options) < given {
		return value
	}
	ask := c.Setting.Command(ctx, []string{c.Path, "--get-config", key})
	ask.Stdin, ask.Stdout, ask.Stderr = nil, nil, nil
	answer, _ := ask.Output() // a bad configuration fails the compile too, with ccache's own words
	return strings.TrimSuffix(string(answer), "\n")
}

// Isolate returns the environment in which ccache serves no stale remarks. Its keys then cover the
// stamps, and also what the preprocessor drops: remarks hold columns and sources' hashes.
func (c *Ccache) Isolate(ctx context.Context, sources []string, stamps ...string) []string {
	stamps = append(slices.Clone(stamps), pluginSettings(c.Setting.Env))
	for _, source := range sources {
		if source != "-" {
			content, _ := os.ReadFile(compiler.Absolute(source, c.Setting.Dir)) // the compile reports it
			stamps = append(stamps, string(content))
		}
	}
	return []string{"CCACHE_NAMESPACE=" + c.Take(ctx, "namespace") + "whyopt-" + cache.Key(stamps...), "CCACHE_COMMENTS=1"}
}

// runInsideCcache has ccache call whyopt on a miss, so that what it stores already holds the
// remarks. It knows nothing of side files.
func (j *job) runInsideCcache(ctx context.Context, p plan) (int, error) {
	// A launcher would compile elsewhere, and the record files would stay there.
	prefix := slices.DeleteFunc(strings.Fields(j.ccache.Take(ctx, "prefix_command")), compiler.IsLauncher)
	// ccache takes each word of its prefix for a program, so ours is one word with no space.
	prefix = append(prefix, fmt.Sprintf("/proc/%d/exe", os.Getpid()))
	setting := j.With(j.ccache.Isolate(ctx, p.sources, cache.SelfStamp())...).With(
		"PATH="+compiler.PathWithoutShims(), FlagsVariable+"=", "CCACHE_PREFIX="+strings.Join(prefix, " "))
	return setting.Run(ctx, slices.Concat([]string{j.ccache.Path}, j.ccache.Options, []string{j.compiler.Path}, j.args))
}
