package input

import (
	"errors"
	"io"

	"github.com/whyopt/whyopt/internal/format/llvmir"
	"github.com/whyopt/whyopt/internal/format/section"
)

// irRecords returns the records of LLVM IR, in text or bitcode.
func irRecords(data *io.SectionReader) (records, error) {
	all, err := llvmir.Read(data)
	if errors.Is(err, llvmir.ErrAbsent) {
		return nil, errNotBuiltWithWhyopt
	}
	return all, err
}

// bareSectionRecords returns the records that the plugin wrote beside PTX or SPIR-V.
func bareSectionRecords(data *io.SectionReader) (records, error) {
	contents, err := io.ReadAll(data)
	if err != nil {
		return nil, err
	}
	found, err := section.Open(contents, section.Layout{})
	if err != nil {
		return nil, err
	}
	return found.All(), nil
}
