package lsp

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"go.lsp.dev/protocol"

	"github.com/whyopt/whyopt/internal/analysis/report"
	"github.com/whyopt/whyopt/internal/profile/profilefile"
	"github.com/whyopt/whyopt/internal/program/cache"
)

// Files are polled, since editors differ in what they watch, and none watches whyopt's cache.
const (
	pollEvery = 500 * time.Millisecond
	// searchEvery is how often the workspace is searched for new folders.
	searchEvery = 10 * time.Second
)

// A watcher keeps what the server shows in line with the files.
type watcher struct {
	*server
	folders  []string
	searched time.Time
	// refused holds the profiles that were of no use, each with the binaries that it was held against.
	refused map[stamp][]stamp
	// results is the file of trials that was last read.
	results stamp
}

func (s *server) watch() {
	w := &watcher{server: s, refused: map[stamp][]stamp{}}
	w.poll()
	if s.current() == nil && len(w.refused) == 0 {
		s.log("no profile yet: build with `whyopt build COMMAND` and run `whyopt profile -- PROGRAM`, or use `whyopt run`")
	}
	for {
		select {
		case <-s.session.Done():
			return
		case <-time.After(pollEvery):
			w.poll()
		}
	}
}

func (s *server) current() *snapshot {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.shown
}

func (w *watcher) poll() {
	if time.Since(w.searched) > searchEvery {
		w.folders, w.searched = w.workspace.folders(), time.Now()
	}
	changed := w.followProfiles()
	if shown := w.current(); shown != nil {
		changed = w.followRebuild(shown) || changed
		changed = w.followSources(shown) || changed
	}
	w.followResults()
	if changed {
		w.refreshHeat()
	}
}

// profiles returns those that may be the workspace's, newest first.
func (w *watcher) profiles() (found []stamp) {
	paths := []string{w.Inputs.Profile}
	if w.Inputs.Profile == "" {
		paths = nil
		for _, folder := range w.folders {
			paths = append(paths, filepath.Join(folder, profilefile.DefaultFile))
		}
		if runs, err := cache.Dir("runs"); err == nil {
			cached, _ := filepath.Glob(filepath.Join(runs, "*", profilefile.DefaultFile))
			paths = append(paths, cached...)
		}
	}
	for _, path := range paths {
		if each := stampOf(path); each.exists() {
			found = append(found, each)
		}
	}
	slices.SortStableFunc(found, func(a, b stamp) int { return cmp.Compare(b.modified, a.modified) })
	return found
}

// followProfiles shows the newest profile that is of use, and reports whether that is another one.
func (w *watcher) followProfiles() bool {
	shown := w.current()
	for _, candidate := range w.profiles() {
		if shown != nil && candidate == shown.profile {
			return false
		}
		if binaries, refused := w.refused[candidate]; refused && !slices.ContainsFunc(binaries, hasChanged) || w.session.Err() != nil {
			continue
		}
		next, binaries, err := w.load(candidate)
		if err == nil {
			w.show(next)
			return true
		}
		_, told := w.refused[candidate]
		w.refused[candidate] = binaries
		// The cache holds the runs of other projects too.
		if !told && (w.workspace.holds(candidate.path) || w.Inputs.Profile != "") {
			w.tell(protocol.MessageTypeWarning, err.Error())
		}
	}
	if shown != nil && !stampOf(shown.profile.path).exists() {
		w.show(nil)
		return true
	}
	return false
}

func hasChanged(s stamp) bool { return stampOf(s.path) != s }

func (w *watcher) show(next *snapshot) {
	w.mu.Lock()
	w.shown = next
	w.publish()
	w.mu.Unlock()
	if next != nil {
		w.log("showing " + next.profile.path)
		for _, warning := range next.warnings {
			w.log(warning)
		}
		next.patcher()
	}
}

var errElsewhere = errors.New("none of its hot code is in the workspace")

// load reads a profile with its binary. It also returns the files that it tried as that.
func (w *watcher) load(profile stamp) (_ *snapshot, tried []stamp, _ error) {
	inputs := w.Inputs
	inputs.Profile = profile.path
	choices := [][]string{inputs.Paths}
	if len(inputs.Paths) == 0 {
		binaries, err := w.binariesOf(profile.path)
		if err != nil {
			return nil, nil, err
		}
		choices = slices.Collect(slices.Chunk(binaries, 1))
	}
	var first error
	for _, inputs.Paths = range choices {
		for _, path := range inputs.Paths {
			tried = append(tried, stampOf(path))
		}
		session, err := report.Open(inputs)
		if err != nil {
			first = cmp.Or(first, err)
			continue
		}
		var next *snapshot
		if err = errElsewhere; w.Inputs.Profile != "" || w.workspace.holds(profile.path) || w.workspace.ran(session) {
			next, err = newSnapshot(session, profile, tried)
		}
		if err != nil {
			session.Close()
			return nil, tried, fmt.Errorf("%s: %w", profile.path, err)
		}
		next.patcher = next.newPatcher(w.session, w.workspace)
		return next, tried, nil
	}
	return nil, tried, cmp.Or(first, fmt.Errorf("%s has no samples in any file: give the program more work", profile.path))
}

// binariesOf returns the sampled files of a profile, those near it first and then the hottest.
func (w *watcher) binariesOf(path string) (binaries []string, _ error) {
	p, err := profilefile.Read(path, w.Inputs.Event)
	if err != nil {
		return nil, err
	}
	var far []string
	for _, share := range p.Shares() {
		binary, beside := share.Module.Path, filepath.Join(filepath.Dir(path), share.Module.Name())
		if !stampOf(binary).exists() && stampOf(beside).exists() {
			binary = beside // the folder has moved
		}
		switch {
		case share.Module.IsBucket():
		case binary == beside || w.workspace.holds(realPath(binary)):
			binaries = append(binaries, binary)
		default:
			far = append(far, binary)
		}
	}
	return append(binaries, far...), nil
}

// followRebuild withdraws the hotspots whose function is no longer the code that was profiled, and
// brings back those whose function is that again. It reports whether a binary has changed.
func (w *watcher) followRebuild(shown *snapshot) (changed bool) {
	for path, last := range shown.binaries {
		now := stampOf(path)
		if now == last.seen {
			continue
		}
		// A linker may still be writing it, until it stays the same from one poll to the next.
		if now != last.pending {
			shown.binaries[path] = binaryState{last.seen, now}
			continue
		}
		shown.binaries[path], changed = binaryState{seen: now}, true
		inputs := w.Inputs
		inputs.Paths, inputs.Profile = []string{path}, ""
		outdated := shown.outdatedBy(inputs)
		w.mu.Lock()
		for _, h := range shown.hotspots {
			if h.Binary == path {
				h.rebuilt = outdated[h]
			}
		}
		w.publish()
		w.mu.Unlock()
		w.log(path + " has changed")
		if len(outdated) > 0 && now.exists() {
			w.tell(protocol.MessageTypeInfo, fmt.Sprintf("%s was rebuilt, which changed %d of its hotspots: profile it again to see them", filepath.Base(path), len(outdated)))
		}
	}
	return changed
}

// followSources reads again the hot files that changed on disk, and reports whether there were any.
func (w *watcher) followSources(shown *snapshot) (changed bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, file := range shown.files {
		changed = file.reread() || changed
	}
	if changed {
		w.publish()
	}
	return changed
}
