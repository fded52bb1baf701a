// Package profiletest holds what the tests of the samplers and of the readers share.
package profiletest

import (
	"debug/elf"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/profile"
	"github.com/whyopt/whyopt/internal/program/object"
	"github.com/whyopt/whyopt/internal/testenv"
)

// Compile builds a program of the profile package's testdata into dir.
func Compile(t testing.TB, dir, source, name string, flags ...string) string {
	t.Helper()
	source = testenv.Path(t, "internal", "profile", "testdata", source)
	testenv.Run(t, dir, append([]string{testenv.Tool(t, "gcc"), "-O1", "-w", "-pthread", "-o", name, source}, flags...)...)
	return filepath.Join(dir, name)
}

// Namer returns a function that names the function of the binary in which a frame lies, if it is in the binary.
func Namer(t testing.TB, p *profile.Profile, path string) func(profile.Frame) (name string, inBinary bool) {
	t.Helper()
	b, err := profile.Identify(path)
	if err != nil {
		t.Fatal(err)
	}
	modules, err := p.ModulesOf(b)
	if err != nil {
		t.Fatal(err)
	}
	file, err := object.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	symbols, err := file.Symbols()
	if err != nil {
		t.Fatal(err)
	}
	names := map[profile.Address]string{}
	return func(frame profile.Frame) (string, bool) {
		if !slices.Contains(modules, frame.Module) {
			return "", false
		}
		address, _ := frame.Address(b.Address)
		if _, known := names[address]; !known {
			if i := slices.IndexFunc(symbols, func(s elf.Symbol) bool { return uint64(address)-s.Value < s.Size }); i >= 0 {
				names[address] = symbols[i].Name
			}
		}
		return names[address], true
	}
}

// ByFunction charges each sample to the first function of the binary on its stack. The key is the
// function's name, after the leaf's module if that is another.
func ByFunction(t testing.TB, p *profile.Profile, path string) map[string]int64 {
	t.Helper()
	name, counts := Namer(t, p, path), map[string]int64{}
	for _, sample := range p.Samples {
		var key []string
		for depth, frame := range sample.Stack {
			function, inBinary := name(frame)
			if function != "" {
				key = append(key, function)
			}
			if inBinary {
				break
			}
			if depth == 0 {
				key = append(key, p.Modules[frame.Module].Name())
			}
		}
		counts[strings.Join(key, " < ")] += sample.Count
	}
	return counts
}

// WantShare checks that key has about one of so many equal parts of the samples.
func WantShare(t testing.TB, p *profile.Profile, counts map[string]int64, key string, parts float64) {
	t.Helper()
	if share := float64(counts[key]) / float64(p.Total()) * parts; share < 0.5 || share > 1.6 {
		t.Errorf("%q has %d of %d samples, want about 1/%g: %v", key, counts[key], p.Total(), parts, counts)
	}
}

// WantMatch checks that the profile is of the binary, or is refused with the given words.
func WantMatch(t testing.TB, p *profile.Profile, path, refusal string) {
	t.Helper()
	b, err := profile.Identify(path)
	if err != nil {
		t.Fatal(err)
	}
	_, err = p.ModulesOf(b)
	if refusal == "" && err != nil || refusal != "" && (!errors.Is(err, profile.ErrOtherBinary) || !strings.Contains(err.Error(), refusal)) {
		t.Errorf("%s: got %v, want %q", path, err, refusal)
	}
}
