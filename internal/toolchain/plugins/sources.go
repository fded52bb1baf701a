package plugins

import (
	"fmt"
	"go/build"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/program/cache"
)

const (
	module = "github.com/whyopt/whyopt"
	// goMod requires nothing, so the plugin builds offline.
	goMod = "module " + module + "\n\ngo 1.26.0\n"
)

// A sourceSet holds the contents of the files that a build reads, by their paths in the module.
type sourceSet map[string][]byte

// neededSources returns the files of the package plugin and of all that it imports from the module.
func neededSources(tree fs.FS) (sourceSet, error) {
	context := build.Context{
		GOOS: "linux", GOARCH: runtime.GOARCH, Compiler: "gc", CgoEnabled: true,
		BuildTags: []string{buildTag}, ReleaseTags: build.Default.ReleaseTags,
		IsDir:    func(dir string) bool { info, err := fs.Stat(tree, dir); return err == nil && info.IsDir() },
		OpenFile: func(name string) (io.ReadCloser, error) { return tree.Open(name) },
		ReadDir:  func(dir string) ([]fs.FileInfo, error) { return listWithoutTests(tree, dir) },
	}
	set := sourceSet{"go.mod": []byte(goMod)}
	queue := []string{"plugin"}
	for i := 0; i < len(queue); i++ {
		pkg, err := context.ImportDir(queue[i], 0)
		if err != nil {
			return nil, fmt.Errorf("the embedded sources lack %s: %s", queue[i], strings.Join(strings.Fields(err.Error()), " "))
		}
		if err := set.addPackage(tree, pkg); err != nil {
			return nil, err
		}
		for _, imported := range pkg.Imports {
			if dir, ours := strings.CutPrefix(imported, module+"/"); ours && !slices.Contains(queue, dir) {
				queue = append(queue, dir)
			}
		}
	}
	return set, nil
}

func listWithoutTests(tree fs.FS, dir string) ([]fs.FileInfo, error) {
	entries, err := fs.ReadDir(tree, dir)
	var infos []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && !strings.HasSuffix(entry.Name(), "_test.go") {
			infos = append(infos, info)
		}
	}
	return infos, err
}

// addPackage adds a package's code, the files that it embeds, and the headers in its folders.
func (set sourceSet) addPackage(tree fs.FS, pkg *build.Package) error {
	code := slices.Concat(pkg.GoFiles, pkg.CgoFiles, pkg.CFiles, pkg.CXXFiles, pkg.SFiles)
	return fs.WalkDir(tree, pkg.Dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		local := strings.TrimPrefix(name, pkg.Dir+"/")
		header := slices.Contains([]string{".h", ".hpp", ".inc", ".def"}, path.Ext(name)) && !strings.Contains(name, "/testdata/")
		if header || slices.Contains(code, local) || embeds(pkg, local) {
			set[name], err = fs.ReadFile(tree, name)
		}
		return err
	})
}

func embeds(pkg *build.Package, local string) bool {
	for ; local != "."; local = path.Dir(local) {
		for _, pattern := range pkg.EmbedPatterns {
			if matched, _ := path.Match(strings.TrimPrefix(pattern, "all:"), local); matched {
				return true
			}
		}
	}
	return false
}

func (set sourceSet) hash() string {
	parts := []string{runtime.GOARCH, cxxFlags, linkFlags}
	for _, name := range slices.Sorted(maps.Keys(set)) {
		parts = append(parts, name, string(set[name]))
	}
	return cache.Key(parts...)
}

// extract makes dir hold the files and nothing else.
func (set sourceSet) extract(dir string) error {
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	for name, content := range set {
		file := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(file, content, 0o666); err != nil {
			return err
		}
	}
	return nil
}
