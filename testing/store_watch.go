package arenatest

import (
	"context"
	"sync"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/store"
)

// storePatience is how long to wait for what must happen before giving up on it.
const storePatience = 30 * time.Second

// storeWatch is a running Watch.
type storeWatch struct {
	storeProcess
	stop  context.CancelFunc
	ended chan error
	wake  chan struct{}
	seen  sync.Map
}

func (s storeSuite) startWatch(p storeProcess) *storeWatch {
	ctx, stop := context.WithCancel(p.ctx)
	w := &storeWatch{storeProcess: p, stop: stop, ended: make(chan error, 1), wake: make(chan struct{}, 1)}
	var running sync.WaitGroup
	running.Go(func() {
		w.ended <- p.Watch(ctx, func(id string) {
			w.seen.Store(id, true)
			select {
			case w.wake <- struct{}{}:
			default:
			}
		})
	})
	s.Cleanup(func() {
		stop()
		running.Wait()
	})
	return w
}

func (w *storeWatch) reports(ids ...string) {
	w.t.Helper()
	timeout := time.After(storePatience)
	for len(ids) > 0 {
		if _, seen := w.seen.LoadAndDelete(ids[0]); seen {
			ids = ids[1:]
			continue
		}
		select {
		case <-w.wake:
		case err := <-w.ended:
			w.t.Fatalf("Watch ended early, with error %v", err)
		case <-timeout:
			w.t.Fatalf("Watch did not report session %q", ids[0])
		}
	}
}

func (w *storeWatch) ends() {
	w.t.Helper()
	select {
	case err := <-w.ended:
		w.ok(err)
	case <-time.After(storePatience):
		w.t.Fatalf("Watch did not end")
	}
}

func (s storeSuite) watch() {
	other := s.open()
	leases := map[string]store.Lease{}
	for _, id := range []string{"early", "milestone", "fragment", "posted", "deleted", "later"} {
		leases[id] = other.begin(id)
	}
	add := func(id string, classes ...store.Class) {
		other.commit(store.Batch{Lease: leases[id], Records: storeRecords(1, classes...)})
	}
	add("deleted", store.Fragment, store.Fragment, store.Fragment)

	p := s.open()
	add("early", store.Fragment)
	p.commit(store.Batch{Lease: p.begin("own"), Records: storeRecords(1, store.Milestone)}) // must not hide the above
	w := s.startWatch(p)
	w.reports("early")

	add("milestone", store.Milestone)
	add("fragment", store.Fragment)
	other.ok(other.Create(other.ctx, store.Session{ID: "created"}, storeRecords(1, store.Milestone, store.Fragment)))
	w.reports("milestone", "fragment", "created")
	other.ok(other.Post(other.ctx, "posted", []byte("letter")))
	w.reports("posted")
	other.take(leases["posted"])
	other.ok(other.Post(other.ctx, "own", []byte("letter")))
	w.reports("own")

	// What follows the removal of the newest records is news too.
	other.ok(other.Delete(other.ctx, leases["deleted"]))
	other.ok(other.Delete(other.ctx, other.claim("created")))
	add("later", store.Fragment)
	w.reports("deleted", "created", "later")
}

func (s storeSuite) watchEnds() {
	p, other := s.open(), s.open()
	change := func(id string) {
		other.ok(other.Create(other.ctx, store.Session{ID: id}, storeRecords(1, store.Milestone)))
	}
	first := s.startWatch(p)
	change("during")
	first.reports("during")
	ctx, cancel := context.WithTimeout(p.ctx, storePatience)
	defer cancel()
	p.fails("a second Watch", p.Watch(ctx, func(string) {}), arenaerr.Conflict)
	first.stop()
	first.ends()

	change("between")
	second := s.startWatch(p)
	second.reports("between")
	p.ok(p.Close())
	second.ends()
}
