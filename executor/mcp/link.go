package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/arena/arena/executor"
)

const (
	appsExtension = "io.modelcontextprotocol/ui"
	appMediaType  = "text/html;profile=mcp-app"
	// lastHandshakeVersion is the newest revision that starts with initialize.
	lastHandshakeVersion = "2025-11-25"
)

// link is one connection to a server.
type link struct {
	server  *server
	session *sdk.ClientSession
	process *process // nil over HTTP
	// lost ends when the link should get no more calls. Running ones may still finish.
	lost    context.Context
	lose    context.CancelCauseFunc
	release func() // frees the transport

	logging sync.Once

	mu       sync.Mutex
	requests map[string]*request // by progress token
	ended    sync.Cond           // of a request
}

func (s *server) dial(ctx context.Context) (*link, error) {
	l, err := s.dialVersion(ctx, "")
	if _, exited := errors.AsType[exitError](err); exited && ctx.Err() == nil {
		// Some older servers exit when the first message is not initialize.
		return s.dialVersion(ctx, lastHandshakeVersion)
	}
	return l, err
}

func (s *server) dialVersion(ctx context.Context, version string) (*link, error) {
	l := &link{server: s, requests: map[string]*request{}}
	l.ended.L = &l.mu
	l.lost, l.lose = context.WithCancelCause(ctx)
	transport, err := l.transport()
	if err != nil {
		l.lose(err)
		return nil, err
	}
	timeout := s.client.options.StartTimeout
	late := fmt.Errorf("it did not answer within %s", timeout)
	timer := time.AfterFunc(timeout, func() { l.lose(late) })
	start := &abortable{Transport: transport}
	l.session, err = l.newClient().Connect(l.lost, start, &sdk.ClientSessionOptions{ProtocolVersion: version})
	inTime := timer.Stop()
	if err != nil {
		if err = l.blame(err); !inTime {
			err = late
		}
		l.lose(err)
		l.release()
		return nil, err
	}
	start.keep()
	s.client.group.Go(func() { l.lose(cmp.Or(l.session.Wait(), errors.New("it closed the connection"))) })
	return l, nil
}

// abortable closes its connection when the context of Connect ends, until keep is
// called. Parts of the SDK's start-up do not heed that context.
type abortable struct {
	sdk.Transport
	keep func() bool
}

func (t *abortable) Connect(ctx context.Context) (sdk.Connection, error) {
	connection, err := t.Transport.Connect(ctx)
	if err == nil {
		t.keep = context.AfterFunc(ctx, func() { connection.Close() })
	}
	return connection, err
}

func (l *link) transport() (transport sdk.Transport, err error) {
	if l.server.URL != "" {
		return l.httpTransport(), nil
	}
	if l.process, err = startProcess(l.server.Server, &l.server.stderr); err != nil {
		return nil, err
	}
	l.release = l.process.stop
	return l.process.transport(), nil
}

// retire closes the link. A process is gone before the next one starts; calls over
// HTTP, which have streams of their own, finish meanwhile.
func (l *link) retire() {
	l.lose(errors.New("the connection was closed"))
	if l.process != nil {
		l.process.stop()
	}
	l.server.client.group.Go(func() {
		l.mu.Lock()
		for l.process == nil && len(l.requests) > 0 {
			l.ended.Wait()
		}
		l.mu.Unlock()
		_ = l.session.Close() // it repeats why the link was lost
		l.release()
	})
}

// blame returns the most telling account of err: a process's exit, or else why the
// link was lost.
func (l *link) blame(err error) error {
	if l.process != nil && answerIn(err) == nil {
		if exit := l.process.exit(); exit != nil && errors.Is(err, io.EOF) {
			return exit
		} else if exit != nil { // it may have ended because it was hung up on
			return fmt.Errorf("%w; %w", err, exit)
		}
	}
	return cmp.Or(context.Cause(l.lost), err)
}

func (l *link) newClient() *sdk.Client {
	options := l.server.client.options
	capabilities := &sdk.ClientCapabilities{Elicitation: &sdk.ElicitationCapabilities{
		Form: &sdk.FormElicitationCapabilities{}, URL: &sdk.URLElicitationCapabilities{},
	}}
	if options.Widgets != nil {
		capabilities.AddExtension(appsExtension, map[string]any{"mimeTypes": []string{appMediaType}})
	}
	client := sdk.NewClient(&sdk.Implementation{Name: "arena", Version: cmp.Or(options.Version, "devel")}, &sdk.ClientOptions{
		Capabilities: capabilities,
		// The SDK would ask several questions at once, and validate against a server's
		// schema without limits. So rounds and elicitation are handled here.
		MultiRoundTrip:         &sdk.MultiRoundTripOptions{Disabled: true},
		ToolListChangedHandler: func(context.Context, *sdk.ToolListChangedRequest) { l.server.relist() },
		ResourceListChangedHandler: func(context.Context, *sdk.ResourceListChangedRequest) {
			if l.server.hasViews() {
				l.server.relist()
			}
		},
		ProgressNotificationHandler: l.progress,
		ResourceUpdatedHandler:      l.resourceUpdated,
	})
	client.AddReceivingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
			if result, relayed, err := l.relay(ctx, req.GetParams()); relayed {
				return result, err
			}
			if params, ok := req.GetParams().(*sdk.ElicitParams); ok && params != nil {
				return l.elicit(ctx, params)
			}
			return next(ctx, method, req)
		}
	})
	client.AddSendingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
			if method == "server/discover" { // an older server may ignore it; leave time for initialize
				var cancel context.CancelFunc
				ctx, cancel = context.WithTimeout(ctx, options.StartTimeout/3)
				defer cancel()
			}
			result, err := next(ctx, method, req)
			if page, ok := result.(*sdk.ListToolsResult); ok && err == nil {
				if unfiltered, ok := ctx.Value(unfilteredKey{}).(*[]*sdk.Tool); ok {
					*unfiltered = page.Tools
				}
			}
			return result, err
		}
	})
	return client
}

// unfilteredKey leads to where a page of tools is put before the SDK drops those
// that it finds invalid.
type unfilteredKey struct{}

func (l *link) progress(_ context.Context, notification *sdk.ProgressNotificationClientRequest) {
	params := notification.Params
	if params == nil {
		return
	}
	token, _ := params.ProgressToken.(string)
	l.mu.Lock()
	r := l.requests[token]
	l.mu.Unlock()
	if r != nil {
		r.chatty.Store(r.peer != nil)
		r.call.Progress(executor.Progress{Done: params.Progress, Total: params.Total, Message: note(params.Message)})
	}
}
