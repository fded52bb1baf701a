// Package section writes and reads .debug_whyopt, which holds a binary's remarks and the code that
// each is about. docs/format.md describes the bytes.
package section

import (
	"encoding/binary"
	"errors"
	"fmt"
)

// Name is the name of the section in an object file.
const Name = ".debug_whyopt"

// Magic starts every chunk.
const Magic = "WHYO"

// Version is the version of all chunks but packed units, whose is the latest that this package reads.
const (
	Version       = 1
	packedVersion = 2
)

// HeaderSize is the size of a chunk's frame: magic, version, type and the length of the payload.
const HeaderSize = len(Magic) + 1 + 1 + 4

// A ChunkType says what a chunk holds. Readers skip the types that they do not know.
type ChunkType uint8

// The chunk types of this package. A reader skips any other.
const (
	ChunkUnit  ChunkType = 1 // a module and its records
	ChunkCode  ChunkType = 2 // the copies in one run of a function's code
	ChunkFates ChunkType = 3 // what became of records that may have no code
)

// ErrDamaged is wrapped by every error that bad bytes cause.
var ErrDamaged = errors.New("the " + Name + " section is damaged")

func damaged(offset int, format string, args ...any) error {
	return fmt.Errorf("%w at offset %#x: %s; rebuild the binary with whyopt build", ErrDamaged, offset, fmt.Sprintf(format, args...))
}

// AppendChunk frames a payload. Chunks may be concatenated in any order.
func AppendChunk(dst []byte, kind ChunkType, payload []byte) []byte {
	dst = append(append(dst, Magic...), Version, byte(kind))
	dst = binary.LittleEndian.AppendUint32(dst, uint32(len(payload)))
	return append(dst, payload...)
}

// A Chunk is one framed piece of a section.
type Chunk struct {
	Type    ChunkType
	Version uint8
	// Offset is that of the payload in the section.
	Offset  int
	Payload []byte
}

// split calls visit for each chunk. Linkers may pad between their inputs with zeros.
func split(data []byte, visit func(Chunk) error) error {
	for at := 0; at < len(data); {
		rest := data[at:]
		switch {
		case rest[0] == 0:
			at++
			continue
		case len(rest) < HeaderSize:
			return damaged(at, "it ends inside a chunk's header")
		case string(rest[:len(Magic)]) != Magic:
			return damaged(at, "no chunk starts here")
		}
		size := uint64(binary.LittleEndian.Uint32(rest[HeaderSize-4:]))
		if size > uint64(len(rest)-HeaderSize) {
			return damaged(at, "a chunk of %d bytes runs past the end", size)
		}
		chunk := Chunk{ChunkType(rest[5]), rest[4], at + HeaderSize, rest[HeaderSize:][:size]}
		if chunk.Type >= ChunkUnit && chunk.Type <= ChunkFates && chunk.Version != Version && (chunk.Type != ChunkUnit || chunk.Version != packedVersion) {
			return fmt.Errorf("the %s section has format version %d, and this whyopt reads up to version %d; use the whyopt that built the binary, or a later one",
				Name, chunk.Version, packedVersion)
		}
		if err := visit(chunk); err != nil {
			return err
		}
		at += HeaderSize + int(size)
	}
	return nil
}
