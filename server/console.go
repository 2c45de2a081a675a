package server

import (
	"context"
	"net"
	"sync"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/policy"
	"github.com/arena/arena/server/internal/console"
	"github.com/arena/arena/server/internal/tunnel"
)

// ConsoleOptions are what the console, which comes with a [Gateway], cannot learn
// from the Host. None is required.
type ConsoleOptions struct {
	Policy       *policy.Policy  // the Host's, to show its rules and try calls against them
	ToolProblems func() []string // what is wrong with scripts and MCP servers now
	Cloudflared  string          // the program; empty is the one on PATH
}

// mountConsole adds the console's routes. They are never the further listener's.
func (s *Server) mountConsole(options Options) {
	s.tunnel = &console.Tunnel{
		Manager: tunnel.New(options.Console.Cloudflared), Store: s.host.Store(), Listener: s.gatewayListener, Serve: s.serveGateway,
	}
	options.Gateway.closeTunnel, s.router.Guard.TunnelHost = s.tunnel.Close, s.tunnel.Host
	s.router.Routes = append(s.router.Routes, (&console.Face{
		Host: s.host, Gateway: s.gateway, Workspaces: s.folders, Token: s.router.Guard.Gateway, Tunnel: s.tunnel,
		Policy: options.Console.Policy, ToolProblems: options.Console.ToolProblems,
	}).Routes()...)
}

func (s *Server) serveGateway(listener net.Listener) (stop func()) {
	var running sync.WaitGroup
	requests, endRequests := context.WithCancel(context.Background())
	web := s.httpServer(requests, s.gatewayRouter, &running)
	running.Go(func() { _ = web.Serve(listener) }) // if that fails, cloudflared's log says so
	return func() {
		endRequests()
		_ = web.Close() // it can only fail on the listener, which is then closed
		running.Wait()
	}
}

// TunnelOptions choose a Cloudflare tunnel.
type TunnelOptions struct {
	Name string // of one that was created on this machine; required
}

// StartTunnel runs cloudflared, and points it at a listener that serves only /mcp.
// It does not wait for the connection. Closing the Gateway stops it.
func (s *Server) StartTunnel(options TunnelOptions) error {
	if s.tunnel == nil {
		return arenaerr.Configuration.Errorf("a tunnel needs server.Options.Gateway")
	}
	return s.tunnel.Start(tunnel.Config{Mode: tunnel.Named, Name: options.Name})
}
