package client

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"math/rand/v2"
	"net/http"
	"strings"
	"time"

	arenaerr "github.com/arena/arena/errors"
)

const (
	maxEventBytes = 64 << 20
	maxSilence    = 45 * time.Second // three of the server's heartbeats
	firstPause    = 50 * time.Millisecond
	longestPause  = 5 * time.Second
)

// Event is one event of the chat protocol. Its type says which fields are set.
type Event struct {
	ID   string `json:"-"` // for [Session.Events] to go on from
	Type string `json:"type"`

	MessageID  string          `json:"messageId"` // of start
	Delta      string          `json:"delta"`     // of text-delta and reasoning-delta
	ToolCallID string          `json:"toolCallId"`
	ToolName   string          `json:"toolName"`
	Input      json.RawMessage `json:"input"`  // of tool-input-available
	Output     json.RawMessage `json:"output"` // of tool-output-available
	Data       json.RawMessage `json:"data"`   // of the types that start with data-
	Error      string          `json:"error"`  // of trigger:turn-complete, if the turn did not succeed
	Code       arenaerr.Code   `json:"code"`   // of that error

	Raw json.RawMessage `json:"-"` // all of it
}

// Events yields every event after the one with an id, or with no id, from the session's
// beginning: each once and in order, across lost connections and restarts. It leaves out
// data-messages, which [Session.History] has.
//
// It ends only with an error: that of ctx, a refusal such as NotFound, or the last failure
// to connect once Options.ReconnectFor has passed.
func (s *Session) Events(ctx context.Context, after string) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		cursor, retry := after, s.client.newRetry()
		for {
			stopped := false
			err := s.listen(ctx, cursor, func() { retry = s.client.newRetry() }, func(event Event) bool {
				cursor, stopped = event.ID, !yield(event, nil)
				return !stopped
			})
			if stopped {
				return
			} else if err = retry.after(ctx, err); err != nil {
				yield(Event{}, err)
				return
			}
		}
	}
}

// listen reads one connection to its end. Alive is called for each comment, with which a stream also opens.
func (s *Session) listen(ctx context.Context, after string, alive func(), take func(Event) bool) error {
	ctx, hangUp := context.WithCancelCause(ctx)
	defer hangUp(nil)
	silence := time.AfterFunc(maxSilence, func() { hangUp(errors.New("the server has gone silent")) })
	defer silence.Stop()
	r := request{method: http.MethodGet, path: s.realtimePath("/out?messages=false"), header: map[string]string{"Last-Event-ID": after}}
	response, err := s.send(ctx, r)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if kind := response.Header.Get("Content-Type"); !strings.HasPrefix(kind, "text/event-stream") {
		return arenaerr.Internal.Errorf("the server answered with %.200q, and no event stream", kind)
	}
	lines := bufio.NewScanner(watched{response.Body, silence})
	lines.Buffer(nil, maxEventBytes)
	var event Event
	for lines.Scan() {
		switch field, value, _ := bytes.Cut(lines.Bytes(), []byte(": ")); {
		case string(field) == "id":
			event.ID = string(value)
		case string(field) == "data":
			event.Raw = bytes.Clone(value)
		case len(lines.Bytes()) > 0: // a comment
			alive()
		case event.Raw != nil: // only its blank line shows that an event came whole
			if err := json.Unmarshal(event.Raw, &event); err != nil {
				return arenaerr.Corrupt.Errorf("event %s cannot be read: %w", event.ID, err)
			} else if !take(event) {
				return nil
			}
			event = Event{}
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return arenaerr.Limit.Errorf("event %s is larger than %d MB", event.ID, maxEventBytes>>20)
	}
	return errors.Join(errors.New("the event stream ended"), lines.Err())
}

// watched runs a timer only while it waits for bytes, so that a slow consumer is no silence.
type watched struct {
	io.Reader
	silence *time.Timer
}

func (w watched) Read(p []byte) (int, error) {
	w.silence.Reset(maxSilence)
	defer w.silence.Stop()
	return w.Reader.Read(p)
}

// retry paces the attempts of one outage.
type retry struct {
	patience time.Duration
	since    time.Time // of its first failure
	pause    time.Duration
}

func (c *Client) newRetry() retry { return retry{patience: c.options.ReconnectFor, pause: firstPause} }

// after waits for the next attempt, or returns why there is to be none.
func (r *retry) after(ctx context.Context, failure error) error {
	if r.since.IsZero() {
		r.since = time.Now()
	}
	if ctx.Err() != nil {
		return ctx.Err()
	} else if !passing(failure) || time.Since(r.since) >= r.patience {
		return failure
	}
	wait := r.pause + rand.N(r.pause) // so that a restarted server's clients do not all come at once
	r.pause = min(2*r.pause, longestPause/2)
	select {
	case <-time.After(wait):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// passing tells an outage from a refusal.
func passing(err error) bool {
	status := statusOf(err)
	_, coded := errors.AsType[*arenaerr.Error](err)
	return !coded || status == http.StatusTooManyRequests || status >= http.StatusBadGateway
}

// persist repeats a request that does no harm if it arrives twice, through an outage.
func (c *Client) persist(ctx context.Context, attempt func() error) error {
	for retry := c.newRetry(); ; {
		err := attempt()
		if err == nil {
			return nil
		} else if err = retry.after(ctx, err); err != nil {
			return err
		}
	}
}
