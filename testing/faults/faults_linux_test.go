package faults_test

import (
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// fault does harm and undoes it. The nodes have to recover by themselves.
type fault func(*cluster)

var (
	everywhere   = []fault{(*cluster).terminate, (*cluster).fillDisk, (*cluster).stallReader}
	onPostgreSQL = []fault{(*cluster).freeze, (*cluster).partition, (*cluster).cut, (*cluster).restartDatabase, (*cluster).crashDatabase}
)

// killsPerRound is how many kills a long run has for one of each other fault.
const killsPerRound = 40

func (c *cluster) schedule(kills int) []fault {
	others := everywhere
	if c.database != nil {
		others = slices.Concat(everywhere, onPostgreSQL)
	}
	faults := slices.Concat(slices.Repeat([]fault{(*cluster).kill}, kills), slices.Repeat(others, max(1, kills/killsPerRound)))
	c.random.Shuffle(len(faults), func(i, j int) { faults[i], faults[j] = faults[j], faults[i] })
	return faults
}

// moment lets up to some milliseconds pass.
func (c *cluster) moment(most int) {
	time.Sleep(time.Duration(c.random.IntN(most*1000)) * time.Microsecond)
}

func (c *cluster) kill() {
	n := c.victim()
	switch c.random.IntN(4) {
	case 0: // again while it starts, and closes what it left open
		c.stop(n, os.Kill)
		n.process = n.installation.Start("serve", "--port", "0")
		c.moment(80)
		c.stop(n, os.Kill)
	case 1:
		if len(c.nodes) > 1 {
			c.takeOver("SIGKILL", n, func() { c.stop(n, os.Kill) }, n.start)
			return
		}
		fallthrough
	default:
		c.stop(n, os.Kill)
	}
	n.start()
}

// takeOver strikes a node in the middle of a reply, and heals it once another has
// ended that turn. The rest of the reply is then a call that the node must not make.
func (c *cluster) takeOver(name string, n *node, strike, heal func()) {
	hold, s := c.model.expectHold(), c.newClient()
	s.pinned = n
	s.send(stepHold)
	s.pinned = c.nodes[(slices.Index(c.nodes, n)+1)%len(c.nodes)]
	ended := func() bool { return s.insist("GET", s.api()+"/messages", nil, 200).Get("activePrompt").Str == "" }
	await(s.ctx, func() bool { return len(hold.reached) > 0 || ended() }) // an earlier fault may yet end it
	struck := time.Now()
	strike()
	if !await(s.ctx, ended) {
		c.complain(available, "after %s, no node takes session %s over", name, s.id)
	}
	c.takeovers[name] = append(c.takeovers[name], time.Since(struck))
	close(hold.release)
	heal()
	s.pinned = nil
	s.send(stepRun)
	s.finish()
}

func (c *cluster) freeze() {
	n := c.victim()
	signal := func(s syscall.Signal) func() { return func() { c.must(syscall.Kill(n.process.PID(), s)) } }
	c.takeOver("SIGSTOP", n, signal(syscall.SIGSTOP), signal(syscall.SIGCONT))
}

func (c *cluster) partition() {
	n := c.victim()
	c.takeOver("a silent network", n, n.proxy.Stall, n.proxy.Heal)
}

func (c *cluster) cut() {
	for range 4 {
		c.victim().proxy.Cut()
		c.moment(200)
	}
}

func (c *cluster) terminate() {
	n := c.victim()
	c.stop(n, syscall.SIGTERM)
	n.start()
}

func (c *cluster) restartDatabase() { c.outage(c.database.Stop) }
func (c *cluster) crashDatabase()   { c.outage(c.database.Crash) }

func (c *cluster) outage(begin func()) {
	begin()
	c.rises(&c.refusals, 20, "503")
	c.database.Crash()
	c.database.Resume()
}

// fillDisk has writes fail through a limit on the size of files.
func (c *cluster) fillDisk() {
	if c.database != nil {
		c.outage(c.database.FillDisk)
		return
	}
	var before unix.Rlimit
	pid := c.nodes[0].process.PID()
	c.must(unix.Prlimit(pid, unix.RLIMIT_FSIZE, nil, &before))
	c.must(unix.Prlimit(pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 1, Max: before.Max}, nil))
	c.rises(&c.refusals, 20, "503")
	c.must(unix.Prlimit(pid, unix.RLIMIT_FSIZE, &before, nil))
}

// stallReader has a reader take nothing until a long reply has ended.
func (c *cluster) stallReader() {
	s, connected, ended := c.newClient(), make(chan struct{}), make(chan struct{})
	s.follow(sync.OnceFunc(func() {
		close(connected)
		<-ended
	}))
	<-connected
	s.send(stepFlood)
	s.settle()
	close(ended)
	s.finish()
}
