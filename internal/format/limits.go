package format

import (
	"fmt"
	"strings"

	"github.com/whyopt/whyopt/remark"
)

// The limits that every reader enforces, all far above what compilers write.
const (
	// MaxRecordBytes bounds the text of one record, and so any string in it.
	MaxRecordBytes = 16 << 20
	// MaxArgs bounds the pieces of one message.
	MaxArgs = 1 << 16
	// MaxNesting bounds how deep records lie within each other.
	MaxNesting = 256
)

// The causes for which a record is past a limit.
var (
	ErrTooLong     = fmt.Errorf("it is longer than the limit of %d MiB", MaxRecordBytes>>20)
	ErrTooManyArgs = fmt.Errorf("it has more than the limit of %d arguments", MaxArgs)
	ErrTooDeep     = fmt.Errorf("it is nested deeper than the limit of %d levels", MaxNesting)
)

// CheckSize refuses a record whose message is past the limits. A small file can describe one, where
// it names a long string many times.
func CheckSize(r *remark.Record) error {
	if len(r.Args) > MaxArgs {
		return ErrTooManyArgs
	}
	total, longest := 0, 0
	for i := range r.Args {
		size := len(r.Args[i].Key) + len(r.Args[i].Value) + len(r.Args[i].Location.File)
		total, longest = total+size, max(longest, size)
	}
	if total > MaxRecordBytes || r.Template != "" && longest*strings.Count(r.Template, "%{") > MaxRecordBytes {
		return ErrTooLong
	}
	return nil
}
