package input

import (
	"bytes"
	"debug/macho"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/whyopt/whyopt/internal/format"
	"github.com/whyopt/whyopt/internal/format/bitstream"
)

// openBitstream reads the file once for its table of strings, and returns a reader of its records.
func (r *Reader) openBitstream(c *content, options format.Options) (format.Reader, error) {
	path, first := r.file.Path, io.Reader(c)
	if r.file.stream != nil {
		spool, err := os.CreateTemp("", "whyopt-*.bitstream")
		if err != nil {
			return nil, err
		}
		defer os.Remove(spool.Name())
		defer spool.Close()
		path, first = spool.Name(), io.TeeReader(c, spool)
	}
	headers, err := bitstream.ReadHeaders(first)
	if len(headers) == 0 || isFatal(err) {
		return nil, err
	}
	if header := &headers[0]; header.Strings == nil && header.Records > 0 {
		if header.Strings = r.file.strings; header.Strings == nil {
			header.Strings = stringsBeside(r.file.Path)
		}
		if header.Strings == nil {
			err := errors.New("the bitstream has no table of strings. It was cut short, or comes from an LLVM before 22, " +
				"which puts the table in the Mach-O object: name that object, or compile with -fsave-optimization-record=yaml")
			if !r.file.inFolder {
				return nil, err
			}
			r.warn(format.Problem{Message: err.Error(), Lost: header.Records})
			return nil, nil
		}
	}
	r.Close()
	if c, err = r.openPath(path); err != nil {
		return nil, err
	}
	return bitstream.NewReader(c, headers, options), nil
}

// stringsBeside returns the table in the object that the compiler wrote beside a bitstream, or nil.
func stringsBeside(path string) []string {
	stem, _, _ := strings.Cut(filepath.Base(path), ".opt.")
	header, err := objectHeader(filepath.Join(filepath.Dir(path), stem+".o"))
	if err != nil {
		return nil
	}
	return header.Strings
}

// objectHeader returns what a Mach-O object says about its bitstream.
func objectHeader(path string) (bitstream.Header, error) {
	object, err := macho.Open(path)
	if err != nil {
		return bitstream.Header{}, err
	}
	defer object.Close()
	section := object.Section("__remarks")
	if section == nil {
		return bitstream.Header{}, errNotELF
	}
	data, err := section.Data()
	if err != nil {
		return bitstream.Header{}, err
	}
	headers, err := bitstream.ReadHeaders(bytes.NewReader(data))
	if err != nil {
		return bitstream.Header{}, fmt.Errorf("section __remarks: %w", err)
	}
	return headers[0], nil
}

// bitstreamOf returns the bitstream that a Mach-O object names.
func bitstreamOf(object string) (File, error) {
	header, err := objectHeader(object)
	if err != nil {
		return File{}, err
	}
	// A build folder may have moved.
	for _, path := range []string{filepath.Join(filepath.Dir(object), filepath.Base(header.External)), header.External} {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			return File{Path: path, Format: Bitstream, strings: header.Strings}, nil
		}
	}
	return File{}, fmt.Errorf("its remarks are in %q, which is missing: put that file beside the object", header.External)
}
