//nolint:staticcheck // logs, sampling and roots are deprecated, but servers still use them
package mcp

import (
	"context"
	"maps"
	"slices"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
)

const noticeTime = 25 * time.Millisecond

// Peer is an MCP client for which a call is passed on. What the server says during
// that call goes to the peer. Its methods are called concurrently.
type Peer interface {
	// Takes reports whether the peer can answer a request. A question that it
	// cannot is put to the user.
	Takes(sdk.InputRequest) bool
	// Meta returns what a server without a handshake is told of the peer, with each call.
	Meta() sdk.Meta
	Ask(context.Context, sdk.InputRequestMap) (sdk.InputResponseMap, error)
	Log(*sdk.LoggingMessageParams)
}

type peersKey struct{}

// WithPeers returns a context in which a call's peer is found by its id. Find
// returns nil for a call that has none.
func WithPeers(ctx context.Context, find func(callID string) Peer) context.Context {
	return context.WithValue(ctx, peersKey{}, find)
}

func peerOf(ctx context.Context) Peer {
	if find, ok := ctx.Value(peersKey{}).(func(string) Peer); ok {
		return find(executor.CallFrom(ctx).ID)
	}
	return nil
}

func (l *link) metaFor(peer Peer) sdk.Meta {
	if peer == nil || l.session.InitializeResult().ProtocolVersion <= lastHandshakeVersion {
		return nil
	}
	return peer.Meta()
}

// peerTakes reports whether a request has a peer that can answer all of these.
func (r *request) peerTakes(inputs sdk.InputRequestMap) bool {
	return r.peer != nil && len(inputs) > 0 &&
		!slices.ContainsFunc(slices.Collect(maps.Values(inputs)), func(input sdk.InputRequest) bool { return !r.peer.Takes(input) })
}

// soleRequest returns the one running request. An older server does not say which
// call a message is for, and calls may be different people's.
func (l *link) soleRequest() *request {
	l.mu.Lock()
	defer l.mu.Unlock()
	if running := slices.Collect(maps.Values(l.requests)); len(running) == 1 {
		return running[0]
	}
	return nil
}

// relay passes a server's own request or notice to a peer, and reports whether it did.
func (l *link) relay(ctx context.Context, params sdk.Params) (result sdk.Result, relayed bool, err error) {
	r := l.soleRequest()
	if r == nil || r.peer == nil {
		return nil, false, nil
	}
	if message, ok := params.(*sdk.LoggingMessageParams); ok && message != nil {
		r.chatty.Store(true)
		r.peer.Log(message)
		return nil, true, nil
	}
	input, ok := params.(sdk.InputRequest)
	if !ok || !r.peer.Takes(input) {
		return nil, false, nil
	}
	asking, cancel := context.WithCancel(r.ctx)
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	responses, err := r.peer.Ask(asking, sdk.InputRequestMap{"input": input})
	result, _ = responses["input"].(sdk.Result)
	return result, true, err
}

// awaitLastNotices lets those that came before a reply reach the peer before it. The
// SDK hands them over on another goroutine, and cannot say when it is done.
func (r *request) awaitLastNotices() {
	if r.chatty.Load() {
		time.Sleep(noticeTime)
	}
}

// wantLogs asks an older server for its log, once a peer is there to get it.
func (l *link) wantLogs(ctx context.Context) {
	l.logging.Do(func() {
		if begun := l.session.InitializeResult(); begun.ProtocolVersion <= lastHandshakeVersion && begun.Capabilities != nil && begun.Capabilities.Logging != nil {
			_ = l.session.SetLoggingLevel(ctx, &sdk.SetLoggingLevelParams{Level: "debug"}) // the call is worth more than its log
		}
	})
}

// Watch subscribes to one of a server's resources, and has updated called for each
// change until Unwatch. It is also called after a reconnection, since a change may
// have been missed. It replaces an earlier watch.
func (c *Client) Watch(ctx context.Context, server, uri string, updated func()) error {
	s, err := c.named(server)
	if err != nil {
		return err
	}
	l, _, err := s.current(ctx)
	if err != nil {
		return err
	}
	_, renewed := s.watches.Swap(uri, updated)
	if err := l.session.Subscribe(ctx, &sdk.SubscribeParams{URI: uri}); err != nil {
		if !renewed {
			s.watches.Delete(uri)
		}
		return l.failure(ctx, err)
	}
	return nil
}

// Unwatch ends a subscription, if there is one.
func (c *Client) Unwatch(ctx context.Context, server, uri string) error {
	s, err := c.named(server)
	if err != nil {
		return err
	}
	if _, watched := s.watches.LoadAndDelete(uri); !watched {
		return nil
	}
	l, _, err := s.current(ctx)
	if err != nil {
		return err
	}
	if err := l.session.Unsubscribe(ctx, &sdk.UnsubscribeParams{URI: uri}); err != nil {
		return l.failure(ctx, err)
	}
	return nil
}

func (c *Client) named(name string) (*server, error) {
	i := slices.IndexFunc(c.servers, func(s *server) bool { return s.Name == name && !s.Disabled })
	if i < 0 {
		return nil, arenaerr.NotFound.Errorf("no MCP server is named %q", name)
	}
	return c.servers[i], nil
}

// watchAgain carries the subscriptions of the last connection over to this one.
func (l *link) watchAgain() {
	ctx, cancel := context.WithTimeout(l.lost, l.server.client.options.StartTimeout)
	defer cancel()
	for uri, updated := range l.server.watches.Range {
		if err := l.session.Subscribe(ctx, &sdk.SubscribeParams{URI: uri.(string)}); err == nil {
			updated.(func())()
		} else if l.lost.Err() == nil {
			l.server.log(Diagnostic{Message: "a subscription could not be renewed: " + l.server.explain(err)})
		}
	}
}

func (l *link) resourceUpdated(_ context.Context, notice *sdk.ResourceUpdatedNotificationRequest) {
	if notice.Params == nil {
		return
	}
	if updated, watched := l.server.watches.Load(notice.Params.URI); watched {
		updated.(func())()
	}
}
