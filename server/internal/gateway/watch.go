package gateway

import (
	"context"
	"maps"
	"slices"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/mcp"
)

const maxWatches = 1000

// watches are the upstream resources that clients have subscribed to, by address.
type watches struct {
	mu  sync.Mutex // held while a server is told, so that it hears of changes in order
	all map[string]*watch
}

type watch struct {
	client      *mcp.Client
	server, uri string
	subscribers map[*sdk.ServerSession]bool
}

func (f *Face) subscribe(ctx context.Context, request *sdk.SubscribeRequest) error {
	if err := f.refresh(ctx); err != nil {
		return err
	}
	address := request.Params.URI
	server, uri := f.addresses().resolve(address)
	clients := f.Upstream()
	at := slices.IndexFunc(clients, func(c *mcp.Client) bool {
		return slices.ContainsFunc(c.Status(), func(s mcp.Status) bool { return s.Name == server })
	})
	if at < 0 {
		return sdk.ResourceNotFoundError(address)
	}
	f.watches.mu.Lock()
	defer f.watches.mu.Unlock()
	w := f.watches.all[address]
	if w == nil && len(f.watches.all) >= maxWatches {
		return arenaerr.Limit.Errorf("%d resources are watched already: unsubscribe from some", maxWatches)
	}
	err := clients[at].Watch(ctx, server, uri, func() {
		_ = f.started().server.ResourceUpdated(f.open, &sdk.ResourceUpdatedNotificationParams{URI: address}) // it never fails
	})
	if err != nil {
		return err
	}
	if w == nil {
		w = &watch{server: server, uri: uri, subscribers: map[*sdk.ServerSession]bool{}}
	}
	if f.watches.all == nil {
		f.watches.all = map[string]*watch{}
	}
	w.client, w.subscribers[request.Session], f.watches.all[address] = clients[at], true, w
	return nil
}

// unsubscribe leaves it to dropWatches to tell the server.
func (f *Face) unsubscribe(_ context.Context, request *sdk.UnsubscribeRequest) error {
	f.watches.mu.Lock()
	defer f.watches.mu.Unlock()
	if w := f.watches.all[request.Params.URI]; w != nil {
		delete(w.subscribers, request.Session)
	}
	return nil
}

// dropWatches ends those whose subscribers have all gone.
func (f *Face) dropWatches(ctx context.Context) {
	f.watches.mu.Lock()
	defer f.watches.mu.Unlock()
	connected := slices.Collect(f.started().server.Sessions())
	for address, w := range f.watches.all {
		maps.DeleteFunc(w.subscribers, func(s *sdk.ServerSession, _ bool) bool { return !slices.Contains(connected, s) })
		if len(w.subscribers) == 0 {
			delete(f.watches.all, address)
			f.unwatch(ctx, w)
		}
	}
}

func (f *Face) unwatch(ctx context.Context, w *watch) {
	ctx, cancel := context.WithTimeout(ctx, 10*refreshInterval)
	defer cancel()
	_ = w.client.Unwatch(ctx, w.server, w.uri) // at worst it sends notices that go nowhere
}
