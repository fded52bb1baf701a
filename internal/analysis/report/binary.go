package report

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"path/filepath"
	"slices"

	"github.com/whyopt/whyopt/internal/analysis/join"
	"github.com/whyopt/whyopt/internal/analysis/locate"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/remark"
)

// A Binary answers a view's questions about one of a session's linked binaries.
type Binary struct {
	session *Session
	program *join.Program
}

// Binaries returns those that were named, and then the profile's libraries.
func (s *Session) Binaries() (binaries []Binary) {
	for _, program := range s.programs {
		binaries = append(binaries, Binary{s, program})
	}
	return binaries
}

// Path returns the path by which the binary was opened, as hotspots name it.
func (b Binary) Path() string { return b.program.Binary.Path }

// Records yields every record with all its copies. It may reuse the record.
func (b Binary) Records() iter.Seq2[*remark.Record, error] { return b.program.Records.All() }

// FunctionAt returns the symbol and the start of the function that holds an address, or whose cold
// part does.
func (b Binary) FunctionAt(address remark.Address) (symbol string, start remark.Address, ok bool) {
	function := b.program.Binary.FunctionAt(address)
	if function == nil {
		return "", 0, false
	}
	return function.Whole().Symbol, function.Whole().Range.Start(), true
}

// A RemarkSet says which remarks an annotation has.
type RemarkSet int

// The sets of remarks.
const (
	AllRemarks RemarkSet = iota
	// StandingRemarks are the copies that have code and were not overturned.
	StandingRemarks
)

// Annotate returns the code of the whole function that holds an address.
func (b Binary) Annotate(address remark.Address, remarks RemarkSet) (*result.Annotation, error) {
	function := b.program.Binary.FunctionAt(address)
	if function == nil {
		return nil, fmt.Errorf("%s has no function at %v", b.Path(), address)
	}
	return b.session.annotate(newTarget(b.program, function.Whole(), function.Whole().Ranges()), remarks)
}

// Frames returns the inline stack at an address, innermost first. It is empty outside all functions.
func (b Binary) Frames(address remark.Address) (frames []result.CodeFrame) {
	for _, frame := range b.program.Binary.Frames(address) {
		frames = append(frames, result.CodeFrame{Symbol: cmp.Or(frame.Symbol, frame.Name), Location: b.session.sources.Locate(frame.Location)})
	}
	return frames
}

// Sampled returns the instructions that have samples, by address.
func (b Binary) Sampled() (sampled []result.SampledInstruction) {
	heat, binary := b.program.Heat, b.program.Binary
	if heat == nil {
		return nil
	}
	addresses := slices.AppendSeq(slices.Collect(maps.Keys(heat.Own)), maps.Keys(heat.Library))
	slices.Sort(addresses)
	for _, address := range slices.Compact(addresses) {
		sampled = append(sampled, result.SampledInstruction{
			Address: address, Function: binary.FunctionAt(address).Whole().Symbol, Location: binary.PlaceOf(address).Location,
			Own: heat.Own[address], Library: heat.Library[address],
		})
	}
	return sampled
}

// Stands reports whether no later verdict has overturned a record on one of its copies.
func Stands(record *remark.Record, c *remark.Copy) bool { return locate.Stands(record, c) }

// StandingAt returns the records that hold for the instruction at an address, and were not
// overturned there. They are shared: do not change them.
func (b Binary) StandingAt(address remark.Address) (standing []*remark.Record, _ error) {
	function := b.program.Binary.FunctionAt(address)
	if function == nil {
		return nil, nil
	}
	records, err := b.program.Records.InFunction(b.program.Binary.Disassemble(function.Whole()))
	for _, record := range records {
		if slices.ContainsFunc(record.Copies, func(c remark.Copy) bool { return Stands(record, &c) && code.Contains(c.Ranges, address) }) {
			standing = append(standing, record)
		}
	}
	return standing, err
}

// StartsOf returns the start of each function with a symbol: several, if it is static in several files.
func (b Binary) StartsOf(symbol string) (starts []remark.Address) {
	for _, function := range b.program.Binary.Lookup(symbol) {
		starts = append(starts, function.Whole().Range.Start())
	}
	return starts
}

// UnitAt returns the main source of the compilation that an address comes from, and its dialect.
func (b Binary) UnitAt(address remark.Address) (path string, dialect language.Dialect, ok bool) {
	unit := b.program.Binary.UnitAt(address)
	if unit == nil {
		return "", dialect, false
	}
	if path = unit.Name; !filepath.IsAbs(path) {
		path = filepath.Join(unit.Directory, path)
	}
	return b.session.sources.Resolve(path), language.OfUnit(unit.Producer, unit.Name), true
}
