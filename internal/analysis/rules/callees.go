package rules

import (
	"cmp"
	"strings"

	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/remark"
)

// isLibrary is false for a function of the user's, which may have any name.
func (s *study) isLibrary(symbol string) bool {
	function := s.defined(symbol)
	if function == nil || s.hotspot.Program.IsSupport(function) {
		return symbol != ""
	}
	at := s.definitionOf(function)
	return at.IsZero() || isStandard(at)
}

// isBeyondReach reports whether the user has no say in a function's inlining. C++ has a flag for the limit.
func (s *study) isBeyondReach(function *code.Function) bool {
	return s.hotspot.Dialect().Language == language.Rust && isStandard(s.definitionOf(function))
}

// defined returns the program's own function with a symbol, or nil.
func (s *study) defined(symbol string) *code.Function {
	for _, function := range s.hotspot.Program.Binary.Lookup(symbol) {
		if !function.IsStub() {
			return function
		}
	}
	return nil
}

// calledBy returns the function that a call reaches. That of a call through the PLT or the GOT is the
// program's own, if it has one. It is nil for a call through a pointer.
func (s *study) calledBy(call *code.Instruction) *code.Function {
	target := s.hotspot.Program.Binary.FunctionAt(call.Target)
	if target == nil || target.IsStub() {
		return cmp.Or(s.defined(call.Callee), target)
	}
	return target
}

// definitionOf returns where a function is written, if the debug information tells.
func (s *study) definitionOf(function *code.Function) remark.Location {
	binary := s.hotspot.Program.Binary
	frames := binary.Frames(function.Range.Start())
	return cmp.Or(binary.InstanceOf(function).Declared, frames[len(frames)-1].Location)
}

// calleeAt returns where the function is written whose call a record is about. A record from another
// file or crate does not say.
func (s *study) calleeAt(record *remark.Record) remark.Location {
	callee := s.calleeOf(record)
	if callee.Value == "" || !callee.Location.IsZero() || s.hotspot == nil {
		return callee.Location
	}
	function := s.defined(callee.Value)
	for _, call := range s.instructions((*code.Instruction).IsCall) {
		// The plugin's own records have a callee's readable name.
		if at := s.hotspot.FrameOf(call).Location; function == nil && at.Line == record.Location.Line && at.Column == record.Location.Column &&
			strings.Contains(call.Callee, callee.Value[strings.LastIndexByte(callee.Value, ':')+1:]) {
			function = s.calledBy(call)
		}
	}
	if function == nil || function.IsStub() {
		return remark.Location{}
	}
	return s.definitionOf(function)
}
