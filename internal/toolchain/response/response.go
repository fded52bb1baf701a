// Package response reads the response files of compilers, named as @FILE on a command line.
package response

import (
	"os"
	"strings"
)

// maxDepth ends response files that name each other; the compiler reports those.
const maxDepth = 8

// Expand replaces each @FILE by its words, as clang or gcc would in dir.
func Expand(args []string, dir string) []string { return expand(args, dir, 0) }

func expand(args []string, dir string, depth int) []string {
	var expanded []string
	for _, arg := range args {
		if text, ok := Read(arg, dir); ok && depth < maxDepth {
			expanded = append(expanded, expand(SplitWords(text), dir, depth+1)...)
		} else {
			expanded = append(expanded, arg)
		}
	}
	return expanded
}

// Read returns the text of an argument @FILE. A pipe is left for the compiler to read.
func Read(arg, dir string) (string, bool) {
	path, ok := strings.CutPrefix(arg, "@")
	if !ok {
		return "", false
	}
	if dir != "" && !strings.HasPrefix(path, "/") {
		path = dir + "/" + path
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return "", false
	}
	text, err := os.ReadFile(path)
	return strings.TrimPrefix(string(text), "\ufeff"), err == nil
}

// SplitWords splits text by GNU's rules for response files: at white space outside of quotes,
// where a backslash escapes any character.
func SplitWords(text string) []string {
	var words []string
	var word strings.Builder
	var quote byte
	started := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text):
			i++
			word.WriteByte(text[i])
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote == 0 && strings.IndexByte(" \t\r\n", c) >= 0:
			if started {
				words = append(words, word.String())
			}
			word.Reset()
			started = false
			continue
		default:
			word.WriteByte(c)
		}
		started = true
	}
	if started {
		words = append(words, word.String())
	}
	return words
}
