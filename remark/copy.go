package remark

import (
	"fmt"
	"strconv"
)

// A Copy is one appearance of a record's subject in the final code. Inlining, unrolling and
// versioning give one record several.
type Copy struct {
	Tie  Tie  `json:"tie"`
	Fate Fate `json:"fate"`
	// Role is set for copies of a loop.
	Role Role `json:"role,omitempty"`
	// Ranges are sorted and disjoint. They are empty when no code is left, or Tie is TieNone.
	Ranges []Range `json:"ranges"`
	// Section is set in an object file, where Ranges are offsets into that section.
	Section string `json:"section,omitempty"`
	// InlinedAt lists the call sites that lead to this copy, from the innermost outward.
	InlinedAt []Location `json:"inlined_at"`
	// Discarded says that the linker dropped the definition which held this copy.
	Discarded bool `json:"discarded,omitzero"`
	// SupersededBy names the later record of the same decision family that overturned this
	// record on this copy.
	SupersededBy ID `json:"superseded_by,omitzero"`
}

// A Tie says how a copy was matched to its code.
type Tie string

// The ties, strongest first.
const (
	TieExact   Tie = "exact"   // carried with the one instruction or loop that it is about
	TieLocated Tie = "located" // matched by function, source location and inline chain
	TieNone    Tie = "none"
)

// A Fate says what became of a record's subject.
type Fate string

// The fates.
const (
	FateKept        Fate = "kept"
	FateMerged      Fate = "merged"      // with an equal instruction
	FateFolded      Fate = "folded"      // into another site's machine instruction
	FateTransformed Fate = "transformed" // a loop fully unrolled, a call inlined
	FateDeleted     Fate = "deleted"     // seen to be
	FateLost        Fate = "lost"        // not known
)

// A Role tells apart the machine loops that were made from one source loop.
type Role string

// The roles.
const (
	RoleVector    Role = "vector"
	RoleRemainder Role = "remainder" // finishes the iterations that the main copy leaves
	RoleFallback  Role = "fallback"  // runs in full when the run-time checks fail
	RoleChecks    Role = "checks"    // the run-time checks themselves; not a loop
	RoleScalar    Role = "scalar"
)

// An Address is a link-time address, or in an object file an offset into a section.
type Address uint64

// String returns the address in hexadecimal, with the prefix 0x.
func (a Address) String() string { return "0x" + strconv.FormatUint(uint64(a), 16) }

// MarshalText encodes the address as String does, since JSON numbers do not hold 64 bits.
func (a Address) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// UnmarshalText is the inverse of MarshalText.
func (a *Address) UnmarshalText(text []byte) error {
	n, err := strconv.ParseUint(string(text), 0, 64)
	if err != nil {
		return fmt.Errorf("address: %w", err)
	}
	*a = Address(n)
	return nil
}

// A Range is a start address and an end address, which it excludes.
type Range [2]Address

// Start returns the first address of the range.
func (r Range) Start() Address { return r[0] }

// End returns the first address after the range.
func (r Range) End() Address { return r[1] }

// Contains reports whether the address is in the range.
func (r Range) Contains(a Address) bool { return r[0] <= a && a < r[1] }

// Overlaps reports whether the ranges share an address.
func (r Range) Overlaps(other Range) bool { return r[0] < other[1] && other[0] < r[1] }
