package carry

import (
	"debug/elf"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/testenv"
	"github.com/whyopt/whyopt/remark"
)

// An oracle judges the ties of a generated program by the numbers that its instructions show.
type oracle struct {
	*generated
	*listing
}

var (
	absoluteAddress = regexp.MustCompile(`(?:^|[ ,])0x([0-9a-f]{6,})(?:\(,|\(%r[^i]|\(%ri|,|$)|# ([0-9a-f]+) <`)
	firstArgument   = regexp.MustCompile(`^\$0x([0-9a-f]+),%edi$|^w0, #0x([0-9a-f]+)`)
	lanes           = regexp.MustCompile(`%[xyz]mm|\b[vq]\d`)
)

// numberOf returns the number that an instruction shows, if any.
func (o *oracle) numberOf(position int) (int, bool) {
	in := o.instructions[position]
	if name, isOwn := strings.CutPrefix(in.label, "own_"); isOwn {
		number, err := strconv.Atoi(name)
		return number, err == nil
	}
	if o.reaches(in, "sink") {
		// The constant counts only if every path to the call passes it.
		for i := position - 1; i >= 0 && !o.isTarget[o.instructions[i+1].address] && !o.instructions[i].transfers(); i-- {
			if before := o.instructions[i]; before.mnemonic == "mov" {
				if constant := firstArgument.FindStringSubmatch(before.operands); constant != nil {
					return int(hexadecimal(constant[1]+constant[2])) - sinkBase, true
				}
			}
		}
	}
	// An address that is only computed may be any statement's, or one past the end of its data.
	if operand := absoluteAddress.FindStringSubmatch(in.operands); operand != nil && in.mnemonic != "lea" && o.machine == elf.EM_X86_64 {
		number := int((hexadecimal(operand[1]+operand[2]) - o.symbols["slots"][0]) / slotSize)
		return number, number >= o.least && number < o.next
	}
	return 0, false
}

var errUndecided = errors.New("the code shows no number")

// judge returns nil for a tie that the code confirms, and errUndecided if it cannot tell.
func (o *oracle) judge(r *record, c remark.Copy) error {
	positions, err := o.within(c.Ranges)
	if err != nil {
		return err
	}
	if r.isRefusedCall() {
		if err := o.checkCall(c, r.callee()); err != nil {
			return err
		}
	}
	if err := o.checkShape(r, c, positions); err != nil {
		return err
	}
	want, known := o.numbersAt(r.subject, c.InlinedAt)
	// The register allocator may locate an outer loop at one within it, which then says too little.
	if !known || r.Pass == "regalloc" && c.Role != "" && o.countLoops(c, positions) > 1 {
		return errUndecided
	}
	if r.Name == "Vectorized" && want.scalarIfOdd && want.first%2 == 1 {
		return errors.New("this copy of the loop makes a call")
	}
	verdict := errUndecided
	for _, i := range positions {
		if number, shown := o.numberOf(i); shown && (number < want.first || number >= want.end) {
			return fmt.Errorf("%v shows the number %d, not one from %d up to %d", o.instructions[i], number, want.first, want.end)
		} else if shown {
			verdict = nil
		}
	}
	return verdict
}

// checkShape checks that a load reads memory, that a loop jumps back, and that a vector loop has vectors.
func (o *oracle) checkShape(r *record, c remark.Copy, positions []int) error {
	has := func(trait func(instruction) bool) bool {
		return slices.ContainsFunc(positions, func(i int) bool { return trait(o.instructions[i]) })
	}
	switch isLoop := c.Role != "" && c.Role != remark.RoleChecks && c.Fate != remark.FateTransformed; {
	case strings.HasPrefix(r.Name, "Load") && has(func(in instruction) bool {
		return !strings.ContainsAny(in.operands, "([") && !absoluteAddress.MatchString(in.operands)
	}):
		return errors.New("an instruction reads no memory")
	case isLoop && o.countLoops(c, positions) == 0:
		return errors.New("the code is no loop")
	case isLoop && r.Name == "Vectorized" && c.Role == remark.RoleVector && !has(func(in instruction) bool { return lanes.MatchString(in.operands) }):
		return errors.New("the vector loop has no vectors")
	}
	return nil
}

// countLoops counts the places within a copy that its instructions jump back to.
func (o *oracle) countLoops(c remark.Copy, positions []int) int {
	targets := map[remark.Address]bool{}
	for _, i := range positions {
		if in := o.instructions[i]; in.target <= in.address && slices.ContainsFunc(c.Ranges, func(r remark.Range) bool { return r.Contains(in.target) }) {
			targets[in.target] = true
		}
	}
	return len(targets)
}

// A claim is one copy of a record.
type claim struct {
	*record
	copy remark.Copy
}

func claimsOf(records []record, tie remark.Tie) (claims []claim) {
	for i := range records {
		for _, c := range records[i].Copies {
			if c.Tie == tie && len(c.Ranges) > 0 {
				claims = append(claims, claim{&records[i], c})
			}
		}
	}
	return claims
}

// confirm fails the test for each false exact tie. It returns the ties that the code confirms, of
// which there must be some.
func (o *oracle) confirm(t testing.TB, records []record) (confirmed []claim) {
	t.Helper()
	claims, faults := claimsOf(records, remark.TieExact), 0
	for _, c := range claims {
		switch err := o.judge(c.record, c.copy); {
		case err == nil:
			confirmed = append(confirmed, c)
		case !errors.Is(err, errUndecided):
			if faults++; faults <= 5 {
				t.Errorf("%s %s at %v is tied to %+v: %v", c.ID, c.Kind, c.Location, c.copy, err)
			}
		}
	}
	t.Logf("of %d exact ties, %d are confirmed and %d false", len(claims), len(confirmed), faults)
	if len(confirmed) < 10 {
		t.Errorf("only %d of %d exact ties are confirmed", len(confirmed), len(claims))
	}
	return confirmed
}

// withProgram writes a generated program, as one.cpp and two.cpp, and compiles its support. It returns
// the start of a script, which sets the $FLAGS to compile with and the arguments to $LINK with.
func (w *twin) withProgram(seed uint64, target string) (*generated, string) {
	g := generate(seed)
	for name, text := range g.files() {
		testenv.WriteFile(w, w.dir, name, text)
	}
	testenv.WriteFile(w, w.dir, "one.cpp", "#define PART 1\n#include \"program.cpp\"\n")
	testenv.WriteFile(w, w.dir, "two.cpp", "#define PART 2\n#include \"program.cpp\"\n")
	w.run("$CC -O1 -fno-pie -c support.c "+target, false)
	return g, `FLAGS="-O2 -fno-pie -mllvm -inline-threshold=100000 ` + target + `"; LINK="-no-pie support.o -o app ` + target + `"; `
}

func TestNoExactTieIsFalseInGeneratedPrograms(t *testing.T) {
	flags := []string{"", "-O3 -mavx2", "-g", "-O3", "-O1", "-flto=thin -fuse-ld=lld-$V", "-flto -fuse-ld=lld-$V"}
	var cases []string
	for seed := range sized(len(flags), 10*len(flags)) {
		cases = append(cases, strconv.Itoa(seed))
	}
	eachCase(t, cases, func(t *testing.T, version, name string) {
		seed, _ := strconv.Atoi(name)
		w := newTwin(t, version)
		g, prelude := w.withProgram(uint64(seed), "")
		records := w.buildBoth(prelude + "$CC $FLAGS one.cpp two.cpp $LINK " + flags[seed%len(flags)])
		(&oracle{g, w.disassemble()}).confirm(t, records)
	})
}

func TestArm64(t *testing.T) {
	eachCase(t, []string{"-O2", "-O3 -mllvm -global-isel -mllvm -global-isel-abort=0"}, func(t *testing.T, version, flags string) {
		w := newTwin(t, version)
		g, prelude := w.withProgram(100, "--target=aarch64-linux-gnu")
		records := w.buildBoth(prelude + "$CC $FLAGS one.cpp two.cpp $LINK " + flags)
		(&oracle{g, w.disassemble()}).confirm(t, records)
		emulated := w.run(testenv.Tool(t, "qemu-aarch64")+" -L /usr/aarch64-linux-gnu ./app", false)
		if native := w.run("$CC one.cpp two.cpp -x c support.c -o native; ./native", false); emulated != native || native == "" {
			t.Errorf("it prints %q on arm64, and %q here", emulated, native)
		}
	})
}

func TestTheOracleFindsEachPlantedTie(t *testing.T) {
	w := newTwin(t, slices.Max(testenv.LLVMVersions()))
	g, prelude := w.withProgram(0, "")
	w.run(prelude+"$CC $FLAGS one.cpp two.cpp $LINK", true)
	o := &oracle{g, w.disassemble()}
	confirmed, planted := o.confirm(t, w.records()), map[string]int{}
	for _, victim := range confirmed {
		for _, donor := range confirmed {
			// The hardest case: the same words at the same location, about another inlined copy.
			own, _ := g.numbersAt(victim.subject, victim.copy.InlinedAt)
			other, _ := g.numbersAt(donor.subject, donor.copy.InlinedAt)
			if donor.Kind != victim.Kind || donor.subject != victim.subject || donor.copy.Role != victim.copy.Role || own == other {
				continue
			}
			wrong := victim.copy
			wrong.Ranges = donor.copy.Ranges
			if err := o.judge(victim.record, wrong); err == nil || errors.Is(err, errUndecided) {
				t.Fatalf("%s at %v passes on the code of another copy, %v", victim.Kind, victim.Location, wrong.Ranges)
			}
			planted[victim.Pass]++
		}
	}
	if planted["inline"] == 0 || planted["loop-vectorize"] == 0 || planted["gvn"]+planted["licm"] == 0 {
		t.Errorf("the planted ties, by pass: %v", planted)
	}
}

func TestRefusedCallsOfTheWorkloadsAreCallsOfTheirCallees(t *testing.T) {
	eachCase(t, []string{"image.c", "json.cpp"}, func(t *testing.T, version, name string) {
		w := newTwin(t, version)
		compiler := map[bool]string{true: "$CC", false: "$CXX"}[strings.HasSuffix(name, ".c")]
		script := compiler + " -O2 -o app '" + testenv.Path(t, "testdata", "workloads", name) + "' -lm"
		if sized(0, 1) == 0 {
			w.run(script, true)
		} else {
			w.buildBoth(script)
		}
		code, calls := w.disassemble(), 0
		var previous claim
		for _, c := range claimsOf(w.records(), remark.TieExact) {
			if !c.isRefusedCall() {
				continue
			}
			calls++
			if err := code.checkCall(c.copy, c.callee()); err != nil {
				t.Errorf("%s in %s at %v (%s): %v", c.Kind, c.Function, c.Location, c.copy.Fate, err)
			}
			if previous.record != nil && !slices.Equal(code.symbols[previous.callee()], code.symbols[c.callee()]) && code.checkCall(previous.copy, c.callee()) == nil {
				t.Errorf("a call of %s passes for one of %s", previous.callee(), c.callee())
			}
			previous = c
		}
		if t.Logf("%d ties were checked", calls); calls < 500 {
			t.Errorf("only %d refused calls have an exact tie", calls)
		}
	})
}
