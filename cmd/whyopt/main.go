// Command whyopt explains what the optimizer did to the hottest code of a program, and why.
package main

import (
	"os"

	"github.com/whyopt/whyopt/internal/toolchain/startup"
	"github.com/whyopt/whyopt/internal/ui/cli"
)

func main() {
	startup.KeepIgnoredSignals()
	os.Exit(cli.Main(os.Args))
}
