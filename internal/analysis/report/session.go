// Package report opens inputs as a session, and answers the queries that every view asks.
package report

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/analysis/join"
	"github.com/whyopt/whyopt/internal/analysis/locate"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/analysis/rules"
	"github.com/whyopt/whyopt/internal/format/input"
	"github.com/whyopt/whyopt/internal/format/section"
	"github.com/whyopt/whyopt/internal/profile"
	"github.com/whyopt/whyopt/internal/profile/profilefile"
	"github.com/whyopt/whyopt/internal/program/buildflags/survey"
	"github.com/whyopt/whyopt/internal/program/code"
	"github.com/whyopt/whyopt/internal/program/source"
	"github.com/whyopt/whyopt/remark"
)

// Inputs name what a Session reads.
type Inputs struct {
	// Paths are binaries, remark files or folders of them.
	Paths []string
	// Profile is the path of a profile, if there is one, and Event picks among its events.
	Profile, Event string
	// MoreProfiles are added to Profile.
	MoreProfiles []string
	DebugFile    string
	// Catalog is the built-in one if nil.
	Catalog   *catalog.Catalog
	SourceMap []source.Mapping
	// Roots, if there are any, are the only folders from which sources are read.
	Roots []string
}

// A Session holds opened inputs, and answers queries on them. It is safe for concurrent use.
type Session struct {
	inputs  Inputs
	catalog *catalog.Catalog
	sources *source.Finder
	advisor *rules.Advisor

	// Without programs, the files' records have no code.
	programs []*join.Program
	sections map[*join.Program]*section.Section
	files    []input.File
	// lost counts the records of the programs' side files that could not be read.
	lost int

	profile   *profile.Profile
	libraries *join.Libraries
	stacks    *stacks
	samples   result.Samples
	warnings  []string
	// ranking is made by the first query, since not every command needs one.
	ranking func() (*ranking, error)
}

// Open reads the inputs as far as every query needs them. Shared libraries that the profile names
// are opened too, if they carry remarks.
func Open(inputs Inputs) (_ *Session, err error) {
	s := &Session{inputs: inputs, catalog: inputs.Catalog, sections: map[*join.Program]*section.Section{}}
	defer func() {
		if err != nil {
			s.Close()
		}
	}()
	if s.catalog == nil {
		s.catalog = catalog.Builtin()
	}
	files, err := input.Find(inputs.Paths)
	if err != nil {
		return nil, err
	}
	sides := input.SideFiles(files)
	for _, file := range files {
		if file.Format == input.Binary {
			if err := s.addProgram(file.Path, inputs.DebugFile, sides); err != nil && !(errors.Is(err, errNoRemarks) && s.addJITCode()) {
				return nil, err
			}
		}
	}
	s.files = files
	if at := slices.IndexFunc(files, func(f input.File) bool { return f.Format != input.Binary && !f.Format.IsSideFile() }); at >= 0 && len(s.programs) > 0 {
		return nil, fmt.Errorf("%s (%s) has no place beside a linked binary, which holds its remarks already: leave it out", files[at].Path, files[at].Format)
	}
	s.samples.Other = map[string]int64{}
	if inputs.Profile != "" {
		if err := s.addProfile(); err != nil {
			return nil, err
		}
	}
	s.sources = s.newFinder()
	s.advisor = &rules.Advisor{Catalog: s.catalog, Sources: s.sources}
	s.ranking = sync.OnceValues(s.rank)
	return s, nil
}

var errNoRemarks = errors.New("carries no remarks")

// addJITCode opens the busiest code with remarks that the profiled run compiled, and reports whether
// there is any. The program that compiled it then needs none of its own.
func (s *Session) addJITCode() bool {
	if s.inputs.Profile == "" || RefuseStreams(s.inputs.Profile) != nil {
		return false
	}
	p, err := profilefile.Read(s.inputs.Profile, s.inputs.Event)
	return err == nil && slices.ContainsFunc(p.Shares(), func(share profile.Share) bool {
		return share.Module.Image != "" && (len(s.programs) > 0 || s.addProgram(share.Module.Path, "", nil) == nil)
	})
}

func (s *Session) addProgram(path, debugFile string, sides []input.File) (err error) {
	binary, err := code.Open(path, code.Options{DebugFile: debugFile})
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			binary.Close()
		}
	}()
	carried, err := locate.OpenSection(binary)
	if err != nil {
		return err
	}
	if carried == nil && len(sides) == 0 {
		return fmt.Errorf("%s %w: build it with `whyopt build COMMAND`, or name its remark files after it; if it was stripped, name its debug file with --debug-file", path, errNoRemarks)
	}
	if err := binary.CheckLines(); err != nil {
		return err
	}
	records := locate.NewIndex(binary, carried, s.catalog)
	reader := input.NewReader(sides, warnInto(&s.warnings))
	defer reader.Close()
	for reader.Scan() {
		records.Add(reader.Record())
	}
	if err := reader.Err(); err != nil {
		return err
	}
	s.lost += reader.Lost()
	strangers, err := records.AddedAreStrangers()
	if err != nil {
		return err
	}
	if strangers {
		s.warnings = append(s.warnings, "nothing in the remark files is about the code of "+path+": name those that its own build wrote")
	}
	repeated, err := records.RepeatedSource()
	if err != nil {
		return err
	}
	if repeated != "" {
		s.warnings = append(s.warnings, path+": "+locate.RepeatWarning(repeated))
	}
	program := &join.Program{Binary: binary, Records: records, Catalog: s.catalog, Flags: survey.NewIndex(binary, carried)}
	s.programs, s.sections[program] = append(s.programs, program), carried
	return nil
}

// maxWarnings is the most flaws in remark files that are listed one by one.
const maxWarnings = 20

func warnInto(warnings *[]string) input.Options {
	var flaws int
	return input.Options{Warn: func(w input.Warning) {
		switch flaws++; {
		case flaws <= maxWarnings:
			*warnings = append(*warnings, w.String())
		case flaws == maxWarnings+1:
			*warnings = append(*warnings, "the remark files have more flaws: whyopt list shows them all")
		}
	}}
}

func (s *Session) addProfile() error {
	if len(s.programs) == 0 {
		return errors.New("a profile holds addresses, so it needs the binary that was profiled: name that as the first input")
	}
	p, err := s.readProfiles()
	if err != nil {
		return err
	}
	s.profile, s.libraries, s.warnings = p, join.NewLibraries(p), append(s.warnings, p.Warnings...)
	s.samples.CutShort = p.CutShort()
	s.samples.Total, s.samples.Event, s.samples.Seconds = p.Total(), p.Event, p.CPU.Seconds()
	for _, burst := range p.Bursts {
		s.samples.Steps += len(burst.Steps)
	}
	if s.samples.Total > 0 {
		s.addLibraries(p)
		if s.samples.Other, err = join.Distribute(p, s.programs, s.libraries); err != nil {
			return fmt.Errorf("%s: %w", s.inputs.Profile, err)
		}
	}
	s.samples.Attributed = s.samples.Total
	for _, count := range s.samples.Other {
		s.samples.Attributed -= count
	}
	s.judgeSamples()
	return nil
}

// readProfiles adds up the profiles, each of which must be of the first program.
func (s *Session) readProfiles() (*profile.Profile, error) {
	var profiles []*profile.Profile
	for _, path := range append([]string{s.inputs.Profile}, s.inputs.MoreProfiles...) {
		p, err := profilefile.Read(path, s.inputs.Event)
		if err != nil {
			return nil, err
		}
		if len(s.inputs.MoreProfiles) > 0 && p.Total() > 0 {
			binary, err := profile.Identify(s.programs[0].Binary.Path)
			if err == nil {
				_, err = p.ModulesOf(binary)
			}
			if err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
		}
		profiles = append(profiles, p)
	}
	return profile.Merge(profiles)
}

// addLibraries opens the other sampled files that carry remarks and are still as they were.
func (s *Session) addLibraries(p *profile.Profile) {
	holds := func(path string, module profile.Module) bool {
		identity, err := profile.Identify(path)
		if err != nil {
			return false
		}
		same, _ := p.ModulesOf(identity)
		return slices.ContainsFunc(same, func(i int) bool { return p.Modules[i] == module })
	}
	for _, share := range p.Shares() {
		module := share.Module
		if share.Count == 0 || module.IsBucket() || !carriesRemarks(module) ||
			slices.ContainsFunc(s.programs, func(known *join.Program) bool { return holds(known.Binary.Path, module) }) {
			continue
		}
		var err error
		if !holds(module.Path, module) {
			err = errors.New("it has been rebuilt since the profile was taken")
		}
		if err == nil {
			err = s.addProgram(module.Path, "", nil)
		}
		if err != nil {
			s.warnings = append(s.warnings, fmt.Sprintf("the samples in %s are not explained: %v", module.Name(), err))
		}
	}
}

// carriesRemarks also looks in a library's debug file, though it does not download the system's.
func carriesRemarks(module profile.Module) bool {
	binary, err := code.Open(module.Path, code.Options{AllowStripped: true, Fetch: !module.IsSystem()})
	if err != nil {
		return false
	}
	defer binary.Close()
	return binary.HasSection(section.Name)
}

// fewSamples is the number below which the order of hotspots is mostly chance.
const fewSamples = 50

func (s *Session) judgeSamples() {
	hasHeat := func(p *join.Program) bool { return p.Heat != nil && len(p.Heat.Own)+len(p.Heat.Library) > 0 }
	const remedy = "give the program more work, so that it runs for half a second or longer"
	switch total := s.samples.Total; {
	case !slices.ContainsFunc(s.programs, hasHeat):
		for _, program := range s.programs {
			program.Heat = nil
		}
		cause := "the run was too short to sample"
		if total >= fewSamples {
			cause = "no sample fell in the program's own code"
		}
		s.warnings = append(s.warnings, cause+", so its loops are ranked without a profile: "+remedy)
	case total < fewSamples:
		s.warnings = append(s.warnings, fmt.Sprintf("the run was too short to trust its samples, of which there are %d: %s", total, remedy))
	}
}

// Close releases the binaries. Reports stay valid.
func (s *Session) Close() {
	if s.libraries != nil {
		s.libraries.Close()
	}
	for _, program := range s.programs {
		program.Binary.Close()
	}
}

// Programs returns the linked binaries: those that were named, and then the profile's libraries.
func (s *Session) Programs() []*join.Program { return s.programs }

// Section returns what a program carries, or nil if its records are all from side files.
func (s *Session) Section(program *join.Program) *section.Section { return s.sections[program] }

// Catalog returns the kinds by which records are read.
func (s *Session) Catalog() *catalog.Catalog { return s.catalog }

// Sources returns the finder of the inputs' sources.
func (s *Session) Sources() *source.Finder { return s.sources }

// Files returns the files that the inputs' paths stand for.
func (s *Session) Files() []input.File { return s.files }

// Profile returns the profile, or nil.
func (s *Session) Profile() *profile.Profile { return s.profile }

// Samples accounts for the profile.
func (s *Session) Samples() result.Samples { return s.samples }

// Records yields every record, tied to code if there is a binary. It may reuse the record: Clone
// what is to be kept.
func (s *Session) Records() iter.Seq2[*remark.Record, error] {
	return func(yield func(*remark.Record, error) bool) {
		for _, program := range s.programs {
			for record, err := range program.Records.All() {
				if !yield(record, err) || err != nil {
					return
				}
			}
		}
		if len(s.programs) > 0 {
			return
		}
		reader := input.NewReader(s.files, input.Options{})
		defer reader.Close()
		for reader.Scan() {
			if !yield(reader.Record(), nil) {
				return
			}
		}
		if err := reader.Err(); err != nil {
			yield(nil, err)
		}
	}
}
