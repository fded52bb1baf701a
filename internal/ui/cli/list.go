package cli

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/whyopt/whyopt/internal/analysis/listing"
	"github.com/whyopt/whyopt/internal/format"
	"github.com/whyopt/whyopt/internal/format/jsonl"
	"github.com/whyopt/whyopt/remark"
)

type listFlags struct {
	recordFlags
	countBy []string
	sum     string
	json    bool
}

func listCommand() *cobra.Command {
	var f listFlags
	cmd := &cobra.Command{
		Use:   "list INPUT...",
		Short: "Print, filter and count remarks",
		Long: `Print every remark of the inputs, none hidden or folded, with its copies in the code.

An INPUT is a binary, an object, an archive, LLVM IR, a remark file of LLVM, GCC or Go, a folder of
remark files, or - for standard input. Remark files may be compressed. Those that are named together
with a binary are matched to its code.

--count-by takes the key of an argument, such as Callee, or any of:
  ` + listing.Properties,
		Example: `  whyopt list ./app --outcome missed --tag vectorize
  whyopt list ./app --at blur.c:42 --json
  whyopt list build/ --count-by kind
  whyopt list app.opt.yaml --kind InstructionCount --count-by function --sum NumInstructions`,
		Args: needsInput,
		RunE: f.run,
	}
	f.register(cmd)
	cmd.Flags().StringSliceVar(&f.countBy, "count-by", nil, "count the records by a `PROPERTY`, or by several with commas between")
	cmd.Flags().StringVar(&f.sum, "sum", "", "with --count-by, also add up the numeric argument `KEY`, which may be a pattern")
	cmd.Flags().BoolVar(&f.json, "json", false, "print one JSON object a record, or one for all counts")
	return cmd
}

func (f *listFlags) run(cmd *cobra.Command, inputs []string) error {
	if f.sum != "" && len(f.countBy) == 0 {
		return errors.New("--sum needs --count-by, such as --count-by function")
	}
	source, err := f.source(cmd, inputs)
	if err != nil {
		return err
	}
	if len(f.countBy) > 0 {
		return f.count(cmd, source)
	}
	var writer format.Writer = listing.NewTextWriter(cmd.OutOrStdout(), source.Catalog)
	if f.json {
		writer = jsonl.NewWriter(cmd.OutOrStdout(), source.Catalog)
	}
	return f.copy(writer, source)
}

// copy writes the selected records, and closes the writer.
func (f *recordFlags) copy(writer format.Writer, source *listing.Source) error {
	totals, err := source.Each(writer.Write)
	if err = cmp.Or(err, writer.Close()); err == nil {
		f.log.summarize(totals)
	}
	return err
}

func (f *listFlags) count(cmd *cobra.Command, source *listing.Source) error {
	counter := listing.NewCounter(source.Catalog, f.countBy, f.sum)
	source.IgnoresCopies = !counter.UsesCopies()
	totals, err := source.Each(func(r *remark.Record) error {
		counter.Add(r)
		return nil
	})
	if err != nil {
		return err
	}
	if unknown := counter.Unknown(); len(unknown) > 0 {
		return fmt.Errorf("--count-by %q: no record has such an argument (--count-by arg lists them), and it is none of %s", unknown[0], listing.Properties)
	}
	if counter.NotNumbers > 0 {
		warn(cmd, fmt.Sprintf("warning: values of %s that are no number, and are left out of the sums: %d", f.sum, counter.NotNumbers))
	}
	defer f.log.summarize(totals)
	if f.json {
		return counter.WriteJSON(cmd.OutOrStdout(), totals.Lost)
	}
	return counter.WriteText(cmd.OutOrStdout())
}
