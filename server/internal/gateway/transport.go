package gateway

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/server/internal/auth"
	"github.com/arena/arena/server/internal/httpjson"
	"github.com/arena/arena/server/internal/route"
)

const (
	// Path is where clients find the gateway.
	Path = "/mcp"

	workspaceHeader = "Arena-Workspace"
	sessionHeader   = "Mcp-Session-Id"
	maxBodyBytes    = 5 << 20 // the pipeline's limit on arguments, with room for the rest
	maxConnections  = 256     // with a handshake; past it, the oldest must shake hands again
	idleConnection  = 24 * time.Hour
)

// transports are the SDK's handlers of one server. It has no single one for both
// generations of the protocol.
type transports struct {
	server *sdk.Server

	handshake http.Handler
	streaming http.Handler
	plain     http.Handler // answers in JSON, which passes proxies that carry no event streams
}

func newTransports(server *sdk.Server) *transports {
	handler := func(options sdk.StreamableHTTPOptions) http.Handler {
		options.MaxRequestBodyBytes, options.PropagateRequestCancellation = maxBodyBytes, true
		options.DisableLocalhostProtection = true // the guard checks Host, and knows the public one
		return sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &options)
	}
	return &transports{
		server:    server,
		handshake: handler(sdk.StreamableHTTPOptions{SessionTimeout: idleConnection}),
		streaming: handler(sdk.StreamableHTTPOptions{Stateless: true}),
		plain:     handler(sdk.StreamableHTTPOptions{Stateless: true, JSONResponse: true}),
	}
}

// Routes returns the face's table, which is all that the further listener serves.
func (f *Face) Routes() []route.Route {
	routes := []route.Route{{Method: http.MethodGet, Path: "/healthz", Credential: auth.None, Handle: healthz}}
	for _, method := range []string{http.MethodPost, http.MethodGet, http.MethodDelete} {
		routes = append(routes, route.Route{Method: method, Path: Path, Credential: auth.GatewayToken, Handle: f.serveHTTP})
	}
	return routes
}

func healthz(w http.ResponseWriter, _ *http.Request, _ auth.Caller) error {
	return httpjson.Reply(w, http.StatusOK, map[string]string{"status": "ok"})
}

func (f *Face) serveHTTP(w http.ResponseWriter, r *http.Request, _ auth.Caller) error {
	if f.open.Err() != nil {
		return arenaerr.Closed.Errorf("the server is stopping")
	}
	body, err := io.ReadAll(io.LimitReader(r.Body, maxBodyBytes+1)) // the SDK refuses the one byte more
	if err != nil {
		return arenaerr.Validation.Errorf("the request's body could not be read: %w", err)
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	if chosen := r.URL.Query().Get("workspace"); chosen != "" { // of a request, the SDK passes on only the header
		r.Header.Set(workspaceHeader, chosen)
	}
	w.Header().Add("Access-Control-Expose-Headers", sessionHeader)
	f.started().choose(r.Header, body).ServeHTTP(w, r)
	return nil
}

// choose also serves an older client that skips the handshake, as scripts do.
func (t *transports) choose(header http.Header, body []byte) http.Handler {
	older := header.Get("Mcp-Protocol-Version") < firstStatelessVersion
	if older && header.Get(sessionHeader) != "" {
		return t.handshake
	}
	meta := gjson.GetBytes(body, "params._meta").Map()
	switch method := gjson.GetBytes(body, "method").Str; {
	case older && method == "initialize":
		t.makeRoom()
		return t.handshake
	case method == "subscriptions/listen", meta["progressToken"].Exists(), meta[logLevelKey].Exists():
		return t.streaming
	}
	return t.plain
}

func (t *transports) makeRoom() {
	connected := slices.DeleteFunc(slices.Collect(t.server.Sessions()), func(s *sdk.ServerSession) bool { return s.ID() == "" })
	for _, oldest := range connected[:max(0, len(connected)+1-maxConnections)] {
		go oldest.Close() // which waits for its calls
	}
}

// ServeStream serves one client on lines of JSON, until it hangs up or ctx ends.
func (f *Face) ServeStream(ctx context.Context, in io.ReadCloser, out io.WriteCloser) error {
	session, err := f.started().server.Connect(ctx, &sdk.IOTransport{Reader: in, Writer: out}, nil)
	if err != nil {
		return arenaerr.From(err, arenaerr.Internal)
	}
	defer context.AfterFunc(ctx, f.Disconnect)()
	if err := cmp.Or(session.Wait(), io.EOF); ctx.Err() == nil && !errors.Is(err, io.EOF) {
		return arenaerr.Validation.Errorf("the connection to the client broke: %w", err)
	}
	return nil
}
