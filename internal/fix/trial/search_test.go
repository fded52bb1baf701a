package trial

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/internal/fix/remedy"
	"github.com/whyopt/whyopt/internal/fix/runner"
)

// A model is a lab with given timings, and a clock that only its own work moves.
type model struct {
	// speedups holds the factor that a set of changes, such as "a b", gives any program that has them all.
	speedups map[string]float64
	// wrong lists the sets that alter the output, and reveals the change that shows after another.
	wrong   []string
	reveals map[string]string
	// idle is a change that leaves the code as it is, whatever the timings say.
	idle string
	// costly is a change that takes long to build.
	costly string
	noise  float64
	// drift is the factor by which the machine slows with each run.
	drift  float64
	budget time.Duration

	random *rand.Rand
	runs   int
}

const modelBuild, modelRun = time.Second, 200 * time.Millisecond

func named(name string) *remedy.Change { return &remedy.Change{Key: name, Group: name[:1]} }

func holds(c *candidate, set string) bool {
	return !slices.ContainsFunc(strings.Fields(set), func(name string) bool { return !hasKey(c.changes, name) })
}

func (m *model) applies([]*remedy.Change) bool { return true }
func (m *model) settled(*candidate)            {}
func (m *model) isUnstable() bool              { return false }
func (m *model) left() time.Duration           { return max(m.budget, 0) }

func (m *model) building(changes []*remedy.Change) time.Duration {
	if hasKey(changes, m.costly) {
		return 20 * modelBuild
	}
	return modelBuild
}

func (m *model) examine(batch []*candidate) {
	for _, c := range batch {
		if m.budget -= m.building(c.changes); m.budget < 0 {
			return
		}
		c.examined, c.flipped = true, true
		c.code = keyOf(slices.DeleteFunc(slices.Clone(c.changes), func(change *remedy.Change) bool { return change.Key == m.idle }))
		if slices.ContainsFunc(m.wrong, func(set string) bool { return holds(c, set) }) {
			c.output.Likeness = runner.Altered
		}
		if next, ok := m.reveals[c.changes[len(c.changes)-1].Key]; ok {
			c.revealed = []*remedy.Change{named(next)}
		}
	}
}

func (m *model) time(c *candidate) (float64, bool) {
	m.runs++
	factor := math.Exp(m.noise*m.random.NormFloat64()) * math.Pow(1+m.drift, float64(m.runs))
	for set, speedup := range m.speedups {
		if holds(c, set) {
			factor /= speedup
		}
	}
	spent := time.Duration(float64(modelRun) * factor)
	m.budget -= spent
	return spent.Seconds(), m.budget > 0
}

// search tries changes, of which those with one initial are alternatives.
func (m model) search(seed uint64, changes ...*remedy.Change) (*search, *candidate) {
	m.random = rand.New(rand.NewPCG(seed, 0))
	if m.budget == 0 {
		m.budget = DefaultBudget
	}
	s := &search{lab: &m, baseline: &candidate{}, width: 3, running: modelRun}
	for i, change := range changes {
		s.propose(candidate{changes: []*remedy.Change{change}, promise: 1 / float64(i+1)})
	}
	return s, s.run()
}

func changesNamed(names string) (changes []*remedy.Change) {
	for name := range strings.FieldsSeq(names) {
		changes = append(changes, named(name))
	}
	return changes
}

func TestTheWinnerIsTheLeastSetThatKeepsTheGain(t *testing.T) {
	for name, c := range map[string]struct {
		model
		changes, want string
		speedup       float64
	}{
		"gains add up":            {model{speedups: map[string]float64{"a": 1.3, "c": 1.2}}, "a b c", "a c", 1.56},
		"equal code":              {model{speedups: map[string]float64{"a": 2, "b": 1.5, "c": 1.1}, idle: "c"}, "a b c", "a b", 3},
		"alternatives":            {model{speedups: map[string]float64{"a1": 2, "a2": 3}}, "a1 a2", "a2", 3},
		"a tie goes to the first": {model{speedups: map[string]float64{"a1": 3, "a2": 3.03}}, "a1 a2", "a1", 3},
		"one makes two idle":      {model{speedups: map[string]float64{"a": 1.5, "b": 1.2, "c": 1.2, "d": 1.3, "a b": 1 / 1.2, "a c": 1 / 1.2}}, "a b c d", "a d", 1.95},
		"either will do":          {model{speedups: map[string]float64{"a": 1.5, "b": 1.3, "c": 1.2, "b c": 1 / 1.3, "a c": 1.3 / 1.2, "a b c": 1}}, "a b c", "a b", 1.95},
		"a second blocker":        {model{speedups: map[string]float64{"a b c": 8}, reveals: map[string]string{"a": "b", "b": "c"}}, "a", "a b c", 8},
		"a needless first step":   {model{speedups: map[string]float64{"b": 8}, reveals: map[string]string{"a": "b"}}, "a", "b", 8},
		"fast but wrong":          {model{speedups: map[string]float64{"a": 9, "b": 1.2}, wrong: []string{"a"}}, "a b", "b", 1.2},
		"wrong only together":     {model{speedups: map[string]float64{"a": 2, "b": 1.2}, wrong: []string{"a b"}}, "a b", "a", 2},
		"slower together":         {model{speedups: map[string]float64{"a": 2, "b": 1.2, "a b": 0.5}}, "a b", "a", 2},
		"a doubtful ally harms":   {model{speedups: map[string]float64{"a": 1.3, "b": 1.2, "c": 1.021, "a b c": 0.7}}, "a b c", "a b", 1.56},
		"a machine that drifts":   {model{speedups: map[string]float64{"b": 1.2}, drift: 0.004}, "a b c", "b", 1.2},
	} {
		c.noise = 0.005
		_, winner := c.search(1, changesNamed(c.changes)...)
		if winner == nil || keyOf(winner.changes) != keyOf(changesNamed(c.want)) || math.Abs(winner.speed.Speedup/c.speedup-1) > 0.02 {
			t.Errorf("%s: want %s at %gx, got %+v", name, c.want, c.speedup, winner)
			if winner != nil {
				t.Logf("which is %q", keyOf(winner.changes))
			}
		}
	}
}

func TestAChangeThatAltersTheResultIsRefutedAndItsFallbackTried(t *testing.T) {
	change := named("a1")
	change.Fallback = named("a2")
	s, winner := model{speedups: map[string]float64{"a1": 9, "a2": 2}, wrong: []string{"a1"}}.search(1, change)
	if wrong := s.all[0]; s.status(wrong) != result.Refuted || wrong.speed.IsTimed() || winner == nil || winner.changes[0] != change.Fallback {
		t.Errorf("got %+v, and the winner %+v", wrong, winner)
	}
}

func TestNoGainIsClaimedOnAnOptimalProgram(t *testing.T) {
	const searches = 200
	for _, noise := range []float64{0, 0.01, 0.05, 0.2} {
		winners, measured := 0, 0
		for seed := range uint64(searches) {
			s, winner := model{noise: noise}.search(seed, changesNamed("a b c d e f")...)
			if winner != nil {
				winners++
			}
			if s.best(s.all) != nil {
				measured++
			}
		}
		// A 95% interval errs now and then, but it must do so twice running, and by the least gain.
		if allowed := int(noise * 10); winners > allowed || measured > allowed {
			t.Errorf("with noise of %g, %d of %d searches had a winner, and %d a measured change", noise, winners, searches, measured)
		}
	}
}

func TestASmallBudgetGoesToTheBestPromise(t *testing.T) {
	m := model{speedups: map[string]float64{"a": 2, "k": 5}, noise: 0.01, budget: 12 * time.Second}
	s, winner := m.search(1, changesNamed("a b c d e f g h i j k")...)
	if last := s.all[len(s.all)-1]; winner != s.all[0] || s.status(last) != result.Untried {
		t.Errorf("the winner is %+v, the last is %+v, and %v is left", winner, last, s.left())
	}
}

func flagged(name, flag string) *remedy.Change {
	return &remedy.Change{Key: name, Group: name, Flags: []string{flag}}
}

func TestPlainFlagsWinOverObscureOnesThatAreNoFaster(t *testing.T) {
	// The three obscure flags gain what the two plain ones do, and neither set adds to the other.
	m := model{noise: 0.005, speedups: map[string]float64{
		"x": 1.1, "y": 1.08, "z": 1.05, "o": 1.01, "n": 1.01, "o n": 1.22, "o n x": 1 / 1.1, "o n y": 1 / 1.08, "o n z": 1 / 1.05,
	}}
	_, winner := m.search(1, flagged("x", "-mllvm=-x"), flagged("y", "-mllvm=-y"), flagged("z", "-mllvm=-z"), flagged("o", "-O3"), flagged("n", "-DNDEBUG"))
	if winner == nil || keyOf(winner.changes) != "n\no" {
		t.Errorf("the winner is %+v", winner)
	}
}

func TestAPromisingResultIsTimedUntilItIsDecided(t *testing.T) {
	found := 0
	for seed := range uint64(50) {
		m := model{speedups: map[string]float64{"a": 1.16}, noise: 0.1, budget: 60 * time.Second}
		if _, winner := m.search(seed, changesNamed("a b c d e f g h i j k l m n o p q r s t u v w x y z")...); winner != nil && hasKey(winner.changes, "a") {
			found++
		}
	}
	if found < 35 {
		t.Errorf("a gain of 16%% in noise of 10%% was found in %d of 50 searches", found)
	}
}

func TestNothingIsLeftWhileThereIsRoomForIt(t *testing.T) {
	for _, budget := range []time.Duration{20 * time.Second, 40 * time.Second, 100 * time.Second, 300 * time.Second} {
		m := model{speedups: map[string]float64{"a": 1.2, "c": 1.1}, noise: 0.02, budget: budget, costly: "b"}
		s, winner := m.search(1, changesNamed("a b c d e f g h i j k l m n o p")...)
		for _, c := range s.waiting() {
			if s.cost(c.changes, finalPairs) < s.left() {
				t.Errorf("of %v, %v is left, and %q untried", budget, s.left(), keyOf(c.changes))
			}
		}
		if winner == nil || budget > time.Minute && keyOf(winner.changes) != "a\nc" {
			t.Errorf("in %v, the winner is %+v", budget, winner)
		}
	}
}

func TestCheapTrialsComeFirstButLeaveRoomForTheLikeliest(t *testing.T) {
	m := model{speedups: map[string]float64{"a": 1.3}, noise: 0.005, budget: 50 * time.Second, costly: "a"}
	s, winner := m.search(1, changesNamed("a b c d e f g h i j k l m n o p q r s t u v w x y z")...)
	if tried := s.those(func(c *candidate) bool { return c.examined }); winner != s.all[0] || len(tried) < 6 {
		t.Errorf("the winner of %d trials is %+v", len(tried), winner)
	}
}

func TestACostlyChangeDoesNotCrowdOutSeveralThatPromiseMore(t *testing.T) {
	s := &search{lab: &model{costly: "a", budget: time.Hour}, width: 3, running: modelRun, whole: time.Hour}
	for i, change := range changesNamed("a b c d") {
		s.propose(candidate{changes: []*remedy.Change{change}, promise: []float64{0.3, 0.2, 0.2, 0.01}[i]})
	}
	if got := s.chosen(21 * time.Second); !slices.Equal(got, s.all[1:]) {
		t.Errorf("chose %d, the first %q", len(got), keyOf(got[0].changes))
	}
	if got := s.chosen(33 * time.Second); !slices.Contains(got, s.all[0]) {
		t.Errorf("with room for all, %d are chosen", len(got))
	}
}

func TestTimeThatIsTooShortForTimingStillRefutes(t *testing.T) {
	s, _ := model{wrong: []string{"a"}, budget: modelBuild + 2*modelRun}.search(1, changesNamed("a b")...)
	if s.status(s.all[0]) != result.Refuted || s.status(s.all[1]) != result.Untried {
		t.Errorf("got %+v and %+v", s.all[0], s.all[1])
	}
}

func TestFlagsForTheHotFilesAreWidenedIfThereIsTime(t *testing.T) {
	for budget, want := range map[time.Duration]string{20 * time.Second: "hot", 2 * time.Minute: "all"} {
		change := named("hot")
		change.Wide = named("all")
		m := model{speedups: map[string]float64{"hot": 1.3, "all": 1.3}, noise: 0.005, budget: budget, costly: "all"}
		if _, winner := m.search(1, change); winner == nil || keyOf(winner.changes) != want {
			t.Errorf("in %v, the winner is %+v", budget, winner)
		}
	}
}
