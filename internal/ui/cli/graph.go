package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/whyopt/whyopt/internal/analysis/report"
	"github.com/whyopt/whyopt/internal/ui/dot"
	"github.com/whyopt/whyopt/internal/ui/export"
)

type graphFlags struct {
	inputs              inputFlags
	format, output      string
	calls, full, asJSON bool
}

func graphCommand() *cobra.Command {
	var f graphFlags
	cmd := &cobra.Command{
		Use:   "graph BINARY FUNCTION [REMARKS...] [--profile FILE]",
		Short: "Draw a function's control flow, or the hot calls",
		Long: `Draw a function's control-flow graph, with heat, the role of each loop, and the remarks. FUNCTION
and REMARKS are as for annotate.

With --calls, draw its callers and callees instead, with the inliner's decision on each edge.
FUNCTION may then be left out, or be "", for the whole hot call graph.`,
		Example: `  whyopt graph ./app blur --profile whyopt.pprof -o blur.svg
  whyopt graph ./app --calls --profile whyopt.pprof | dot -Tpng -o calls.png`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 || len(args) == 1 && !f.calls {
				return errors.New("graph needs a binary, and a function or --calls, as in: whyopt graph ./app main")
			}
			return nil
		},
		RunE: f.run,
	}
	f.inputs.register(cmd, true)
	flags := cmd.Flags()
	flags.BoolVar(&f.calls, "calls", false, "draw the call graph")
	flags.StringVar(&f.format, "to", "", "the `FORMAT`: dot, or svg, which needs Graphviz (default svg for -o FILE.svg, else dot)")
	flags.StringVarP(&f.output, "output", "o", "", "write to `FILE`, not to standard output")
	flags.BoolVar(&f.full, "full", false, "abridge neither cold code, long blocks nor lists of remarks")
	flags.BoolVar(&f.asJSON, "json", false, "print the graph's data as JSON")
	cmd.MarkFlagsMutuallyExclusive("json", "to")
	cmd.MarkFlagsMutuallyExclusive("json", "output")
	return cmd
}

func (f *graphFlags) run(cmd *cobra.Command, args []string) error {
	if f.format != "" && f.format != "dot" && f.format != "svg" {
		return fmt.Errorf("--to %s: use dot or svg", f.format)
	}
	if extension := filepath.Ext(f.output); f.format == "" && slices.Contains([]string{".png", ".pdf", ".jpg"}, extension) {
		return fmt.Errorf("-o %s: graph writes DOT or SVG; for this format, pipe it to: dot -T%s", f.output, extension[1:])
	}
	inputs := slices.Concat(args[:1], args[min(2, len(args)):], f.inputs.catalog.paths, f.inputs.inputs.MoreProfiles, []string{f.inputs.inputs.Profile, f.inputs.inputs.DebugFile})
	if err := export.CheckNotInput(f.output, inputs); err != nil {
		return err
	}
	if f.calls {
		calls, err := askAbout(cmd, &f.inputs, args, (*report.Session).CallGraph)
		if err != nil {
			return err
		}
		return printGraph(cmd, f, calls, calls.Warnings, dot.Calls)
	}
	a, err := askAbout(cmd, &f.inputs, args, (*report.Session).Annotate)
	if err != nil {
		return err
	}
	return printGraph(cmd, f, a, a.Warnings, dot.Flow)
}

func printGraph[T any](cmd *cobra.Command, f *graphFlags, result *T, warnings []string, draw func(*T, bool) []byte) (err error) {
	for _, warning := range warnings {
		warn(cmd, warning)
	}
	if f.asJSON {
		return printJSON(cmd, result)
	}
	graph := draw(result, f.full)
	if f.format == "svg" || f.format == "" && filepath.Ext(f.output) == ".svg" {
		status := progress{cmd: cmd}
		status.step("laying out")
		defer status.done()
		if graph, err = dot.SVG(cmd.Context(), graph); err != nil {
			return err
		}
	}
	if f.output != "" && f.output != "-" {
		return os.WriteFile(f.output, graph, 0o666)
	}
	_, err = cmd.OutOrStdout().Write(graph)
	return err
}
