package catalog

import (
	"strings"

	"github.com/whyopt/whyopt/remark"
)

// A Kind is one declared kind of remark. The kinds that a Catalog hands out must not be changed.
type Kind struct {
	// Name is namespaced and stable, such as "llvm/TooCostly". Where one name of the compiler
	// covers several facts, each has a further part: "llvm/LoopSpillReloadCopies/Spills".
	Name    string         `json:"name"`
	Outcome remark.Outcome `json:"outcome"`
	// Template is the compiler's message. docs/catalog.md gives its syntax.
	Template string `json:"template"`
	Args     []Arg  `json:"args"`

	Producer remark.Producer `json:"producer"`
	// RemarkName is the Name of the kind's records. Empty stands for any.
	RemarkName string `json:"remark_name,omitempty"`
	// Passes make the kind's records, the usual one first. None stands for any, and a leading
	// asterisk for any prefix.
	Passes []string `json:"passes"`
	// A Fallback takes only the records that no other kind matches.
	Fallback bool `json:"fallback,omitzero"`
	// Versions are the compiler's major versions that the kind is known to hold for. They do not
	// limit matching.
	Versions []int `json:"versions"`

	Scope Scope `json:"scope"`
	Layer Layer `json:"layer"`
	Rule

	Weight Weight   `json:"weight"`
	Tags   []string `json:"tags"`
	// Headline is a template for a line of a report. Without one, the message serves.
	Headline string `json:"headline,omitempty"`
	// Preamble is the start of that line, where it only gives the verdict of the kind's family.
	Preamble    string   `json:"preamble,omitempty"`
	Notes       []Note   `json:"notes"`
	Explanation string   `json:"explanation"`
	Remedies    []Remedy `json:"remedies"`
}

// A Rule says how records are tied to code and to each other.
type Rule struct {
	Anchor Anchor `json:"anchor"`
	// Family names the question that the record answers, such as "vectorize". It may be empty.
	Family string `json:"family,omitempty"`
	// Decides marks a family's verdicts. On one copy, a verdict supersedes the family's previous
	// verdict and all before that. The other records of a family give the reasons for a verdict, and
	// supersede nothing.
	Decides bool `json:"decides,omitzero"`
}

// An Arg declares the argument that fills a template's hole.
type Arg struct {
	Key  string `json:"key"`
	Type Type   `json:"type"`
	Doc  string `json:"doc,omitempty"`
}

// A Note is a template for a line that is shown at the location of the argument Key.
type Note struct {
	Key     string `json:"key"`
	Message string `json:"message"`
}

// A Remedy is a change to try. In a Kind, Message, Assumes, Flags and Action are templates.
type Remedy struct {
	Message string `json:"message"`
	// Assumes is what the user vouches for in making the change.
	Assumes string `json:"assumes,omitempty"`
	// Flags are the compiler flags that make the change.
	Flags []string `json:"flags,omitempty"`
	// Action names the source change that makes it, such as "restrict". The set is open.
	Action string `json:"action,omitempty"`
	// With IfKey set, the remedy holds only when that argument contains IfContains.
	IfKey      string `json:"if_key,omitempty"`
	IfContains string `json:"if_contains,omitempty"`
	// Languages and Compilers say whom it is for, such as "c++" and "clang". None stands for any.
	Languages []string `json:"languages,omitempty"`
	Compilers []string `json:"compilers,omitempty"`
	// Premises name what must be so of the code, such as "calls". A report leaves the remedy out where
	// it sees that one is not. The set is open.
	Premises []string `json:"premises,omitempty"`
}

// A Scope says how much code a remark is about.
type Scope string

// The scopes.
const (
	ScopeInstruction Scope = "instruction"
	ScopeRegion      Scope = "region"
	ScopeFunction    Scope = "function"
	ScopeModule      Scope = "module"
)

// A Layer says whether passes over IR or over machine code make a remark.
type Layer string

// The layers.
const (
	LayerIR      Layer = "ir"
	LayerMachine Layer = "machine"
	LayerBoth    Layer = "both"
)

// A Weight ranks a remark among those of one hotspot.
type Weight string

// The weights.
const (
	WeightCause   Weight = "cause"   // says why
	WeightVerdict Weight = "verdict" // says that an optimization did not happen
	WeightSymptom Weight = "symptom" // follows from something else
	WeightInfo    Weight = "info"    // asks for nothing
)

// Rank orders weights: 3 for a cause, down to 0 for information.
func (w Weight) Rank() int {
	switch w {
	case WeightCause:
		return 3
	case WeightVerdict:
		return 2
	case WeightSymptom:
		return 1
	}
	return 0
}

// Is reports whether name is the kind's name or leads it up to a slash, with or without the
// namespace: llvm/LoopSpillReloadCopies/Spills is "llvm/LoopSpillReloadCopies" and
// "LoopSpillReloadCopies".
func (k *Kind) Is(name string) bool {
	_, local, _ := strings.Cut(k.Name, "/")
	return leads(name, k.Name) || leads(name, local)
}

func leads(prefix, name string) bool {
	rest, found := strings.CutPrefix(name, prefix)
	return found && (rest == "" || rest[0] == '/')
}

func (k *Kind) madeBy(pass string) bool {
	for _, own := range k.Passes {
		if own == pass || own != "" && own[0] == '*' && strings.HasSuffix(pass, own[1:]) {
			return true
		}
	}
	return len(k.Passes) == 0
}
