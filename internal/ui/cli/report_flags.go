package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/whyopt/whyopt/internal/analysis/listing"
	"github.com/whyopt/whyopt/internal/analysis/report"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/program/source"
	"github.com/whyopt/whyopt/internal/ui/terminal"
)

// inputFlags say how a command opens its inputs.
type inputFlags struct {
	catalog   catalogFlag
	inputs    report.Inputs
	sourceMap []string
}

// register adds the flags. A command that has a --profile of its own kind leaves that one out.
func (f *inputFlags) register(cmd *cobra.Command, withProfile bool) {
	f.catalog.register(cmd)
	if withProfile {
		f.registerProfile(cmd)
	}
	cmd.Flags().StringVar(&f.inputs.DebugFile, "debug-file", "", "the separate debug `FILE` of a stripped binary")
	f.registerSourceMap(cmd)
}

func (f *inputFlags) registerProfile(cmd *cobra.Command) {
	cmd.Flags().VarP(profilesFlag{&f.inputs}, "profile", "p", "rank by the samples in `FILE`: pprof, perf.data or callgrind (several add up)")
	cmd.Flags().StringVar(&f.inputs.Event, "event", "", "the `EVENT` to take from a profile that has several")
}

// A profilesFlag gathers the profiles of a repeated flag.
type profilesFlag struct{ inputs *report.Inputs }

func (profilesFlag) Type() string { return "string" }

func (f profilesFlag) String() string { return f.inputs.Profile }

func (f profilesFlag) Set(path string) error {
	if f.inputs.Profile == "" {
		f.inputs.Profile = path
	} else {
		f.inputs.MoreProfiles = append(f.inputs.MoreProfiles, path)
	}
	return nil
}

func (f *inputFlags) registerSourceMap(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.sourceMap, "source-map", nil, "find the sources that were under OLD under NEW, given as `OLD=NEW` (repeatable)")
}

// parse returns the inputs that the flags and the paths name.
func (f *inputFlags) parse(ctx context.Context, paths []string) (inputs report.Inputs, err error) {
	inputs = f.inputs
	inputs.Paths = paths
	for _, text := range f.sourceMap {
		mapping, err := source.ParseMapping(text)
		if err != nil {
			return inputs, err
		}
		inputs.SourceMap = append(inputs.SourceMap, mapping)
	}
	inputs.Catalog, err = f.catalog.load(ctx)
	return inputs, err
}

func (f *inputFlags) open(ctx context.Context, paths []string) (*report.Session, error) {
	inputs, err := f.parse(ctx, paths)
	if err != nil {
		return nil, err
	}
	return report.Open(inputs)
}

// What a report shows unless --top says otherwise: a screen of text, or a page of JSON.
const (
	textHotspots  = 3
	jsonHotspots  = 20
	textFunctions = 12
	jsonFunctions = 200
	leastShare    = 0.01
)

// reportFlags say what a report holds and how it is printed.
type reportFlags struct {
	query        report.Query
	at           string
	outcomes     []string
	asJSON, full bool
}

func (f *reportFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.IntVar(&f.query.Top, "top", 0, fmt.Sprintf("show `N` hotspots, or all for 0 (default %d, or %d with --json)", textHotspots, jsonHotspots))
	flags.BoolVar(&f.full, "full", false, "show every finding, note and suggestion of each hotspot")
	flags.BoolVar(&f.query.Callers, "callers", false, "show functions by total time, with their callers and callees, and the path to each hotspot")
	flags.BoolVar(&f.asJSON, "json", false, "print JSON")
	flags.StringVar(&f.query.Function, "function", "", "only hotspots whose function or inlined frame has `TEXT` in its name")
	flags.StringVar(&f.at, "at", "", "only hotspots with code from `FILE:LINE`, or from FILE")
	flags.StringSliceVar(&f.query.Kinds, "kind", nil, "only findings of this `KIND`")
	flags.StringSliceVar(&f.query.Tags, "tag", nil, "only findings with this `TAG`, such as vectorize, inline or alias")
	flags.StringSliceVar(&f.query.Passes, "pass", nil, "only findings with a record of this `PASS`")
	flags.StringSliceVar(&f.outcomes, "outcome", nil, "only findings with this `OUTCOME`: passed, missed, failed or analysis")
}

func (f *reportFlags) parse(cmd *cobra.Command) (query report.Query, err error) {
	query = f.query
	switch {
	case query.Top < 0:
		return query, fmt.Errorf("--top %d: use a number of hotspots, or 0 for all", query.Top)
	case cmd.Flags().Changed("top"):
		query.TopFunctions = query.Top
	case f.asJSON:
		query.Top, query.TopFunctions = jsonHotspots, jsonFunctions
	default:
		query.Top, query.TopFunctions = textHotspots, textFunctions
		if query.Function == "" && f.at == "" {
			query.MinShare = leastShare
		}
	}
	if query.Outcomes, err = parseOutcomes(f.outcomes); err != nil {
		return query, err
	}
	if f.at != "" {
		query.At, err = listing.ParsePlace(f.at)
	}
	return query, err
}

// print writes a report to standard output, and its warnings to standard error.
func (f *reportFlags) print(cmd *cobra.Command, r *result.Report) error {
	for _, warning := range r.Warnings {
		warn(cmd, warning)
	}
	if f.asJSON {
		return printJSON(cmd, r)
	}
	out := cmd.OutOrStdout()
	if f.query.Callers {
		return terminal.Callers(out, terminal.StyleOf(out), r, f.full)
	}
	return terminal.Report(out, terminal.StyleOf(out), r, f.full)
}
