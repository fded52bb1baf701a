package history

import (
	"context"
	"os"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/whyopt/whyopt/internal/toolchain/passlog"
)

// An event is an entry of -ftime-trace. They come in the order of their ends.
type event struct {
	Name         string `json:"name"`
	Microseconds int64  `json:"dur"`
	Args         struct {
		Detail string `json:"detail"`
	} `json:"args"`
}

// passTimes holds, by pass, the microseconds of its executions over one function.
type passTimes map[string][]int64

// measure has a compile of its own, since printing dumps takes far longer than most passes do.
func (times passTimes) measure(ctx context.Context, unit passlog.Unit, symbol string) error {
	path := unit.Temp("times.json")
	if _, err := passlog.Output(ctx, unit.Command("-ftime-trace="+path, "-ftime-trace-granularity=0", "-o", unit.Temp("timed.o"))...); err != nil {
		return err
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	decoder := jsontext.NewDecoder(file, jsontext.AllowInvalidUTF8(true))
	for range len([]string{"{", "traceEvents", "["}) {
		if _, err := decoder.ReadToken(); err != nil {
			return err
		}
	}
	// The code generator's passes name no function. The event that encloses them does.
	var enclosed []event
	for decoder.PeekKind() == '{' {
		var e event
		if err := json.UnmarshalDecode(decoder, &e); err != nil {
			return err
		}
		switch {
		case e.Name == "RunPass":
			enclosed = append(enclosed, e)
		case e.Name == "OptFunction":
			for _, pass := range enclosed {
				if e.Args.Detail == symbol {
					times[pass.Args.Detail] = append(times[pass.Args.Detail], pass.Microseconds)
				}
			}
			enclosed = enclosed[:0]
		case passlog.Covers(e.Args.Detail, symbol):
			times[e.Name] = append(times[e.Name], e.Microseconds)
		}
	}
	return nil
}

// addTo pairs the nth step of each pass with its nth time.
func (times passTimes) addTo(h *History) {
	for _, step := range h.Steps {
		name := step.Pass
		if at := strings.LastIndex(name, " ("); at >= 0 && times[name] == nil {
			name = name[:at] // the pass's option follows
		}
		if queue := times[name]; len(queue) > 0 {
			step.Seconds, times[name] = new(float64(queue[0])/1e6), queue[1:]
			h.Seconds += *step.Seconds
		}
	}
}
