// Package builder has a typed builder for each of whyopt's own kinds of remark, generated from
// catalog/whyopt_*.td. An argument of an optional clause is a pointer, and one of a repeated clause
// a slice.
package builder
