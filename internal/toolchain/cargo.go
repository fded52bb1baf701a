package toolchain

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
)

// buildWithCargo builds a release in a fresh folder, since cargo would take the crates of an
// earlier build, with other flags or no remarks, to be current.
func (r *Recipe) buildWithCargo(ctx context.Context, output string, options Options) error {
	target := output + ".target"
	defer os.RemoveAll(target)
	args := []string{"build", "--message-format=json-render-diagnostics", "--target-dir", target}
	if !slices.ContainsFunc(r.Args, func(arg string) bool { return arg == "-r" || arg == "--release" || strings.HasPrefix(arg, "--profile") }) {
		args = append(args, "--release")
	}
	var messages bytes.Buffer
	options.Stdout = &messages
	if err := r.run(ctx, slices.Concat(args, r.Args), options); err != nil {
		return err
	}
	var programs []string
	for line := range bytes.Lines(messages.Bytes()) {
		var artifact struct{ Executable string }
		if json.Unmarshal(line, &artifact) == nil && artifact.Executable != "" {
			programs = append(programs, artifact.Executable)
		}
	}
	if len(programs) != 1 {
		return fmt.Errorf("cargo built %d programs; choose one with cargo --bin=NAME or --example=NAME", len(programs))
	}
	return os.Rename(programs[0], output)
}
