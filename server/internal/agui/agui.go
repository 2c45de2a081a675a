// Package agui is the face that speaks AG-UI 1.0. A run is the stretch of a turn
// up to its end, or to where it waits for the client.
package agui

import (
	"cmp"
	"context"
	"net/http"

	"github.com/google/uuid"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/server/internal/auth"
	"github.com/arena/arena/server/internal/httpjson"
	"github.com/arena/arena/server/internal/route"
	"github.com/arena/arena/server/internal/thread"
)

// Face serves AG-UI.
type Face struct{ Threads *thread.Threads }

// Routes returns the face's table.
func (f *Face) Routes() []route.Route {
	return []route.Route{
		{Method: http.MethodPost, Path: "/api/ag-ui", Credential: auth.Client, Handle: f.run, Fail: fail},
		{Method: http.MethodPost, Path: "/api/ag-ui/{thread}/cancel", Credential: auth.Client, Handle: f.Threads.Cancel, Fail: fail},
	}
}

func fail(w http.ResponseWriter, err *arenaerr.Error) error {
	httpjson.SetFailureHeaders(w, err)
	return httpjson.Reply(w, httpjson.Status(err.Code), runError(err))
}

func (f *Face) run(w http.ResponseWriter, r *http.Request, caller auth.Caller) error {
	cancels, err := thread.CancelsOnHangUp(r)
	if err != nil {
		return err
	}
	var in input
	if err := httpjson.ReadUpTo(r, thread.MaxBodyBytes, &in); err != nil {
		return err
	}
	out := &run{ctx: r.Context(), thread: in.ThreadID, id: cmp.Or(in.RunID, uuid.NewString())}
	out.narrator = newNarrator(out, out.outbox.Add)
	if err := f.open(r, caller, in, out); err != nil {
		return err
	}
	return out.reader.Serve(r.Context(), w, thread.Stream{Turn: out.turn, Drain: out.outbox.Drain, CancelOnHangUp: cancels})
}

// open carries out what the input asks for, and brings the run to where its client is.
func (f *Face) open(r *http.Request, caller auth.Caller, in input, out *run) error {
	replies, err := in.replies()
	if err != nil {
		return err
	}
	if message, ok, err := in.lastMessage(); err != nil {
		return err
	} else if ok {
		message.Replies = replies
		turn, err := f.Threads.Say(r, caller, in.ThreadID, message)
		if err != nil {
			return err
		} else if turn.New {
			out.start(turn.Session, turn.ID, turn.After)
			return nil
		}
	}
	session, err := f.Threads.Find(r.Context(), caller, in.ThreadID)
	if err != nil {
		return err
	} else if session == nil {
		out.start(nil, "", 0)
		return nil
	}
	now, err := session.Snapshot(r.Context())
	if err != nil {
		return err
	}
	taken, err := thread.Settle(r.Context(), session, now, replies, caller.Name())
	if err != nil {
		return err
	} else if len(taken) == 0 {
		return out.rejoin(session, now)
	}
	return out.resume(session, now.Turn, taken)
}

// run is one request's stream.
type run struct {
	ctx        context.Context // the request's, for a narrator that has to read the log again
	thread, id string

	outbox   thread.Outbox[event]
	narrator *narrator
	session  *agent.Session
	reader   *thread.Reader
	turn     string
}

func (r *run) start(session *agent.Session, turn string, after int64) {
	r.session, r.turn, r.reader = session, turn, thread.NewReader(session, r.narrator, after)
	started := event{Type: "RUN_STARTED", ThreadID: r.thread, RunID: r.id}
	if session != nil {
		started.Metadata = object{"arena": object{"sessionId": session.ID()}}
	}
	r.outbox.Add(started)
}

// resume goes on from the requests that the client has just settled.
func (r *run) resume(session *agent.Session, turn *agent.Turn, taken thread.Replies) error {
	paused, err := thread.PausedAt(r.ctx, session, turn.Start, taken)
	if err != nil {
		return err
	}
	r.start(session, turn.ID, turn.Start-1)
	r.narrator.supplied = taken
	return r.narrator.readPast(r.ctx, r.reader, paused, func(event) {})
}

// rejoin is for a client whose place is unknown. It gets the whole conversation, and
// then the rest of the open turn.
func (r *run) rejoin(session *agent.Session, now agent.Snapshot) error {
	r.start(session, "", 0)
	if now.Turn != nil {
		r.turn = now.Turn.ID
	}
	var past transcript
	if err := r.narrator.readPast(r.ctx, r.reader, now.Seq, past.take); err != nil {
		return err
	}
	r.outbox.Add(past.snapshot())
	for _, opening := range past.unfinished() {
		r.outbox.Add(opening)
	}
	return nil
}

// restate sends the conversation as the log has it, which is how text is taken back.
func (r *run) restate() error {
	var past transcript
	teller := newNarrator(r, nil)
	if err := teller.readPast(r.ctx, thread.NewReader(r.session, teller, 0), r.reader.Seq(), past.take); err != nil {
		return err
	}
	r.outbox.Add(past.snapshot())
	return nil
}
