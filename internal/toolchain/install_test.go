package toolchain_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/whyopt/whyopt/internal/testenv"
)

// A newcomer is a user who is not root, has nothing of the checkout, and works in a folder with spaces.
type newcomer struct{ home string }

func newNewcomer(t *testing.T) newcomer {
	if os.Getenv("WHYOPT_TEST_INSTALL") == "" {
		t.Skip("builds everything from nothing; set WHYOPT_TEST_INSTALL=1")
	}
	home := filepath.Join(sharedFolder(t), "my home")
	source, err := os.ReadFile(testenv.Path(t, "examples", "histogram.c"))
	if err != nil {
		t.Fatal(err)
	}
	testenv.WriteFile(t, home, "my program.c", string(source))
	if err := os.Chmod(home, 0o777); err != nil {
		t.Fatal(err)
	}
	return newcomer{home}
}

// mainJob runs whyopt with a compiler and the PATH, checks its report, and returns its stderr.
func (n newcomer) mainJob(t *testing.T, whyopt, compiler, path string) string {
	t.Helper()
	const nobody = 65534
	var stderr strings.Builder
	command := exec.Command(whyopt, "run", "--json", testenv.Tool(t, compiler), "-O2", "my program.c")
	command.Dir, command.Env, command.Stderr = n.home, []string{"HOME=" + n.home, "PATH=" + path}, &stderr
	if os.Geteuid() == 0 {
		command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	stdout, err := command.Output()
	var report reportOutline
	if err != nil || json.Unmarshal(stdout, &report) != nil || !report.explains("stretch") && !report.explains("energy") {
		t.Errorf("%v\n%s%s", err, stdout, &stderr)
	}
	if strings.Contains(stderr.String(), "source location only") || strings.Contains(stderr.String(), "without remarks") {
		t.Errorf("the plugin was not used:\n%s", &stderr)
	}
	return stderr.String()
}

func TestPackages(t *testing.T) {
	n := newNewcomer(t)
	files := strings.Split(strings.TrimSpace(testenv.Run(t, "", testenv.Path(t, "scripts", "dist.sh"), t.TempDir())), "\n")
	testenv.Run(t, n.home, "tar", "-xf", files[0], "--strip-components=1", "--one-top-level=tar")
	testenv.Run(t, n.home, "dpkg-deb", "--extract", files[1], "deb")
	for _, prefix := range []string{"tar", "deb/usr"} {
		for _, version := range testenv.LLVMVersions() {
			n.mainJob(t, filepath.Join(n.home, prefix, "bin/whyopt"), "clang-"+version, "/usr/bin:/bin")
		}
		testenv.Run(t, n.home, "bash", "-n", prefix+"/share/bash-completion/completions/whyopt")
	}
	if _, err := os.Stat(filepath.Join(n.home, ".cache/whyopt/plugins")); err == nil {
		t.Error("a plugin was built, although the packages have them")
	}
}

func TestGoInstall(t *testing.T) {
	n, checkout := newNewcomer(t), testenv.Path(t)
	goEnv := func(name string) string { return strings.TrimSpace(testenv.Run(t, checkout, "go", "env", name)) }
	path := goEnv("GOROOT") + "/bin:/usr/bin:/bin"

	testenv.Run(t, checkout, "env", "CGO_ENABLED=0", "GOBIN="+n.home+"/checkout", "go", "install", "-trimpath", "./cmd/whyopt")
	if stderr := n.mainJob(t, n.home+"/checkout/whyopt", "clang-22", path); !strings.Contains(stderr, "building the plugin") {
		t.Errorf("the first use showed no progress:\n%s", stderr)
	}

	// The working tree becomes a tagged repository that stands in for the module's address. Its
	// dependencies come from the module cache, so nothing is downloaded.
	repository := t.TempDir()
	testenv.Run(t, checkout, "env", "GIT_DIR="+repository, "sh", "-c",
		"git init -q --bare && git --work-tree=. add -A && git --work-tree=. -c user.name=test -c user.email=test@localhost commit -qm test && git tag v0.9.0")
	testenv.Run(t, n.home, "env", "CGO_ENABLED=0", "GOBIN="+n.home+"/git", "GOMODCACHE="+t.TempDir(), "GOFLAGS=-modcacherw",
		"GOPROXY=file://"+goEnv("GOMODCACHE")+"/cache/download", "GOSUMDB=off", "GOPRIVATE=github.com/whyopt", "GIT_ALLOW_PROTOCOL=file",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://"+repository+".insteadOf", "GIT_CONFIG_VALUE_0=https://github.com/whyopt/whyopt",
		"go", "install", "-trimpath", "github.com/whyopt/whyopt/cmd/whyopt@v0.9.0")
	n.mainJob(t, n.home+"/git/whyopt", "clang-22", path)
	if got := testenv.Run(t, "", n.home+"/git/whyopt", "--version"); got != "whyopt version 0.9.0\n" {
		t.Errorf("--version printed %q", got)
	}
}
