// Command manual writes the parts of the manual that follow from the code: the command reference
// and the JSON Schemas.
package main

//go:generate go run . ../../../docs

import (
	"errors"
	"log"
	"os"
	"path/filepath"

	"github.com/whyopt/whyopt/internal/ui/cli"
)

func main() {
	docs := os.Args[1]
	err := errors.Join(os.WriteFile(filepath.Join(docs, "commands.md"), reference(cli.Root()), 0o666), writeSchemas(filepath.Join(docs, "schemas")))
	if err != nil {
		log.Fatal(err)
	}
}
