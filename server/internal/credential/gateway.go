package credential

import (
	"context"
	"time"

	"github.com/arena/arena/runtime/store"
)

const (
	gatewayKey    = "credential.gateway"
	gatewayPrefix = "arena_gateway_"
	gatewayGrace  = 10 * time.Minute
)

// Source says where the gateway's token comes from.
type Source string

// The sources, of which the first that has a token wins.
const (
	Rotated    Source = "rotated"
	Configured Source = "configured"
	Generated  Source = "generated"
)

// Gateway is the token of MCP clients. The operator copies it into each new
// client, so a generated or rotated one is stored as it is. A configured one is
// not stored, and those that were replaced are stored as hashes.
type Gateway struct {
	Settings   store.Settings
	Configured string // ARENA_GATEWAY_TOKEN; may be empty
}

type gatewayRecord struct {
	Token    string `json:"token"`
	Rotated  bool   `json:"rotated,omitempty"`
	Replaced passes `json:"replaced,omitempty"`
}

func (g Gateway) current(record gatewayRecord) (string, Source) {
	switch {
	case record.Rotated:
		return record.Token, Rotated
	case g.Configured != "":
		return g.Configured, Configured
	}
	return record.Token, Generated
}

// Token returns the current token, and generates one if there is none.
func (g Gateway) Token(ctx context.Context) (token string, source Source, err error) {
	err = update(ctx, g.Settings, gatewayKey, func(record *gatewayRecord) error {
		if token, source = g.current(*record); token == "" {
			token = newSecret(gatewayPrefix)
			record.Token = token
		}
		return nil
	})
	if err != nil {
		return "", "", err
	}
	return token, source, nil
}

// Rotate returns a new token. The one before stays good for ten minutes; with
// immediately, every earlier one ends now.
func (g Gateway) Rotate(ctx context.Context, immediately bool) (string, error) {
	token := newSecret(gatewayPrefix)
	err := update(ctx, g.Settings, gatewayKey, func(record *gatewayRecord) error {
		if old, _ := g.current(*record); immediately {
			record.Replaced = nil
		} else if old != "" {
			record.Replaced = record.Replaced.with(old, gatewayGrace)
		}
		record.Token, record.Rotated = token, true
		return nil
	})
	if err != nil {
		return "", err
	}
	return token, nil
}

// Accepts reports whether a token opens the gateway now.
func (g Gateway) Accepts(ctx context.Context, token string) (bool, error) {
	record, err := load[gatewayRecord](ctx, g.Settings, gatewayKey)
	if err != nil || token == "" {
		return false, err
	}
	current, _ := g.current(record)
	return matches(hashOf(current), token) || record.Replaced.has(token), nil
}
