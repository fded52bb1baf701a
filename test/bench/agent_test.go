package bench

import (
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/whyopt/whyopt/internal/testenv"
)

// agentCall holds the arguments of any of the server's tools that run programs.
type agentCall struct {
	Compile []string `json:"compile,omitempty"`
	Old     string   `json:"old,omitempty"`
	New     string   `json:"new,omitempty"`
	Seconds int      `json:"seconds"`
}

type agentReply struct {
	Binary, Patch string
	PatchFile     string `json:"patch_file"`
	BestBinary    string `json:"best_binary"`
	Flags         []string
	Speedup       float64
	OutputSame    bool `json:"output_same"`
}

// BenchmarkAgentLoop speeds up json.cpp by the server's tools and edits of files alone.
func BenchmarkAgentLoop(b *testing.B) {
	dir := b.TempDir()
	source, err := os.ReadFile(testenv.Path(b, "testdata", "workloads", "json.cpp"))
	if err != nil {
		b.Fatal(err)
	}
	testenv.WriteFile(b, dir, "json.cpp", string(source))
	cmd := exec.Command(testenv.Whyopt(b), "mcp", "--allow-run")
	cmd.Dir = dir
	session, err := sdk.NewClient(&sdk.Implementation{Name: "bench"}, nil).Connect(b.Context(), &sdk.CommandTransport{Command: cmd}, nil)
	if err != nil {
		b.Fatal(err)
	}
	defer session.Close()
	call := func(tool string, arguments agentCall) (reply agentReply) {
		result, err := session.CallTool(b.Context(), &sdk.CallToolParams{Name: tool, Arguments: arguments})
		if err != nil {
			b.Fatal(err)
		}
		if text := result.Content[0].(*sdk.TextContent).Text; result.IsError || json.Unmarshal([]byte(text), &reply) != nil {
			b.Fatalf("%s: %s", tool, text)
		}
		return reply
	}
	compile := []string{testenv.Tool(b, "clang++-22"), "-O2", "json.cpp"}
	tried := call("try", agentCall{Compile: compile, Seconds: 180})
	if tried.Patch != "" {
		tried.PatchFile = testenv.WriteFile(b, dir, "best.patch", tried.Patch)
	}
	if tried.PatchFile != "" {
		testenv.Run(b, dir, testenv.Tool(b, "git"), "apply", tried.PatchFile)
	}
	// PGO's flag names a profile that the agent has not made, so that build is taken as it is.
	edited := tried.BestBinary
	if !slices.Contains(tried.Flags, "-fprofile-use=default.profdata") {
		edited = call("run", agentCall{Compile: append(compile, tried.Flags...), Seconds: 180}).Binary
	}
	compared := call("compare", agentCall{Old: tried.Binary, New: edited, Seconds: 60})
	if !compared.OutputSame {
		b.Fatal("the output changes")
	}
	atLeast("an agent on json.cpp: speed-up", compared.Speedup, 1.2)
}
