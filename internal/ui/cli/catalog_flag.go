package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/kinds/tablegen"
)

// A catalogFlag is --catalog, for the commands that read remarks.
type catalogFlag struct{ paths []string }

func (f *catalogFlag) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.paths, "catalog", nil, "also know the kinds of remark that `FILE.td` declares (repeatable)")
}

// load returns the built-in catalog with the user's kinds.
func (f *catalogFlag) load(ctx context.Context) (*catalog.Catalog, error) {
	return tablegen.Extend(ctx, catalog.Builtin(), f.paths...)
}
