package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/analysis/listing"
	"github.com/whyopt/whyopt/internal/analysis/report"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/format"
	"github.com/whyopt/whyopt/internal/format/input"
	"github.com/whyopt/whyopt/internal/profile"
	"github.com/whyopt/whyopt/internal/ui/export"
	"github.com/whyopt/whyopt/remark"
)

// withReport calls use with a report of all hotspots, and the selector that the flags describe.
func (c *conversion) withReport(use func(*report.Session, *result.Report, *listing.Selector) error) error {
	filter, err := c.parseFilter()
	if err != nil {
		return err
	}
	status := progress{cmd: c.cmd}
	status.step("reading")
	defer status.done()
	session, err := c.opening.open(c.cmd.Context(), c.inputs)
	if err != nil {
		return err
	}
	defer session.Close()
	r, err := session.Report(report.Query{})
	if err != nil {
		return err
	}
	for _, warning := range r.Warnings {
		warn(c.cmd, warning)
	}
	return use(session, r, filter.Selector(session.Catalog()))
}

func (c *conversion) toSARIF() error {
	if len(c.args) > 0 {
		return errors.New("--arg selects records, and sarif holds findings: use --text")
	}
	root, err := os.Getwd()
	if err != nil {
		return err
	}
	return c.withReport(func(session *report.Session, r *result.Report, selector *listing.Selector) error {
		sarif := export.SARIF{Catalog: session.Catalog(), Version: version(), Root: root, Input: root}
		if files := session.Files(); len(files) > 0 {
			sarif.Input = files[0].Path
		}
		sarif.Selects = func(h *result.Hotspot, f *result.Finding) bool {
			like := remark.Record{
				Name: f.Kind, Outcome: f.Outcome, Function: h.Function, Location: f.Location, InlinedAt: h.InlinedAt,
				Args: []remark.Arg{{Key: remark.TextKey, Value: f.Message}},
			}
			return selector.Selects(&like) || slices.ContainsFunc(f.Passes, func(pass string) bool {
				like.Pass = pass
				return selector.Selects(&like)
			})
		}
		return c.save(session.Files(), func(out io.Writer) error {
			cut, err := sarif.Write(out, r)
			if cut > 0 {
				warn(c.cmd, fmt.Sprintf("the %d coldest findings are left out, since code scanning takes 25,000 and 10 MB: narrow them with --tag or --outcome", cut))
			}
			return err
		})
	})
}

func (c *conversion) toPprof() error {
	if err := c.checkNotTerminal(); err != nil {
		return err
	}
	if c.opening.inputs.Profile == "" {
		return c.copyRecords(func(out io.Writer, kinds *catalog.Catalog) format.Writer { return export.NewRecordProfile(out, kinds) })
	}
	return c.withReport(func(session *report.Session, r *result.Report, selector *listing.Selector) error {
		return c.save(session.Files(), func(out io.Writer) error { return export.WriteSamples(out, session, r, selector.Selects) })
	})
}

var errSharedBuildID = errors.New("each binary has a partition of its own: leave out --build-id, or convert one binary at a time")

func (c *conversion) toParquet() error {
	if c.output == "-" {
		return errors.New("parquet is a folder of tables: name the folder with -o")
	}
	if c.buildID != "" {
		if err := export.CheckBuildID(c.buildID); err != nil {
			return err
		}
	}
	if c.opening.inputs.Profile != "" {
		return c.withReport(c.sampledPartitions)
	}
	source, err := c.source(c.cmd, c.inputs)
	if err != nil {
		return err
	}
	builds := [][]input.File{source.Files}
	if binaries := input.Binaries(source.Files); len(binaries) > 1 {
		if c.buildID != "" {
			return errSharedBuildID
		}
		if len(binaries) < len(source.Files) {
			return errors.New("it is not known which binary the other inputs belong to: convert one binary at a time")
		}
		builds = slices.Collect(slices.Chunk(binaries, 1))
	}
	for _, source.Files = range builds {
		var binary string
		if binaries := input.Binaries(source.Files); len(binaries) > 0 {
			binary = binaries[0].Path
		}
		err := c.partition(binary, source.Catalog, func(p *export.Partition) error {
			totals, err := source.Each(p.Write)
			c.log.summarize(totals)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *conversion) sampledPartitions(session *report.Session, r *result.Report, selector *listing.Selector) error {
	programs := session.Binaries()
	if len(programs) > 1 && c.buildID != "" {
		return errSharedBuildID
	}
	fill := func(p *export.Partition, program report.Binary) error {
		for record, err := range program.Records() {
			if err == nil && selector.Selects(record) {
				err = p.Write(record)
			}
			if err != nil {
				return err
			}
		}
		if err := p.WriteSamples(program, r); err != nil || program != programs[0] {
			return err
		}
		return p.WriteOtherSamples(r.Samples)
	}
	for _, program := range programs {
		if err := c.partition(program.Path(), session.Catalog(), func(p *export.Partition) error { return fill(p, program) }); err != nil {
			return err
		}
	}
	return nil
}

// partition writes the tables of one build. binary is empty for a build that is known by its records alone.
func (c *conversion) partition(binary string, kinds *catalog.Catalog, fill func(*export.Partition) error) error {
	id := c.buildID
	if id == "" && binary != "" {
		// One that cannot be identified, such as a GPU's, goes by its records too.
		if identity, err := profile.Identify(binary); err == nil {
			id = cmp.Or(identity.BuildID, identity.Digest)
		}
	}
	p, err := export.NewPartition(c.output, kinds)
	if err != nil {
		return err
	}
	defer p.Discard()
	if err := fill(p); err != nil {
		return err
	}
	if id, err = p.Commit(id); err == nil {
		warn(c.cmd, fmt.Sprintf("wrote build_id=%s in %s", id, c.output))
	}
	return err
}
