// Package contract tests what each release promises: the public Go API, the commands and flags, the
// JSON, the stored formats, and the layout of the code.
package contract
