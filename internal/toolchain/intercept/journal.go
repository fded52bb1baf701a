package intercept

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/whyopt/whyopt/internal/program/cache"
	"github.com/whyopt/whyopt/internal/toolchain/wrap"
)

// The compiler calls of a build report to a shared file, a line each time, and not to their own
// stderr: configure scripts read that, and a notice would come once for every file.
const (
	journalVariable = "WHYOPT_JOURNAL"
	compiledLine    = "compiled"
	noticePrefix    = "notice "
	pollInterval    = 200 * time.Millisecond
)

// Enclosing returns the observer of the build that this process is part of, if there is one.
func Enclosing() (wrap.Observer, bool) {
	path := os.Getenv(journalVariable)
	_, err := os.Stat(path)
	return journalWriter(path), err == nil
}

type journalWriter string

func (path journalWriter) Compiled() { path.add(compiledLine) }

func (path journalWriter) Notice(message string) {
	path.add(noticePrefix + strings.ReplaceAll(message, "\n", " "))
}

func (path journalWriter) add(line string) {
	if file, err := os.OpenFile(string(path), os.O_WRONLY|os.O_APPEND, 0); err == nil {
		file.WriteString(line + "\n")
		file.Close()
	}
}

// A journal passes on what the compiler calls of a build write, as they write it.
type journal struct {
	file        *os.File
	observer    wrap.Observer
	seen        map[string]bool
	partialLine string
	stop, done  chan struct{}
}

func startJournal(observer wrap.Observer) (*journal, error) {
	dir, err := cache.Scratch()
	if err != nil {
		return nil, err
	}
	file, err := os.Create(filepath.Join(dir, "journal"))
	if err != nil {
		os.Remove(dir)
		return nil, err
	}
	j := &journal{file: file, observer: observer, seen: map[string]bool{}, stop: make(chan struct{}), done: make(chan struct{})}
	go func() {
		defer close(j.done)
		for {
			select {
			case <-j.stop:
				j.catchUp()
				return
			case <-time.After(pollInterval):
				j.catchUp()
			}
		}
	}()
	return j, nil
}

func (j *journal) catchUp() {
	fresh, _ := io.ReadAll(j.file)
	lines := strings.Split(j.partialLine+string(fresh), "\n")
	j.partialLine = lines[len(lines)-1]
	for _, line := range lines[:len(lines)-1] {
		if j.seen[line] {
			continue
		}
		j.seen[line] = true
		if message, ok := strings.CutPrefix(line, noticePrefix); ok {
			j.observer.Notice(message)
		} else {
			j.observer.Compiled()
		}
	}
}

func (j *journal) close() {
	close(j.stop)
	<-j.done
	j.file.Close()
	os.RemoveAll(filepath.Dir(j.file.Name()))
}
