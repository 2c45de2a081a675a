package lsp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/sourcegraph/jsonrpc2"
	"github.com/tidwall/gjson"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/internal/shell"
	"github.com/arena/arena/executor/workspace"
)

const maxStderrBytes = 2000

type object = map[string]any

// server is a running language server.
type server struct {
	config    config
	workspace *workspace.Workspace
	life      context.Context
	stop      context.CancelFunc
	gone      chan struct{}
	stdin     *os.File
	conn      *jsonrpc2.Conn

	capabilities gjson.Result
	files        map[string]stamp // as it was last told
	version      int

	mu        sync.Mutex
	stderr    []byte
	awaited   string            // the file whose diagnostics go to published
	published chan gjson.Result // holds the newest
}

func start(ctx context.Context, work *sync.WaitGroup, place shell.Place, c config) (*server, error) {
	program, err := exec.LookPath(c.Command)
	if err != nil { // a project may have its own
		if program, err = exec.LookPath(filepath.Join(place.Dir, "node_modules", ".bin", filepath.Base(c.Command))); err != nil {
			return nil, arenaerr.Configuration.Errorf("the language server %s is not installed: have the user run `%s`, and until then use the compiler",
				c.Command, cmp.Or(c.install, "its installer"))
		}
	}
	theirs, stdin, err := os.Pipe()
	if err != nil {
		return nil, arenaerr.From(err, arenaerr.Execution)
	}
	defer theirs.Close()
	replies, stdout := io.Pipe()
	s := &server{config: c, workspace: place.Workspace, stdin: stdin, gone: make(chan struct{}), published: make(chan gjson.Result, 1)}
	s.life, s.stop = context.WithCancel(ctx)
	process, err := shell.Start(s.life, shell.Program{Place: place, Args: append([]string{program}, c.Args...), Stdin: theirs, Stdout: stdout, Stderr: s})
	if err != nil {
		s.stop()
		return nil, errors.Join(err, stdin.Close())
	}
	stream := jsonrpc2.NewBufferedStream(struct {
		io.ReadCloser
		io.Writer
	}{replies, stdin}, jsonrpc2.VSCodeObjectCodec{})
	s.conn = jsonrpc2.NewConn(s.life, stream, jsonrpc2.HandlerWithError(s.handle), jsonrpc2.SetLogger(log.New(io.Discard, "", 0)))
	work.Go(func() {
		<-s.conn.DisconnectNotify()
		s.stop()
	})
	work.Go(func() {
		if _, err := process.Wait(); err != nil {
			_, _ = s.Write([]byte(err.Error()))
		}
		s.stop()
		process.Linger(s.life)
		_, _, _ = stdin.Close(), stdout.Close(), s.conn.Close()
		close(s.gone)
	})
	return s, nil
}

// Write keeps the end of what the server prints to stderr.
func (s *server) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stderr = append(s.stderr, p...)
	s.stderr = s.stderr[max(0, len(s.stderr)-maxStderrBytes):]
	return len(p), nil
}

// handle agrees to whatever a server asks, and does none of it.
func (s *server) handle(_ context.Context, _ *jsonrpc2.Conn, request *jsonrpc2.Request) (any, error) {
	if request.Params == nil {
		return nil, nil
	}
	params := gjson.ParseBytes(*request.Params)
	switch request.Method {
	case "workspace/configuration":
		return make([]any, len(params.Get("items").Array())), nil
	case "workspace/applyEdit":
		return object{"applied": false}, nil
	case "textDocument/publishDiagnostics":
		s.mu.Lock()
		defer s.mu.Unlock()
		if version := params.Get("version"); s.nameOf(params.Get("uri").Str) == s.awaited && (version.Int() == 0 || int(version.Int()) == s.version) {
			s.forgetPublishedLocked()
			s.published <- params.Get("diagnostics")
		}
	}
	return nil, nil
}

func (s *server) forgetPublishedLocked() {
	select {
	case <-s.published:
	default:
	}
}

func (s *server) initialize(ctx context.Context) error {
	root := uriOf(s.workspace.Dir())
	reply, err := s.call(ctx, "initialize", object{
		"processId": nil, "clientInfo": object{"name": "arena"}, "initializationOptions": s.config.Options,
		"rootUri": root, "workspaceFolders": []object{{"uri": root, "name": filepath.Base(s.workspace.Dir())}},
		"capabilities": object{
			"workspace": object{"workspaceFolders": true},
			"textDocument": object{
				"hover":      object{"contentFormat": []string{"markdown", "plaintext"}},
				"diagnostic": object{}, "publishDiagnostics": object{"versionSupport": true},
			},
		},
	})
	s.capabilities = reply.Get("capabilities")
	s.notify(ctx, "initialized", object{})
	return err
}

// notify leaves it to the next call to report a server that has gone.
func (s *server) notify(ctx context.Context, method string, params any) {
	_ = s.stdin.SetWriteDeadline(time.Now().Add(answerTime))
	_ = s.conn.Notify(context.WithoutCancel(ctx), method, params)
}

func (s *server) call(ctx context.Context, method string, params any) (gjson.Result, error) {
	var reply json.RawMessage
	_ = s.stdin.SetWriteDeadline(time.Now().Add(answerTime))
	err := s.conn.Call(ctx, method, params, &reply)
	refusal, refused := errors.AsType[*jsonrpc2.Error](err)
	switch {
	case err == nil:
		return gjson.ParseBytes(reply), nil
	case ctx.Err() != nil:
		if errors.Is(ctx.Err(), context.DeadlineExceeded) { // it hangs
			s.stop()
		}
		return gjson.Result{}, arenaerr.From(ctx.Err(), arenaerr.Cancelled)
	case refused:
		return gjson.Result{}, arenaerr.Execution.Errorf("%s could not answer: %.1000s", s.config.Command, shell.Readable(s.workspace, refusal.Message))
	}
	s.stop()
	return gjson.Result{}, s.ended()
}

func (s *server) ended() error {
	<-s.gone
	s.mu.Lock()
	defer s.mu.Unlock()
	return arenaerr.Execution.Errorf("%s has ended, and starts again with the next call: %s", s.config.Command,
		cmp.Or(strings.TrimSpace(shell.Readable(s.workspace, string(s.stderr))), "it gave no reason"))
}
