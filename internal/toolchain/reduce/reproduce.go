package reduce

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/whyopt/whyopt/internal/toolchain/passlog"
	"github.com/whyopt/whyopt/internal/toolchain/process"
	"github.com/whyopt/whyopt/remark"
)

func (r *reducer) input() string  { return r.unit.Temp("input.ll") }
func (r *reducer) script() string { return r.unit.Temp("interesting.sh") }

// A route is a way to get the remark without clang: a tool, its input, and flags to try in turn.
type route struct {
	tool    string
	input   func() (string, error)
	choices [][]string
}

// reproduce finds the shortest route, and leaves its input and its test in the scratch folder.
func (r *reducer) reproduce(ctx context.Context) (command []string, input string, err error) {
	pipeline, err := passlog.Output(ctx, r.unit.Command(append(passlog.LLVM("-print-pipeline-passes"), "-o", r.unit.Temp("none.o"))...)...)
	if err != nil {
		return nil, "", err
	}
	level := r.unit.OptLevel()
	for _, route := range []route{
		{"opt", func() (string, error) { return irBefore(ctx, r.unit, r.by) }, r.optFlags(r.singlePasses(pipeline)...)},
		{"llc", func() (string, error) { return r.unit.IR(ctx) }, llcFlags(level)},
		{"opt", func() (string, error) { return r.unit.Unoptimized(ctx) }, r.optFlags("default<O"+level+">", strings.TrimSpace(pipeline))},
	} {
		tool, err := r.unit.Tool(route.tool)
		if err != nil {
			return nil, "", err
		}
		if input, err = route.input(); err != nil {
			return nil, "", err
		}
		if err := os.WriteFile(r.input(), []byte(input), 0o666); err != nil {
			return nil, "", err
		}
		for _, flags := range route.choices {
			command = slices.Concat([]string{tool}, flags, r.values("-mllvm="), []string{r.showFlag()})
			if err := r.writeScript(command); err != nil || r.isInteresting(ctx, r.input()) {
				return command, input, err
			}
		}
	}
	return nil, "", fmt.Errorf("neither opt nor llc makes %s on this IR, so it depends on a flag that clang does not put there", r.line.Kind)
}

// singlePasses returns the pipelines of one pass that may make the remark, plainest first.
func (r *reducer) singlePasses(pipeline string) []string {
	var bare, withOptions []string
	for _, pass := range regexp.MustCompile(`([\w-]+)(<[^>]*>)?`).FindAllStringSubmatch(pipeline, -1) {
		if name := pass[1]; (name == r.by.Pass || r.record.Pass != "" && passlog.MadeBy(r.record, name)) && !slices.Contains(withOptions, pass[0]) {
			bare, withOptions = append(bare, name), append(withOptions, pass[0])
		}
	}
	return append(slices.Compact(bare), withOptions...)
}

func (r *reducer) optFlags(pipelines ...string) (choices [][]string) {
	var plugins []string
	for _, plugin := range r.values("-fpass-plugin=") {
		plugins = append(plugins, "--load-pass-plugin="+plugin)
	}
	for _, pipeline := range pipelines {
		choices = append(choices, slices.Concat(plugins, []string{"-passes=" + pipeline, "-disable-output"}))
	}
	return choices
}

func llcFlags(level string) [][]string {
	plain := []string{"-O" + strings.NewReplacer("s", "2", "z", "2").Replace(level), "-filetype=null"}
	return [][]string{plain, append(slices.Clone(plain), "-relocation-model=pic")}
}

// values returns what follows a prefix in the user's flags.
func (r *reducer) values(prefix string) (values []string) {
	for _, flag := range r.unit.Flags {
		if value, ok := strings.CutPrefix(flag, prefix); ok {
			values = append(values, value)
		}
	}
	return values
}

const printRecords = "-pass-remarks-output=-"

// showFlag returns the flag with which opt or llc prints the remark.
func (r *reducer) showFlag() string {
	option, ok := map[remark.Outcome]string{remark.Passed: "-pass-remarks=", remark.Missed: "-pass-remarks-missed=", remark.Analysis: "-pass-remarks-analysis="}[r.record.Outcome]
	if !ok || !r.printed || r.record.Pass == "" {
		return printRecords
	}
	return option + r.record.Pass
}

// writeScript writes llvm-reduce's test: the command gives the very kind, in the same function.
func (r *reducer) writeScript(command []string) error {
	if !slices.Contains(command, printRecords) {
		command = append(slices.Clone(command), printRecords)
	}
	list := slices.Concat(r.List, []string{"-", "--json", "--function", r.record.Function})
	kind := fmt.Sprintf(`"kind":%q`, r.line.Kind)
	script := fmt.Sprintf("%s \"$1\" 2>/dev/null | %s | grep -qF %s\n", process.ShellLine(command...), process.ShellLine(list...), process.ShellLine(kind))
	return os.WriteFile(r.script(), []byte(script), 0o666)
}

func (r *reducer) isInteresting(ctx context.Context, module string) bool {
	_, err := passlog.Output(ctx, "/bin/sh", r.script(), module)
	return err == nil
}
