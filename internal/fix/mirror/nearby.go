package mirror

import (
	"os"
	"path/filepath"
	"regexp"
)

// The limits on what is copied for a command that is run in a linked tree.
const (
	nearbyEntries = 2000
	nearbyBytes   = 64 << 20
	namedBytes    = 1 << 30
)

// CopyNearby makes the files under dir the copy's own, nearest first, as far as is cheap.
func (t *Tree) CopyNearby(dir string) error {
	entriesLeft, bytesLeft := nearbyEntries, int64(nearbyBytes)
	for queue := []string{dir}; len(queue) > 0 && entriesLeft > 0; queue = queue[1:] {
		if err := t.Open(queue[0]); err != nil {
			return err
		}
		entries, _ := os.ReadDir(queue[0]) // what cannot be read stays a link
		for _, entry := range entries {
			path := filepath.Join(queue[0], entry.Name())
			info, err := os.Stat(path)
			switch entriesLeft--; {
			case err != nil || entriesLeft < 0 || entry.Name() == ".git" || Holds(path, t.Top) || queue[0] == "/" && isSystem(path):
			case entry.IsDir():
				queue = append(queue, path)
			case info.Mode().IsRegular() && info.Size() <= bytesLeft/2:
				bytesLeft -= info.Size()
				if err := t.Restore(path); err != nil && !os.IsPermission(err) {
					return err
				}
			}
		}
	}
	return nil
}

// pathInWord splits off the option before a path, as in -I/src or --out=/tmp/x.
var pathInWord = regexp.MustCompile(`(?s)^(-[IL]|-iquote|-isystem|-include|-MF|@|-?-?[\w-]+=|)(.*)$`)

// Adopt takes a word of a command that is to run in the copy of dir. If that names a file or a
// folder, or a file to be made, it becomes the copy's own. Adopt returns the word to use instead.
func (t *Tree) Adopt(word, dir string) (string, error) {
	parts := pathInWord.FindStringSubmatch(word)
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
	case err == nil && info.Mode().IsRegular() && info.Size() <= namedBytes:
		return word, t.Restore(path)
	}
	return word, t.Open(filepath.Dir(path))
}
