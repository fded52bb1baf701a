package locate

import (
	"path"
	"strings"

	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/remark"
)

// A line is a key under which differently spelt paths of one file meet.
type line struct {
	base   string
	number uint32
}

func lineOf(l remark.Location) line { return line{baseName(l.File), l.Line} }

func baseName(file string) string { return file[strings.LastIndexAny(file, `/\`)+1:] }

// A site is one appearance of a source location in a function.
type site struct {
	// instance holds the location.
	instance *code.Instance
	location remark.Location
	// One of these is set, unless the site is the line that declares the function.
	instruction *code.Instruction
	inlined     *code.Instance
}

// A survey is a function's code, arranged by source location.
type survey struct {
	body      *code.Body
	directory string
	// places has one entry for each instruction of body.
	places []code.Place
	sites  map[line][]site
	files  map[[2]string]bool
}

func newSurvey(binary *code.Binary, function *code.Function, unit *code.Unit) *survey {
	s := &survey{body: binary.Disassemble(function), directory: unit.Directory, sites: map[line][]site{}, files: map[[2]string]bool{}}
	add := func(at site) {
		if !at.location.IsZero() {
			s.sites[lineOf(at.location)] = append(s.sites[lineOf(at.location)], at)
		}
	}
	s.places = make([]code.Place, len(s.body.Instructions))
	for i := range s.body.Instructions {
		in := &s.body.Instructions[i]
		if place := binary.PlaceOf(in.Address); !place.Borrowed && in.Class&code.Nop == 0 {
			s.places[i] = place
			add(site{instance: place.Instance, location: place.Location, instruction: in})
		}
	}
	root := binary.InstanceOf(function)
	add(site{instance: root, location: root.Declared})
	for in := range root.All() {
		if len(in.Ranges) > 0 {
			add(site{instance: in.Parent, location: in.CallSite, inlined: in})
		}
	}
	return s
}

func (s *survey) placeOf(in *code.Instruction) code.Place {
	return s.places[s.body.IndexAt(in.Address)]
}

// sitesAt returns the appearances of a record's location.
func (s *survey) sitesAt(l remark.Location) []site {
	var found []site
	for _, at := range s.sites[lineOf(l)] {
		if s.same(l, at.location) {
			found = append(found, at)
		}
	}
	return found
}

// same compares a record's location with one from debug information. Either may lack a column.
func (s *survey) same(recorded, built remark.Location) bool {
	return (recorded.Column == built.Column || recorded.Column == 0 || built.Column == 0) && s.sameLine(recorded, built)
}

func (s *survey) sameLine(recorded, built remark.Location) bool {
	return recorded.Line == built.Line && s.sameFile(recorded.File, built.File)
}

func (s *survey) sameFile(recorded, built string) bool {
	key := [2]string{recorded, built}
	same, known := s.files[key]
	if !known {
		same = sameFile(s.directory, recorded, built)
		s.files[key] = same
	}
	return same
}

// sameFile accepts one path as the end of the other where either is relative, since the linker may
// have run elsewhere, and -ffile-prefix-map and -trimpath change only the debug information.
func sameFile(directory, recorded, built string) bool {
	recorded = path.Clean(strings.ReplaceAll(recorded, `\`, "/"))
	if recorded == built || path.Join(directory, recorded) == built {
		return true
	}
	endsWith := func(whole, end string) bool {
		for strings.HasPrefix(end, "../") {
			end = end[len("../"):]
		}
		return !path.IsAbs(end) && strings.HasSuffix("/"+whole, "/"+end)
	}
	return endsWith(built, recorded) || endsWith(recorded, built)
}
