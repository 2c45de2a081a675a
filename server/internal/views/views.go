// Package views serves the HTML of widgets' views, on an origin that serves nothing
// else. A session's user asks for an address, whose ticket opens that one page.
package views

import (
	"context"
	_ "embed"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/server/internal/auth"
	"github.com/arena/arena/server/internal/httpjson"
	"github.com/arena/arena/server/internal/route"
	"github.com/arena/arena/widget"
)

const (
	viewsPath = "/views/"
	lifetime  = 2 * time.Minute // a frame loads at once; the rest is for clocks that differ
)

// prelude stands before every view, and tells the page around it what only the
// frame can see. A browser ignores the view's own doctype after this one.
//
//go:embed prelude.html
var prelude string

// errNoView does not say which part of an address is wrong.
var errNoView = arenaerr.NotFound.Errorf("this view has expired or never existed")

// Face issues addresses on the server's origin, and as a handler answers them on that of the views.
type Face struct {
	Host   *agent.Host
	Origin Origin
	Logger *slog.Logger
}

// Routes returns the route that issues an address.
func (f *Face) Routes() []route.Route {
	const path = auth.SessionsPath + "/{session}/widgets/{widget}/view"
	return []route.Route{{Method: http.MethodPost, Path: path, Credential: auth.SessionToken, Handle: f.issue}}
}

type address struct {
	URL       string `json:"url"`
	ExpiresAt string `json:"expiresAt"`
	// App is set for the view of an MCP server's tool, whose props are that tool's call.
	App bool    `json:"app"`
	CSP domains `json:"csp"`
}

func (f *Face) issue(w http.ResponseWriter, r *http.Request, caller auth.Caller) error {
	instance, err := caller.Session.Widget(r.PathValue("widget")).Get(r.Context())
	if err != nil {
		return err
	}
	origin := f.Origin.For(r)
	switch {
	case instance.View == nil:
		return arenaerr.NotFound.Errorf("widget %q has no view of its own", instance.ID)
	case origin == "":
		return arenaerr.NotFound.Errorf("this server shows no views: its host must set server.Options.ViewListener or ViewOrigin")
	}
	key, err := ensureKey(r.Context(), caller.Session)
	if err != nil {
		return err
	}
	expires := time.Now().Add(lifetime).Truncate(time.Second)
	t := ticket{caller.Session.ID(), instance.ID, instance.MountRevision, instance.View.Hash, expires.Unix()}
	return httpjson.Reply(w, http.StatusOK, address{
		URL: origin + viewsPath + t.seal(key), ExpiresAt: httpjson.Time(expires),
		App: strings.HasPrefix(instance.Source, "mcp:"), CSP: domainsOf(*instance.View),
	})
}

// ServeHTTP answers a view's address. It reads no cookie and no other credential.
func (f *Face) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("Cache-Control", "no-store")
	header.Set("X-DNS-Prefetch-Control", "off")
	text, isView := strings.CutPrefix(r.URL.Path, viewsPath)
	if !isView || r.Method != http.MethodGet {
		http.Error(w, "this origin serves only the views of widgets", http.StatusNotFound)
		return
	}
	switch view, err := f.find(r.Context(), text); {
	case errors.Is(err, arenaerr.NotFound):
		http.Error(w, errNoView.Message, http.StatusNotFound)
	case err != nil:
		if r.Context().Err() == nil {
			f.Logger.Error("a view could not be read", "error", err)
		}
		http.Error(w, "this view could not be read", http.StatusInternalServerError)
	default:
		header.Set("Content-Type", "text/html; charset=utf-8")
		header.Set("Content-Security-Policy", domainsOf(view).policy())
		_, _ = io.WriteString(w, prelude) // nobody is left to tell
		_, _ = io.WriteString(w, strings.TrimPrefix(view.HTML, "\uFEFF"))
	}
}

// find returns the view that a ticket was issued for, while its instance still has it.
func (f *Face) find(ctx context.Context, text string) (widget.View, error) {
	t, ok := parseTicket(text)
	if !ok {
		return widget.View{}, errNoView
	}
	session, err := f.Host.Open(ctx, t.Session)
	if err != nil {
		return widget.View{}, err
	}
	if !t.valid(text, storedKey(session.Info())) {
		return widget.View{}, errNoView
	}
	target := session.Widget(t.Widget)
	view, err := target.View(ctx)
	if err != nil {
		return view, err
	}
	instance, err := target.Get(ctx)
	if err == nil && (instance.MountRevision != t.Mount || view.Hash != t.Hash) {
		err = errNoView
	}
	return view, err
}
