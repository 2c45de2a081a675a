package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"slices"
	"sync"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/trust"
	"github.com/arena/arena/widget"
)

// Options configure Connect. Tools and Pins are required.
type Options struct {
	Servers []Server
	// Tools gets each server's tools as they come, and loses them as they go.
	Tools *executor.Mux
	// Widgets gets a type for each tool that has a view. With nil, MCP Apps are not
	// advertised and tools give only their text.
	Widgets *widget.Catalog
	Pins    *trust.Pins
	Logger  *slog.Logger // gets each diagnostic when it arises; nil is slog's default
	Version string       // of this program, told to servers
	// StartTimeout is how long a server may take to connect, and to list what it
	// offers. Zero is a minute.
	StartTimeout time.Duration
}

// Client keeps a set of servers connected. It is safe for concurrent use.
type Client struct {
	options Options
	ctx     context.Context
	cancel  context.CancelFunc
	group   sync.WaitGroup
	servers []*server
}

// Connect starts connecting to the servers, and returns at once. They stay
// connected until Close is called or ctx ends.
func Connect(ctx context.Context, options Options) (*Client, error) {
	if options.Tools == nil || options.Pins == nil {
		return nil, arenaerr.Configuration.Errorf("mcp.Connect needs the options Tools and Pins")
	}
	for i, config := range options.Servers {
		if slices.ContainsFunc(options.Servers[:i], func(s Server) bool { return s.Name == config.Name }) {
			return nil, arenaerr.Configuration.Errorf("two MCP servers are named %q: rename one", config.Name)
		}
	}
	options.Logger = cmp.Or(options.Logger, slog.Default())
	options.StartTimeout = cmp.Or(options.StartTimeout, defaultStartTimeout)
	c := &Client{options: options}
	c.ctx, c.cancel = context.WithCancel(ctx)
	for _, config := range options.Servers {
		c.servers = append(c.servers, newServer(c, config))
	}
	for _, s := range c.servers {
		if !s.Disabled {
			c.group.Go(s.run)
		}
	}
	return c, nil
}

// Ready waits until each server has offered its tools or has failed once, and
// returns an error only if ctx ends first. Status says which have failed.
func (c *Client) Ready(ctx context.Context) error {
	for _, s := range c.servers {
		if err := s.await(ctx, func() bool { return s.state != Connecting }); err != nil {
			return err
		}
	}
	return nil
}

// Close ends running calls, withdraws the tools and widget types, and returns once
// every server's process has gone. It may be called again.
func (c *Client) Close() error {
	c.cancel()
	c.group.Wait()
	return nil
}

// State says how a server is doing.
type State string

// The states of a server.
const (
	Connecting State = "connecting" // for the first time
	Connected  State = "connected"
	Failed     State = "failed" // and will be tried again
	Disabled   State = "disabled"
	Closed     State = "closed"
)

// Status is one server at one moment.
type Status struct {
	Name        string       `json:"name"`
	State       State        `json:"state"`
	Protocol    string       `json:"protocolVersion,omitempty"`
	Restarts    int          `json:"restarts"` // connections after the first
	Changes     int          `json:"-"`        // of its lists, that it has announced and Tools takes in
	Tools       []ToolStatus `json:"tools"`
	Diagnostics []Diagnostic `json:"diagnostics"`      // what is wrong now
	Stderr      string       `json:"stderr,omitempty"` // its last 16 KiB
}

// ToolStatus is one of a server's tools.
type ToolStatus struct {
	Name       string          `json:"name"`              // in Arena, and of its widget type if it has a view
	Definition json.RawMessage `json:"definition"`        // the MCP definition that is pinned
	Changed    bool            `json:"changed,omitempty"` // the server offers another, which awaits the user
}

// Status returns the servers, in the order of the options.
func (c *Client) Status() []Status {
	all := make([]Status, len(c.servers))
	for i, s := range c.servers {
		all[i] = s.status()
	}
	return all
}
