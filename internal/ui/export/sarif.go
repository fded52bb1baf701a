package export

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/remark"
)

// MaxResults is the most results that GitHub's code scanning takes in one run.
const MaxResults = 25_000

// SARIF writes findings for code scanning.
type SARIF struct {
	Catalog *catalog.Catalog
	// Version is whyopt's.
	Version string
	// Root is the absolute folder that paths are made relative to.
	Root string
	// Selects picks the findings to write.
	Selects func(*result.Hotspot, *result.Finding) bool
}

// Write writes a result for each finding, hottest first. A finding that several copies of the code
// share is written once. It returns the number of results that MaxResults cut off.
func (s *SARIF) Write(out io.Writer, r *result.Report) (cut int, err error) {
	run := sarifRun{
		Tool:       sarifTool{sarifDriver{Name: "whyopt", Version: s.Version}},
		Bases:      map[string]sarifArtifact{rootID: {URI: strings.TrimSuffix(fileURI(s.Root), "/") + "/"}},
		ColumnKind: "unicodeCodePoints",
	}
	type identity struct {
		kind, message string
		at            remark.Location
	}
	seen, rules, twins := map[identity]bool{}, map[string]int{}, map[[sha256.Size]byte]int{}
	for i := range r.Hotspots {
		h := &r.Hotspots[i]
		for j := range h.Findings {
			f := &h.Findings[j]
			own, shown := s.places(h, f)
			id := identity{f.Kind, f.Message, shown.Location}
			if seen[id] || !s.Selects(h, f) {
				continue
			}
			if seen[id] = true; len(run.Results) == MaxResults {
				cut++
				continue
			}
			if _, known := rules[f.Kind]; !known {
				rules[f.Kind], run.Tool.Driver.Rules = len(rules), append(run.Tool.Driver.Rules, s.rule(f.Kind))
			}
			result := s.result(h, f, own, shown)
			// The line's number is left out, so that an alert keeps its identity when code moves.
			sum := sha256.Sum256([]byte(f.Kind + "\n" + h.Function + "\n" + strings.TrimSpace(shown.Excerpt)))
			twins[sum]++
			result.RuleIndex, result.Fingerprints = rules[f.Kind], map[string]string{"whyopt/v1": fmt.Sprintf("%x:%d", sum[:8], twins[sum])}
			run.Results = append(run.Results, result)
		}
	}
	run.Properties = sarifTotals{RankedBy: r.RankedBy, Records: r.Records, Samples: r.Samples.Total, OmittedResults: cut}
	log := sarifLog{Schema: sarifSchema, Version: "2.1.0", Runs: []sarifRun{run}}
	return cut, json.MarshalEncode(jsontext.NewEncoder(out, jsontext.AllowInvalidUTF8(true)), log, json.Deterministic(true))
}

// places returns where a finding is, and where to show it. Code scanning shows only the project's
// own files, so for a finding in a library's header that is the user's call.
func (s *SARIF) places(h *result.Hotspot, f *result.Finding) (own, shown result.Place) {
	own = result.Place{Location: f.Location, Excerpt: f.Excerpt}
	if f.Location.IsZero() {
		own = result.Place{Location: h.Location, Excerpt: h.Excerpt}
	}
	if s.artifact(own.Location.File).Base == "" {
		if h.UserLine != nil {
			return own, *h.UserLine
		}
		if !h.Location.IsZero() && s.artifact(h.Location.File).Base != "" {
			return own, result.Place{Location: h.Location, Excerpt: h.Excerpt}
		}
	}
	return own, own
}

func (s *SARIF) result(h *result.Hotspot, f *result.Finding, own, shown result.Place) sarifResult {
	// Below this share of the samples, no change to a hotspot is worth a warning.
	const notable = 0.01
	entry := sarifResult{RuleID: f.Kind, Level: "warning", Properties: sarifHeat{h.Rank, h.Share, f.Outcome, f.Records}}
	if f.Outcome != remark.Failed && (f.Minor || f.Outcome == remark.Passed || h.Share > 0 && h.Share < notable) {
		entry.Level = "note"
	}
	text := cmp.Or(f.Message, f.Kind)
	if h.Share > 0 {
		text += fmt.Sprintf(" (%.1f%% of the samples are in this code)", 100*h.Share)
	}
	relate := func(message string, place result.Place) {
		related := sarifLocation{ID: len(entry.Related) + 1, Message: plainText(message), Physical: s.physical(place)}
		entry.Related = append(entry.Related, related)
	}
	if own != shown {
		relate("the code is inlined from here", own)
	}
	for _, note := range f.Notes {
		if text += "\nNote: " + note.Message; !note.Location.IsZero() {
			relate(note.Message, result.Place{Location: note.Location, Excerpt: note.Excerpt})
		}
	}
	for _, site := range h.InlinedAt {
		if !site.IsZero() && site != shown.Location {
			relate("inlined here", result.Place{Location: site})
		}
	}
	for _, suggestion := range f.Suggestions {
		text += "\nTry: " + withAssumption(suggestion.Message, suggestion.Assumes)
	}
	where := sarifLocation{Physical: s.physical(shown)}
	if h.Function != "" {
		where.Logical = []sarifLogical{{Name: h.Display, DecoratedName: h.Function, Kind: "function"}}
	}
	entry.Message, entry.Locations = plainText(text), []sarifLocation{where}
	return entry
}

func withAssumption(change, assumes string) string {
	if assumes == "" {
		return change
	}
	return change + " (assumes " + assumes + ")"
}

func (s *SARIF) rule(name string) sarifRule {
	rule := sarifRule{ID: name, Short: sarifText{name}}
	if kind := s.Catalog.Lookup(name); kind != nil {
		explanation := strings.Join(strings.Fields(kind.Explanation), " ")
		rule.Full, rule.Help = plainText(explanation), plainText(explanation+"\nSee: whyopt explain "+name)
		rule.Properties.Tags = append([]string{"performance"}, kind.Tags...)
	}
	return rule
}

func (s *SARIF) physical(place result.Place) *sarifPhysical {
	if place.Location.IsZero() || place.Location.File == "" {
		return nil
	}
	region := sarifRegion{Line: place.Location.Line, Column: place.Location.Column, Snippet: sarifText{place.Excerpt}}
	// Compilers count bytes.
	if before := int(region.Column) - 1; 0 < before && before <= len(place.Excerpt) {
		region.Column = uint32(utf8.RuneCountInString(place.Excerpt[:before])) + 1
	}
	return &sarifPhysical{s.artifact(place.Location.File), region}
}

func (s *SARIF) artifact(file string) sarifArtifact {
	file = strings.ReplaceAll(file, `\`, "/")
	if hasDrive := len(file) > 2 && file[1:3] == ":/"; hasDrive {
		file = "/" + file
	}
	if !filepath.IsAbs(file) {
		file = filepath.Join(s.Root, file)
	}
	if relative, err := filepath.Rel(s.Root, file); err == nil && filepath.IsLocal(relative) && relative != "." {
		return sarifArtifact{URI: (&url.URL{Path: relative}).String(), Base: rootID}
	}
	return sarifArtifact{URI: fileURI(file)}
}

func fileURI(path string) string { return (&url.URL{Scheme: "file", Path: path}).String() }

// plainText escapes what SARIF would take for a placeholder or a link.
func plainText(text string) sarifText {
	escapes := []string{"{", "{{", "}", "}}"}
	if strings.Contains(text, "](") {
		escapes = append(escapes, `\`, `\\`, "[", `\[`, "]", `\]`)
	}
	return sarifText{strings.NewReplacer(escapes...).Replace(text)}
}
