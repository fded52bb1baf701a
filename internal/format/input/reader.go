package input

import (
	"errors"
	"fmt"
	"hash/fnv"
	"os"

	"github.com/whyopt/whyopt/internal/format"
	"github.com/whyopt/whyopt/internal/format/gccjson"
	"github.com/whyopt/whyopt/internal/format/golog"
	"github.com/whyopt/whyopt/internal/format/jsonl"
	"github.com/whyopt/whyopt/internal/format/llvmyaml"
	"github.com/whyopt/whyopt/remark"
)

// A Warning is a flaw in a file that reading got past.
type Warning struct {
	Path string
	format.Problem
}

// String returns PATH:LINE: MESSAGE, less the line in a file that has none.
func (w Warning) String() string {
	if w.Line == 0 {
		return fmt.Sprintf("%s: %s", displayPath(w.Path), w.Message)
	}
	return fmt.Sprintf("%s:%d: %s", displayPath(w.Path), w.Line, w.Message)
}

// Options adjust a Reader.
type Options struct {
	// Warn, if set, hears of each flaw as Scan passes it.
	Warn func(Warning)
	// DebugFile names the separate debug file of a stripped binary.
	DebugFile string
	// InTurn is as in format.Options.
	InTurn bool
}

// A Reader streams the records of files, one file after the other, in the manner of bufio.Scanner.
// The record and its slices are reused by the next Scan, so keep a Clone; its strings stay valid.
// A pipe can be read by one Reader only.
type Reader struct {
	files   []File
	options Options
	units   map[uint64]bool
	lost    int
	// hasSideFiles excuses code that carries no remarks.
	hasSideFiles bool
	err          error

	file    File
	current format.Reader
	release func()
}

// NewReader returns a reader of files that Find gave. Close it if Scan is not run to its end.
func NewReader(files []File, options Options) *Reader {
	return &Reader{files: files, options: options, units: map[uint64]bool{}, hasSideFiles: len(SideFiles(files)) > 0}
}

// ReadAll returns all records of the files and folders that the paths name.
func ReadAll(paths []string, options Options) ([]*remark.Record, error) {
	files, err := Find(paths)
	if err != nil {
		return nil, err
	}
	var records []*remark.Record
	reader := NewReader(files, options)
	for reader.Scan() {
		records = append(records, reader.Record().Clone())
	}
	return records, reader.Err()
}

// Scan advances to the next record, and reports whether there is one.
func (r *Reader) Scan() bool {
	for r.err == nil {
		if r.current != nil {
			if r.current.Scan() {
				return true
			}
			r.finish(r.current.Err())
		} else if len(r.files) == 0 {
			break
		} else {
			r.file, r.files = r.files[0], r.files[1:]
			if err := r.open(); err != nil {
				r.fail(err)
			}
		}
	}
	return false
}

// Record returns the record that Scan found.
func (r *Reader) Record() *remark.Record { return r.current.Record() }

// Err returns the error that ended the scan.
func (r *Reader) Err() error { return r.err }

// Lost returns the number of records that are known to have been lost to damage so far.
func (r *Reader) Lost() int { return r.lost }

// Close releases the file that is being read.
func (r *Reader) Close() {
	if r.release != nil {
		if pipeline, ok := r.current.(*format.Pipeline); ok {
			pipeline.Wait()
		}
		r.release()
	}
	r.current, r.release = nil, nil
}

// finish ends the current file. A compressed stream that breaks off is damage like any other: it
// costs the rest of that file and no more.
func (r *Reader) finish(err error) {
	r.Close()
	if isFatal(err) || err != nil && !r.file.Format.IsSideFile() {
		r.fail(err)
	} else if err != nil {
		r.warn(format.Problem{Message: "the rest of the file is lost: " + err.Error()})
	}
}

func (r *Reader) fail(err error) {
	r.Close()
	r.err = fmt.Errorf("%s: %w", displayPath(r.file.Path), err)
}

// isFatal tells a failure of the system, or a limit, from damage.
func isFatal(err error) bool {
	_, system := errors.AsType[*os.PathError](err)
	return system || errors.Is(err, errTooLarge)
}

func (r *Reader) warn(problem format.Problem) {
	r.lost += problem.Lost
	if r.options.Warn != nil {
		r.options.Warn(Warning{r.file.Path, problem})
	}
}

func (r *Reader) open() (err error) {
	r.Close()
	if !r.file.Format.IsSideFile() {
		r.current, err = r.openEmbedded()
		return err
	}
	if r.file.flaw != nil {
		r.warn(format.Problem{Message: "skipped the file: " + r.file.flaw.Error()})
		return nil
	}
	c := r.file.stream
	if c == nil {
		if c, err = r.openPath(r.file.Path); err != nil {
			return err
		}
	}
	options := format.Options{Unit: r.newUnit(c.head), Warn: r.warn, InTurn: r.options.InTurn}
	switch r.file.Format {
	case GCC:
		r.current = gccjson.NewReader(c, options)
	case GoLog:
		r.current = golog.NewReader(c, options)
	case JSONL:
		r.current = jsonl.NewReader(c, options)
	case Bitstream:
		r.current, err = r.openBitstream(c, options)
	default:
		r.current = llvmyaml.NewReader(c, options)
	}
	return err
}

// openPath opens a file until the next Close.
func (r *Reader) openPath(path string) (*content, error) {
	source, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	c, err := openContent(source)
	if err != nil {
		return nil, errors.Join(err, source.Close())
	}
	r.release = func() { c.release(); source.Close() }
	return c, nil
}

// newUnit derives a unit from the start of a file, so that IDs do not depend on its name or its
// compression. Files that start alike get the next free unit.
func (r *Reader) newUnit(head []byte) uint64 {
	hash := fnv.New64a()
	hash.Write(head)
	unit := hash.Sum64()
	for r.units[unit] {
		unit++
	}
	r.units[unit] = true
	return unit
}
