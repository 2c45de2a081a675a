package script

import (
	"context"
	"slices"
	"sync"
	"time"

	arenaerr "github.com/arena/arena/errors"
)

// Pool owns the worker processes. It is safe for concurrent use.
type Pool struct {
	options          Options
	running, waiting chan struct{} // each script holds a place in one
	open             context.Context
	shut             context.CancelFunc
	active           sync.WaitGroup // jobs and processes

	mu   sync.Mutex
	idle []*process // the last used is last
}

// NewPool returns a pool that has no worker yet. The program must have called [Main].
func NewPool(options Options) (*Pool, error) {
	if !hooked.Load() {
		return nil, arenaerr.Configuration.Errorf("scripts run in a copy of this program, which is not set up for that: " +
			`add script.Main() as the first line of main (in tests, of TestMain), from "github.com/arena/arena/executor/script"`)
	}
	options, err := options.withDefaults()
	if err != nil {
		return nil, err
	}
	p := &Pool{options: options, running: make(chan struct{}, options.MaxRunning), waiting: make(chan struct{}, options.MaxWaiting)}
	p.open, p.shut = context.WithCancel(context.Background())
	return p, nil
}

// Close ends running scripts with the code Closed, and returns once they and all
// workers are gone. A tool that a script has called must not call it.
func (p *Pool) Close() error {
	p.mu.Lock()
	p.shut()
	for _, worker := range p.idle {
		worker.retirement.Stop()
		worker.kill()
	}
	p.idle = nil
	p.mu.Unlock()
	p.active.Wait()
	return nil
}

func errClosed() *arenaerr.Error { return arenaerr.Closed.Errorf("the script pool is closed") }

// admit counts a job as active, unless the pool is closed.
func (p *Pool) admit() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.open.Err() != nil {
		return false
	}
	p.active.Add(1)
	return true
}

// take returns the idle worker whose cache is warmest, or else a new one.
func (p *Pool) take(ctx context.Context) (*process, error) {
	p.mu.Lock()
	for len(p.idle) > 0 {
		worker := p.idle[len(p.idle)-1]
		p.idle = p.idle[:len(p.idle)-1]
		worker.retirement.Stop()
		if worker.alive() {
			p.mu.Unlock()
			return worker, nil
		}
		worker.kill()
	}
	p.mu.Unlock()
	return startProcess(ctx, p.options.workerLimits(), &p.active)
}

// put keeps a worker for the next script.
func (p *Pool) put(worker *process) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.open.Err() != nil || len(p.idle) == p.options.MaxRunning {
		worker.kill()
		return
	}
	p.idle = append(p.idle, worker)
	worker.retirement = time.AfterFunc(p.options.IdleTimeout, func() { p.retire(worker) })
}

func (p *Pool) retire(worker *process) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if i := slices.Index(p.idle, worker); i >= 0 {
		p.idle = slices.Delete(p.idle, i, i+1)
		worker.kill()
	}
}
