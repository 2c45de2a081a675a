package server_test

import (
	"cmp"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/arena/arena/server"
)

const (
	listPath     = "/api/chat/sessions"
	operatorPath = "/api/operator/"
	nearby       = "127.0.0.1:5000"
	faraway      = "192.0.2.1:5000" // only ever written into a request
)

func withAPIToken(s *site) { s.options.APIToken = "secret" }

// withUsers believes a header, as a host behind its own sign-in would.
func withUsers(s *site) {
	s.options.Authenticator = func(r *http.Request) (string, error) { return r.Header.Get("X-User"), nil }
}

// visitor calls the handler without a socket, so that it can be from anywhere.
type visitor struct {
	site    *site
	address string
	headers []string // names and values in turn
}

func (s *site) from(address string, headers ...string) visitor { return visitor{s, address, headers} }

func (s *site) bearing(token string) visitor {
	return s.from(faraway, "Authorization", "Bearer "+token)
}

func (s *site) operator() visitor {
	return s.bearing(must(server.RotateOperatorToken(s.t.Context(), s.host.Store())))
}

func (s *site) signInLink() string {
	return strings.TrimPrefix(must(s.handler.SignInLink(s.t.Context(), s.url+"/")), s.url)
}

func (s *site) signedIn() visitor {
	return s.from(faraway, "Cookie", cookieOf(s.do("GET", s.signInLink(), "").is(s.t, 303)))
}

func cookieOf(r reply) string {
	pair, _, _ := strings.Cut(r.header.Get("Set-Cookie"), ";")
	return pair
}

func (v visitor) do(method, path, body string, headers ...string) reply {
	r := httptest.NewRequest(method, v.site.url+path, strings.NewReader(body))
	headers = append(headers, v.headers...)
	for i := 0; i < len(headers); i += 2 {
		r.Header.Add(headers[i], headers[i+1])
	}
	r.RemoteAddr, r.Host = v.address, cmp.Or(r.Header.Get("Host"), r.Host)
	w := httptest.NewRecorder()
	v.site.handler.ServeHTTP(w, r)
	return reply{w.Code, w.Header(), w.Body.String()}
}

func (v visitor) open() *chat {
	v.site.t.Helper()
	created := v.do("POST", createPath, locale).is(v.site.t, 200)
	return &chat{v.site, created.get("sessionId"), created.get("publicAccessToken")}
}

// hasHeaders requires values of headers, given after their names. "" is absent.
func (r reply) hasHeaders(t reporter, headers ...string) reply {
	t.Helper()
	for i := 0; i < len(headers); i += 2 {
		if got := r.header.Get(headers[i]); got != headers[i+1] {
			t.Fatalf("%s is %q, want %q", headers[i], got, headers[i+1])
		}
	}
	return r
}
