// Package callgrind reads the files of valgrind's callgrind.
package callgrind

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/whyopt/whyopt/internal/profile"
)

// maxCallgrindLine is far above the longest C++ name.
const maxCallgrindLine = 16 << 20

const byteOrderMark = "\ufeff"

// Recognize reports whether a file that starts with head is callgrind's.
func Recognize(head []byte) bool {
	head = bytes.TrimPrefix(head, []byte(byteOrderMark))
	return slices.ContainsFunc([]string{"# callgrind format", "version: 1", "positions:", "events:", "desc:"}, func(start string) bool {
		return bytes.HasPrefix(head, []byte(start))
	})
}

// A reader takes each instruction's own cost from a callgrind file.
type reader struct {
	profile.Builder
	profile *profile.Profile
	wanted  string
	// misses are the columns that count misses.
	misses []*missColumn
	// positions is the number of columns before the costs; the instruction's address is the first.
	positions, event int
	objects          map[string]string
	module           int
	address          uint64
	// inclusive is set after a "calls=" line: the next cost is the callee's, which is listed elsewhere.
	inclusive bool
	totalled  bool
}

type missColumn struct {
	profile.Tally
	event  string
	column int
}

// Read reads a callgrind file into p. Wanted names the event to use, or is empty.
func Read(r io.Reader, p *profile.Profile, wanted string) (*profile.Profile, error) {
	c := &reader{profile: p, wanted: wanted, objects: map[string]string{}}
	c.module = c.Bucket(profile.Unknown).Module
	p.Unit, p.Period, p.Precise = profile.Count, 1, true
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxCallgrindLine)
	damaged, firstDamaged := 0, 0
	for number := 1; lines.Scan(); number++ {
		line := strings.TrimSpace(strings.TrimPrefix(lines.Text(), byteOrderMark))
		if line == "" || !strings.ContainsRune("0123456789+-*", rune(line[0])) {
			if err := c.header(line); err != nil {
				return nil, err
			}
			continue
		}
		if c.positions == 0 || p.Event == "" {
			return nil, errNoInstructions
		}
		if !c.cost(strings.Fields(line)) {
			if damaged++; damaged == 1 {
				firstDamaged = number
			}
		}
	}
	if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		return nil, fmt.Errorf("a line is longer than the limit of %d MB", maxCallgrindLine>>20)
	} else if err != nil {
		return nil, fmt.Errorf("cannot read the profile: %w", err)
	}
	if p.Event == "" {
		return nil, profile.ErrUnknownFormat
	}
	if damaged > 0 {
		p.Warnings = append(p.Warnings, fmt.Sprintf("%d damaged lines of the profile were left out, the first at line %d", damaged, firstDamaged))
	}
	if !c.totalled {
		p.Warnings = append(p.Warnings, "the profile is cut short (it has no totals line), so whole functions may be missing")
	}
	for _, m := range c.misses {
		p.Misses = append(p.Misses, profile.Misses{Kind: profile.MissKindOf(m.event), Event: m.event, Period: 1, Samples: m.Samples()})
	}
	return c.Finish(p), nil
}

var errNoInstructions = errors.New("this profile has no instruction addresses; take it again with: valgrind --tool=callgrind --dump-instr=yes PROGRAM")

// header handles the lines "KEY: VALUE" and "KEY=VALUE".
func (c *reader) header(line string) error {
	split := strings.IndexAny(line, ":=")
	if split < 0 {
		return nil
	}
	switch key, value := line[:split], strings.TrimSpace(line[split+1:]); key {
	case "positions":
		columns := strings.Fields(value)
		if slices.Index(columns, "instr") != 0 {
			return errNoInstructions
		}
		c.positions = len(columns)
	case "events":
		names := strings.Fields(value)
		if len(names) == 0 {
			return profile.ErrUnknownFormat
		}
		// Every part of a file names the events again.
		var err error
		if c.event, err = c.profile.ChooseEvent(names, c.wanted); err != nil {
			return err
		}
		for column, name := range names {
			if c.profile.Event == "" && profile.MissKindOf(name) != "" && !slices.Contains(names[:column], name) {
				c.misses = append(c.misses, &missColumn{event: name, column: column})
			}
		}
		c.profile.Event, c.wanted = names[c.event], names[c.event]
	case "ob":
		path := c.object(value)
		if path == "???" || path == "" {
			path = profile.Unknown
		}
		c.module = c.Module(profile.Module{Path: path})
	case "cob":
		c.object(value)
	case "calls":
		c.inclusive = true
	case "totals":
		c.totalled = true
	}
	return nil
}

// object resolves "PATH", "(ID) PATH" or, later on, "(ID)".
func (c *reader) object(value string) string {
	id, path, abbreviated := strings.Cut(value, ")")
	if !abbreviated || !strings.HasPrefix(id, "(") {
		return value
	}
	if path != "" {
		c.objects[id] = strings.TrimSpace(path)
	}
	return c.objects[id]
}

// cost handles a line of positions and costs, and reports whether it is well formed.
func (c *reader) cost(columns []string) bool {
	inclusive := c.inclusive
	c.inclusive = false
	position := columns[0]
	if position != "*" {
		number, err := strconv.ParseInt(position, 0, 64)
		if err != nil {
			return false
		}
		if position[0] != '+' && position[0] != '-' {
			c.address = 0
		}
		c.address += uint64(number)
	}
	if inclusive {
		return true
	}
	frame, wellFormed := c.Frame(c.module, profile.Address(c.address)), true
	add := func(tally *profile.Tally, event int) {
		if c.positions+event >= len(columns) { // trailing zeros are left out
			return
		}
		cost, err := strconv.ParseUint(columns[c.positions+event], 10, 56)
		if wellFormed = wellFormed && err == nil; wellFormed {
			tally.Add(int64(cost), frame)
		}
	}
	add(&c.Tally, c.event)
	for _, m := range c.misses {
		add(&m.Tally, m.column)
	}
	return wellFormed
}
