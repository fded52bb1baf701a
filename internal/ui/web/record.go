package web

import (
	"fmt"
	"slices"

	"github.com/whyopt/whyopt/remark"
)

// nearLines is how far from a record the others of its file count as nearby.
const nearLines = 30

// A recordDetail is a record with its copies, and the records around it.
type recordDetail struct {
	Row    row          `json:"row"`
	Copies []recordCopy `json:"copies"`
	// Ancestors are the records that it is nested in, outermost first.
	Ancestors []row `json:"ancestors"`
}

type recordCopy struct {
	Tie       string            `json:"tie"`
	Fate      string            `json:"fate"`
	Role      string            `json:"role"`
	InlinedAt []remark.Location `json:"inlined_at"`
	// Function and Ranges are empty if no code is left, or none was found.
	Function   functionRef    `json:"function,omitzero"`
	Ranges     []remark.Range `json:"ranges"`
	Rank       int32          `json:"rank"`
	Superseded bool           `json:"superseded"`
}

// record returns the record with a number.
func (t *table) record(number int) (d recordDetail, _ error) {
	if number < 1 || number > len(t.entries) {
		return d, fmt.Errorf("%w remark %d", errUnknown, number)
	}
	d.Row = t.row(int32(number))
	for _, c := range t.copiesOf(int32(number)) {
		d.Copies = append(d.Copies, recordCopy{
			Tie: t.words[c.tie], Fate: t.words[c.fate], Role: t.words[c.role], InlinedAt: t.locations(c.inlinedAt),
			Function: t.functions[c.function], Ranges: t.ranges[c.rangesStart:c.rangesEnd], Rank: c.rank, Superseded: c.superseded,
		})
	}
	for parent := d.Row.Parent; parent != 0; parent = t.entries[parent-1].parent {
		d.Ancestors = append(d.Ancestors, t.row(parent))
	}
	slices.Reverse(d.Ancestors)
	return d, nil
}

// A recordWithNearby is a record with those that are near it in its file.
type recordWithNearby struct {
	recordDetail
	Nearby listPage[row] `json:"nearby"`
}

func (t *table) recordWithNearby(number int) (recordWithNearby, error) {
	d, err := t.record(number)
	if err != nil {
		return recordWithNearby{}, err
	}
	own := &t.entries[number-1]
	return recordWithNearby{d, t.page(0, mostRemarks, func(e *entry) bool {
		return e.file == own.file && e.line > 0 && max(e.line-own.line, own.line-e.line) <= nearLines
	})}, nil
}
