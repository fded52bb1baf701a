package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/whyopt/whyopt/internal/analysis/listing"
	"github.com/whyopt/whyopt/internal/analysis/wording"
	"github.com/whyopt/whyopt/internal/format/input"
	"github.com/whyopt/whyopt/remark"
)

// recordFlags say which records list and convert read.
type recordFlags struct {
	catalog        catalogFlag
	debugFile      string
	filter         listing.Filter
	at, inlinedAt  string
	outcomes, args []string
	log            damageLog
}

func (f *recordFlags) register(cmd *cobra.Command) {
	f.catalog.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.debugFile, "debug-file", "", "the separate debug `FILE` of a stripped binary")
	flags.StringSliceVar(&f.filter.Kinds, "kind", nil, "only records of this `KIND`, such as llvm/TooCostly or 'Load*'")
	flags.StringSliceVar(&f.filter.Tags, "tag", nil, "only kinds with this `TAG`, such as vectorize, inline or alias")
	flags.StringSliceVar(&f.filter.Passes, "pass", nil, "only records of this `PASS`")
	flags.StringSliceVar(&f.outcomes, "outcome", nil, "only this `OUTCOME`: passed, missed, failed or analysis")
	flags.StringVar(&f.filter.Function, "function", "", "only records made in this `FUNCTION`: a symbol, a short name or a pattern")
	flags.StringVar(&f.at, "at", "", "only records at `FILE:LINE`, or in FILE")
	flags.StringVar(&f.inlinedAt, "inlined-at", "", "only records about code that was inlined at `FILE:LINE`")
	flags.StringArrayVar(&f.args, "arg", nil, "only records with the argument `KEY=VALUE`; VALUE may be a pattern (repeatable)")
	flags.StringVar(&f.filter.Text, "text", "", "only records that hold this `TEXT`, in any case")
}

func needsInput(cmd *cobra.Command, inputs []string) error {
	if len(inputs) == 0 {
		return fmt.Errorf("%s needs an INPUT: a binary, an object, an archive, a remark file, a folder, or - for standard input", cmd.Name())
	}
	return nil
}

func parseOutcomes(words []string) (outcomes []remark.Outcome, _ error) {
	for _, word := range words {
		outcome := remark.Outcome(strings.ToLower(word))
		if !slices.Contains([]remark.Outcome{remark.Passed, remark.Missed, remark.Failed, remark.Analysis}, outcome) {
			return nil, fmt.Errorf("--outcome %q: use passed, missed, failed or analysis", word)
		}
		outcomes = append(outcomes, outcome)
	}
	return outcomes, nil
}

func (f *recordFlags) parseFilter() (filter listing.Filter, err error) {
	filter = f.filter
	if filter.Outcomes, err = parseOutcomes(f.outcomes); err != nil {
		return filter, err
	}
	for _, arg := range f.args {
		key, value, ok := strings.Cut(arg, "=")
		if !ok {
			return filter, fmt.Errorf("--arg %q: use KEY=VALUE, such as Callee=memcpy", arg)
		}
		filter.Args = append(filter.Args, remark.Field{Key: key, Value: value})
	}
	var badAt, badInlinedAt error
	if f.at != "" {
		filter.At, badAt = listing.ParsePlace(f.at)
	}
	if f.inlinedAt != "" {
		filter.InlinedAt, badInlinedAt = listing.ParsePlace(f.inlinedAt)
	}
	return filter, errors.Join(badAt, badInlinedAt)
}

func (f *recordFlags) source(cmd *cobra.Command, inputs []string) (*listing.Source, error) {
	filter, err := f.parseFilter()
	if err != nil {
		return nil, err
	}
	kinds, err := f.catalog.load(cmd.Context())
	if err != nil {
		return nil, err
	}
	files, err := input.Find(inputs)
	if err != nil {
		return nil, err
	}
	f.log.out = cmd.ErrOrStderr()
	return &listing.Source{Files: files, Catalog: kinds, Filter: filter, Options: input.Options{Warn: f.log.warn, DebugFile: f.debugFile}}, nil
}

// A damageLog prints the first warnings of the inputs, and counts the rest.
type damageLog struct {
	out      io.Writer
	warnings int
}

const shownWarnings = 20

func (l *damageLog) warn(warning input.Warning) {
	if l.warnings++; l.warnings <= shownWarnings {
		fmt.Fprintln(l.out, "whyopt: warning:", wording.Printable(warning.String()))
	}
}

// summarize says what was lost, and why nothing was selected.
func (l *damageLog) summarize(totals listing.Totals) {
	if l.warnings > shownWarnings {
		fmt.Fprintf(l.out, "whyopt: %d more warnings are not shown; list one file at a time to see its first %d\n", l.warnings-shownWarnings, shownWarnings)
	}
	if totals.Lost > 0 {
		fmt.Fprintf(l.out, "whyopt: records lost to damage: %d; read: %d\n", totals.Lost, totals.Read)
	}
	if totals.Selected == 0 && totals.Read > 0 {
		fmt.Fprintf(l.out, "whyopt: none of the %d records meets the filters; list --count-by kind (or tag, pass, function, file) shows what there is\n", totals.Read)
	}
}
