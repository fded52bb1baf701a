package result

import (
	"cmp"
	"iter"
	"slices"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/remark"
)

// AnnotationSchema names the JSON form of an Annotation.
const AnnotationSchema = "whyopt.annotation/1"

// An Annotation is the code of one function, with its source, heat and remarks. Its parts refer to
// each other by ID, which is the position in the list plus one. ID 0 stands for none.
type Annotation struct {
	Schema string `json:"schema"`
	Target
	// Profiled is false if there are no samples to show. Share is the target's part of all samples.
	Profiled bool    `json:"profiled"`
	Share    float64 `json:"share"`
	// Others are the further functions that the name fits, hottest first.
	Others []Target `json:"others"`

	Instructions []AnnotatedInstruction `json:"instructions"`
	Blocks       []AnnotatedBlock       `json:"blocks"`
	// Loops lists each loop before those within it, and Frames each call before those within it.
	Loops  []AnnotatedLoop `json:"loops"`
	Frames []InlineFrame   `json:"frames"`
	Lines  []SourceLine    `json:"lines"`
	// Remarks has an entry for each copy of a record, in the order in which the compiler spoke.
	Remarks  []AnnotatedRemark `json:"remarks"`
	Warnings []string          `json:"warnings,omitempty"`
}

// A Target is a function, or all the copies of one that were inlined into another.
type Target struct {
	Binary string `json:"binary"`
	// Function is the symbol that holds the code, and Display its short form.
	Function string `json:"function"`
	Display  string `json:"display"`
	// Inlined is the short name of the function that was asked for, if it is inlined into Function.
	Inlined string         `json:"inlined,omitempty"`
	Ranges  []remark.Range `json:"ranges"`
	// Samples counts those at the instructions, and in the libraries that they call.
	Samples int64 `json:"samples"`
}

// An AnnotatedInstruction is one machine instruction.
type AnnotatedInstruction struct {
	Address remark.Address `json:"address"`
	Size    int            `json:"size"`
	Text    string         `json:"text"`
	// Target is where a direct jump or branch goes.
	Target remark.Address `json:"target,omitzero"`
	// Samples includes LibrarySamples, which fell in the libraries beneath a call.
	Samples        int64 `json:"samples"`
	LibrarySamples int64 `json:"library_samples,omitempty"`
	// Line, Frame, Block and Loop are IDs. The frame and the loop are the innermost.
	Line   int    `json:"line,omitempty"`
	Column uint32 `json:"column,omitempty"`
	Frame  int    `json:"frame"`
	Block  int    `json:"block"`
	Loop   int    `json:"loop,omitempty"`
	// Role is set in an innermost loop, and in the "checks" and "setup" code that serves one.
	Role remark.Role `json:"role,omitempty"`
	// Behaviour says what the instruction did while it was stepped, such as "taken 48%, mispredicted 45%".
	Behaviour string `json:"behaviour,omitempty"`
	// Remarks are the IDs of those about this instruction, or about code that starts with it.
	Remarks []int `json:"remarks,omitempty"`
}

// An AnnotatedBlock is a run of instructions that is entered only at its start.
type AnnotatedBlock struct {
	ID    int          `json:"id"`
	Range remark.Range `json:"range"`
	// Successors leaves out the blocks that are not part of the target.
	Successors []int `json:"successors"`
	Loop       int   `json:"loop,omitempty"`
	Samples    int64 `json:"samples"`
	// Cold says that a profile found neither the block, nor any copy of its loop, to run.
	Cold bool `json:"cold,omitempty"`
	// Padding only aligns the next block, and is never run.
	Padding bool `json:"padding,omitempty"`
}

// An AnnotatedLoop is a machine loop.
type AnnotatedLoop struct {
	ID     int `json:"id"`
	Parent int `json:"parent,omitempty"`
	// Depth is 1 for an outermost loop of the function.
	Depth int `json:"depth"`
	// Role is set for an innermost loop.
	Role   remark.Role    `json:"role,omitempty"`
	Header remark.Address `json:"header"`
	// Location is where the loop is written, in the frame with the ID Frame.
	Location remark.Location `json:"location,omitzero"`
	Frame    int             `json:"frame"`
	// Ranges and Samples include those of the loops within.
	Ranges  []remark.Range `json:"ranges"`
	Samples int64          `json:"samples"`
	Remarks []int          `json:"remarks"`
}

// An InlineFrame is the function itself, or one call that was inlined into its Parent at CallSite.
type InlineFrame struct {
	ID       int             `json:"id"`
	Parent   int             `json:"parent,omitempty"`
	Name     string          `json:"name"`
	CallSite remark.Location `json:"call_site,omitzero"`
}

// A SourceLine is a line that instructions come from.
type SourceLine struct {
	ID       int             `json:"id"`
	Location remark.Location `json:"location"`
	// Text is empty if the source is not at hand, or has changed.
	Text    string `json:"text,omitempty"`
	Samples int64  `json:"samples"`
}

// An AnnotatedRemark is one copy of a record.
type AnnotatedRemark struct {
	ID     int       `json:"id"`
	Record remark.ID `json:"record"`
	// Parent is the record that this one is nested in.
	Parent  remark.ID      `json:"parent,omitzero"`
	Kind    string         `json:"kind"`
	Pass    string         `json:"pass"`
	Outcome remark.Outcome `json:"outcome"`
	// Message has short names for symbols. whyopt list gives the compiler's own words.
	Message  string          `json:"message"`
	Location remark.Location `json:"location,omitzero"`
	Subject  Subject         `json:"subject"`
	// Weight says how much the remark tells. It is WeightTrace, or one of the catalog's.
	Weight catalog.Weight `json:"weight"`
	remark.Copy
}

// Stands reports whether the remark is neither overturned nor mere trace.
func (r *AnnotatedRemark) Stands() bool { return r.SupersededBy.IsZero() && r.Weight != WeightTrace }

// WeightTrace marks the compiler's account of its own steps, which only its developers read.
const WeightTrace catalog.Weight = "trace"

// A Subject is the kind of code that a remark is about.
type Subject string

// The subjects.
const (
	SubjectInstruction Subject = "instruction"
	SubjectRegion      Subject = "region" // an inlined call, run-time checks, or what is left of a loop
	SubjectLoop        Subject = "loop"
	SubjectFunction    Subject = "function"
	SubjectNone        Subject = "none" // its code is gone, or was not found
)

// InstructionsIn returns the listed instructions that start in a range.
func (a *Annotation) InstructionsIn(r remark.Range) []AnnotatedInstruction {
	find := func(address remark.Address) int {
		i, _ := slices.BinarySearchFunc(a.Instructions, address, func(in AnnotatedInstruction, at remark.Address) int { return cmp.Compare(in.Address, at) })
		return i
	}
	first := find(r.Start())
	return a.Instructions[first:max(first, find(r.End()))]
}

// InstructionsOf returns the instructions of a block.
func (a *Annotation) InstructionsOf(block *AnnotatedBlock) []AnnotatedInstruction {
	return a.InstructionsIn(block.Range)
}

// InlinedAt returns the call sites that lead to a frame, from the innermost outward.
func (a *Annotation) InlinedAt(frame int) (sites []remark.Location) {
	for ; frame != 0 && a.Frames[frame-1].Parent != 0; frame = a.Frames[frame-1].Parent {
		sites = append(sites, a.Frames[frame-1].CallSite)
	}
	return sites
}

// Chain yields an instruction's frame and location, and then those of the calls that lead to it. It
// leaves out the outermost calls, as many as outer, and locations that are not known.
func (a *Annotation) Chain(in *AnnotatedInstruction, outer int) iter.Seq2[int, remark.Location] {
	return func(yield func(int, remark.Location) bool) {
		frame, location := in.Frame, remark.Location{}
		if in.Line != 0 {
			location = a.Lines[in.Line-1].Location
			location.Column = in.Column
		}
		for calls := len(a.InlinedAt(frame)) - outer; ; calls-- {
			if !location.IsZero() && !yield(frame, location) || calls <= 0 {
				return
			}
			frame, location = a.Frames[frame-1].Parent, a.Frames[frame-1].CallSite
		}
	}
}

// RemarksAt returns the IDs of the remarks about an instruction, and about the loop that it heads.
func (a *Annotation) RemarksAt(in *AnnotatedInstruction) []int {
	if in.Loop != 0 && a.Loops[in.Loop-1].Header == in.Address {
		return slices.Concat(a.Loops[in.Loop-1].Remarks, in.Remarks)
	}
	return in.Remarks
}
