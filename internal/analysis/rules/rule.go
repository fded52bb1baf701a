// Package rules folds a hotspot's records and instructions into findings: one cause each, the one
// that would save most first.
package rules

// A rule proposes findings for a hotspot. It returns drafts, which hold kinds and arguments; the
// catalog words them after they are ranked.
type rule struct {
	name string
	// needs are the facts without which the rule is not run.
	needs facts
	// kinds are those that the rule tells from others by name. The rest it knows by family and tag.
	kinds []kindName
	run   func(*study) []*draft
}

// facts is a set of things that are known of a hotspot.
type facts uint8

const (
	ofCode     facts = 1 << iota // its instructions; without them there are only records
	ofSamples                    // its share of a profile
	ofLoop                       // it is a loop
	ofStraight                   // it is straight-line code
)

// A kindName is the name of a kind of the built-in catalog.
type kindName string

// allRules are run in order. A rule may take records, and explain instructions' time, which later
// rules then leave alone.
var allRules = []rule{
	buildFlagsRule, wasteRule, copiedByRule, freesCopyRule, costsRule,
	contentionRule, memoryRule, branchRule, forwardingRule, assertionsRule, operationsRule, chainRule,
	spillsRule, boundsChecksRule, routinesRule, libraryRule, gccRule, bansRule, vectorRule,
	oneTargetRule, dynamicCallsRule, linkageRule, callsRule, budgetRule, neverInlinedRule, callersRule,
	leftoversRule, throughputRule,
}
