// Package archive reads static libraries.
package archive

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

const (
	magic     = "!<arch>\n"
	thinMagic = "!<thin>\n"
)

// Is reports whether a file that starts with head is an archive.
func Is(head []byte) bool {
	return bytes.HasPrefix(head, []byte(magic)) || bytes.HasPrefix(head, []byte(thinMagic))
}

// A Member is one file of an archive.
type Member struct {
	Name string
	// data is nil in a thin archive, where Name is a path from folder.
	data   *io.SectionReader
	folder string
}

// Open returns the member's content, which is valid until release is called.
func (m Member) Open() (data *io.SectionReader, release func() error, err error) {
	if m.data != nil {
		return m.data, func() error { return nil }, nil
	}
	path := m.Name
	if !filepath.IsAbs(path) {
		path = filepath.Join(m.folder, path)
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, nil, errors.New("it is not a plain file")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	return io.NewSectionReader(file, 0, info.Size()), file.Close, nil
}

// Members lists an archive in the GNU or the BSD layout, less its tables. The members of a thin one
// are sought from folder. An error ends the list.
func Members(archive *io.SectionReader, folder string) iter.Seq2[Member, error] {
	return func(yield func(Member, error) bool) {
		var header [60]byte
		var longNames []byte
		n, _ := archive.ReadAt(header[:len(thinMagic)], 0)
		thin := string(header[:n]) == thinMagic
		for offset := int64(len(magic)); offset < archive.Size(); offset += offset % 2 {
			damaged := fmt.Errorf("the archive is damaged or cut short at byte %d: make it again", offset)
			_, err := archive.ReadAt(header[:], offset)
			name := string(bytes.TrimRight(header[:16], " "))
			size, badSize := strconv.ParseInt(string(bytes.TrimSpace(header[48:58])), 10, 64)
			isTable := name == "/" || name == "//" || name == "/SYM64/"
			if offset += int64(len(header)); thin && !isTable {
				size = 0
			}
			if err != nil || badSize != nil || string(header[58:]) != "`\n" || size < 0 || size > archive.Size()-offset {
				yield(Member{}, damaged)
				return
			}
			m := Member{Name: strings.TrimSuffix(name, "/"), data: io.NewSectionReader(archive, offset, size)}
			if name == "//" {
				longNames, err = io.ReadAll(m.data)
			} else if at, notNumber := strconv.ParseUint(strings.TrimPrefix(name, "/"), 10, 31); notNumber == nil && name[0] == '/' {
				rest := longNames[min(int(at), len(longNames)):]
				long, _, _ := bytes.Cut(rest[:min(len(rest), syscall.PathMax)], []byte("/\n"))
				m.Name = string(long)
			} else if length, notNumber := strconv.ParseUint(strings.TrimPrefix(name, "#1/"), 10, 16); notNumber == nil && name[0] == '#' {
				var long []byte
				long, err = io.ReadAll(io.LimitReader(m.data, int64(length)))
				m = Member{Name: string(bytes.TrimRight(long, "\x00")), data: io.NewSectionReader(archive, offset+int64(len(long)), size-int64(len(long)))}
			}
			if offset += size; thin {
				m.data, m.folder = nil, folder
			}
			if (err != nil || !isTable) && !yield(m, err) {
				return
			}
		}
	}
}
