package lsp

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/analysis/report"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/format/pattern"
	"github.com/whyopt/whyopt/internal/program/source"
	"github.com/whyopt/whyopt/remark"
)

// Code with less of the samples than leastShare is not hot, and an editor is not told of it.
const (
	leastShare   = 0.01
	mostHotspots = 50
	// mostColdCopies bounds, for each hotspot, the copies that are named although they are not hot.
	mostColdCopies = 4
)

// A snapshot is what one profile says. A build may overwrite the binary at any time, so all that is
// needed of it is read at the start. The paths in its maps are real ones.
type snapshot struct {
	profile  stamp
	session  *report.Session
	hotspots []*hotspot
	files    map[string]*hotFile
	// real holds the real path of each file, by the compiler's name for it.
	real     map[string]string
	binaries map[string]binaryState
	warnings []string
	// patcher is completed after the first diagnostics have been sent.
	patcher func() *patcher
}

// A binaryState is the last state of a binary that was looked into, and a later one that was not yet.
type binaryState struct{ seen, pending stamp }

// A line is counted from 1, in a file as it was built.
type line struct {
	path   string
	number uint32
}

type hotspot struct {
	result.Hotspot
	// heat holds, for each line that leads to its code from its own frame, a part of all samples.
	heat map[line]float64
	// extents are the first and last lines of each function, inlined or not, that have its code.
	extents [][2]line
	// remarks are those that stand on its code.
	remarks map[line][]result.AnnotatedRemark
	// coldCopies were made from the same source, and are not hot.
	coldCopies []result.Hotspot
	// shape is that of its function, and rebuilt is set while the binary has another.
	shape   shape
	rebuilt bool
}

// A hotFile is a source that a hotspot or a finding names.
type hotFile struct {
	// built is nil for one that had changed before it was read, so that any of its lines may be edited.
	built  []string
	read   stamp
	onDisk *document
	// mapped is for the document that was last asked about.
	mapped *lineMap
}

// reread reports whether the file on disk has changed.
func (f *hotFile) reread() bool {
	if !hasChanged(f.read) {
		return false
	}
	f.read = stampOf(f.read.path)
	f.onDisk = readDocument(f.read.path)
	return true
}

// newSnapshot takes the stamps that the inputs had before the session was opened, so that a rebuild
// since then counts as a change.
func newSnapshot(session *report.Session, profile stamp, inputs []stamp) (*snapshot, error) {
	s := &snapshot{profile: profile, session: session, files: map[string]*hotFile{}, real: map[string]string{}, binaries: map[string]binaryState{}}
	r, err := session.Report(report.Query{Top: mostHotspots, MinShare: leastShare})
	if err != nil {
		return nil, err
	}
	if s.warnings = r.Warnings; r.RankedBy != result.BySamples {
		return s, nil
	}
	ranked, err := session.Ranked()
	if err != nil {
		return nil, err
	}
	for _, binary := range session.Binaries() {
		seen := stampOf(binary.Path())
		if at := slices.IndexFunc(inputs, func(input stamp) bool { return input.path == seen.path }); at >= 0 {
			seen = inputs[at]
		}
		s.binaries[seen.path] = binaryState{seen: seen}
	}
	functions := map[[2]string]*result.Annotation{}
	for _, described := range r.Hotspots {
		h, key := &hotspot{Hotspot: described}, [2]string{described.Binary, described.Function}
		if known := functions[key]; known == nil || len(known.InstructionsIn(h.Ranges[0])) == 0 {
			if functions[key], err = s.binary(h.Binary).Annotate(h.Ranges[0].Start(), report.StandingRemarks); err != nil {
				return nil, err
			}
		}
		s.addCode(h, functions[key], r.Samples.Total)
		if err := h.addColdCopies(ranked, len(r.Hotspots)); err != nil {
			return nil, err
		}
		for _, location := range h.places() {
			s.lineOf(location)
		}
		s.hotspots = append(s.hotspots, h)
	}
	return s, nil
}

func (s *snapshot) binary(path string) report.Binary {
	binaries := s.session.Binaries()
	return binaries[slices.IndexFunc(binaries, func(b report.Binary) bool { return b.Path() == path })]
}

// lineOf returns a location's line, and reads its file if it is the first there.
func (s *snapshot) lineOf(location remark.Location) line {
	if _, known := s.real[location.File]; !known && !location.IsZero() {
		path := realPath(location.File)
		s.real[location.File] = path
		built, err := s.session.Sources().Lines(location.File)
		if err == nil {
			built = append(slices.Clip(built), "") // the text has one more, empty line after its last line end
		}
		if s.files[path] == nil && (err == nil || errors.Is(err, source.ErrChanged)) {
			s.files[path] = &hotFile{built: built, read: stampOf(path), onDisk: readDocument(path)}
		}
	}
	return line{s.real[location.File], location.Line}
}

// places returns the locations that a hotspot's diagnostics may name.
func (h *hotspot) places() []remark.Location {
	places := append([]remark.Location{h.Location}, h.InlinedAt...)
	for _, f := range h.Findings {
		places = append(places, f.Location)
		for _, note := range f.Notes {
			places = append(places, note.Location)
		}
	}
	return places
}

func (h *hotspot) addColdCopies(ranked *report.Ranked, hot int) error {
	for _, rank := range ranked.Copies(h.Rank) {
		if rank > hot && len(h.coldCopies) < mostColdCopies {
			other, err := ranked.Hotspot(rank)
			if err != nil {
				return err
			}
			h.coldCopies = append(h.coldCopies, other)
		}
	}
	return nil
}

// addCode takes a hotspot's heat, extents and remarks from the annotation of its function.
func (s *snapshot) addCode(h *hotspot, a *result.Annotation, total int64) {
	h.shape, h.heat, h.remarks = shapeOf(a), map[line]float64{}, map[line][]result.AnnotatedRemark{}
	type part struct {
		frame int
		path  string
	}
	extents, said := map[part]int{}, map[int]bool{}
	for _, r := range h.Ranges {
		for _, in := range a.InstructionsIn(r) {
			var counted []line
			for frame, location := range a.Chain(&in, len(h.InlinedAt)) {
				at := s.lineOf(location)
				if !slices.Contains(counted, at) {
					h.heat[at], counted = h.heat[at]+float64(in.Samples)/float64(total), append(counted, at)
				}
				if _, known := extents[part{frame, at.path}]; !known {
					extents[part{frame, at.path}], h.extents = len(h.extents), append(h.extents, [2]line{at, at})
				}
				extent := &h.extents[extents[part{frame, at.path}]]
				extent[0].number, extent[1].number = min(extent[0].number, at.number), max(extent[1].number, at.number)
			}
			for _, id := range a.RemarksAt(&in) {
				if r := a.Remarks[id-1]; !said[id] && r.Stands() && !r.Location.IsZero() {
					said[id], h.remarks[s.lineOf(r.Location)] = true, append(h.remarks[s.lineOf(r.Location)], r)
				}
			}
		}
	}
}

// A shape is the same for a function's code wherever the linker puts it.
type shape [sha256.Size]byte

// placed matches the operands that depend on where code and data lie.
var placed = pattern.Lazy(`0x[0-9a-f]+( <|\(%rip\))`)

func shapeOf(a *result.Annotation) shape {
	hash := sha256.New()
	for _, in := range a.Instructions {
		if in.Target == 0 {
			fmt.Fprintln(hash, placed().ReplaceAllString(in.Text, "$1"))
			continue
		}
		target := slices.IndexFunc(a.Ranges, func(r remark.Range) bool { return r.Contains(in.Target) })
		if mnemonic, _, _ := strings.Cut(in.Text, in.Target.String()); target < 0 {
			fmt.Fprintln(hash, mnemonic)
		} else {
			fmt.Fprintln(hash, mnemonic, target, in.Target-a.Ranges[target].Start())
		}
	}
	return shape(hash.Sum(nil))
}

// outdatedBy returns the hotspots of a binary whose function it no longer has in the same shape.
func (s *snapshot) outdatedBy(rebuilt report.Inputs) map[*hotspot]bool {
	outdated := map[*hotspot]bool{}
	session, err := report.Open(rebuilt)
	if err == nil {
		defer session.Close()
	}
	for _, h := range s.hotspots {
		if h.Binary == rebuilt.Paths[0] && (err != nil || !h.isIn(session.Binaries()[0])) {
			outdated[h] = true
		}
	}
	return outdated
}

func (h *hotspot) isIn(binary report.Binary) bool {
	return slices.ContainsFunc(binary.StartsOf(h.Function), func(start remark.Address) bool {
		a, err := binary.Annotate(start, report.StandingRemarks)
		return err == nil && shapeOf(a) == h.shape
	})
}
