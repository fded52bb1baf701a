// Package e2e tests the whyopt command as its users run it, on real compilers.
package e2e
