package reuse

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/whyopt/whyopt/internal/program/cache"
	"github.com/whyopt/whyopt/internal/toolchain/compiler"
)

// homeMark stands for a build's home in the store, since a copy of the sources may lie there.
const homeMark = "\x01"

// Products are the paths of what one compile makes: its object, and its rule for make.
type products struct{ object, rule string }

// A stored is one outcome of a call. A shelf is the folder that has all those of one call.
type stored struct {
	// Reads are the files that it read, as the compiler named them, and Digest is of their text.
	Reads  []string
	Digest string
	Took   time.Duration
	Plain  bool
	// dir has its files, if it has been kept.
	dir string
}

func (s stored) object() string {
	if s.dir == "" {
		return ""
	}
	return filepath.Join(s.dir, "object")
}

func (p *Plan) anonymous(texts ...string) []string { return replaceAll(texts, p.Home, homeMark) }

func replaceAll(texts []string, old, new string) []string {
	texts = slices.Clone(texts)
	for i := range texts {
		texts[i] = strings.ReplaceAll(texts[i], old, new)
	}
	return texts
}

func (p *Plan) shelf(call []string) string {
	return filepath.Join(p.Store, cache.Key(p.anonymous(call...)...))
}

// digest hashes the text of files. It is empty if one cannot be read.
func (c invocation) digest(names []string) string {
	hash := sha256.New()
	for _, name := range names {
		text, err := os.ReadFile(compiler.Absolute(name, c.dir))
		if err != nil {
			return ""
		}
		sum := sha256.Sum256(text)
		hash.Write(sum[:])
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// find returns the outcome on a shelf that was made from the files as they are now.
func (c invocation) find(shelf string) (stored, bool) {
	entries, _ := os.ReadDir(shelf) // most often there is none
	for _, entry := range entries {
		s := stored{dir: filepath.Join(shelf, entry.Name())}
		if load(filepath.Join(s.dir, "entry"), &s) != nil || s.Plain && !c.Plain {
			continue
		}
		if s.Reads = replaceAll(s.Reads, homeMark, c.Home); s.Digest != "" && s.Digest == c.digest(s.Reads) {
			return s, true
		}
	}
	return stored{}, false
}

// keep puts an outcome on a shelf. Its entry comes last, so that no other build finds half of it.
func (c invocation) keep(shelf string, s *stored, made products, rule []byte) error {
	object, err := os.ReadFile(made.object)
	if err != nil {
		return nil // the call has some flag that makes no object
	}
	if err := os.MkdirAll(shelf, 0o700); err != nil {
		return err
	}
	if s.dir, err = os.MkdirTemp(shelf, ""); err != nil {
		return err
	}
	entry, err := json.Marshal(stored{Reads: c.anonymous(s.Reads...), Digest: c.digest(s.Reads), Took: s.Took, Plain: s.Plain})
	return errors.Join(err,
		os.WriteFile(s.object(), object, 0o600),
		os.WriteFile(filepath.Join(s.dir, "rule"), bytes.ReplaceAll(rule, []byte(c.Home), []byte(homeMark)), 0o600),
		os.WriteFile(filepath.Join(s.dir, "entry"), entry, 0o600))
}

func (c invocation) restore(s stored, made products) error {
	object, err := os.ReadFile(s.object())
	rule, ruleErr := os.ReadFile(filepath.Join(s.dir, "rule"))
	if err = errors.Join(err, ruleErr); err != nil {
		return err
	}
	// As a compiler does, it replaces what is there, which may be a link.
	return errors.Join(
		os.RemoveAll(made.object), os.WriteFile(made.object, object, 0o666),
		os.RemoveAll(made.rule), os.WriteFile(made.rule, bytes.ReplaceAll(rule, []byte(homeMark), []byte(c.Home)), 0o666))
}

// prerequisites returns the files that the first rule of a text for make depends on, less the system's.
func prerequisites(rule []byte) (names []string) {
	const space = "\x00"
	line, _, _ := strings.Cut(strings.NewReplacer("\\\n", " ", "\\\r\n", " ", `\ `, space, `\#`, "#", `\:`, ":", "$$", "$").Replace(string(rule)), "\n")
	_, line, _ = strings.Cut(line, ": ")
	for word := range strings.FieldsSeq(line) {
		name := strings.ReplaceAll(word, space, " ")
		if path := filepath.Clean(name); !strings.HasPrefix(path, "/usr/include/") && !strings.HasPrefix(path, "/usr/lib/") {
			names = append(names, name)
		}
	}
	return names
}
