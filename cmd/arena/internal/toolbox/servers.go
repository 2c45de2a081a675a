package toolbox

import (
	"context"
	"maps"
	"reflect"
	"slices"

	"github.com/arena/arena/executor/mcp"
)

// connection is the servers of one file, so that a change to a project's file
// leaves the user's own servers running.
type connection struct {
	servers []mcp.Server
	client  *mcp.Client
}

func (o Options) loadServers(ctx context.Context) mcp.Config {
	return mcp.Load(ctx, mcp.LoadOptions{Home: o.home(), Workspace: o.Workspace, Pins: o.Pins, Getenv: o.Getenv})
}

func (b *Toolbox) refreshServersLocked(ctx context.Context) error {
	config := b.options.loadServers(ctx)
	if err := ctx.Err(); err != nil { // which made trusted files seem unusable
		return err
	}
	b.fileProblems = nil
	for _, diagnostic := range config.Diagnostics {
		b.fileProblems = append(b.fileProblems, diagnostic.String())
	}
	wanted := map[string][]mcp.Server{}
	for _, server := range config.Servers {
		wanted[server.File] = append(wanted[server.File], server)
	}
	for file, c := range b.connections {
		if !reflect.DeepEqual(c.servers, wanted[file]) {
			c.client.Close()
			delete(b.connections, file)
		}
	}
	for file, servers := range wanted {
		if _, connected := b.connections[file]; connected {
			continue
		}
		client, err := mcp.Connect(b.open, mcp.Options{
			Servers: servers, Tools: b.options.Tools, Widgets: b.options.Widgets, Pins: b.options.Pins,
			Logger: b.options.Logger, Version: b.options.Version,
		})
		if err != nil {
			return err
		}
		b.connections[file] = connection{servers, client}
	}
	return nil
}

// Clients returns the connections to MCP servers, one for each file.
func (b *Toolbox) Clients() (clients []*mcp.Client) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, file := range slices.Sorted(maps.Keys(b.connections)) {
		clients = append(clients, b.connections[file].client)
	}
	return clients
}

// Servers returns how each MCP server is doing.
func (b *Toolbox) Servers() (servers []mcp.Status) {
	for _, client := range b.Clients() {
		servers = append(servers, client.Status()...)
	}
	return servers
}

// Await waits until each server has connected or failed once, or until ctx ends.
// It returns the names of those that are still connecting.
func (b *Toolbox) Await(ctx context.Context) (late []string) {
	for _, client := range b.Clients() {
		if client.Ready(ctx) == nil {
			continue
		}
		for _, server := range client.Status() {
			if server.State == mcp.Connecting {
				late = append(late, server.Name)
			}
		}
	}
	return late
}
