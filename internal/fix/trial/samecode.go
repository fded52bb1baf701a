package trial

import (
	"crypto/sha256"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/fix/runner"
	"github.com/whyopt/whyopt/internal/program/object"
	"github.com/whyopt/whyopt/internal/toolchain/reuse"
)

// leavesHotCode compiles the hot files that an order touches, hottest first, and reports whether
// all their hot functions come out as before. The build that follows finds the objects in the store.
func (w *workshop) leavesHotCode(p *runner.Program, o *order, plan reuse.Plan) bool {
	// The user's idea may be to call the hot code less.
	if o.hasIdea || o.links() || !w.tuner.IsPlaced() {
		return false
	}
	if _, err := w.command(p, &reuse.Plan{}, nil); err != nil { // a copy takes the call's files only now
		return false
	}
	var made []reuse.Unit
	for _, file := range w.tuner.Hot {
		for _, u := range w.tuner.Units {
			if u.Source != file.Source || !o.recompiles(u) {
				continue
			}
			before := codeOf(u.Object, file.Symbols)
			if before == "" {
				return false
			}
			again, ok := w.compileAlone(p, plan, u)
			if made = append(made, again); !ok || codeOf(again.Object, file.Symbols) != before {
				return false
			}
		}
	}
	return len(made) > 0 && (len(o.files) == 0 || readsPatch(p, o, made))
}

// compileAlone repeats one compile of the baseline's. If that fails, the whole build will say why.
func (w *workshop) compileAlone(p *runner.Program, plan reuse.Plan, u reuse.Unit) (reuse.Unit, bool) {
	governed, err := plan.Install()
	if err != nil {
		return u, false
	}
	move := strings.NewReplacer(w.base.Home, p.Home).Replace
	b := runner.Build{Dir: move(u.Dir), Env: append(slices.Clone(w.focused), governed), Log: io.Discard}
	for _, word := range u.Command {
		b.Command = append(b.Command, move(word))
	}
	for _, pair := range u.Env {
		b.Env = append(b.Env, move(pair))
	}
	if status, _, err := w.Build(w.ctx, p, b); status != 0 || err != nil {
		return u, false
	}
	units, err := plan.Units()
	if err != nil || len(units) != 1 {
		return u, false
	}
	return units[0], true
}

// codeOf hashes the code of functions in an object, with what it refers to. It returns "" if that
// cannot be told: the object holds bitcode, or lacks one of them.
func codeOf(path string, functions []string) string {
	file, err := object.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	symbols, err := file.Symbols()
	if err != nil || file.Class != elf.ELFCLASS64 {
		return ""
	}
	hash := sha256.New()
	for _, name := range functions {
		at := slices.IndexFunc(symbols, func(s elf.Symbol) bool {
			return s.Name == name && s.Section != elf.SHN_UNDEF && int(s.Section) < len(file.Sections)
		})
		if at < 0 {
			return ""
		}
		f := symbols[at]
		section := file.Sections[f.Section]
		fmt.Fprintln(hash, name, section.Addralign, file.Slice(section.Offset+f.Value, f.Size))
		for _, relocations := range file.Sections {
			if relocations.Type != elf.SHT_RELA || relocations.Info != uint32(f.Section) {
				continue
			}
			entries := make([]elf.Rela64, len(file.Raw(relocations))/binary.Size(elf.Rela64{}))
			if _, err := binary.Decode(file.Raw(relocations), file.ByteOrder, entries); err != nil {
				return ""
			}
			for _, r := range entries {
				// Symbols leaves out the null symbol. The numbers of local labels shift with other code.
				if index := int(elf.R_SYM64(r.Info)) - 1; r.Off-f.Value < f.Size && index >= 0 && index < len(symbols) {
					if target := symbols[index].Name; target != "" && !strings.HasPrefix(target, ".L") {
						fmt.Fprintln(hash, r.Off-f.Value, elf.R_TYPE64(r.Info), target, r.Addend)
					} else if elf.ST_TYPE(symbols[index].Info) == elf.STT_SECTION && isCode(file, symbols[index].Section) {
						fmt.Fprintln(hash, r.Off-f.Value, file.Sections[symbols[index].Section].Name, r.Addend)
					}
				}
			}
		}
	}
	return string(hash.Sum(nil))
}

func isCode(file *object.File, section elf.SectionIndex) bool {
	return int(section) < len(file.Sections) && file.Sections[section].Flags&elf.SHF_EXECINSTR != 0
}

// stored returns where a program has the binary that the baseline knows by a name.
func (w *workshop) stored(p *runner.Program, name string) string {
	if p.View != w.base.View {
		name = strings.Replace(name, w.base.Home, p.Home, 1)
	}
	return p.View.Stored(name)
}

// fingerprint hashes what a program runs: the code, data and libraries of its binaries, and its environment.
func (w *workshop) fingerprint(p *runner.Program) (string, error) {
	hash := sha256.New()
	fmt.Fprintln(hash, p.Env)
	for _, name := range w.binaries {
		file, err := object.Open(w.stored(p, name))
		if err != nil {
			return "", &untestedError{fmt.Sprintf("the build left no %s", w.relative(w.original(name)))}
		}
		for _, section := range file.Sections {
			if section.Type == elf.SHT_PROGBITS && section.Flags&elf.SHF_ALLOC != 0 {
				hash.Write(w.Anonymous(file.Raw(section)))
			}
		}
		libraries, err := file.ImportedLibraries()
		if fmt.Fprintln(hash, libraries); errors.Join(err, file.Close()) != nil {
			return "", fmt.Errorf("reading %s: %w", name, err)
		}
	}
	return string(hash.Sum(nil)), nil
}
