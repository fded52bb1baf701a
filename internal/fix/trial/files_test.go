package trial_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/fix/mirror"
	"github.com/whyopt/whyopt/internal/testenv"
)

// onePatch is an idea for program that changes its code, and not its output.
const onePatch = `--- a/a.c
+++ b/a.c
@@ -8,2 +8,2 @@
-  for (int i = 0; i < row->size; i++)
+  for (int i = 0, size = row->size; i < size; i++)
     row->at[i] += row->step;
`

func shortProgram(after string) string { return program("rounds = 2001;", after) }

// hasOverlays reports whether the kernel lets this user mount one, by asking unshare.
func hasOverlays(t *testing.T, credential *syscall.Credential) bool {
	dir := openFolder(t)
	cmd := exec.Command("unshare", "-Urm", "sh", "-c", "mkdir l u w && mount -t overlay o -o lowerdir=l,upperdir=u,workdir=w,userxattr l && chmod -R u+rwx w")
	cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{Credential: credential}
	return cmd.Run() == nil
}

// openFolder returns a temporary folder that any user can write in.
func openFolder(t *testing.T) string {
	dir := t.TempDir()
	for _, path := range []string{dir, filepath.Dir(dir)} {
		if err := os.Chmod(path, 0o777); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func eachIsolation(t *testing.T, test func(t *testing.T, isolation string)) {
	t.Run("copy", func(t *testing.T) { test(t, "copy") })
	t.Run("overlay", func(t *testing.T) {
		if !hasOverlays(t, nil) {
			t.Skip("this kernel allows no overlay")
		}
		test(t, "overlay")
	})
}

func wantTimed(t *testing.T, s result.Suggestion) {
	t.Helper()
	if s.Trial == nil || !s.Trial.OutputSame || s.Trial.Runs == 0 {
		t.Errorf("got %+v, %+v", s, s.Trial)
	}
}

func TestSideFilesAndOutputsAboveStayAsTheyAre(t *testing.T) {
	eachIsolation(t, func(t *testing.T, isolation string) {
		outer := t.TempDir()
		testenv.WriteFile(t, outer, "work/a.c", shortProgram(printsBytes+`fputs("new", fopen("../results/out.txt", "w"));`))
		for _, name := range []string{"work/app.map", "work/a.i", "work/a.s", "work/a.o", "maps/other.map", "results/out.txt"} {
			testenv.WriteFile(t, outer, name, "the user's own")
		}
		cmd := guarded(t, outer, "--json", "--isolation", isolation, "--change", testenv.WriteFile(t, outer+"-patch", "p", onePatch),
			testenv.Tool(t, "gcc"), "-O2", "-save-temps=cwd", "a.c", "-Wl,-Map=app.map", "-Wl,--dependency-file,../maps/other.map")
		cmd.Dir = filepath.Join(outer, "work")
		wantTimed(t, finish(t, cmd).Try.Ideas[0])
	})
}

func TestAProjectBehindALinkWithASpaceIsPatched(t *testing.T) {
	testenv.Tool(t, "ninja")
	eachIsolation(t, func(t *testing.T, isolation string) {
		outer := t.TempDir()
		link := filepath.Join(outer, "my link")
		testenv.WriteFile(t, outer, "my project/a.c", shortProgram(printsBytes))
		testenv.WriteFile(t, outer, "my project/CMakeLists.txt", "cmake_minimum_required(VERSION 3.16)\nproject(app C)\nadd_executable(app a.c)\n")
		if err := os.Symlink("my project", link); err != nil {
			t.Fatal(err)
		}
		testenv.Run(t, link, testenv.Tool(t, "cmake"), "-G", "Ninja", "-S", link, "-B", link+"/out", "-DCMAKE_C_COMPILER=gcc", "-DCMAKE_C_FLAGS=-O2", "-DCMAKE_C_COMPILER_WORKS=1")
		cmd := guarded(t, outer, "--json", "--isolation", isolation, "--change", testenv.WriteFile(t, t.TempDir(), "p", onePatch), "--build", "cmake --build out", "--", "out/app")
		cmd.Dir = link
		wantTimed(t, finish(t, cmd).Try.Ideas[0])
	})
}

func TestAPatchThatNoCompileReadsIsAnError(t *testing.T) {
	eachIsolation(t, func(t *testing.T, isolation string) {
		dir := t.TempDir()
		testenv.WriteFile(t, dir, "a.c", shortProgram(printsBytes))
		testenv.WriteFile(t, dir, "other.c", shortProgram(printsBytes))
		answer := finish(t, guarded(t, dir, "--json", "--isolation", isolation, "--change", testenv.WriteFile(t, t.TempDir(), "p", onePatch), "--build", "gcc -O2 other.c", "--", "./a.out"))
		if s := answer.Try.Ideas[0]; s.Status != result.Untried || s.Trial.Result != result.TrialError || !strings.Contains(s.Trial.Reason, "a.c") || answer.Try.Errors != 1 {
			t.Errorf("got %+v, %+v", s, s.Trial)
		}
	})
}

// The program appends to its input, and writes by an absolute path that no argument names.
func TestUnderAnOverlayEachRunFindsTheFilesAsTheyWere(t *testing.T) {
	users := map[string]*syscall.Credential{"self": nil}
	if os.Getuid() == 0 {
		users["unprivileged"] = &syscall.Credential{Uid: 54321, Gid: 54321}
	}
	for name, user := range users {
		t.Run(name, func(t *testing.T) {
			if !hasOverlays(t, user) {
				t.Skip("this kernel allows no overlay")
			}
			outer, scratch, own := openFolder(t), openFolder(t), openFolder(t)
			far := testenv.WriteFile(t, outer, "far/file", "the user's own")
			testenv.WriteFile(t, outer, "work/input", "1")
			testenv.WriteFile(t, outer, "work/p", onePatch)
			testenv.WriteFile(t, outer, "work/a.c", shortProgram(`FILE *in = fopen("input", "a"); fputc('1', in); printf("%ld\n", ftell(in));
  fputs("new", fopen("`+far+`", "w"));
  if (getuid()) return system("grep -q 'CapEff:.0*$' /proc/self/status");`))
			testenv.Run(t, outer, "cp", testenv.Whyopt(t), own)
			if user != nil {
				testenv.Run(t, outer, "chown", "-R", "54321:54321", ".")
			}
			cmd := guarded(t, outer, "--json", "--change", "p", "--build", "gcc -O2 a.c", "--", "./a.out")
			cmd.Path, cmd.Dir, cmd.SysProcAttr = filepath.Join(own, "whyopt"), filepath.Join(outer, "work"), &syscall.SysProcAttr{Credential: user}
			cmd.Env = append(cmd.Env, "TMPDIR="+scratch, "HOME="+own, "XDG_CACHE_HOME=", "WHYOPT_CACHE=", "GOCACHE=")
			answer := finish(t, cmd)
			wantTimed(t, answer.Try.Ideas[0])
			if left, _ := os.ReadDir(scratch); answer.Try.Isolation != mirror.Overlay || len(left) > 0 || strings.Contains(strings.Join(answer.Warnings, ""), "status") {
				t.Errorf("got %+v and %q, and %v is left", answer.Try, answer.Warnings, left)
			}
		})
	}
}
