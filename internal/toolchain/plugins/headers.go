package plugins

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/whyopt/whyopt/internal/toolchain/compiler"
)

// headers returns the folder that holds the headers of the LLVM version: beside the compiler, where
// an llvm-config says, or where a distribution puts them.
func (r Request) headers() (string, error) {
	major := strconv.Itoa(r.Major)
	folders := []string{filepath.Join(r.Prefix, "include")}
	for _, name := range []string{filepath.Join("/", r.Prefix, "bin/llvm-config"), "llvm-config-" + major, "llvm-config" + major, "llvm-config"} {
		if path, err := compiler.Find(name, ""); err == nil {
			answer, _ := compiler.Ask(false, "", path, "--includedir")
			folders = append(folders, strings.TrimSpace(answer))
		}
	}
	for _, prefix := range []string{"/usr/lib/llvm-" + major, "/usr/lib64/llvm" + major, "/usr/lib/llvm" + major, "/usr/lib/llvm/" + major, "/usr/local", "/usr"} {
		folders = append(folders, filepath.Join(prefix, "include"))
	}
	for _, folder := range folders {
		if filepath.IsAbs(folder) && declaresVersion(folder, major) {
			return folder, nil
		}
	}
	return "", fmt.Errorf("building the plugin needs LLVM %s's headers; install %s", major, PackageOf(Headers, r.Major, r.Prefix))
}

// declaresVersion reads llvm-config.h and its kin, since Fedora's only includes llvm-config-64.h.
func declaresVersion(folder, major string) bool {
	config := filepath.Join(folder, "llvm/Config")
	entries, _ := os.ReadDir(config)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), "llvm-config") {
			if text, _ := os.ReadFile(filepath.Join(config, entry.Name())); strings.Contains(string(text), "#define LLVM_VERSION_MAJOR "+major+"\n") {
				return true
			}
		}
	}
	return false
}

// A Part is something of LLVM that is installed on its own. Each field is a format for the version.
type Part struct{ debian, conda, elsewhere string }

// The parts that whyopt asks for.
var (
	Headers = Part{"llvm-%d-dev", "llvmdev=%d", "LLVM %d's development files, or put their llvm-config on PATH"}
	Clang   = Part{"clang-%d and llvm-%[1]d-dev", "clang=%d and llvmdev=%[1]d", "clang %d and LLVM's development files"}
	LLD     = Part{"lld-%d", "lld=%d", "lld %d"}
)

// PackageOf says what to install for the compiler under a prefix, or for the system if that is empty.
func PackageOf(part Part, major int, prefix string) string {
	switch {
	case prefix != "" && exists(filepath.Join(prefix, "conda-meta")):
		return fmt.Sprintf(part.conda, major)
	case exists("/etc/debian_version") && (prefix == "" || strings.HasPrefix(prefix, "/usr/lib/llvm-") || !exists(filepath.Join(prefix, "bin/clang"))):
		return fmt.Sprintf(part.debian, major)
	}
	return fmt.Sprintf(part.elsewhere, major)
}
