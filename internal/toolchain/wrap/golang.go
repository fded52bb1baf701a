package wrap

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/program/cache"
	"github.com/whyopt/whyopt/internal/program/language"
	"github.com/whyopt/whyopt/internal/toolchain/process"
	"github.com/whyopt/whyopt/internal/toolchain/sidefile"
)

// GoToolFlag is the first argument of whyopt when the go command runs its tools through it.
//
// Each package's records are kept in its archive, so they come out of Go's build cache with it,
// and the link gathers them. Unlike -gcflags, -toolexec leaves no mark in the program's data.
const GoToolFlag = "--go-toolexec"

// goToolSuffix joins the tools' versions, which sets our entries in Go's build cache apart.
const goToolSuffix = "whyopt-records-1"

func (j *job) runGo(ctx context.Context) (int, error) {
	verb := slices.IndexFunc(j.args, func(arg string) bool { return arg == "build" || arg == "install" || arg == "test" })
	if verb < 0 || verb > 0 && !strings.HasPrefix(j.args[0], "-C") {
		// go run and go generate may drive a build of their own, so the shims stay in force.
		return j.Setting.Run(ctx, slices.Concat([]string{j.compiler.Path}, j.args))
	}
	j.Observer.Compiled()
	// Only the go command knows what go env -w has set.
	ask := j.setting().Command(ctx, []string{j.compiler.Path, "env", "GOFLAGS"})
	ask.Stdin, ask.Stdout, ask.Stderr = nil, nil, nil
	standing, _ := ask.Output() // the build reports a failure
	if strings.Contains(string(standing)+" "+strings.Join(j.args, " "), "-toolexec") {
		j.Observer.Notice("compiled without remarks: the build has a -toolexec of its own")
		return j.runPlain(ctx)
	}
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	quote := "'"
	if strings.Contains(self, quote) {
		quote = `"`
	}
	at := verb + 1
	if at < len(j.args) && j.args[at] == "-C" {
		at++
	}
	if verb+1 < len(j.args) && strings.HasPrefix(j.args[verb+1], "-C") {
		at = min(at+1, len(j.args)) // -C must stay the first flag
	}
	toolexec := "-toolexec=" + quote + self + quote + " " + GoToolFlag
	j.args = slices.Concat(j.args[:at], []string{toolexec}, j.Flags, j.args[at:])
	return j.runPlain(ctx)
}

// RunGoTool runs one of Go's tools for the go command, and returns its exit status.
func RunGoTool(ctx context.Context, command []string, setting process.Setting, observer Observer) (int, error) {
	tool := filepath.Base(command[0])
	var finish func() error
	switch {
	case tool != "compile" && tool != "link":
	case slices.Contains(command, "-V=full"):
		held, err := setting.RunHeld(ctx, command)
		if err != nil {
			return 0, err
		}
		// A development toolchain's id is its last word, so ours is joined to that.
		version := strings.TrimSpace(held.Stdout.String())
		separator := " "
		if strings.Contains(version, "buildID=") {
			separator = "-"
		}
		_, err = fmt.Fprintln(setting.Stdout, version+separator+goToolSuffix)
		return held.Status, err
	case tool == "link":
		finish = func() error { return gatherPackages(command) }
	case !slices.Contains(command, "-std"):
		log, own := goLogDir(command)
		if !own {
			scratch, err := cache.Scratch()
			if err != nil {
				observer.Notice("compiled without remarks: " + err.Error())
				break
			}
			defer os.RemoveAll(scratch)
			log, command = scratch, slices.Concat(command[:1], []string{"-json=0," + scratch}, command[1:])
		}
		finish = func() error { return keepLog(command, log, observer) }
	}
	status, err := setting.Run(ctx, command)
	if err == nil && status == 0 && finish != nil {
		if err := contained(finish); err != nil {
			observer.Notice("compiled without remarks: " + err.Error())
		}
	}
	return status, err
}

// goLogDir returns the folder of the user's own optimizer log, if there is one.
func goLogDir(command []string) (string, bool) {
	value := wordAfter(command, "-json")
	for _, arg := range command {
		if joined, ok := strings.CutPrefix(arg, "-json="); ok {
			value = joined
		}
	}
	_, dir, ok := strings.Cut(value, ",")
	return strings.TrimPrefix(dir, "file://"), ok
}

// keepLog adds a compile's optimizer log to the package's archive.
func keepLog(command []string, log string, observer Observer) error {
	pkg := wordAfter(command, "-p")
	files := filesFrom(filepath.Join(log, url.PathEscape(pkg)) + "/")
	for _, source := range command {
		if language.OfFile(source) == language.Go && overwritten(source, files) {
			observer.Notice(fmt.Sprintf("Go's log loses the remarks of one of two files named %s in package %s; rename yours", filepath.Base(source), pkg))
		}
	}
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	origin := sidefile.Origin{Dir: dir}
	if slices.Contains(command, "-N") {
		origin.OptLevel = "0"
	}
	return origin.AddToGoArchive(wordAfter(command, "-o"), files)
}

// overwritten reports whether the log named after a source is about another file: one with the
// same base name that lent the package generic code.
func overwritten(source string, logs []string) bool {
	name := strings.TrimSuffix(filepath.Base(source), filepath.Ext(source)) + ".json"
	i := slices.IndexFunc(logs, func(log string) bool { return filepath.Base(log) == name })
	if i < 0 {
		return false
	}
	log, err := os.Open(logs[i])
	if err != nil {
		return false
	}
	defer log.Close()
	var header struct{ File string }
	if json.NewDecoder(log).Decode(&header) != nil {
		return false
	}
	logged, err := os.Stat(header.File)
	compiled, _ := os.Stat(source)
	return err == nil && !os.SameFile(logged, compiled)
}

// gatherPackages embeds the records of all the packages that a link was given.
func gatherPackages(command []string) error {
	config, err := os.ReadFile(wordAfter(command, "-importcfg"))
	if err != nil {
		return err
	}
	archives := []string{command[len(command)-1]}
	for line := range strings.Lines(string(config)) {
		if entry, ok := strings.CutPrefix(strings.TrimSuffix(line, "\n"), "packagefile "); ok {
			if _, archive, _ := strings.Cut(entry, "="); archive != archives[0] {
				archives = append(archives, archive)
			}
		}
	}
	return sidefile.EmbedGoArchives(wordAfter(command, "-o"), archives)
}
