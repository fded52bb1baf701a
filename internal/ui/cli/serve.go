package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/whyopt/whyopt/internal/analysis/report"
	"github.com/whyopt/whyopt/internal/program/source"
	"github.com/whyopt/whyopt/internal/ui/web"
)

// rootsFlag is --source-root, for the commands that hand source text on to others.
type rootsFlag struct{ extra []string }

func (f *rootsFlag) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.extra, "source-root", nil, "also show the sources under `DIR`, beside those of this project and of installed libraries (repeatable)")
}

// open opens the inputs so that they can name no source outside the roots.
func (f *rootsFlag) open(ctx context.Context, flags *inputFlags, paths []string) (*report.Session, error) {
	if err := report.RefuseStreams(paths...); err != nil {
		return nil, err
	}
	inputs, err := flags.parse(ctx, paths)
	if err != nil {
		return nil, err
	}
	if inputs.Roots, err = source.SafeRoots(paths, inputs.SourceMap, f.extra); err != nil {
		return nil, err
	}
	return report.Open(inputs)
}

func pageTitle(paths []string) string {
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = filepath.Base(path)
	}
	return strings.Join(names, ", ")
}

type serveFlags struct {
	inputs inputFlags
	roots  rootsFlag
	port   uint16
}

func serveCommand() *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{
		Use:   "serve INPUT... [--profile FILE]",
		Short: "Browse hotspots, source, instructions and remarks in a web page",
		Long: `Serve the viewer on this machine's loopback interface, and print its address.

It shows no file but the sources that the inputs name under the source roots. To see it from
another machine, forward the port with ssh -L. whyopt convert --to html writes the same viewer as
one file.`,
		Example: `  whyopt serve ./app --profile whyopt.pprof
  whyopt serve build/ --port 8080 --source-root ../library`,
		Args: needsInput,
		RunE: f.run,
	}
	f.inputs.register(cmd, true)
	f.roots.register(cmd)
	cmd.Flags().Uint16Var(&f.port, "port", 0, "listen on `PORT` (default: a free one)")
	return cmd
}

func (f *serveFlags) run(cmd *cobra.Command, paths []string) error {
	listener, err := web.Listen(f.port)
	if err != nil {
		return err
	}
	defer listener.Close()
	status := progress{cmd: cmd}
	status.step("reading")
	defer status.done()
	session, err := f.roots.open(cmd.Context(), &f.inputs, paths)
	if err != nil {
		return err
	}
	handler, err := web.NewHandler(session, pageTitle(paths))
	if err != nil {
		return err
	}
	status.done()
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	fmt.Fprintf(cmd.OutOrStdout(), "http://%s/\n", listener.Addr())
	warn(cmd, "open that address in a browser; Ctrl-C stops the server")
	return web.Serve(ctx, listener, handler)
}
