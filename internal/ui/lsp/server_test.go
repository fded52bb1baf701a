package lsp

import (
	"context"
	"fmt"
	"io"
	"strings"
	"testing"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/uri"
)

func TestMalformedAndUntimelyMessagesAreRefused(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("XDG_CACHE_HOME", dir)
	in, toServer := io.Pipe()
	fromServer, out := io.Pipe()
	served := make(chan error, 1)
	go func() {
		served <- Serve(t.Context(), in, out, Options{})
		out.Close()
	}()
	replies := jsonrpc2.NewStream(pipes{fromServer, nil}).(interface {
		ReadFrame(context.Context) ([]byte, int64, error)
	})
	initialize := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"rootUri":%q,"capabilities":{}}}`, uri.File(dir))
	const shutdown = `{"jsonrpc":"2.0","id":2,"method":"shutdown"}`
	for _, step := range [][2]string{
		{`{"jsonrpc":"2.0","method":"initialized","params":{}}`, ""},
		{shutdown, "-32002"},
		{`{"a`, "-32700"},
		{`{}`, "-32600"},
		{initialize, "hoverProvider"},
		{initialize, "-32600"},
		{shutdown, `"result":null`},
		{`{"jsonrpc":"2.0","method":"exit"}`, ""},
	} {
		fmt.Fprintf(toServer, "Content-Length: %d\r\n\r\n%s", len(step[0]), step[0])
		if step[1] == "" {
			continue
		}
		if reply, _, err := replies.ReadFrame(t.Context()); err != nil || !strings.Contains(string(reply), step[1]) {
			t.Fatalf("%s gives %s, %v", step[0], reply, err)
		}
	}
	if err := <-served; err != nil {
		t.Error(err)
	}
}
