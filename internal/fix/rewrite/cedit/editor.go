// Package cedit plans edits to C and C++ on clang's syntax tree.
//
// An edit evaluates the code that it changes, and all that this calls, on symbols. It goes ahead
// only if every construct is understood and each of its preconditions is shown. Tokens serve to
// quote and lay out text, and for pragmas and attributes.
package cedit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/fix/rewrite"
	"github.com/whyopt/whyopt/internal/program/clangast"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/remark"
)

// The edits that no remedy names, which a trial may make in place of or before another.
const (
	// HoistOnly is result.HoistLoad that leaves every store in place.
	HoistOnly result.Verb = "hoist-only"
	// ExpandAccessors writes out the one-line functions through which a loop reaches the request's names.
	ExpandAccessors result.Verb = "expand-accessors"
	// StructureJumps writes the gotos of a loop's body as an if and an else.
	StructureJumps result.Verb = "structure-jumps"
	// CopyLocal has a loop work on a copy of the variable that is the action's argument.
	CopyLocal result.Verb = "copy-local"
	// CaptureValues has a lambda hold the values that it reaches through references.
	CaptureValues result.Verb = "capture-values"
)

// ErrNoClang says what to install for the edits that need a syntax tree.
var ErrNoClang = errors.New("patches other than pragmas and attributes need a clang on PATH, of any version: install clang")

// A Compile is how one of the program's sources is built.
type Compile struct {
	clangast.Command
	GCC bool
	// Files are those that it reads, and Optimized those that its remarks are about. Each is empty if not known.
	Files, Optimized []string
}

// An Editor is safe for concurrent use once its fields are set.
type Editor struct {
	Context  context.Context
	Compiles []Compile
	// Parser has no Clang if there is none. The editor sets its Locate.
	Parser clangast.Parser

	mu sync.Mutex
	// recent holds the units that were last used, the latest first. One may take a gigabyte.
	recent []parsed
	// spellings gives each file, by its real path, the one path under which drafts know it.
	spellings map[string]string
	sources   rewrite.Memo[[2]string, *source]
	closures  rewrite.Memo[string, []string]
}

type parsed struct {
	key  string
	unit *unit
	err  error
}

// An edit adds its changes to a task and returns their message, or declines.
type edit func(*task) (string, error)

var (
	loopEdits = map[result.Verb]edit{
		result.HoistLoad: localizeAll, result.Promote: localizeAll, HoistOnly: localizeLoads, ExpandAccessors: expandAccessors, CopyLocal: copyLocal,
		result.MoveStatement: reorder, result.SplitLoop: distribute, result.LoadEarly: loadEarly, result.ComputeEarly: computeEarly,
		result.Interchange: interchange, result.Peel: peel, result.SplitRange: splitRange, result.Extreme: extremeInLanes,
		result.WidenIndex: widenIndex, result.LoopPragma: assumeSafety, StructureJumps: structureJumps,
	}
	siteEdits = map[result.Verb]edit{
		result.Restrict: restrict, result.FloatPragma: reassociate, result.Reassociate: reassociate, result.Select: selectValue,
		result.InvariantDivisor: prepareDivisor, result.Reserve: reserve, result.Preallocate: reserve, result.Prefetch: prefetch,
		result.ConstRef: passByReference, result.ConstRefLocal: referLocal, result.ConstRefResult: returnReference,
		result.CaptureRef: captureByReference, CaptureValues: captureValues, result.StaticConst: makeStatic,
	}
)

// IsAboutLoop reports whether a verb's edit is made at the request's loop, whatever it is about.
func IsAboutLoop(verb result.Verb) bool { return loopEdits[verb] != nil }

// Plan implements rewrite.Editor.
func (e *Editor) Plan(draft *rewrite.Draft, r rewrite.Request) (rewrite.Plan, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	change, anchor := siteEdits[r.Verb], cmp.Or(r.At, r.Loop)
	if change == nil {
		change, anchor = loopEdits[r.Verb], r.Loop
	}
	if change == nil {
		anchor = r.At
	}
	if anchor.IsZero() {
		return rewrite.Plan{}, errors.New("the hot code is not a loop")
	}
	for _, location := range []*remark.Location{&anchor, &r.At, &r.Loop} {
		if !location.IsZero() {
			location.File = e.spell(location.File)
		}
	}
	base := task{editor: e, draft: draft, Request: r, anchor: anchor}
	var err error
	if base.offset, err = draft.Offset(anchor); err != nil {
		return rewrite.Plan{Scope: []rewrite.Span{{File: anchor.File}}}, err
	}
	base.source = base.open(anchor.File)
	base.compiles = e.compilesOf(draft, anchor.File)
	isCompiled := len(base.compiles) > 0
	base.isGCC = isCompiled && base.compiles[0].GCC
	if textual := textualEdit(r.Action, e.Parser.Clang != "" && isCompiled); textual != nil {
		return base.run(textual)
	}
	switch {
	case change == nil:
		return rewrite.Plan{}, fmt.Errorf("there is no edit %q for C or C++", r.Verb)
	case e.Parser.Clang == "":
		return rewrite.Plan{}, ErrNoClang
	case !isCompiled:
		return rewrite.Plan{}, fmt.Errorf("no compile of %s was seen", filepath.Base(anchor.File))
	}
	return e.planEverywhere(base, change)
}

// mostUnits bounds the units that are parsed for one edit.
const mostUnits = 8

// planEverywhere plans an edit for each instantiation of its function, and takes it if they all agree.
func (e *Editor) planEverywhere(base task, change edit) (plan rewrite.Plan, _ error) {
	planned, errMany := false, fmt.Errorf("the function may be instantiated in more than %d units", mostUnits)
	for i, compile := range base.compiles {
		if i == mostUnits {
			return plan, errMany
		}
		u, err := e.parse(base.draft, compile)
		if err != nil {
			return plan, err
		}
		functions := base.functionsIn(u)
		if len(base.compiles) > mostUnits && slices.ContainsFunc(functions, isInstantiation) {
			return plan, errMany
		}
		for _, function := range functions {
			t := base
			t.unit, t.function = u, function
			own, err := t.run(change)
			if err == nil && planned && !slices.Equal(own.Edits, plan.Edits) {
				err = errors.New("the template's instantiations call for different edits")
			}
			if err != nil {
				return own, err
			}
			plan, planned = own, true
		}
		if len(functions) > 0 && !slices.ContainsFunc(functions, isInstantiation) {
			break
		}
	}
	if !planned {
		return plan, fmt.Errorf("line %d is in no function that is compiled", base.anchor.Line)
	}
	return plan, nil
}

func isInstantiation(function *node) bool {
	for n := function.First(); n != nil; n = n.Parent {
		if n.Is("FunctionTemplateDecl", "ClassTemplateSpecializationDecl") {
			return true
		}
	}
	return false
}

func (e *Editor) parse(draft *rewrite.Draft, compile Compile) (*unit, error) {
	const kept = 4
	key := fmt.Sprint(compile.Command, draft.Fingerprint())
	at := slices.IndexFunc(e.recent, func(p parsed) bool { return p.key == key })
	var found parsed
	if at >= 0 {
		found = e.recent[at]
		e.recent = slices.Delete(e.recent, at, at+1)
	} else {
		e.recent = slices.Delete(e.recent, min(len(e.recent), kept-1), len(e.recent))
		parser := e.Parser
		parser.Locate = func(path string) *clangast.File {
			return &clangast.File{Path: path, Own: language.OwnerOf(filepath.Clean(path)) == language.User && language.OwnerOf(realPath(path)) == language.User}
		}
		tree, err := parser.Parse(cmp.Or(e.Context, context.Background()), compile.Command, draft.Overlay())
		if found = (parsed{key: key, err: err}); err == nil {
			found.unit = newUnit(tree, compile.Command)
			parsedFrom := draft.Clone()
			found.unit.sourceOf = func(file *clangast.File) *source {
				path := e.spell(file.Path)
				text, _ := parsedFrom.Text(path) // an edit of a file that cannot be read fails when it opens it
				return e.tokenize(path, text)
			}
		}
	}
	e.recent = slices.Insert(e.recent, 0, found)
	return found.unit, found.err
}

func (e *Editor) tokenize(path, text string) *source {
	s, _ := e.sources.Get([2]string{path, text}, func() (*source, error) { return newSource(path, text), nil })
	return s
}

func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return filepath.Clean(path)
}

// spell returns the path under which a file is edited.
func (e *Editor) spell(path string) string {
	if e.spellings == nil {
		e.spellings = map[string]string{}
	}
	if known, ok := e.spellings[path]; ok {
		return known
	}
	resolved, spelt := realPath(path), filepath.Clean(path)
	if realPath(spelt) != resolved {
		spelt = resolved
	}
	e.spellings[resolved] = cmp.Or(e.spellings[resolved], spelt)
	e.spellings[path] = e.spellings[resolved]
	return e.spellings[path]
}
