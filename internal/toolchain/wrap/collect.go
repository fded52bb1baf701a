package wrap

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/internal/toolchain/compiler"
	"github.com/whyopt/whyopt/internal/toolchain/response"
	"github.com/whyopt/whyopt/internal/toolchain/sidefile"
	"github.com/whyopt/whyopt/plugin/filter"
)

// collectScratch plans to embed all that lands in the scratch folder in the call's one output.
func (j *job) collectScratch(call compiler.CCall, p *plan) {
	source := ""
	if sources := call.Sources(); len(sources) > 0 {
		source = sources[0]
	}
	output := compiler.Absolute(call.OutputOf(source), j.Dir)
	p.collect = func() error { return j.origin(call, output).Embed(output, filesFrom(j.scratch+"/")) }
}

// collectNamed plans to embed record files from where the compiler chooses to write them. They
// are removed afterwards unless they are the user's: asked for, or there before.
func (j *job) collectNamed(call compiler.CCall, p *plan, askedFor bool) error {
	steps, err := compiler.Ask(false, j.Dir, j.compiler.Path, slices.Concat([]string{"-###"}, j.withFlags(p.after))...)
	if err != nil {
		return err
	}
	// prefixes holds, by output, how the paths of its record files begin.
	prefixes := map[string][]string{}
	for line := range strings.Lines(steps) {
		words := response.SplitWords(line)
		prefix := recordPrefix(words)
		if prefix == "" || line[0] != ' ' {
			continue
		}
		output := compiler.Absolute(call.OutputOf(sourceOfStep(words)), j.Dir)
		prefixes[output] = append(prefixes[output], compiler.Absolute(prefix, j.Dir))
	}
	if output := compiler.Absolute(call.OutputOf(""), j.Dir); j.compiler.Family == language.GCC && call.Stop == compiler.AtLink && call.LTO() {
		prefixes[output] = append(prefixes[output], output+".ltrans", output+".wpa")
	}
	written := func(prefixes []string) (files []string) {
		for _, prefix := range prefixes {
			files = append(files, filesFrom(prefix)...)
		}
		if j.compiler.Family == language.GCC {
			files = slices.DeleteFunc(files, func(file string) bool { return !strings.HasSuffix(file, gccRecordSuffix) })
		}
		slices.Sort(files)
		return slices.Compact(files)
	}
	var all []string
	for _, some := range prefixes {
		all = append(all, some...)
	}
	before := written(all)
	p.collect = func() error {
		for output, some := range prefixes {
			if err := j.origin(call, output).Embed(output, written(some)); err != nil {
				return err
			}
		}
		return nil
	}
	p.litter = func() []string {
		return slices.DeleteFunc(written(all), func(file string) bool { return askedFor || slices.Contains(before, file) })
	}
	return nil
}

// origin describes the records that go into one of a call's outputs.
func (j *job) origin(call compiler.CCall, output string) sidefile.Origin {
	origin := sidefile.Origin{Dir: j.absoluteDir(), OptLevel: call.OptLevel(), Args: response.Expand(j.args, j.Dir), Target: j.target(call)}
	origin.Only, _ = filter.ReadFunctions(j.functionsFile(call)) // without the file, all are kept
	sources := slices.DeleteFunc(call.Sources(), func(source string) bool { return compiler.Absolute(call.OutputOf(source), j.Dir) != output })
	if len(sources) == 0 {
		return sidefile.Origin{Dir: origin.Dir, Only: origin.Only} // a link takes the flags of its objects
	}
	if len(sources) == 1 {
		origin.Source = sources[0]
	}
	return origin
}

func (j *job) absoluteDir() string { return filepath.Clean(compiler.Absolute(j.Dir, "")) }

const gccRecordSuffix = ".opt-record.json.gz"

// recordPrefix returns how the record files of one step that -### prints are named, or "".
func recordPrefix(step []string) string {
	if base := wordAfter(step, "-dumpbase"); base != "" {
		if !strings.Contains(base, "/") {
			base = wordAfter(step, "-dumpdir") + base
		}
		return base + gccRecordSuffix
	}
	for _, word := range step {
		if _, file, ok := strings.Cut(word, "opt-remarks-filename="); ok {
			return file
		}
	}
	return wordAfter(step, "-opt-record-file")
}

func sourceOfStep(step []string) string {
	if name := wordAfter(step, "-main-file-name"); name != "" {
		return name
	}
	return wordAfter(step, "-dumpbase")
}

func wordAfter(words []string, option string) string {
	if i := slices.Index(words, option); i >= 0 && i+1 < len(words) {
		return words[i+1]
	}
	return ""
}

// filesFrom returns the sorted paths of the files whose own paths begin with prefix.
func filesFrom(prefix string) []string {
	dir, start := filepath.Split(prefix)
	entries, _ := os.ReadDir(dir)
	var files []string
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), start) && entry.Type().IsRegular() {
			files = append(files, dir+entry.Name())
		}
	}
	return files
}

func distinctNames(paths []string) int {
	names := map[string]bool{}
	for _, path := range paths {
		names[filepath.Base(path)] = true
	}
	return len(names)
}
