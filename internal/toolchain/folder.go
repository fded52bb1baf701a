package toolchain

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/internal/program/source"
)

// nameCargoFolder makes Args name the project's folder: the one of --manifest-path, or this one.
func (r *Recipe) nameCargoFolder() error {
	const flag = "--manifest-path"
	at := slices.IndexFunc(r.Args, func(arg string) bool { return arg == flag || strings.HasPrefix(arg, flag+"=") })
	if at < 0 {
		if !slices.ContainsFunc(r.Args, isFolder) {
			r.Args = append(r.Args, ".")
		}
		return nil
	}
	manifest, joined := strings.CutPrefix(r.Args[at], flag+"=")
	end := at + 1
	if !joined {
		if end == len(r.Args) {
			return errors.New(flag + " needs the path of a Cargo.toml")
		}
		manifest, end = r.Args[end], end+1
	}
	if _, err := os.Stat(manifest); err != nil || filepath.Base(manifest) != "Cargo.toml" {
		return fmt.Errorf("%s: %s needs the path of a Cargo.toml that exists", manifest, flag)
	}
	r.Args = append(slices.Delete(r.Args, at, end), filepath.Dir(manifest))
	return nil
}

// nameGoFolder makes Args name files or a folder: that of an import path, or this one.
func (r *Recipe) nameGoFolder() error {
	if len(r.Args) == 0 || strings.HasPrefix(r.Args[len(r.Args)-1], "-") {
		r.Args = append(r.Args, ".")
	}
	if slices.ContainsFunc(r.Args, namesGoSources) {
		return nil
	}
	last := &r.Args[len(r.Args)-1]
	folder, ok := source.InGoModule(".", *last)
	if !ok || !isFolder(folder) {
		return fmt.Errorf("%s is no folder, and no package of the module here: name the main package's folder, or use whyopt build", *last)
	}
	here, err := os.Getwd()
	if err == nil {
		*last, err = filepath.Rel(here, folder)
	}
	return err
}

func namesGoSources(arg string) bool { return language.OfFile(arg) == language.Go || isFolder(arg) }
