package remark

import "strconv"

// A Location is a place in a source file. Lines and columns start at 1; zero means unknown.
// File is spelt as the compiler spelt it, and may be relative to the folder that it ran in.
type Location struct {
	File   string `json:"file"`
	Line   uint32 `json:"line"`
	Column uint32 `json:"column"`
}

// IsZero reports whether the location names no line. Compilers give line 0 to code that they made
// up, so a file alone is not a place.
func (l Location) IsZero() bool { return l.Line == 0 }

// String returns FILE:LINE:COLUMN, less what is unknown.
func (l Location) String() string {
	if l.IsZero() {
		return ""
	}
	s := l.File + ":" + strconv.FormatUint(uint64(l.Line), 10)
	if l.Column != 0 {
		s += ":" + strconv.FormatUint(uint64(l.Column), 10)
	}
	return s
}
