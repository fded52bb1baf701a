package result

import "github.com/whyopt/whyopt/remark"

// A HotspotCopy is one of the hotspots that were made from the same source.
type HotspotCopy struct {
	Rank      int               `json:"rank"`
	Share     float64           `json:"share"`
	Display   string            `json:"display"`
	InlinedAt []remark.Location `json:"inlined_at"`
	// Address is that of its first instruction.
	Address remark.Address `json:"address"`
}

// A CodeFrame is one level of the inline stack at an address.
type CodeFrame struct {
	// Symbol is the linkage name where there is one, and otherwise the name in the source.
	Symbol string
	// Location is the instruction's place in the innermost frame, and the call's in the others.
	Location remark.Location
}

// A SampledInstruction is an instruction that a profile found to take time.
type SampledInstruction struct {
	Address remark.Address
	// Function is the symbol that holds it, and Location its place as the binary spells that.
	Function string
	Location remark.Location
	// Own counts the samples at the instruction, and Library those in the libraries that it calls.
	Own, Library int64
}
