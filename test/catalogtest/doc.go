// Package catalogtest holds only tests: it checks the built-in catalog against what real compilers say.
package catalogtest
