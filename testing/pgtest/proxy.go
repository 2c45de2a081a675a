package pgtest

import (
	"bytes"
	"net"
	"net/url"
	"sync"
	"testing"
)

// Proxy stands between clients and a database, on loopback, until its test ends.
type Proxy struct {
	URL string // of the database, through the proxy

	running sync.WaitGroup

	mu       sync.Mutex
	changed  sync.Cond
	links    map[*link]bool
	stalled  bool
	refusing bool
	trap     *trap
}

// link is one client's connection, and the one made for it.
type link struct {
	client, server net.Conn
	doomed         bool // the server's next answer cuts it
}

type trap struct {
	text      []byte
	delivered bool
	sprung    chan struct{}
}

// NewProxy starts a proxy to the database at a URL from [Server.NewDatabase].
func NewProxy(t testing.TB, database string) *Proxy {
	t.Helper()
	address, err := url.Parse(database)
	must(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	target := address.Host
	address.Host = listener.Addr().String()
	p := &Proxy{URL: address.String(), links: map[*link]bool{}}
	p.changed.L = &p.mu
	p.running.Go(func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			p.connect(client, target)
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		p.Refuse()
		p.running.Wait()
	})
	return p
}

func (p *Proxy) connect(client net.Conn, target string) {
	server, err := net.Dial("tcp", target)
	if err != nil {
		_ = client.Close()
		return
	}
	l := &link{client: client, server: server}
	p.change(func() {
		if p.links[l] = true; p.refusing {
			p.cutLocked(l)
		}
	})
	p.running.Go(func() { p.relay(l, client, server) })
	p.running.Go(func() { p.relay(l, server, client) })
}

func (p *Proxy) relay(l *link, from, to net.Conn) {
	defer p.change(func() { p.cutLocked(l) })
	buffer := make([]byte, 32<<10)
	for {
		n, err := from.Read(buffer)
		if !p.admit(l, from == l.client, buffer[:n]) || err != nil {
			return
		}
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
	}
}

// admit waits out a stall, and reports whether data may pass.
func (p *Proxy) admit(l *link, request bool, data []byte) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.stalled && p.links[l] {
		p.changed.Wait()
	}
	if trap := p.trap; request && trap != nil && bytes.Contains(data, trap.text) {
		p.trap = nil
		l.doomed = true
		close(trap.sprung)
		return trap.delivered
	}
	return request || !l.doomed
}

func (p *Proxy) change(do func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	do()
	p.changed.Broadcast()
}

func (p *Proxy) cutLocked(l *link) {
	_, _ = l.client.Close(), l.server.Close()
	delete(p.links, l)
}

// Cut closes every connection. New ones are still taken.
func (p *Proxy) Cut() {
	p.change(func() {
		for l := range p.links {
			p.cutLocked(l)
		}
	})
}

// Refuse closes every connection, and each new one until Heal.
func (p *Proxy) Refuse() {
	p.change(func() { p.refusing = true })
	p.Cut()
}

// Stall lets nothing through until Heal, not even that one side has hung up.
func (p *Proxy) Stall() { p.change(func() { p.stalled = true }) }

// Heal ends Stall and Refuse. What was held up is delivered.
func (p *Proxy) Heal() { p.change(func() { p.stalled, p.refusing = false, false }) }

// CutAt cuts the next connection on which a client sends text in one piece. If
// delivered, the server gets the request and only its answer is lost. The channel
// is closed when the text has come.
func (p *Proxy) CutAt(text string, delivered bool) <-chan struct{} {
	sprung := make(chan struct{})
	p.change(func() { p.trap = &trap{[]byte(text), delivered, sprung} })
	return sprung
}
