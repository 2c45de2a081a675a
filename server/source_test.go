package server_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/server"
)

const hostPage = "https://app.example"

func allowing(s *site) {
	s.options.AllowedHosts = []string{" Arena.Example:443 "}
	s.options.AllowedOrigins = []string{"HTTPS://App.Example:443/", "chrome-extension://abcdefgh/", "moz-extension://0A-1B", "http://[::1]:5173"}
}

func TestOnlyLocalRequestsGoWithoutAnAPIToken(t *testing.T) {
	s := newSite(t, allowing)
	for _, header := range [][]string{
		{"Host", "localhost:3000"}, {"Host", "[::1]:3000"}, {"Origin", s.url}, {"Sec-Fetch-Site", "none"}, {"Sec-Fetch-Site", "same-origin"},
		{"Origin", hostPage, "Sec-Fetch-Site", "cross-site"},
	} {
		s.do("POST", createPath, locale, header...).is(t, 200)
	}
	for _, header := range [][]string{
		{"Host", "arena.example"}, {"Host", "192.0.2.1"}, {"Origin", hostPage, "Via", "1.1 proxy"},
		{"X-Forwarded-For", "127.0.0.1"}, {"X-Forwarded-Proto", "https"}, {"Forwarded", "for=127.0.0.1"}, {"X-Real-IP", ""},
		{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"},
	} {
		s.do("POST", createPath, locale, header...).fails(t, 403, "denied", "ARENA_TOKEN")
		s.do("GET", "/query?q=hi", "", header...).fails(t, 403, "denied", "ARENA_TOKEN")
	}
	s.from(faraway).do("POST", createPath, locale, "Origin", hostPage).fails(t, 403, "denied", "another machine")
}

// forbidden requires a 403 that gives a reason, in whichever shape its face has for errors.
func (r reply) forbidden(t *testing.T, passage string) {
	t.Helper()
	r.is(t, 403)
	if !strings.Contains(strings.ReplaceAll(r.body, `\"`, `"`), passage) {
		t.Fatalf("got %s, want an error with %q", r.body, passage)
	}
}

func TestEveryRouteRefusesAForeignHostOrOrigin(t *testing.T) {
	c := newSite(t, allowing).open()
	v, all := c.from(nearby, "Authorization", "Bearer "+c.token), doors(c)
	for _, door := range []string{"OPTIONS " + createPath, "GET /", "GET /sdk.js"} {
		method, path, _ := strings.Cut(door, " ")
		all[door] = func(v visitor, headers ...string) reply { return v.do(method, path, "", headers...) }
	}
	for door, knock := range all {
		for _, header := range [][]string{
			{"Host", "rebound.example:3000", "Origin", "http://rebound.example:3000"}, {"Host", "localhost.example"}, {"Host", "127.0.0.1.example"},
			{"Host", "sub.arena.example"}, {"X-Forwarded-Host", "arena.example, other.example"}, {"Forwarded", `for=192.0.2.1;Host="other.example"`},
		} {
			knock(v, header...).forbidden(t, "ARENA_ALLOWED_HOSTS")
		}
		for _, origin := range []string{"http://127.0.0.1:1", "http://app.example", hostPage + ":8443", hostPage + ".other", "chrome-extension://other"} {
			knock(v, "Origin", origin).hasHeaders(t, "Access-Control-Allow-Origin", "").forbidden(t, `"`+origin+`" are not allowed: add it to ARENA_ALLOWED_ORIGINS`)
		}
		if framed := knock(v, "Origin", "null", "Sec-Fetch-Site", "cross-site"); hasTicket(door) {
			framed.is(t, admitted).hasHeaders(t, "Access-Control-Allow-Credentials", "")
		} else {
			framed.forbidden(t, `"null"`)
		}
	}
}

func TestBehindAProxy(t *testing.T) {
	v := newSite(t, allowing, withAPIToken).bearing("secret")
	for _, header := range [][]string{
		{"Host", "ARENA.example.:8443"}, {"Host", "192.0.2.7:3000"}, {"Host", "arena.example", "Origin", "https://arena.example"},
		{"X-Forwarded-Host", "arena.example", "Origin", "https://arena.example"}, {"Forwarded", "host=arena.example;proto=https", "Origin", "https://arena.example"},
	} {
		v.do("POST", createPath, locale, header...).is(t, 200)
	}
	if cookie := v.do("POST", createPath, locale, "X-Forwarded-Proto", "https").header.Get("Set-Cookie"); !strings.Contains(cookie, "; Secure") {
		t.Errorf("the cookie is %s", cookie)
	}
}

func TestAnAllowedOriginGetsCORS(t *testing.T) {
	s := newSite(t, allowing, withAPIToken)
	for _, origin := range []string{hostPage, "chrome-extension://abcdefgh", "moz-extension://0a-1b", "http://[::1]:5173"} {
		cors := []string{"Access-Control-Allow-Origin", origin, "Access-Control-Allow-Credentials", "true", "Vary", "Origin"}
		s.do("OPTIONS", listPath+"/any", "", "Origin", origin, "Access-Control-Request-Method", "PATCH",
			"Access-Control-Request-Headers", "authorization,x-own", "Access-Control-Request-Private-Network", "true").is(t, 204).
			hasHeaders(t, cors...).hasHeaders(t, "Access-Control-Allow-Methods", "GET,POST,PUT,PATCH,DELETE,OPTIONS",
			"Access-Control-Allow-Headers", "authorization,x-own", "Access-Control-Allow-Private-Network", "true")
		s.bearing("secret").do("POST", createPath, locale, "Origin", origin).is(t, 200).hasHeaders(t, cors...)
		s.do("POST", createPath, locale, "Origin", origin).is(t, 401).hasHeaders(t, cors...)
	}
	s.do("OPTIONS", "/anywhere", "").is(t, 204).hasHeaders(t, "Access-Control-Allow-Origin", "", "Vary", "Origin")
}

func TestPagesNeedNoCredential(t *testing.T) {
	s := newSite(t, allowing, withAPIToken)
	router, v := s.handler.Router(), s.from(faraway, "Sec-Fetch-Site", "cross-site")
	router.Pages = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(admitted) })
	router.IsPage = func(path string) bool { return path == "/" || path == "/sdk.js" }
	v.do("GET", "/", "", "Sec-Fetch-Mode", "navigate").is(t, admitted)
	v.do("HEAD", "/", "").is(t, admitted)
	v.do("GET", "/sdk.js", "", "Origin", hostPage).is(t, admitted).hasHeaders(t, "Access-Control-Allow-Origin", hostPage)
	v.do("POST", "/", "").is(t, 404)
	v.do("GET", "/api/absent", "").fails(t, 404, "not_found", "not found")
}

func TestMistakenAccessOptions(t *testing.T) {
	s := newSite(t)
	refused := func(options server.Options, passage string) {
		t.Helper()
		options.Host, options.Workspace = s.host, s.options.Workspace
		if _, err := server.New(options); !errors.Is(err, arenaerr.Configuration) || !strings.Contains(err.Error(), passage) {
			t.Errorf("got %v, want a refusal with %q", err, passage)
		}
	}
	for _, origin := range []string{"*", "null", "", "app.example", "https://*.example", "chrome-extension://*", "file://", hostPage + "/chat", "https://a@b"} {
		refused(server.Options{AllowedOrigins: []string{origin}}, quote(origin))
	}
	for _, host := range []string{"*", "*.example", "", hostPage, "a b"} {
		refused(server.Options{AllowedHosts: []string{host}}, quote(host))
	}
	withUsers(s)
	refused(server.Options{APIToken: "a", Authenticator: s.options.Authenticator}, "only one")
	refused(server.Options{APIToken: "a", GatewayToken: "a"}, "must differ")
	refused(server.Options{GatewayToken: "a\r"}, "ARENA_GATEWAY_TOKEN")
	refused(server.Options{RateLimits: server.RateLimits{FailedSignIns: -1}}, "negative")
	if _, err := s.handler.SignInLink(t.Context(), "localhost:3000"); !errors.Is(err, arenaerr.Configuration) {
		t.Errorf("a link without a scheme gives %v", err)
	}
}
