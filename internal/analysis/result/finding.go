package result

import (
	"github.com/whyopt/whyopt/remark"
)

// A Finding is one cause, with the records that tell of it.
type Finding struct {
	Kind     string          `json:"kind"`
	Outcome  remark.Outcome  `json:"outcome"`
	Message  string          `json:"message"`
	Location remark.Location `json:"location,omitzero"`
	// Excerpt is the source line at Location, if that is at hand and unchanged.
	Excerpt string `json:"excerpt,omitempty"`
	// Tags and Passes are those of all the folded records.
	Tags   []string `json:"tags"`
	Passes []string `json:"passes"`
	// Records is empty for a finding that was read off the instructions.
	Records     []remark.ID  `json:"records"`
	Notes       []Note       `json:"notes"`
	Suggestions []Suggestion `json:"suggestions"`
	// Saves is the most that mending the finding could save, as a part of the hotspot's time.
	Saves    float64  `json:"saves"`
	Evidence Evidence `json:"evidence"`
	// Repeats counts further records that say the same at other places in the hotspot.
	Repeats int `json:"repeats,omitempty"`
	// Minor marks a symptom or a success, which a short view may leave out.
	Minor bool `json:"minor,omitempty"`
}

// A Note is a further fact about a finding, often at a second location.
type Note struct {
	Message  string          `json:"message"`
	Location remark.Location `json:"location,omitzero"`
	Excerpt  string          `json:"excerpt,omitempty"`
}

// A Suggestion is a change that may remove a finding's cause.
type Suggestion struct {
	Message string `json:"message"`
	// Assumes is what the user must know to be true; no trial can prove it.
	Assumes string   `json:"assumes"`
	Flags   []string `json:"flags"`
	// Scopes list those of the flags that only some files get.
	Scopes []Scope `json:"scopes,omitempty"`
	// Env holds NAME=VALUE pairs for the program's environment.
	Env []string `json:"env,omitempty"`
	// Because is the evidence for a change to the whole program.
	Because string `json:"because,omitempty"`
	// Keep has the steps that make a tried change's settings part of the project's build.
	Keep []string `json:"keep,omitempty"`
	// Patch is a unified diff that git apply takes, where one can be made safely.
	Patch string `json:"patch"`
	// PatchDir is the folder to apply it in.
	PatchDir string `json:"patch_dir,omitempty"`
	// Declined says why a trial made no patch for an action: what it could not show to hold.
	Declined string `json:"declined,omitempty"`
	Status   Status `json:"status"`
	Trial    *Trial `json:"trial,omitempty"`
	// Action is the catalog's name for the edit, if a machine can make it.
	Action Action `json:"action,omitzero"`
	// Subjects are the records that the change answers, with absolute paths where the files were
	// found. Their locations and arguments say where to edit.
	Subjects []*remark.Record `json:"-"`
}

// A Scope is flags, and the absolute paths of the sources that they are for.
type Scope struct {
	Flags []string `json:"flags"`
	Files []string `json:"files"`
}

// A Status says how far a suggestion has been tested.
type Status string

// The statuses.
const (
	Untried   Status = "untried"
	Confirmed Status = "confirmed" // the verdict flips on recompiling
	Measured  Status = "measured"  // and the program is faster, with the same output
	Refuted   Status = "refuted"
)

// A Trial is the outcome of applying a suggestion.
type Trial struct {
	// Speedup is the baseline's time over the trial's; zero if it was not timed.
	Speedup    float64    `json:"speedup"`
	Interval   [2]float64 `json:"interval"`
	Runs       int        `json:"runs"`
	OutputSame bool       `json:"output_same"`
	// Result is faster, slower, same or inconclusive for a change that was to be timed, and error for
	// one that could not be put to the test.
	Result string `json:"result,omitempty"`
	// Budget is the one that would decide an inconclusive result, in seconds.
	Budget float64 `json:"budget_seconds,omitempty"`
	// BuildSeconds is what the trial's build took.
	BuildSeconds float64 `json:"build_seconds,omitempty"`
	// Reason says why the suggestion has its status.
	Reason string `json:"reason,omitempty"`
}

// TrialError is the Result of a trial that proves nothing.
const TrialError = "error"

// Label returns the word for how a suggestion fared. The status "confirmed" would read as a success.
func (s *Suggestion) Label() string {
	switch {
	case s.Trial == nil || s.Status == Measured || s.Status == Refuted:
		return string(s.Status)
	case s.Trial.Result == "same":
		return "no gain"
	case s.Trial.Result == "faster":
		return "unchecked"
	}
	return s.Trial.Result
}
