package thread

import (
	"context"
	"net/http"
	"slices"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/server/internal/sse"
)

// Outbox holds a narrator's events until they are sent.
type Outbox[E any] struct{ events []E }

// Add takes an event.
func (o *Outbox[E]) Add(event E) { o.events = append(o.events, event) }

// Drain writes the events, and forgets them.
func (o *Outbox[E]) Drain(batch sse.Batch) error {
	for _, event := range o.events {
		batch.Data(event)
	}
	o.events = nil
	return nil
}

// CancelsOnHangUp reads the query's hangup. A stock client stops by hanging up, which
// looks the same as a lost connection, so its address says which it is to mean.
func CancelsOnHangUp(r *http.Request) (bool, error) {
	choice := r.URL.Query().Get("hangup")
	if choice != "" && choice != "cancel" && choice != "continue" {
		return false, arenaerr.Validation.Errorf("hangup must be cancel or continue, not %.200q", choice)
	}
	return choice == "cancel", nil
}

// Stream is a reply that tells a turn until it ends or waits for the client.
type Stream struct {
	// Turn is the one to tell. If it is empty, the stream ends as the reader's last turn did.
	Turn           string
	Drain          func(sse.Batch) error // writes what the narrator has said
	CancelOnHangUp bool
	Trailer        string // if set, the data of a last event
}

// Serve answers a request with the rest of a turn.
func (r *Reader) Serve(ctx context.Context, w http.ResponseWriter, s Stream) (err error) {
	told := false
	defer func() {
		if !told && s.CancelOnHangUp && (ctx.Err() != nil || err != nil) {
			_, _ = r.session.CancelTurn(context.WithoutCancel(ctx), s.Turn) // nobody is left to tell
		}
	}()
	out, err := sse.Open(w)
	if err != nil {
		return err
	}
	defer out.Close()
	var unsent error
	failure := r.follow(ctx, s.Turn, func() error {
		unsent = out.Send(s.Drain)
		return unsent
	})
	if unsent != nil || ctx.Err() != nil {
		return unsent
	}
	if told = true; failure != nil {
		r.narrator.Fail(arenaerr.From(failure, arenaerr.Internal))
	}
	return out.Send(func(batch sse.Batch) error {
		err := s.Drain(batch)
		if s.Trailer != "" {
			batch.Line(s.Trailer)
		}
		return err
	})
}

func (r *Reader) follow(ctx context.Context, turn string, flush func() error) error {
	if turn == "" {
		if r.ended == nil {
			r.ended = &entry.TurnEnded{Outcome: entry.Succeeded}
		}
		r.narrator.End(*r.ended)
		return nil
	}
	rest := func() (paused bool, err error) {
		requests, err := r.waiting(ctx)
		if err != nil {
			return false, err
		} else if len(requests) == 0 {
			return false, flush()
		}
		r.narrator.Wait(requests)
		return true, nil
	}
	if paused, err := rest(); paused || err != nil {
		return err
	}
	for entries, err := range r.session.Follow(ctx, r.seq) {
		if err != nil {
			return err
		}
		for _, e := range entries {
			if ended, err := r.advance(ctx, turn, e); ended || err != nil {
				return err
			}
		}
		if paused, err := rest(); paused || err != nil {
			return err
		}
	}
	return nil // Follow ends only with an error
}

// advance takes the next entry, and reports whether the turn is over.
func (r *Reader) advance(ctx context.Context, turn string, e entry.Entry) (bool, error) {
	if dropped, ok := e.Body.(entry.Dequeued); ok && slices.Contains(dropped.IDs, turn) {
		r.narrator.End(entry.TurnEnded{Outcome: entry.Cancelled})
		return true, nil
	}
	if _, started := e.Body.(entry.TurnStarted); r.turn != turn && (!started || e.Turn != turn) {
		r.passOver(e)
		return false, nil
	}
	if err := r.take(ctx, e); err != nil || r.ended == nil {
		return false, err
	}
	r.narrator.End(*r.ended)
	return true, nil
}
