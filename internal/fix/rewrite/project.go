package rewrite

import (
	"fmt"
	"maps"
	"os"
	"runtime/debug"
	"slices"
	"sync"
)

// A Project is the source of one program. It reads each file once, and is safe for concurrent use.
type Project struct {
	// Read returns a file's bytes, or says why it may not be changed.
	Read func(path string) ([]byte, error)

	files Memo[string, string]
	plans Memo[planKey, Plan]
}

type planKey struct {
	editor         Editor
	draft, request string
}

// Draft returns the project as it is.
func (p *Project) Draft() *Draft { return &Draft{p, map[string]revision{}} }

func (p *Project) text(path string) (string, error) {
	return p.files.Get(path, func() (string, error) {
		text, err := p.Read(path)
		return string(text), err
	})
}

// outdated returns the files that were read, and have been saved with another text since.
func (p *Project) outdated() map[string]string {
	texts := map[string]string{}
	for _, path := range p.files.keys() {
		text, unread := p.text(path)
		if now, err := os.ReadFile(path); unread == nil && err == nil && string(now) != text {
			texts[path] = text
		}
	}
	return texts
}

func (d *Draft) plan(editor Editor, r Request) (Plan, error) {
	key := planKey{editor, d.Fingerprint(), fmt.Sprintf("%q %#v %#v %q", r.Action, r.At, r.Loop, r.Names)}
	return d.project.plans.Get(key, func() (plan Plan, err error) {
		// A compiler's tree is no stable format, and one edit that trips over it must not end a trial.
		defer func() {
			if cause := recover(); cause != nil {
				plan, err = Plan{}, &ShapeError{fmt.Sprint(cause), debug.Stack()}
			}
		}()
		return editor.Plan(d, r)
	})
}

// A ShapeError says that an editor has met a syntax tree of a form that it did not expect.
type ShapeError struct {
	Cause string
	Stack []byte
}

func (e *ShapeError) Error() string {
	return "the code's syntax tree has an unexpected form: " + e.Cause
}

// A Memo computes a value once for each key. It is safe for concurrent use.
type Memo[K comparable, V any] struct {
	mu     sync.Mutex
	values map[K]func() (V, error)
}

// Get returns what compute gave when the key was first asked for.
func (m *Memo[K, V]) Get(key K, compute func() (V, error)) (V, error) {
	m.mu.Lock()
	if m.values == nil {
		m.values = map[K]func() (V, error){}
	}
	if m.values[key] == nil {
		m.values[key] = sync.OnceValues(compute)
	}
	get := m.values[key]
	m.mu.Unlock()
	return get()
}

func (m *Memo[K, V]) keys() []K {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Collect(maps.Keys(m.values))
}
