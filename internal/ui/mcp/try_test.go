package mcp

import (
	"slices"
	"testing"

	"github.com/whyopt/whyopt/internal/analysis/result"
)

func TestAFlagThatSomeFilesGotComesWithThem(t *testing.T) {
	s := &server{dir: "/project"}
	got := s.limitedFlags([]result.Scope{{Flags: []string{"-O3", "-funroll-loops"}, Files: []string{"/project/src/a.c", "/vendor/b.c"}}})
	if want := []string{"-O3 -funroll-loops only in src/a.c, /vendor/b.c"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
