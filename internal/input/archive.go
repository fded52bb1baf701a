package input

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

	"github.com/whyopt/whyopt/internal/format"
	"github.com/whyopt/whyopt/remark"
)

const (
	archiveMagic     = "!<arch>\n"
	thinArchiveMagic = "!<thin>\n"
)

// A member is one file of an archive.
type member struct {
	name string
	// data is nil in a thin archive, where name is a path from the archive's folder.
	data *io.SectionReader
}

// archiveRecords returns the records of all members. A damaged one costs only itself.
func (r *Reader) archiveRecords(archive *io.SectionReader) records {
	return func(yield func(*remark.Record, error) bool) {
		var failure error
		found := r.hasSideFiles
		for m, err := range members(archive) {
			if err != nil {
				failure = err
				break
			}
			more, err := m.each(filepath.Dir(r.file.Path), func(record *remark.Record) bool { return yield(record, nil) })
			if !more {
				return
			}
			if errors.Is(err, ErrNoRemarks) {
				continue
			}
			if found = true; err != nil {
				r.warn(format.Problem{Message: fmt.Sprintf("member %s is lost: %v", m.name, err)})
			}
		}
		if failure == nil && !found {
			failure = errNotBuiltWithWhyopt
		}
		if failure != nil {
			yield(nil, failure)
		}
	}
}

// each visits the member's records, and reports whether visit wants more.
func (m member) each(folder string, visit func(*remark.Record) bool) (more bool, err error) {
	if m.data == nil {
		path := m.name
		if !filepath.IsAbs(path) {
			path = filepath.Join(folder, path)
		}
		info, err := os.Stat(path)
		if err != nil {
			return true, err
		}
		if !info.Mode().IsRegular() {
			return true, errors.New("it is not a plain file")
		}
		file, err := os.Open(path)
		if err != nil {
			return true, err
		}
		defer file.Close()
		m.data = io.NewSectionReader(file, 0, info.Size())
	}
	all, err := moduleRecords(m.data)
	if err != nil {
		return true, err
	}
	for record, err := range all {
		if err != nil {
			return true, err
		}
		if !visit(record) {
			return false, nil
		}
	}
	return true, nil
}

// members lists an archive in the GNU or the BSD layout, less its tables.
func members(archive *io.SectionReader) iter.Seq2[member, error] {
	return func(yield func(member, error) bool) {
		var header [60]byte
		var longNames []byte
		n, _ := archive.ReadAt(header[:len(thinArchiveMagic)], 0)
		thin := string(header[:n]) == thinArchiveMagic
		for offset := int64(len(archiveMagic)); offset < archive.Size(); offset += offset % 2 {
			damaged := fmt.Errorf("the archive is damaged or cut short at byte %d: make it again", offset)
			_, err := archive.ReadAt(header[:], offset)
			name := string(bytes.TrimRight(header[:16], " "))
			size, badSize := strconv.ParseInt(string(bytes.TrimSpace(header[48:58])), 10, 64)
			isTable := name == "/" || name == "//" || name == "/SYM64/"
			if offset += int64(len(header)); thin && !isTable {
				size = 0
			}
			if err != nil || badSize != nil || string(header[58:]) != "`\n" || size < 0 || size > archive.Size()-offset {
				yield(member{}, damaged)
				return
			}
			m := member{strings.TrimSuffix(name, "/"), io.NewSectionReader(archive, offset, size)}
			if name == "//" {
				longNames, err = io.ReadAll(m.data)
			} else if at, notNumber := strconv.ParseUint(strings.TrimPrefix(name, "/"), 10, 31); notNumber == nil && name[0] == '/' {
				rest := longNames[min(int(at), len(longNames)):]
				long, _, _ := bytes.Cut(rest[:min(len(rest), syscall.PathMax)], []byte("/\n"))
				m.name = string(long)
			} else if length, notNumber := strconv.ParseUint(strings.TrimPrefix(name, "#1/"), 10, 16); notNumber == nil && name[0] == '#' {
				var long []byte
				long, err = io.ReadAll(io.LimitReader(m.data, int64(length)))
				m = member{string(bytes.TrimRight(long, "\x00")), io.NewSectionReader(archive, offset+int64(len(long)), size-int64(len(long)))}
			}
			if offset += size; thin {
				m.data = nil
			}
			if (err != nil || !isTable) && !yield(m, err) {
				return
			}
		}
	}
}
