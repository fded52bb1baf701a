package rewrite

import (
	"path/filepath"
	"regexp"
	"slices"
	"sync"
)

// A Project is the source of one program. It reads each file once, and is safe for concurrent use.
type Project struct {
	// Units are the absolute paths of the program's main source files.
	Units []string
	// IncludeDirs are where to seek a header that is not beside the file that includes it.
	IncludeDirs []string
	// Read returns a file's bytes, or says why it may not be changed.
	Read func(path string) ([]byte, error)

	mu    sync.Mutex
	files map[string]func() (*file, error)
}

func (p *Project) open(path string) (*file, error) {
	p.mu.Lock()
	if p.files == nil {
		p.files = map[string]func() (*file, error){}
	}
	load, ok := p.files[path]
	if !ok {
		load = sync.OnceValues(func() (*file, error) {
			text, err := p.Read(path)
			if err != nil {
				return nil, err
			}
			return parse(path, string(text)), nil
		})
		p.files[path] = load
	}
	p.mu.Unlock()
	return load()
}

var includeLine = regexp.MustCompile(`(?m)^\x{feff}?[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)`)

// withHeaders returns the files that can be read, and those of the project that they include.
func (d *Draft) withHeaders(paths ...string) (files []*file) {
	seen := map[string]bool{}
	var add func(path string) bool
	add = func(path string) bool {
		f, err := d.open(path)
		if err != nil || seen[path] {
			return err == nil
		}
		seen[path], files = true, append(files, f)
		for _, name := range f.includes {
			for _, dir := range slices.Concat([]string{filepath.Dir(path)}, d.project.IncludeDirs) {
				if add(filepath.Join(dir, name)) {
					break
				}
			}
		}
		return true
	}
	for _, path := range paths {
		add(path)
	}
	return files
}
