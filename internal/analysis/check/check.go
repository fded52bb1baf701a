// Package check tests the assertions in a program's source comments against its binary.
package check

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/whyopt/whyopt/internal/analysis/join"
	"github.com/whyopt/whyopt/internal/analysis/report"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/analysis/verdict"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/internal/program/source"
	"github.com/whyopt/whyopt/remark"
)

// Schema names the JSON form of a Result.
const Schema = "whyopt.check/1"

// A Result holds every assertion, by file and line.
type Result struct {
	Schema string `json:"schema"`
	// Files counts the sources that were searched.
	Files      int         `json:"files"`
	Passed     int         `json:"passed"`
	Failed     int         `json:"failed"`
	Invalid    int         `json:"invalid"`
	Assertions []Assertion `json:"assertions"`
	Warnings   []string    `json:"warnings,omitempty"`
}

// A Status says how an assertion fared.
type Status string

// The statuses.
const (
	Passed  Status = "passed"
	Failed  Status = "failed"
	Invalid Status = "invalid" // it is not well formed, or names nothing that is known
)

// An Assertion is one comment's claim about one line.
type Assertion struct {
	// Location is that of the code, which is the comment's line or below it.
	Location remark.Location `json:"location"`
	Excerpt  string          `json:"excerpt,omitempty"`
	Verb     string          `json:"verb"`
	Name     string          `json:"name"`
	Status   Status          `json:"status"`
	Message  string          `json:"message"`
	Causes   []Cause         `json:"causes"`
}

// A Cause is a copy on which an assertion does not hold, and why.
type Cause struct {
	Kind        string              `json:"kind,omitempty"`
	Message     string              `json:"message"`
	Location    remark.Location     `json:"location,omitzero"`
	Function    string              `json:"function"`
	Display     string              `json:"display"`
	InlinedAt   []remark.Location   `json:"inlined_at"`
	Notes       []result.Note       `json:"notes,omitempty"`
	Suggestions []result.Suggestion `json:"suggestions,omitempty"`
}

// A checker holds the work on one session.
type checker struct {
	session  *report.Session
	verdicts *verdict.Reader
	hotspots []*join.Hotspot
	// undeclared holds the kinds of the records that no catalog declares.
	undeclared map[string]bool
	// linked holds the names of the functions that have code, inlined or not, as simpleName gives them.
	linked map[string]bool
	// claims are in the order of the result, and byLine finds them by file and line.
	claims []*claim
	byLine map[remark.Location][]*claim
	result Result
}

// Run checks the assertions in the sources of a session's binaries.
func Run(session *report.Session) (*Result, error) {
	if len(session.Programs()) == 0 {
		return nil, errors.New("check needs a linked binary, since its assertions are about the final code")
	}
	c := &checker{
		session: session, verdicts: verdict.NewReader(session), undeclared: map[string]bool{}, linked: map[string]bool{},
		byLine: map[remark.Location][]*claim{}, result: Result{Schema: Schema, Assertions: []Assertion{}},
	}
	files, err := c.files()
	if err != nil {
		return nil, err
	}
	if err := c.read(files); err != nil {
		return nil, err
	}
	if len(c.claims) == 0 {
		return &c.result, nil
	}
	if err := c.gather(); err != nil {
		return nil, err
	}
	for _, claim := range c.claims {
		a, err := c.judge(claim)
		if err != nil {
			return nil, err
		}
		c.result.Assertions = append(c.result.Assertions, a)
		*map[Status]*int{Passed: &c.result.Passed, Failed: &c.result.Failed, Invalid: &c.result.Invalid}[a.Status]++
	}
	return &c.result, nil
}

// files returns the user's sources that the code, the records or the modules name.
func (c *checker) files() ([]string, error) {
	named := map[string]bool{}
	for _, program := range c.session.Programs() {
		hotspots, err := verdict.Hotspots(program)
		if err != nil {
			return nil, err
		}
		c.hotspots = append(c.hotspots, hotspots...)
		if carried := c.session.Section(program); carried != nil {
			for _, module := range carried.Modules() {
				named[module.Source] = true
				for _, file := range module.Files {
					named[file.Path] = true
				}
			}
		}
	}
	for _, h := range c.hotspots {
		for in := range h.Instructions(h.Ranges) {
			for frame := h.FrameOf(in); frame.Instance != nil; frame = frame.Outer() {
				named[frame.Location.File] = true
			}
		}
	}
	for record, err := range c.session.Records() {
		if err != nil {
			return nil, err
		}
		if named[record.Location.File] = true; c.session.Catalog().KindOf(record) == nil {
			c.undeclared[record.Kind()] = true
		}
	}
	files := map[string]bool{}
	for file := range named {
		// Compilers name what they make up without an extension, as in <built-in>.
		if found := c.session.Sources().Resolve(file); path.Ext(file) != "" && language.OwnerOf(found) == language.User {
			files[found] = true
		}
	}
	return slices.Sorted(maps.Keys(files)), nil
}

// read finds the assertions. A source that cannot be trusted is an error where it could hide a failure.
func (c *checker) read(files []string) error {
	var missing []string
	for _, file := range files {
		lines, err := c.session.Sources().Lines(file)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			missing = append(missing, file)
			continue
		case errors.Is(err, source.ErrChanged):
			if now, _ := source.NewFinder(source.Options{}).Lines(file); len(scan(now)) == 0 {
				c.result.Warnings = append(c.result.Warnings, err.Error()+", and has no assertion now")
				continue
			}
			return fmt.Errorf("%w, so its assertions may be on other lines: rebuild", err)
		case err != nil:
			return err
		}
		c.result.Files++
		for _, comment := range scan(lines) {
			claim := &claim{comment: comment, file: file}
			c.claims = append(c.claims, claim)
			for line := comment.first; line <= comment.last; line++ {
				at := remark.Location{File: file, Line: line}
				c.byLine[at] = append(c.byLine[at], claim)
			}
		}
	}
	if len(missing) == 0 {
		return nil
	}
	problem := fmt.Sprintf("cannot find %d of the %d sources, such as %s: if they have moved, say where with --source-map OLD=NEW", len(missing), len(files), missing[0])
	if len(c.claims) == 0 {
		return errors.New(problem)
	}
	c.result.Warnings = append(c.result.Warnings, problem)
	return nil
}
