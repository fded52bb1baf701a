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

// maxPprofBytes limits a pprof file, uncompressed. The other formats are streamed.
const maxPprofBytes = 256 << 20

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
	p, err := decode(file, options)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if p.Taken.IsZero() {
		p.Taken = info.ModTime()
		if !info.Mode().IsRegular() {
			p.Taken = time.Now()
		}
	}
	return p, nil
}

func decode(source io.ReadSeeker, options ReadOptions) (*Profile, error) {
	const sniffed = 1 << 10
	r := bufio.NewReaderSize(source, 1<<18)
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
			return nil, fmt.Errorf("the profile is damaged: %w", err)
		}
		r = bufio.NewReaderSize(unzipped, 1<<18)
	}
	data, err := io.ReadAll(io.LimitReader(r, maxPprofBytes+1))
	if err != nil {
		return nil, fmt.Errorf("the profile is damaged or cut short: %w", err)
	}
	if len(data) > maxPprofBytes {
		return nil, fmt.Errorf("not perf.data or callgrind, and larger than the limit of %d MB for pprof", maxPprofBytes>>20)
	}
	return readPprof(data, options)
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
