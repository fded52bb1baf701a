package export

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"
	"path/filepath"
	"regexp"

	"github.com/parquet-go/parquet-go"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/format/jsonl"
	"github.com/whyopt/whyopt/remark"
)

// A Partition writes the Parquet tables of one build into a folder that many builds may share. None
// of it shows there before Commit.
type Partition struct {
	folder, staging string
	describer       *jsonl.Describer
	kinds           *catalog.Catalog
	digest          hash.Hash

	records *table[recordRow]
	copies  *table[copyRow]
	samples *table[sampleRow]
}

// NewPartition starts a build's tables. Call Discard when done, also after Commit.
func NewPartition(folder string, kinds *catalog.Catalog) (*Partition, error) {
	p := &Partition{folder: folder, describer: jsonl.NewDescriber(kinds), kinds: kinds, digest: sha256.New()}
	err := os.MkdirAll(folder, 0o777)
	if err == nil {
		p.staging, err = os.MkdirTemp(folder, ".whyopt-")
	}
	if err != nil {
		return nil, fmt.Errorf("parquet is written to a folder: %w", err)
	}
	var failures [3]error
	p.records, failures[0] = newTable[recordRow](p.staging, "records")
	p.copies, failures[1] = newTable[copyRow](p.staging, "copies")
	p.samples, failures[2] = newTable[sampleRow](p.staging, "samples")
	if err := cmp.Or(failures[:]...); err != nil {
		p.Discard()
		return nil, err
	}
	return p, nil
}

// Write adds a record and its copies.
func (p *Partition) Write(r *remark.Record) error {
	row := p.recordRow(r)
	for _, text := range [...]string{row.ID, row.Function, row.Message, r.Location.String()} {
		io.WriteString(p.digest, text)
	}
	for _, copied := range copyRows(row.ID, r.Copies) {
		if err := p.copies.add(copied); err != nil {
			return err
		}
	}
	return p.records.add(row)
}

var partitionName = regexp.MustCompile(`\A\w[\w.+-]*\z`)

// CheckBuildID refuses a name that cannot be part of a partition's path.
func CheckBuildID(id string) error {
	if len(id) > 200 || !partitionName.MatchString(id) {
		return fmt.Errorf("build id %q: use up to 200 letters, digits and the signs _ . + -", id)
	}
	return nil
}

// Commit files the tables under a build id, in place of any that the build had. An empty id stands
// for a hash of the records. It returns the id.
func (p *Partition) Commit(id string) (string, error) {
	const hashBytes = 20
	id = cmp.Or(id, hex.EncodeToString(p.digest.Sum(nil)[:hashBytes]))
	err := cmp.Or(CheckBuildID(id), p.records.finish(), p.copies.finish(), p.samples.finish())
	for _, name := range []string{"records", "copies", "samples"} {
		target := filepath.Join(p.folder, name, "build_id="+id)
		if err == nil {
			err = os.MkdirAll(target, 0o777)
		}
		if err == nil {
			err = os.Rename(filepath.Join(p.staging, name), filepath.Join(target, name+".parquet"))
		}
	}
	return id, err
}

// Discard removes what has not been committed.
func (p *Partition) Discard() {
	p.records.file.Close()
	p.copies.file.Close()
	p.samples.file.Close()
	os.RemoveAll(p.staging)
}

// A table writes rows to one Parquet file, in bounded memory.
type table[Row any] struct {
	file    *os.File
	writer  *parquet.GenericWriter[Row]
	pending []Row
}

func newTable[Row any](folder, name string) (*table[Row], error) {
	const rowsInGroup = 1 << 17
	file, err := os.Create(filepath.Join(folder, name))
	writer := parquet.NewGenericWriter[Row](file, parquet.Compression(&parquet.Zstd), parquet.MaxRowsPerRowGroup(rowsInGroup),
		// The library's default for strings is one that Spark's older readers refuse.
		parquet.DefaultEncodingFor(parquet.ByteArray, &parquet.Plain))
	return &table[Row]{file: file, writer: writer}, err
}

func (t *table[Row]) add(row Row) error {
	const batch = 256
	if t.pending = append(t.pending, row); len(t.pending) < batch {
		return nil
	}
	return t.flush()
}

func (t *table[Row]) flush() error {
	_, err := t.writer.Write(t.pending)
	t.pending = t.pending[:0]
	return err
}

func (t *table[Row]) finish() error { return errors.Join(t.flush(), t.writer.Close(), t.file.Close()) }
