package lsp

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/fix/patch"
	"github.com/whyopt/whyopt/internal/fix/trial"
)

const (
	tryCommand = "whyopt.try"
	// resultsFile, at the top of the workspace, is read as the output of whyopt try --json.
	resultsFile = "whyopt.try.json"
	// progressToken is the only one, as one trial runs at a time.
	progressToken = protocol.String(tryCommand)
)

// trials are the results of one whyopt try, on the files as they were at some time.
type trials struct {
	trial.Result
	started time.Time
}

func readTrials(text []byte, ended time.Time) (*trials, error) {
	t := &trials{}
	if err := json.Unmarshal(bytes.TrimPrefix(text, []byte(byteOrderMark)), &t.Result); err != nil {
		return nil, err
	}
	if t.Report == nil || t.Schema != result.Schema {
		return nil, errors.New("it is not what whyopt try --json prints")
	}
	t.started = ended.Add(-time.Duration(t.Try.Elapsed * float64(time.Second)))
	return t, nil
}

// followResults reads the workspace's file of results when it changes.
func (w *watcher) followResults() {
	now := stampOf(filepath.Join(w.workspace[0], resultsFile))
	if now == w.results || now.size == 0 { // a shell makes the file before the trials start
		return
	}
	w.results = now
	text, err := os.ReadFile(now.path)
	var read *trials
	if err == nil {
		read, err = readTrials(text, time.Unix(0, now.modified))
	}
	if err != nil {
		w.tell(protocol.MessageTypeWarning, fmt.Sprintf("%s: %v", now.path, err))
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.tried = read
}

// proposalsFor returns the tried patches of a hotspot, the fastest first. A measurement holds for
// the text that was tried, so a patch is left out once one of its files has changed.
func (t *trials) proposalsFor(h *result.Hotspot, documents map[string]*document) (proposals []proposal) {
	if t == nil {
		return nil
	}
	for _, tried := range t.Hotspots {
		if tried.Frame != h.Frame || tried.Loop != h.Loop || h.Loop && tried.Location.Line != h.Location.Line {
			continue
		}
		for _, f := range tried.Findings {
			for _, s := range f.Suggestions {
				if texts, ok := t.apply(&s, documents); ok {
					proposals = append(proposals, proposal{Suggestion: s, texts: texts})
				}
			}
		}
	}
	speedup := func(p proposal) float64 {
		if p.Status != result.Measured || p.Trial == nil {
			return 0
		}
		return p.Trial.Speedup
	}
	slices.SortStableFunc(proposals, func(a, b proposal) int { return cmp.Compare(speedup(b), speedup(a)) })
	return proposals
}

func (t *trials) apply(s *result.Suggestion, documents map[string]*document) (map[string]string, bool) {
	if s.Patch == "" {
		return nil, false
	}
	files, texts := patch.Files{}, map[string]string{}
	if parsed, err := patch.Parse([]byte(s.Patch), s.PatchDir); err != nil || parsed.Apply(files) != nil {
		return nil, false
	}
	for path, text := range files {
		saved := stampOf(path)
		if d := documents[path]; text == nil || !saved.exists() || saved.modified > t.started.UnixNano() || d != nil && d.text != readDocument(path).text {
			return nil, false
		}
		texts[path] = plain(string(text))
	}
	return texts, true
}

// ExecuteCommand starts the trials, and tells of them as they go.
func (s *server) ExecuteCommand(_ context.Context, params *protocol.ExecuteCommandParams) (protocol.LSPAny, error) {
	refuse := func(reason string) (protocol.LSPAny, error) {
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidRequest, reason)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case params.Command != tryCommand:
		return refuse(fmt.Sprintf("whyopt has no command %q", params.Command))
	case !s.AllowRun:
		return refuse("a trial builds and runs the program, which needs: whyopt lsp --allow-run")
	case len(s.Try) == 0:
		return refuse("say how to build and run the program, as in: whyopt lsp --allow-run --try 'clang -O2 app.c -- input.txt'")
	case s.cancelTry != nil:
		return refuse("a trial is running already")
	}
	ctx, cancel := context.WithCancel(s.session)
	s.cancelTry = cancel
	s.jobs.Go(func() {
		defer cancel()
		s.runTrials(ctx)
	})
	return protocol.LSPAny("null"), nil
}

func (s *server) WorkDoneProgressCancel(context.Context, *protocol.WorkDoneProgressCancelParams) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.cancelTry != nil {
		s.cancelTry()
	}
	return nil
}

func (s *server) runTrials(ctx context.Context) {
	window := s.capabilities.Window
	showsProgress := window != nil && isSet(window.WorkDoneProgress) &&
		s.client.WorkDoneProgressCreate(ctx, &protocol.WorkDoneProgressCreateParams{Token: progressToken}) == nil
	progress := func(value []byte, err error) {
		if showsProgress && err == nil {
			s.client.Progress(s.session, &protocol.ProgressParams{Token: progressToken, Value: value})
		}
	}
	progress(protocol.Marshal(&protocol.WorkDoneProgressBegin{Kind: "begin", Title: "whyopt try", Cancellable: new(true)}))
	read, err := s.try(ctx, func(step string) {
		progress(protocol.Marshal(&protocol.WorkDoneProgressReport{Kind: "report", Message: &step}))
	})
	progress(protocol.Marshal(&protocol.WorkDoneProgressEnd{Kind: "end"}))

	s.mu.Lock()
	if s.cancelTry = nil; err == nil {
		s.tried = read
	}
	s.mu.Unlock()
	switch {
	case ctx.Err() != nil:
	case err != nil:
		s.tell(protocol.MessageTypeError, "try failed: "+err.Error())
	case read.Try.Best == nil:
		s.tell(protocol.MessageTypeInfo, "no change measured faster with the same output")
	default:
		s.tell(protocol.MessageTypeInfo, titleOf(read.Try.Best))
	}
}

// try runs the command in a process of its own, so that it takes the user's words as a shell would pass them.
func (s *server) try(ctx context.Context, step func(string)) (*trials, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	var stdout bytes.Buffer
	cmd := exec.CommandContext(ctx, self, append([]string{"try", "--json"}, s.Try...)...)
	cmd.Dir, cmd.Stdout = s.workspace[0], &stdout
	// An interrupt lets it end its builds and remove its scratch folder.
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, 10*time.Second
	stderr, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	var last string
	for lines := bufio.NewReader(stderr); ; {
		text, err := lines.ReadString('\n')
		if err != nil {
			break
		}
		last = strings.TrimPrefix(strings.TrimSpace(text), "whyopt: ")
		s.log(last)
		step(last)
	}
	if err := cmd.Wait(); err != nil {
		return nil, errors.New(cmp.Or(last, err.Error()))
	}
	return readTrials(stdout.Bytes(), time.Now())
}
