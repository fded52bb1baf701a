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

// A Flame is a function as it is reached by one chain of calls: a box of a flame graph.
type Flame struct {
	// Function is as in FunctionTime. It is empty for the root, which holds all samples.
	Function string `json:"function"`
	Module   string `json:"module,omitempty"`
	Inlined  bool   `json:"inlined,omitempty"`
	// Samples is Self, plus Omitted for the callees too small to list, plus the Samples of Children.
	Samples int64 `json:"samples"`
	Self    int64 `json:"self"`
	Omitted int64 `json:"omitted,omitempty"`
	// Hotspots are the ranks of those that the time of Self counts for, the one with most of it first.
	// In a library they are those that made the call.
	Hotspots []int `json:"hotspots,omitempty"`
	// Children are in order of name.
	Children []*Flame `json:"children,omitempty"`
}
