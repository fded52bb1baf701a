package trial

import (
	"cmp"
	"context"
	"crypto/sha256"
	"debug/elf"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/fix/mirror"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/internal/program/object"
	"github.com/whyopt/whyopt/internal/toolchain"
	"github.com/whyopt/whyopt/internal/toolchain/compiler"
	"github.com/whyopt/whyopt/internal/toolchain/wrap"
)

// A program is one build.
type program struct {
	// home is the folder that has all its files. Each is as long as the next, for the sake of the stack's layout.
	home string
	// sources is the tree that it was built in, and place the one that it runs in.
	sources, place *mirror.Tree
	command        []string
}

// setUp prepares what all builds share.
func (w *workshop) setUp(ctx context.Context) (err error) {
	if w.Recipe == nil {
		if root := cmp.Or(w.Root, mirror.RootOf(w.Dir)); mirror.Holds(root, w.Dir) {
			w.project, err = mirror.Survey(root, w.scratch)
			return err
		}
		return fmt.Errorf("--root %s does not hold the working folder, %s", w.Root, w.Dir)
	}
	// The plugin is built once for good, so not on the budget. A build will say if there is none.
	ready := make(chan struct{})
	go func() {
		defer close(ready)
		_, _ = toolchain.PluginPath(w.Recipe.Compiler[len(w.Recipe.Compiler)-1], w.Progress)
	}()
	select {
	case <-ready:
	case <-ctx.Done():
		return ctx.Err()
	}
	w.place = mirror.Linked(filepath.Join(w.scratch, "run"))
	if err := w.place.CopyNearby(w.Dir); err != nil {
		return err
	}
	w.Args, err = adopt(w.place, w.Args, w.Dir)
	return err
}

func adopt(tree *mirror.Tree, words []string, dir string) (adopted []string, err error) {
	adopted = make([]string, len(words))
	for i, word := range words {
		if adopted[i], err = tree.Adopt(word, dir); err != nil {
			return nil, err
		}
	}
	return adopted, nil
}

// build builds the program with more flags and some files changed. A build that runs and fails
// gives a *toolchain.BuildError, and says why in the log.
func (w *workshop) build(ctx context.Context, flags []string, files map[string]string, log io.Writer) (*program, error) {
	p := &program{home: filepath.Join(w.scratch, fmt.Sprintf("%04d", w.builds.Add(1)))}
	if err := os.Mkdir(p.home, 0o700); err != nil {
		return nil, err
	}
	var err error
	p.sources = mirror.Linked(filepath.Join(p.home, "tree"))
	if w.project != nil {
		if p.sources, err = w.project.Copy(ctx, p.sources.Top); err != nil {
			return nil, err
		}
	}
	patch := func() error {
		for path, text := range files {
			if err := p.sources.Write(path, strings.NewReader(text), 0o600); err != nil {
				return err
			}
		}
		return nil
	}
	if w.project != nil {
		if err := patch(); err != nil {
			return nil, err
		}
		return p, w.buildProject(ctx, p, flags, log)
	}
	recipe, err := w.Recipe.Moved(func(word string) (string, error) { return p.sources.Adopt(word, w.Dir) })
	if err != nil {
		return nil, err
	}
	if err := errors.Join(p.sources.Open(w.Dir), patch()); err != nil {
		return nil, err
	}
	// An interrupted driver's children may still write their temporary files.
	options := toolchain.Options{Dir: p.sources.Path(w.Dir), Env: []string{"TMPDIR=" + p.home}, Flags: flags, Stdout: log, Stderr: log}
	switch recipe.Language {
	case language.Go: // it only reads its sources, and will not have them as links
		recipe, options.Dir = w.Recipe, w.Dir
	case language.C, language.CXX:
		options.Flags = append(slices.Clone(flags), "-fmacro-prefix-map="+p.sources.Top+"=")
	case language.Rust:
		if _, err := p.sources.Adopt(filepath.Join(w.Recipe.Sources[0], "../../Cargo.lock"), w.Dir); err != nil {
			return nil, err
		}
	}
	p.place, p.command = w.place, slices.Concat([]string{filepath.Join(p.home, "app")}, w.Args)
	return p, recipe.Build(ctx, p.command[0], options)
}

// buildProject runs the user's command under another whyopt, so that all of it can be stopped.
func (w *workshop) buildProject(ctx context.Context, p *program, flags []string, log io.Writer) error {
	redirect := func(text string) string { return string(w.project.Redirect([]byte(text), p.sources)) }
	p.place = p.sources
	for _, word := range w.Args {
		p.command = append(p.command, redirect(word))
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	encoded, err := json.Marshal(flags)
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, self, "build", "sh", "-c", redirect(w.Build))
	cmd.Dir, cmd.Stdout, cmd.Stderr = p.sources.Path(w.Dir), log, log
	cmd.Env = append(cmd.Environ(), wrap.FlagsVariable+"="+string(encoded), "TMPDIR="+p.home)
	if err := runDetached(cmd); err != nil || ctx.Err() != nil {
		return cmp.Or(ctx.Err(), err)
	}
	if status := statusOf(cmd.ProcessState); status != 0 {
		return &toolchain.BuildError{Compiler: w.Build, Status: status}
	}
	return nil
}

// executable returns the file that the program's command starts.
func (p *program) executable(dir string) string {
	if !strings.Contains(p.command[0], "/") {
		path, _ := exec.LookPath(p.command[0])
		return path
	}
	return compiler.Absolute(p.command[0], p.place.Path(dir))
}

// fingerprint hashes the code and data of binaries, which are named from the program's home.
func (p *program) fingerprint(binaries []string) (string, error) {
	hash := sha256.New()
	for _, name := range binaries {
		file, err := object.Open(filepath.Join(p.home, name))
		if err != nil {
			return "", err
		}
		for _, section := range file.Sections {
			if section.Type == elf.SHT_PROGBITS && section.Flags&elf.SHF_ALLOC != 0 && err == nil {
				var data []byte
				data, err = section.Data()
				hash.Write(p.anonymous(data))
			}
		}
		if err = errors.Join(err, file.Close()); err != nil {
			return "", err
		}
	}
	return string(hash.Sum(nil)), nil
}

// errorLine matches a diagnostic, and not a command that make echoes with -Werror or error.c in it.
var errorLine = regexp.MustCompile(`(^|\s)error(\[\w+\])?:\s|undefined reference`)

// firstError returns the line of a build's log that best says why it failed.
func (p *program) firstError(log []byte, failure error) string {
	for line := range strings.Lines(string(p.anonymous(log))) {
		if errorLine.MatchString(line) {
			return strings.TrimSpace(line)
		}
	}
	return failure.Error()
}
