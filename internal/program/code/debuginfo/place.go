package debuginfo

import "github.com/whyopt/whyopt/remark"

// A Place is where an instruction comes from.
type Place struct {
	Location remark.Location
	// Borrowed is set when the compiler gave the instruction line 0, as it does to code that it
	// merged or made up. Location is then that of the nearest instruction of the same Instance.
	Borrowed bool
	// Instance is the innermost one. It is nil if the function has no entry, which
	// -gline-tables-only omits when nothing is inlined into it.
	Instance *Instance
}

// PlaceOf returns the place of an address. It borrows a line only from the addresses within.
func (d *Data) PlaceOf(address remark.Address, within remark.Range) Place {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	u := d.unitAt(address)
	if u == nil {
		return Place{}
	}
	place := Place{Instance: u.instanceAt(address)}
	table := u.lineTable()
	rows, index := table.find(address)
	if rows == nil {
		return place
	}
	if rows[index].line != 0 {
		place.Location = table.locationOf(rows[index])
		return place
	}
	place.Borrowed = true
	const reach = 64 // rows; further away, a line says nothing about the instruction
	for distance := 1; distance <= reach; distance++ {
		for _, i := range [...]int{index - distance, index + distance} {
			if i >= 0 && i < len(rows) && rows[i].line != 0 && within.Contains(rows[i].address) && u.instanceAt(rows[i].address) == place.Instance {
				place.Location = table.locationOf(rows[i])
				return place
			}
		}
	}
	if place.Instance != nil && !place.Instance.Declared.IsZero() {
		place.Location = place.Instance.Declared
	}
	return place
}

// FunctionAt returns the outermost instance at an address, or nil.
func (d *Data) FunctionAt(address remark.Address) *Instance {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if u := d.unitAt(address); u != nil {
		if f := valueAt(u.functions, address); f != nil {
			return f.instance()
		}
	}
	return nil
}

func (u *unit) instanceAt(address remark.Address) *Instance {
	if f := valueAt(u.functions, address); f != nil {
		return f.instance().innermost(address)
	}
	return nil
}
