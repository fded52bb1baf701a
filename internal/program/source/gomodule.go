package source

import (
	"os"
	"path/filepath"
	"strings"
)

// InGoModule returns the place of an import path, or of a file below one, if it belongs to the
// module around dir.
func InGoModule(dir, importPath string) (string, bool) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", false
	}
	for ; ; dir = filepath.Dir(dir) {
		if module, ok := goModuleAt(dir); ok {
			rest, ok := strings.CutPrefix(importPath+"/", module+"/")
			return filepath.Join(dir, rest), ok
		}
		if dir == filepath.Dir(dir) {
			return "", false
		}
	}
}

func goModuleAt(dir string) (string, bool) {
	file := filepath.Join(dir, "go.mod")
	// The folder may come from an input, so this may be a pipe or a device.
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > MaxFileSize {
		return "", false
	}
	text, _ := os.ReadFile(file) // one that cannot be read names no module
	for line := range strings.Lines(string(text)) {
		if words := strings.Fields(line); len(words) >= 2 && words[0] == "module" {
			return strings.Trim(words[1], `"`), true
		}
	}
	return "", false
}
