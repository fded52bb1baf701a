package profile

import (
	"strings"
	"testing"
)

func TestSummaryCountsOneSample(t *testing.T) {
	p := Profile{Event: "cycles", Modules: []Module{{Path: Kernel}}, Samples: []Sample{{Stack: []Frame{{}}, Count: 1}}}
	if got := p.Summary(); !strings.HasPrefix(got, "1 sample of cycles") {
		t.Errorf("got %q", got)
	}
}
