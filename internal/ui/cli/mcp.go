package cli

import (
	"github.com/spf13/cobra"

	"github.com/whyopt/whyopt/internal/program/source"
	"github.com/whyopt/whyopt/internal/ui/mcp"
)

func mcpCommand() *cobra.Command {
	var inputs inputFlags
	var roots rootsFlag
	var allowRun bool
	cmd := &cobra.Command{
		Use:   "mcp [INPUT...] [--profile FILE]",
		Short: "Answer a coding agent over the Model Context Protocol",
		Long: `Serve the tools hotspots, why, annotate, explain and diff on standard input and output.

Each call may name its binary and profile; the INPUTs serve for a call that does not. A file that
has been rebuilt is read again. Nothing is run unless --allow-run adds the tools run, compare and try,
with which the agent can run any compiler and any program as you.`,
		Example: `  whyopt mcp
  whyopt mcp ./app --profile whyopt.pprof
  whyopt mcp --allow-run`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			defaults, err := inputs.parse(cmd.Context(), paths)
			if err != nil {
				return err
			}
			// A call's own inputs add no root: whoever starts the server says what may be read.
			if defaults.Roots, err = source.SafeRoots(paths, defaults.SourceMap, roots.extra); err != nil {
				return err
			}
			return mcp.Serve(cmd.Context(), mcp.Options{Defaults: defaults, AllowRun: allowRun, Version: version()})
		},
	}
	inputs.register(cmd, true)
	roots.register(cmd)
	cmd.Flags().BoolVar(&allowRun, "allow-run", false, "add the tools run, compare and try, which compile and run programs")
	return cmd
}
