// Package profilefile reads a profile of any format, and saves whyopt's own.
package profilefile

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/whyopt/whyopt/internal/profile"
	"github.com/whyopt/whyopt/internal/profile/callgrind"
	"github.com/whyopt/whyopt/internal/profile/perfdata"
	"github.com/whyopt/whyopt/internal/profile/pprof"
)

// maxUnzippedBytes limits a pprof file and any gzipped one. Plain perf.data and callgrind files are streamed.
const maxUnzippedBytes = 256 << 20

// Read reads a pprof, perf.data or callgrind file, told apart by content. It may be gzipped.
// Event picks one of several events by name; the default is the one closest to CPU time.
func Read(path string, event string) (*profile.Profile, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		// perf record makes one under --threads or --kcore. Its file data tells which.
		if _, err := os.Stat(filepath.Join(path, "data")); err != nil {
			return nil, fmt.Errorf("%s is a folder, and not one that perf record made: name a pprof, perf.data or callgrind file", path)
		}
		return Read(filepath.Join(path, "data"), event)
	}
	taken, whole := time.Now(), (*io.SectionReader)(nil)
	if info.Mode().IsRegular() {
		taken, whole = info.ModTime(), io.NewSectionReader(file, 0, info.Size())
	}
	p, err := decode(file, whole, &profile.Profile{Taken: taken}, event)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return p, nil
}

// decode reads a stream into p. If the stream is a file, whole gives access to any part of it.
func decode(stream io.Reader, whole *io.SectionReader, p *profile.Profile, event string) (*profile.Profile, error) {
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
	isPerf := bytes.HasPrefix(head, []byte(perfdata.Magic))
	switch {
	case bytes.HasPrefix(head, []byte(perfdata.PipeHeader)):
		return perfdata.ReadPipe(r, p, event)
	case isPerf && whole != nil:
		return perfdata.ReadFile(whole, p, event)
	case bytes.HasPrefix(head, []byte(perfdata.MagicBigEndian)):
		return nil, errors.New("this perf.data is from a big-endian machine; whyopt reads those of x86-64 and arm64")
	case callgrind.Recognize(head):
		return callgrind.Read(r, p, event)
	case !isPerf && !pprof.MayBe(head):
		return nil, profile.ErrUnknownFormat
	}
	data, err := io.ReadAll(&boundedReader{r, maxUnzippedBytes})
	if err != nil {
		return nil, fmt.Errorf("cannot read the profile: %w", err)
	}
	if isPerf {
		return perfdata.ReadFile(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), p, event)
	}
	return pprof.Read(data, p, event)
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
