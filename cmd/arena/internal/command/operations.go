package command

import (
	"context"
	"net"
	"net/http"
	"time"

	"golang.org/x/net/netutil"

	"github.com/arena/arena/cmd/arena/internal/app"
	"github.com/arena/arena/cmd/arena/internal/terminal"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/server"
)

const (
	scrapeTimeout = 30 * time.Second
	maxScrapers   = 64
)

// serveMetrics answers on a port of its own beside the server's address, so that
// a scraper needs no credential that opens anything else.
func serveMetrics(a *app.App, guard *server.Server, beside *net.TCPAddr, port int) (stop func(), err error) {
	if a.Metrics == nil {
		return func() {}, nil
	}
	listener, err := bind(&net.TCPAddr{IP: beside.IP, Zone: beside.Zone, Port: port}, "ARENA_METRICS_PORT")
	if err != nil {
		return nil, err
	}
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", a.Metrics)
	web := &http.Server{Handler: guard.Guarded(routes), ReadTimeout: scrapeTimeout, WriteTimeout: scrapeTimeout}
	stopped := make(chan error)
	go func() { stopped <- web.Serve(netutil.LimitListener(listener, maxScrapers)) }()
	terminal.Notify("metrics are at http://%s/metrics", listener.Addr())
	return func() {
		_ = web.Close() // a scrape that is cut is made again
		<-stopped
	}, nil
}

// drained returns a context that ends after ctx: when the host's turns have, or the
// limit has passed.
func drained(ctx context.Context, host *agent.Host, limit time.Duration) context.Context {
	serving, stop := context.WithCancel(context.WithoutCancel(ctx))
	context.AfterFunc(ctx, func() {
		defer stop()
		bounded, cancel := context.WithTimeout(serving, limit)
		defer cancel()
		host.Drain(bounded)
	})
	return serving
}
