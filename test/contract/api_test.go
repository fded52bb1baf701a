package contract

import (
	"fmt"
	"go/types"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/tools/go/packages"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/ui/cli"
)

const module = "github.com/whyopt/whyopt"

func TestPublicGoAPI(t *testing.T) {
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes}, module+"/remark", module+"/catalog")
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatalf("loading the packages: %v", err)
	}
	var api []string
	for _, p := range loaded {
		for _, name := range p.Types.Scope().Names() {
			if object := p.Types.Scope().Lookup(name); object.Exported() {
				api = append(api, features(object)...)
			}
		}
	}
	checkPinned(t, "testdata/api.txt", api)
}

// features returns a line for each part of a declaration on which a program can depend.
func features(object types.Object) []string {
	name := (*types.Package).Name
	line := types.ObjectString(object, name)
	if constant, ok := object.(*types.Const); ok {
		line += " = " + constant.Val().ExactString()
	}
	named, ok := object.Type().(*types.Named)
	if _, declares := object.(*types.TypeName); !ok || !declares {
		return []string{line}
	}
	lines := []string{line}
	if fields, ok := named.Underlying().(*types.Struct); ok {
		lines[0] = fmt.Sprintf("type %s struct", types.TypeString(named, name))
		for field := range fields.Fields() {
			if field.Exported() {
				lines = append(lines, lines[0]+", "+types.ObjectString(field, name))
			}
		}
	}
	for method := range named.Methods() {
		if method.Exported() {
			lines = append(lines, types.ObjectString(method, name))
		}
	}
	return lines
}

func TestCommandsAndFlags(t *testing.T) {
	var lines []string
	var walk func(*cobra.Command)
	walk = func(cmd *cobra.Command) {
		lines = append(lines, cmd.CommandPath())
		if !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s --help has no example", cmd.CommandPath())
		}
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			lines = append(lines, fmt.Sprintf("%s --%s", cmd.CommandPath(), flag.Name))
			if flag.Shorthand != "" {
				lines = append(lines, fmt.Sprintf("%s -%s", cmd.CommandPath(), flag.Shorthand))
			}
		})
		for _, sub := range cmd.Commands() {
			walk(sub)
		}
	}
	walk(cli.Root())
	checkPinned(t, "testdata/commands.txt", lines)
}

func TestKindNames(t *testing.T) {
	var names []string
	for _, kind := range catalog.Builtin().Kinds() {
		names = append(names, kind.Name)
	}
	checkPinned(t, "testdata/kinds.txt", names)
}
