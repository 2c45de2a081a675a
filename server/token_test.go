package server_test

import (
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"
)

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

// device opens the session as a page does when it loads.
func (c *chat) device() *chat {
	c.t.Helper()
	return c.with(c.do("POST", c.path("open"), "").is(c.t, 200, "sessionId", c.id).get("publicAccessToken"))
}

func (c *chat) storedTokens() int64 {
	return gjson.GetBytes(must(c.host.Open(c.t.Context(), c.id)).Info().Attributes["tokens"], "#").Int()
}

func TestEachDeviceHasATokenOfItsOwn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		first := newSite(t, inMemory).open()
		second := first.device().refreshed()
		cookie := cookieOf(first.do("POST", first.path("open"), ""))
		time.Sleep(59 * time.Minute)
		first.works(200)
		second.works(200)
		first.do("GET", first.path("messages"), "", "Cookie", cookie).is(t, 200)
		time.Sleep(time.Minute)
		second.works(401)
		second.refreshed().works(200)

		first.downFor(8 * 24 * time.Hour)
		first.device()
		if n := first.storedTokens(); n != 2 {
			t.Errorf("%d tokens are stored, want the first device's and the newest", n)
		}
		first.refreshed().works(200)
	})
}

func TestManyOpensEvictNoTokenThatIsInUse(t *testing.T) {
	first := newSite(t).open()
	quiet, busy := first.device(), first.device()
	quiet.works(200)
	busy.works(200)
	for range 140 {
		first.device()
	}
	quiet.works(200)
	for i := range 140 {
		if first.device().works(200); i%50 == 0 {
			busy.works(200)
		}
	}
	first.works(200)
	busy.works(200)
	quiet.works(401)
	if n := first.storedTokens(); n != 129 {
		t.Errorf("%d tokens are stored", n)
	}
}
