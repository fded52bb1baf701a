package compiler

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ShimFolder is the name of the folders whose programs are whyopt under compilers' names.
const ShimFolder = "whyopt-shims"

// IsShim reports whether the program at path is whyopt under another name.
func IsShim(path string) bool {
	if filepath.Base(filepath.Dir(path)) == ShimFolder {
		return true
	}
	self, _ := os.Stat("/proc/self/exe")
	info, _ := os.Stat(path)
	return os.SameFile(self, info)
}

// Find returns the absolute path of the program that a shell in dir would run by that name, were
// there no shims.
func Find(name, dir string) (string, error) {
	return find(name, dir, func(string) bool { return false })
}

// FindBehind returns the compiler that runs in the end when a launcher is installed under its name,
// as in /usr/lib/ccache.
func FindBehind(name, dir string) (string, error) {
	return find(filepath.Base(name), dir, func(path string) bool { return Masquerader(path) != "" })
}

// Masquerader returns the launcher that the compiler at path is a link to, or "".
func Masquerader(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil && IsLauncher(resolved) {
		return resolved
	}
	return ""
}

func find(name, dir string, skip func(path string) bool) (string, error) {
	if strings.Contains(name, "/") {
		path := Absolute(name, dir)
		if !IsShim(path) {
			if !isProgram(path) {
				return "", fmt.Errorf("%s: no such program", name)
			}
			return path, nil
		}
		name = filepath.Base(name)
	}
	for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
		if path := Absolute(filepath.Join(folder, name), dir); isProgram(path) && !IsShim(path) && !skip(path) {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s is not installed, or not on PATH", name)
}

// Absolute returns the path that a process in dir means. An empty dir is the current folder.
func Absolute(path, dir string) string {
	if filepath.IsAbs(path) {
		return path
	}
	// Joining would cancel a leading .. against a folder that may be a link.
	base, _ := filepath.Abs(dir)
	return base + "/" + strings.TrimPrefix(path, "./")
}

func isProgram(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir() && info.Mode()&0o111 != 0
}

// OnPath returns the sorted names of the compilers and launchers on PATH.
func OnPath() []string {
	var found []string
	for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			name := entry.Name()
			if path := filepath.Join(folder, name); (IsCompiler(name) || IsLauncher(name)) && isProgram(path) && !IsShim(path) {
				found = append(found, name)
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// PathWithoutShims returns PATH as it would be without whyopt.
func PathWithoutShims() string {
	folders := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(folder string) bool { return filepath.Base(folder) == ShimFolder })
	return strings.Join(folders, string(filepath.ListSeparator))
}

// FindReal is Find in the current folder, past a launcher that is installed under the name.
func FindReal(name string) (string, error) {
	path, err := Find(name, "")
	if err == nil && Masquerader(path) != "" {
		return FindBehind(path, "")
	}
	return path, err
}
