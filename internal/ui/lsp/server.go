// Package lsp shows the findings of a workspace's newest profile in an editor, over the Language
// Server Protocol.
package lsp

import (
	"context"
	"errors"
	"io"
	"os"
	"sync"

	"github.com/go-json-experiment/json"
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/whyopt/whyopt/internal/analysis/report"
	"github.com/whyopt/whyopt/internal/program/source"
)

// Options say what a server shows, and what it may do.
type Options struct {
	// Inputs may leave out the profile, which is then sought, and the binary, which the profile names.
	Inputs report.Inputs
	// SourceRoots are the folders, beside the workspace and the installed libraries, that may be read.
	SourceRoots []string
	// AllowRun lets the editor start whyopt try, with the words of Try or else of its own settings.
	AllowRun bool
	Try      []string
	Version  string
}

type server struct {
	protocol.UnimplementedServer
	Options
	client protocol.Client
	// session ends when the editor has gone, and jobs are what runs until then.
	session  context.Context
	stop     context.CancelFunc
	jobs     sync.WaitGroup
	watching sync.Once
	// These are set when the editor introduces itself.
	introduced   bool
	workspace    workspace
	capabilities protocol.ClientCapabilities

	mu sync.Mutex
	// shown is nil while there is no profile.
	shown     *snapshot
	documents map[string]*document // by real path
	// published holds what was last sent for each file, as JSON.
	published map[uri.URI]string
	tried     *trials
	// cancelTry is set while a trial runs.
	cancelTry context.CancelFunc
}

// Serve answers an editor until it leaves.
func Serve(ctx context.Context, in io.Reader, out io.Writer, options Options) error {
	s := &server{Options: options, documents: map[string]*document{}, published: map[uri.URI]string{}}
	s.session, s.stop = context.WithCancel(ctx)
	defer s.jobs.Wait()
	defer s.stop()
	conn := jsonrpc2.NewConn(lenient{jsonrpc2.NewStream(pipes{in, out})}, jsonrpc2.WithCodec(codec{}))
	s.client = protocol.ClientDispatcher(conn)
	// The library's own chain handles all messages at once, so an edit could overtake the one before,
	// and its cancelling uses a request's context after that has been recycled. Here only the handler
	// that may be slow lets others pass, and none is cancelled.
	handle := protocol.ServerHandler(s, jsonrpc2.MethodNotFoundHandler)
	conn.Go(s.session, func(ctx context.Context, request *jsonrpc2.Request) (any, error) {
		// All but this one request need the workspace, which the watcher reads without the lock.
		switch introduces := request.Method() == protocol.MethodInitialize; {
		case !request.IsCall() && request.Method() == protocol.MethodExit:
		case introduces && s.introduced:
			return refusal(request, jsonrpc2.InvalidRequest, "the server is initialized already")
		case !introduces && !s.introduced:
			return refusal(request, jsonrpc2.Code(protocol.ErrorCodesServerNotInitialized), "send initialize first")
		}
		if request.IsCall() {
			return handle(ctx, request)
		}
		handle(ctx, request) // the failure of a notification would end the connection
		return nil, nil
	})
	select {
	case <-s.session.Done():
	case <-conn.Done():
		if err := conn.Err(); !errors.Is(err, io.EOF) {
			return err
		}
	}
	return nil
}

// refusal answers a call with an error, and drops a notification.
func refusal(request *jsonrpc2.Request, code jsonrpc2.Code, reason string) (any, error) {
	if !request.IsCall() {
		return nil, nil
	}
	return nil, jsonrpc2.NewError(code, reason)
}

// A lenient stream answers a malformed message with an error, where the library would hang up.
type lenient struct{ jsonrpc2.Stream }

func (s lenient) Read(ctx context.Context) (jsonrpc2.Message, int64, error) {
	for {
		message, size, err := s.Stream.Read(ctx)
		if !errors.Is(err, jsonrpc2.ErrParse) && !errors.Is(err, jsonrpc2.ErrInvalidRequest) {
			return message, size, err
		}
		if _, err := s.Write(ctx, jsonrpc2.NewResponse(jsonrpc2.ID{}, nil, err)); err != nil {
			return nil, 0, err
		}
	}
}

type pipes struct {
	io.Reader
	io.Writer
}

func (pipes) Close() error { return nil }

// codec knows the protocol's unions.
type codec struct{}

func (codec) Marshal(v any) ([]byte, error)      { return protocol.Marshal(v) }
func (codec) Unmarshal(data []byte, v any) error { return protocol.Unmarshal(data, v) }

func (s *server) Initialize(_ context.Context, params *protocol.InitializeParams) (_ *protocol.InitializeResult, err error) {
	s.capabilities, s.workspace = params.Capabilities, nil
	folders, _ := params.WorkspaceFolders.Get()
	for _, folder := range folders {
		s.workspace = append(s.workspace, realPath(folder.URI.FsPath()))
	}
	//lint:ignore SA1019 Older editors send nothing else.
	if root := params.RootURI; len(folders) == 0 && root != nil {
		s.workspace = workspace{realPath(root.FsPath())}
	}
	if len(s.workspace) == 0 {
		here, err := os.Getwd()
		if err != nil {
			return nil, err
		}
		s.workspace = workspace{realPath(here)}
	}
	if s.Inputs.Roots, err = source.SafeRoots(s.workspace, s.Inputs.SourceMap, append(s.SourceRoots, s.workspace...)); err != nil {
		return nil, err
	}
	var settings struct {
		Try []string `json:"try"`
	}
	if len(s.Try) == 0 && json.Unmarshal(params.InitializationOptions, &settings) == nil {
		s.Try = settings.Try
	}
	offered := protocol.ServerCapabilities{
		TextDocumentSync:   &protocol.TextDocumentSyncOptions{OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindFull)},
		HoverProvider:      protocol.Boolean(true),
		CodeActionProvider: protocol.Boolean(true),
		CodeLensProvider:   &protocol.CodeLensOptions{},
		InlayHintProvider:  protocol.Boolean(true),
	}
	if s.AllowRun {
		offered.ExecuteCommandProvider.Commands = []string{tryCommand}
	}
	s.introduced = true
	return &protocol.InitializeResult{Capabilities: offered, ServerInfo: protocol.ServerInfo{Name: "whyopt", Version: protocol.NewOptional(s.Version)}}, nil
}

func (s *server) Initialized(context.Context, *protocol.InitializedParams) error {
	s.watching.Do(func() { s.jobs.Go(s.watch) })
	return nil
}

func (s *server) Shutdown(context.Context) error { return nil }

func (s *server) Exit(context.Context) error {
	s.stop()
	return nil
}

func (s *server) DidOpen(_ context.Context, params *protocol.DidOpenTextDocumentParams) error {
	s.setText(params.TextDocument.URI, params.TextDocument.Text)
	return nil
}

func (s *server) DidChange(_ context.Context, params *protocol.DidChangeTextDocumentParams) error {
	for _, change := range params.ContentChanges {
		if whole, ok := change.(*protocol.TextDocumentContentChangeWholeDocument); ok {
			s.setText(params.TextDocument.URI, whole.Text)
		}
	}
	return nil
}

func (s *server) setText(address uri.URI, text string) {
	if !address.IsFile() {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.documents[pathOf(address)] == nil {
		// An editor may drop what it was told of a file that was not open.
		if _, told := s.published[address]; told {
			s.published[address] = ""
		}
	}
	s.documents[pathOf(address)] = newDocument(address, text)
	s.publish()
}

func (s *server) DidClose(_ context.Context, params *protocol.DidCloseTextDocumentParams) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.documents, pathOf(params.TextDocument.URI))
	s.publish()
	return nil
}

// tell shows the user a message. It fails only when the editor has gone.
func (s *server) tell(level protocol.MessageType, message string) {
	s.client.ShowMessage(s.session, &protocol.ShowMessageParams{Type: level, Message: "whyopt: " + message})
}

// log writes to the editor's log of this server.
func (s *server) log(message string) {
	s.client.LogMessage(s.session, &protocol.LogMessageParams{Type: protocol.MessageTypeInfo, Message: message})
}

// refreshHeat has the editor ask again for its hints and lenses, if it can.
func (s *server) refreshHeat() {
	can := s.capabilities.Workspace
	if can == nil {
		return
	}
	if can.InlayHint != nil && isSet(can.InlayHint.RefreshSupport) {
		s.jobs.Go(func() { s.client.InlayHintRefresh(s.session) })
	}
	if can.CodeLens != nil && isSet(can.CodeLens.RefreshSupport) {
		s.jobs.Go(func() { s.client.CodeLensRefresh(s.session) })
	}
}

func isSet(flag *bool) bool { return flag != nil && *flag }
