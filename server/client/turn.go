package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"iter"
	"net/http"
	"slices"
	"time"

	arenaerr "github.com/arena/arena/errors"
)

const (
	turnComplete   = "trigger:turn-complete"
	cancelPatience = 10 * time.Second
)

// Message is what a user says.
type Message struct {
	// ID may be empty. A message whose id the session has seen does not run again, so a
	// program that restarts can pick its turn up by repeating it.
	ID          string
	Text        string
	Attachments []Attachment
}

// Send starts a turn and returns its message's id. While another is open, it is Busy.
func (s *Session) Send(ctx context.Context, message Message) (id string, err error) {
	parts := []object{{"type": "text", "text": message.Text}}
	for _, attachment := range message.Attachments {
		parts = append(parts, object{"type": "file", "path": attachment.Path})
	}
	var reply struct{ MessageID string }
	body := object{"kind": "message", "payload": object{"messageId": message.ID, "message": object{"parts": parts}}}
	err = exchange(ctx, s.send, http.MethodPost, s.realtimePath("/in/append"), body, &reply)
	return reply.MessageID, err
}

// Stream sends a message and yields its turn's events, from start to trigger:turn-complete,
// as [Session.Events] does. A turn that does not succeed has its error after them. Leaving
// the loop, or the end of ctx, leaves the turn running.
func (s *Session) Stream(ctx context.Context, message Message) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		id, cursor, err := s.begin(ctx, message)
		if err != nil {
			yield(Event{}, err)
			return
		}
		started := false
		for event, err := range s.Events(ctx, cursor) {
			if started = started || event.Type == "start" && event.MessageID == id; !started && err == nil {
				continue
			}
			if !yield(event, err) {
				return
			} else if event.Type == turnComplete {
				if event.Error != "" {
					yield(Event{}, event.Code.Errorf("%s", event.Error))
				}
				return
			}
		}
	}
}

// begin sends a message, and returns a cursor from before its turn. For a message with
// an id of the caller's, which may have run long ago, that is the session's beginning.
func (s *Session) begin(ctx context.Context, message Message) (id, cursor string, err error) {
	if _, cursor, err = s.widgets(ctx); err != nil {
		return "", "", err
	} else if message.ID != "" {
		cursor = ""
	}
	message.ID = cmp.Or(message.ID, rand.Text())
	return message.ID, cursor, s.client.persist(ctx, func() error {
		_, err := s.Send(ctx, message)
		return err
	})
}

// Answerer answers a question or an approval. Its error cancels the turn.
type Answerer func(context.Context, Request) ([]Answer, error)

// Run sends a message, waits for its turn to end, and returns the model's last words. A
// turn that does not succeed is an error. If ctx ends, so does the turn. With a nil
// answerer, a request waits for someone else, as in the web app.
func (s *Session) Run(ctx context.Context, message Message, answer Answerer) (text string, err error) {
	var words []byte
	open := false
	for event, err := range s.Stream(ctx, message) {
		var refusal error
		switch event.Type {
		case "start", turnComplete:
			open = event.Type == "start"
		case "text-delta":
			words = append(words, event.Delta...)
		case "data-agent-status", "data-step-reset":
			var status struct{ Phase string }
			if json.Unmarshal(event.Data, &status) == nil && (status.Phase == "model" || status.Phase == "") {
				words = words[:0]
			}
		case "data-user-input-request":
			refusal = s.consult(ctx, event, answer)
		}
		if open && (refusal != nil || ctx.Err() != nil) {
			return string(words), errors.Join(cmp.Or(refusal, ctx.Err()), s.abandon(ctx))
		} else if err != nil {
			return string(words), err
		}
	}
	return string(words), nil
}

func (s *Session) abandon(ctx context.Context) error {
	ctx, stop := context.WithTimeout(context.WithoutCancel(ctx), cancelPatience)
	defer stop()
	_, err := s.Cancel(ctx)
	return err
}

// consult puts a request to the answerer, unless it is from a replay and has been settled.
func (s *Session) consult(ctx context.Context, event Event, answer Answerer) error {
	var asked Request
	if err := json.Unmarshal(event.Data, &asked); err != nil || answer == nil {
		return err
	}
	var pending []Request
	err := s.client.persist(ctx, func() (err error) {
		pending, err = s.Requests(ctx)
		return err
	})
	if err != nil || !slices.ContainsFunc(pending, func(r Request) bool { return r.ID == asked.ID }) {
		return err
	}
	answers, err := answer(ctx, asked)
	if err != nil {
		return err
	}
	err = s.client.persist(ctx, func() error { return s.Answer(ctx, asked.ID, answers) })
	if errors.Is(err, arenaerr.Conflict) { // someone else was faster
		return nil
	}
	return err
}

// Cancel ends the open turn, and reports whether there was one. When it returns, the
// session takes a new message.
func (s *Session) Cancel(ctx context.Context) (bool, error) {
	var reply struct{ Cancelled bool }
	err := s.do(ctx, http.MethodPost, "/cancel", nil, &reply)
	return reply.Cancelled, err
}
