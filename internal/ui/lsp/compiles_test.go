package lsp

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/whyopt/whyopt/internal/testenv"
)

func TestTheNearestCompileCommandsAreRead(t *testing.T) {
	entry := func(flag string) string {
		return `[{"directory": "/d", "file": "a.c", "command": "cc ` + flag + ` a.c", "output": "a.o"}]`
	}
	for name, c := range map[string]struct {
		files map[string]string
		want  []string
	}{
		"the source's before the binary's": {map[string]string{"src/compile_commands.json": entry("-DA"), "out/compile_commands.json": entry("-DB")}, []string{"cc -DA a.c"}},
		"in the usual build folder":        {map[string]string{"build/compile_commands.json": entry("-DA")}, []string{"cc -DA a.c"}},
		"saved on Windows":                 {map[string]string{"compile_commands.json": "\ufeff" + entry("-DA") + "\r\n"}, []string{"cc -DA a.c"}},
		"a broken one is passed over":      {map[string]string{"src/compile_commands.json": "[{", "out/compile_commands.json": entry("-DB")}, []string{"cc -DB a.c"}},
		"none outside the workspace":       {map[string]string{"../compile_commands.json": entry("-DA")}, nil},
	} {
		root := filepath.Join(realPath(t.TempDir()), "workspace")
		for file, text := range c.files {
			testenv.WriteFile(t, root, file, text)
		}
		var got []string
		for _, command := range (databases{}).nearest(workspace{root}, filepath.Join(root, "src/a.c"), testenv.WriteFile(t, root, "out/app", "")) {
			got = append(got, command.Command)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
