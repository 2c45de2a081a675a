// Package route serves a table of routes, each behind the credential that it names.
package route

import (
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/server/internal/auth"
	"github.com/arena/arena/server/internal/httpjson"
)

var errStorage = arenaerr.Storage.Errorf("the server cannot use its storage now: try again, or see its log for the cause")

// Route is one row of the table.
type Route struct {
	Method string
	// Path may have {name} for one segment and, at its end, {name...} for the
	// rest. Both come decoded from the request's PathValue.
	Path       string
	Credential auth.Credential
	Handle     Handler
	// Fail answers with an error in a face's own shape. Nil is [httpjson.Fail].
	Fail func(http.ResponseWriter, *arenaerr.Error) error
}

// Handler answers a request. Its error becomes the reply, or breaks off a reply
// that has begun.
type Handler = func(http.ResponseWriter, *http.Request, auth.Caller) error

// Router is the handler of a table. Unlike http.ServeMux it takes paths as they
// come: it never cleans one, redirects, or answers HEAD for GET.
type Router struct {
	Routes []Route
	// Pages serves, to anyone, the paths that IsPage names.
	Pages  http.Handler
	IsPage func(path string) bool
	Guard  *auth.Guard
	Logger *slog.Logger

	outageLogged atomic.Int64 // the second; an outage fails every request alike
}

func (rt *Router) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("X-Content-Type-Options", "nosniff")
	reply := &response{ResponseWriter: w}
	route := rt.find(r)
	if err := rt.dispatch(reply, r, route); err != nil {
		rt.fail(reply, r, route, arenaerr.From(err, arenaerr.Internal))
	}
}

func (rt *Router) dispatch(w *response, r *http.Request, route Route) error {
	if err := rt.Guard.CheckSource(w, r, route.Credential); err != nil {
		return err
	}
	caller, err := rt.Guard.Admit(r, route.Credential)
	if err != nil {
		return err
	}
	w.trusted = route.Credential != auth.None && route.Credential != auth.Ticket
	err = route.Handle(w, r, caller)
	if route.Credential == auth.Ticket && errors.Is(err, arenaerr.Unauthenticated) {
		return rt.Guard.Failed(r, auth.Ticket, err)
	}
	return err
}

// find returns a request's route, and sets the values of its path.
func (rt *Router) find(r *http.Request) Route {
	path := r.URL.EscapedPath()
	for _, route := range rt.Routes {
		if route.Method == r.Method && match(route.Path, path, func(_, _ string) {}) {
			match(route.Path, path, r.SetPathValue)
			return route
		}
	}
	return Route{Credential: auth.None, Handle: rt.unrouted}
}

func (rt *Router) unrouted(w http.ResponseWriter, r *http.Request, _ auth.Caller) error {
	switch {
	case r.Method == http.MethodOptions:
		preflight(w, r)
	case (r.Method == http.MethodGet || r.Method == http.MethodHead) && rt.IsPage != nil && rt.IsPage(r.URL.Path):
		rt.Pages.ServeHTTP(w, r)
	default:
		return httpjson.ErrNotFound
	}
	return nil
}

func (rt *Router) fail(w *response, r *http.Request, route Route, err *arenaerr.Error) {
	if !w.broken && r.Context().Err() == nil {
		rt.log(r, route, err)
	}
	if err.Code == arenaerr.Storage && !w.trusted { // the store's errors name its place
		err = errStorage
	}
	if w.begun {
		panic(http.ErrAbortHandler) // so that the client cannot take a part for the whole
	}
	if r.Header.Get("Expect") == "" && r.ContentLength <= httpjson.MaxDrainBytes {
		httpjson.Drain(r)
	}
	if route.Fail == nil {
		route.Fail = httpjson.Fail
	}
	_ = route.Fail(w, err) // nobody is left to tell
}

// log names the route and not the path, which may hold a ticket.
func (rt *Router) log(r *http.Request, route Route, err *arenaerr.Error) {
	write := func() {
		rt.Logger.Error("a request failed", "method", r.Method, "route", route.Path, "session", r.PathValue("session"), "code", err.Code, "error", err)
	}
	now, last := time.Now().Unix(), rt.outageLogged.Load()
	switch {
	case httpjson.Status(err.Code) == http.StatusInternalServerError:
		write()
	case err.Code == arenaerr.Storage && now != last && rt.outageLogged.CompareAndSwap(last, now):
		write()
	}
}

// match reports whether an escaped path fits a pattern, and hands out its values.
func match(pattern, path string, found func(name, value string)) bool {
	for {
		want, patternRest, patternGoesOn := strings.Cut(pattern, "/")
		got, pathRest, pathGoesOn := strings.Cut(path, "/")
		name, variable := strings.CutPrefix(strings.TrimSuffix(want, "}"), "{")
		name, takesRest := strings.CutSuffix(name, "...")
		if takesRest {
			got, pathGoesOn = path, false
		}
		value, err := url.PathUnescape(got)
		switch {
		case err != nil, patternGoesOn != pathGoesOn, variable && value == "", !variable && value != want:
			return false
		case variable:
			found(name, value)
		}
		if !patternGoesOn {
			return true
		}
		pattern, path = patternRest, pathRest
	}
}
