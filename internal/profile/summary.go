package profile

import (
	"fmt"
	"strings"
)

// Summary says in a line how much was sampled and where the time went.
func (p *Profile) Summary() string {
	const shown = 4
	total := p.Total()
	noun := "samples"
	if total == 1 {
		noun = "sample"
	}
	summary := fmt.Sprintf("%d %s of %s in %.2f s of CPU", total, noun, p.Event, p.CPU.Seconds())
	var parts []string
	for _, share := range p.Shares() {
		if len(parts) < shown && share.Count > 0 && share.Count*100 >= total {
			name := strings.Trim(fmt.Sprintf("%q", share.Module.Name()), `"`)
			parts = append(parts, fmt.Sprintf("%.0f%% %s", 100*float64(share.Count)/float64(total), name))
		}
	}
	if len(parts) > 0 {
		summary += " (" + strings.Join(parts, ", ") + ")"
	}
	if len(p.Bursts) > 0 {
		steps := 0
		for _, burst := range p.Bursts {
			steps += len(burst.Steps)
		}
		summary += fmt.Sprintf(", and %d steps in %d bursts", steps, len(p.Bursts))
	}
	return summary
}
