package catalog

// An Anchor is the rule that finds a remark's subject. A stock LLVM remark names a block and a
// source location, and several instructions may share both.
type Anchor string

// The anchor rules.
const (
	AnchorNone        Anchor = "none"        // the subject is gone, or is no piece of code
	AnchorFunction    Anchor = "function"    // the whole function
	AnchorLoop        Anchor = "loop"        // the loop that holds the remark's block
	AnchorCall        Anchor = "call"        // a call, to the argument Callee if there is one
	AnchorInlined     Anchor = "inlined"     // the inlined instance that replaced a call
	AnchorLoad        Anchor = "load"        // a load
	AnchorStore       Anchor = "store"       // a store
	AnchorMemory      Anchor = "memory"      // an instruction that reads or writes memory
	AnchorInstruction Anchor = "instruction" // any; with the opcode in the argument Inst if there is one
)
