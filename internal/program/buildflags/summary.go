package buildflags

import (
	"bytes"
	"encoding/binary"

	"github.com/whyopt/whyopt/internal/format/section"
)

const summaryMark = "whyopt flags: "

// Summary returns a module as a unit with no records, marked for SummaryIn.
func Summary(module section.Module) string {
	chunk, _ := new(section.Builder).Finish(module)
	return summaryMark + string(chunk)
}

// SummaryIn returns the unit of the Summary in a file, or nil. Bitcode holds the strings of its
// metadata as they are, so this needs no LLVM.
func SummaryIn(file []byte) []byte {
	at := bytes.Index(file, []byte(summaryMark+section.Magic))
	if at < 0 || len(file)-at < len(summaryMark)+section.HeaderSize {
		return nil
	}
	chunk := file[at+len(summaryMark):]
	chunk = chunk[:min(len(chunk), section.HeaderSize+int(binary.LittleEndian.Uint32(chunk[section.HeaderSize-4:])))]
	if _, err := section.Open(chunk, section.Layout{}); err != nil {
		return nil
	}
	return chunk
}
