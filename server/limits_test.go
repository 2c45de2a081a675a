package server_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/arena/arena/server"
)

func TestCreationIsLimitedForEachCaller(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, inMemory, withAPIToken, func(s *site) { s.options.RateLimits = server.RateLimits{LocalSessions: 3, RemoteSessions: 2} })
		at := func(address string, headers ...string) visitor {
			return s.from(address, append(headers, "Authorization", "Bearer secret")...)
		}
		for _, same := range [][]visitor{
			{at(faraway), at("192.0.2.1:6000"), at("[::ffff:192.0.2.1]:1", "X-Forwarded-For", "192.0.2.9")},
			{at("[2001:db8::1]:1"), at("[2001:db8::2]:1"), at("[2001:db8::3]:1")},
			{at(nearby, "Via", "1.1 proxy"), at(nearby, "Via", "1.1 proxy"), at(nearby, "Via", "1.1 proxy")},
		} {
			same[0].open()
			same[1].open()
			same[2].do("POST", createPath, locale).hasHeaders(t, "Retry-After", "30").fails(t, 429, "rate_limited", "2 new sessions a minute")
			same[2].do("GET", "/query?q=hi", "").is(t, 429)
		}
		for _, status := range []int{200, 200, 200, 429} {
			at(nearby).do("POST", createPath, locale).is(t, status)
		}
		time.Sleep(30 * time.Second)
		at(faraway).open()
		at(faraway).do("POST", createPath, locale).is(t, 429)
	})
}

func TestUsersBehindOneProxyHaveTheirOwnBudgets(t *testing.T) {
	s := newSite(t, withUsers, func(s *site) { s.options.RateLimits.RemoteSessions = 1 })
	s.from(faraway, "X-User", "a").open()
	s.from(faraway, "X-User", "b").open()
	s.from("192.0.2.2:1", "X-User", "a").do("POST", createPath, locale).is(t, 429)
}

func TestTheDefaultsAdmitALocalLoadTest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, inMemory, withAPIToken, func(s *site) { s.options.EmptyWorkspaces = true })
		for range 2000 {
			s.open()
		}
		for range 120 {
			s.bearing("secret").open()
		}
		s.bearing("secret").do("POST", createPath, locale).is(t, 429)
	})
}

func TestFailedSignInsAreLimitedAndLockNobodyOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, inMemory, withAPIToken, func(s *site) { s.options.GatewayToken, s.options.RateLimits.FailedSignIns = "gate", 2 })
		c, wrong := s.open(), s.bearing("wrong")
		s.downFor(time.Hour)
		limited := func(try func(visitor) reply) {
			t.Helper()
			try(wrong).is(t, 401)
			try(wrong).is(t, 401)
			try(wrong).hasHeaders(t, "Retry-After", "30").fails(t, 429, "rate_limited", "failed sign-ins")
			try(s.from("192.0.2.2:1", wrong.headers...)).is(t, 401)
		}
		get := func(path string) func(visitor) reply { return func(v visitor) reply { return v.do("GET", path, "") } }
		for _, path := range []string{listPath, c.path("messages"), operatorPath + "rules", operatorPath + "sign-in?code=wrong"} {
			limited(get(path))
		}
		refresh := `{"sessionId":"` + c.id + `"}`
		wrong.do("POST", refreshPath, refresh).is(t, 429)

		get(listPath)(s.from(faraway)).is(t, 401) // it tried nothing
		get(listPath)(s.bearing("secret")).is(t, 200)
		get(operatorPath+"rules")(s.operator()).is(t, 200)
		get(s.signInLink())(s.from(faraway)).is(t, 303)
		get(c.path("messages"))(s.bearing(c.token)).is(t, 401)
		s.bearing(c.token).do("PATCH", listPath+"/"+c.id, `{"title":"a"}`).is(t, 401)
		renewed := s.bearing(c.token).do("POST", refreshPath, refresh).is(t, 200).get("token")
		get(c.path("messages"))(s.bearing(renewed)).is(t, 200)

		gateway := doors(c)["POST /mcp"]
		limited(func(v visitor) reply { return gateway(v) })
		gateway(s.bearing("gate")).is(t, admitted)
		time.Sleep(30 * time.Second)
		gateway(wrong).is(t, 401)
	})
}
