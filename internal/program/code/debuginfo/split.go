package debuginfo

import "cmp"

// splitUnit returns the unit that holds u's functions: the one in its .dwo file if it is a
// skeleton and that is found, and otherwise itself.
func (d *Data) splitUnit(u *unit) *unit {
	if !u.root.dwoName.present() {
		return u
	}
	name := u.text(u.root.dwoName, u.file.Info)
	for _, sections := range d.program.SplitFiles(u.Directory, name) {
		if sections.UnitIndex != nil {
			sections = unpack(sections, u.splitID)
		}
		sections.Addr, sections.Ranges = u.file.Addr, u.file.Ranges
		for _, split := range readFile(sections, u.file.isCode).units {
			if split.splitID == u.splitID {
				split.joinSkeleton(u)
				return split
			}
		}
	}
	u.MissingSplitFile = resolve(u.Directory, name)
	return u
}

func (u *unit) joinSkeleton(skeleton *unit) {
	u.skeleton, u.addrBase, u.baseAddress = skeleton, skeleton.addrBase, skeleton.baseAddress
	u.rangesBase = skeleton.root.splitRangesBase.number
	if u.version >= 5 { // the tables start after their headers
		u.strOffsetsBase = uint64(2 * u.offsetSize)
		u.rangesBase = u.strOffsetsBase + 4
	}
	skeleton.Name = cmp.Or(skeleton.Name, u.text(u.root.name, u.file.Info))
	skeleton.Producer = cmp.Or(skeleton.Producer, u.text(u.root.producer, u.file.Info))
}

// unpack returns one unit's share of the sections of a .dwp file.
func unpack(all Sections, id uint64) Sections {
	c := cursor{data: all.UnitIndex}
	version, columns, units, slots := c.fixed(4), c.fixed(4), c.fixed(4), c.fixed(4)
	ids, rows := cursor{data: c.take(8 * slots)}, cursor{data: c.take(4 * slots)}
	var row uint64
	for row == 0 && !ids.done() {
		if slotID, slotRow := ids.fixed(8), rows.fixed(4); slotID == id {
			row = slotRow
		}
	}
	kinds := cursor{data: c.take(4 * columns)}
	offsets := cursorAt(c.take(4*columns*units), 4*columns*(row-1))
	sizes := cursorAt(c.take(4*columns*units), 4*columns*(row-1))
	share := Sections{Str: all.Str}
	for !kinds.done() {
		kind, offset, size := kinds.fixed(4), offsets.fixed(4), sizes.fixed(4)
		part := func(section []byte) []byte {
			c := cursorAt(section, offset)
			return c.take(size)
		}
		switch {
		case kind == 1:
			share.Info = part(all.Info)
		case kind == 3:
			share.Abbrev = part(all.Abbrev)
		case kind == 6:
			share.StrOffsets = part(all.StrOffsets)
		case kind == 8 && version == 5:
			share.RangeLists = part(all.RangeLists)
		}
	}
	return share
}
