// Package whyopt holds the sources of the pass plugin, which the command builds on first use. It
// is at the module's root only because go:embed cannot reach upward. Programs that read remarks
// want the packages remark and catalog.
package whyopt

import (
	"embed"
	"io/fs"
	"strconv"
	"strings"
)

//go:embed [cpr]* internal
var pluginSources embed.FS

// PluginSources returns the folders that the plugin is built from. Their layout may change in any
// release.
func PluginSources() fs.FS { return pluginSources }

//go:embed plugin/versions
var versions string

// LLVMVersions returns the major versions of LLVM that have a plugin, newest first.
func LLVMVersions() (majors []int) {
	for word := range strings.FieldsSeq(versions) {
		major, _ := strconv.Atoi(word)
		majors = append(majors, major)
	}
	return majors
}
