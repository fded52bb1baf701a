package profilefile

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/profile"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/remark"
)

// FunctionsInBinaries returns the functions of C and C++ on a profile's stacks and those that are
// inlined into them, by symbol. It passes over files that are the system's, stripped, gone or rebuilt.
func FunctionsInBinaries(p *profile.Profile) []profile.Function {
	frames := make([]map[profile.Frame]bool, len(p.Modules))
	for _, sample := range p.Samples {
		for _, frame := range sample.Stack {
			if frames[frame.Module] == nil {
				frames[frame.Module] = map[profile.Frame]bool{}
			}
			frames[frame.Module][frame] = true
		}
	}
	found := sourcesBySymbol{}
	for module, sampled := range frames {
		if sampled != nil && !p.Modules[module].IsBucket() && !p.Modules[module].IsSystem() {
			found.addModule(p, module, sampled)
		}
	}
	var functions []profile.Function
	for _, symbol := range slices.Sorted(maps.Keys(found)) {
		functions = append(functions, profile.Function{Symbol: symbol, Sources: slices.Compact(slices.Sorted(slices.Values(found[symbol])))})
	}
	return functions
}

type sourcesBySymbol map[string][]string

func (found sourcesBySymbol) addModule(p *profile.Profile, module int, frames map[profile.Frame]bool) {
	identity, err := profile.Identify(p.Modules[module].Path)
	if err != nil {
		return
	}
	if same, _ := p.ModulesOf(identity); !slices.Contains(same, module) {
		return
	}
	binary, err := code.Open(identity.Path, code.Options{AllowStripped: true})
	if err != nil {
		return
	}
	defer binary.Close()
	if !binary.HasSection(".symtab") {
		return
	}
	seen := map[*code.Function]bool{}
	for frame := range frames {
		address, _ := frame.Address(identity.Address)
		if function := binary.FunctionAt(remark.Address(address)); function != nil && !strings.HasSuffix(function.Symbol, "@plt") && !seen[function.Whole()] {
			seen[function.Whole()] = true
			found.add(binary, function.Whole())
		}
	}
}

func (found sourcesBySymbol) add(binary *code.Binary, function *code.Function) {
	var sources []string
	if unit := binary.UnitAt(function.Range.Start()); unit == nil {
		if function.File != "" && language.OfFile(function.File).IsC() {
			sources = []string{path.Base(function.File)}
		}
	} else if written := language.OfUnit(unit.Producer, unit.Name).Language; written == language.Go || written == language.Rust {
		return
	} else {
		sources = []string{path.Base(unit.Name)}
		for instance := range binary.InstanceOf(function).All() {
			if len(instance.Ranges) == 0 {
				continue
			}
			// Under LTO an inlined function may be from a file that was compiled on its own.
			file := cmp.Or(instance.Declared.File, binary.PlaceOf(instance.Ranges[0].Start()).Location.File)
			if name := path.Base(file); file != "" && !slices.Contains(sources, name) {
				sources = append(sources, name)
			}
			if name := cmp.Or(instance.Symbol, instance.Name); name != "" && instance.Parent != nil {
				found[name] = append(found[name], sources[0])
			}
		}
	}
	for _, symbol := range append([]string{function.Symbol}, function.Aliases...) {
		found[symbol] = append(found[symbol], sources...)
	}
}
