// Builtin writes all that is generated from the .td files. Run it as go generate ./catalog.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/whyopt/whyopt/internal/kinds/generate"
)

func main() {
	if err := write(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func write() error {
	if err := os.Chdir(".."); err != nil {
		return err
	}
	files, err := generate.Files(context.Background(), ".")
	if err != nil {
		return err
	}
	for _, pattern := range generate.Patterns() {
		old, globErr := filepath.Glob(pattern)
		err = errors.Join(err, globErr)
		for _, path := range old {
			if files[path] == nil {
				err = errors.Join(err, os.Remove(path))
			}
		}
	}
	for path, content := range files {
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, content, 0o666))
	}
	return err
}
