// Package tablegen reads catalogs through llvm-tblgen, and checks them.
package tablegen

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/whyopt/whyopt/catalog"
)

// A Declaration is a kind, and where it was written.
type Declaration struct {
	catalog.Kind
	// Def is the name of the TableGen record, or empty if that is anonymous.
	Def      string
	Position Position
}

// A Position is a line of a catalog file.
type Position struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

func (p Position) String() string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

// Load returns the kinds that a file and its includes declare, in their order and unchecked. Kinds
// that name no namespace are put in the given one or, if that is empty, in one named after the file.
func Load(ctx context.Context, path, namespace string) ([]Declaration, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	// llvm-tblgen refuses the byte order mark that some editors write.
	output, err := run(ctx, path, bytes.TrimPrefix(text, []byte("\ufeff")))
	if err != nil {
		return nil, err
	}
	declarations, err := decode(output, sourceFiles(path, text), namespace)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if len(declarations) == 0 {
		return nil, fmt.Errorf("%s declares no remark: include %q and write a def of class OptRemark", path, catalog.SchemaPath)
	}
	return declarations, nil
}

// LoadChecked returns the kinds of files that are to form one catalog. The error is Problems if they
// have mistakes.
func LoadChecked(ctx context.Context, namespace string, paths ...string) ([]Declaration, error) {
	var all []Declaration
	for _, path := range paths {
		declarations, err := Load(ctx, path, namespace)
		if err != nil {
			return nil, err
		}
		earlier := all
		for _, d := range declarations {
			// Several files may include one other.
			if !slices.ContainsFunc(earlier, func(e Declaration) bool { return e.Position == d.Position && e.Name == d.Name }) {
				all = append(all, d)
			}
		}
	}
	if problems := Check(all); len(problems) > 0 {
		return all, problems
	}
	return all, nil
}

// Extend returns base with the kinds of the files, which must pass Check.
func Extend(ctx context.Context, base *catalog.Catalog, paths ...string) (*catalog.Catalog, error) {
	for _, path := range paths {
		declarations, err := LoadChecked(ctx, "", path)
		if err != nil {
			return nil, err
		}
		kinds := make([]catalog.Kind, len(declarations))
		for i, d := range declarations {
			kinds[i] = d.Kind
		}
		if base, err = base.With(kinds...); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return base, nil
}

// standardInput is llvm-tblgen's name for the file that it is asked to read.
const standardInput = "<stdin>"

// sourceFiles returns the paths of a file and of those that it includes, by the names that a dump
// gives them, which have no folder.
func sourceFiles(path string, text []byte) map[string]string {
	paths := map[string]string{standardInput: path}
	include := regexp.MustCompile(`(?m)^\s*include\s*"(.+?)"`)
	for texts := [][]byte{text}; len(texts) > 0; texts = texts[1:] {
		for _, found := range include.FindAllSubmatch(texts[0], -1) {
			name := string(found[1])
			if !filepath.IsAbs(name) {
				name = filepath.Join(filepath.Dir(path), name)
			}
			if included, err := os.ReadFile(name); err == nil && paths[filepath.Base(name)] == "" {
				paths[filepath.Base(name)], texts = name, append(texts, included)
			}
		}
	}
	return paths
}

func run(ctx context.Context, path string, text []byte) ([]byte, error) {
	program, err := findProgram()
	if err != nil {
		return nil, err
	}
	include, err := os.MkdirTemp("", "whyopt-schema")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(include)
	schema := filepath.Join(include, catalog.SchemaPath)
	if err := errors.Join(os.Mkdir(filepath.Dir(schema), 0o700), os.WriteFile(schema, []byte(catalog.Schema()), 0o600)); err != nil {
		return nil, err
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, "--dump-json", "-I="+include, "-I="+filepath.Dir(path))
	cmd.Stdin, cmd.Stderr = bytes.NewReader(text), &stderr
	output, err := cmd.Output()
	if _, exited := errors.AsType[*exec.ExitError](err); exited && stderr.Len() > 0 {
		return nil, rejection(strings.ReplaceAll(stderr.String(), include+"/", ""), path)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", program, err)
	}
	return output, nil
}

// rejection returns the first error in what llvm-tblgen said; the later ones follow from it. It has
// no form for programs to read.
func rejection(diagnostics, path string) Problems {
	found := regexp.MustCompile(`(?m)^(.+):(\d+):\d+: error: (.*)$`).FindStringSubmatch(diagnostics)
	if found == nil {
		return Problems{{Position: Position{path, 1}, Message: strings.TrimSpace(diagnostics)}}
	}
	line, _ := strconv.Atoi(found[2])
	return Problems{{Position: Position{strings.Replace(found[1], standardInput, path, 1), line}, Message: found[3]}}
}

// findProgram prefers a versioned llvm-tblgen, since the plain one may be too old to give lines.
func findProgram() (string, error) {
	const newest, oldest = 30, 19
	for version := newest; version >= oldest; version-- {
		if path, err := exec.LookPath(fmt.Sprintf("llvm-tblgen-%d", version)); err == nil {
			return path, nil
		}
	}
	if path, err := exec.LookPath("llvm-tblgen"); err == nil {
		return path, nil
	}
	return "", errors.New("reading a .td file needs llvm-tblgen, 19 or later, on PATH (on Debian: apt install llvm-22)")
}
