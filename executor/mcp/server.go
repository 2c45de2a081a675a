package mcp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	arenaerr "github.com/arena/arena/errors"
)

// server supervises one configured server. Its goroutine, run, alone connects and
// changes what is registered.
type server struct {
	Server
	client *Client
	scrub  *strings.Replacer
	stderr tail
	wake   chan struct{} // asks run to list again, or to stop backing off

	watches sync.Map // of func(), by a resource's URI; they outlast a connection

	mu          sync.Mutex
	updated     chan struct{} // closed and replaced at each change below
	state       State
	link        *link // nil unless connected
	protocol    string
	offer       *offer // outlasts a connection, so that the model's tools stay as they are
	failure     string // why it is not connected, or could not list its tools again
	attempts    int    // to connect, that have ended
	connections int
	announced   int // changes of its lists
	listed      int // how many of those offer takes in
}

func newServer(client *Client, config Server) *server {
	s := &server{
		Server: config, client: client, scrub: config.scrubber(),
		wake: make(chan struct{}, 1), updated: make(chan struct{}), state: Connecting, offer: new(offer),
	}
	if config.Disabled {
		s.state = Disabled
	}
	return s
}

func (s *server) source() string { return "mcp:" + s.Name }

func (s *server) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	close(s.updated)
	s.updated = make(chan struct{})
}

// await waits for reached, which it calls with the lock held.
func (s *server) await(ctx context.Context, reached func() bool) error {
	for {
		s.mu.Lock()
		done, updated := reached(), s.updated
		s.mu.Unlock()
		if done {
			return nil
		}
		select {
		case <-updated:
		case <-ctx.Done():
			return arenaerr.From(fmt.Errorf("waiting for the MCP server %q: %w", s.Name, ctx.Err()), arenaerr.Cancelled)
		}
	}
}

func (s *server) nudge() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// relist has the tools listed again before the next call.
func (s *server) relist() {
	s.update(func() { s.announced++ })
	s.nudge()
}

// current returns the connection and what it offers, once the changes announced so
// far are in. A server that is down gets one more attempt at once.
func (s *server) current(ctx context.Context) (l *link, o *offer, err error) {
	s.mu.Lock()
	announced, attempts := s.announced, s.attempts
	if s.link != nil {
		attempts++ // its end is not the further attempt
	}
	s.mu.Unlock()
	waited := s.await(ctx, func() bool {
		switch l, o = s.link, s.offer; {
		case s.client.ctx.Err() != nil:
			err = s.closed()
		case l != nil && l.lost.Err() == nil:
			return s.listed >= announced
		case s.attempts > attempts:
			err = arenaerr.Execution.Errorf("the MCP server %q is not available, so the call was not sent: %s", s.Name, s.failure)
		case l == nil:
			s.nudge()
		}
		return err != nil
	})
	if waited != nil {
		return nil, nil, waited
	}
	return l, o, err
}

func (s *server) closed() error {
	return arenaerr.Closed.Errorf("the connection to the MCP server %q has been closed", s.Name)
}

func (s *server) run() {
	ctx := s.client.ctx
	for delay := firstRetry; ctx.Err() == nil; delay = min(2*delay, lastRetry) {
		began := time.Now()
		connected, err := s.serve(ctx)
		if ctx.Err() != nil {
			break
		}
		if connected && time.Since(began) > lastRetry {
			delay = firstRetry
		}
		s.fail(err, func() { s.state, s.link, s.attempts = Failed, nil, s.attempts+1 })
		select {
		case <-time.After(delay):
		case <-s.wake:
		case <-ctx.Done():
		}
	}
	s.withdraw(s.offer, new(offer))
	s.update(func() { s.state, s.link, s.offer = Closed, nil, new(offer) })
}

// fail records a failure together with change, and logs it unless it is the last one again.
func (s *server) fail(err error, change func()) {
	message := s.explain(err)
	if message != s.failure {
		s.log(Diagnostic{Message: message})
	}
	s.update(func() { s.failure = message; change() })
}

func (s *server) explain(err error) string { return note(s.scrub.Replace(err.Error())) }

func (s *server) log(d Diagnostic) {
	d.Server = s.Name
	s.client.options.Logger.Warn("MCP " + d.String())
}

// serve makes one connection, and follows it to its end.
func (s *server) serve(ctx context.Context) (connected bool, err error) {
	if err := s.check(); err != nil {
		return false, err
	}
	l, err := s.dial(ctx)
	if err != nil {
		return false, err
	}
	defer l.retire()
	if err := s.list(l); err != nil {
		return false, l.blame(err)
	}
	l.watchAgain()
	s.update(func() {
		s.state, s.link, s.protocol = Connected, l, l.session.InitializeResult().ProtocolVersion
		s.connections++
	})
	for retry := firstRetry; ; {
		if err = s.awaitReason(l, retry); err != nil {
			return true, l.blame(err)
		}
		if err = s.list(l); err == nil {
			retry = firstRetry
		} else if l.lost.Err() == nil { // running calls need not suffer for it
			s.fail(err, func() { s.listed = s.announced })
			retry = min(2*retry, lastRetry)
		}
	}
}

// awaitReason returns when the tools should be listed again, or with why l is lost.
func (s *server) awaitReason(l *link, retry time.Duration) error {
	for {
		var again, poll <-chan time.Time
		if s.failure != "" {
			again = time.After(retry)
		} else if len(s.offer.changes) > 0 {
			poll = time.After(trustPoll)
		}
		select {
		case <-l.lost.Done():
			return context.Cause(l.lost)
		case <-again:
			return nil
		case <-poll:
			if s.anyAccepted(l.lost) {
				return nil
			}
		case <-s.wake:
			s.mu.Lock()
			stale := s.listed < s.announced
			s.mu.Unlock()
			if stale {
				time.Sleep(listPause)
				return nil
			}
		}
	}
}

func (s *server) list(l *link) error {
	ctx, cancel := context.WithTimeout(l.lost, s.client.options.StartTimeout)
	defer cancel()
	s.mu.Lock()
	announced := s.announced
	s.mu.Unlock()
	next, err := s.survey(ctx, l)
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("it did not list its tools within %s", s.client.options.StartTimeout)
	} else if err != nil {
		return fmt.Errorf("listing its tools: %w", err)
	}
	s.register(s.offer, next)
	for _, d := range next.diagnostics {
		if !slices.Contains(s.offer.diagnostics, d) {
			s.log(d)
		}
	}
	s.update(func() { s.offer, s.listed, s.failure = next, announced, "" })
	return nil
}

func (s *server) status() Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	status := Status{
		Name: s.Name, State: s.state, Protocol: s.protocol, Restarts: max(0, s.connections-1), Changes: s.listed,
		Tools: []ToolStatus{}, Diagnostics: []Diagnostic{}, Stderr: s.scrub.Replace(s.stderr.String()),
	}
	if s.failure != "" {
		status.Diagnostics = append(status.Diagnostics, Diagnostic{Server: s.Name, Message: s.failure})
	}
	for _, d := range s.offer.diagnostics {
		d.Server = s.Name
		status.Diagnostics = append(status.Diagnostics, d)
	}
	for _, t := range s.offer.tools {
		status.Tools = append(status.Tools, ToolStatus{Name: t.descriptor.Name, Definition: slices.Clone(t.pinned), Changed: t.change != nil})
	}
	return status
}
