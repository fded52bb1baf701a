package source

import (
	"os"
	"path/filepath"
	"slices"
)

// SafeRoots returns the folders whose files may be shown when an input asks for them: the projects
// that the working directory and the inputs are in, the places of installed libraries, the new
// places of the mappings, and the extra ones. An input alone can then not get any other file into
// a page or a reply.
func SafeRoots(inputs []string, mappings []Mapping, extra []string) ([]string, error) {
	working, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	absolute := func(name string) string {
		if filepath.IsAbs(name) {
			return filepath.Clean(name)
		}
		return filepath.Join(working, name)
	}
	roots := []string{"/usr/include", "/usr/local/include", "/usr/lib", "/usr/local/go/src"}
	// These hold all manner of files, so that lying in one makes no project of it.
	common := []string{"/", filepath.Clean(os.TempDir())}
	if home, err := os.UserHomeDir(); err == nil {
		common = append(common, filepath.Clean(home))
		for _, dir := range []string{".cargo/registry/src", ".rustup/toolchains", "go/pkg/mod"} {
			roots = append(roots, filepath.Join(home, dir))
		}
	}
	if working != "/" {
		roots = append(roots, projectOf(working, common))
	}
	for _, input := range inputs {
		dir := absolute(input)
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			dir = filepath.Dir(dir)
		}
		if !slices.Contains(common, dir) {
			roots = append(roots, projectOf(dir, common))
		}
	}
	for _, mapping := range mappings {
		roots = append(roots, absolute(mapping.New))
	}
	for _, dir := range extra {
		roots = append(roots, absolute(dir))
	}
	return roots, nil
}

// projectOf returns the git checkout that a folder is in, or else the folder.
func projectOf(folder string, stops []string) string {
	for dir := folder; !slices.Contains(stops, dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
	}
	return folder
}
