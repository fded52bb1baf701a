package debuginfo

import (
	"debug/dwarf"
	"slices"
)

// Attributes that package dwarf does not name.
const (
	attrMIPSLinkageName dwarf.Attr = 0x2007
	attrGNUDwoName      dwarf.Attr = 0x2130
	attrGNUDwoID        dwarf.Attr = 0x2131
	attrGNURangesBase   dwarf.Attr = 0x2132
	attrGNUAddrBase     dwarf.Attr = 0x2133
)

// An abbreviation is the layout of some entries.
type abbreviation struct {
	code        uint64
	tag         dwarf.Tag
	hasChildren bool
	fields      []field
	size        int // of all fields, or -1 if it varies
}

type field struct {
	attribute dwarf.Attr
	form      form
	constant  int64
}

// readAbbreviations reads the unit's table, in which it stops after the code last, if that is not 0.
func (u *unit) readAbbreviations(last uint64) []abbreviation {
	var table []abbreviation
	var fields []field
	c := cursorAt(u.file.Abbrev, u.abbrevOffset)
	for code := c.uleb(); code != 0; code = c.uleb() {
		a := abbreviation{code: code, tag: dwarf.Tag(c.uleb()), hasChildren: c.byte() != 0}
		first := len(fields)
		for {
			f := field{attribute: dwarf.Attr(c.uleb()), form: form(c.uleb())}
			if f.attribute == 0 && f.form == 0 {
				break
			}
			if f.form == formImplicitConst {
				f.constant = c.sleb()
			}
			fields = append(fields, f)
			if size := f.form.size(u.offsetSize); size < 0 || a.size < 0 {
				a.size = -1
			} else {
				a.size += size
			}
		}
		a.fields = fields[first:]
		table = append(table, a)
		if code == last {
			break
		}
	}
	return table
}

// lookUp returns the abbreviation with a code, or nil. Compilers number them from 1 in order.
func lookUp(table []abbreviation, code uint64) *abbreviation {
	if code-1 < uint64(len(table)) && table[code-1].code == code {
		return &table[code-1]
	}
	if i := slices.IndexFunc(table, func(a abbreviation) bool { return a.code == code }); i >= 0 {
		return &table[i]
	}
	return nil
}

// next reads the code of the entry at c. It returns nil at the end of a list of children.
func (u *unit) next(c *cursor) *abbreviation {
	code := c.uleb()
	if code == 0 {
		return nil
	}
	if u.abbreviations == nil {
		u.abbreviations = u.readAbbreviations(0)
	}
	a := lookUp(u.abbreviations, code)
	if a == nil {
		c.fail()
	}
	return a
}

func (u *unit) skip(c *cursor, a *abbreviation) {
	if a.size >= 0 {
		c.take(uint64(a.size))
		return
	}
	for _, f := range a.fields {
		c.value(f.form, u.offsetSize)
	}
}

// An entry holds the attributes that matter here, of a unit, a function or an inlined call.
type entry struct {
	name, linkageName, origin       value
	low, high, ranges               value
	declFile, declLine              value
	callFile, callLine, callColumn  value
	producer, compDir, lines        value
	dwoName, dwoID                  value
	strOffsetsBase, addrBase        value
	rangeListsBase, splitRangesBase value
}

func (u *unit) read(c *cursor, a *abbreviation) (e entry) {
	for _, f := range a.fields {
		v := c.value(f.form, u.offsetSize)
		if f.form == formImplicitConst {
			v.number = uint64(f.constant)
		}
		switch f.attribute {
		case dwarf.AttrName:
			e.name = v
		case dwarf.AttrLinkageName, attrMIPSLinkageName:
			e.linkageName = v
		case dwarf.AttrAbstractOrigin, dwarf.AttrSpecification:
			e.origin = v
		case dwarf.AttrLowpc:
			e.low = v
		case dwarf.AttrHighpc:
			e.high = v
		case dwarf.AttrRanges:
			e.ranges = v
		case dwarf.AttrDeclFile:
			e.declFile = v
		case dwarf.AttrDeclLine:
			e.declLine = v
		case dwarf.AttrCallFile:
			e.callFile = v
		case dwarf.AttrCallLine:
			e.callLine = v
		case dwarf.AttrCallColumn:
			e.callColumn = v
		case dwarf.AttrProducer:
			e.producer = v
		case dwarf.AttrCompDir:
			e.compDir = v
		case dwarf.AttrStmtList:
			e.lines = v
		case dwarf.AttrDwoName, attrGNUDwoName:
			e.dwoName = v
		case attrGNUDwoID:
			e.dwoID = v
		case dwarf.AttrStrOffsetsBase:
			e.strOffsetsBase = v
		case dwarf.AttrAddrBase, attrGNUAddrBase:
			e.addrBase = v
		case dwarf.AttrRnglistsBase:
			e.rangeListsBase = v
		case attrGNURangesBase:
			e.splitRangesBase = v
		}
	}
	return e
}
