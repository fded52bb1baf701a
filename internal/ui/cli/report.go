package cli

import (
	"github.com/spf13/cobra"

	"github.com/whyopt/whyopt/internal/analysis/report"
	"github.com/whyopt/whyopt/internal/analysis/result"
)

func reportCommand() *cobra.Command {
	var inputs inputFlags
	var flags reportFlags
	cmd := &cobra.Command{
		Use:   "report INPUT... [--profile FILE]",
		Short: "Show the hotspots, hottest first, each with its cause",
		Long: `Show the hotspots, hottest first, each with its cause and a change to try.

An INPUT is a binary from whyopt build, or any binary with line tables followed by its remark
files. Without a profile, hotspots are ranked by PGO counts, else by loop depth. Remark files
alone are ranked by function.`,
		Example: `  whyopt report ./app --profile whyopt.pprof
  whyopt report ./app --profile perf.data --top 10 --tag vectorize
  whyopt report ./app build/ --json`,
		Args: needsInput,
		RunE: func(cmd *cobra.Command, paths []string) error {
			query, err := flags.parse(cmd)
			if err != nil {
				return err
			}
			r, err := answer(cmd, &inputs, paths, query)
			if err != nil {
				return err
			}
			return flags.print(cmd, r)
		},
	}
	inputs.register(cmd, true)
	flags.register(cmd)
	return cmd
}

func answer(cmd *cobra.Command, inputs *inputFlags, paths []string, query report.Query) (*result.Report, error) {
	status := progress{cmd: cmd}
	status.step("reading")
	defer status.done()
	session, err := inputs.open(cmd.Context(), paths)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	return session.Report(query)
}
