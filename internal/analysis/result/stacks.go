package result

import "github.com/whyopt/whyopt/remark"

// A FunctionTime is a function's part of all samples, inlined or not. Code without a name goes by its
// library's or its bucket's, in square brackets.
type FunctionTime struct {
	Function string `json:"function"`
	// Module is the name of the file that holds most of its time.
	Module string `json:"module,omitempty"`
	// Self is the time in the function's own code, and Total that with all that it calls.
	Self  float64 `json:"self"`
	Total float64 `json:"total"`
	// Recursive is set if a stack has the function more than once. Such a sample counts once: for the
	// caller of the outermost call, and for the callee of the innermost.
	Recursive bool `json:"recursive,omitempty"`
	// Callers and Callees are hottest first.
	Callers []CallTime `json:"callers"`
	Callees []CallTime `json:"callees"`
}

// A CallTime is the part of all samples that fell in the calls between two functions.
type CallTime struct {
	Function string  `json:"function"`
	Share    float64 `json:"share"`
}

// A Caller is one call on the path to a hotspot.
type Caller struct {
	Function string          `json:"function"`
	Location remark.Location `json:"location"`
	// Share is the part of the hotspot's time that came through this call and those before it on the path.
	Share float64 `json:"share"`
}

// A Flame is a box of a flame graph: a function as one chain of calls reaches it or, if it has a Rank,
// a hotspot of the function that is its parent. A hotspot holds the calls inlined there, and its libraries.
type Flame struct {
	// Name is a function's as in FunctionTime.
	Name    string `json:"name"`
	Inlined bool   `json:"inlined,omitempty"`
	Rank    int    `json:"rank,omitempty"`
	// Samples includes those of Children, which are listed hottest first.
	Samples int64 `json:"samples"`
	// Bound is that of the hotspot that the box is, or is in. Above hotspots it is that of most of its samples.
	Bound    Bound    `json:"bound,omitempty"`
	Children []*Flame `json:"children,omitempty"`
}
