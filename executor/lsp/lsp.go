// Package lsp answers questions about code through language servers: TypeScript's,
// Go's, and others by configuration.
//
// A server starts with the first question about its language in a workspace, runs
// in the sandbox, and stops when it is no longer used. Answers are about the files
// as they are on disk at the time of the question.
package lsp

import (
	"context"
	"reflect"
	"slices"
	"sync"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/internal/shell"
	"github.com/arena/arena/executor/internal/toolkit"
	"github.com/arena/arena/executor/sandbox"
	"github.com/arena/arena/executor/workspace"
)

const (
	maxServers = 4 // each may take a gigabyte
	idleTime   = 10 * time.Minute
	answerTime = 2 * time.Minute
)

// Options configure a [Pool]. All may be left out.
type Options struct {
	// Workspace serves calls whose context carries none.
	Workspace *workspace.Workspace
	// Sandbox confines the servers in each workspace that passes its Check.
	Sandbox *sandbox.Sandbox
	// ConfigFile names further servers, as docs/code-tools.md describes. It need not
	// exist, and must be out of the agent's reach.
	ConfigFile string
}

// Pool runs language servers. It is safe for concurrent use.
type Pool struct {
	options Options
	open    context.Context
	close   context.CancelFunc
	work    sync.WaitGroup

	mu    sync.Mutex
	slots []*slot // the last used comes last
}

// slot is the place of one language's server in one workspace.
type slot struct {
	dir    string
	config config
	users  int // guarded by the pool's mu, like idle
	idle   *time.Timer

	life context.Context
	end  context.CancelFunc

	turn   chan struct{} // one question at a time; its holder has the server
	server *server
}

// NewPool returns a pool, which the caller must close.
func NewPool(options Options) *Pool {
	p := &Pool{options: options}
	p.open, p.close = context.WithCancel(context.Background())
	return p
}

// Close returns once every server has gone.
func (p *Pool) Close() error {
	p.mu.Lock()
	p.close()
	for _, s := range slices.Clone(p.slots) {
		p.dropLocked(s)
	}
	p.mu.Unlock()
	p.work.Wait()
	return nil
}

func (p *Pool) dropLocked(s *slot) {
	s.end()
	s.idle.Stop()
	p.slots = slices.DeleteFunc(p.slots, func(other *slot) bool { return other == s })
}

func (p *Pool) enter(dir string, c config) (*slot, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.open.Err() != nil {
		return nil, arenaerr.Closed.Errorf("the language servers are closed")
	}
	var s *slot
	if at := slices.IndexFunc(p.slots, func(s *slot) bool { return s.dir == dir && reflect.DeepEqual(s.config, c) }); at >= 0 {
		s = p.slots[at]
		p.slots = slices.Delete(p.slots, at, at+1)
	} else if err := p.makeRoomLocked(); err != nil {
		return nil, err
	} else {
		s = &slot{dir: dir, config: c, turn: make(chan struct{}, 1)}
		s.life, s.end = context.WithCancel(p.open)
		s.idle = time.AfterFunc(idleTime, func() {
			p.mu.Lock()
			defer p.mu.Unlock()
			if s.users == 0 {
				p.dropLocked(s)
			}
		})
	}
	s.users++
	p.slots = append(p.slots, s)
	p.work.Add(1)
	return s, nil
}

func (p *Pool) makeRoomLocked() error {
	if len(p.slots) < maxServers {
		return nil
	}
	unused := slices.IndexFunc(p.slots, func(s *slot) bool { return s.users == 0 })
	if unused < 0 {
		return arenaerr.Busy.Errorf("%d language servers are at work already: try again in a moment", maxServers)
	}
	p.dropLocked(p.slots[unused])
	return nil
}

func (p *Pool) leave(s *slot) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if s.users--; s.life.Err() == nil {
		s.idle.Reset(idleTime)
	}
	p.work.Done()
}

// ask has question put to a file's server, which knows the workspace as it is now.
func ask[Answer any](ctx context.Context, p *Pool, path string, question func(*server, *document) (Answer, error)) (none Answer, err error) {
	w, err := toolkit.Workspace(ctx, p.options.Workspace)
	if err != nil {
		return none, err
	}
	rel, err := w.Resolve(path)
	if err != nil {
		return none, err
	}
	c, err := configFor(p.options.ConfigFile, rel)
	if err != nil {
		return none, err
	}
	s, err := p.enter(w.Dir(), c)
	if err != nil {
		return none, err
	}
	defer p.leave(s)
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return none, arenaerr.From(ctx.Err(), arenaerr.Cancelled)
	}
	doc, err := readDocument(w, rel)
	if err != nil {
		return none, err
	}
	if err := p.freshen(ctx, s, w); err != nil {
		return none, err
	}
	s.server.open(ctx, doc)
	defer s.server.shut(ctx, doc)
	return question(s.server, doc)
}

// freshen tells the slot's server what has changed, or starts one that need not be told.
func (p *Pool) freshen(ctx context.Context, s *slot, w *workspace.Workspace) error {
	files, err := survey(ctx, w, s.config)
	if err != nil {
		return err
	}
	if s.server != nil {
		if s.server.life.Err() == nil && s.server.catchUp(ctx, files) {
			return nil
		}
		s.server.stop()
	}
	place, err := shell.PlaceIn(w, "", p.options.Sandbox)
	if err != nil {
		return err
	}
	place.OwnHome = true // without a sandbox, its caches would land in the workspace
	if s.server, err = start(shell.Inherit(s.life, ctx), &p.work, place, s.config); err != nil {
		return err
	}
	s.server.files = files
	if err = s.server.initialize(ctx); err != nil {
		s.server.stop()
	}
	return err
}
