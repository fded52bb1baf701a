// Package sidefile moves the records that a compiler wrote beside its output into that output's
// .debug_whyopt. They have no addresses there: a report ties them to code by location.
package sidefile

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"

	"github.com/whyopt/whyopt/internal/format/input"
	"github.com/whyopt/whyopt/internal/format/llvmir"
	"github.com/whyopt/whyopt/internal/format/section"
	"github.com/whyopt/whyopt/internal/program/buildflags"
	"github.com/whyopt/whyopt/plugin/filter"
	"github.com/whyopt/whyopt/remark"
)

// An Origin is what the compiler's command line tells about its records.
type Origin struct {
	// Source is the main file, if there is just one. Dir is the absolute folder that the compiler ran in.
	Source, Dir string
	// OptLevel is as in section.Module.
	OptLevel string
	// Args are those of a C compiler that compiled sources, and Target the triple that it did so for.
	Args   []string
	Target string
	// Only narrows the records to those of some functions, unless it is nil.
	Only filter.Functions
}

// Embed adds the records of the files to the ELF object, program or library at path.
func (o Origin) Embed(path string, recordFiles []string) error {
	if len(recordFiles) == 0 {
		return nil
	}
	return rewrite(path, func(image []byte) ([]byte, error) { return o.withRecords(image, recordFiles) })
}

// EmbedFlags adds the compile flags of bitcode objects to the program that was linked from them.
func EmbedFlags(path string, objects []string) error {
	var chunks []byte
	for _, object := range objects {
		if content, err := os.ReadFile(object); err == nil && llvmir.IsBitcode(content) {
			chunks = append(chunks, buildflags.SummaryIn(content)...)
		}
	}
	return rewrite(path, func(image []byte) ([]byte, error) { return withChunks(image, chunks) })
}

func (o Origin) withRecords(image []byte, recordFiles []string) ([]byte, error) {
	chunks, err := o.encode(recordFiles)
	if err != nil {
		return nil, err
	}
	return withChunks(image, chunks)
}

func withChunks(image, chunks []byte) ([]byte, error) {
	if len(chunks) == 0 {
		return image, nil
	}
	return extendSection(image, section.Name, chunks)
}

// encode returns a unit for each file. An empty one still shows that whyopt saw the compile.
func (o Origin) encode(recordFiles []string) (chunks []byte, err error) {
	// The heap is short-lived, and small beside the compiler's, which has just been freed.
	defer debug.SetGCPercent(debug.SetGCPercent(800))
	for _, path := range recordFiles {
		unit, err := o.encodeFile(path)
		if err != nil {
			return nil, err
		}
		chunks = append(chunks, unit...)
	}
	return chunks, nil
}

func (o Origin) encodeFile(path string) ([]byte, error) {
	files, err := input.Find([]string{path})
	if err != nil {
		return nil, err
	}
	module := section.Module{Source: o.Source, Directory: o.Dir, OptLevel: o.OptLevel, Stage: stageOf(path)}
	var builder section.Builder
	narrowed := narrowing{only: o.Only, indices: map[remark.ID]uint32{}}
	hashed := map[string]bool{}
	reader := input.NewReader(files, input.Options{InTurn: true})
	for reader.Scan() {
		record := reader.Record()
		record.Stage = module.Stage
		if o.Only != nil && !narrowed.keeps(record) {
			continue
		}
		builder.Add(record)
		if file := record.Location.File; file != "" && !hashed[file] {
			hashed[file] = true
			if module.Source == "" {
				module.Source = file
			}
			if content, err := o.readSource(file); err == nil {
				module.Files = append(module.Files, section.SourceFile{Path: file, Hash: section.HashSource(content)})
			}
		}
	}
	if err := reader.Err(); err != nil {
		return nil, err
	}
	if o.Only != nil {
		module.Properties = append(module.Properties, o.Only.Property())
	}
	evidence := buildflags.Evidence{Args: o.Args, Target: o.Target, OptLevel: o.OptLevel}
	for _, level := range []buildflags.Level{buildflags.Module, buildflags.Function} {
		if o.Args != nil || level == buildflags.Function && o.OptLevel != "" {
			module.Properties = append(module.Properties, buildflags.Property(level, evidence.Settings(level, module.Source)))
		}
	}
	chunk, _ := builder.FinishPacked(module)
	return chunk, nil
}

// A narrowing chooses the records of some functions, and numbers them anew.
type narrowing struct {
	only    filter.Functions
	indices map[remark.ID]uint32
}

// keeps reports whether a record is chosen, and mends its Parent. One of no function is, since GCC
// decides on inlining for the whole file.
func (n *narrowing) keeps(record *remark.Record) bool {
	if record.Function != "" && !n.only.Has(record.Function) {
		return false
	}
	n.indices[record.ID] = uint32(len(n.indices) + 1)
	record.Parent.Index = n.indices[record.Parent]
	return true
}

// stageOf tells the stage from the name that a compiler gave a record file.
func stageOf(path string) remark.Stage {
	for _, rule := range []struct {
		pattern string
		stage   remark.Stage
	}{
		{"*.ltrans*.opt-record.*", remark.StageLink},
		{"*.wpa.opt-record.*", remark.StageLink},
		{"*.opt.ld.*", remark.StageLink},
		{"*-cgu.*lto.opt.yaml", remark.StageLink},
		{"*.codegen.opt.yaml", remark.StageCodegen},
	} {
		if matched, _ := filepath.Match(rule.pattern, filepath.Base(path)); matched {
			return rule.stage
		}
	}
	return remark.StageCompile
}

// readSource reads a file that a record names. With #line that may be anything, a pipe included.
func (o Origin) readSource(path string) ([]byte, error) {
	if !filepath.IsAbs(path) {
		path = o.Dir + "/" + path
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, os.ErrNotExist
	}
	return os.ReadFile(path)
}

// rewrite replaces a file by its edited content, whole or not at all.
func rewrite(path string, edit func([]byte) ([]byte, error)) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if content, err = edit(content); err != nil {
		return fmt.Errorf("%s: %w", filepath.Base(path), err)
	}
	dir, _ := filepath.Split(path)
	next, err := os.CreateTemp(dir+".", ".whyopt-")
	if err != nil {
		return err
	}
	defer os.Remove(next.Name())
	_, err = next.Write(content)
	if err := errors.Join(err, next.Chmod(info.Mode()), next.Close()); err != nil {
		return err
	}
	return os.Rename(next.Name(), path)
}
