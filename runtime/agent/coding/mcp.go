package coding

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/arena/arena/executor"
	"github.com/arena/arena/executor/mcp"
	"github.com/arena/arena/executor/trust"
)

const (
	serverFailed = "mcp_load_failed"
	// serverPatience is how long servers are waited for. A late one's tools join when it connects.
	serverPatience = 20 * time.Second
)

// servers are a session's MCP servers.
type servers struct {
	tools executor.Mux

	mu     sync.Mutex
	config mcp.Config
	client *mcp.Client // nil if there are none
}

// ReloadMCP reads the mcp.json files again, and if their servers have changed,
// connects anew. It is Busy during a turn.
func (s *Session) ReloadMCP(ctx context.Context) (changed bool, err error) {
	err = s.whenIdle(ctx, func() (err error) {
		s.feed.post(MCPReloadStart{})
		changed, err = s.connectLocked(ctx)
		s.feed.post(MCPReloadEnd{changed, err})
		return err
	})
	return changed, err
}

// Servers returns how each of the session's own MCP servers is doing.
func (s *Session) Servers() []mcp.Status { return s.servers.status() }

func (s *Session) connectLocked(ctx context.Context) (changed bool, err error) {
	pins := trust.New(s.kit.Host().Store())
	config, err := s.readServers(ctx, pins)
	if err != nil {
		return false, err
	}
	all := &s.servers
	all.mu.Lock()
	changed = !reflect.DeepEqual(config.Servers, all.config.Servers)
	all.config = config
	all.mu.Unlock()
	if !changed {
		return false, nil
	}
	if _ = all.close(); len(config.Servers) == 0 {
		return true, nil
	}
	client, err := mcp.Connect(context.WithoutCancel(ctx), mcp.Options{Servers: config.Servers, Tools: &all.tools, Widgets: s.kit.Host().WidgetTypes(), Pins: pins})
	all.mu.Lock()
	if all.client = client; err != nil {
		all.config.Servers = nil
	}
	all.mu.Unlock()
	if err != nil {
		return true, err
	}
	bounded, cancel := context.WithTimeout(ctx, serverPatience)
	defer cancel()
	_ = client.Ready(bounded) // Servers tells which are late
	return true, ctx.Err()
}

func (s *Session) readServers(ctx context.Context, pins *trust.Pins) (config mcp.Config, err error) {
	o := s.options
	ws, err := s.Workspace()
	if err != nil {
		return config, err
	}
	places := mcp.LoadOptions{Home: o.Home, Workspace: ws.Dir(), Pins: pins, Getenv: func(name string) string { return cmp.Or(o.Env[name], o.Getenv(name)) }}
	if o.MCP {
		config = mcp.Load(ctx, places)
	}
	if o.Trust != nil && len(config.Diagnostics) > 0 {
		pending, err := pins.Pending(ctx)
		for _, change := range pending {
			if err == nil && slices.ContainsFunc(config.Diagnostics, func(d mcp.Diagnostic) bool { return d.File == change.Key }) && o.Trust(change) {
				err = pins.Accept(ctx, change.Key, change.Hash)
			}
		}
		if err != nil {
			return config, err
		}
		config = mcp.Load(ctx, places)
	}
	config.Servers = slices.Concat(o.Servers, config.Servers)
	for i := range config.Servers {
		if server := &config.Servers[i]; server.Command != "" && len(o.Env) > 0 {
			env := maps.Clone(o.Env)
			maps.Copy(env, server.Env)
			server.Env = env
		}
	}
	return config, ctx.Err()
}

func (all *servers) status() []mcp.Status {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.client == nil {
		return nil
	}
	return all.client.Status()
}

func (all *servers) diagnostics() (found []Diagnostic) {
	all.mu.Lock()
	flaws := slices.Clone(all.config.Diagnostics)
	all.mu.Unlock()
	for _, server := range all.status() {
		flaws = append(flaws, server.Diagnostics...)
	}
	for _, flaw := range flaws {
		found = append(found, failed(serverFailed, cmp.Or(flaw.Server, flaw.File), flaw.String()))
	}
	return found
}

func (all *servers) close() error {
	all.mu.Lock()
	client := all.client
	all.client = nil
	all.mu.Unlock()
	if client != nil {
		client.Close()
	}
	return nil
}
