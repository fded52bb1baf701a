package profilefile

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/whyopt/whyopt/internal/profile"
	"github.com/whyopt/whyopt/internal/profile/pprof"
)

// DefaultFile is where a profile goes unless the user names another place.
const DefaultFile = "whyopt.pprof"

// CheckDestination tells before a long run whether its profile can be saved at path. It refuses to
// replace a file that is not a profile.
func CheckDestination(path string) error {
	writable := path
	info, err := os.Stat(path)
	if err != nil {
		writable = filepath.Dir(path)
	} else if info.IsDir() {
		return fmt.Errorf("%s is a folder; name a file for the profile", path)
	} else if info.Mode().IsRegular() && info.Size() > 0 {
		if _, err := Read(path, ""); err != nil {
			return fmt.Errorf("%s exists and is not a profile; remove it, or name another file", path)
		}
	}
	if err := unix.Access(writable, unix.W_OK); err != nil {
		return fmt.Errorf("cannot write the profile to %s: %w", path, err)
	}
	return nil
}

// Save writes the profile to a file in pprof's format.
func Save(p *profile.Profile, path string) error {
	named := *p
	if found := FunctionsInBinaries(p); len(found) > 0 {
		named.Functions = found
	}
	var encoded bytes.Buffer
	if err := pprof.Write(&encoded, &named); err != nil {
		return err
	}
	return os.WriteFile(path, encoded.Bytes(), 0o666)
}
