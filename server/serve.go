package server

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/server/internal/auth"
)

const (
	maxHeaderBytes = 64 << 10
	headerTimeout  = 15 * time.Second
	requestTimeout = 10 * time.Minute // with its body: the largest upload at 35 KB/s
	idleTimeout    = 2 * time.Minute

	turnsPatience   = 10 * time.Second // for running turns to end at shutdown
	repliesPatience = 2 * time.Second  // for clients to take those ends
)

// Serve answers the listener's connections, and those of the options' listeners, until
// ctx ends or a listener fails. Then it closes the Host, so that every stream gets the
// end of its turn, and after that the connections. It returns nil after an orderly stop.
//
// Without an APIToken or an Authenticator it refuses a listener beyond loopback,
// with the code Configuration, and leaves the Host open. It always closes the listeners.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	if s.viewListener != nil {
		defer s.viewListener.Close()
	}
	if s.gatewayListener != nil {
		defer s.gatewayListener.Close()
	}
	if address := listener.Addr().String(); s.router.Guard.APIToken == "" && s.router.Guard.Authenticator == nil && !auth.Loopback(address) {
		_ = listener.Close() // the refusal is what matters
		return arenaerr.Configuration.Errorf("other machines could reach %s and run commands: set ARENA_TOKEN, or listen on 127.0.0.1", address)
	}
	lasting := context.WithoutCancel(ctx)
	requests, endRequests := context.WithCancel(lasting)
	var running sync.WaitGroup
	var servers []*http.Server
	stopped := make(chan error, 3) // one for each listener
	start := func(on net.Listener, handler http.Handler) {
		web := s.httpServer(requests, handler, &running)
		servers = append(servers, web)
		running.Go(func() {
			stopped <- arenaerr.Internal.Errorf("accepting connections on %s: %w", on.Addr(), web.Serve(on))
		})
	}
	start(listener, s)
	if s.viewListener != nil {
		start(s.viewListener, s.views)
	}
	if s.gatewayListener != nil {
		start(s.gatewayListener, s.gatewayRouter)
	}

	var failure error
	select {
	case failure = <-stopped:
	case <-ctx.Done():
	}
	if err := within(lasting, turnsPatience, s.host.Close); err != nil && failure == nil {
		failure = arenaerr.Timeout.Errorf("some turns had not ended after %s: the next start closes them", turnsPatience)
	}
	var stopping sync.WaitGroup
	if s.gateway != nil {
		stopping.Go(s.gateway.Disconnect)
	}
	for _, web := range servers {
		stopping.Go(func() {
			if within(lasting, repliesPatience, web.Shutdown) != nil {
				_ = web.Close() // it can only fail on the listener, which is closed
			}
		})
	}
	stopping.Wait()
	endRequests()
	running.Wait()
	return failure
}

// httpServer returns a server whose requests end with a context, and whose connections count as running.
func (s *Server) httpServer(requests context.Context, handler http.Handler, running *sync.WaitGroup) *http.Server {
	open := newConnections(s.maxConnections, s.router.Logger)
	return &http.Server{
		Handler:           open.refusingSurplus(handler),
		MaxHeaderBytes:    maxHeaderBytes,
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       requestTimeout,
		IdleTimeout:       idleTimeout,
		ErrorLog:          slog.NewLogLogger(s.router.Logger.Handler(), slog.LevelError),
		BaseContext:       func(net.Listener) context.Context { return requests },
		ConnContext:       open.opened,
		ConnState: func(conn net.Conn, state http.ConnState) {
			switch state {
			case http.StateNew:
				running.Add(1)
			case http.StateClosed, http.StateHijacked:
				open.closed(conn)
				running.Done()
			}
		},
	}
}

func within(ctx context.Context, limit time.Duration, stop func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return stop(ctx)
}
