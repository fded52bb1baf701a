//go:build llvm

// Package flags writes a compile's flags into its IR, where they outlive linking, and from there
// into .debug_whyopt. docs/flags.md shows the IR.
package flags

import (
	"slices"
	"strconv"
	"strings"

	"github.com/whyopt/whyopt/internal/format/section"
	"github.com/whyopt/whyopt/internal/program/buildflags"
	"github.com/whyopt/whyopt/plugin/carry"
	"github.com/whyopt/whyopt/plugin/internal/llvm"
	"github.com/whyopt/whyopt/remark"
)

const (
	moduleFlagPrefix = "whyopt."
	attachmentName   = "whyopt.flags"
	summaryName      = "whyopt.flags.summary"
)

// An encoder handles the flags of one module.
type encoder struct {
	unit    *carry.Unit
	module  llvm.Module
	context llvm.Context
	// groups are the distinct settings of the functions that have been generated.
	groups []remark.Field
	// positions finds a function's group by its attachment.
	positions map[llvm.Metadata]int
}

// Extension returns the hooks that carry a module's flags.
func Extension(u *carry.Unit) carry.Hooks {
	module := u.Session.Module
	e := &encoder{unit: u, module: module, context: module.Context(), positions: map[llvm.Metadata]int{}}
	return carry.Hooks{Start: e.encode, FunctionProperties: e.reference, Finish: e.store}
}

func (e *encoder) evidence(args []string) buildflags.Evidence {
	return buildflags.Evidence{Args: args, Target: e.module.Triple(), OptLevel: e.unit.Session.OptLevel, ModuleFlag: func(name string) string {
		datum := e.context.Read(e.module.Flag(name))
		if datum.Class == llvm.ClassInteger {
			return strconv.FormatInt(datum.Integer, 10)
		}
		return strings.Clone(datum.Text)
	}}
}

// encode writes the flags into a front end's IR. What an earlier compile wrote there stands.
func (e *encoder) encode() {
	evidence, source := e.evidence(driverArgs(e.module.SourceFile())), e.module.SourceFile()
	settings := evidence.Settings(buildflags.Module, source)
	for _, setting := range settings {
		if name := moduleFlagPrefix + setting.Flag; e.module.Flag(name).IsNil() {
			e.module.AddUnionFlag(name, e.context.Tuple(e.tuple(setting.Value, source)))
		}
	}
	kind, nodes := e.context.Kind(attachmentName), map[string]llvm.Metadata{}
	var commonest llvm.Metadata
	uses := map[llvm.Metadata]int{}
	for f := range e.module.Functions() {
		if !f.Attachment(kind).IsNil() {
			continue
		}
		key := f.AttributeKey()
		if nodes[key].IsNil() {
			nodes[key] = e.functionNode(f, evidence)
		}
		f.Attach(kind, nodes[key])
		if uses[nodes[key]]++; uses[nodes[key]] > uses[commonest] {
			commonest = nodes[key]
		}
	}
	if slices.ContainsFunc(evidence.Args, func(arg string) bool { return strings.HasPrefix(arg, "-flto") }) {
		e.summarize(settings, commonest)
	}
}

// summarize adds the flags in a form that outlives a linker which cannot load the plugin.
func (e *encoder) summarize(settings []buildflags.Setting, function llvm.Metadata) {
	module := section.Module{Source: e.module.SourceFile(), Stage: remark.StagePrelink, Properties: []remark.Field{buildflags.Property(buildflags.Module, settings)}}
	if !function.IsNil() {
		module.Properties = append(module.Properties, e.group(function))
	}
	if files := e.unit.Session.SourceFiles(); len(files) > 0 {
		_, module.Directory = files[0].File()
	}
	e.module.AddNamed(summaryName, e.tuple(buildflags.Summary(module)))
}

// functionNode returns the source, and then each flag's name and value.
func (e *encoder) functionNode(f llvm.Function, evidence buildflags.Evidence) llvm.Metadata {
	evidence.Attribute = f.Attribute
	words := []string{e.module.SourceFile()}
	for _, setting := range evidence.Settings(buildflags.Function, words[0]) {
		words = append(words, setting.Flag, setting.Value)
	}
	return e.tuple(words...)
}

func (e *encoder) tuple(words ...string) llvm.Metadata {
	operands := make([]llvm.Metadata, len(words))
	for i, word := range words {
		operands[i] = e.context.String(word)
	}
	return e.context.Tuple(operands...)
}

func (e *encoder) words(tuple llvm.Metadata) (words []string) {
	for _, operand := range e.context.Read(tuple).Elements {
		words = append(words, e.context.Read(operand).Text)
	}
	return words
}

// reference returns a function's properties. One that the optimizer made, or that was compiled
// without the plugin, has only what its attributes tell.
func (e *encoder) reference(f llvm.Function) []remark.Field {
	node := f.Attachment(e.context.Kind(attachmentName))
	if node.IsNil() {
		evidence := e.evidence(driverArgs(e.module.SourceFile()))
		if e.unit.Session.Linking {
			evidence.OptLevel = ""
		}
		node = e.functionNode(f, evidence)
	}
	position, known := e.positions[node]
	if !known {
		position = len(e.groups)
		e.positions[node], e.groups = position, append(e.groups, e.group(node))
	}
	return buildflags.Reference(position)
}

// group turns a function's attachment into a property.
func (e *encoder) group(node llvm.Metadata) remark.Field {
	var settings []buildflags.Setting
	for words, i := e.words(node), 2; i < len(words); i += 2 {
		settings = append(settings, buildflags.Setting{Flag: words[i-1], Value: words[i], Source: words[0]})
	}
	return buildflags.Property(buildflags.Function, settings)
}

// store writes the settings of all modules that have been linked into this one, and of its functions.
func (e *encoder) store() {
	var sources []string
	bySource := map[string][]buildflags.Setting{}
	for _, flag := range buildflags.Table() {
		for _, pair := range e.context.Read(e.module.Flag(moduleFlagPrefix + flag.Name)).Elements {
			if words := e.words(pair); len(words) == 2 {
				if bySource[words[1]] == nil {
					sources = append(sources, words[1])
				}
				bySource[words[1]] = append(bySource[words[1]], buildflags.Setting{Flag: flag.Name, Value: words[0], Source: words[1]})
			}
		}
	}
	var properties []remark.Field
	for _, source := range sources {
		properties = append(properties, buildflags.Property(buildflags.Module, bySource[source]))
	}
	for _, property := range slices.Concat(properties, e.groups) {
		e.unit.SetProperty(property.Key, property.Value)
	}
}
