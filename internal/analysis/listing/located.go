package listing

import (
	"errors"
	"slices"

	"github.com/whyopt/whyopt/internal/analysis/locate"
	"github.com/whyopt/whyopt/internal/format"
	"github.com/whyopt/whyopt/internal/format/input"
	"github.com/whyopt/whyopt/internal/format/section"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/remark"
)

// locate offers the records of the binaries that have some to tie by location, and returns the files
// that are left to read.
func (w *walk) locate() ([]input.File, error) {
	left, sides := slices.Clone(w.Files), input.SideFiles(w.Files)
	binaries := input.Binaries(w.Files)
	if len(binaries) > 1 && len(sides) > 0 {
		w.warnUntied(sides[0].Path, errors.New("name one binary only"))
		sides = nil
	}
	for _, binary := range binaries {
		done, err := w.locateIn(binary.Path, sides)
		if err != nil {
			return nil, err
		}
		if done {
			left = slices.DeleteFunc(left, func(f input.File) bool { return f.Path == binary.Path || len(sides) > 0 && f.Format.IsSideFile() })
		}
	}
	return left, nil
}

// locateIn reports whether it has offered the records of the binary and the side files. If not,
// they are to be read as they are, which also reports what is wrong with the binary.
func (w *walk) locateIn(path string, sides []input.File) (bool, error) {
	binary, err := code.Open(path, code.Options{DebugFile: w.Options.DebugFile})
	if err != nil {
		if len(sides) > 0 {
			w.warnUntied(path, err)
		}
		return false, nil
	}
	defer binary.Close()
	embedded, err := locate.OpenSection(binary)
	if err != nil || len(sides) == 0 && (embedded == nil || !slices.ContainsFunc(embedded.Modules(), isFromSideFile)) {
		return false, nil
	}
	if err := binary.CheckLines(); err != nil {
		w.warnUntied(path, err)
		return false, nil
	}
	index := locate.NewIndex(binary, embedded, w.Catalog)
	err = w.read(sides, func(record *remark.Record) error {
		index.Add(record)
		return nil
	})
	if err != nil {
		return false, err
	}
	repeated, err := index.RepeatedSource()
	if err != nil {
		return false, err
	}
	if repeated != "" && w.Options.Warn != nil {
		w.Options.Warn(input.Warning{Path: path, Problem: format.Problem{Message: locate.RepeatWarning(repeated)}})
	}
	for record, err := range index.All() {
		if err == nil {
			err = w.offer(record)
		}
		if err != nil {
			return false, err
		}
	}
	return true, nil
}

func isFromSideFile(m section.Module) bool { return !m.Carried && m.Records > 0 }

func (w *walk) warnUntied(path string, cause error) {
	if w.Options.Warn != nil {
		w.Options.Warn(input.Warning{Path: path, Problem: format.Problem{Message: "remarks are listed without their code: " + cause.Error()}})
	}
}
