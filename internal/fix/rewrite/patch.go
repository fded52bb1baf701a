package rewrite

import (
	"bytes"
	"compress/zlib"
	"crypto/sha1"
	"encoding/ascii85"
	"encoding/binary"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
)

// Patch returns the changes as a diff in UTF-8, and the folder in which git apply takes it. That is
// dir if it holds all the changed files, and else the deepest folder that does.
func (d *Draft) Patch(dir string) (patch, base string) {
	paths := slices.Sorted(maps.Keys(d.changed))
	if len(paths) == 0 {
		return "", ""
	}
	holdsAll := func(folder string) bool {
		return !slices.ContainsFunc(paths, func(path string) bool { return !strings.HasPrefix(path, strings.TrimSuffix(folder, "/")+"/") })
	}
	if base = dir; !holdsAll(base) {
		for base = filepath.Dir(paths[0]); !holdsAll(base) && base != filepath.Dir(base); {
			base = filepath.Dir(base)
		}
	}
	for _, path := range paths {
		original, _ := d.project.text(path)
		name, _ := filepath.Rel(base, path)
		// Edits of whole lines, which are in bounds, leave no cause for an error.
		edits := udiff.Lines(original, d.changed[path].text)
		diff, _ := udiff.ToUnified(label("a/"+name), label("b/"+name), original, edits, udiff.DefaultContextLines)
		if !utf8.ValidString(diff) {
			diff = commented(diff) + binaryDiff(name, original, d.changed[path].text, edits)
		}
		patch += diff
	}
	return patch, base
}

// label spells a path as git does in a diff's header.
func label(path string) string {
	switch {
	case strings.ContainsAny(path, "\"\\\t\n"):
		return strconv.Quote(path)
	case strings.Contains(path, " "):
		return path + "\t"
	}
	return path
}

// commented returns a diff for people alone, with its bytes read as Latin-1.
func commented(diff string) string {
	var text strings.Builder
	for line := range strings.Lines(diff) {
		text.WriteString("# ")
		for _, b := range []byte(line) {
			text.WriteRune(rune(b))
		}
	}
	return text.String()
}

// binaryDiff spells sorted edits as git's binary delta, which is ASCII. JSON can hold no diff whose
// lines are in another encoding than UTF-8.
func binaryDiff(name, before, after string, edits []udiff.Edit) string {
	const longestCopy, longestInsertion, bytesPerLine = 1<<24 - 1, 127, 52
	delta := binary.AppendUvarint(binary.AppendUvarint(nil, uint64(len(before))), uint64(len(after)))
	done := 0
	for _, e := range append(slices.Clip(edits), udiff.Edit{Start: len(before), End: len(before)}) {
		for ; done < e.Start; done += longestCopy {
			size := min(e.Start-done, longestCopy)
			delta = append(binary.LittleEndian.AppendUint32(append(delta, 0xff), uint32(done)), byte(size), byte(size>>8), byte(size>>16))
		}
		for part := range slices.Chunk([]byte(e.New), longestInsertion) {
			delta = append(append(delta, byte(len(part))), part...)
		}
		done = e.End
	}
	var packed bytes.Buffer
	deflate := zlib.NewWriter(&packed)
	deflate.Write(delta)
	deflate.Close()
	blob := func(text string) [sha1.Size]byte { return sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(text), text)) }
	header := func(side string) string { return strings.TrimSuffix(label(side+name), "\t") }
	diff := fmt.Sprintf("diff --git %s %s\nindex %x..%x\nGIT binary patch\ndelta %d\n", header("a/"), header("b/"), blob(before), blob(after), len(delta))
	for line := range slices.Chunk(packed.Bytes(), bytesPerLine) {
		diff += base85(line) + "\n"
	}
	return diff + "\n"
}

// base85 returns one line of a binary diff: its length as a letter, then its bytes in git's alphabet.
func base85(line []byte) string {
	const alphabet = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~"
	padded := append(slices.Clone(line), make([]byte, -len(line)&3)...)
	digits := make([]byte, ascii85.MaxEncodedLen(len(padded)))
	text := []byte{alphabet[len(line)+9]}
	for _, digit := range bytes.ReplaceAll(digits[:ascii85.Encode(digits, padded)], []byte("z"), []byte("!!!!!")) {
		text = append(text, alphabet[digit-'!'])
	}
	return string(text)
}
