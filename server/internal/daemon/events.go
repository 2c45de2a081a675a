package daemon

import (
	"errors"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"sync"

	"github.com/google/uuid"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/server/internal/sse"
)

const (
	maxSubscribers = 64 // of a session, in one process
	epochHeader    = "X-Qwen-Event-Epoch"
	streamHeader   = "X-Qwen-SSE-Stream-Id"
)

// headcount knows how many subscribers each session has.
type headcount struct {
	mu     sync.Mutex
	counts map[string]int
}

func (h *headcount) add(session string, n int) (now int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.counts == nil {
		h.counts = map[string]int{}
	}
	h.counts[session] += n
	if now = h.counts[session]; now == 0 {
		delete(h.counts, session)
	}
	return now
}

// subscriber is one stream's place in a session's frames.
type subscriber struct {
	*position
	session   string
	after     int64   // the id that it resumes from
	head      int64   // the newest id when it came
	opening   []frame // to send before all else
	replaying bool    // replay_complete is still due
	ended     bool
}

func (f *Face) subscribe(w http.ResponseWriter, r *http.Request, s *session) error {
	if _, ok := number(r, "maxQueued", 0, 16, 2048); !ok { // checked, though nothing is ever queued
		return refuse(http.StatusBadRequest, "invalid_max_queued", "maxQueued is a whole number from 16 to 2048")
	}
	defer f.subscribers.add(s.ID(), -1)
	if f.subscribers.add(s.ID(), 1) > maxSubscribers {
		return refuse(http.StatusTooManyRequests, "subscriber_limit_exceeded",
			fmt.Sprintf("the session has %d subscribers already", maxSubscribers), "limit", maxSubscribers)
	}
	ctx := r.Context()
	head, err := s.head(ctx)
	if err != nil {
		return err
	}
	if err := f.checkOpen(ctx, s); err != nil {
		return err
	}
	w.Header().Set(epochHeader, s.epoch())
	w.Header().Set(streamHeader, uuid.NewString())
	w.Header().Add("Access-Control-Expose-Headers", epochHeader+", "+streamHeader)
	stream, err := sse.OpenWith(w, "retry: 3000\n\n")
	if err != nil {
		return err
	}
	defer stream.Close()
	return s.place(r.Header, head).follow(r, s, stream)
}

// place returns the subscriber that a request's cursor stands for.
func (s *session) place(header http.Header, head *position) *subscriber {
	sub := &subscriber{position: head, session: s.ID(), after: head.ID, head: head.ID}
	cursor, err := strconv.ParseUint(header.Get("Last-Event-ID"), 10, 63)
	if errors.Is(err, strconv.ErrSyntax) {
		return sub
	}
	sub.after, sub.replaying = int64(cursor), true //nolint:gosec // it has 63 bits
	epoch := header.Get(epochHeader)
	if foreign := epoch != "" && epoch != s.epoch(); foreign || sub.after > head.ID {
		data := object{"reason": "epoch_reset", "lastDeliveredId": sub.after, "earliestAvailableId": 1}
		if foreign {
			data["detail"] = "epoch_mismatch"
		}
		sub.after, sub.opening = 0, []frame{{Version: 1, Type: "state_resync_required", Data: data}}
	}
	if sub.after < head.ID {
		sub.position = s.checkpoint(math.MaxInt64, sub.after)
	}
	return sub
}

func (sub *subscriber) follow(r *http.Request, s *session, stream *sse.Stream) error {
	send := func(entries []entry.Entry) error {
		return stream.Send(func(batch sse.Batch) error {
			sub.write(batch, entries)
			return nil
		})
	}
	if err := send(nil); err != nil {
		return err
	}
	for entries, err := range s.Follow(r.Context(), sub.Seq) {
		switch {
		case r.Context().Err() != nil, errors.Is(err, arenaerr.Closed): // the session outlives the server, so the client just reconnects
			return nil
		case errors.Is(err, arenaerr.NotFound):
			sub.opening = []frame{{Version: 1, Type: "session_died", Data: object{"sessionId": sub.session, "reason": "deleted"}}}
		case err != nil:
			sub.opening = []frame{{Version: 1, Type: "stream_error", Data: object{"error": err.Error()}}}
		}
		if err := send(entries); err != nil || sub.ended {
			return err
		}
	}
	return nil
}

func (sub *subscriber) write(batch sse.Batch, entries []entry.Entry) {
	for _, f := range sub.opening {
		batch.Named(0, f.Type, f)
	}
	sub.opening = nil
	sub.endReplay(batch)
	for _, e := range entries {
		for _, f := range sub.advance(sub.session, e) {
			if f.ID <= sub.head {
				f = f.asPast()
			}
			if f.ID > sub.after {
				batch.Named(f.ID, f.Type, f)
			}
			if sub.ended = f.Type == sessionClosed; sub.ended {
				return
			}
		}
		sub.endReplay(batch)
	}
}

func (sub *subscriber) endReplay(batch sse.Batch) {
	if !sub.replaying || sub.ID < sub.head {
		return
	}
	sub.replaying = false
	data := object{"replayedCount": sub.head - sub.after}
	if sub.head > sub.after {
		data["lastReplayedEventId"], data["lastEventId"] = sub.head, sub.head
	}
	batch.Named(0, "replay_complete", frame{Version: 1, Type: "replay_complete", Data: data})
}
