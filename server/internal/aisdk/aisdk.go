// Package aisdk is the face that speaks the AI SDK's UI message stream, for useChat.
// A turn is one assistant message, which goes on in a further request after each wait.
package aisdk

import (
	"io"
	"net/http"
	"strconv"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/server/internal/auth"
	"github.com/arena/arena/server/internal/httpjson"
	"github.com/arena/arena/server/internal/route"
	"github.com/arena/arena/server/internal/thread"
)

var errNoReply = arenaerr.Conflict.Errorf("this message answers nothing that the chat has asked: send a new message, or resume the stream")

// Face serves the AI SDK's default transport.
type Face struct{ Threads *thread.Threads }

// Routes returns the face's table.
func (f *Face) Routes() []route.Route {
	on := func(method, suffix string, handle route.Handler) route.Route {
		return route.Route{Method: method, Path: "/api/ai-sdk" + suffix, Credential: auth.Client, Handle: handle, Fail: fail}
	}
	return []route.Route{
		on(http.MethodPost, "", f.send),
		on(http.MethodGet, "/{thread}/stream", f.resume),
		on(http.MethodGet, "/{thread}/messages", f.messages),
		on(http.MethodPost, "/{thread}/cancel", f.Threads.Cancel),
	}
}

// fail answers in plain text, since the transport makes the body its error's message.
func fail(w http.ResponseWriter, err *arenaerr.Error) error {
	httpjson.SetFailureHeaders(w, err)
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(httpjson.Status(err.Code))
	_, unsent := io.WriteString(w, err.Error())
	return unsent
}

// response is one request's stream.
type response struct {
	outbox  thread.Outbox[chunk]
	cancels bool
	resets  bool
}

func newResponse(r *http.Request) (*response, error) {
	cancels, err := thread.CancelsOnHangUp(r)
	version, _ := strconv.Atoi(r.URL.Query().Get("version")) // any other gets what all versions take
	return &response{cancels: cancels, resets: version >= 7}, err
}

func (s *response) serve(w http.ResponseWriter, r *http.Request, reader *thread.Reader, turn string) error {
	w.Header().Set("X-Vercel-AI-UI-Message-Stream", "v1")
	return reader.Serve(r.Context(), w, thread.Stream{Turn: turn, Drain: s.outbox.Drain, CancelOnHangUp: s.cancels, Trailer: "[DONE]"})
}

func (s *response) serveWhole(w http.ResponseWriter, r *http.Request, turn thread.Turn) error {
	teller := &narrator{session: turn.Session.ID(), emit: s.outbox.Add, resets: s.resets}
	return s.serve(w, r, thread.NewReader(turn.Session, teller, turn.After), turn.ID)
}

func (f *Face) send(w http.ResponseWriter, r *http.Request, caller auth.Caller) error {
	out, err := newResponse(r)
	if err != nil {
		return err
	}
	var in input
	if err := httpjson.ReadUpTo(r, thread.MaxBodyBytes, &in); err != nil {
		return err
	}
	subject, err := in.subject()
	if err != nil {
		return err
	} else if subject.Role == "assistant" {
		return f.goOn(w, r, caller, in.ID, subject, out)
	}
	message, err := in.messageOf(subject)
	if err != nil {
		return err
	}
	turn, err := f.Threads.Say(r, caller, in.ID, message)
	if err != nil {
		return err
	}
	return out.serveWhole(w, r, turn)
}

// goOn takes the replies in an assistant message, and sends the rest of that message.
// If someone else has answered, the rest shows what came of their answer.
func (f *Face) goOn(w http.ResponseWriter, r *http.Request, caller auth.Caller, chat string, message sentMessage, out *response) error {
	ctx, replies := r.Context(), message.replies()
	session, err := f.Threads.Find(ctx, caller, chat)
	if err != nil {
		return err
	} else if session == nil {
		return errNoReply
	}
	start, turn, err := thread.StartOf(ctx, session, message.ID)
	var paused int64
	if err == nil && start > 0 {
		paused, err = thread.PausedAt(ctx, session, start, replies)
	}
	if err != nil {
		return err
	} else if paused == 0 {
		return errNoReply
	}
	now, err := session.Snapshot(ctx)
	if err == nil && now.Turn != nil && now.Turn.ID == turn {
		_, err = thread.Settle(ctx, session, now, replies, caller.Name())
	}
	if err != nil {
		return err
	}
	teller := &narrator{session: session.ID(), emit: func(chunk) {}, replies: replies, resets: out.resets}
	reader := thread.NewReader(session, teller, start-1)
	if err := reader.Read(ctx, paused); err != nil {
		return err
	}
	teller.emit = out.outbox.Add
	teller.emit(chunk{Type: "start", MessageID: message.ID})
	return out.serve(w, r, reader, turn)
}

// resume tells the open turn from its start.
func (f *Face) resume(w http.ResponseWriter, r *http.Request, caller auth.Caller) error {
	out, err := newResponse(r)
	if err != nil {
		return err
	}
	session, err := f.Threads.Find(r.Context(), caller, r.PathValue("thread"))
	if session == nil {
		return httpjson.Done(w, err)
	}
	now, err := session.Snapshot(r.Context())
	if err != nil || now.Turn == nil {
		return httpjson.Done(w, err)
	}
	return out.serveWhole(w, r, thread.Turn{Session: session, ID: now.Turn.ID, After: now.LastTurnEnd})
}

// messages returns the chat for a page to start from. The open turn's reply is there as
// far as it has come; resuming the stream replaces it, and asks what is pending.
func (f *Face) messages(w http.ResponseWriter, r *http.Request, caller auth.Caller) error {
	past := transcript{messages: []*message{}}
	session, err := f.Threads.Find(r.Context(), caller, r.PathValue("thread"))
	if err != nil {
		return err
	} else if session != nil {
		now, err := session.Snapshot(r.Context())
		if err != nil {
			return err
		}
		teller := &narrator{session: session.ID(), emit: past.take, said: past.said, resets: true}
		if err := thread.NewReader(session, teller, 0).Read(r.Context(), now.Seq); err != nil {
			return err
		}
	}
	return httpjson.Reply(w, http.StatusOK, past.messages)
}
