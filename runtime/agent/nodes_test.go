package agent_test

import (
	"context"
	"encoding/json"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/store"
	arenatest "github.com/arena/arena/testing"
)

func TestEveryCommandReachesAnOwnerInAnotherProcess(t *testing.T) {
	w := inMemory(t, showTable("table", 1), arenatest.Call("work", job{Hold: true}),
		arenatest.Say("steered"), arenatest.Say("followed"), arenatest.Say("queued"))
	owner := w.start().create()
	owner.submit("go")
	receive(w, w.holding)
	s := w.start(asGuest).reopen(owner.ID())

	_, err := s.Submit(w.ctx, agent.Prompt{Text: "too early"})
	w.fails(err, arenaerr.Busy)
	for _, send := range []func(context.Context, agent.Prompt) (agent.Receipt, error){s.Steer, s.FollowUp, s.Enqueue} {
		_, err := send(w.ctx, agent.Prompt{Text: "more"})
		w.must(err)
	}
	w.must(s.SetName(w.ctx, "named"))
	first, again := s.call("outside", "work"), s.call("outside", "work")
	w.equal([]any{first.Success, again.Data, w.ran("outside")}, []any{true, first.Data, 1})
	table := s.Widget("table")
	revision, err := table.SetState(w.ctx, 1, json.RawMessage(`{}`))
	w.must(err)
	_, err = table.SetState(w.ctx, 1, json.RawMessage(`{}`))
	w.fails(err, arenaerr.Conflict)
	seen, err := owner.Widget("table").Get(w.ctx)
	w.must(err)
	w.equal(seen.Revision, revision)
	w.must(table.Unmount(w.ctx, "closed"))
	now := owner.snapshot()
	w.equal([]any{len(now.Queue), now.Preferences.Name, len(all[entry.WidgetUnmounted](s))}, []any{3, "named", 1})

	w.release <- struct{}{}
	s.ends(2, entry.Succeeded)
	w.equal(len(all[entry.Delivered](s)), 2)
}

func TestADeposedOwnerStopsItsTool(t *testing.T) {
	w := inMemory(t, arenatest.Call("work", job{Hold: true}), arenatest.Say("again"))
	other, own := w.open(), w.open()
	defer other.Close()
	s := w.start(func(o *agent.Options) { w.must(o.Store.Close()); o.Store = own }).create()
	s.submit("go")
	receive(w, w.holding)
	_, err := own.Claim(w.ctx, s.ID()) // which ends the lease that the turn has
	w.must(err)
	w.must(other.Post(w.ctx, s.ID(), []byte("{}")))

	for now, err := s.Snapshot(w.ctx); err != nil || now.Turn != nil; now, err = s.Snapshot(w.ctx) {
		w.must(w.ctx.Err())
		time.Sleep(10 * time.Millisecond) // followers are ended by the failure, so there is no event
	}
	s.ends(1, entry.Interrupted)
	w.equal(s.run("go on"), "again")
}

// claimWatcher is a store that calls before ahead of each claim.
type claimWatcher struct {
	store.Store
	before func()
}

func (s claimWatcher) Claim(ctx context.Context, id string) (store.Lease, error) {
	s.before()
	return s.Store.Claim(ctx, id)
}

func TestAProcessPassesOverOrphansThatAnotherHasAdopted(t *testing.T) {
	const orphans = 300
	w := inMemory(t)
	dead := w.start(asGuest)
	for range orphans {
		_, err := dead.Store().Claim(w.ctx, dead.create().ID())
		w.must(err)
	}
	dead.crash()

	var claims atomic.Int64
	overtake := sync.OnceFunc(func() {
		left, err := w.start().Store().Orphans(w.ctx)
		if err != nil || len(left) > 0 {
			t.Errorf("a process on its own left %d orphans: %v", len(left), err)
		}
	})
	w.start(func(o *agent.Options) { o.Store = claimWatcher{o.Store, func() { claims.Add(1); overtake() }} })
	if n := claims.Load(); n == 0 || n > orphans/2 {
		t.Errorf("it claimed %d of %d sessions, though another had put them in order", n, orphans)
	}
}

func TestDrainLetsATurnEnd(t *testing.T) {
	w := inMemory(t, arenatest.Call("work", job{Hold: true}), arenatest.Say("done"))
	p := w.start()
	s := p.create()
	s.submit("go")
	receive(w, w.holding)
	w.must(p.Ready(w.ctx))

	over, cancel := context.WithCancel(w.ctx)
	cancel()
	p.Drain(over)
	w.fails(p.Ready(w.ctx), arenaerr.Closed)
	w.release <- struct{}{}
	p.Drain(w.ctx)
	p.shutDown()
	w.start().reopen(s.ID()).ends(1, entry.Succeeded)
}
