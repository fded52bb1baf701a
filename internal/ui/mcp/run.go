package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/whyopt/whyopt/internal/analysis/report"
	"github.com/whyopt/whyopt/internal/profile/sampler"
	"github.com/whyopt/whyopt/internal/program/cache"
	"github.com/whyopt/whyopt/internal/toolchain"
	"github.com/whyopt/whyopt/internal/toolchain/job"
)

// A program says how to build and run one.
type program struct {
	Compile []string `json:"compile,omitempty" jsonschema:"the words of one compiler call, such as clang, -O2, app.c; or of cargo run, cargo bench, go run or go test"`
	Build   string   `json:"build,omitempty" jsonschema:"in place of compile, a shell command that builds the project in the server's folder"`
	Args    []string `json:"args,omitempty" jsonschema:"the program's arguments; with build, the program first"`
}

type runInput struct {
	program
	Seconds uint16 `json:"seconds,omitempty" jsonschema:"the time after which the build fails or the run is ended, 300 by default"`
}

type runOutput struct {
	page
	Binary   string       `json:"binary" jsonschema:"the program, for the other tools; the next build leaves it as it is"`
	Profile  string       `json:"profile"`
	Args     []string     `json:"args,omitempty" jsonschema:"what go or cargo gave the program, which compare needs too"`
	Output   string       `json:"output,omitempty" jsonschema:"the end of what the build and the program printed"`
	Hotspots []hotspotRow `json:"hotspots,omitempty"`
}

func (s *server) run(ctx context.Context, in runInput, progress func(string)) (out runOutput, err error) {
	const usualLimit, shownHotspots = 5 * time.Minute, 3
	limit := cmp.Or(time.Duration(in.Seconds)*time.Second, usualLimit)
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var said tail
	done, given, err := in.do(limited, &said, progress)
	switch {
	case ctx.Err() != nil:
		return out, ctx.Err()
	case err != nil && limited.Err() != nil:
		return out, said.failure(fmt.Errorf("the build took over %v: raise seconds", limit))
	case err != nil:
		return out, said.failure(err)
	}
	session, err := s.open(build{Binary: done.Binary, Profile: done.Profile})
	if err != nil {
		return out, said.failure(err)
	}
	r, err := session.Report(report.Query{Top: shownHotspots})
	if err != nil {
		return out, err
	}
	summary := fmt.Sprintf("It ran for %.2f s of CPU time.", done.Run.Profile.CPU.Seconds())
	if len(r.Hotspots) > 0 {
		summary += " First: " + s.gist(&r.Hotspots[0])
	}
	rows := s.briefRows(session.Session, r)
	return fit(len(rows), func(n int) runOutput {
		out := runOutput{
			page:   newPage(summary, r.Selected, 0, n, slices.Concat(done.Notes(), r.Warnings)),
			Binary: done.Binary, Profile: done.Profile, Args: given, Output: said.text(), Hotspots: rows[:n],
		}
		if out.Cut != "" {
			out.Cut = fmt.Sprintf("%d more of %d are cut: call hotspots with this binary and profile", r.Selected-n, r.Selected)
		}
		return out
	}), nil
}

// do builds and samples the program. It also returns the arguments that its command implied.
func (p program) do(ctx context.Context, said *tail, progress func(string)) (*job.Result, []string, error) {
	if (len(p.Compile) == 0) == (p.Build == "") {
		return nil, nil, errors.New("give either compile or build")
	}
	parent, err := cache.Dir("runs")
	if err != nil {
		return nil, nil, err
	}
	sampling := sampler.Options{Deep: true}
	if p.Build != "" {
		done, err := (&job.Project{Build: p.Build, Command: p.Args, Sampling: sampling, Stderr: said, Progress: progress}).Do(ctx, parent)
		return done, nil, err
	}
	recipe, err := toolchain.ParseRecipe(p.Compile)
	if err != nil {
		return nil, nil, err
	}
	recipe.Output = "" // the next build would replace it
	done, err := (&job.Job{Recipe: recipe, Args: p.Args, Sampling: sampling, Stderr: said, Progress: progress}).Do(ctx, parent)
	return done, recipe.RunArgs, err
}

// A tail keeps the end of what the compiler and the program print, which tells why they failed.
type tail struct {
	mu   sync.Mutex
	kept []byte
}

func (t *tail) Write(p []byte) (int, error) {
	const most = 900
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, p...)
	t.kept = t.kept[max(0, len(t.kept)-most):]
	return len(p), nil
}

// text returns as much as a reply has room for, once that is escaped.
func (t *tail) text() string {
	text := strings.ToValidUTF8(string(t.kept), "")
	for wireBytes(text) > patchBytes/2 {
		text = strings.ToValidUTF8(text[len(text)/8+1:], "")
	}
	return text
}

func (t *tail) failure(err error) error {
	return fmt.Errorf("%s\n%s", t.text(), clip(err.Error(), patchBytes))
}
