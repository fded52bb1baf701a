package section

import (
	"crypto/sha256"
	"encoding/binary"
	"hash/crc32"
	"strings"

	"github.com/whyopt/whyopt/remark"
)

// A Module describes one unit of records: a translation unit at one stage of the build.
type Module struct {
	// Unit is the Unit of its records' ids, and Records their number. Writers ignore both.
	Unit    uint64
	Records int
	// Source is the main file, as the compiler spelt it. Relative paths start at Directory.
	Source, Directory string
	Stage             remark.Stage
	// OptLevel is "0", "1", "2", "3", "s" or "z", or empty if unknown.
	OptLevel string
	// Carried is set if the plugin tied the records to code. Each then has at least one copy.
	// Otherwise they come from a side file and have none.
	Carried bool
	Files   []SourceFile
	// Properties are further facts about the module. Readers ignore keys that they do not know.
	Properties []remark.Field
}

// OnlyFunctionsProperty is set on a module that was recorded for a profile. It lists, by PlainSymbol
// and one a line, the functions that have their remarks.
const OnlyFunctionsProperty = "only-functions"

// PlainSymbol returns what a C or C++ function has in common with its clones and parts: f for f.cold.
func PlainSymbol(symbol string) string {
	symbol, _, _ = strings.Cut(strings.TrimPrefix(symbol, "\x01"), ".")
	return symbol
}

// A SourceFile is a file as it was when it was compiled.
type SourceFile struct {
	// Path is spelt as in locations.
	Path string
	Hash uint64
}

// HashSource returns the hash that SourceFile holds for a file with this content.
func HashSource(content []byte) uint64 {
	sum := sha256.Sum256(content)
	return binary.LittleEndian.Uint64(sum[:])
}

func (m *Module) appendTo(dst []byte) []byte {
	for _, s := range []string{m.Source, m.Directory, string(m.Stage), m.OptLevel} {
		dst = appendBytes(dst, s)
	}
	flags := 0
	if m.Carried {
		flags = 1
	}
	dst = appendUint(appendUint(dst, flags), len(m.Files))
	for _, file := range m.Files {
		dst = binary.LittleEndian.AppendUint64(appendBytes(dst, file.Path), file.Hash)
	}
	dst = appendUint(dst, len(m.Properties))
	for _, field := range m.Properties {
		dst = appendBytes(appendBytes(dst, field.Key), field.Value)
	}
	return dst
}

func (m *Module) decode(c *cursor) {
	m.Source, m.Directory, m.Stage, m.OptLevel = c.string(), c.string(), remark.Stage(c.string()), c.string()
	m.Carried = c.uint64()&1 != 0
	for range c.count() {
		m.Files = append(m.Files, SourceFile{c.string(), c.fixed(8)})
	}
	for range c.count() {
		m.Properties = append(m.Properties, remark.Field{Key: c.string(), Value: c.string()})
	}
}

// A keyClass says what a search key names. A unit lists the hashes of its keys, so that a query
// opens only the units that can answer it.
type keyClass uint32

const (
	keyFunction keyClass = 1 << iota
	keyCallee
	keyFile
)

const calleeArg = "Callee"

func hashKey(class keyClass, name string) uint32 {
	return crc32.ChecksumIEEE([]byte(name)) + uint32(class)
}

func baseName(path string) string { return path[strings.LastIndexAny(path, `/\`)+1:] }
