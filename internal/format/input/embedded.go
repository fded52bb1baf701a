package input

import (
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"

	"github.com/whyopt/whyopt/internal/format"
	"github.com/whyopt/whyopt/internal/format/llvmir"
	"github.com/whyopt/whyopt/internal/format/section"
	"github.com/whyopt/whyopt/internal/format/section/elfsection"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/object"
	"github.com/whyopt/whyopt/remark"
)

// ErrNoRemarks is the error for code that carries no remarks and comes without side files.
var ErrNoRemarks = errors.New("it holds no remarks")

// embedded is the format.Reader of the records that a file of code carries.
type embedded struct {
	next   func() (*remark.Record, error, bool)
	record *remark.Record
	err    error
}

func (e *embedded) Scan() (ok bool) {
	e.record, e.err, ok = e.next()
	return ok && e.err == nil
}

func (e *embedded) Record() *remark.Record { return e.record }
func (e *embedded) Err() error             { return e.err }

type records = iter.Seq2[*remark.Record, error]

func (r *Reader) openEmbedded() (format.Reader, error) {
	source, err := os.Open(r.file.Path)
	if err != nil {
		return nil, err
	}
	r.release = func() { source.Close() }
	info, err := source.Stat()
	if err != nil {
		return nil, err
	}
	var all records
	switch whole := io.NewSectionReader(source, 0, info.Size()); r.file.Format {
	case Binary:
		all, err = r.binaryRecords(whole)
	case Archive:
		all = r.archiveRecords(whole)
	case IR:
		all, err = irRecords(whole)
	default:
		all, err = moduleRecords(whole)
	}
	if errors.Is(err, ErrNoRemarks) && r.hasSideFiles {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	next, stop := iter.Pull2(all)
	r.release = func() { stop(); source.Close() }
	return &embedded{next: next}, nil
}

var errNotBuiltWithWhyopt = fmt.Errorf("%w: build it with whyopt build, or name the compiler's remark files after it", ErrNoRemarks)

// moduleRecords returns the records of an object or a module, alone or in an archive.
func moduleRecords(data *io.SectionReader) (records, error) {
	var magic [4]byte
	n, _ := data.ReadAt(magic[:], 0) // a shorter file is of no kind that has records
	switch string(magic[:n]) {
	case elf.ELFMAG:
		return elfRecords(data)
	case wasmMagic:
		return wasmRecords(data)
	case section.Magic:
		return bareSectionRecords(data)
	}
	if llvmir.IsBitcode(magic[:n]) {
		return irRecords(data)
	}
	return nil, errNotBuiltWithWhyopt
}

func elfRecords(data *io.SectionReader) (records, error) {
	file, err := object.Read(data)
	if err != nil {
		return nil, err
	}
	found, err := elfsection.Open(file)
	if errors.Is(err, elfsection.ErrAbsent) {
		if file.Section(".symtab") == nil {
			return nil, fmt.Errorf("%w, and is stripped: name its debug file with --debug-file, or build it with whyopt build and do not strip it", ErrNoRemarks)
		}
		return nil, errNotBuiltWithWhyopt
	}
	if err != nil {
		return nil, err
	}
	return found.All(), nil
}

// binaryRecords returns the records of a linked binary, or else of its separate debug file.
func (r *Reader) binaryRecords(data *io.SectionReader) (records, error) {
	all, absent := moduleRecords(data)
	if !errors.Is(absent, ErrNoRemarks) {
		return all, absent
	}
	binary, err := code.Open(r.file.Path, code.Options{DebugFile: r.options.DebugFile, AllowStripped: true})
	if err != nil {
		if r.options.DebugFile != "" || errors.Is(err, code.ErrMismatch) {
			return nil, err
		}
		return nil, absent
	}
	defer binary.Close()
	if binary.DebugFile() == "" {
		return nil, absent
	}
	debug, err := object.Open(binary.DebugFile())
	if err != nil {
		return nil, err
	}
	defer debug.Close()
	found, err := elfsection.Open(debug.File)
	if errors.Is(err, elfsection.ErrAbsent) {
		return nil, errNotBuiltWithWhyopt
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", binary.DebugFile(), err)
	}
	return found.All(), nil
}
