//go:build llvm

// Plugin is the shared library that clang, opt, llc, lld and rustc load. docs/plugin.md tells how it
// is used and how it works.
package main

// #include <stdint.h>
import "C"

import (
	"os"
	"runtime/cgo"

	"github.com/whyopt/whyopt/plugin/argpromotion"
	"github.com/whyopt/whyopt/plugin/carry"
	"github.com/whyopt/whyopt/plugin/cause"
	"github.com/whyopt/whyopt/plugin/flags"
	"github.com/whyopt/whyopt/plugin/internal/llvm"
)

// extensions returns what takes part in each module's compilation.
func extensions() []carry.Extension {
	return []carry.Extension{cause.Extension, flags.Extension}
}

// passes returns the passes that opt -passes= can name.
func passes() map[string]carry.Pass {
	return map[string]carry.Pass{
		"go-argpromotion": argpromotion.Run,
		"verify-remarks":  carry.VerifyRemarks,
	}
}

//export whyoptPlugin
func whyoptPlugin() C.uintptr_t {
	var plugin llvm.Plugin = carry.New(os.Getenv, extensions(), passes())
	return C.uintptr_t(cgo.NewHandle(plugin))
}

func main() {}
