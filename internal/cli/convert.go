package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/whyopt/whyopt/internal/export"
	"github.com/whyopt/whyopt/internal/format/bitstream"
	"github.com/whyopt/whyopt/internal/format/jsonl"
	"github.com/whyopt/whyopt/internal/format/llvmyaml"
	"github.com/whyopt/whyopt/internal/listing"
)

type convertFlags struct {
	recordFlags
	to, output string
	llvm       int
	// joined has the flags of the formats that join records with samples and sources.
	joined inputFlags
	roots  rootsFlag
}

const convertFormats = "yaml, bitstream, jsonl or html"

func convertCommand() *cobra.Command {
	var f convertFlags
	cmd := &cobra.Command{
		Use:   "convert INPUT... --to FORMAT -o FILE",
		Short: "Write remarks in another format",
		Long: `Write the remarks of the inputs in another format.

  yaml, bitstream  for LLVM's tools; whyopt reads all of it back
  jsonl            the lines of list --json, with what it takes to read them back exactly
  html             the viewer of whyopt serve as one file, with the sources that it shows

FILE appears whole or not at all, and is compressed if its name ends in .gz or .zst.`,
		Example: `  whyopt convert ./app --to yaml -o app.opt.yaml
  whyopt convert build/ --outcome missed --to jsonl -o missed.jsonl.zst
  whyopt convert ./app --profile whyopt.pprof --to html -o app.html`,
		Args: needsInput,
		RunE: f.run,
	}
	f.register(cmd)
	var joined cobra.Command
	f.joined.register(&joined, true)
	cmd.Flags().AddFlagSet(joined.Flags()) // all but --catalog and --debug-file, which it has
	f.roots.register(cmd)
	cmd.Flags().StringVar(&f.to, "to", "", "the `FORMAT`: "+convertFormats)
	cmd.Flags().StringVarP(&f.output, "output", "o", "-", "the `FILE` to write, or - for standard output")
	cmd.Flags().IntVar(&f.llvm, "llvm", 22, "the major `VERSION` of the LLVM that is to read a bitstream")
	return cmd
}

func (f *convertFlags) run(cmd *cobra.Command, inputs []string) error {
	source, err := f.source(cmd, inputs)
	if err != nil {
		return err
	}
	f.joined.catalog, f.joined.inputs.DebugFile = f.catalog, f.debugFile
	write, err := f.writer(cmd, inputs, source)
	if err != nil {
		return err
	}
	if f.output == "-" {
		if f.to == "bitstream" && term.IsTerminal(int(os.Stdout.Fd())) {
			return errors.New("that format is not text: name a file with -o")
		}
		return write(cmd.OutOrStdout())
	}
	kept := append([]string{f.debugFile, f.joined.inputs.Profile}, f.catalog.paths...)
	for _, file := range source.Files {
		kept = append(kept, file.Path)
	}
	if err := export.CheckNotInput(f.output, append(kept, inputs...)); err != nil {
		return err
	}
	return export.WriteFile(f.output, export.Compressed(f.output, write))
}

func (f *convertFlags) writer(cmd *cobra.Command, inputs []string, source *listing.Source) (func(io.Writer) error, error) {
	switch f.to {
	case "html":
		if !reflect.ValueOf(source.Filter).IsZero() {
			return nil, errors.New("--to html takes no filter, since the page has its own")
		}
		return func(out io.Writer) error { return f.roots.writeHTML(cmd.Context(), out, &f.joined, inputs) }, nil
	case "yaml":
		return func(out io.Writer) error { return f.copy(llvmyaml.NewWriter(out), source) }, nil
	case "bitstream":
		return func(out io.Writer) error { return f.copy(bitstream.NewWriter(out, bitstream.LayoutOf(f.llvm)), source) }, nil
	case "jsonl":
		return func(out io.Writer) error {
			writer := jsonl.NewWriter(out, source.Catalog)
			writer.Raw = true
			return f.copy(writer, source)
		}, nil
	}
	return nil, fmt.Errorf("--to %q: use %s", f.to, convertFormats)
}
