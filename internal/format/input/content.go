package input

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/whyopt/whyopt/internal/format/archive"
	"github.com/whyopt/whyopt/internal/format/llvmir"
	"github.com/whyopt/whyopt/internal/format/pattern"
	"github.com/whyopt/whyopt/internal/format/section"
)

// A Format is what a file holds, as its content tells.
type Format string

// The formats. Those from YAML on are side files.
const (
	Binary    Format = "linked binary" // an executable, a shared library or a separate debug file
	Object    Format = "object file"
	Archive   Format = "archive"
	Wasm      Format = "WebAssembly module"
	IR        Format = "LLVM IR"
	Bare      Format = "whyopt section" // of a target that has none
	YAML      Format = "LLVM YAML"
	Bitstream Format = "LLVM bitstream"
	GCC       Format = "GCC optimization record"
	GoLog     Format = "Go optimizer log"
	JSONL     Format = "whyopt JSON lines"
	Empty     Format = "empty file"
)

// IsSideFile reports whether the format holds remarks and no code.
func (f Format) IsSideFile() bool {
	return f != Binary && f != Object && f != Archive && f != Wasm && f != IR && f != Bare
}

const (
	// headBytes is how much of a file decides its format.
	headBytes = 64 << 10
	// A compressed file may grow to freeBytes, and beyond that to maxExpansion times its size.
	// Real remarks grow 15 to 100 times.
	freeBytes    = 256 << 20
	maxExpansion = 500
)

// errTooLarge refuses a compressed file.
var errTooLarge = fmt.Errorf("it grows to more than %d times its size, which is the limit; if it is sound, decompress it first", maxExpansion)

// A content is the bytes of a file, decompressed, and in UTF-8 if they are text.
type content struct {
	*bufio.Reader
	head       []byte // valid until the first Read
	compressed bool
	// headErr is the failure, if any, that cut the head short. Reading meets it again.
	headErr error
	release func()
}

func openContent(source io.Reader) (*content, error) {
	packed := &countingReader{source: source}
	buffered := bufio.NewReader(packed)
	magic, _ := buffered.Peek(6)
	c := &content{release: func() {}, compressed: true}
	var plain io.Reader
	switch {
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		unzipped, err := gzip.NewReader(buffered)
		if err != nil {
			return nil, fmt.Errorf("damaged gzip header: %w", err)
		}
		plain = unzipped
	case bytes.HasPrefix(magic, []byte("\x28\xb5\x2f\xfd")), bytes.HasPrefix(magic, []byte("\x50\x2a\x4d\x18")):
		decoder, err := zstd.NewReader(buffered, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20))
		if err != nil {
			return nil, err
		}
		plain, c.release = decoder, decoder.Close
	case bytes.HasPrefix(magic, []byte("BZh")):
		plain = bzip2.NewReader(buffered)
	default:
		plain, c.compressed = buffered, false
	}
	if c.compressed {
		plain = &boundedReader{source: plain, packed: packed}
	}
	c.Reader = bufio.NewReaderSize(plain, headBytes)
	// The decoder's small buffers would cost all other files a fifth of their speed.
	if first, _ := c.Peek(1); len(first) > 0 && first[0] >= utf8.RuneSelf {
		c.Reader = bufio.NewReaderSize(transform.NewReader(c.Reader, unicode.BOMOverride(transform.Nop)), headBytes)
	}
	if c.head, c.headErr = c.Peek(headBytes); c.headErr == io.EOF {
		c.headErr = nil
	}
	return c, nil
}

type countingReader struct {
	source io.Reader
	count  int64
}

func (r *countingReader) Read(p []byte) (int, error) {
	n, err := r.source.Read(p)
	r.count += int64(n)
	return n, err
}

type boundedReader struct {
	source io.Reader
	packed *countingReader
	count  int64
}

func (r *boundedReader) Read(p []byte) (int, error) {
	if r.count > max(freeBytes, maxExpansion*r.packed.count) {
		return 0, errTooLarge
	}
	n, err := r.source.Read(p)
	r.count += int64(n)
	return n, err
}

var (
	yamlStart    = pattern.Lazy(`(?m)(^|--- +)![A-Za-z]\w*\s[^\x00]*?\bPass['"]?:`)
	yamlNumbered = pattern.Lazy(`\A.*\nPass: +0\nName: +1\n`)
	yamlBlank    = pattern.Lazy(`\A(\s*(#.*|---|\.\.\.))*\s*\z`)
	gccStart     = pattern.Lazy(`\A\s*\[\s*\{\s*"(format"\s*:\s*"\d+"\s*,\s*"generator|generator"\s*:\s*\{[^}]*\}\s*,\s*"format)"`)
	goStart      = pattern.Lazy(`\A\s*\{[^{]*"gc_version"\s*:`)
	jsonlStart   = pattern.Lazy(`"schema"\s*:\s*"whyopt\.record/`)
	irStart      = pattern.Lazy(`\A(\s*;.*\n)*\s*(; ModuleID|source_filename|target (triple|datalayout)|define |declare |[@%!$][\w.$"-]+ = )`)
)

// errUnknownFormat says that a file is none of the formats.
var errUnknownFormat = errors.New("not a binary, an object, an archive, LLVM IR or a remark file (LLVM YAML or bitstream, GCC or Go JSON, whyopt JSON lines); a profile goes after --profile")

var (
	errNotELF = errors.New("only ELF binaries are read: give the remark files that the compiler wrote with -fsave-optimization-record")
	errMachO  = errors.New("a Mach-O file")
)

func (c *content) format() (Format, error) {
	has := func(magic string) bool { return bytes.HasPrefix(c.head, []byte(magic)) }
	text := bytes.TrimSpace(c.head)
	switch {
	case has(elf.ELFMAG):
		// The type is 1, in either byte order.
		if len(c.head) > 17 && c.head[16]+c.head[17] == byte(elf.ET_REL) {
			return Object, nil
		}
		return Binary, nil
	case archive.Is(c.head):
		return Archive, nil
	case has(wasmMagic):
		return Wasm, nil
	case llvmir.IsBitcode(c.head):
		return IR, nil
	case has(section.Magic):
		return Bare, nil
	case has("RMRK"):
		return Bitstream, nil
	case has("\xfd7zXZ"), has("\x04\x22\x4d\x18"), has("PK\x03\x04"), len(c.head) > 262 && string(c.head[257:262]) == "ustar":
		return "", errors.New("xz, lz4, zip and tar are not read: unpack it first (gzip, zstd and bzip2 are read as they are)")
	case has("\xcf\xfa\xed\xfe"), has("\xce\xfa\xed\xfe"):
		return "", errMachO
	case has("MZ"):
		return "", errNotELF
	case has("REMARKS\x00"), has("--- !") && yamlNumbered().Match(c.head):
		return "", errors.New("the format yaml-strtab, which LLVM has dropped, is not read: compile with -fsave-optimization-record=yaml")
	case has("--- !Passed"), has("--- !Missed"), has("--- !Analysis"), has("--- !Failure"):
		return YAML, nil
	case gccStart().Match(text):
		return GCC, nil
	case goStart().Match(text):
		return GoLog, nil
	case irStart().Match(text), llvmir.IsMIR(text):
		return IR, nil
	case bytes.Contains(text, []byte("Pass")) && yamlStart().Match(text):
		return YAML, nil
	case bytes.Contains(text, []byte("whyopt.record/")) && jsonlStart().Match(text):
		return JSONL, nil
	case c.headErr != nil:
		return "", c.headErr
	case len(c.head) < headBytes && yamlBlank().Match(text):
		return Empty, nil
	}
	return "", errUnknownFormat
}
