package join

import (
	"debug/buildinfo"
	"sync"

	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/internal/program/language/routine"
)

// The buckets for code that is linked into a program, and does for it what libc does for C.
const (
	GoCollector   = "[Go collector]" // the garbage collector's work that no call of the user's leads to
	GoRuntime     = "[Go runtime]"
	GoLibrary     = "[Go library]" // the rest of the standard library
	RustAllocator = "[Rust allocator]"
)

// support tells a program's own functions from those that its language brings along.
type support struct {
	program *Program
	// goModules are the modules of a Go program. There are none if its build information is gone.
	goModules []string
	mutex     sync.Mutex
	buckets   map[*code.Function]string
}

func newSupport(program *Program) *support {
	s := &support{program: program, buckets: map[*code.Function]string{}}
	if info, err := buildinfo.ReadFile(program.Binary.Path); err == nil {
		s.goModules = []string{info.Path, info.Main.Path}
		for _, module := range info.Deps {
			s.goModules = append(s.goModules, module.Path)
		}
	}
	return s
}

// bucketOf returns the bucket of a supporting function, and "" for one of the program's own.
func (s *support) bucketOf(function *code.Function) string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	bucket, known := s.buckets[function]
	if !known {
		bucket = s.classify(function)
		s.buckets[function] = bucket
	}
	return bucket
}

func (s *support) classify(function *code.Function) string {
	if routine.RustAllocator(function.Symbol) != 0 {
		return RustAllocator
	}
	if s.goModules == nil {
		return ""
	}
	binary := s.program.Binary
	unit := binary.UnitAt(function.Range.Start())
	if unit == nil || language.OfUnit(unit.Producer, unit.Name).Language != language.Go || !language.IsStandardGo(unit.Name, s.goModules) {
		return ""
	}
	// Whoever has the remarks of a standard package wants it explained. An error shows when they are read again.
	if records, err := s.program.Records.InFunction(binary.Disassemble(function)); err != nil || len(records) > 0 {
		return ""
	}
	if language.IsGoRuntime(unit.Name) {
		return GoRuntime
	}
	return GoLibrary
}

// IsSupport reports whether a profile counts a function of the program as a library's.
func (p *Program) IsSupport(function *code.Function) bool {
	return p.support != nil && p.support.bucketOf(function) != ""
}
