package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/format"
	"github.com/whyopt/whyopt/internal/format/bitstream"
	"github.com/whyopt/whyopt/internal/format/input"
	"github.com/whyopt/whyopt/internal/format/jsonl"
	"github.com/whyopt/whyopt/internal/format/llvmyaml"
	"github.com/whyopt/whyopt/internal/ui/export"
	"github.com/whyopt/whyopt/internal/ui/web"
)

// A target is a format that convert writes.
type target struct {
	name, about string
	write       func(*conversion) error
	// usesProfile is false for a format that has no place for samples.
	usesProfile bool
}

func targets() []target {
	return []target{
		{"yaml", "for LLVM's tools; whyopt reads all of it back", (*conversion).toYAML, false},
		{"bitstream", "the same, for the LLVM that --llvm names", (*conversion).toBitstream, false},
		{"jsonl", "the lines of list --json, with what it takes to read them back exactly", (*conversion).toJSONL, false},
		{"sarif", "the findings, for code scanning", (*conversion).toSARIF, true},
		{"pprof", "the profile's samples, or else the records, labelled with kinds", (*conversion).toPprof, true},
		{"parquet", "tables of records, copies and samples, in a folder partitioned by build id", (*conversion).toParquet, true},
		{"html", "the viewer of whyopt serve as one file, with the sources that it shows", (*conversion).toHTML, true},
	}
}

// A conversion is one run of convert.
type conversion struct {
	recordFlags
	opening             inputFlags
	roots               rootsFlag
	to, output, buildID string
	llvm                int

	cmd    *cobra.Command
	inputs []string
}

func convertCommand() *cobra.Command {
	var c conversion
	var names []string
	var list strings.Builder
	for _, t := range targets() {
		names = append(names, t.name)
		fmt.Fprintf(&list, "  %-10s %s\n", t.name, t.about)
	}
	cmd := &cobra.Command{
		Use:   "convert INPUT... --to FORMAT -o FILE",
		Short: "Write remarks in another format",
		Long: "Write the remarks of the inputs in another format.\n\n" + list.String() +
			"\nFILE appears whole or not at all, and is compressed if its name ends in .gz or .zst.",
		Example: `  whyopt convert ./app --to yaml -o app.opt.yaml
  whyopt convert build/ --outcome missed --to jsonl -o missed.jsonl.zst
  whyopt convert ./app --profile whyopt.pprof --to html -o app.html
  whyopt convert ./app --profile whyopt.pprof --to sarif -o whyopt.sarif
  whyopt convert ./app --profile whyopt.pprof --to parquet -o fleet/`,
		Args: needsInput,
		RunE: func(cmd *cobra.Command, inputs []string) error {
			at := slices.Index(names, c.to)
			if at < 0 {
				return fmt.Errorf("--to %q: use one of %s", c.to, strings.Join(names, ", "))
			}
			if c.opening.inputs.Profile != "" && !targets()[at].usesProfile {
				return fmt.Errorf("%s has no place for samples: leave out --profile, or convert to pprof or parquet", c.to)
			}
			c.cmd, c.inputs = cmd, inputs
			c.opening.catalog, c.opening.inputs.DebugFile = c.catalog, c.debugFile
			return targets()[at].write(&c)
		},
	}
	c.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&c.to, "to", "", "the `FORMAT`: "+strings.Join(names, ", "))
	flags.StringVarP(&c.output, "output", "o", "-", "the `FILE` to write, or - for standard output")
	flags.IntVar(&c.llvm, "llvm", 22, "the major `VERSION` of the LLVM that is to read a bitstream")
	flags.StringVar(&c.buildID, "build-id", "", "the `NAME` of the parquet partition, in place of the binary's build id")
	c.opening.registerProfile(cmd)
	c.opening.registerSourceMap(cmd)
	c.roots.register(cmd)
	return cmd
}

func (c *conversion) toYAML() error {
	return c.copyRecords(func(out io.Writer, _ *catalog.Catalog) format.Writer { return llvmyaml.NewWriter(out) })
}

func (c *conversion) toBitstream() error {
	if err := c.checkNotTerminal(); err != nil {
		return err
	}
	return c.copyRecords(func(out io.Writer, _ *catalog.Catalog) format.Writer {
		return bitstream.NewWriter(out, bitstream.LayoutOf(c.llvm))
	})
}

func (c *conversion) toJSONL() error {
	return c.copyRecords(func(out io.Writer, kinds *catalog.Catalog) format.Writer {
		writer := jsonl.NewWriter(out, kinds)
		writer.Raw = true
		return writer
	})
}

// copyRecords streams the selected records to the output.
func (c *conversion) copyRecords(newWriter func(io.Writer, *catalog.Catalog) format.Writer) error {
	source, err := c.source(c.cmd, c.inputs)
	if err != nil {
		return err
	}
	return c.save(source.Files, func(out io.Writer) error { return c.copy(newWriter(out, source.Catalog), source) })
}

func (c *conversion) toHTML() error {
	filter, err := c.parseFilter()
	if err != nil {
		return err
	}
	if !reflect.ValueOf(filter).IsZero() {
		return errors.New("--to html takes no filter, since the page has its own")
	}
	session, err := c.roots.open(c.cmd.Context(), &c.opening, c.inputs)
	if err != nil {
		return err
	}
	defer session.Close()
	return c.save(session.Files(), func(out io.Writer) error { return web.Export(out, session, pageTitle(c.inputs)) })
}

// save makes the output of what write writes, unless that would replace one of the files or another input.
func (c *conversion) save(files []input.File, write func(io.Writer) error) error {
	if c.output == "-" {
		return write(c.cmd.OutOrStdout())
	}
	kept := slices.Concat([]string{c.debugFile, c.opening.inputs.Profile}, c.opening.inputs.MoreProfiles, c.catalog.paths, c.inputs)
	for _, file := range files {
		kept = append(kept, file.Path)
	}
	if err := export.CheckNotInput(c.output, kept); err != nil {
		return err
	}
	if c.to == "pprof" { // which is compressed by nature
		return export.WriteFile(c.output, write)
	}
	return export.WriteFile(c.output, export.Compressed(c.output, write))
}

func (c *conversion) checkNotTerminal() error {
	if c.output == "-" && term.IsTerminal(int(os.Stdout.Fd())) {
		return errors.New("that format is not text: name a file with -o")
	}
	return nil
}
