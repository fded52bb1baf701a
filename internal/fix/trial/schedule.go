package trial

import (
	"cmp"
	"slices"
	"time"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/fix/remedy"
	"github.com/whyopt/whyopt/internal/fix/timing"
)

// isSpared reports whether a candidate is a long shot at code for which a large gain is known.
func (s *search) isSpared(c *candidate) bool {
	return c.promise < longShot && slices.ContainsFunc(s.all, func(other *candidate) bool {
		return other.group() == c.group() && other.speed.Low > decisive && s.status(other) == result.Measured
	})
}

func (s *search) waiting() []*candidate {
	return s.those(func(c *candidate) bool { return !c.examined && !c.combined && !s.isSpared(c) })
}

// cost guesses what a candidate's build and its first so many pairs of runs take.
func (s *search) cost(changes []*remedy.Change, pairs int) time.Duration {
	return s.building(changes) + s.running + s.racing(1, pairs)
}

// entry guesses what a candidate adds to a batch, whose members share the baseline's runs.
func (s *search) entry(c *candidate) time.Duration {
	return s.building(c.changes) + (1+timing.LeastPairs)*s.running
}

// hope is a candidate's promise, given what has been tried.
func (s *search) hope(c *candidate) float64 {
	if c.parent == nil && slices.ContainsFunc(s.all, func(other *candidate) bool { return c.resembles(other) && other.speed.IsTimed() }) {
		return c.promise / 4
	}
	return c.promise
}

// ranked returns the waiting candidates by their hope for their cost.
func (s *search) ranked() []*candidate {
	waiting := s.waiting()
	slices.SortStableFunc(waiting, func(a, b *candidate) int {
		return cmp.Compare(s.hope(b)/s.entry(b).Seconds(), s.hope(a)/s.entry(a).Seconds())
	})
	return waiting
}

// pack takes in order the candidates that fit, and adds up their hope. It allows for builds that
// take longer than was guessed, and for timing the best further.
func (s *search) pack(ranked []*candidate, room time.Duration) (taken []*candidate, hope float64) {
	for _, c := range ranked {
		if cost := s.entry(c); cost <= room {
			taken, hope, room = append(taken, c), hope+s.hope(c), room-cost*5/4-s.running
		}
	}
	return taken, hope
}

// chosen returns the waiting candidates that are to have the room, by rank. Cheap long shots must not
// crowd out a costly change that is likely to pay, nor that one the many that promise more together.
func (s *search) chosen(room time.Duration) []*candidate {
	ranked := s.ranked()
	best, most := s.pack(ranked, room)
	for _, c := range ranked {
		others := slices.DeleteFunc(slices.Clone(ranked), func(other *candidate) bool { return other == c })
		if taken, hope := s.pack(slices.Insert(others, 0, c), room); hope > most {
			best, most = taken, hope
		}
	}
	return slices.DeleteFunc(ranked, func(c *candidate) bool { return !slices.Contains(best, c) })
}

// nextBatch returns the candidates to build side by side and time together.
func (s *search) nextBatch(room time.Duration) (batch []*candidate) {
	room -= timing.LeastPairs * s.running
	var sum time.Duration
	for _, c := range s.chosen(room) {
		// Builds that overlap cost little more than one, but a gain is worth knowing before all the time is spent.
		if len(batch) == s.width || len(batch) > 0 && sum+s.entry(c) > min(room*2/3, s.whole/2) {
			break
		}
		if !slices.ContainsFunc(batch, c.resembles) {
			batch, sum = append(batch, c), sum+s.entry(c)
		}
	}
	return batch
}
