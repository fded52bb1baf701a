package code

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"io"
	"os"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/sys/unix"
)

// An elfFile is an ELF file mapped into memory.
type elfFile struct {
	*elf.File
	path string
	data []byte
}

func openELF(path string) (*elfFile, error) {
	// Paths also come from debug information, and opening a FIFO would wait for ever.
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	notELF := fmt.Errorf("%s is %w: name a Linux executable or shared library", path, ErrNotELF)
	if !info.Mode().IsRegular() || info.Size() < int64(len(elf.ELFMAG)) {
		return nil, notELF
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	f := &elfFile{path: path}
	if f.data, err = unix.Mmap(int(file.Fd()), 0, int(info.Size()), unix.PROT_READ, unix.MAP_PRIVATE); err != nil {
		return nil, fmt.Errorf("mapping %s: %w", path, err)
	}
	if !bytes.HasPrefix(f.data, []byte(elf.ELFMAG)) {
		f.close()
		return nil, notELF
	}
	if f.File, err = elf.NewFile(bytes.NewReader(f.data)); err != nil {
		f.close()
		return nil, fmt.Errorf("%s is a %w (%w): build or copy it again", path, ErrDamaged, err)
	}
	return f, nil
}

func (f *elfFile) close() error {
	if f == nil || f.data == nil {
		return nil
	}
	data := f.data
	f.data = nil
	return unix.Munmap(data)
}

// slice returns as much of a part of the file as there is.
func (f *elfFile) slice(offset, size uint64) []byte {
	rest := f.data[min(offset, uint64(len(f.data))):]
	size = min(size, uint64(len(rest)))
	return rest[:size:size]
}

func (f *elfFile) raw(s *elf.Section) []byte { return f.slice(s.Offset, s.FileSize) }

func (f *elfFile) has(section string) bool {
	s := f.Section(section)
	return s != nil && s.Type != elf.SHT_NOBITS
}

// A section may expand this many times, and to this size. Deflate cannot exceed the ratio, and
// debug information stays below 20.
const (
	maxExpansion   = 1100
	maxSectionSize = 16 << 30
)

// contents returns a section's decompressed bytes, or nil if there is no such section.
func (f *elfFile) contents(name string) ([]byte, error) {
	if !f.has(name) {
		return nil, nil
	}
	s := f.Section(name)
	data, err := f.raw(s), error(nil)
	switch {
	case uint64(len(data)) < s.FileSize:
		err = io.ErrUnexpectedEOF
	case s.Flags&elf.SHF_COMPRESSED != 0:
		data, err = decompress(data, s.Size)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is a %w (section %s: %w): build or copy it again", f.path, ErrDamaged, name, err)
	}
	return data, nil
}

func decompress(section []byte, size uint64) ([]byte, error) {
	headerSize := binary.Size(elf.Chdr64{})
	if len(section) < headerSize {
		return nil, io.ErrUnexpectedEOF
	}
	if size > min(maxSectionSize, maxExpansion*uint64(len(section))) {
		return nil, fmt.Errorf("%d bytes claim to expand to %d", len(section), size)
	}
	compressed := bytes.NewReader(section[headerSize:])
	var reader io.Reader
	var err error
	switch kind := elf.CompressionType(binary.LittleEndian.Uint32(section)); kind {
	case elf.COMPRESS_ZLIB:
		reader, err = zlib.NewReader(compressed)
	case elf.COMPRESS_ZSTD:
		reader, err = zstd.NewReader(compressed, zstd.WithDecoderConcurrency(1)) // starts no goroutine
	default:
		err = fmt.Errorf("unknown compression %d", kind)
	}
	if err != nil {
		return nil, err
	}
	data := make([]byte, size)
	_, err = io.ReadFull(reader, data)
	return data, err
}

func (f *elfFile) buildID() string {
	const headerSize, typeBuildID = 12, 3
	for _, s := range f.Sections {
		if s.Type != elf.SHT_NOTE {
			continue
		}
		for notes := f.raw(s); len(notes) >= headerSize; {
			word := func(i int) int { return int(binary.LittleEndian.Uint32(notes[4*i:])) }
			start := headerSize + align4(word(0))
			end := start + word(1)
			if end > len(notes) {
				break
			}
			if word(2) == typeBuildID && string(notes[headerSize:start]) == "GNU\x00" {
				return hex.EncodeToString(notes[start:end])
			}
			notes = notes[min(align4(end), len(notes)):]
		}
	}
	return ""
}

func align4(n int) int { return (n + 3) &^ 3 }
