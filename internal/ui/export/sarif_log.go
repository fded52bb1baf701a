package export

import (
	"github.com/whyopt/whyopt/internal/analysis/result"
	"github.com/whyopt/whyopt/remark"
)

const (
	sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
	rootID      = "%SRCROOT%"
)

// The part of SARIF 2.1.0 that whyopt writes.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool       sarifTool                `json:"tool"`
		Bases      map[string]sarifArtifact `json:"originalUriBaseIds"`
		ColumnKind string                   `json:"columnKind"`
		Results    []sarifResult            `json:"results"`
		Properties sarifTotals              `json:"properties"`
	}
	sarifTotals struct {
		RankedBy       result.Ranking `json:"rankedBy"`
		Records        int            `json:"records"`
		Samples        int64          `json:"samples"`
		OmittedResults int            `json:"omittedResults"`
	}
	sarifTool struct {
		Driver sarifDriver `json:"driver"`
	}
	sarifDriver struct {
		Name    string      `json:"name"`
		Version string      `json:"version"`
		Rules   []sarifRule `json:"rules"`
	}
	sarifRule struct {
		ID         string    `json:"id"`
		Short      sarifText `json:"shortDescription"`
		Full       sarifText `json:"fullDescription,omitzero"`
		Help       sarifText `json:"help,omitzero"`
		Properties struct {
			Tags []string `json:"tags"`
		} `json:"properties,omitzero"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
	sarifResult struct {
		RuleID       string            `json:"ruleId"`
		RuleIndex    int               `json:"ruleIndex"`
		Level        string            `json:"level"`
		Message      sarifText         `json:"message"`
		Locations    []sarifLocation   `json:"locations"`
		Related      []sarifLocation   `json:"relatedLocations,omitempty"`
		Fingerprints map[string]string `json:"partialFingerprints"`
		Properties   sarifHeat         `json:"properties"`
	}
	sarifHeat struct {
		Hotspot int            `json:"hotspot"`
		Share   float64        `json:"share"`
		Outcome remark.Outcome `json:"outcome"`
		Records []remark.ID    `json:"records"`
	}
	sarifLocation struct {
		ID       int            `json:"id,omitzero"`
		Message  sarifText      `json:"message,omitzero"`
		Physical *sarifPhysical `json:"physicalLocation,omitzero"`
		Logical  []sarifLogical `json:"logicalLocations,omitempty"`
	}
	sarifPhysical struct {
		Artifact sarifArtifact `json:"artifactLocation"`
		Region   sarifRegion   `json:"region"`
	}
	sarifArtifact struct {
		URI  string `json:"uri"`
		Base string `json:"uriBaseId,omitempty"`
	}
	sarifRegion struct {
		Line    uint32    `json:"startLine"`
		Column  uint32    `json:"startColumn,omitzero"`
		Snippet sarifText `json:"snippet,omitzero"`
	}
	sarifLogical struct {
		Name          string `json:"name"`
		DecoratedName string `json:"decoratedName"`
		Kind          string `json:"kind"`
	}
)
