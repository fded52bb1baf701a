package toolchain

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/program/language"
)

const manifestName, manifestFlag = "Cargo.toml", "--manifest-path"

// cargoValues are the options of cargo whose value may be the next word.
var cargoValues = strings.Fields(`-p --package --bin --example --bench --test -F --features --profile --target --target-dir
	--manifest-path --config --exclude --color -j --jobs -Z`)

// cargoOperands returns the indices of the arguments that are no options.
func cargoOperands(args []string) (indices []int) {
	for i := 0; i < len(args); i++ {
		if slices.Contains(cargoValues, args[i]) {
			i++
		} else if !strings.HasPrefix(args[i], "-") && !strings.HasPrefix(args[i], "+") {
			indices = append(indices, i)
		}
	}
	return indices
}

func hasManifest(folder string) bool {
	_, err := os.Stat(filepath.Join(folder, manifestName))
	return err == nil
}

// readCargoCommand takes the verb and the program's arguments from the words after cargo, and returns the rest.
func (r *Recipe) readCargoCommand(words []string) []string {
	if at := cargoOperands(words); len(at) > 0 && !hasManifest(words[at[0]]) {
		r.Verb, words = Verb(words[at[0]]), slices.Delete(slices.Clone(words), at[0], at[0]+1)
		if long, ok := map[Verb]Verb{"b": BuildVerb, "r": RunVerb}[r.Verb]; ok {
			r.Verb = long
		}
	}
	at := slices.DeleteFunc(cargoOperands(words), func(i int) bool { return hasManifest(words[i]) })
	switch {
	case r.Verb == RunVerb && len(at) > 0:
		words, r.RunArgs = words[:at[0]], words[at[0]:]
	case r.Verb == BenchVerb && len(at) > 0:
		r.RunArgs = []string{words[at[0]], "--bench"}
		words = slices.Delete(words, at[0], at[0]+1)
	case r.Verb == BenchVerb:
		r.RunArgs = []string{"--bench"}
	}
	return words
}

// readCargoFolder finds the project: the one that is named, that of --manifest-path, or the one here.
func (r *Recipe) readCargoFolder() error {
	if !slices.Contains([]Verb{"", BuildVerb, RunVerb, BenchVerb}, r.Verb) {
		return fmt.Errorf("cargo %s is not understood: use cargo run, build or bench, or name a folder that has a %s", r.Verb, manifestName)
	}
	folder := "."
	if at := cargoOperands(r.Args); len(at) > 0 {
		folder = r.Args[at[0]]
		r.Args = slices.Delete(r.Args, at[0], at[0]+1)
	}
	if at := slices.IndexFunc(r.Args, func(arg string) bool { return arg == manifestFlag || strings.HasPrefix(arg, manifestFlag+"=") }); at >= 0 {
		manifest, joined := strings.CutPrefix(r.Args[at], manifestFlag+"=")
		end := at + 1
		if !joined {
			if end == len(r.Args) {
				return errors.New(manifestFlag + " needs the path of a " + manifestName)
			}
			manifest, end = r.Args[end], end+1
		}
		if folder = filepath.Dir(manifest); !hasManifest(folder) || filepath.Base(manifest) != manifestName {
			return fmt.Errorf("%s: %s needs the path of a %s that exists", manifest, manifestFlag, manifestName)
		}
		r.Args = slices.Delete(r.Args, at, end)
	}
	// As cargo does, look for the project above.
	project := folder
	for !hasManifest(project) {
		if above, err := filepath.Abs(project); err != nil || above == "/" || folder != "." {
			return fmt.Errorf("no %s is in %s: run in the project's folder, or name that", manifestName, folder)
		}
		project = filepath.Join(project, "..")
	}
	r.Folder, r.Language = project, language.Rust
	sources, _ := filepath.Glob(filepath.Join(project, "src", "*")) // a workspace has none
	r.Sources = slices.DeleteFunc(sources, func(path string) bool { return language.OfFile(path) != language.Rust })
	return nil
}

// An artifact is a program that cargo has built.
type artifact struct {
	Executable   string
	ManifestPath string `json:"manifest_path"`
	Target       struct {
		Name string
		Kind []string
	}
}

var defaultRun = regexp.MustCompile(`(?m)^\s*default-run\s*=\s*["']([^"']+)`)

// isMeant reports whether cargo would pick the program from several, or it is the one with the work.
func (a artifact) isMeant(verb Verb) bool {
	if verb == BenchVerb {
		return slices.Contains(a.Target.Kind, "bench")
	}
	manifest, _ := os.ReadFile(a.ManifestPath) // without it, nothing is meant
	match := defaultRun.FindSubmatch(manifest)
	return match != nil && string(match[1]) == a.Target.Name
}

// buildWithCargo builds a release in a folder of its own, since cargo would take the crates of the
// user's builds, with other flags or no remarks, to be current.
func (r *Recipe) buildWithCargo(ctx context.Context, output string, options Options) (start Start, err error) {
	target := output + ".target"
	if !options.Incremental {
		defer os.RemoveAll(target)
	}
	var toolchain, rest []string
	for i := 0; i < len(r.Args); i++ {
		switch arg := r.Args[i]; {
		case i == 0 && strings.HasPrefix(arg, "+"):
			toolchain = r.Args[:1]
		case arg == "--target-dir":
			i++
		case !strings.HasPrefix(arg, "--target-dir="):
			rest = append(rest, arg)
		}
	}
	verb := []string{"build"}
	if r.Verb == BenchVerb {
		verb = []string{"bench", "--no-run"}
	} else if !slices.ContainsFunc(rest, func(arg string) bool { return arg == "-r" || arg == "--release" || strings.HasPrefix(arg, "--profile") }) {
		verb = append(verb, "--release")
	}
	var messages bytes.Buffer
	options.Stdout = &messages
	if err := r.run(ctx, slices.Concat(toolchain, verb, []string{"--message-format=json-render-diagnostics", "--target-dir", target}, rest), options); err != nil {
		return start, err
	}
	program, err := r.chooseProgram(messages.Bytes())
	if err != nil {
		return start, err
	}
	if start.Args = r.RunArgs; r.Verb == BenchVerb {
		start.Dir = filepath.Dir(program.ManifestPath)
	}
	if err := os.Remove(output); err != nil && !errors.Is(err, os.ErrNotExist) {
		return start, err
	}
	return start, os.Link(program.Executable, output)
}

func (r *Recipe) chooseProgram(messages []byte) (artifact, error) {
	var all, meant []artifact
	var names []string
	for line := range bytes.Lines(messages) {
		var a artifact
		if json.Unmarshal(line, &a) == nil && a.Executable != "" {
			if all = append(all, a); a.isMeant(r.Verb) {
				meant = append(meant, a)
			}
		}
	}
	if len(meant) == 0 {
		meant = all
	}
	for _, a := range meant {
		names = append(names, a.Target.Name)
	}
	switch {
	case len(meant) == 1:
		return meant[0], nil
	case r.Verb == BenchVerb:
		return artifact{}, fmt.Errorf("cargo built %d benchmarks %q; choose one with --bench NAME or --lib", len(meant), names)
	}
	return artifact{}, fmt.Errorf("cargo built %d programs %q; choose one with cargo --bin=NAME or --example=NAME", len(meant), names)
}
