// Package result holds what the analysis concludes, as the types that every view renders.
package result

import (
	"github.com/whyopt/whyopt/remark"
)

// Schema names the JSON form of a Report.
const Schema = "whyopt.report/1"

// A Report lists hotspots, hottest first.
type Report struct {
	Schema string `json:"schema"`
	// RankedBy says what "hottest" means here.
	RankedBy Ranking `json:"ranked_by"`
	Samples  Samples `json:"samples"`
	// Records counts all the records of the inputs.
	Records int `json:"records"`
	// LostRecords counts those that damage made unreadable.
	LostRecords int `json:"lost_records,omitempty"`
	// Profile is the path of the profile, if there is one.
	Profile  string    `json:"profile,omitempty"`
	Hotspots []Hotspot `json:"hotspots"`
	// Functions are by total time, if the query asks for them.
	Functions []FunctionTime `json:"functions,omitempty"`
	// Selected counts the hotspots that the query selects, on all of its pages.
	Selected int     `json:"selected"`
	Omitted  Omitted `json:"omitted"`
	// Warnings say what limits the report's worth, and what to do about it.
	Warnings []string `json:"warnings,omitempty"`
}

// A Ranking is a measure by which hotspots are ordered.
type Ranking string

// The rankings, best first.
const (
	BySamples   Ranking = "samples"
	ByCounts    Ranking = "pgo-counts"
	ByLoopDepth Ranking = "loop-depth"
	ByRemarks   Ranking = "remarks" // there is no binary: most missed optimizations first
)

// Samples accounts for a profile: Total is Attributed plus the values of Other.
type Samples struct {
	Total int64 `json:"total"`
	// Attributed counts the samples whose instruction is in a hotspot, shown or not.
	Attributed int64 `json:"attributed"`
	// Other counts the rest by library, or by a reason in square brackets.
	Other map[string]int64 `json:"other"`
	// CutShort counts the samples, of any of those, whose outer callers could not be found.
	CutShort int64   `json:"cut_short,omitempty"`
	Event    string  `json:"event,omitempty"`
	Seconds  float64 `json:"cpu_seconds,omitempty"`
	// Steps counts the instructions whose behaviour the profile has.
	Steps int `json:"steps,omitempty"`
}

// Omitted counts what the query left out.
type Omitted struct {
	Hotspots int `json:"hotspots"`
	// Share is those hotspots' part of all samples.
	Share     float64 `json:"share"`
	Functions int     `json:"functions,omitempty"`
}

// A Hotspot is an innermost machine loop with its sibling copies, or else the straight-line code
// of one inline frame.
type Hotspot struct {
	// Rank is the hotspot's place among all, from 1, whatever the query.
	Rank int `json:"rank"`
	// Share is Samples plus LibrarySamples, as a part of all samples. It is 0 without a profile.
	Share   float64 `json:"share"`
	Samples int64   `json:"samples"`
	// LibrarySamples fell in library calls made from here. Samples.Other counts them as well.
	LibrarySamples int64 `json:"library_samples,omitempty"`
	// Count is the execution count from profile-guided optimization, if known.
	Count uint64 `json:"count,omitempty"`
	// Score weighs the missed optimizations of a hotspot that has no code, which is ranked by that.
	Score  int    `json:"score,omitempty"`
	Binary string `json:"binary,omitempty"`
	// Function is the symbol that holds the code, and Display its short form.
	Function string `json:"function"`
	Display  string `json:"display"`
	// Folded names the functions that share this code, since they came out the same: the one with most
	// of the time first, as far as that is known.
	Folded []string `json:"folded,omitempty"`
	// Frame is the short name of the function that Location is in.
	Frame     string            `json:"frame"`
	Location  remark.Location   `json:"location,omitzero"`
	Excerpt   string            `json:"excerpt,omitempty"`
	InlinedAt []remark.Location `json:"inlined_at"`
	// Origin is set when the code comes from the standard library: Location is then its call.
	Origin *Place `json:"origin,omitempty"`
	// UserLine is set when Location is in a library's header: it is the nearest of InlinedAt that
	// is the user's own.
	UserLine *Place         `json:"user_line,omitempty"`
	Ranges   []remark.Range `json:"ranges"`
	// Path is the calls through which most of its time came, from the nearest outward.
	Path []Caller `json:"path,omitempty"`
	// Loop is false for straight-line code. LoopDepth counts the loops around the code, its own too.
	Loop      bool `json:"loop"`
	LoopDepth int  `json:"loop_depth"`
	// Dispatch is set for one handler of an interpreter's loop: it is where the handlers are chosen.
	Dispatch remark.Location `json:"dispatch,omitzero"`
	// Bound is what the hotspot waits for.
	Bound Bound `json:"bound"`
	// Footprint estimates the bytes over which the accesses that wait for memory range.
	Footprint uint64 `json:"footprint,omitempty"`
	// Parts split a loop by role, hottest first.
	Parts    []Part    `json:"parts,omitempty"`
	Findings []Finding `json:"findings"`
	Hidden   Hidden    `json:"hidden"`
}

// A Place is a source line in a named function.
type Place struct {
	Frame    string          `json:"frame"`
	Location remark.Location `json:"location"`
	Excerpt  string          `json:"excerpt,omitempty"`
}

// A Part is the code of a loop that has one role. Beside the roles of copies there is "setup".
type Part struct {
	Role    remark.Role `json:"role"`
	Samples int64       `json:"samples"`
	// Share is a part of the hotspot's own samples.
	Share  float64        `json:"share"`
	Ranges []remark.Range `json:"ranges"`
}
