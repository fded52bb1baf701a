//go:build llvm

package carry

import (
	"slices"
	"strings"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/format/irnode"
	"github.com/whyopt/whyopt/internal/format/section"
	"github.com/whyopt/whyopt/plugin/internal/llvm"
	"github.com/whyopt/whyopt/plugin/ledger"
	"github.com/whyopt/whyopt/remark"
)

// A trace is what tells a record among a function's nodes.
type trace struct {
	node uint32
	// places are its own, and then the calls that it was inlined at when it was made.
	places []remark.Location
}

func (u *Unit) traceOf(id remark.ID) trace {
	if u.earlier.traces == nil {
		u.earlier.traces = map[remark.ID]trace{}
		if all, err := section.Open(u.earlierChunks(), section.Layout{}); err == nil {
			for r, err := range all.All() {
				if err != nil {
					break // its records cannot be found again
				}
				u.earlier.traces[r.ID] = trace{irnode.Encode(catalog.Builtin(), r).Hash(), slices.Concat([]remark.Location{r.Location}, r.InlinedAt)}
			}
		}
	}
	return u.earlier.traces[id]
}

// startsAt reports whether the record was made about code at a location, which may have been inlined
// further since.
func (t trace) startsAt(at llvm.Location) bool {
	for _, place := range t.places {
		if at.Node().IsNil() || at.Place() != place {
			return false
		}
		at = at.InlinedAt().Location()
	}
	return true
}

// reconcile finds the records of a roster again after passes that the plugin did not follow, as
// those are which llc runs before it writes MIR. Such passes move, clone and drop nodes. A record
// that is not found is lost, not deleted, and a node that no record accounts for is a new one.
func (a *adoption) reconcile(arrivals []arrival, lines []ledger.Line) {
	// The function's own list comes first, and no pass changes it.
	own := 0
	for own < min(len(arrivals), len(lines)) && arrivals[own].on.IsNil() && arrivals[own].hash == a.traceOf(lines[own].ID).node {
		own++
	}
	a.resume(arrivals[:own], lines[:own])
	arrivals, lines = arrivals[own:], lines[own:]

	roll := a.newRoll(lines)
	var (
		known, fresh []arrival
		theirs       []ledger.Line
	)
	for start, end := 0, 0; start < len(arrivals); start = end {
		for end < len(arrivals) && arrivals[end].on == arrivals[start].on {
			end++
		}
		list := arrivals[start:end]
		if list[0].on.IsNil() || len(roll.byNode[list[0].hash]) == 0 {
			fresh = append(fresh, list...)
		} else if found := a.linesOf(list, roll); found != nil {
			known, theirs = append(known, list...), append(theirs, found...)
		}
	}
	a.resume(known, theirs)
	name := strings.Clone(a.function.Name())
	for _, line := range lines {
		ref := a.refOf(line.ID)
		a.books.End(ledger.Entry{Record: ref, SupersededBy: a.refOf(line.SupersededBy)}, section.EndingLost) // unless code bears it
		a.earlier.borne[name] = append(a.earlier.borne[name], ref)
	}
	a.adopt(fresh)
}

// A roll indexes a roster's lines by how their records look.
type roll struct {
	lines   []ledger.Line
	traces  []trace
	byNode  map[uint32][]int
	byPlace map[placedNode][]int
}

type placedNode struct {
	node uint32
	at   remark.Location
}

func (a *adoption) newRoll(lines []ledger.Line) *roll {
	r := &roll{lines: lines, byNode: map[uint32][]int{}, byPlace: map[placedNode][]int{}}
	for i, line := range lines {
		t := a.traceOf(line.ID)
		if r.traces = append(r.traces, t); len(t.places) > 0 {
			key := placedNode{t.node, t.places[0]}
			r.byNode[t.node], r.byPlace[key] = append(r.byNode[t.node], i), append(r.byPlace[key], i)
		}
	}
	return r
}

// maxAlike is the most runs of lines among which an instruction's is sought.
const maxAlike = 256

// linesOf returns the run of lines that has the nodes of one instruction, and of those the one with
// most records that were made at it or its loop. It returns nil if runs of different records fit.
func (a *adoption) linesOf(list []arrival, r *roll) []ledger.Line {
	on, loop := list[0].on, a.loopOf(list[0].on)
	starts := r.byPlace[placedNode{list[0].hash, on.Location().Place()}]
	if on == on.Block().Terminator() || starts == nil {
		starts = r.byNode[list[0].hash] // a reason is at what it blames, and a merged instruction nowhere
	}
	if len(starts) > maxAlike {
		return nil
	}
	fit := func(start int) (score int) {
		for i, n := range list {
			k := start + i
			switch {
			case k == len(r.lines) || r.traces[k].node != n.hash || r.lines[k].OnLoop && (loop == nil || on != on.Block().Terminator()):
				return -1
			case r.lines[k].OnLoop && r.traces[k].startsAt(loop.Start()), !r.lines[k].OnLoop && r.traces[k].startsAt(on.Location()):
				score++
			}
		}
		return score
	}
	var (
		best      []ledger.Line
		bestScore = -1
		doubted   bool
	)
	for _, start := range starts {
		switch score := fit(start); {
		case score > bestScore:
			best, bestScore, doubted = slices.Clone(r.lines[start:][:len(list)]), score, false
		case score == bestScore && best != nil:
			for i := range best {
				other := r.lines[start+i]
				doubted = doubted || other.ID != best[i].ID
				// Copies of one record may differ in their role, and in what overturned them.
				best[i].Entry.Located = best[i].Entry.Located || other != best[i]
			}
		}
	}
	if doubted {
		return nil
	}
	return best
}
