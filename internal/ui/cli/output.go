package cli

import (
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/whyopt/whyopt/internal/analysis/wording"
)

// printJSON writes a result to standard output, on one line.
func printJSON[T any](cmd *cobra.Command, result T) error {
	encoder := json.NewEncoder(cmd.OutOrStdout())
	encoder.SetEscapeHTML(false)
	return encoder.Encode(result)
}

// warn writes one line to standard error.
func warn(cmd *cobra.Command, message string) {
	fmt.Fprintln(cmd.ErrOrStderr(), "whyopt:", wording.Printable(message))
}

// A progress names the current step on standard error, if it lasts over a second.
type progress struct {
	cmd   *cobra.Command
	mu    sync.Mutex
	timer *time.Timer
}

func (p *progress) step(name string) {
	p.done()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.timer = time.AfterFunc(time.Second, func() { warn(p.cmd, name+"...") })
}

func (p *progress) done() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer != nil {
		p.timer.Stop()
	}
}
