package input

import (
	"encoding/binary"
	"errors"
	"io"

	"github.com/whyopt/whyopt/internal/format/section"
)

const wasmMagic = "\x00asm"

var errDamagedWasm = errors.New("the WebAssembly module is damaged or cut short: build it again")

// wasmRecords returns the records in the custom section of a WebAssembly object or linked module.
// Their addresses are offsets into its code section.
func wasmRecords(data *io.SectionReader) (records, error) {
	module, err := io.ReadAll(data)
	if err != nil {
		return nil, err
	}
	const headerSize, customSection = 8, 0
	var contents []byte
	r := wasmCursor{rest: module[min(headerSize, len(module)):], failed: len(module) < headerSize}
	for len(r.rest) > 0 && !r.failed {
		id, payload := r.number(), wasmCursor{rest: r.bytes()}
		if id == customSection && string(payload.bytes()) == section.Name {
			contents = append(contents, payload.rest...)
		}
	}
	if r.failed {
		return nil, errDamagedWasm
	}
	if contents == nil {
		return nil, errNotBuiltWithWhyopt
	}
	found, err := section.Open(contents, section.Layout{})
	if err != nil {
		return nil, err
	}
	return found.All(), nil
}

// A wasmCursor reads numbers and sized fields. After a failure it gives zeros.
type wasmCursor struct {
	rest   []byte
	failed bool
}

func (c *wasmCursor) number() uint64 {
	n, size := binary.Uvarint(c.rest)
	if size <= 0 {
		c.rest, c.failed = nil, true
		return 0
	}
	c.rest = c.rest[size:]
	return n
}

func (c *wasmCursor) bytes() []byte {
	size := c.number()
	if size > uint64(len(c.rest)) {
		c.rest, c.failed = nil, true
		return nil
	}
	field := c.rest[:size]
	c.rest = c.rest[size:]
	return field
}
