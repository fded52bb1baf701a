package pprof

import (
	"cmp"
	"slices"

	proto "github.com/google/pprof/profile"

	"github.com/whyopt/whyopt/internal/profile"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/object"
	"github.com/whyopt/whyopt/remark"
)

// addLines gives the locations in files with line tables their functions and lines. go tool pprof finds
// only some by itself, and go build -pgo none; that needs each function's first line too.
func (w *writer) addLines(p *profile.Profile) {
	functions := map[proto.Function]*proto.Function{}
	for i, mapping := range w.Mapping {
		binary, layout := openLines(p, i)
		if binary == nil {
			continue
		}
		for j, location := range w.Location {
			if location.Mapping != mapping {
				continue
			}
			address, _ := w.frames[j].Address(layout.Address)
			for _, frame := range binary.Frames(remark.Address(address)) {
				name := cmp.Or(frame.Symbol, frame.Name)
				f := proto.Function{Name: name, SystemName: name, Filename: frame.Location.File, StartLine: int64(frame.Instance.Declared.Line)}
				if functions[f] == nil {
					functions[f] = new(f)
					w.Function = append(w.Function, functions[f])
					functions[f].ID = uint64(len(w.Function))
				}
				location.Line = append(location.Line, proto.Line{Function: functions[f], Line: int64(frame.Location.Line)})
			}
		}
		mapping.HasFunctions, mapping.HasFilenames, mapping.HasLineNumbers, mapping.HasInlineFrames = true, true, true, true
		binary.Close()
	}
}

// openLines returns a module if it has line tables of its own, and its file is still the profiled one.
func openLines(p *profile.Profile, module int) (*code.Binary, profile.Layout) {
	path := p.Modules[module].Path
	if p.Modules[module].IsBucket() {
		return nil, nil
	}
	identity, err := profile.Identify(path)
	if err != nil {
		return nil, nil
	}
	file, err := object.Open(path)
	if err != nil {
		return nil, nil
	}
	defer file.Close()
	if same, _ := p.ModulesOf(identity); !file.Has(".debug_line") || !slices.Contains(same, module) {
		return nil, nil
	}
	binary, _ := code.Open(path, code.Options{AllowStripped: true})
	return binary, identity.Layout
}
