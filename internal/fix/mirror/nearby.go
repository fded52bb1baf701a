package mirror

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/whyopt/whyopt/internal/format/pattern"
	"github.com/whyopt/whyopt/internal/toolchain/compiler"
)

// The limits on what is copied for a command that is run in a linked tree.
const (
	nearbyEntries = 2000
	nearbyBytes   = 64 << 20
	namedBytes    = 1 << 30
)

// CopyNearby makes the files under dir the copy's own, nearest first, as far as is cheap, and then
// those under the folder above.
func (t *Tree) CopyNearby(dir string) error { return t.copyAround(dir, true) }

// copyAround is CopyNearby, which unless far is set takes only the files of dir itself.
func (t *Tree) copyAround(dir string, far bool) error {
	entriesLeft, bytesLeft := nearbyEntries, int64(nearbyBytes)
	starts := []string{dir}
	if parent := filepath.Dir(dir); far && parent != "/" && parent != Resolve(os.TempDir()) {
		starts = append(starts, parent)
	}
	for _, start := range starts {
		for queue := []string{start}; len(queue) > 0 && entriesLeft > 0; queue = queue[1:] {
			if err := t.Open(queue[0]); err != nil {
				return err
			}
			entries, _ := os.ReadDir(queue[0]) // what cannot be read stays a link
			for _, entry := range entries {
				path := filepath.Join(queue[0], entry.Name())
				info, err := os.Stat(path)
				isHidden := entry.Name() == ".git" || start != dir && entry.Name()[0] == '.'
				switch entriesLeft--; {
				case err != nil || entriesLeft < 0 || isHidden || path == dir || Holds(path, t.Top) || queue[0] == "/" && isSystem(path):
				case entry.IsDir() && far:
					queue = append(queue, path)
				case info.Mode().IsRegular() && info.Size() <= bytesLeft/2:
					bytesLeft -= info.Size()
					if err := t.Restore(path); err != nil && !os.IsPermission(err) {
						return err
					}
				}
			}
		}
	}
	return nil
}

// pathInWord splits off the option before a path, as in -I/src or --out=/tmp/x.
var pathInWord = pattern.Lazy(`(?s)^(-[IL]|-iquote|-isystem|-include|-MF|@|-?-?[\w-]+=|)(.*)$`)

// partsOf splits a word that hands several to a tool, as -Wl,-Map=app.map does.
func partsOf(word string) []string {
	if strings.HasPrefix(word, "-W") {
		return strings.Split(word, ",")
	}
	return []string{word}
}

// pathsIn returns the paths that a word of a command in dir, or a shell's line, may name.
func pathsIn(word, dir string) (paths []string) {
	for _, part := range append(partsOf(word), strings.Fields(word)...) {
		paths = append(paths, compiler.Absolute(pathInWord().FindStringSubmatch(part)[2], dir))
	}
	return paths
}

// Adopt takes a word of a command that is to run in the copy of dir. If that names a file or a
// folder, or a file to be made, it becomes the copy's own. Adopt returns the word to use instead.
func (t *Tree) Adopt(word, dir string) (_ string, err error) {
	parts := partsOf(word)
	for i := range parts {
		if parts[i], err = t.adoptPart(parts[i], dir); err != nil {
			return "", err
		}
	}
	return strings.Join(parts, ","), nil
}

func (t *Tree) adoptPart(word, dir string) (string, error) {
	parts := pathInWord().FindStringSubmatch(word)
	option, name := parts[1], parts[2]
	path := filepath.Join(dir, name)
	if filepath.IsAbs(name) {
		path, word = filepath.Clean(name), option+t.Top+name
	}
	info, err := os.Stat(path)
	if parent, parentErr := os.Stat(filepath.Dir(path)); parentErr != nil || !parent.IsDir() || isSystem(path) && !Holds(dir, path) ||
		err != nil && filepath.Dir(path) == "/" {
		return option + name, nil
	}
	switch {
	case err == nil && info.IsDir():
		return word, t.Open(path)
	case err == nil && info.Mode().IsRegular() && info.Size() <= namedBytes && !t.owns(path):
		return word, t.Restore(path)
	}
	return word, t.Open(filepath.Dir(path))
}

// owns reports whether a file of the copy is no link to the original.
func (t *Tree) owns(path string) bool {
	info, err := os.Lstat(t.Path(path))
	return t.opened[filepath.Dir(path)] && err == nil && info.Mode().IsRegular()
}
