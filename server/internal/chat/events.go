package chat

import (
	"context"
	"errors"
	"net/http"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/server/internal/auth"
	"github.com/arena/arena/server/internal/jsonout"
	"github.com/arena/arena/server/internal/sse"
)

// subscriber is one event stream's place in a session's log.
type subscriber struct {
	session *agent.Session
	after   int64 // the event id that it resumes from
	// historyFrom is the first entry whose data-messages it gets. The turns that
	// ended before are in that one too.
	historyFrom    int64
	withoutHistory bool
}

func streamEvents(w http.ResponseWriter, r *http.Request, caller auth.Caller) error {
	ctx := r.Context()
	// A client sends its message once it has the headers, so the place is fixed first.
	s, err := subscribe(r, caller.Session)
	if err != nil {
		return err
	}
	stream, err := sse.Open(w)
	if err != nil {
		return err
	}
	defer stream.Close()
	for entries, err := range s.session.Follow(ctx, max(s.after/idsPerEntry-1, 0)) {
		if ctx.Err() != nil || errors.Is(err, arenaerr.Closed) || errors.Is(err, arenaerr.NotFound) {
			break
		} else if err != nil {
			return err
		}
		if err := stream.Send(func(batch sse.Batch) error { return s.write(ctx, batch, entries) }); err != nil {
			return err
		}
	}
	return nil
}

func subscribe(r *http.Request, session *agent.Session) (subscriber, error) {
	// Clients retry a refused stream in silence and for ever. So one with a damaged
	// history connects, and hears of the damage when it sends its message.
	now, err := session.Snapshot(r.Context())
	if err != nil && !errors.Is(err, arenaerr.Corrupt) {
		return subscriber{}, err
	}
	s := subscriber{session: session, historyFrom: now.LastTurnEnd, withoutHistory: r.URL.Query().Get("messages") == "false"}
	s.after, err = resumePoint(r.Context(), session, r.Header.Get("Last-Event-ID"), now.Seq)
	return s, err
}

func (s subscriber) write(ctx context.Context, batch sse.Batch, entries []entry.Entry) error {
	for _, e := range entries {
		for i, frame := range framesOf(s.session.ID(), e) {
			id := eventID(e.Seq, i)
			switch _, isHistory := frame.(historyFrame); {
			case id <= s.after:
			case !isHistory:
				batch.Event(id, frame)
			case !s.withoutHistory && e.Seq >= s.historyFrom:
				if err := batch.LongEvent(id, func(out *jsonout.Writer) error { return s.writeHistory(ctx, out, e.Seq) }); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (s subscriber) writeHistory(ctx context.Context, out *jsonout.Writer, through int64) error {
	now, err := s.session.Snapshot(ctx)
	if err != nil {
		return err
	}
	out.Raw(`{"type":"data-messages","data":{"messages":`)
	err = out.Messages(now.MessagesThrough(ctx, through))
	if errors.Is(err, arenaerr.Corrupt) || errors.Is(err, arenaerr.NotFound) {
		// A reconnect would stop here again, and never get to the turn's end.
		out.Raw(`,"error":`)
		out.Value(err.Error())
		err = nil
	}
	out.Raw("}}")
	return err
}
