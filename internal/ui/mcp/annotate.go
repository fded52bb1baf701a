package mcp

import (
	"context"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/ui/terminal"
)

type annotateInput struct {
	build
	Function string  `json:"function" jsonschema:"a function's name, which may have been inlined, or an address in it such as 0x11a0"`
	Skip     *uint32 `json:"skip,omitempty" jsonschema:"the number of lines of the listing to pass over"`
}

// annotate answers in text alone, since a listing would take twice the room as both text and data.
func (s *server) annotate(_ context.Context, _ *sdk.CallToolRequest, in annotateInput) (*sdk.CallToolResult, any, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	session, err := s.open(in.build)
	if err != nil {
		return nil, nil, err
	}
	a, err := session.Annotate(in.Function)
	if err != nil {
		return nil, nil, err
	}
	var listing strings.Builder
	if err := terminal.Annotation(&listing, terminal.Style{Dir: s.dir}, a, false); err != nil {
		return nil, nil, err
	}
	lines := strings.Split(strings.TrimSpace(listing.String()), "\n")
	for i, line := range lines {
		if len(line) > sentenceBytes {
			lines[i] = strings.ToValidUTF8(line[:sentenceBytes], "") + "…"
		}
	}
	heading := lines[:1]
	for _, warning := range newPage("", 0, 0, 0, slices.Concat(session.warnings, a.Warnings)).Warnings {
		heading = append(slices.Clip(heading), "warning: "+warning)
	}
	lines = lines[1:]

	const cutBytes = 200
	room := replyBytes - wireBytes(heading) - cutBytes
	first := hottestLine(a, lines)
	end := first
	if in.Skip != nil {
		first = min(int(*in.Skip), len(lines))
		end = first
	}
	for grown := true; grown; {
		grown = false
		if end < len(lines) && wireBytes(lines[end]) <= room {
			room, end, grown = room-wireBytes(lines[end]), end+1, true
		}
		if in.Skip == nil && first > 0 && wireBytes(lines[first-1]) <= room {
			room, first, grown = room-wireBytes(lines[first-1]), first-1, true
		}
	}
	if end-first < len(lines) {
		cut := fmt.Sprintf("cut: %d lines before these and %d after, of %d; call again with skip=0 for the start", first, len(lines)-end, len(lines))
		if end < len(lines) {
			cut += fmt.Sprintf(", or skip=%d to go on", end)
		}
		heading = append(slices.Clip(heading), cut)
	}
	return textResult(strings.Join(slices.Concat(heading, lines[first:end]), "\n")), nil, nil
}

// hottestLine returns the index of the line that shows the hottest instruction, or else 0.
func hottestLine(a *result.Annotation, lines []string) int {
	if a.Samples == 0 {
		return 0
	}
	hottest := slices.MaxFunc(a.Instructions, func(x, y result.AnnotatedInstruction) int { return int(x.Samples - y.Samples) })
	return max(0, slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, hottest.Address.String()+"  ") }))
}
