// Package object opens ELF files: executables, libraries, objects and debug files.
package object

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/sys/unix"
)

// The causes for which a file is refused. Errors wrap them with the path and the remedy.
var (
	ErrNotELF  = errors.New("not an ELF file")
	ErrDamaged = errors.New("damaged ELF file")
)

// A File is an ELF file mapped into memory. What its methods return is valid until Close.
type File struct {
	*elf.File
	Path string
	// Image is the whole file.
	Image []byte
}

// Read parses an ELF file that is part of another, or in memory.
func Read(data io.ReaderAt) (*elf.File, error) {
	file, err := elf.NewFile(data)
	if err != nil {
		return nil, fmt.Errorf("%w (%w): build it again", ErrDamaged, err)
	}
	return file, nil
}

// Open maps a file.
func Open(path string) (*File, error) {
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
	f := &File{Path: path}
	if f.Image, err = unix.Mmap(int(file.Fd()), 0, int(info.Size()), unix.PROT_READ, unix.MAP_PRIVATE); err != nil {
		return nil, fmt.Errorf("mapping %s: %w", path, err)
	}
	if !bytes.HasPrefix(f.Image, []byte(elf.ELFMAG)) {
		f.Close()
		return nil, notELF
	}
	if f.File, err = elf.NewFile(bytes.NewReader(f.Image)); err != nil {
		f.Close()
		return nil, fmt.Errorf("%s is a %w (%w): build or copy it again", path, ErrDamaged, err)
	}
	return f, nil
}

// Close unmaps the file, which may be nil.
func (f *File) Close() error {
	if f == nil || f.Image == nil {
		return nil
	}
	data := f.Image
	f.Image = nil
	return unix.Munmap(data)
}

// Slice returns as much of a part of the file as there is.
func (f *File) Slice(offset, size uint64) []byte {
	rest := f.Image[min(offset, uint64(len(f.Image))):]
	size = min(size, uint64(len(rest)))
	return rest[:size:size]
}

// Raw returns a section's bytes as they are stored.
func (f *File) Raw(s *elf.Section) []byte { return f.Slice(s.Offset, s.FileSize) }

// Has reports whether the file holds the bytes of a section.
func (f *File) Has(section string) bool { return len(f.named(section)) > 0 }

// named returns the sections that hold bytes under a name, which -gz=zlib-gnu spells with a z.
func (f *File) named(name string) (sections []*elf.Section) {
	for _, s := range f.Sections {
		if s.Type != elf.SHT_NOBITS && (s.Name == name || strings.HasPrefix(s.Name, ".zdebug") && "."+s.Name[2:] == name) {
			sections = append(sections, s)
		}
	}
	return sections
}

// A section may expand this many times, and to this size. Deflate cannot exceed the ratio, and
// debug information stays below 20.
const (
	maxExpansion   = 1100
	maxSectionSize = 16 << 30
)

// Contents returns a section's decompressed bytes, or nil if there is no such section. Several of
// one name are joined, as a .dwo file has one for each type unit.
func (f *File) Contents(name string) (all []byte, err error) {
	for _, s := range f.named(name) {
		data, err := f.decompressed(s)
		if err == nil && uint64(len(all)) > maxExpansion*uint64(len(f.Image)) {
			err = errors.New("its parts overlap")
		}
		if err != nil {
			return nil, fmt.Errorf("%s is a %w (section %s: %w): build or copy it again", f.Path, ErrDamaged, name, err)
		}
		if all == nil {
			all = data
		} else {
			all = append(all, data...)
		}
	}
	return all, nil
}

func (f *File) decompressed(s *elf.Section) ([]byte, error) {
	const gnuMagic, gnuHeaderSize = "ZLIB", 12
	data, headerSize := f.Raw(s), binary.Size(elf.Chdr64{})
	switch compressed := s.Flags&elf.SHF_COMPRESSED != 0; {
	case uint64(len(data)) < s.FileSize, compressed && len(data) < headerSize:
		return nil, io.ErrUnexpectedEOF
	case compressed:
		return decompress(elf.CompressionType(binary.LittleEndian.Uint32(data)), data[headerSize:], s.Size)
	case strings.HasPrefix(s.Name, ".zdebug") && len(data) >= gnuHeaderSize && bytes.HasPrefix(data, []byte(gnuMagic)):
		return decompress(elf.COMPRESS_ZLIB, data[gnuHeaderSize:], binary.BigEndian.Uint64(data[len(gnuMagic):]))
	}
	return data, nil
}

func decompress(kind elf.CompressionType, packed []byte, size uint64) ([]byte, error) {
	if size > min(maxSectionSize, maxExpansion*uint64(len(packed))) {
		return nil, fmt.Errorf("%d bytes claim to expand to %d", len(packed), size)
	}
	compressed := bytes.NewReader(packed)
	var reader io.Reader
	var err error
	switch kind {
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

// BuildID returns the linker's id in hexadecimal, or "".
func (f *File) BuildID() string {
	const headerSize, typeBuildID = 12, 3
	for _, s := range f.Sections {
		if s.Type != elf.SHT_NOTE {
			continue
		}
		for notes := f.Raw(s); len(notes) >= headerSize; {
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
