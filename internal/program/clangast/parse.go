package clangast

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/whyopt/whyopt/internal/format/pattern"
)

// A Command says how one source is compiled.
type Command struct {
	// Dir is where the compiler runs, and Source the main file's absolute path.
	Dir, Source string
	CXX         bool
	// Flags are the options in order, with a separate value joined to its option by "=".
	Flags []string
	// Generated says where to find the files that the build made, which are not at their own paths.
	Generated map[string]string
}

// meaningful matches the options that bear on what the source means, and do nothing else.
var meaningful = pattern.Lazy(`^(?:-O[0-3sgz]?|-Ofast|--?std=[\w+:]+|-ansi|-pthread|-nostdinc(?:\+\+)?|-stdlib=[\w+]+|--target=[\w.-]+|--sysroot=[^@].*` +
	`|-m(?:32|64|arch=[\w.+-]+|cpu=[\w.+-]+|(?:no-)?(?:s?sse[\d.]*|avx[\w.]*|fma|bmi2?|popcnt|lzcnt|f16c|aes|pclmul|sha|crc32))` +
	`|-f(?:no-)?(?:(?:un)?signed-char|wrapv|exceptions|rtti|fast-math|math-errno|finite-math-only|short-enums|short-wchar|ms-extensions|builtin|freestanding` +
	`|char8_t|gnu89-inline|openmp|openmp-simd|[Pp][Ii][CcEe]|sized-deallocation|aligned-new|operator-names|access-control)|-f(?:template|constexpr)-depth=\d+)$`)

// valued matches an option that names a macro, a folder or a header. A value that starts with @ would
// be read as a file of further options.
var valued = pattern.Lazy(`^-(I|D|U|isystem|iquote|idirafter|-?include|imacros)=?([^@=].*)$`)

// Arguments returns those of the command's flags that clang is given, with absolute paths. None loads
// or runs anything, or writes a file.
func (c Command) Arguments() (args []string) {
	for i, flag := range c.Flags {
		if header, ok := strings.CutPrefix(flag, "-Xclang="); ok && i > 0 && c.Flags[i-1] == "-Xclang=-include" {
			flag = "-include=" + header
		} else if target, ok := strings.CutPrefix(flag, "-target="); ok {
			flag = "--target=" + target
		}
		switch match := valued().FindStringSubmatch(flag); {
		case meaningful().MatchString(flag):
			args = append(args, flag)
		case match == nil || strings.HasPrefix(match[2], "-"):
		case strings.HasSuffix(match[1], "include") || match[1] == "imacros":
			// Past the driver, which would take a precompiled header in its place.
			header := match[2]
			if _, err := os.Stat(c.absolute(header)); err == nil || c.Generated[c.absolute(header)] != "" {
				header = c.absolute(header)
			}
			args = append(args, "-Xclang", "-"+strings.TrimPrefix(match[1], "-")+header)
		case match[1] == "D" || match[1] == "U":
			args = append(args, "-"+match[1]+match[2])
		default:
			args = append(args, "-"+match[1]+c.absolute(match[2]))
		}
	}
	return args
}

// absolute does not need the command's folder to exist, since the build may have made that too.
func (c Command) absolute(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(c.Dir, path)
}

// writeOverlay describes the generated files as a virtual file system.
func (c Command) writeOverlay(path string) error {
	type entry struct {
		Type     string `json:"type"`
		Name     string `json:"name"`
		Contents string `json:"external-contents"`
	}
	overlay := struct {
		Version  int     `json:"version"`
		External bool    `json:"use-external-names"`
		Roots    []entry `json:"roots"`
	}{}
	for _, name := range slices.Sorted(maps.Keys(c.Generated)) {
		overlay.Roots = append(overlay.Roots, entry{"file", name, c.Generated[name]})
	}
	encoded, err := json.Marshal(overlay)
	return errors.Join(err, os.WriteFile(path, encoded, 0o600))
}

// maxDump bounds the time and the memory that one unit takes: about half a minute, and a gigabyte.
const maxDump = 4 << 30

// A Parser runs clang.
type Parser struct {
	// Clang is the program's path.
	Clang string
	// Locate returns the file at an absolute path.
	Locate func(path string) *File
}

// Parse reads a unit, in which the files that changed names have other contents.
func (p Parser) Parse(ctx context.Context, c Command, changed map[string]string) (*Unit, error) {
	scratch, err := os.MkdirTemp("", "whyopt-ast-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	args := append(c.Arguments(), "-fsyntax-only", "-Wno-everything", "-fno-crash-diagnostics", "-fno-color-diagnostics", "-Xclang", "-ast-dump=json")
	originals := map[string]string{}
	for path, text := range changed {
		stand := filepath.Join(scratch, strconv.Itoa(len(originals)))
		if err := os.WriteFile(stand, []byte(text), 0o600); err != nil {
			return nil, err
		}
		originals[stand], args = path, append(args, "-Xclang", "-remap-file", "-Xclang", path+";"+stand)
	}
	if len(c.Generated) > 0 {
		overlay := filepath.Join(scratch, "overlay.yaml")
		if err := c.writeOverlay(overlay); err != nil {
			return nil, err
		}
		args = append(args, "-ivfsoverlay", overlay)
	}
	language := "-xc"
	if c.CXX {
		language = "-xc++"
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var diagnostics bytes.Buffer
	cmd := exec.CommandContext(ctx, p.Clang, append(args, language, c.Source)...)
	cmd.Dir, cmd.Stderr = scratch, &diagnostics
	pipe, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	dump := &io.LimitedReader{R: bufio.NewReaderSize(pipe, 1<<20), N: maxDump}
	unit, readErr := Read(dump, func(name string) *File {
		if original, ok := originals[name]; ok {
			name = original
		} else if strings.HasPrefix(name, "<") { // built in
			return &File{Path: name}
		}
		return p.Locate(c.absolute(name))
	})
	if readErr != nil {
		stop()
	}
	err = cmd.Wait()
	for line := range strings.Lines(diagnostics.String()) {
		if err != nil && strings.Contains(line, "error: ") {
			return nil, fmt.Errorf("clang cannot parse %s: %s", filepath.Base(c.Source), strings.TrimSpace(line))
		}
	}
	if dump.N == 0 {
		return nil, fmt.Errorf("the syntax tree of %s is past %d GB", filepath.Base(c.Source), maxDump>>30)
	}
	if err = errors.Join(readErr, err); err != nil {
		return nil, err
	}
	return unit, nil
}
