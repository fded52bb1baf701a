package lsp

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/whyopt/whyopt/internal/toolchain/compiler"
	"github.com/whyopt/whyopt/internal/toolchain/response"
	"github.com/whyopt/whyopt/internal/toolchain/reuse"
	"github.com/whyopt/whyopt/internal/toolchain/wrap"
)

// A compileCommand is an entry of compile_commands.json. It is never run: the edits take from it
// only the flags that say what the source means.
type compileCommand struct {
	Directory string   `json:"directory"`
	File      string   `json:"file"`
	Command   string   `json:"command"`
	Arguments []string `json:"arguments"`
}

// databases holds those that were read, by path. One that is missing or malformed is nil.
type databases map[string][]compileCommand

func (d databases) read(path string) []compileCommand {
	commands, known := d[path]
	if !known {
		if text, err := os.ReadFile(path); err != nil || json.Unmarshal([]byte(plain(string(text))), &commands) != nil {
			commands = nil
		}
		d[path] = commands
	}
	return commands
}

// nearest reads the database that is nearest to a source, where clangd seeks it, or else
// the one that is nearest to the binary.
func (d databases) nearest(w workspace, source, binary string) []compileCommand {
	for _, start := range []string{source, realPath(binary)} {
		for folder := filepath.Dir(start); w.holds(folder); folder = filepath.Dir(folder) {
			for _, name := range []string{"compile_commands.json", "build/compile_commands.json"} {
				if commands := d.read(filepath.Join(folder, name)); commands != nil {
					return commands
				}
			}
			if folder == filepath.Dir(folder) {
				break
			}
		}
	}
	return nil
}

// unitOf returns how the main source of a hotspot's function is compiled. Where no database tells,
// guessed is set, and the unit has no flags.
func (s *snapshot) unitOf(w workspace, h *hotspot, read databases) (unit reuse.Unit, guessed, ok bool) {
	source, dialect, ok := s.binary(h.Binary).UnitAt(h.Ranges[0].Start())
	if !ok || !dialect.Language.IsC() {
		return unit, false, false
	}
	source = realPath(source)
	unit = reuse.Unit{Source: source, Family: dialect.Compiler, Dir: filepath.Dir(source), Command: []string{string(dialect.Compiler), source}}
	commands := read.nearest(w, source, h.Binary)
	at := slices.IndexFunc(commands, func(c compileCommand) bool {
		return filepath.Base(c.File) == filepath.Base(source) && realPath(compiler.Absolute(c.File, c.Directory)) == source
	})
	if at < 0 {
		return unit, true, true
	}
	words := commands[at].Arguments
	if len(words) == 0 {
		words = response.SplitWords(commands[at].Command)
	}
	if wrap.ProgramIn(words) < 0 {
		return unit, true, true
	}
	unit.Dir, unit.Command = commands[at].Directory, words
	return unit, false, true
}
