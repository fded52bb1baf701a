// Package export writes records and reports to files that other tools read.
package export

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// CheckNotInput refuses an output that is one of the inputs under any name. The input "-" is
// standard input.
func CheckNotInput(output string, inputs []string) error {
	target, err := os.Stat(output)
	if err != nil || !target.Mode().IsRegular() {
		return nil
	}
	for _, path := range inputs {
		info, err := os.Stat(path)
		if path == "-" {
			info, err = os.Stdin.Stat()
		}
		if err == nil && os.SameFile(info, target) {
			return fmt.Errorf("%s is one of the inputs and is left as it is: name another output", output)
		}
	}
	return nil
}

// WriteFile makes a file of what write writes. The file appears whole or not at all, and an older
// one stays as it is until then. A device or a pipe is written to directly.
func WriteFile(path string, write func(io.Writer) error) error {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	old, err := os.Stat(path)
	exists := err == nil
	temporary, flags := filepath.Join(filepath.Dir(path), ".whyopt-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL
	if exists && !old.Mode().IsRegular() {
		temporary, flags = path, os.O_WRONLY
	}
	file, err := os.OpenFile(temporary, flags, 0o666)
	if cause, failed := errors.AsType[*fs.PathError](err); failed {
		return fmt.Errorf("cannot write %s: %w", path, cause.Err)
	}
	if temporary == path {
		return cmp.Or(write(file), file.Close())
	}
	if exists {
		err = file.Chmod(old.Mode().Perm())
	}
	if err = cmp.Or(err, write(file), file.Close()); err == nil {
		err = os.Rename(temporary, path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(temporary))
	}
	return nil
}

// Compressed makes write compress its bytes, if the name ends in .gz or .zst.
func Compressed(name string, write func(io.Writer) error) func(io.Writer) error {
	return func(out io.Writer) (err error) {
		var packer io.WriteCloser
		switch filepath.Ext(name) {
		case ".gz":
			packer = gzip.NewWriter(out)
		case ".zst":
			if packer, err = zstd.NewWriter(out); err != nil {
				return err
			}
		default:
			return write(out)
		}
		return cmp.Or(write(packer), packer.Close())
	}
}
