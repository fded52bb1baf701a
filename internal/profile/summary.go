package profile

import (
	"fmt"
	"strings"
)

// fewSamples is the number below which shares are mostly chance.
const fewSamples = 100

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
	return summary
}

// Notes returns what a user should know of a run, one sentence each.
func (r *Run) Notes() []string {
	var notes []string
	if failure := r.Failure(); failure != "" {
		notes = append(notes, "the program "+failure+"; the profile covers the run until then")
	}
	if r.Profile.Total() < fewSamples {
		notes = append(notes, "the run was too short for a reliable profile; give the program more work, or raise --frequency")
	}
	return append(notes, r.Profile.Warnings...)
}
