package agent_test

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor"
	"github.com/arena/arena/runtime"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/store"
)

// failing is a store whose disk can be full.
type failing struct {
	store.Store
	full *atomic.Bool
}

func (f failing) Commit(ctx context.Context, batches []store.Batch) ([]error, error) {
	if f.full.Load() {
		return nil, arenaerr.Storage.Errorf("the disk is full")
	}
	return f.Store.Commit(ctx, batches)
}

func TestAStoreThatFailsAndRecovers(t *testing.T) {
	t.Parallel()
	var full atomic.Bool
	w := onSQLite(t, use("work", job{Key: "a", Hold: true}).Then(use("work", job{Key: "b"})), say("Fine."))
	w.wrapStores(func(s store.Store) store.Store { return failing{s, &full} })
	s := w.start().create()
	s.submit("Go.")
	receive(w, w.holding)
	full.Store(true)
	w.fails(s.call("c", "work").Err(), arenaerr.Storage) // which stops the held call too
	full.Store(false)
	s.ends(1, entry.Interrupted)
	w.contains(s.results()[0], "outcome is unknown")
	w.equal([]any{s.run("Next."), w.ran("a"), w.ran("b"), w.ran("c")}, []any{"Fine.", 1, 0, 0})
}

// blobs notes what is put and counts what is read.
type blobs struct {
	store.Store
	hashes map[string]bool
	reads  atomic.Int64
}

func (b *blobs) PutBlob(ctx context.Context, id string, data []byte) (string, error) {
	hash, err := b.Store.PutBlob(ctx, id, data)
	b.hashes[hash] = true
	return hash, err
}

func (b *blobs) Blob(ctx context.Context, id, hash string) ([]byte, error) {
	b.reads.Add(1)
	return b.Store.Blob(ctx, id, hash)
}

func TestImagesAndLargeOutputsAreStoredOnceAndNotHeld(t *testing.T) {
	w := onSQLite(t, use("read_file", `{"path":"uploads/a.png"}`).Then(use("work", job{Bytes: 1 << 20})), say("Seen."))
	counted := &blobs{hashes: map[string]bool{}}
	w.wrapStores(func(s store.Store) store.Store { counted.Store = s; return counted })
	p := w.start(func(o *agent.Options) { o.CacheBytes = 64 << 10 })
	s := p.create()
	ws, err := s.Workspace()
	w.must(err)
	_, err = ws.Upload("a.png", "", strings.NewReader("\x89PNG\r\n\x1a\n"+strings.Repeat("p", 1<<20)))
	w.must(err)
	_, err = s.Run(w.ctx, agent.Prompt{Text: "Look.", Attachments: []string{"uploads/a.png"}})
	w.must(err)
	w.equal(strings.Count(string(w.lastRequest().Body), "data:image/png;base64,"), 2)
	before := counted.reads.Load()
	s.history()
	w.equal([]int{len(counted.hashes), int(counted.reads.Load() - before), p.Loaded()}, []int{2, 3, 1})
}

func TestATinyCacheLosesNothing(t *testing.T) {
	w := onSQLite(t, showTable("t", 1).Then(askColour), say("One."), say("Two."))
	p := w.start(func(o *agent.Options) { o.CacheBytes = 1 })
	s := p.create()
	s.submit("Go.")
	w.must(s.Answer(w.ctx, nth[entry.InputRequested](s, 1).RequestID, red, ""))
	s.ends(1, entry.Succeeded)
	s.run("Next.")
	p.shutDown()
	w.equal([]int{len(w.lastRequest().Messages), p.Loaded()}, []int{7, 0})
}

func TestASlowFollowerHoldsNothingUpAndLosesNothing(t *testing.T) {
	w := onSQLite(t, say("Hi."), say(slices.Repeat([]string{strings.Repeat("x", 1000)}, 1500)...))
	s := w.start().create()
	s.run("Short.")
	var followed []entry.Entry
	for entries, err := range s.Follow(w.ctx, 0) {
		w.must(err)
		if followed == nil {
			s.run("Long.")
		}
		if followed = append(followed, entries...); int64(len(followed)) >= s.snapshot().Seq {
			break
		}
	}
	w.equal(w.encoded(followed), w.encoded(s.entries()))
}

func TestNPMSessionsOpenInPlace(t *testing.T) {
	const call = `{"role":"assistant","content":"","tool_calls":[{"id":"c","type":"function","function":{"name":"work","arguments":"{}"}}]}`
	const stored = `{"messages":[{"role":"user","content":"Old."},` + call + `,{"role":"tool","tool_call_id":"c","content":"1"},` + call + `]}`
	w := onSQLite(t, say("Fine."))
	dir := filepath.Join(w.dir, "sessions", "old")
	path := filepath.Join(dir, "history.json")
	w.must(os.MkdirAll(dir, 0o700))
	w.must(os.WriteFile(filepath.Join(dir, "session.json"), []byte(`{"version":1,"id":"old","pendingInterruption":true}`), 0o600))
	p := w.start()
	_, err := p.Create(w.ctx, agent.SessionOptions{ID: "old"})
	w.fails(err, arenaerr.Conflict)
	s := p.reopen("old")
	write := func(content string, use func()) {
		w.must(os.WriteFile(path, []byte(content), 0o600))
		use()
		after, err := os.ReadFile(path)
		w.equal([]any{string(after), err}, []any{content, nil})
	}
	for _, damaged := range []string{"", stored[:60]} {
		write(damaged, func() {
			_, err := s.Submit(w.ctx, agent.Prompt{Text: "New."})
			w.fails(err, arenaerr.Corrupt)
			w.contains(err.Error(), path)
		})
	}
	write(stored, func() { s.run("New.") })
	w.equal([]any{s.results()[0], s.toldOfStop()}, []any{"1", true})
	w.contains(s.results()[1], `"interrupted":true`)
}

func TestDeleteKeepsTheAuditTrailAndFreesTheID(t *testing.T) {
	p, s := reach(t, "in a tool")
	other := s.start()
	other.reopen(s.ID()).snapshot()
	s.must(s.Delete(s.ctx))
	_, err := s.Submit(s.ctx, agent.Prompt{Text: "Late."})
	s.fails(err, arenaerr.NotFound)
	s.equal([]any{len(p.audit(s.ID())), errors.Is(os.Remove(filepath.Join(s.dir, "sessions", s.ID())), os.ErrNotExist)}, []any{2, true})
	p.create(agent.SessionOptions{ID: s.ID()})
	s.equal(len(other.reopen(s.ID()).history()), 0)
}

func TestRetentionDeletesOnlyWhatIsUnused(t *testing.T) {
	t.Parallel()
	p, running := reach(t, "in text")
	unused := p.create()
	p.must(unused.call("a", "work").Err())
	p.start(func(o *agent.Options) { o.Retention = time.Millisecond })
	for _, err := range unused.Follow(p.ctx, 0) {
		if err != nil {
			p.fails(err, arenaerr.NotFound)
		}
	}
	p.equal([]any{len(p.audit(unused.ID())), running.snapshot().Turn != nil}, []any{1, true})
}

func TestAuditNamesTheCallAndHidesSecrets(t *testing.T) {
	p := onSQLite(t).start(func(o *agent.Options) { o.Secrets = []string{"known-value"} })
	s := p.create(agent.SessionOptions{User: "u1", Setup: agent.Setup{Profile: "chat"}})
	origin := executor.Origin{Kind: executor.FromGateway, ID: "client"}
	const key = `known-value API_KEY=hidden1 https://u:hidden2@example.test Bearer hidden345`
	call := runtime.Call{ID: "c", Name: "risky", Origin: origin, Params: json.RawMessage(s.encoded(job{Key: key}))}
	s.fails(s.CallForGateway(s.ctx, call, nil).Err(), arenaerr.Waiting)
	s.must(s.Approve(s.ctx, "c", true, "operator"))
	call.Resumed = true
	s.must(s.CallForGateway(s.ctx, call, nil).Err())
	nth[entry.Audited](s, 1)
	got := p.audit("")[0].Audited
	s.equal(got, entry.Audited{
		CallID: "c", Name: "risky", Origin: origin, User: "u1", Profile: "chat", AnsweredBy: "operator",
		Params:   json.RawMessage(`{"key":"[redacted] API_KEY=[redacted] https://u:[redacted]@example.test Bearer [redacted]"}`),
		Decision: runtime.Decision{Effect: runtime.Ask, Rule: "risks"}, Outcome: "success", DurationMS: got.DurationMS,
	})
}

func TestWhatANewerVersionWroteIsRefusedAndKept(t *testing.T) {
	w := onSQLite(t)
	p, newer := w.start(), w.open()
	defer newer.Close()
	refused := func(err error) {
		t.Helper()
		w.fails(err, arenaerr.Corrupt)
		w.contains(err.Error(), "newer version")
	}

	s := p.create()
	lease, err := newer.Claim(w.ctx, s.ID())
	w.must(err)
	written := []store.Record{{Seq: 1, Time: time.UnixMilli(1), Kind: "session.fork", Data: []byte(`{"from":"x"}`)}}
	_, err = newer.Commit(w.ctx, []store.Batch{{Lease: lease, Records: written, Release: true}})
	w.must(err)
	_, err = s.Submit(w.ctx, agent.Prompt{Text: "Go."})
	refused(err)
	kept, err := newer.Read(w.ctx, s.ID(), store.Span{})
	w.equal([]any{kept, err}, []any{written, nil})

	s = p.create()
	const settings = `{"setup":{"offline":true}}`
	w.must(newer.Update(w.ctx, s.ID(), func(info *store.Session) error {
		info.Attributes["agent"] = json.RawMessage(settings)
		return nil
	}))
	_, err = p.Open(w.ctx, s.ID())
	refused(err)
	_, err = s.SetSetup(w.ctx, agent.Setup{})
	refused(err)
	info, err := newer.Session(w.ctx, s.ID())
	w.equal([]any{string(info.Attributes["agent"]), err}, []any{settings, nil})
}
