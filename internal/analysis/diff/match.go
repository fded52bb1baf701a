package diff

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/analysis/verdict"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/internal/program/symname"
	"github.com/whyopt/whyopt/remark"
)

// A pair is one site in both builds. One side is nil for a site that only the other build has.
type pair struct{ old, new *verdict.Site }

// A key says which sites may be the same. It never holds a line number.
type key struct {
	topic                           verdict.Topic
	subject, function, frames, file string
	column                          uint32
}

// A matcher pairs the sites of two builds.
type matcher struct{ qualified map[string]string }

func (m *matcher) name(symbol string) string {
	name, ok := m.qualified[symbol]
	if !ok {
		name = symname.Qualified(symbol)
		m.qualified[symbol] = name
	}
	return name
}

// keys returns ever looser rules. Each gets the sites that the stricter ones left, and may decline one.
func (m *matcher) keys() []func(*verdict.Site) (key, bool) {
	frames := func(s *verdict.Site) string { return strings.Join(s.Frames, "\n") }
	return []func(*verdict.Site) (key, bool){
		func(s *verdict.Site) (key, bool) {
			return key{function: s.Function, frames: frames(s), file: path.Base(s.Location.File)}, true
		},
		// The file has another name.
		func(s *verdict.Site) (key, bool) { return key{function: s.Function, frames: frames(s)}, true },
		// The function has other parameters, or is another clone.
		func(s *verdict.Site) (key, bool) { return key{function: m.name(s.Function), frames: frames(s)}, true },
		// The function that the loop is written in is inlined elsewhere. A library's loop says too
		// little of who uses it.
		func(s *verdict.Site) (key, bool) {
			return key{function: writtenIn(s), column: s.Location.Column}, s.Topic == verdict.Loop && language.OwnerOf(s.Location.File) == language.User
		},
		// The code has moved into a helper, or out of one.
		func(s *verdict.Site) (key, bool) { return key{function: m.name(s.Function)}, s.Topic != verdict.Call },
		// The cost has been inlined into another function.
		func(s *verdict.Site) (key, bool) {
			return key{file: path.Base(s.Location.File), column: s.Location.Column}, s.Topic == verdict.Cost
		},
	}
}

// writtenIn returns the function whose source has a site. It has no scope, since line tables have none.
func writtenIn(s *verdict.Site) string {
	written := symname.Short(s.Function)
	if len(s.Frames) > 0 {
		written = s.Frames[0]
	}
	return unscoped(written)
}

func unscoped(name string) string { return name[strings.LastIndexByte(name, ':')+1:] }

// sourceFunctions returns the functions that a build's sites are in or call, as writtenIn names them.
func sourceFunctions(sites []*verdict.Site) map[string]bool {
	symbols, names := map[string]bool{}, map[string]bool{}
	for _, s := range sites {
		for _, name := range append([]string{s.Subject}, s.Frames...) {
			names[unscoped(name)] = true
		}
		symbols[s.Function] = true
	}
	for symbol := range symbols {
		names[unscoped(symname.Short(symbol))] = true
	}
	return names
}

// match returns the pairs, and then the sites that are left.
func (m *matcher) match(old, new []*verdict.Site) (pairs []pair) {
	sides := [2][]*verdict.Site{slices.Clone(old), slices.Clone(new)}
	for _, sites := range sides {
		slices.SortStableFunc(sites, inSourceOrder)
	}
	// Loops that are written in two functions are one only if the code has moved: one build then lacks
	// one of the functions, or their instructions come from the same columns.
	inOld, inNew := sourceFunctions(old), sourceFunctions(new)
	mayPair := func(a, b *verdict.Site) bool {
		if a.Topic != verdict.Loop || a.Function == b.Function && slices.Equal(a.Frames, b.Frames) {
			return true
		}
		from, to := writtenIn(a), writtenIn(b)
		return from == to || !inNew[from] || !inOld[to] || sharedColumns(a, b) >= 0.5
	}
	for _, keyOf := range m.keys() {
		buckets := map[key]*[2][]*verdict.Site{}
		var order []key
		for side, sites := range sides {
			for _, site := range sites {
				k, ok := keyOf(site)
				if !ok {
					continue
				}
				if k.topic, k.subject = site.Topic, site.Subject; buckets[k] == nil {
					buckets[k], order = &[2][]*verdict.Site{}, append(order, k)
				}
				buckets[k][side] = append(buckets[k][side], site)
			}
		}
		paired := map[*verdict.Site]bool{}
		for _, k := range order {
			for _, p := range align(buckets[k][0], buckets[k][1], mayPair) {
				paired[p.old], paired[p.new], pairs = true, true, append(pairs, p)
			}
		}
		for side := range sides {
			sides[side] = slices.DeleteFunc(sides[side], func(s *verdict.Site) bool { return paired[s] })
		}
	}
	for _, site := range sides[0] {
		pairs = append(pairs, pair{old: site})
	}
	for _, site := range sides[1] {
		pairs = append(pairs, pair{new: site})
	}
	return pairs
}

// inSourceOrder orders sites by their calls from the outermost inward, an order that added lines keep.
func inSourceOrder(a, b *verdict.Site) int {
	way := func(s *verdict.Site) []remark.Location {
		locations := append([]remark.Location{s.Location}, s.InlinedAt...)
		slices.Reverse(locations)
		return locations
	}
	if c := cmp.Compare(a.Function, b.Function); c != 0 {
		return c
	}
	return slices.CompareFunc(way(a), way(b), func(x, y remark.Location) int {
		return cmp.Or(cmp.Compare(path.Base(x.File), path.Base(y.File)), cmp.Compare(x.Line, y.Line), cmp.Compare(x.Column, y.Column))
	})
}

// reach is how far from its own place in the order, beyond what was added or removed, a site's
// counterpart is sought.
const reach = 16

// align pairs as many sites as it can, the most alike first. Both lists are in source order.
func align(old, new []*verdict.Site, mayPair func(a, b *verdict.Site) bool) (pairs []pair) {
	type candidate struct {
		i, j  int
		score float64
	}
	var candidates []candidate
	grown := len(new) - len(old)
	for i, a := range old {
		for j := max(0, i+min(grown, 0)-reach); j < min(len(new), i+max(grown, 0)+reach+1); j++ {
			score := likeness(a, new[j]) - 0.001*math.Abs(float64(i-j))
			if grown == 0 && i == j {
				score += 1.25
			}
			candidates = append(candidates, candidate{i, j, score})
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	taken := map[*verdict.Site]bool{}
	for _, c := range candidates {
		if p := (pair{old[c.i], new[c.j]}); !taken[p.old] && !taken[p.new] && mayPair(p.old, p.new) {
			taken[p.old], taken[p.new], pairs = true, true, append(pairs, p)
		}
	}
	return pairs
}

// sharedColumns returns the part of two loops' columns that both have.
func sharedColumns(a, b *verdict.Site) float64 {
	var common float64
	for _, column := range a.Columns {
		if _, ok := slices.BinarySearch(b.Columns, column); ok {
			common++
		}
	}
	return common / max(float64(len(a.Columns)+len(b.Columns))-common, 1)
}

// likeness scores the evidence that two sites are the same source. An equal verdict counts least,
// so that it settles a doubt without hiding a change.
func likeness(a, b *verdict.Site) (score float64) {
	score = 4 * sharedColumns(a, b)
	if a.Location.Column == b.Location.Column {
		score += 0.75
	}
	if a.Done == b.Done && a.Refused == b.Refused {
		score += 0.4
	}
	return score
}
