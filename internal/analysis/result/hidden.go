package result

import "github.com/whyopt/whyopt/remark"

// Hidden counts the records of a hotspot that are in none of its findings.
type Hidden struct {
	// Cold records hold only for copies of the loop that hardly run, whose roles are ColdRoles.
	Cold      int           `json:"cold"`
	ColdRoles []remark.Role `json:"cold_roles,omitempty"`
	// Superseded records were overturned by a later verdict.
	Superseded int `json:"superseded"`
	// Routine records tell of a success, or of nothing that a user could act on here.
	Routine int `json:"routine"`
}
