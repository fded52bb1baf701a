package cedit

import "slices"

// A distance says in which iterations two accesses touch one place: how many after the first
// access's the second's is, in the nest's loop and in its inner one. What is not known may be anything.
type distance struct {
	never bool
	known [2]bool
	steps [2]int64
}

func (d distance) mayBe(level int, sign int) bool {
	steps := d.steps[level]
	return !d.never && (!d.known[level] || sign < 0 && steps < 0 || sign == 0 && steps == 0 || sign > 0 && steps > 0)
}

// isCarried reports whether the accesses may meet in different iterations of the nest's loop.
func (d distance) isCarried() bool { return d.mayBe(0, -1) || d.mayBe(0, 1) }

func (n *nest) levels() []*counted {
	if n.inner != nil {
		return []*counted{n.counted, n.inner}
	}
	return []*counted{n.counted}
}

func (n *nest) counters() (all []*node) {
	for _, c := range n.levels() {
		all = append(all, c.counter)
	}
	return all
}

// isLocal reports whether a place is made anew in each iteration.
func (n *nest) isLocal(p place) bool {
	return p.isDirect() && isAutomatic(p.root) && n.levels()[len(n.levels())-1].body.Holds(p.root)
}

// distance compares two accesses of the nest. Places that are unrelated are taken not to overlap,
// which is what the edits that call it assume.
func (n *nest) distance(a, b access) (d distance) {
	if !a.write && !b.write || a.isDirect() && slices.Contains(n.counters(), a.root) {
		return distance{never: true}
	}
	r, pairs := n.relate(n.function, a.place, b.place)
	switch {
	case r < aligned:
		return distance{never: true}
	case n.isLocal(a.place) && n.isLocal(b.place):
		return distance{known: [2]bool{true, true}}
	case r == tangled || n.isRedirected(a.place) || n.isRedirected(b.place):
		return d
	}
	for _, pair := range pairs {
		if n.varies(pair[0], n.counters()...) || n.varies(pair[1], n.counters()...) {
			continue
		}
		if n.areOutOfRange(pair[0], pair[1]) {
			return distance{never: true}
		}
		for _, dimension := range n.dimensions(pair) {
			if d = n.constrain(d, dimension); d.never {
				return d
			}
		}
	}
	return d
}

// constrain adds to a distance what follows from two subscripts being equal.
func (n *nest) constrain(d distance, pair [2]sum) distance {
	gap := pair[0].minus(pair[1])
	if !gap.isConstant() {
		return d
	}
	level, factor := -1, int64(0)
	for i, c := range n.levels() {
		if stride, _ := pair[0].split(c.counter); !stride.isConstant() || stride.constant != 0 && level >= 0 {
			return d
		} else if stride.constant != 0 {
			level, factor = i, stride.constant*c.stride
		}
	}
	switch {
	case level < 0:
		d.never = gap.constant != 0
	case gap.constant%factor != 0, d.known[level] && d.steps[level] != gap.constant/factor:
		d.never = true
	default:
		d.known[level], d.steps[level] = true, gap.constant/factor
	}
	return d
}

// dimensions reads two subscripts of the form row * width + column as those of rows and of columns.
func (n *nest) dimensions(pair [2]sum) [][2]sum {
	if n.inner == nil {
		return [][2]sum{pair}
	}
	for _, order := range [][2]*counted{{n.counted, n.inner}, {n.inner, n.counted}} {
		row, column := order[0], order[1]
		width, _ := pair[0].split(row.counter)
		across, _ := pair[0].split(column.counter)
		if width.equals(0) || !across.isConstant() || across.constant <= 0 || n.varies(width) {
			continue
		}
		rows := [2]sum{place{root: row.counter}.content(), place{root: row.counter}.content()}
		columns := [2]sum{place{root: column.counter}.content(), place{root: column.counter}.content()}
		// The second is the first some rows on, and some elements; neither may leave its row for the other's.
		const farthest = 4
		for down := int64(0); down <= 2*farthest; down++ {
			by := (down + 1) / 2 * (1 - down%2*2)
			aside := pair[1].minus(pair[0]).minus(width.times(constant(by)))
			if !aside.isConstant() {
				continue
			}
			reach := column.most.minus(column.least).times(across).plus(constant(max(aside.constant, -aside.constant)))
			// A width that has nothing to do with the columns' range is that of rows, which are assumed apart.
			if room := width.minus(reach); room.isConstant() && room.constant > 0 || aside.equals(0) && !width.isConstant() && !sharesAtoms(width, reach) {
				rows[1], columns = rows[1].plus(constant(by)), [2]sum{columns[0].times(across), columns[1].times(across).plus(aside)}
				return [][2]sum{rows, columns}
			}
		}
	}
	return [][2]sum{pair}
}

func sharesAtoms(a, b sum) bool {
	return slices.ContainsFunc(a.atoms(), func(x *atom) bool {
		return slices.ContainsFunc(b.atoms(), func(y *atom) bool { return x.key == y.key })
	})
}

// extent returns the least and the greatest value of a subscript in the nest.
func (n *nest) extent(s sum) (least, most sum) {
	least, most = s, s
	for _, c := range slices.Backward(n.levels()) { // an inner bound may have the outer counter in it
		at := func(s sum, low bool) sum {
			switch stride, rest := s.split(c.counter); {
			case !stride.isConstant():
				return erratic()
			case stride.constant >= 0 == low:
				return rest.plus(c.least.times(stride))
			default:
				return rest.plus(c.most.times(stride))
			}
		}
		least, most = at(least, true), at(most, false)
	}
	return least, most
}

func (n *nest) areOutOfRange(a, b sum) bool {
	leastA, mostA := n.extent(a)
	leastB, mostB := n.extent(b)
	isPositive := func(s sum) bool { return s.isConstant() && s.constant > 0 }
	return isPositive(leastB.minus(mostA)) || isPositive(leastA.minus(mostB))
}

// carried returns the pairs of accesses, a write first, that may meet in different iterations.
func (n *nest) carried() (pairs [][2]access) {
	inside := n.within(n.body)
	for _, a := range inside {
		for _, b := range inside {
			if a.write && n.distance(a, b).isCarried() {
				pairs = append(pairs, [2]access{a, b})
			}
		}
	}
	return pairs
}

// precedence returns, for each two groups of accesses, whether some instance of the first must run
// before one of the second, at any remove. With glued set, groups that share a variable of one
// iteration do both. The groups may be those of some pieces.
func (n *nest) precedence(groups [][]access, pieces []piece, glued bool) [][]bool {
	before := make([][]bool, len(groups))
	for s := range groups {
		before[s] = make([]bool, len(groups))
		for t := range groups {
			areExclusive := pieces != nil && pieces[s].test != nil && pieces[s].test == pieces[t].test && pieces[s].otherwise != pieces[t].otherwise
			for _, a := range groups[s] {
				for _, b := range groups[t] {
					if s != t && !before[s][t] {
						d := n.distance(a, b)
						before[s][t] = d.mayBe(0, 1) || d.mayBe(0, 0) && !areExclusive && (s < t || glued && n.isLocal(a.place))
					}
				}
			}
		}
	}
	for via := range before {
		for s := range before {
			for t := range before {
				before[s][t] = before[s][t] || before[s][via] && before[via][t]
			}
		}
	}
	return before
}

// schedule groups the statements that are on a cycle, and orders the groups so that every
// dependence runs forward. A statement moves up only if an earlier one must follow it.
func schedule(before [][]bool) (groups [][]int) {
	placed := make([]bool, len(before))
	var place func(t int)
	place = func(t int) {
		if placed[t] {
			return
		}
		var group []int
		for s := range before {
			if s == t || before[s][t] && before[t][s] {
				group, placed[s] = append(group, s), true
			}
		}
		for s := range before {
			if before[s][t] {
				place(s)
			}
		}
		groups = append(groups, group)
	}
	for t := range before {
		place(t)
	}
	return groups
}
