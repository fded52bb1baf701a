package section

// A packed unit holds its rows as columns, each of which deflates far better than the rows do: most
// of GCC's records are a trace, in which one differs little from the last.
const (
	columnShape = iota
	columnFunction
	columnPlace
	columnFrame
	columnOperand
	columnHotness
	columnParent
	columnSuperseder
	// The last further field has this column, the one before it the next, and so on.
	columnLastField
	columnCount = columnLastField + 6
)

func fieldColumn(position, fields int) int {
	return min(columnLastField+fields-1-position, columnCount-1)
}

// eachColumn visits the column of each number in a row of the shape, in order.
func (s *shape) eachColumn(visit func(column int)) {
	visit(columnFunction)
	visit(columnPlace)
	visit(columnFrame)
	for _, hasOperand := range s.hasOperand {
		if hasOperand {
			visit(columnOperand)
		}
	}
	for i := range s.record.Extra {
		visit(fieldColumn(i, len(s.record.Extra)))
	}
	for i, flag := range [...]uint64{hasHotness, hasParent, hasSuperseder} {
		if s.flags&flag != 0 {
			visit(columnHotness + i)
		}
	}
}

// A predictor guesses each number of a row from the rows before. A number is stored as 0 or 1 if it
// is the first guess or the second, and otherwise as itself plus 2.
type predictor struct {
	last, highest [columnCount]uint64
	byShape       [][columnCount]uint64
	rows          uint64
}

func (p *predictor) guess(shape uint64, column int) (first, second uint64) {
	switch {
	case column == columnParent: // a record is the first in the scope of the one before
		return p.last[column], p.rows
	case column >= columnLastField:
		return p.last[column], p.byShape[shape][column]
	}
	return p.last[column], p.highest[column] + 1 // a table's next item
}

func (p *predictor) learn(shape uint64, column int, n uint64) {
	p.last[column], p.highest[column], p.byShape[shape][column] = n, max(p.highest[column], n), n
}

// packRows returns the columns of well-formed records.
func packRows(records []byte, shapes []shape) (packed []byte) {
	var columns [columnCount][]byte
	p := predictor{byShape: make([][columnCount]uint64, len(shapes))}
	for c := (cursor{data: records}); len(c.data) > 0; p.rows++ {
		number := c.uint64()
		row := cursor{data: c.bytes()}
		columns[columnShape] = appendUint(columns[columnShape], number)
		shapes[number].eachColumn(func(column int) {
			n := row.uint64()
			switch first, second := p.guess(number, column); n {
			case first:
				columns[column] = append(columns[column], 0)
			case second:
				columns[column] = append(columns[column], 1)
			default:
				columns[column] = appendUint(columns[column], n+2)
			}
			p.learn(number, column, n)
		})
	}
	for _, column := range columns {
		packed = appendBytes(packed, column)
	}
	return packed
}

// unpackRows is the inverse of packRows.
func unpackRows(c *cursor, shapes []shape) (records []byte) {
	var columns [columnCount]cursor
	for i := range columns {
		columns[i].data = c.bytes()
	}
	p := predictor{byShape: make([][columnCount]uint64, len(shapes))}
	var row []byte
	for ; len(columns[columnShape].data) > 0 && !c.failed; p.rows++ {
		number := uint64(columns[columnShape].index(len(shapes)))
		row = row[:0]
		shapes[number].eachColumn(func(column int) {
			first, second := p.guess(number, column)
			n := columns[column].uint64()
			switch n {
			case 0:
				n = first
			case 1:
				n = second
			default:
				n -= 2
			}
			if columns[column].failed {
				c.fail()
			}
			p.learn(number, column, n)
			row = appendUint(row, n)
		})
		if records = appendBytes(appendUint(records, number), row); len(records) > maxText {
			c.fail()
		}
	}
	return records
}
