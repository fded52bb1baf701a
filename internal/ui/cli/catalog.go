package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/whyopt/whyopt/catalog"
	"github.com/whyopt/whyopt/internal/kinds/explain"
	"github.com/whyopt/whyopt/internal/kinds/generate"
	"github.com/whyopt/whyopt/internal/kinds/tablegen"
	"github.com/whyopt/whyopt/internal/ui/export"
	"github.com/whyopt/whyopt/internal/ui/terminal"
)

func catalogCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "catalog list|check|gen",
		Short: "List the kinds of remark; check your own, and generate builders for them",
		Example: `  whyopt catalog list --tag vectorize
  whyopt catalog check remarks.td
  whyopt catalog gen remarks.td --lang cpp -o Remarks.h`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(catalogListCommand(), catalogCheckCommand(), catalogGenCommand())
	return cmd
}

func catalogListCommand() *cobra.Command {
	var known catalogFlag
	var tag string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "list [FILE.td...]",
		Short: "List the kinds of remark that whyopt knows, or only those of some files",
		Example: `  whyopt catalog list --tag inline
  whyopt catalog list --catalog remarks.td --json`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			base := catalog.Builtin()
			if len(paths) > 0 {
				base = new(catalog.Catalog)
			}
			c, err := tablegen.Extend(cmd.Context(), base, slices.Concat(known.paths, paths)...)
			if err != nil {
				return err
			}
			kinds, err := explain.Tagged(c, tag)
			if err != nil {
				return err
			}
			if asJSON {
				return explain.WriteJSON(cmd.OutOrStdout(), kinds)
			}
			return terminal.WriteKinds(cmd.OutOrStdout(), terminal.StyleOf(cmd.OutOrStdout()), kinds)
		},
	}
	known.register(cmd)
	cmd.Flags().StringVar(&tag, "tag", "", "list only the kinds with a `TAG`, such as vectorize")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object a kind")
	return cmd
}

func catalogCheckCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "check FILE.td...",
		Short: "Find the mistakes in a catalog",
		Long: `Find the mistakes in a catalog, and give the file and line of each: bad TableGen, a duplicate name, a
hole without an argument, an unused argument, an unknown type, two kinds that would match the same
remark. Several files are checked as one catalog. The exit status is 1 if there is a mistake.`,
		Example: "  whyopt catalog check remarks.td",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			declarations, err := tablegen.LoadChecked(cmd.Context(), "", paths...)
			problems, rejected := errors.AsType[tablegen.Problems](err)
			switch {
			case err != nil && !rejected:
			case asJSON:
				err = printJSON(cmd, tablegen.Outcome{Schema: tablegen.OutcomeSchema, Kinds: len(declarations), Problems: append(tablegen.Problems{}, problems...)})
			case rejected:
				_, err = fmt.Fprintln(cmd.ErrOrStderr(), problems)
			default:
				_, err = fmt.Fprintf(cmd.OutOrStdout(), "no mistakes; kinds declared: %d\n", len(declarations))
			}
			if err == nil && rejected {
				return checkFailed
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func catalogGenCommand() *cobra.Command {
	var language, namespace, output string
	cmd := &cobra.Command{
		Use:   "gen FILE.td --lang go|cpp|markdown",
		Short: "Generate typed builders, or a reference page, from a catalog",
		Long: `Generate a typed builder for each kind of a catalog, or a reference page.

cpp gives one header for passes that are built against stock LLVM. go gives one file of a package.
--namespace names that package or C++ namespace, and is the namespace of the kinds that declare none.`,
		Example: `  whyopt catalog gen remarks.td --lang cpp --namespace acme -o Remarks.h
  whyopt catalog gen remarks.td --lang markdown > remarks.md`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			generator := generate.Language(language)
			if generator == nil {
				return fmt.Errorf("--lang %q: give go, cpp or markdown", language)
			}
			if strings.Contains(namespace, "/") {
				return fmt.Errorf("--namespace %q: a namespace has no slash", namespace)
			}
			if err := export.CheckNotInput(output, args); err != nil {
				return err
			}
			declarations, err := tablegen.LoadChecked(cmd.Context(), namespace, args[0])
			if err != nil {
				return err
			}
			if namespace == "" {
				namespace, _, _ = strings.Cut(declarations[0].Name, "/")
			}
			text, err := generator(args[0], namespace, declarations)
			if err != nil {
				return err
			}
			if output != "" && output != "-" {
				return os.WriteFile(output, text, 0o666)
			}
			_, err = cmd.OutOrStdout().Write(text)
			return err
		},
	}
	cmd.Flags().StringVar(&language, "lang", "", "write `LANGUAGE`: go, cpp or markdown")
	cmd.Flags().StringVar(&namespace, "namespace", "", "use the namespace `NS` (default: the first kind's, or else the file's name)")
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to `FILE`, not to standard output")
	return cmd
}
