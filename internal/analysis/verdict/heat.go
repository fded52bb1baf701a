package verdict

import (
	"maps"
	"slices"

	"github.com/whyopt/whyopt/internal/analysis/join"
	"github.com/whyopt/whyopt/remark"
)

// A heat sums samples over ranges, with those of the functions that are called there.
type heat struct {
	addresses []remark.Address
	// below[i] is the part of all samples at addresses before addresses[i].
	below []float64
}

// newHeat takes nil for a program without a profile.
func newHeat(samples *join.Heat, total int64) *heat {
	h := &heat{below: []float64{0}}
	if samples == nil {
		return h
	}
	sums := map[remark.Address]int64{}
	for _, counts := range []map[remark.Address]int64{samples.Own, samples.Library, samples.Callee} {
		for address, count := range counts {
			sums[address] += count
		}
	}
	h.addresses = slices.Sorted(maps.Keys(sums))
	for i, address := range h.addresses {
		h.below = append(h.below, h.below[i]+float64(sums[address])/float64(total))
	}
	return h
}

func (h *heat) share(ranges []remark.Range) (share float64) {
	for _, r := range ranges {
		first, _ := slices.BinarySearch(h.addresses, r.Start())
		end, _ := slices.BinarySearch(h.addresses, r.End())
		share += h.below[end] - h.below[first]
	}
	return min(share, 1)
}
