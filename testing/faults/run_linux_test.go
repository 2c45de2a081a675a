package faults_test

import (
	"context"
	"flag"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/model"
	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/runtime/store/postgres"
	"github.com/arena/arena/runtime/store/sqlite"
	"github.com/arena/arena/testing/arenabin"
)

var (
	seed  = flag.Uint64("seed", 1, "of the faults and the clients' choices")
	kills = flag.Int("kills", 6, "how many times a serving node is killed")
)

const workers = 4

func TestMain(m *testing.M) { arenabin.Main(m) }

func TestSQLite(t *testing.T)     { breaksNoRule(t, 1) }
func TestThreeNodes(t *testing.T) { breaksNoRule(t, 3) }

func breaksNoRule(t *testing.T, nodes int) {
	t.Parallel()
	c := newCluster(t, nodes)
	c.failAt(c.run(c.schedule(*kills)))
}

func (c *cluster) failAt(violations []violation) {
	for _, v := range violations[:min(len(violations), 20)] {
		c.t.Errorf("%s: %.2500s", v.rule, v.detail)
	}
}

// The broken store acknowledges what it has not kept: a crash takes it back to the one before.
func TestAForgetfulStoreIsCaught(t *testing.T) {
	t.Parallel()
	c := newCluster(t, 1)
	n, dir, earlier := c.nodes[0], filepath.Dir(c.storePath()), t.TempDir()
	remember := func(*cluster) {
		c.stop(n, os.Kill)
		c.must(os.CopyFS(earlier, os.DirFS(dir)))
		n.start()
		c.rises(&c.turns, 2*workers, "turn")
	}
	forget := func(*cluster) {
		c.stop(n, os.Kill)
		c.must(os.RemoveAll(dir))
		c.must(os.CopyFS(dir, os.DirFS(earlier)))
		n.start()
	}
	broken := map[rule]int{}
	for _, v := range c.run([]fault{remember, forget}) {
		broken[v.rule]++
	}
	if t.Log(broken); broken[nothingLost] == 0 {
		t.Error("the checker saw no loss")
	}
}

func (c *cluster) storePath() string { return filepath.Join(c.home, "tenants", "local", "arena.db") }

// run keeps clients busy through the faults, and returns the rules that were broken.
func (c *cluster) run(faults []fault) []violation {
	var working sync.WaitGroup
	c.t.Cleanup(c.running.Wait)
	c.t.Cleanup(working.Wait)
	stop := make(chan struct{})
	for i := range workers {
		working.Go(func() { c.work(rand.New(rand.NewPCG(*seed, uint64(100+i))), stop) })
	}
	for _, strike := range faults {
		c.rises(&c.turns, 2, "turn")
		c.moment(200)
		strike(c)
		c.recovered()
	}
	c.rises(&c.turns, 2, "turn")
	close(stop)
	working.Wait()
	c.running.Wait()

	h := c.gather()
	if checked := c.nodes[0].installation.Run("store", "check"); checked.Code != 0 {
		c.complain(nothingLost, "the store is damaged: %+v", checked)
	}
	c.summarise(h)
	return append(c.complaints, h.check()...)
}

// gather adds what the servers and the store say now to what the clients noted.
func (c *cluster) gather() history {
	for _, s := range c.clients {
		last := s.settle()
		s.widgets = s.insist("GET", s.api()+"/widgets", nil, http.StatusOK).Get("widgets").Raw
		if last > 0 {
			ctx, cancel := context.WithTimeout(s.ctx, patience)
			s.stream(ctx, c.anyNode(), 0, func() {}, func(e event) bool {
				s.replay = append(s.replay, e)
				return e.id < last
			})
			cancel()
		}
	}
	for _, n := range c.nodes {
		c.stop(n, os.Kill)
	}
	h, host := history{runs: map[string]int{}}, c.openLogs()
	for _, s := range c.clients {
		if stored, err := host.Open(s.ctx, s.id); err == nil { // else all that it had counts as lost
			for e, err := range stored.Entries(s.ctx, 0, 0) {
				c.must(err)
				s.log = append(s.log, e)
			}
		}
		h.sessions = append(h.sessions, &s.session)
	}
	files, err := os.ReadDir(c.model.runsDir)
	c.must(err)
	for _, file := range files {
		h.runs[keyPattern.FindString(file.Name())]++
	}
	return h
}

func (c *cluster) openLogs() *agent.Host {
	var db store.Store
	var err error
	if c.database != nil {
		db, err = postgres.Open(c.t.Context(), c.url, postgres.Options{})
	} else {
		db, err = sqlite.Open(c.t.Context(), c.storePath(), sqlite.Options{})
	}
	c.must(err)
	unused, err := model.FromEnv("", func(string) string { return "" })
	c.must(err)
	host, err := agent.NewHost(c.t.Context(), agent.Options{Model: unused, Store: db, Guest: true, Runtime: runtime.Options{ToolExecutor: new(executor.Mux)}})
	c.must(err)
	c.t.Cleanup(func() {
		c.must(host.Close(context.Background()))
		c.must(db.Close())
	})
	return host
}

// summarise says how much there was to check.
func (c *cluster) summarise(h history) {
	counts := map[string]int{"sessions": len(h.sessions), "commands run": len(h.runs), "503s": int(c.refusals.Load())}
	for _, s := range h.sessions {
		counts["widget writes"] += len(s.writes)
		counts["events delivered"] += len(slices.Concat(s.delivered...))
		for _, e := range s.log {
			switch body := e.Body.(type) {
			case entry.TurnEnded:
				counts["turns: "+string(body.Outcome)]++
			case entry.Audited:
				counts["calls: "+body.Outcome]++
			case entry.InputAnswered:
				counts["answers"]++
			case entry.Replied:
				counts["commands from another node"]++
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		c.t.Logf("%7d %s", counts[name], name)
	}
	for name, times := range c.takeovers {
		c.t.Logf("the slowest of %d takeovers after %s took %v", len(times), name, slices.Max(times).Round(10*time.Millisecond))
	}
}
