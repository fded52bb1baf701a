package mcp

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/whyopt/whyopt/internal/analysis/report"
	"github.com/whyopt/whyopt/internal/format/input"
)

// A build names what a call is about.
type build struct {
	Binary  string `json:"binary,omitempty" jsonschema:"a binary from whyopt build, or a remark file or folder; defaults to the server's own"`
	Remarks string `json:"remarks,omitempty" jsonschema:"the remark file or folder of a binary that whyopt did not build"`
	Profile string `json:"profile,omitempty" jsonschema:"a profile of that binary: whyopt.pprof from whyopt profile, perf.data or callgrind"`
}

// An openSession is kept between calls while its files stay as they are.
type openSession struct {
	*report.Session
	stamp    string
	warnings []string
}

func (s *server) open(b build) (openSession, error) {
	inputs := s.Defaults
	if b.Binary != "" && (len(inputs.Paths) == 0 || !sameFile(b.Binary, inputs.Paths[0])) {
		inputs.Paths, inputs.Profile, inputs.DebugFile = []string{b.Binary}, "", ""
	}
	if len(inputs.Paths) == 0 {
		return openSession{}, errors.New(`name a binary: build one with "whyopt build COMMAND", and pass its path as binary`)
	}
	if b.Remarks != "" {
		inputs.Paths = []string{inputs.Paths[0], b.Remarks}
	}
	if b.Profile != "" {
		inputs.Profile, inputs.MoreProfiles = b.Profile, nil
	}
	stamp, err := stampOf(inputs)
	if err != nil {
		return openSession{}, err
	}
	// The sources are in the stamp only through the binary, so an edit shows once it is rebuilt.
	if stamp += b.Profile; s.current.Session != nil && stamp == s.current.stamp {
		return s.current, nil
	}
	next := openSession{stamp: stamp}
	next.Session, err = report.Open(inputs)
	if err != nil && b.Profile == "" && inputs.Profile != "" {
		// The server's own profile outlives the build that it was taken of.
		next.warnings, inputs.Profile = []string{"the profile is not used: " + err.Error()}, ""
		next.Session, err = report.Open(inputs)
	}
	if err != nil {
		return openSession{}, err
	}
	if s.current.Session != nil {
		s.current.Close()
	}
	s.current = next
	return next, nil
}

func sameFile(a, b string) bool {
	x, errX := os.Stat(a)
	y, errY := os.Stat(b)
	return errX == nil && errY == nil && os.SameFile(x, y)
}

// stampOf returns a text that changes when one of the inputs does.
func stampOf(inputs report.Inputs) (string, error) {
	if err := report.RefuseStreams(append([]string{inputs.Profile}, inputs.Paths...)...); err != nil {
		return "", err
	}
	files, err := input.Find(inputs.Paths)
	if err != nil {
		return "", err
	}
	var stamp strings.Builder
	for _, file := range append(files, input.File{Path: inputs.Profile}) {
		if info, err := os.Stat(file.Path); err == nil {
			fmt.Fprintln(&stamp, file.Path, info.Size(), info.ModTime().UnixNano())
		}
	}
	return stamp.String(), nil
}
