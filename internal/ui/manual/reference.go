package main

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

const preamble = `<!-- Generated from the commands' help by go generate. Do not edit. -->

# Commands

whyopt's own flags come before a wrapped command. An INPUT is a binary, an object, an archive, LLVM
IR, a remark file or a folder, told apart by content. Results go to standard output and all else to
standard error. The exit status is 0, 1 for a failed check, or 2 for bad use or bad input; ` + "`build`" + `
and ` + "`profile`" + ` pass on their command's. Each JSON output has a [schema](schemas).

| Command | Does |
|---|---|
`

func reference(root *cobra.Command) []byte {
	var index, sections bytes.Buffer
	var walk func(*cobra.Command)
	walk = func(parent *cobra.Command) {
		for _, cmd := range parent.Commands() {
			if cmd.Hidden || cmd.HasSubCommands() {
				walk(cmd)
				continue
			}
			name := strings.TrimPrefix(cmd.CommandPath(), root.Name()+" ")
			fmt.Fprintf(&index, "| [`%s`](#%s) | %s |\n", name, strings.ReplaceAll(name, " ", "-"), cmd.Short)
			fmt.Fprintf(&sections, "\n## %s\n\n```text\n%s %s\n\n%s\n", name, parent.CommandPath(), cmd.Use, cmp.Or(cmd.Long, cmd.Short))
			if cmd.HasAvailableFlags() {
				fmt.Fprintf(&sections, "\n%s", cmd.Flags().FlagUsagesWrapped(100))
			}
			fmt.Fprintf(&sections, "```\n\n```console\n")
			for line := range strings.Lines(cmd.Example) {
				fmt.Fprintf(&sections, "$ %s\n", strings.TrimSpace(line))
			}
			sections.WriteString("```\n")
		}
	}
	walk(root)
	return []byte(preamble + index.String() + sections.String())
}
