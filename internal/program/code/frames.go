package code

import (
	"cmp"
	"fmt"

	"github.com/whyopt/whyopt/internal/program/code/debuginfo"
	"github.com/whyopt/whyopt/internal/program/symname"
	"github.com/whyopt/whyopt/remark"
)

// An Instance is a function, or one inlined call within it. Its pointer is its identity.
type Instance = debuginfo.Instance

// A Unit is one compilation: its source, compiler and folder.
type Unit = debuginfo.Unit

// A Place is an instruction's own location and innermost instance.
type Place = debuginfo.Place

// A Frame is one level of the inline stack at an address.
type Frame struct {
	// Symbol is the linkage name. The outermost frame always has the binary's own symbol; an inlined
	// one has none in C and Go, and under clang's -gline-tables-only.
	Symbol string
	// Name is the name in the source, where the debug information has it.
	Name string
	// Location is the instruction's place in the innermost frame, and the call's in the others. Its
	// path is absolute unless the compiler was told to record a relative one. It is zero if unknown.
	Location remark.Location
	// Instance is never nil.
	Instance *Instance
}

// Display returns the short readable name of the frame's function.
func (f Frame) Display() string { return symname.Short(cmp.Or(f.Symbol, f.Name)) }

// CheckLines returns an error that wraps ErrNoLines if no address has a source location.
func (b *Binary) CheckLines() error {
	if !b.debugInfo().IsEmpty() {
		return nil
	}
	for _, name := range []string{".debug_info", ".debug_abbrev"} {
		if _, err := b.Section(name); err != nil {
			return err
		}
	}
	return fmt.Errorf("%s has %w: build it with whyopt build or -g, or name its debug file with --debug-file", b.Path, ErrNoLines)
}

// UnitAt returns the compilation that an address comes from, or nil.
func (b *Binary) UnitAt(address remark.Address) *Unit { return b.debugInfo().UnitAt(address) }

// PlaceOf is the innermost of Frames, without allocation. Its Instance is nil only outside all
// functions.
func (b *Binary) PlaceOf(address remark.Address) Place {
	function := b.FunctionAt(address)
	if function == nil {
		return b.debugInfo().PlaceOf(address, remark.Range{})
	}
	place := b.debugInfo().PlaceOf(address, function.Range)
	if place.Instance == nil {
		place.Instance = b.InstanceOf(function)
	}
	return place
}

// InstanceOf returns the root of a function's tree of inlined calls, which is never nil.
func (b *Binary) InstanceOf(function *Function) *Instance {
	if root := b.debugInfo().FunctionAt(function.Whole().Range.Start()); root != nil {
		return root
	}
	return b.bare.get(function.Whole(), func(whole *Function) *Instance {
		return &Instance{Symbol: whole.Symbol, Ranges: whole.Ranges()}
	})
}

// Frames returns the inline stack at an address, innermost first. It is empty only outside all
// functions. Code with line 0 takes the line of its nearest neighbour in the same instance.
func (b *Binary) Frames(address remark.Address) []Frame {
	place := b.PlaceOf(address)
	var frames []Frame
	for in, location := place.Instance, place.Location; in != nil; in, location = in.Parent, in.CallSite {
		frames = append(frames, Frame{Symbol: in.Symbol, Name: in.Name, Location: location, Instance: in})
	}
	if function := b.FunctionAt(address); function != nil {
		frames[len(frames)-1].Symbol = function.Whole().Symbol
	}
	return frames
}
