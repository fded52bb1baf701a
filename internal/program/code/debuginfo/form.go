package debuginfo

// A form says how an attribute's value is encoded.
type form uint16

const (
	formAddr          form = 0x01
	formBlock2        form = 0x03
	formBlock4        form = 0x04
	formData2         form = 0x05
	formData4         form = 0x06
	formData8         form = 0x07
	formString        form = 0x08
	formBlock         form = 0x09
	formBlock1        form = 0x0a
	formData1         form = 0x0b
	formFlag          form = 0x0c
	formSdata         form = 0x0d
	formStrp          form = 0x0e
	formUdata         form = 0x0f
	formRefAddr       form = 0x10
	formRef1          form = 0x11
	formRef2          form = 0x12
	formRef4          form = 0x13
	formRef8          form = 0x14
	formRefUdata      form = 0x15
	formIndirect      form = 0x16
	formSecOffset     form = 0x17
	formExprloc       form = 0x18
	formFlagPresent   form = 0x19
	formStrx          form = 0x1a
	formAddrx         form = 0x1b
	formRefSup4       form = 0x1c
	formStrpSup       form = 0x1d
	formData16        form = 0x1e
	formLineStrp      form = 0x1f
	formRefSig8       form = 0x20
	formImplicitConst form = 0x21
	formLoclistx      form = 0x22
	formRnglistx      form = 0x23
	formRefSup8       form = 0x24
	formStrx1         form = 0x25
	formStrx2         form = 0x26
	formStrx3         form = 0x27
	formStrx4         form = 0x28
	formAddrx1        form = 0x29
	formAddrx2        form = 0x2a
	formAddrx3        form = 0x2b
	formAddrx4        form = 0x2c
	formGNUAddrIndex  form = 0x1f01
	formGNUStrIndex   form = 0x1f02
	formGNURefAlt     form = 0x1f20
	formGNUStrpAlt    form = 0x1f21
)

// addressSize is that of both supported machines.
const addressSize = 8

// A value is an attribute as it was encoded. For an inline string, number is its offset.
type value struct {
	form   form
	number uint64
}

func (v value) present() bool { return v.form != 0 }

// size returns the size of a form's values, or -1 if it varies or is unknown.
func (f form) size(offsetSize int) int {
	switch f {
	case formFlagPresent, formImplicitConst:
		return 0
	case formData1, formFlag, formRef1, formStrx1, formAddrx1:
		return 1
	case formData2, formRef2, formStrx2, formAddrx2:
		return 2
	case formStrx3, formAddrx3:
		return 3
	case formData4, formRef4, formRefSup4, formStrx4, formAddrx4:
		return 4
	case formAddr, formData8, formRef8, formRefSig8, formRefSup8:
		return 8
	case formData16:
		return 16
	case formStrp, formRefAddr, formSecOffset, formStrpSup, formLineStrp, formGNURefAlt, formGNUStrpAlt:
		return offsetSize
	}
	return -1
}

func (c *cursor) value(f form, offsetSize int) value {
	for f == formIndirect {
		f = form(c.uleb())
	}
	if size := f.size(offsetSize); size >= 0 {
		return value{f, c.fixed(size)}
	}
	v := value{form: f}
	switch f {
	case formUdata, formRefUdata, formStrx, formAddrx, formLoclistx, formRnglistx, formGNUAddrIndex, formGNUStrIndex:
		v.number = c.uleb()
	case formSdata:
		v.number = uint64(c.sleb())
	case formString:
		v.number = uint64(c.at)
		c.cstring()
	case formBlock, formExprloc:
		c.take(c.uleb())
	case formBlock1:
		c.take(c.fixed(1))
	case formBlock2:
		c.take(c.fixed(2))
	case formBlock4:
		c.take(c.fixed(4))
	default:
		c.fail()
	}
	return v
}

// text resolves a string that was read from the section home.
func (u *unit) text(v value, home []byte) string {
	switch v.form {
	case formString:
		return stringAt(home, v.number)
	case formStrp:
		return stringAt(u.file.Str, v.number)
	case formStrpSup, formGNUStrpAlt:
		if u.file.supplement != nil {
			return stringAt(u.file.supplement.Str, v.number)
		}
	case formLineStrp:
		return stringAt(u.file.LineStr, v.number)
	case formStrx, formStrx1, formStrx2, formStrx3, formStrx4, formGNUStrIndex:
		c := cursorAt(u.file.StrOffsets, u.strOffsetsBase+v.number*uint64(u.offsetSize))
		if offset := c.fixed(u.offsetSize); !c.damaged {
			return stringAt(u.file.Str, offset)
		}
	}
	return ""
}

// address resolves a value, and reports whether it is of the class address.
func (u *unit) address(v value) (uint64, bool) {
	switch v.form {
	case formAddr:
		return v.number, true
	case formAddrx, formAddrx1, formAddrx2, formAddrx3, formAddrx4, formGNUAddrIndex:
		return u.indexedAddress(v.number), true
	}
	return 0, false
}

func (u *unit) indexedAddress(index uint64) uint64 {
	c := cursorAt(u.file.Addr, u.addrBase+index*addressSize)
	return c.fixed(addressSize)
}

// reference returns the unit and the section offset of the entry that a value refers to.
func (u *unit) reference(v value) (*unit, uint64) {
	switch v.form {
	case formRef1, formRef2, formRef4, formRef8, formRefUdata:
		return u, u.offset + v.number
	case formRefAddr:
		return u.file.unitAt(v.number), v.number
	case formRefSup4, formRefSup8, formGNURefAlt:
		if u.file.supplement != nil {
			return u.file.supplement.unitAt(v.number), v.number
		}
	}
	return nil, 0
}
