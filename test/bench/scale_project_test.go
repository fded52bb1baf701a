package bench

import (
	"fmt"
	"strings"
	"testing"

	"github.com/whyopt/whyopt/internal/testenv"
)

// Every file of the generated project calls mix, so a question about its callers touches them all.
const scaleHeader = `#pragma once
#include <algorithm>
#include <vector>
struct Image { std::vector<unsigned char> in, out; std::vector<int> weights; int gain, bias; };
unsigned mix(unsigned x);
template <class Record> void byKey(std::vector<Record> &v) {
  std::sort(v.begin(), v.end(), [](const Record &a, const Record &b) { return a.key < b.key; });
}
`

const scaleMakefile = `plain/%.o: %.cpp
	clang++-22 -O2 -gline-tables-only -c $< -o $@
carried/%.o: %.cpp
	clang++-22 -O2 -c $< -o $@
`

// writeScaleProject writes C++ files over the standard library. Each sorts a type of its own and has
// filters whose stores may alias, which draws the most remarks for a second of compiling. A run
// spends its time in hotFiles of them.
func writeScaleProject(b *testing.B, dir string, files, hotFiles int) {
	const filters, taps = 24, 16
	testenv.WriteFile(b, dir, "common.h", scaleHeader)
	testenv.WriteFile(b, dir, "Makefile", scaleMakefile)
	var declarations, calls strings.Builder
	for file := 1; file < files; file++ {
		var text, uses strings.Builder
		fmt.Fprintf(&text, "#include \"common.h\"\nnamespace part%d {\nstruct Record { int key; char name[%d]; };\n", file, 4+file%13)
		for filter := range filters {
			fmt.Fprintf(&text, "void filter%d(Image &m) {\n  for (size_t i = 0; i + %d < m.in.size(); i += %d) {\n", filter, 2*taps, taps)
			for tap := range taps {
				fmt.Fprintf(&text, "    m.out[i + %d] = m.in[i + %d] * m.weights[%d] * m.gain + m.bias;\n", tap, (tap*file+filter)%(2*taps), (tap+filter)%taps)
			}
			text.WriteString("  }\n}\n")
			fmt.Fprintf(&uses, "  if (which == %d) filter%d(m);\n", filter, filter)
		}
		fmt.Fprintf(&text, `unsigned run(Image &m, int which) {
%s  std::vector<Record> records(200);
  unsigned state = which;
  for (Record &r : records) r.key = state = mix(mix(mix(state)));
  byKey(records);
  return records[0].key + m.out[1];
}
}
`, &uses)
		testenv.WriteFile(b, dir, fmt.Sprintf("part%d.cpp", file), text.String())
		rounds := 1
		if file%(files/hotFiles) == 1 {
			rounds = 4000
		}
		fmt.Fprintf(&declarations, "namespace part%d { unsigned run(Image &, int); }\n", file)
		fmt.Fprintf(&calls, "  for (int i = 0; i < %d; i++) sum += part%d::run(m, i %% 2);\n", rounds, file)
	}
	testenv.WriteFile(b, dir, "main.cpp", fmt.Sprintf(`#include "common.h"
%sunsigned mix(unsigned x) {
  for (int i = 0; i < 3; i++) x = (x ^ x >> 15) * 0x2c1b3c6d + 1;
  return x;
}
int main() {
  Image m{std::vector<unsigned char>(16384, 7), std::vector<unsigned char>(16384), std::vector<int>(64, 3), 2, 1};
  unsigned sum = 0;
%s  return sum == 1;
}
`, &declarations, &calls))
}
