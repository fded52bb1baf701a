package export

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/remark"
)

// What GitHub's code scanning takes. It rejects a file that is larger, and hides what is past the rest.
const (
	maxResults     = 25_000
	maxGzipped     = 10_000_000
	maxLocations   = 100
	maxTags        = 10
	maxDescription = 1024
)

// SARIF writes findings for code scanning.
type SARIF struct {
	Catalog *catalog.Catalog
	// Version is whyopt's.
	Version string
	// Root is the absolute folder that paths are made relative to.
	Root string
	// Input is the path of the file to show a finding at, if it has neither a line nor a binary.
	Input string
	// Selects picks the findings to write.
	Selects func(*result.Hotspot, *result.Finding) bool

	// real holds paths without their links.
	real map[string]string
}

// Write writes a result for each finding, hottest first. A finding that several copies of the code
// share is written once. It returns the number of results that the limits cut off.
func (s *SARIF) Write(out io.Writer, r *result.Report) (cut int, err error) {
	s.real = map[string]string{}
	run := sarifRun{
		Tool:       sarifTool{sarifDriver{Name: "whyopt", Version: s.Version}},
		Bases:      map[string]sarifArtifact{rootID: {URI: strings.TrimSuffix(fileURI(s.Root), "/") + "/"}},
		ColumnKind: "unicodeCodePoints",
	}
	type identity struct {
		kind, message string
		at            remark.Location
		// function stands for the place of a finding that has no line.
		function string
	}
	seen, rules, twins := map[identity]bool{}, map[string]int{}, map[[sha256.Size]byte]int{}
	var names []string
	for i := range r.Hotspots {
		h := &r.Hotspots[i]
		for j := range h.Findings {
			f := &h.Findings[j]
			own, shown := s.places(h, f)
			id := identity{kind: f.Kind, message: f.Message, at: shown.Location}
			if shown.Location.IsZero() {
				id.function = h.Function
			}
			if seen[id] || !s.Selects(h, f) {
				continue
			}
			if seen[id] = true; len(run.Results) == maxResults {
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
			// Nor does a hash in a symbol count there, which changes from build to build.
			names = append(names, strings.Join([]string{f.Kind, result.Locations[0].Physical.Artifact.URI, h.Frame, strings.TrimSpace(shown.Excerpt)}, "\n"))
		}
	}
	addLineHashes(run.Results, names)
	for {
		run.Properties = sarifTotals{RankedBy: r.RankedBy, Records: r.Records, Samples: r.Samples.Total, OmittedResults: cut}
		var text, packed bytes.Buffer
		packer := gzip.NewWriter(&packed)
		encoder := jsontext.NewEncoder(io.MultiWriter(&text, packer), jsontext.AllowInvalidUTF8(true))
		log := sarifLog{Schema: sarifSchema, Version: "2.1.0", Runs: []sarifRun{run}}
		if err := errors.Join(json.MarshalEncode(encoder, log, json.Deterministic(true)), packer.Close()); err != nil {
			return cut, err
		}
		// The upload is packed by another gzip, and has a little added.
		const room = maxGzipped * 9 / 10
		if packed.Len() <= room || len(run.Results) == 0 {
			_, err := out.Write(text.Bytes())
			return cut, err
		}
		kept := len(run.Results) * (room - room/20) / packed.Len()
		run.Results, cut = run.Results[:kept], cut+len(run.Results)-kept
	}
}

// addLineHashes gives results the one fingerprint that GitHub uses. Those of one name are numbered
// by line, and not by their heat, which varies from run to run.
func addLineHashes(results []sarifResult, names []string) {
	order := make([]int, len(results))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int {
		a, b := results[i].Locations[0].Physical.Region, results[j].Locations[0].Physical.Region
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column), strings.Compare(results[i].Message.Text, results[j].Message.Text), i-j)
	})
	twins := map[string]int{}
	for _, i := range order {
		twins[names[i]]++
		sum := sha256.Sum256([]byte(names[i]))
		results[i].Fingerprints["primaryLocationLineHash"] = fmt.Sprintf("%x:%d", sum[:8], twins[names[i]])
	}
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
		if related.Physical != nil && len(entry.Related) < maxLocations-1 {
			entry.Related = append(entry.Related, related)
		}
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
	if where.Physical == nil { // for which GitHub would reject the whole file
		where.Physical = s.physical(result.Place{Location: remark.Location{File: cmp.Or(h.Binary, s.Input), Line: 1}})
		text += "\nIt has no line in the source" + map[bool]string{true: ", and is in " + h.Display}[h.Display != ""] + "."
	}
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
	explanation, tags := "No catalog declares this kind.", []string{"performance"}
	if kind := s.Catalog.Lookup(name); kind != nil {
		explanation = cmp.Or(strings.Join(strings.Fields(kind.Explanation), " "), name)
		tags = append(tags, slices.DeleteFunc(slices.Clone(kind.Tags), func(tag string) bool { return tag == tags[0] })...)
	}
	rule := sarifRule{ID: name, Short: description(name), Full: description(explanation), Help: plainText(explanation + "\nSee: whyopt explain " + name)}
	rule.Properties.Tags = tags[:min(len(tags), maxTags)]
	return rule
}

// description returns as much of a text as a rule may have, once it is escaped.
func description(text string) sarifText {
	runes := []rune(text)
	for length := min(len(runes), maxDescription); utf8.RuneCountInString(plainText(text).Text) > maxDescription; length-- {
		text = string(runes[:length]) + "…"
	}
	return plainText(text)
}

func (s *SARIF) physical(place result.Place) *sarifPhysical {
	if place.Location.IsZero() || place.Location.File == "" {
		return nil
	}
	region := sarifRegion{Line: max(place.Location.Line, 1), Column: place.Location.Column, Snippet: sarifText{place.Excerpt}}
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
	// GitHub shows nothing at a link.
	for _, paths := range [][2]string{{s.resolved(s.Root), s.resolved(file)}, {s.Root, file}} {
		if relative, err := filepath.Rel(paths[0], paths[1]); err == nil && filepath.IsLocal(relative) && relative != "." {
			return sarifArtifact{URI: (&url.URL{Path: relative}).String(), Base: rootID}
		}
	}
	return sarifArtifact{URI: fileURI(file)}
}

func (s *SARIF) resolved(path string) string {
	if s.real[path] == "" {
		real, _ := filepath.EvalSymlinks(path) // a file that is not here stays as it is named
		s.real[path] = cmp.Or(real, path)
	}
	return s.real[path]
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
