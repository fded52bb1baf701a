package e2e

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/testenv"
)

// pages returns the manual's text by path within the checkout.
func pages(t *testing.T) map[string]string {
	root := testenv.Path(t)
	texts := map[string]string{}
	for _, pattern := range []string{"README.md", "docs/*.md", "docs/remarks/*.md", "examples/*/README.md"} {
		paths, _ := filepath.Glob(filepath.Join(root, pattern))
		for _, path := range paths {
			content, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			texts[strings.TrimPrefix(path, root+"/")] = string(content)
		}
	}
	return texts
}

var shellBlock = regexp.MustCompile("(?ms)^```sh\n(.*?)^```$")

// TestShellBlocksRun runs each page's sh blocks, in order, in a sample project. What cannot run
// there, such as a server, stands in a console block.
func TestShellBlocksRun(t *testing.T) {
	tools := t.TempDir()
	for name, target := range map[string]string{
		"whyopt": testenv.Whyopt(t), "clang": testenv.Tool(t, "clang-22"), "clang++": testenv.Tool(t, "clang++-22"),
	} {
		if err := os.Symlink(target, filepath.Join(tools, name)); err != nil {
			t.Fatal(err)
		}
	}
	shell := func(t *testing.T, dir, script string) {
		cmd := exec.CommandContext(t.Context(), "bash", "-exc", script)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "PATH="+tools+":"+os.Getenv("PATH"), "CHECKOUT="+testenv.Path(t))
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out[max(0, len(out)-4000):])
		}
	}
	sample := t.TempDir()
	shell(t, sample, `cp -r "$CHECKOUT"/testdata/manual/. "$CHECKOUT"/examples . && cp examples/histogram.c app.c`)
	for page, text := range pages(t) {
		script := "whyopt build clang -O2 app.c -o app\nwhyopt profile -- ./app\n"
		blocks := shellBlock.FindAllStringSubmatch(text, -1)
		for _, block := range blocks {
			script += block[1]
		}
		if len(blocks) > 0 {
			t.Run(page, func(t *testing.T) {
				t.Parallel()
				dir := t.TempDir()
				if err := os.CopyFS(dir, os.DirFS(sample)); err != nil {
					t.Fatal(err)
				}
				shell(t, dir, script)
			})
		}
	}
}

var mention = regexp.MustCompile("(?m)(?:^\\$ |^ *|`)whyopt ([a-z][^`|;&>#\n]*)")

func TestNamedCommandsAndFlagsExist(t *testing.T) {
	p := newProject(t)
	helps := map[string]testenv.Result{}
	for page, text := range pages(t) {
		inBlock := false
		for line := range strings.Lines(text) {
			if strings.HasPrefix(line, "```") {
				inBlock = line == "```sh\n" || line == "```console\n"
			}
			for _, match := range mention.FindAllStringSubmatch(line, -1) {
				if !inBlock && match[0][0] != '`' {
					continue // a sentence that starts with the name
				}
				words := strings.Fields(match[1])
				command := words[:1]
				if words[0] == "catalog" && len(words) > 1 {
					command = words[:2]
				}
				key := strings.Join(command, " ")
				if _, known := helps[key]; !known {
					helps[key] = p.try(append(slices.Clone(command), "--help")...)
				}
				if flag := unknownFlag(helps[key].Stdout, words[len(command):]); helps[key].Status != 0 || flag != "" {
					t.Errorf("%s: whyopt %s: no such command or flag %s", page, match[1], flag)
				}
			}
		}
	}
}

// unknownFlag returns the first long flag that a command's help does not list. The flags of a
// wrapped command are not ours.
func unknownFlag(help string, words []string) string {
	wraps := strings.Contains(help, "COMPILER") || strings.Contains(help, "COMMAND...")
	for _, word := range words {
		flag, _, _ := strings.Cut(strings.Trim(word, "[]"), "=")
		switch isLong := strings.HasPrefix(flag, "--"); {
		case word == "--", wraps && !isLong:
			return ""
		case isLong && !strings.Contains(help, " "+flag+" "):
			return flag
		}
	}
	return ""
}

var link = regexp.MustCompile(`\]\(([\w./-]*)(?:#([^)]*))?\)`)

var (
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	punctuation = regexp.MustCompile(`[^\w -]`)
)

// hasAnchor reports whether a page has a heading that GitHub gives this anchor.
func hasAnchor(text, anchor string) bool {
	return slices.ContainsFunc(heading.FindAllStringSubmatch(text, -1), func(match []string) bool {
		return strings.ReplaceAll(strings.ToLower(punctuation.ReplaceAllString(match[1], "")), " ", "-") == anchor
	})
}

func TestLinksLeadSomewhere(t *testing.T) {
	all := pages(t)
	for page, text := range all {
		for _, match := range link.FindAllStringSubmatch(text, -1) {
			target := filepath.Join(filepath.Dir(page), cmp.Or(match[1], filepath.Base(page)))
			if _, err := os.Stat(testenv.Path(t, target)); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if match[2] != "" && !hasAnchor(all[target], match[2]) {
				t.Errorf("%s: %s has no heading for #%s", page, target, match[2])
			}
		}
		if filepath.Dir(page) == "docs" && !strings.Contains(all["README.md"], "("+page+")") {
			t.Errorf("the README's table lacks %s", page)
		}
	}
}
