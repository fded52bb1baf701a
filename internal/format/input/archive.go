package input

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/whyopt/whyopt/internal/format"
	"github.com/whyopt/whyopt/internal/format/archive"
	"github.com/whyopt/whyopt/remark"
)

// archiveRecords returns the records of all members. A damaged one costs only itself.
func (r *Reader) archiveRecords(data *io.SectionReader) records {
	return func(yield func(*remark.Record, error) bool) {
		var failure error
		found := r.hasSideFiles
		for m, err := range archive.Members(data, filepath.Dir(r.file.Path)) {
			if err != nil {
				failure = err
				break
			}
			more, err := eachOfMember(m, func(record *remark.Record) bool { return yield(record, nil) })
			if !more {
				return
			}
			if errors.Is(err, ErrNoRemarks) {
				continue
			}
			if found = true; err != nil {
				r.warn(format.Problem{Message: fmt.Sprintf("member %s is lost: %v", m.Name, err)})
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

// eachOfMember visits a member's records, and reports whether visit wants more.
func eachOfMember(m archive.Member, visit func(*remark.Record) bool) (more bool, err error) {
	data, release, err := m.Open()
	if err != nil {
		return true, err
	}
	defer release()
	all, err := moduleRecords(data)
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
