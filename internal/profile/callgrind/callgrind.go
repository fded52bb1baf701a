// Package callgrind reads the files of valgrind's callgrind.
package callgrind

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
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
	// These are of the next call. Its module is the caller's unless the file names one.
	calleeModule *int
	callee       uint64
	recursive    bool
	functions    map[string]string
	totalled     bool
}

type missColumn struct {
	profile.Tally
	event  string
	column int
}

// Read reads a callgrind file into p. Wanted names the event to use, or is empty.
func Read(r io.Reader, p *profile.Profile, wanted string) (*profile.Profile, error) {
	c := &reader{profile: p, wanted: wanted, objects: map[string]string{}, functions: map[string]string{}}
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
		c.module = c.moduleOf(value)
	case "cob":
		c.calleeModule = new(c.moduleOf(value))
	case "fn":
		resolve(c.functions, value)
	case "cfn": // the deeper levels of a recursion are named f'2
		c.recursive = recursionLevel.MatchString(resolve(c.functions, value))
	case "calls":
		if c.inclusive = true; len(strings.Fields(value)) > 1 {
			c.callee, _ = c.position(strings.Fields(value)[1])
		}
	case "totals":
		c.totalled = true
	}
	return nil
}

var recursionLevel = regexp.MustCompile(`'\d+$`)

func (c *reader) moduleOf(value string) int {
	path := resolve(c.objects, value)
	if path == "???" || path == "" {
		path = profile.Unknown
	}
	return c.Module(profile.Module{Path: path})
}

// position reads an address, which may be relative to that of the last cost.
func (c *reader) position(text string) (address uint64, ok bool) {
	number, err := strconv.ParseInt(text, 0, 64)
	if text[0] == '+' || text[0] == '-' || text == "*" {
		address = c.address
	}
	return address + uint64(number), err == nil || text == "*"
}

// resolve reads "NAME", "(ID) NAME" or, later on, "(ID)".
func resolve(names map[string]string, value string) string {
	id, name, abbreviated := strings.Cut(value, ")")
	if !abbreviated || !strings.HasPrefix(id, "(") {
		return value
	}
	if name != "" {
		names[id] = strings.TrimSpace(name)
	}
	return names[id]
}

// cost handles a line of positions and costs, and reports whether it is well formed.
func (c *reader) cost(columns []string) bool {
	inclusive := c.inclusive
	c.inclusive = false
	address, wellFormed := c.position(columns[0])
	if !wellFormed {
		return false
	}
	c.address = address
	frame := c.Frame(c.module, profile.Address(address))
	if inclusive {
		callee := c.Frame(*cmp.Or(c.calleeModule, &c.module), profile.Address(c.callee))
		if c.calleeModule = nil; !c.recursive && c.positions+c.event < len(columns) {
			cost, _ := strconv.ParseUint(columns[c.positions+c.event], 10, 56)
			c.profile.Calls = append(c.profile.Calls, profile.Call{From: frame, To: callee, Count: int64(cost)})
		}
		return true
	}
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
