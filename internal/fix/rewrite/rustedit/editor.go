// Package rustedit plans edits to Rust.
//
// Stable rustc shows no typed tree. So an edit goes only by types that a function's head writes out,
// for names that nothing in its body can hide, and declines in or around a macro. The borrow checker
// has shown the rest: no store reaches a shared slice, or a slice's length.
package rustedit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/fix/rewrite"
	"github.com/whyopt/whyopt/internal/format/pattern"
)

// An Editor is safe for concurrent use once its fields are set.
type Editor struct {
	Context context.Context
	Crates  []Crate
	checked rewrite.Memo[int, []diagnostic]
}

// A task is the planning of one edit, at a token of a function.
type task struct {
	*source
	function
	path string
	at   int
	plan rewrite.Plan
	// capturesFields is set if the edition is known to let a closure borrow single fields.
	capturesFields bool
}

var modernEdition = pattern.Lazy(`--edition[= ]20[2-9]`)

var edits = map[result.Verb]func(*task) (string, error){
	result.AlwaysInline: inline, result.RemoveNoinline: allowInlining, result.Reslice: checkOnce, result.Reserve: reserve, result.Preallocate: reserve,
	result.Reassociate: sumInLanes, result.FloatPragma: sumInLanes, result.ForEach: forEach,
}

// Plan implements rewrite.Editor.
func (e *Editor) Plan(draft *rewrite.Draft, r rewrite.Request) (plan rewrite.Plan, err error) {
	change, at := edits[r.Verb], cmp.Or(r.At, r.Loop)
	if r.Verb == result.LintFix {
		return e.lintFix(draft, at)
	} else if change == nil {
		return plan, fmt.Errorf("there is no edit %q for Rust", r.Verb)
	}
	offset, err := draft.Offset(at)
	if err != nil {
		return plan, err
	}
	text, _ := draft.Text(at.File)
	t := &task{source: lex(text), path: at.File}
	if crate := e.crateOf(at.File); crate >= 0 {
		t.capturesFields = modernEdition().MatchString(strings.Join(e.Crates[crate].Arguments, " "))
	}
	t.at, _ = slices.BinarySearchFunc(t.tokens, offset+1, func(t token, end int) int { return t.end - end })
	if t.function, err = t.functionAt(t.at); err != nil {
		return plan, err
	}
	if t.plan.Message, err = change(t); err != nil {
		return plan, err
	}
	return t.plan, nil
}

func (t *task) change(start, end int, text string) {
	t.plan.Edits = append(t.plan.Edits, rewrite.Edit{Span: rewrite.Span{File: t.path, Start: start, End: end}, Text: text})
}

func (t *task) replace(r run, text string) {
	t.change(t.token(r.first).start, t.token(r.end-1).end, text)
}

func (t *task) before(i int, text string) { t.change(t.token(i).start, t.token(i).start, text) }

// step returns what the function adds to its indentation for a level.
func (t *task) step() string {
	return cmp.Or(strings.TrimPrefix(t.newline(t.body.first), t.newline(t.body.end)), "    ")
}

// freshName returns a name that the function does not use, not even in a format string.
func (t *task) freshName(wish string) string {
	for strings.Contains(t.quote(run{t.keyword, t.body.end}), wish) {
		wish += "_"
	}
	return wish
}

// attribute returns the tokens of the function's #[inline], if it has one.
func (t *task) attribute() (run, bool) {
	for i := t.head(t.keyword); i < t.keyword; i = t.next(i) {
		if t.is(i, "#") && t.is(i+2, "inline") {
			return run{i, t.next(i + 1)}, true
		}
	}
	return run{}, false
}

func inline(t *task) (string, error) {
	name := t.token(t.keyword + 1).text
	switch own, ok := t.attribute(); {
	case name == "main" || t.has(run{t.head(t.keyword), t.keyword}, "target_feature", "naked", "no_mangle", "export_name", "cfg_attr"):
		return "", errors.New("the function is of a kind that is not inlined")
	case ok && t.has(own, "("):
		return "", errors.New("the function has an attribute on inlining already")
	case ok:
		t.replace(own, "#[inline(always)]")
		return "mark `" + name + "` #[inline(always)]", nil
	}
	first := t.head(t.keyword)
	for t.is(first, "#") {
		first = t.next(first + 1)
	}
	t.before(first, "#[inline]"+t.newline(first))
	return "mark `" + name + "` #[inline]", nil
}

func allowInlining(t *task) (string, error) {
	own, ok := t.attribute()
	if !ok || !t.has(own, "never") {
		return "", errors.New("the function has no #[inline(never)]")
	}
	t.change(t.token(own.first).start, t.token(own.end-1).end+len(t.newline(own.first)), "")
	if !strings.HasPrefix(t.text[t.token(own.end-1).end:], t.newline(own.first)) {
		t.plan.Edits = nil
		t.replace(own, "")
	}
	return "remove #[inline(never)] from `" + t.token(t.keyword+1).text + "`", nil
}
