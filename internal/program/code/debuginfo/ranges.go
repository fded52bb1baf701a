package debuginfo

import "github.com/whyopt/whyopt/remark"

// The kinds of entry in .debug_rnglists.
const (
	rangeEndOfList = iota
	rangeBaseIndex
	rangeIndexIndex
	rangeIndexLength
	rangeOffsetPair
	rangeBase
	rangeStartEnd
	rangeStartLength
)

// ranges returns the code of an entry, less what the linker discarded.
func (u *unit) ranges(e *entry) []remark.Range {
	var ranges []remark.Range
	add := func(base, start, end uint64) {
		if start < end && u.file.isCode(start) && (base == 0 || u.file.isCode(base)) {
			ranges = append(ranges, remark.Range{remark.Address(start), remark.Address(end)})
		}
	}
	switch {
	case e.ranges.present() && u.version >= 5:
		u.readRangeList(e.ranges, add)
	case e.ranges.present():
		u.readOldRangeList(e.ranges, add)
	case e.low.present() && e.high.present():
		start, _ := u.address(e.low)
		end, absolute := u.address(e.high)
		if !absolute {
			end = start + e.high.number
		}
		add(0, start, end)
	}
	return ranges
}

func (u *unit) readRangeList(v value, add func(base, start, end uint64)) {
	offset := v.number
	if v.form == formRnglistx {
		index := cursorAt(u.file.RangeLists, u.rangesBase+v.number*uint64(u.offsetSize))
		offset = u.rangesBase + index.fixed(u.offsetSize)
	}
	c := cursorAt(u.file.RangeLists, offset)
	base := u.baseAddress
	for {
		switch c.byte() {
		case rangeBaseIndex:
			base = u.indexedAddress(c.uleb())
		case rangeIndexIndex:
			add(0, u.indexedAddress(c.uleb()), u.indexedAddress(c.uleb()))
		case rangeIndexLength:
			start := u.indexedAddress(c.uleb())
			add(0, start, start+c.uleb())
		case rangeOffsetPair:
			// Linkers give a discarded function the base 0.
			if start, end := c.uleb(), c.uleb(); base != 0 {
				add(base, base+start, base+end)
			}
		case rangeBase:
			base = c.fixed(addressSize)
		case rangeStartEnd:
			add(0, c.fixed(addressSize), c.fixed(addressSize))
		case rangeStartLength:
			start := c.fixed(addressSize)
			add(0, start, start+c.uleb())
		default:
			return
		}
	}
}

func (u *unit) readOldRangeList(v value, add func(base, start, end uint64)) {
	c := cursorAt(u.file.Ranges, u.rangesBase+v.number)
	base := u.baseAddress
	for {
		switch start, end := c.fixed(addressSize), c.fixed(addressSize); {
		case start == 0 && end == 0:
			return
		case start == ^uint64(0):
			base = end
		default:
			add(base, base+start, base+end)
		}
	}
}
