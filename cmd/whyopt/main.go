// Command whyopt explains what the optimizer did to the hottest code of a program, and why.
package main

import (
	"os"

	"github.com/whyopt/whyopt/internal/ui/cli"
)

func main() { os.Exit(cli.Main(os.Args)) }
