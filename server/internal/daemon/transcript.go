package daemon

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"net/http"

	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/server/internal/auth"
	"github.com/arena/arena/server/internal/httpjson"
)

const (
	defaultRecords = 100
	maxRecords     = 500
)

// stretch is what remains to be read of a transcript, as a cursor has it.
type stretch struct {
	After    int64 `json:"a"`
	Through  int64 `json:"t"`
	Backward bool  `json:"b,omitempty"`
}

// message is one record of a transcript: a prompt, a reply or a call's result.
type message struct {
	seq    int64
	events []frame
}

func (f *Face) transcript(w http.ResponseWriter, r *http.Request, caller auth.Caller) error {
	s, err := f.transcribed(r, caller)
	if err != nil {
		return err
	}
	limit, ok := number(r, "limit", defaultRecords, 1, maxRecords)
	if !ok {
		return refuse(http.StatusBadRequest, "invalid_transcript_limit", fmt.Sprintf("limit is a whole number from 1 to %d", maxRecords))
	}
	rest, err := s.stretchOf(r)
	if err != nil {
		return err
	}
	page, more, err := s.page(r.Context(), rest, int(limit))
	if err != nil {
		return err
	}
	events := []frame{}
	for _, m := range page {
		events = append(events, m.events...)
	}
	reply := object{
		"v": 1, "sessionId": s.ID(), "events": events, "hasMore": more,
		"startTime": httpjson.Time(s.Info().Created), "lastUpdated": httpjson.Time(s.Info().Updated),
	}
	if more {
		if rest.Backward {
			rest.Through = page[0].seq - 1
		} else {
			rest.After = page[len(page)-1].seq
		}
		encoded, _ := json.Marshal(rest) // numbers
		reply["nextCursor"] = base64.RawURLEncoding.EncodeToString(append(s.sign("transcript", encoded), encoded...))
	}
	return httpjson.Reply(w, http.StatusOK, reply)
}

// transcribed returns the session in the path, which may be closed.
func (f *Face) transcribed(r *http.Request, caller auth.Caller) (*session, error) {
	s, err := f.find(r.Context(), r.PathValue("id"), caller)
	if err == nil && r.PathValue("workspace") != "" {
		place, err := f.named(r)
		if err != nil {
			return nil, err
		} else if s != nil && s.Dir != place.Dir {
			s = nil
		}
	}
	if err == nil && s == nil {
		err = notFound(r.PathValue("id"))
	}
	return s, err
}

func (s *session) stretchOf(r *http.Request) (rest stretch, err error) {
	query := r.URL.Query()
	direction := query.Get("direction")
	switch {
	case query.Has("atRecordId") || query.Has("beforeRecordId") || query.Has("snapshot"):
		return rest, malformed("atRecordId, beforeRecordId and snapshot are not supported: page with cursor")
	case direction != "" && direction != "forward" && direction != "backward":
		return rest, malformed("direction is forward or backward")
	}
	now, err := s.Snapshot(r.Context())
	switch {
	case err != nil:
		return rest, err
	case now.Turn == nil && now.LastTurnEnd == 0:
		return rest, refuse(http.StatusNotFound, "session_not_found", "the session has no transcript yet", "sessionId", s.ID())
	case !query.Has("cursor"):
		return stretch{Through: now.Seq, Backward: direction == "backward"}, nil
	}
	signed, err := base64.RawURLEncoding.DecodeString(query.Get("cursor"))
	if err != nil || len(signed) < sha256.Size || !hmac.Equal(signed[:sha256.Size], s.sign("transcript", signed[sha256.Size:])) ||
		json.Unmarshal(signed[sha256.Size:], &rest) != nil {
		return rest, refuse(http.StatusBadRequest, "invalid_transcript_cursor", httpjson.ErrBadCursor.Error())
	}
	if rest.Through > now.Seq { // the store was put back from a backup
		return rest, refuse(http.StatusConflict, "transcript_snapshot_unavailable", "the transcript is shorter than it was: start again without a cursor")
	}
	return rest, nil
}

// page returns the first or the last messages of a stretch, oldest first.
func (s *session) page(ctx context.Context, rest stretch, limit int) (page []message, more bool, err error) {
	err = s.walk(ctx, s.checkpoint(rest.After, math.MaxInt64), func(e entry.Entry, frames []frame) bool {
		if e.Seq <= rest.After || e.Seq > rest.Through {
			return e.Seq <= rest.Through
		}
		events := transcribe(e, frames)
		if events == nil {
			return true
		}
		if more = len(page) == limit; more && !rest.Backward {
			return false
		} else if more {
			page = page[1:]
		}
		page = append(page, message{e.Seq, events})
		return true
	})
	return page, more, err
}

// transcribe returns the events of an entry that is a message. A reply comes whole,
// in place of its deltas.
func transcribe(e entry.Entry, frames []frame) (events []frame) {
	add := func(body any) { events = append(events, frame{Version: 1, Type: sessionUpdate, Data: body}) }
	switch body := e.Body.(type) {
	case entry.StepEnded:
		if body.Message.Reasoning != "" {
			add(spoken(entry.Reasoning, body.Message.Reasoning))
		}
		if body.Message.Content != "" {
			add(spoken(entry.Text, body.Message.Content))
		}
	case entry.TurnStarted, entry.Delivered, entry.CallInvoked, entry.CallEnded:
	default:
		return nil
	}
	for _, f := range frames {
		if data, ok := f.Data.(update); ok {
			add(data.Update)
		}
	}
	return events
}
