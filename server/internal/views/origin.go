package views

import (
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	arenaerr "github.com/arena/arena/errors"
)

// Origin is where browsers find the views. Its zero value is nowhere.
type Origin struct {
	fixed string
	port  string // of a listener, on whichever host the server was reached by
}

// NewOrigin returns the configured origin or, if that is empty, the listener's, which may be nil.
func NewOrigin(configured string, listener net.Listener) (Origin, error) {
	if configured != "" {
		fixed := strings.ToLower(strings.TrimSuffix(strings.TrimSpace(configured), "/"))
		if !regexp.MustCompile(`^https?://[a-z0-9.-]+(:\d{1,5})?$`).MatchString(fixed) {
			return Origin{}, arenaerr.Configuration.Errorf(
				"the origin of views (ARENA_VIEW_ORIGIN) is a scheme and a name in ASCII, such as https://views.example, with no path or wildcard, not %.200q", configured)
		}
		return Origin{fixed: fixed}, nil
	}
	if listener == nil {
		return Origin{}, nil
	}
	_, port, err := net.SplitHostPort(listener.Addr().String())
	if err != nil {
		return Origin{}, arenaerr.Configuration.Errorf("server.Options.ViewListener has no port, so ViewOrigin must say where it is reached: %w", err)
	}
	return Origin{port: port}, nil
}

// For returns the origin for the browser that made a request, whose Host the guard has accepted.
func (o Origin) For(r *http.Request) string {
	if o.port == "" {
		return o.fixed
	}
	return "http://" + net.JoinHostPort((&url.URL{Host: r.Host}).Hostname(), o.port)
}

// FrameSource is For as a source in a page's policy, which cannot name an IPv6 address.
func (o Origin) FrameSource(r *http.Request) string {
	origin := o.For(r)
	if strings.Contains(origin, "[") {
		return "http://*:" + o.port
	}
	return origin
}
