package server_test

import (
	"cmp"
	"encoding/base64"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/server"
	"github.com/arena/arena/widget"
)

const viewOrigin = "https://views.example"

func withViewOrigin(s *site) { s.options.ViewOrigin = " HTTPS://Views.Example/ " }

// declareView gives the gauges that are shown from now on another view, or none.
func (s *site) declareView(view *widget.View) {
	changed := gaugeType()
	changed.View = view
	s.host.WidgetTypes().Withdraw(changed.Name)
	if err := s.host.WidgetTypes().Declare(changed); err != nil {
		s.t.Fatal(err)
	}
}

func (g gauge) viewURL() string {
	g.chat.t.Helper()
	return g.do("POST", "/view", "").is(g.chat.t, 200).get("url")
}

// frame asks the handler of views directly, so that an address need not lead anywhere.
func (s *site) frame(url string) *httptest.ResponseRecorder {
	recorder := httptest.NewRecorder()
	s.handler.Views().ServeHTTP(recorder, httptest.NewRequestWithContext(s.t.Context(), "GET", url, nil))
	return recorder
}

func (s *site) shows(url, html string) http.Header {
	s.t.Helper()
	page := s.frame(url)
	if page.Code != 200 || !strings.HasSuffix(page.Body.String(), "</script>\n"+html) {
		s.t.Fatalf("%s gave %d %s, want %s", url, page.Code, page.Body, html)
	}
	return page.Header()
}

func (s *site) hides(why, url string) {
	s.t.Helper()
	if page := s.frame(url); page.Code != 404 {
		s.t.Errorf("%s gave %d %s", why, page.Code, page.Body)
	}
}

func TestViewsHaveAListenerOfTheirOwn(t *testing.T) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	s := newSite(t, gaugePolicy, func(s *site) { s.options.ViewListener = listener })
	new(gauges).addTo(s)
	c, origin := s.open(), "http://"+listener.Addr().String()
	url := c.showGauge("a/../b").viewURL()
	path, own := strings.CutPrefix(url, origin)
	if !own || strings.Contains(url, c.token) {
		t.Fatalf("the address is %s", url)
	}
	views := *s
	views.url = origin
	if page := views.do("GET", path, "").is(t, 200); !strings.HasSuffix(page.body, "<p>secret</p>") {
		t.Errorf("the view is %s", page.body)
	}
	views.do("POST", path, "").is(t, 404)
	for _, other := range []string{"/", "/health", "/sdk.js", c.path("widgets")} {
		views.do("GET", other, "", "Authorization", "Bearer "+c.token).is(t, 404)
	}
	s.do("GET", path, "").is(t, 404)
	c.with(strings.TrimPrefix(path, "/views/")).call("GET", "widgets", "").is(t, 401)
	c.call("POST", "approvals/any", `{"decision":"allow"}`, "Origin", "null").is(t, 403)
	c.call("POST", "approvals/any", `{"decision":"allow"}`, "Origin", origin).is(t, 403)

	_, port, _ := net.SplitHostPort(listener.Addr().String())
	for host, source := range map[string]string{"localhost:3000": "http://localhost:", "[::1]:3000": "http://*:"} {
		page := httptest.NewRecorder()
		s.handler.ServeHTTP(page, httptest.NewRequestWithContext(t.Context(), "GET", "http://"+host+"/", nil))
		if policy := page.Header().Get("Content-Security-Policy"); !strings.Contains(policy, "blob: "+source+port+";") {
			t.Errorf("the page at %s has the policy %s", host, policy)
		}
	}
	s.stop()
	if _, err := listener.Accept(); !errors.Is(err, net.ErrClosed) {
		t.Errorf("after the stop, the listener gave %v", err)
	}
}

func TestAnAddressOpensOneViewOfOneMount(t *testing.T) {
	s := newSite(t, gaugePolicy, withViewOrigin)
	new(gauges).addTo(s)
	c, other := s.open(), s.open()
	first := c.showGauge("first")
	c.showGauge("other")
	other.showGauge("first").viewURL()
	gauge{c.with(other.token), "first"}.do("POST", "/view", "").is(t, 401)
	gauge{c, "none"}.do("POST", "/view", "").fails(t, 404, "not_found", "is mounted")

	url := first.viewURL()
	s.shows(url, "<p>secret</p>")
	encoded, signature, _ := strings.Cut(strings.TrimPrefix(url, viewOrigin+"/views/"), ".")
	claim := string(must(base64.RawURLEncoding.DecodeString(encoded)))
	for from, to := range map[string]string{"first": "other", c.id: other.id, `"e":`: `"e":9`} {
		changed := base64.RawURLEncoding.EncodeToString([]byte(strings.Replace(claim, from, to, 1)))
		s.hides("an address with "+to, viewOrigin+"/views/"+changed+"."+signature)
	}
	s.hides("an address without its signature", viewOrigin+"/views/"+encoded)
	s.hides("a path below an address", url+"/more")

	first.do("DELETE", "", "").is(t, 204)
	s.hides("an unmounted widget", url)
	c.showGauge("first")
	s.hides("an earlier mount", url)
	url = first.viewURL()
	s.declareView(&widget.View{HTML: "<p>new</p>"})
	c.showGauge("first")
	s.hides("a replaced view", url)
	s.shows(first.viewURL(), "<p>new</p>")

	s.declareView(nil)
	c.showGauge("plain").do("POST", "/view", "").fails(t, 404, "not_found", "no view of its own")
}

func TestAnAddressOutlastsItsProcessButNotItsTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, gaugePolicy, inMemory, withViewOrigin)
		new(gauges).addTo(s)
		g := s.open().showGauge("g")
		url := g.viewURL()
		s.downFor(time.Minute)
		s.declareView(&widget.View{HTML: "<p>new</p>"})
		s.shows(url, "<p>secret</p>")
		s.downFor(time.Minute)
		s.hides("an old address", url)
		s.shows(g.viewURL(), "<p>secret</p>")
	})
}

func TestAViewsPolicyHasOnlyTheDomainsThatParse(t *testing.T) {
	s := newSite(t, gaugePolicy, withViewOrigin)
	new(gauges).addTo(s)
	bad := []string{"*", "https:", "'unsafe-eval'", "a.example; script-src *", "a.example, b", "a.example\nX: y", "a.example\n", "data:", "https://*", ""}
	s.declareView(&widget.View{
		HTML: "\uFEFF<p>é</p>", ConnectDomains: append(bad, "wss://*.live.example:8443"), ResourceDomains: append(bad, "https://CDN.example/lib/"),
		FrameDomains: bad, BaseURIDomains: bad,
	})
	issued := s.open().showGauge("g").do("POST", "/view", "").is(t, 200, "app", "false",
		"csp", `{"connectDomains":["wss://*.live.example:8443"],"resourceDomains":["https://CDN.example/lib/"]}`)
	header := s.shows(issued.get("url"), "<p>é</p>")
	const cdn = " https://CDN.example/lib/; "
	for name, want := range map[string]string{
		"Content-Security-Policy": "sandbox allow-scripts allow-forms; default-src 'none'; form-action 'none'; " +
			"script-src 'unsafe-inline'" + cdn + "style-src 'unsafe-inline'" + cdn + "img-src data: blob:" + cdn + "media-src data: blob:" + cdn +
			"font-src data:" + cdn + "connect-src wss://*.live.example:8443; frame-src 'none'; base-uri 'none'",
		"Referrer-Policy": "no-referrer", "Cache-Control": "no-store", "Content-Type": "text/html; charset=utf-8", "Set-Cookie": "none",
	} {
		if got := cmp.Or(header.Get(name), "none"); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}

func TestAServerSaysWhatItsViewsLack(t *testing.T) {
	s := newSite(t, gaugePolicy)
	new(gauges).addTo(s)
	s.open().showGauge("g").do("POST", "/view", "").fails(t, 404, "not_found", "ViewListener or ViewOrigin")
	for _, s.options.ViewOrigin = range []string{"views.example", "https://views.example/path", "https://*.example", "https://a.example; b"} {
		if _, err := server.New(s.options); !errors.Is(err, arenaerr.Configuration) || !strings.Contains(err.Error(), "ARENA_VIEW_ORIGIN") {
			t.Errorf("%q gave %v", s.options.ViewOrigin, err)
		}
	}
}
