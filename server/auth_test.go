package server_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"
)

var sessionRoutes = []string{
	"POST in/append", "GET out", "GET messages", "GET widgets", "POST uploads", "POST input-response", "POST cancel", "GET workspace/a",
}

func TestEachCredentialOpensOnlyItsOwnRoutes(t *testing.T) {
	s := newSite(t, withMock("mock/landing-page"), func(s *site) { s.options.APIToken = "secret" })
	c, other := s.open(), s.open()
	for _, token := range []string{"", "wrong", "secret", other.token} {
		for _, route := range sessionRoutes {
			method, suffix, _ := strings.Cut(route, " ")
			c.with(token).call(method, suffix, "").fails(t, 401, "unauthenticated", "invalid or expired realtime token")
		}
		c.with(token).refresh().fails(t, 401, "unauthenticated", "invalid session credential")
	}
	for _, token := range []string{"", "secre", c.token} {
		for _, route := range []string{"POST " + createPath, "GET /query?q=hi", "POST /query"} {
			method, path, _ := strings.Cut(route, " ")
			s.do(method, path, "", "Authorization", "Bearer "+token).fails(t, 401, "unauthenticated", "ARENA_TOKEN")
		}
	}
	s.do("GET", "/health", "").is(t, 200)
	s.do("POST", createPath, locale, "Authorization", "bearer secret", "Host", "arena.example", "Origin", "https://arena.example", "Via", "1.1 proxy").is(t, 200)
}

func TestOnlyLocalRequestsGoWithoutAnAPIToken(t *testing.T) {
	s := newSite(t)
	for _, header := range [][]string{
		{"Host", "localhost:3000"}, {"Host", "[::1]:3000"}, {"Origin", s.url}, {"Sec-Fetch-Site", "none"}, {"Sec-Fetch-Site", "same-origin"},
	} {
		s.do("POST", createPath, locale, header...).is(t, 200)
	}
	for _, header := range [][]string{
		{"Host", "arena.example"}, {"Host", "localhost.example"}, {"Host", "127.0.0.1.example"},
		{"X-Forwarded-For", "127.0.0.1"}, {"X-Forwarded-Proto", "https"}, {"Forwarded", "for=127.0.0.1"}, {"X-Real-IP", ""},
		{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"},
	} {
		s.do("POST", createPath, locale, header...).fails(t, 403, "denied", "ARENA_TOKEN")
		s.do("GET", "/query?q=hi", "", header...).fails(t, 403, "denied", "ARENA_TOKEN")
	}
	remote := httptest.NewRecorder() // its request has a peer that is not loopback
	s.handler.ServeHTTP(remote, httptest.NewRequest(http.MethodPost, s.url+createPath, strings.NewReader(locale)))
	reply{remote.Code, remote.Header(), remote.Body.String()}.fails(t, 403, "denied", "another machine")
}

func TestAForeignOriginIsRefusedEverywhere(t *testing.T) {
	c := newSite(t).open()
	for _, origin := range []string{"https://elsewhere.example", "http://127.0.0.1:1", "null"} {
		for _, refused := range []reply{
			c.do("POST", createPath, locale, "Origin", origin), c.do("OPTIONS", createPath, "", "Origin", origin),
			c.do("GET", "/health", "", "Origin", origin), c.call("GET", "messages", "", "Origin", origin),
		} {
			refused.fails(t, 403, "denied", origin)
		}
	}
	if got := c.do("OPTIONS", "/anywhere", "").is(t, 204).header.Get("Access-Control-Allow-Origin"); got != "" {
		t.Errorf("the allowed origin is %q", got)
	}
}

func (c *chat) works(status int) {
	c.t.Helper()
	c.call("GET", "messages", "").is(c.t, status)
}

func (c *chat) refreshed() *chat {
	c.t.Helper()
	return c.with(c.refresh().is(c.t, 200).get("token"))
}

func TestATokensLife(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		first := newSite(t, inMemory).open()
		second := first.refreshed()
		time.Sleep(59 * time.Second)
		first.works(200)
		second.works(200)
		time.Sleep(time.Second)
		first.works(401)
		first.refresh().is(t, 401)

		time.Sleep(58 * time.Minute)
		second.works(200)
		time.Sleep(time.Minute)
		second.works(401)
		third := second.refreshed()
		second.works(401) // its minute is for refreshing, and does not bring it back
		second.refreshed().works(200)
		third.works(200)
	})
}

func TestTheLimitOnRefreshing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newSite(t, inMemory, func(s *site) { s.options.TokenRefreshLimit = time.Minute }).open()
		late := c.open()
		time.Sleep(time.Hour + 59*time.Second)
		c.refreshed().works(200)
		time.Sleep(time.Second)
		late.refresh().fails(t, 401, "unauthenticated", "invalid session credential")
	})
}

func TestRacingRefreshesAllGetATokenThatLasts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newSite(t, inMemory).open()
		replies := make([]reply, 100)
		var racers sync.WaitGroup
		for i := range replies {
			racers.Go(func() { replies[i] = c.refresh() })
		}
		racers.Wait()
		time.Sleep(2 * time.Minute)
		for _, r := range replies {
			c.with(r.is(t, 200).get("token")).works(200)
		}
		c.works(401)
	})
}

func TestABurstOfRefreshesLocksNobodyOutAndStoresLittle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		holders := []*chat{newSite(t, inMemory).open()}
		for i := range 80 {
			holders = append(holders, holders[i].refreshed())
		}
		first := holders[0]
		stored := string(must(first.host.Open(t.Context(), first.id)).Info().Attributes["tokens"])
		if n := gjson.Get(stored, "#").Int(); n < 2 || n > 32 {
			t.Errorf("%d tokens are stored", n)
		}
		for _, holder := range holders {
			if holder.works(200); strings.Contains(stored, holder.token) {
				t.Fatalf("a token's text is stored: %s", stored)
			}
		}
		latecomer := first.refreshed()
		time.Sleep(2 * time.Minute)
		latecomer.works(200)
		holders[1].works(401)
		if latecomer.refreshed().token == latecomer.token {
			t.Error("tokens no longer change after the burst")
		}
	})
}
