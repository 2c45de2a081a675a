package faults_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/arena/arena/testing/arenabin"
	"github.com/arena/arena/testing/pgtest"
)

// patience is how long anything may take once the faults allow it.
const patience = time.Minute

const policyFile = `rules:
  - {effect: ask, tools: bash, args: {command: "*guarded*"}}
  - {effect: allow}
`

// cluster is the servers under test, and what their clients have seen. Only the
// test's goroutine starts and stops processes.
type cluster struct {
	t        *testing.T
	random   *rand.Rand
	model    *scriptedModel
	http     *http.Client
	home     string
	database *pgtest.Server // nil with SQLite
	url      string         // of the database
	nodes    []*node
	victims  []int

	turns     atomic.Int64 // that were acknowledged
	refusals  atomic.Int64 // with 503
	takeovers map[string][]time.Duration
	running   sync.WaitGroup

	mu         sync.Mutex
	clients    []*client
	complaints []violation
}

type node struct {
	installation *arenabin.Installation
	process      *arenabin.Process
	url          atomic.Pointer[string] // nil while it is down
	proxy        *pgtest.Proxy          // to the database
}

// newCluster starts one node on SQLite, or more on PostgreSQL.
func newCluster(t *testing.T, size int) *cluster {
	arenabin.Require(t, "bash", "prlimit")
	c := &cluster{
		t: t, random: rand.New(rand.NewPCG(*seed, uint64(size))), model: &scriptedModel{runsDir: t.TempDir()},
		http: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 16}}, takeovers: map[string][]time.Duration{},
	}
	provider := httptest.NewServer(c.model)
	t.Cleanup(provider.Close)
	shared := arenabin.New(t, "ARENA_MODEL=openai/scripted", "ARENA_API_BASE="+provider.URL, "ARENA_API_KEY=key-of-the-test",
		"ARENA_SANDBOX=off", "ARENA_SESSION_WORKSPACE_MODE=empty", "ARENA_DRAIN=1s")
	c.home = shared.Home
	c.must(os.WriteFile(filepath.Join(c.home, "policy.yaml"), []byte(policyFile), 0o600))
	if size > 1 {
		c.database = pgtest.Start(t)
		c.url = c.database.NewDatabase(t)
	}
	for range size {
		n := &node{installation: new(*shared)}
		if c.database != nil {
			n.proxy = pgtest.NewProxy(t, c.url)
			n.installation.Env = append([]string{"ARENA_DATABASE_URL=" + n.proxy.URL}, shared.Env...)
		}
		n.start()
		c.nodes = append(c.nodes, n)
	}
	return c
}

func (c *cluster) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c *cluster) complain(rule rule, format string, args ...any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.complaints = append(c.complaints, violation{rule, fmt.Sprintf(format, args...)})
}

func (n *node) start() {
	n.process = n.installation.Serve()
	n.url.Store(&n.process.URL)
}

// stop ends a node, which must have lasted until then.
func (c *cluster) stop(n *node, signal os.Signal) {
	n.url.Store(nil)
	ended := n.process.Stop(signal)
	if killed := ended.Code == -1; killed != (signal == os.Kill) || ended.Code > 0 || strings.Contains(ended.Stderr, "panic") {
		c.complain(available, "at %v a node ended with %d: %s", signal, ended.Code, ended.Stderr[max(0, len(ended.Stderr)-2000):])
	}
	if strings.Contains(ended.Stderr, pgtest.Password) {
		c.t.Error("a node logged the database's password")
	}
}

// victim takes the nodes in turn, in a new order each time round.
func (c *cluster) victim() *node {
	if len(c.victims) == 0 {
		c.victims = c.random.Perm(len(c.nodes))
	}
	n := c.nodes[c.victims[0]]
	c.victims = c.victims[1:]
	return n
}

func (c *cluster) anyNode() *node { return c.nodes[rand.IntN(len(c.nodes))] }

// await polls for what has no event to wait on, and reports whether it came.
func await(ctx context.Context, done func() bool) bool {
	for deadline := time.Now().Add(patience); !done(); time.Sleep(20 * time.Millisecond) {
		if ctx.Err() != nil || time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// rises waits for a counter to grow.
func (c *cluster) rises(counter *atomic.Int64, by int64, what string) {
	c.t.Helper()
	target := counter.Load() + by
	if !await(c.t.Context(), func() bool { return counter.Load() >= target }) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.t.Fatalf("no %s for %v: %v\n%s", what, patience, c.complaints, c.nodes[0].process.Stderr())
	}
}

// recovered waits until every node says that it is ready.
func (c *cluster) recovered() {
	for _, n := range c.nodes {
		if !await(c.t.Context(), func() bool { return c.request(c.t.Context(), n, "", "GET", "/readyz", nil).status == http.StatusOK }) {
			c.t.Fatalf("a node has not recovered:\n%s", n.process.Stderr())
		}
	}
}
