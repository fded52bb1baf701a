package profile

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"
)

// ReadOptions says what to take from a profile.
type ReadOptions struct {
	// Event picks one of several events by name. The default is the one closest to CPU time.
	Event string
}

// maxUnzippedBytes limits a pprof file and any gzipped one. Plain perf.data and callgrind files are streamed.
const maxUnzippedBytes = 256 << 20

const nanoseconds = "nanoseconds"

var errUnknownFormat = errors.New("not a profile, or a damaged one: whyopt reads pprof, perf.data and callgrind files; take one with: whyopt profile -- PROGRAM")

// Read reads a pprof, perf.data or callgrind file, told apart by content. It may be gzipped.
func Read(path string, options ReadOptions) (*Profile, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	taken, whole := time.Now(), (*io.SectionReader)(nil)
	if info.Mode().IsRegular() {
		taken, whole = info.ModTime(), io.NewSectionReader(file, 0, info.Size())
	}
	p, err := decode(file, whole, &Profile{Taken: taken}, options)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return p, nil
}

// decode reads a stream into p. If the stream is a file, whole gives access to any part of it.
func decode(stream io.Reader, whole *io.SectionReader, p *Profile, options ReadOptions) (*Profile, error) {
	const buffered, sniffed = 1 << 16, 1 << 10
	r := bufio.NewReaderSize(stream, buffered)
	head, err := r.Peek(sniffed)
	if len(head) == 0 {
		if err == io.EOF {
			err = errors.New("the profile is empty; take one with: whyopt profile -- PROGRAM")
		}
		return nil, err
	}
	if bytes.HasPrefix(head, []byte("\x1f\x8b")) {
		unzipped, err := gzip.NewReader(r)
		if err != nil {
			return nil, fmt.Errorf("the profile is damaged or cut short: %w", err)
		}
		r, whole = bufio.NewReaderSize(&boundedReader{unzipped, maxUnzippedBytes}, buffered), nil
		if head, err = r.Peek(sniffed); err != nil && err != io.EOF {
			return nil, fmt.Errorf("cannot read the profile: %w", err)
		}
	}
	isPerf := bytes.HasPrefix(head, []byte(perfMagic))
	switch {
	case bytes.HasPrefix(head, []byte(perfPipeHeader)):
		return readPerfPipe(r, p, options)
	case isPerf && whole != nil:
		return readPerfFile(whole, p, options)
	case bytes.HasPrefix(head, []byte(perfMagicBigEndian)):
		return nil, errors.New("this perf.data is from a big-endian machine; whyopt reads those of x86-64 and arm64")
	case isCallgrind(head):
		return readCallgrind(r, p, options)
	case !isPerf && !mayBePprof(head):
		return nil, errUnknownFormat
	}
	data, err := io.ReadAll(&boundedReader{r, maxUnzippedBytes})
	if err != nil {
		return nil, fmt.Errorf("cannot read the profile: %w", err)
	}
	if isPerf {
		return readPerfFile(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), p, options)
	}
	return readPprof(data, p, options)
}

// mayBePprof looks for the tag of a field of pprof's message, so that other files are refused unread.
func mayBePprof(head []byte) bool {
	const varint, lengthDelimited = 0, 2
	return len(head) > 0 && head[0]>>3 != 0 && (head[0]&7 == varint || head[0]&7 == lengthDelimited)
}

// A boundedReader fails once it has given more than a number of bytes.
type boundedReader struct {
	io.Reader
	left int
}

func (r *boundedReader) Read(buffer []byte) (int, error) {
	if r.left < 0 {
		return 0, fmt.Errorf("it is over the limit of %d MB for pprof and for gzipped profiles; unzip it, or profile a shorter run", maxUnzippedBytes>>20)
	}
	n, err := r.Reader.Read(buffer)
	r.left -= n
	return n, err
}

// chooseEvent returns the index of the wanted event. Without a wish it prefers a measure of time,
// and notes in p that there was a choice.
func chooseEvent(names []string, wanted string, p *Profile) (int, error) {
	// perf appends modifiers to a name, as in "cycles:u" and "cpu-clock/period=1000/".
	find := func(event string) int {
		if exact := slices.Index(names, event); exact >= 0 {
			return exact
		}
		return slices.IndexFunc(names, func(name string) bool {
			return slices.Contains(strings.FieldsFunc(name, func(r rune) bool { return r == ':' || r == '/' }), event)
		})
	}
	if wanted != "" {
		if index := find(wanted); index >= 0 {
			return index, nil
		}
		return 0, fmt.Errorf("the profile has no event %q; it has %q", wanted, names)
	}
	chosen := 0
	for _, event := range []string{"cycles", "cpu-cycles", "cpu-clock", "task-clock"} {
		if index := find(event); index >= 0 {
			chosen = index
			break
		}
	}
	if len(names) > 1 {
		p.Warnings = append(p.Warnings, fmt.Sprintf("of the profile's events %q, %q is used; --event picks another", names, names[chosen]))
	}
	return chosen, nil
}

// bucketOf returns the bucket for the name that the kernel or a profiler gives a mapping, or nothing
// if that names a file.
func bucketOf(name string) string {
	hasPrefix := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
	switch {
	case Module{Path: name}.IsBucket():
		return name
	case hasPrefix("[kernel"), name == "[vsyscall]":
		return Kernel
	case name == "", slices.ContainsFunc([]string{"[", "//anon", "/memfd:", "/dev/zero", "/anon_hugepage", "/SYSV"}, hasPrefix):
		return JIT
	}
	return ""
}
