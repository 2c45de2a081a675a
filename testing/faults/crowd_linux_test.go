package faults_test

import (
	"flag"
	"os"
	"slices"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/arena/arena/runtime/entry"
)

var crowd = flag.Int("crowd", 50, "how many turns run on a node when it is killed")

func TestManyTurnsAreTakenOverAtOnce(t *testing.T) {
	t.Parallel()
	c := newCluster(t, 3)
	clients := make([]*client, *crowd)
	forAll := func(do func(i int)) {
		var group errgroup.Group
		group.SetLimit(8)
		for i := range clients {
			group.Go(func() error { do(i); return nil })
		}
		_ = group.Wait() // none fails
	}
	var struck time.Time
	c.failAt(c.run([]fault{func(*cluster) {
		n := c.victim()
		c.model.expectHold()
		forAll(func(i int) {
			s := c.newClient()
			clients[i], s.pinned = s, n
			s.send(stepHold)
			s.pinned = nil
		})
		struck = time.Now()
		c.stop(n, os.Kill)
		forAll(func(i int) { clients[i].finish() })
		n.start()
	}}))
	var last time.Duration
	for _, s := range clients {
		end := slices.IndexFunc(s.log, func(e entry.Entry) bool {
			ended, ok := e.Body.(entry.TurnEnded)
			return ok && ended.Outcome == entry.Interrupted
		})
		if end < 0 {
			t.Fatalf("session %s has no interrupted turn", s.id)
		}
		last = max(last, s.log[end].Time.Sub(struck))
	}
	t.Logf("the last of %d turns was closed %v after the kill", len(clients), last.Round(10*time.Millisecond))
}
