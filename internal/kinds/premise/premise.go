// Package premise names what must be so of the code for a remedy to apply.
package premise

// A Name is a premise as catalogs spell it.
type Name string

// All lists the premises that the rules can test.
var All []Name

func declare(name Name) Name {
	All = append(All, name)
	return name
}

// docs/catalog.md says when each holds.
var (
	HasCalls       = declare("calls")
	HasNoCalls     = declare("no-calls")
	Interleaved    = declare("interleaved")
	OwnCallee      = declare("own-callee")
	StandardCallee = declare("standard-callee")
	NotRecursive   = declare("not-recursive")
	OwnFunction    = declare("own-function")
	OwnLoop        = declare("own-loop")
	OwnStatement   = declare("own-statement")
	Disjoint       = declare("disjoint")
	FixedDivisor   = declare("fixed-divisor")
	WideDivision   = declare("wide-division")
	EarlyAddress   = declare("early-address")
	PackedAccess   = declare("packed-access")
	OlderTarget    = declare("older-target")
	HasStores      = declare("stores")
	InLoop         = declare("in-loop")
	CountedIndex   = declare("counted-index")
	ComputedIndex  = declare("computed-index")
	RangeCopy      = declare("range-copy")
	OtherCopy      = declare("other-copy")
	FixedSize      = declare("fixed-size")
	VaryingSize    = declare("varying-size")
	CheapModel     = declare("cheap-model")
	FullModel      = declare("full-model")
	ForSize        = declare("for-size")
	NoSelect       = declare("no-select")
	Unrestricted   = declare("unrestricted")
)
