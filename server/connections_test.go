package server_test

import (
	"errors"
	"io"
	"net"
	"testing"
	"testing/synctest"
	"time"
)

func TestAConnectionPastTheLimitIsRefusedUntilAnotherEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, inMemory, func(s *site) { s.options.MaxConnections = 2 })
		c := s.open()
		synctest.Wait() // for its connection to be free again
		first, second := c.listen("0"), c.listen("0")
		for range 3 {
			c.send("one").hasHeaders(t, "Retry-After", "1").fails(t, 503, "limit", "2 open connections")
		}
		_ = first.Close()
		synctest.Wait()
		c.send("one").is(t, 202)
		second.until("start")
	})
}

func TestSilentConnectionsPastTheLimitDoNotPileUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, inMemory, func(s *site) { s.options.MaxConnections = 1 })
		var silent []net.Conn
		for range 300 {
			silent = append(silent, must(s.pipes.dial(t.Context(), "", "")))
		}
		open := func() (count int) {
			synctest.Wait()
			for _, conn := range silent {
				_ = conn.SetReadDeadline(time.Now())
				if _, err := conn.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
					count++
				}
			}
			return count
		}
		if got := open(); got != 1+256 {
			t.Errorf("%d are open at first", got)
		}
		time.Sleep(2 * time.Second)
		if got := open(); got != 1 {
			t.Errorf("%d are open after two seconds", got)
		}
		_ = silent[0].Close()
		synctest.Wait()
		s.do("GET", "/health", "").is(t, 200)
	})
}
