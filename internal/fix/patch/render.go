package patch

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// Diff returns the patch from the files on disk to these, for git apply in base. That is dir if it
// holds them all.
func (f Files) Diff(dir string) (diff, base string) {
	paths := slices.Sorted(maps.Keys(f))
	if len(paths) == 0 {
		return "", ""
	}
	for base = dir; slices.ContainsFunc(paths, func(path string) bool { return !strings.HasPrefix(path, strings.TrimSuffix(base, "/")+"/") }); {
		base = filepath.Dir(base)
	}
	for _, path := range paths {
		name, _ := filepath.Rel(base, path)
		from, to := label("a/"+name), label("b/"+name)
		original, err := os.ReadFile(path)
		if err != nil {
			from = "/dev/null"
		}
		if f[path] == nil {
			to = "/dev/null"
		}
		// Edits of whole lines, which are in bounds, leave no cause for an error.
		text, _ := udiff.ToUnified(from, to, string(original), udiff.Lines(string(original), string(f[path])), udiff.DefaultContextLines)
		diff += text
	}
	return diff, base
}

// label spells a path as git does in a diff's header.
func label(path string) string {
	switch {
	case strings.ContainsAny(path, "\"\\\t\n"):
		return strconv.Quote(path)
	case strings.Contains(path, " "):
		return fmt.Sprint(path, "\t")
	}
	return path
}
