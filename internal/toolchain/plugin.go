package toolchain

import (
	"fmt"
	"regexp"
	"strconv"

	"github.com/whyopt/whyopt/internal/toolchain/compiler"
	"github.com/whyopt/whyopt/internal/toolchain/plugins"
)

// PluginSchema names the form of a Plugin.
const PluginSchema = "whyopt.plugin/1"

// A Plugin is the result of PluginPath, for JSON.
type Plugin struct {
	Schema string `json:"schema"`
	Path   string `json:"path"`
}

// PluginPath returns the plugin for a compiler, another LLVM tool or an LLVM major version. It is
// built if need be, after a word to progress.
func PluginPath(tool string, progress func(message string)) (string, error) {
	request := plugins.Request{Retry: true, Progress: progress}
	var err error
	if request.Major, err = strconv.Atoi(tool); err == nil {
		return request.Path()
	}
	path, err := compiler.FindReal(tool)
	if err != nil {
		return "", err
	}
	if compiler.IsCompiler(path) {
		c, err := compiler.Identify(path, "")
		if err != nil {
			return "", err
		}
		return plugins.For(c, true, progress)
	}
	answer, err := compiler.Ask(true, "", path, "--version")
	if err != nil {
		return "", err
	}
	match := regexp.MustCompile(`(?:LLVM version|clang version|LLD) (\d+)\.`).FindStringSubmatch(answer)
	if match == nil {
		return "", fmt.Errorf("%s is not built on LLVM, so it takes no plugin", path)
	}
	request.Major, _ = strconv.Atoi(match[1])
	request.Prefix = compiler.Compiler{Path: path}.Prefix()
	return request.Path()
}
