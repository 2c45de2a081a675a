package server

import (
	"context"
	"net/url"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/server/internal/credential"
	"github.com/arena/arena/server/internal/operator"
)

// SignInLink returns a link that signs a browser in as the operator, once and
// within ten minutes. Origin is where that browser finds the server, such as
// http://127.0.0.1:3000. The link is good for any server on the same store.
func (s *Server) SignInLink(ctx context.Context, origin string) (string, error) {
	link, err := url.Parse(origin)
	if err != nil || link.Host == "" || link.Scheme != "http" && link.Scheme != "https" {
		return "", arenaerr.Configuration.Errorf("a sign-in link needs the server's origin, such as http://127.0.0.1:3000, not %.200q", origin)
	}
	code, err := s.router.Guard.Operator.NewCode(ctx)
	if err != nil {
		return "", err
	}
	link.Path, link.RawQuery = operator.SignInPath, "code="+code
	return link.String(), nil
}

// ConsoleLink returns a link that signs a browser in, once and within ten minutes,
// to the console of the server that listens at a host and port. That server must
// first prove that it uses this store; anything else there is NotFound.
func ConsoleLink(ctx context.Context, settings store.Settings, address string) (string, error) {
	proved, err := operator.Recognise(ctx, settings, address)
	if err != nil {
		return "", err
	}
	code, err := credential.Operator{Settings: settings}.NewCode(ctx)
	if err != nil {
		return "", err
	}
	return "http://" + proved + operator.SignInPath + "?page=console&code=" + code, nil
}

// GatewayToken returns the token that MCP clients need now: that of the last rotation,
// else Options.GatewayToken, else one that it generates and stores.
func (s *Server) GatewayToken(ctx context.Context) (string, error) {
	token, _, err := s.router.Guard.Gateway.Token(ctx)
	return token, err
}

// RotateOperatorToken returns a new token for the operator, which every server on the
// store accepts at once. The one before, every sign-in link and every sign-in end.
func RotateOperatorToken(ctx context.Context, settings store.Settings) (string, error) {
	return credential.Operator{Settings: settings}.Rotate(ctx)
}

// RotateOptions say what becomes of the gateway's earlier tokens.
type RotateOptions struct {
	Configured  string // the servers' Options.GatewayToken, which the store does not know
	Immediately bool   // they all end now; else the last stays good for ten minutes
}

// RotateGatewayToken returns a new token for MCP clients, which every server on the
// store accepts at once.
func RotateGatewayToken(ctx context.Context, settings store.Settings, options RotateOptions) (string, error) {
	return credential.Gateway{Settings: settings, Configured: options.Configured}.Rotate(ctx, options.Immediately)
}
