package timing

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"
)

// A Duel times two programs in turns.
type Duel struct {
	// Time runs the rival or else the reference, and returns what that cost in any unit.
	Time func(rival bool) (float64, error)
	// HasRoom reports whether there is time for another pair.
	HasRoom func() bool
}

// Run makes pairs of runs until the outcome is decided, or there is no room. After an error, the
// estimate is from the pairs before it.
func (d Duel) Run() (e Estimate, err error) {
	// One pair in five may be disturbed, and a large difference is worth a figure to a few percent.
	const leastPairs, usualPairs, usualPrecision = 5, 15, 1.03
	var ratios []float64
	for order := NewOrder(); d.HasRoom(); {
		var costs [2]float64
		first := 0
		if order.Reverses() {
			first = 1
		}
		for _, side := range []int{first, 1 - first} {
			if costs[side], err = d.Time(side == 1); err != nil {
				return e, err
			}
		}
		ratios = append(ratios, costs[0]/costs[1])
		e = EstimateOf(ratios)
		if e.Pairs >= leastPairs && e.IsDecided() && (e.Pairs >= usualPairs || e.IsWithin(usualPrecision)) {
			break
		}
	}
	return e, nil
}

// An Order says who runs first in each round. Of every two rounds one is reversed, so that drift
// falls on all alike, and which one is drawn, so that no periodic load keeps step with them.
type Order struct {
	random   *rand.Rand
	round    int
	reversed bool
}

// NewOrder returns an order, which is always the same.
func NewOrder() *Order { return &Order{random: rand.New(rand.NewPCG(1, 1))} }

// Reverses reports whether the next round is run backwards.
func (o *Order) Reverses() bool {
	o.reversed = o.round%2 == 0 && o.random.IntN(2) == 0 || o.round%2 == 1 && !o.reversed
	o.round++
	return o.reversed
}

// A Budget is a time as a person would type it, in seconds.
type Budget float64

// BudgetFor rounds up a guess at the time that is needed.
func BudgetFor(need time.Duration) Budget {
	step := 10 * time.Second
	if need > 2*time.Minute {
		step = time.Minute
	}
	return Budget(((need*11/10/step + 1) * step).Seconds())
}

func (b Budget) String() string {
	if b >= 120 && math.Mod(float64(b), 60) == 0 {
		return fmt.Sprintf("%.0fm", float64(b/60))
	}
	return fmt.Sprintf("%gs", float64(b))
}
