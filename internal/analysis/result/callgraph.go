package result

import "github.com/whyopt/whyopt/remark"

// CallGraphSchema names the JSON form of a CallGraph.
const CallGraphSchema = "whyopt.callgraph/1"

// A CallGraph shows calls as the source has them: those that are still calls, and those inlined.
type CallGraph struct {
	Schema string `json:"schema"`
	// TotalSamples is 0 without a profile.
	TotalSamples int64      `json:"total_samples"`
	Nodes        []CallNode `json:"nodes"`
	Edges        []CallEdge `json:"edges"`
	// OmittedCalls counts the calls, inlined or not, that the nodes make and no edge stands for.
	OmittedCalls int      `json:"omitted_calls"`
	Warnings     []string `json:"warnings,omitempty"`
}

// A CallNode is a function, or the copies of one that were inlined into one other node.
type CallNode struct {
	// ID is the position in Nodes plus one.
	ID      int    `json:"id"`
	Display string `json:"display"`
	// Function is the symbol. It is empty if the node is Inlined, or stands for a pointer's targets.
	Function string `json:"function,omitempty"`
	Inlined  bool   `json:"inlined,omitempty"`
	// Samples counts those in the node's code, inlined calls included, and in the libraries that it calls.
	Samples int64 `json:"samples"`
}

// A CallEdge is all the calls from one node to another.
type CallEdge struct {
	Caller  int               `json:"caller"`
	Callee  int               `json:"callee"`
	Inlined bool              `json:"inlined"`
	Sites   []remark.Location `json:"sites"`
	// Samples counts those in the callee that the profile lays to these calls.
	Samples int64 `json:"samples"`
	// Decisions are the inliner's final words on the calls, less repeats.
	Decisions []Decision `json:"decisions"`
}

// A Decision is what the inliner said of a call.
type Decision struct {
	Record  remark.ID      `json:"record"`
	Kind    string         `json:"kind"`
	Outcome remark.Outcome `json:"outcome"`
	Message string         `json:"message"`
}
