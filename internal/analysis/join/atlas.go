package join

import (
	"cmp"
	"slices"

	"github.com/whyopt/whyopt/remark"
)

// An Atlas finds the hotspot that holds an address of one program. The zero Atlas finds none.
type Atlas []atlasEntry

type atlasEntry struct {
	remark.Range
	index int
}

// NewAtlas indexes those of the hotspots that are the program's.
func NewAtlas(program *Program, hotspots []*Hotspot) Atlas {
	var atlas Atlas
	for i, h := range hotspots {
		if h.Program == program {
			for _, r := range h.Ranges {
				atlas = append(atlas, atlasEntry{r, i})
			}
		}
	}
	slices.SortFunc(atlas, func(a, b atlasEntry) int { return cmp.Compare(a.Start(), b.Start()) })
	return atlas
}

// IndexAt returns the position, in the list that NewAtlas was given, of the hotspot at an address.
func (a Atlas) IndexAt(address remark.Address) (int, bool) {
	at, _ := slices.BinarySearchFunc(a, address, func(e atlasEntry, address remark.Address) int { return cmp.Compare(e.End()-1, address) })
	if at == len(a) || !a[at].Contains(address) {
		return 0, false
	}
	return a[at].index, true
}
