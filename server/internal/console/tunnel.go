package console

import (
	"cmp"
	"context"
	"encoding/json"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/server/internal/httpjson"
	"github.com/arena/arena/server/internal/tunnel"
)

const (
	tunnelKey = "tunnel"
	// knownPort is for a token's tunnel, whose target is written in Cloudflare's dashboard.
	knownPort = 8789
)

// Tunnel joins cloudflared to a listener that serves only the gateway. It is safe
// for concurrent use.
type Tunnel struct {
	Manager *tunnel.Manager
	Store   store.Settings
	// Listener is the gateway's further one. If it is nil or not on loopback, a tunnel
	// gets one of its own, which Serve answers until stop is called.
	Listener net.Listener
	Serve    func(net.Listener) (stop func())

	mu       sync.Mutex
	own      net.Listener
	closeOwn func()
}

// choice is what the user last started, which is kept for the next time.
type choice struct {
	Mode  tunnel.Mode `json:"mode"`
	Name  string      `json:"name"`
	Token string      `json:"token"`
}

// Host returns the public host of a quick tunnel that runs, or "".
func (t *Tunnel) Host() string {
	status, _ := t.Manager.Status()
	return status.Host
}

// Start starts cloudflared. It fills in the config's URL.
func (t *Tunnel) Start(config tunnel.Config) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if status, _ := t.Manager.Status(); status.PID != 0 {
		return arenaerr.Conflict.Errorf("a tunnel is running: stop it first")
	}
	t.closeOwnLocked()
	if t.targetLocked() == "" {
		address := &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}
		if config.Mode == tunnel.Token {
			address.Port = knownPort
		}
		listener, err := net.ListenTCP("tcp", address)
		if err != nil {
			return arenaerr.Conflict.Errorf("the tunnel needs a port: %w; choose another with ARENA_GATEWAY_PORT, and restart", err)
		}
		t.own, t.closeOwn = listener, t.Serve(listener)
	}
	config.URL = t.targetLocked()
	err := t.Manager.Start(config)
	if err != nil {
		t.closeOwnLocked()
	}
	return err
}

// targetLocked returns where on loopback the gateway alone is served, or "".
func (t *Tunnel) targetLocked() string {
	if listener := cmp.Or(t.own, t.Listener); listener != nil {
		switch address, ok := listener.Addr().(*net.TCPAddr); {
		case ok && address.IP.IsLoopback():
			return "http://" + address.String()
		case ok && address.IP.IsUnspecified():
			return "http://127.0.0.1:" + strconv.Itoa(address.Port)
		}
	}
	return ""
}

func (t *Tunnel) closeOwnLocked() {
	if t.own != nil {
		t.closeOwn()
		t.own = nil
	}
}

// Close stops the tunnel for good.
func (t *Tunnel) Close() { t.end(t.Manager.Close) }

func (t *Tunnel) end(stop func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	stop()
	t.closeOwnLocked()
}

func (t *Tunnel) stopAsAsked(*http.Request) (any, error) {
	t.end(t.Manager.Stop)
	return nil, nil
}

func (t *Tunnel) startAsAsked(r *http.Request) (any, error) {
	var asked choice
	if err := httpjson.Read(r, &asked); err != nil {
		return nil, err
	}
	kept, err := t.kept(r.Context())
	if err != nil {
		return nil, err
	}
	switch kept.Mode = asked.Mode; asked.Mode {
	case tunnel.Named:
		kept.Name = strings.TrimSpace(asked.Name)
	case tunnel.Token:
		kept.Token = cmp.Or(strings.TrimSpace(asked.Token), kept.Token)
	}
	if err := t.Start(tunnel.Config{Mode: kept.Mode, Name: kept.Name, Token: kept.Token}); err != nil {
		return nil, err
	}
	return nil, t.keep(r.Context(), kept)
}

func (t *Tunnel) forgetToken(r *http.Request) (any, error) {
	kept, err := t.kept(r.Context())
	if err != nil {
		return nil, err
	}
	kept.Token = ""
	return nil, t.keep(r.Context(), kept)
}

func (t *Tunnel) kept(ctx context.Context) (choice, error) {
	kept := choice{Mode: tunnel.Quick}
	stored, err := t.Store.Setting(ctx, tunnelKey)
	_ = json.Unmarshal(stored, &kept) // if it is absent or damaged, the user enters it anew
	return kept, err
}

func (t *Tunnel) keep(ctx context.Context, kept choice) error {
	return t.Store.UpdateSetting(ctx, tunnelKey, func([]byte) ([]byte, error) { return json.Marshal(kept) })
}

// describe never gives the token back.
func (t *Tunnel) describe(r *http.Request) (any, error) {
	kept, err := t.kept(r.Context())
	others, _ := t.Manager.Others() // a system that hides its processes can still run a tunnel
	t.mu.Lock()
	defer t.mu.Unlock()
	status, _ := t.Manager.Status()
	return object{
		"status": status, "log": t.Manager.Log(), "others": list(others), "target": t.targetLocked(),
		"kept": object{"mode": kept.Mode, "name": kept.Name, "hasToken": kept.Token != ""},
	}, err
}
