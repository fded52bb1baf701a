package sidefile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
)

const (
	archiveMagic     = "!<arch>\n"
	memberHeaderSize = 60
	// goMember names the records in a Go package. Go's linker skips a short name that is no object's.
	goMember = "whyopt"
)

// A member is one file of an ar archive.
type member struct {
	// header is as it stands in the archive, at offset.
	header       string
	offset, size int64
}

func (m member) shortName() string { return strings.TrimRight(m.header[:16], " ") }

func (m member) read(archive io.ReaderAt) ([]byte, error) {
	return io.ReadAll(io.NewSectionReader(archive, m.offset+memberHeaderSize, m.size))
}

func listMembers(archive io.ReaderAt) ([]member, error) {
	header := make([]byte, memberHeaderSize)
	if archive.ReadAt(header, 0); !bytes.HasPrefix(header, []byte(archiveMagic)) {
		return nil, errors.New("not an archive")
	}
	var members []member
	for offset := int64(len(archiveMagic)); ; {
		if n, _ := archive.ReadAt(header, offset); n < len(header) {
			return members, nil
		}
		size, err := strconv.ParseUint(strings.TrimSpace(string(header[48:58])), 10, 63)
		if err != nil {
			return nil, fmt.Errorf("archive member at %d: %w", offset, err)
		}
		members = append(members, member{string(header), offset, int64(size)})
		offset += memberHeaderSize + int64(size+size%2)
	}
}

// appendMember adds a member whose header starts as the one given does.
func appendMember(archive []byte, header string, content []byte) []byte {
	archive = append(fmt.Appendf(archive, "%-48.48s%-10d`\n", header, len(content)), content...)
	if len(content)%2 == 1 {
		archive = append(archive, '\n')
	}
	return archive
}

// EmbedInMembers is Embed for each ELF object in a GNU archive, with the record files of its name.
func (o Origin) EmbedInMembers(path string, recordFiles func(object string) []string) error {
	return rewrite(path, func(old []byte) ([]byte, error) {
		reader := bytes.NewReader(old)
		members, err := listMembers(reader)
		if err != nil {
			return nil, err
		}
		archive, moved := []byte(archiveMagic), map[uint32]uint32{}
		var longNames string
		for _, m := range members {
			content, err := m.read(reader)
			if err != nil {
				return nil, err
			}
			name := m.shortName()
			switch at, err := strconv.Atoi(strings.TrimPrefix(name, "/")); {
			case name == "/SYM64/":
				return nil, errors.New("the archive is over 4 GB")
			case name == "//":
				longNames = string(content)
			case err == nil && name[0] == '/' && 0 <= at && at < len(longNames):
				name, _, _ = strings.Cut(longNames[at:], "\n")
			}
			if bytes.HasPrefix(content, []byte("\x7fELF")) {
				if content, err = o.withRecords(content, recordFiles(strings.TrimSuffix(name, "/"))); err != nil {
					return nil, err
				}
			}
			moved[uint32(m.offset)] = uint32(len(archive))
			archive = appendMember(archive, m.header, content)
		}
		if len(members) > 0 && members[0].shortName() == "/" {
			moveSymbols(archive[len(archiveMagic)+memberHeaderSize:][:members[0].size], moved)
		}
		return archive, nil
	})
}

// moveSymbols updates an archive's index: a count, then the offset of each symbol's member.
func moveSymbols(index []byte, moved map[uint32]uint32) {
	for i := 1; 4*i+4 <= len(index) && i <= int(binary.BigEndian.Uint32(index)); i++ {
		binary.BigEndian.PutUint32(index[4*i:], moved[binary.BigEndian.Uint32(index[4*i:])])
	}
}

// AddToGoArchive keeps the records of the files in a compiled Go package, for EmbedGoArchives.
func (o Origin) AddToGoArchive(path string, recordFiles []string) error {
	chunks, err := o.encode(recordFiles)
	if err != nil || len(chunks) == 0 {
		return err
	}
	header := fmt.Sprintf("%-16s%-12d%-6d%-6d%o", goMember, 0, 0, 0, 0o644)
	return rewrite(path, func(archive []byte) ([]byte, error) { return appendMember(archive, header, chunks), nil })
}

// EmbedGoArchives gives a linked Go program the records that its packages kept.
func EmbedGoArchives(output string, archives []string) error {
	var chunks []byte
	for _, path := range archives {
		kept, err := readGoMember(path)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		chunks = append(chunks, kept...)
	}
	return rewrite(output, func(image []byte) ([]byte, error) { return withChunks(image, chunks) })
}

func readGoMember(path string) ([]byte, error) {
	archive, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer archive.Close()
	members, err := listMembers(archive)
	for _, m := range members {
		if m.shortName() == goMember {
			return m.read(archive)
		}
	}
	return nil, err
}
