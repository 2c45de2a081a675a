package sessionlog

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/internal/wait"
	"github.com/arena/arena/runtime/store"
)

const (
	maxDeltaBytes   = 32 << 10  // where merging stops, so that frames stay small
	maxPendingBytes = 512 << 10 // past this, a stream waits for the store
)

// Writer appends to one session under one lease. Once a commit has failed, all
// its methods fail: what follows a gap must not be written.
type Writer struct {
	log     *Log
	lease   store.Lease
	settled sync.Cond

	head      int64
	pending   parcel
	tail      []byte // the text of the last pending entry, while deltas may join it
	version   int64  // counts changes to pending
	committed int64  // the version that the store has
	err       error
	waiting   []callback
}

// callback is due once the store has a version.
type callback struct {
	version int64
	call    func()
}

// parcel is a writer's share of one commit.
type parcel struct {
	store.Batch
	writer  *Writer // nil while the parcel is empty
	entries []entry.Entry
	size    int
	version int64
}

// Claim takes a session's lease, or fails with Busy.
func (l *Log) Claim(ctx context.Context, id string) (*Writer, error) {
	lease, err := l.store.Claim(ctx, id)
	if err != nil {
		return nil, err
	}
	w := &Writer{log: l, lease: lease, head: lease.Head}
	w.settled.L = &l.mu
	return w, nil
}

// Lease returns the writer's lease.
func (w *Writer) Lease() store.Lease { return w.lease }

// Append queues entries for one and the same commit, and returns them numbered.
// It does not wait for that commit: Sync does.
func (w *Writer) Append(ctx context.Context, turn string, bodies ...entry.Body) ([]entry.Entry, error) {
	entries, records := make([]entry.Entry, len(bodies)), make([]store.Record, len(bodies))
	size, at := 0, now()
	for i, body := range bodies {
		entries[i] = entry.Entry{Time: at, Turn: turn, Body: body}
		record, encodedSize, err := w.log.encode(ctx, w.lease.Session, entries[i])
		if err != nil {
			return nil, err
		}
		records[i], size = record, size+encodedSize
	}
	w.log.mu.Lock()
	defer w.log.mu.Unlock()
	if err := w.touchLocked(); err != nil {
		return nil, err
	}
	w.endTailLocked()
	for i := range entries {
		w.head++
		entries[i].Seq, records[i].Seq = w.head, w.head
	}
	w.pending.entries = append(w.pending.entries, entries...)
	w.pending.Records = append(w.pending.Records, records...)
	w.pending.size += size
	return entries, nil
}

// Stream queues a delta, as part of the one before it if that is still waiting.
func (w *Writer) Stream(turn string, delta entry.Delta) error {
	w.log.mu.Lock()
	defer w.log.mu.Unlock()
	if err := w.touchLocked(); err != nil {
		return err
	}
	if !w.continuesLocked(delta) {
		w.endTailLocked()
		w.head++
		w.pending.entries = append(w.pending.entries, entry.Entry{Seq: w.head, Time: now(), Turn: turn, Body: delta})
		w.pending.Records = append(w.pending.Records, store.Record{}) // encoded once it can grow no more
	}
	w.tail = append(w.tail, delta.Text...)
	if w.pending.size += len(delta.Text); w.pending.size > maxPendingBytes {
		return w.syncLocked()
	}
	return nil
}

func (w *Writer) lastDeltaLocked() (last entry.Delta, ok bool) {
	if n := len(w.pending.entries); n > 0 {
		last, ok = w.pending.entries[n-1].Body.(entry.Delta)
	}
	return last, ok
}

func (w *Writer) continuesLocked(delta entry.Delta) bool {
	last, ok := w.lastDeltaLocked()
	return ok && last.Lane == delta.Lane && last.CallID == delta.CallID && !delta.First && len(w.tail) < maxDeltaBytes
}

func (w *Writer) endTailLocked() {
	if last, ok := w.lastDeltaLocked(); ok && len(w.tail) > len(last.Text) {
		last.Text = string(w.tail)
		w.pending.entries[len(w.pending.entries)-1].Body = last
	}
	w.tail = w.tail[:0]
}

// Describe sets, with the next commit, what the catalog says of the session.
func (w *Writer) Describe(status store.Status, title string) {
	w.log.mu.Lock()
	defer w.log.mu.Unlock()
	if w.touchLocked() == nil {
		w.pending.Status, w.pending.Title = status, cmp.Or(w.pending.Title, title)
	}
}

// Release ends the lease with the next commit. Only Sync may follow.
func (w *Writer) Release() {
	w.log.mu.Lock()
	defer w.log.mu.Unlock()
	if w.touchLocked() == nil {
		w.endTailLocked()
		w.pending.Release, w.tail = true, nil
	}
}

// AfterCommit has call called once all that has been queued is committed, and never
// if that fails. Call must not block, or use the log.
func (w *Writer) AfterCommit(call func()) {
	w.log.mu.Lock()
	defer w.log.mu.Unlock()
	w.waiting = append(w.waiting, callback{w.version, call})
	w.callBackLocked()
}

func (w *Writer) callBackLocked() {
	for len(w.waiting) > 0 && w.waiting[0].version <= w.committed {
		w.waiting[0].call()
		w.waiting = w.waiting[1:]
	}
}

// Sync returns once all that has been queued is committed, or has failed.
func (w *Writer) Sync() error {
	w.log.mu.Lock()
	defer w.log.mu.Unlock()
	return w.syncLocked()
}

func (w *Writer) syncLocked() error {
	if w.pending.writer != nil {
		wait.Wake(w.log.hurry)
	}
	for target := w.version; w.committed < target; w.settled.Wait() {
		if w.err != nil {
			return w.err
		}
	}
	return nil
}

// touchLocked prepares for a change to pending.
func (w *Writer) touchLocked() error {
	if w.err == nil && w.log.closing {
		return ErrClosed
	}
	if w.err != nil {
		return w.err
	}
	w.version++
	if w.pending.writer == nil {
		w.pending.writer = w
		w.log.dirty = append(w.log.dirty, w)
		wait.Wake(w.log.work)
	}
	return nil
}

func (w *Writer) takeLocked() parcel {
	w.endTailLocked()
	p := w.pending
	p.Lease, p.version = w.lease, w.version
	w.pending = parcel{}
	return p
}

func (w *Writer) settleLocked(version int64, err error) {
	if w.err = err; err == nil {
		w.committed = version
		w.callBackLocked()
	}
	w.settled.Broadcast()
}

// seal encodes the parcel's deltas.
func (p *parcel) seal() store.Batch {
	for i, e := range p.entries {
		if p.Records[i].Seq == 0 {
			p.Records[i], _ = entry.Encode(e) // a delta is only strings
		}
	}
	return p.Batch
}

// now is as fine as a store's clock, so that live and replayed entries are equal.
func now() time.Time { return time.UnixMilli(time.Now().UnixMilli()) }
