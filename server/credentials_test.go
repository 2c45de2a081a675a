package server_test

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/arena/arena/server/internal/auth"
	"github.com/arena/arena/server/internal/route"
)

const admitted = http.StatusTeapot

// doors makes every route, and one for the gateway's token, only say that the
// request got in. It returns a call of each.
func doors(c *chat) map[string]func(visitor, ...string) reply {
	table, calls := &c.handler.Router().Routes, map[string]func(visitor, ...string) reply{}
	*table = append(*table, route.Route{Method: "POST", Path: "/mcp", Credential: auth.GatewayToken})
	for i, row := range *table {
		(*table)[i].Handle = func(w http.ResponseWriter, _ *http.Request, _ auth.Caller) error {
			w.WriteHeader(admitted)
			return nil
		}
		path := regexp.MustCompile(`\{.*?\}`).ReplaceAllString(strings.ReplaceAll(row.Path, "{session}", c.id), "x")
		calls[row.Method+" "+row.Path] = func(v visitor, headers ...string) reply {
			return v.do(row.Method, path, `{"sessionId":"`+c.id+`"}`, headers...)
		}
	}
	return calls
}

func hasTicket(door string) bool {
	return door == "GET "+operatorPath+"sign-in" || strings.HasPrefix(door, "GET /api/previews/")
}

// admits says who should get in, by the path and not by what the table says.
func admits(door string) string {
	switch _, path, _ := strings.Cut(door, " "); {
	case path == "/health", path == "/readyz", path == "/api/config", path == "/api/proof", hasTicket(door):
		return "anyone"
	case path == "/mcp":
		return "gateway"
	case strings.HasPrefix(path, operatorPath):
		return "operator"
	case path == "/query", isDaemonPath(path), strings.HasPrefix(path, "/api/ag-ui"), strings.HasPrefix(path, "/api/ai-sdk"):
		return "owner neighbour"
	case path == createPath, path == listPath, path == "/api/playground":
		return "owner neighbour operator"
	case path == listPath+"/{session}/open":
		return "owner operator"
	case path == listPath+"/{session}":
		return "owner operator session"
	}
	return "session"
}

func TestEachCredentialOpensOnlyItsOwnRoutes(t *testing.T) {
	for name, setup := range map[string]struct {
		adjust  func(*site)
		address string
		owner   []string
	}{
		"local":     {func(*site) {}, nearby, nil},
		"API token": {withAPIToken, faraway, []string{"Authorization", "Bearer secret"}},
		"users":     {withUsers, faraway, []string{"X-User", "a"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, setup.adjust, withSharedFolders, func(s *site) { s.options.GatewayToken, s.options.RateLimits.FailedSignIns = "gate", 10_000 })
			owner := s.from(setup.address, setup.owner...)
			c, other := owner.open(), owner.open()
			operator, browser := s.operator(), s.signedIn()
			_, signIn, _ := strings.Cut(browser.headers[1], "=")
			visitors := map[string]visitor{
				"owner": owner, "gateway": s.bearing("gate"), "session": s.bearing(c.token),
				"operator by token": operator, "operator by cookie": browser,
				"nobody": s.from(faraway), "a wrong token": s.bearing("secre"), "another session": s.bearing(other.token),
				"a cookie as a token": s.bearing(signIn),
			}
			if s.options.Authenticator != nil {
				visitors["neighbour"] = s.from(nearby, "X-User", "b")
			}
			if setup.owner != nil {
				visitors["a local request"] = s.from(nearby)
			}
			for door, knock := range doors(c) {
				for who, v := range visitors {
					want := admits(door) == "anyone" || slices.Contains(strings.Fields(admits(door)), strings.Fields(who)[0])
					got := knock(v)
					if refused := slices.Contains([]int{401, 403, 404}, got.status); want && got.status != admitted || !want && !refused {
						t.Errorf("%s on %s: %d %s", who, door, got.status, got.body)
					}
				}
			}
		})
	}
}

func TestARefusalSaysWhatToSend(t *testing.T) {
	c := newSite(t, withAPIToken).open()
	c.with("secret").call("GET", "messages", "").fails(t, 401, "unauthenticated", "invalid or expired realtime token")
	c.with("secret").refresh().fails(t, 401, "unauthenticated", "invalid session credential")
	c.do("POST", createPath, locale).hasHeaders(t, "WWW-Authenticate", "Bearer").fails(t, 401, "unauthenticated", "ARENA_TOKEN")
	c.do("GET", operatorPath+"audit", "").fails(t, 401, "unauthenticated", "sign-in link")
	c.do("POST", createPath, locale, "Authorization", "bearer secret").is(t, 200)
}

func TestConfigTellsAStrangerLittle(t *testing.T) {
	s := newSite(t, withAPIToken, withMock("openai/large"), func(s *site) { s.options.Sandboxed = true })
	s.do("GET", "/api/config", "").is(t, 200, "@keys", `["model","protocol","tokenRequired"]`, "tokenRequired", "true")
	s.bearing("secret").do("GET", "/api/config", "").is(t, 200, "tokenRequired", "false", "sandbox", "true", "operator", "false")
	s.signedIn().do("GET", "/api/config", "").is(t, 200, "tokenRequired", "false", "operator", "true")

	s = newSite(t)
	s.do("GET", "/api/config", "").is(t, 200, "tokenRequired", "false", "sandbox", "false")
	s.from(faraway).do("GET", "/api/config", "").is(t, 200, "tokenRequired", "true", "sandbox", "")
}
