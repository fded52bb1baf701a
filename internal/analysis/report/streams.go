package report

import (
	"fmt"
	"os"
)

// RefuseStreams returns an error if a path is standard input, a pipe or a device. It serves the
// views that read their inputs more than once.
func RefuseStreams(paths ...string) error {
	for _, path := range paths {
		if info, err := os.Stat(path); path == "-" || err == nil && !info.IsDir() && !info.Mode().IsRegular() {
			return fmt.Errorf("%s is a stream, which can be read only once: save it to a file", path)
		}
	}
	return nil
}
