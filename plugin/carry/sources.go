//go:build llvm

package carry

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/whyopt/whyopt/internal/format/section"
	"github.com/whyopt/whyopt/remark"
)

func (u *Unit) describeModule() {
	u.module = section.Module{
		Source: strings.Clone(u.Session.Module.SourceFile()), Stage: remark.StageCompile,
		OptLevel: u.Session.OptLevel, Carried: true,
	}
	if u.Session.Linking {
		u.module.Stage = remark.StageLink
	}
	seen := map[string]bool{}
	for i, file := range u.Session.SourceFiles() {
		name, directory := file.File()
		if i == 0 {
			u.module.Directory = strings.Clone(directory)
		}
		// Only a compile from source has just read the files.
		if !u.Session.Linking && len(u.earlier.units) == 0 && !seen[name] {
			seen[name] = true
			u.hashSource(name, directory)
		}
	}
}

func (u *Unit) hashSource(name, directory string) {
	path := name
	if !filepath.IsAbs(path) {
		path = filepath.Join(directory, name)
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return
	}
	if content, err := os.ReadFile(path); err == nil {
		u.module.Files = append(u.module.Files, section.SourceFile{Path: strings.Clone(name), Hash: section.HashSource(content)})
	}
}
