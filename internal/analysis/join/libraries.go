package join

import (
	"slices"
	"sync"

	"github.com/whyopt/whyopt/internal/profile"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/remark"
)

// Libraries names the code of a profile's modules that are no programs. Each is opened when its
// symbols are first needed.
type Libraries struct {
	profile *profile.Profile
	mutex   sync.Mutex
	opened  map[int]library
}

// A library has no binary if its file is gone, or is no longer the profiled one.
type library struct {
	binary *code.Binary
	layout profile.Layout
}

// NewLibraries returns those of a profile, which must be closed.
func NewLibraries(p *profile.Profile) *Libraries {
	return &Libraries{profile: p, opened: map[int]library{}}
}

// FunctionAt returns the function that holds a frame, or nil.
func (l *Libraries) FunctionAt(frame profile.Frame) *code.Function {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	found, sought := l.opened[frame.Module]
	if !sought {
		found = l.open(frame.Module)
		l.opened[frame.Module] = found
	}
	address, ok := frame.Address(found.layout.Address)
	if !ok || found.binary == nil {
		return nil
	}
	if function := found.binary.FunctionAt(remark.Address(address)); function != nil {
		return function.Whole()
	}
	return nil
}

func (l *Libraries) open(index int) library {
	module := l.profile.Modules[index]
	if module.IsBucket() {
		return library{}
	}
	identity, err := profile.Identify(module.Path)
	if err != nil {
		return library{}
	}
	if same, _ := l.profile.ModulesOf(identity); !slices.Contains(same, index) {
		return library{}
	}
	binary, _ := code.Open(module.Path, code.Options{AllowStripped: true}) // without it, its code goes by its name
	return library{binary, identity.Layout}
}

// Close closes those that were opened.
func (l *Libraries) Close() {
	for _, found := range l.opened {
		if found.binary != nil {
			found.binary.Close()
		}
	}
}
