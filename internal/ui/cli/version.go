package cli

import (
	"runtime/debug"
	"strings"
)

// release is the version that a packager gives with the linker's -X flag.
var release = "0.1.0-dev"

// version returns the release, or the module's version when go install fetched it.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Sum != "" {
		return strings.TrimPrefix(info.Main.Version, "v")
	}
	return release
}
