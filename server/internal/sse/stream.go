// Package sse writes server-sent events. An idle stream holds a timer, and no
// goroutine or buffer of its own.
package sse

import (
	"io"
	"math"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/arena/arena/server/internal/jsonout"
)

const heartbeatInterval = 15 * time.Second

// Stream is an open event stream. It must be closed before its handler returns.
type Stream struct {
	heartbeat *time.Timer

	mu sync.Mutex          // held across a batch, so that no heartbeat falls inside an event
	w  http.ResponseWriter // nil once closed
}

// Open sends the headers and the opening comment.
func Open(w http.ResponseWriter) (*Stream, error) { return OpenWith(w, ": connected\n\n") }

// OpenWith is [Open] for a stream that starts with other lines.
func OpenWith(w http.ResponseWriter, opening string) (*Stream, error) {
	w.Header().Set("Content-Type", "text/event-stream; charset=utf-8")
	w.Header().Set("Cache-Control", "no-cache, no-transform")
	w.Header().Set("X-Accel-Buffering", "no")
	if err := comment(w, opening); err != nil {
		return nil, err
	}
	s := &Stream{w: w}
	s.heartbeat = time.AfterFunc(math.MaxInt64, s.beat)
	s.heartbeat.Reset(heartbeatInterval) // only now, since beat reads the field
	return s, nil
}

// beat leaves a failure to net/http, which then ends the request's context.
func (s *Stream) beat() {
	if !s.mu.TryLock() { // a batch is on its way, and may be for minutes
		s.heartbeat.Reset(heartbeatInterval)
		return
	}
	defer s.mu.Unlock()
	if s.w != nil && comment(s.w, ": heartbeat\n\n") == nil {
		s.heartbeat.Reset(heartbeatInterval)
	}
}

func comment(w http.ResponseWriter, text string) error {
	if _, err := io.WriteString(w, text); err != nil {
		return err
	}
	return http.NewResponseController(w).Flush()
}

// Send delivers the events that fill writes, with one flush.
func (s *Stream) Send(fill func(Batch) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := jsonout.Write(s.w, func(out *jsonout.Writer) error { return fill(Batch{out}) }); err != nil {
		return err
	}
	return http.NewResponseController(s.w).Flush()
}

// Close stops the heartbeat, and waits for one that is being written.
func (s *Stream) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.heartbeat.Stop()
	s.w = nil
}

// Batch takes the events of one Send.
type Batch struct{ out *jsonout.Writer }

// Event writes an event whose data is a JSON value.
func (b Batch) Event(id int64, data any) {
	b.begin(id)
	b.out.Value(data)
	b.out.Raw("\n\n")
}

// Named writes an event that has a name, and an id unless that is zero.
func (b Batch) Named(id int64, name string, data any) {
	if id != 0 {
		b.out.Raw("id: " + strconv.FormatInt(id, 10) + "\n")
	}
	b.out.Raw("event: " + name + "\n")
	b.Data(data)
}

// Data writes an event that has no id, and a JSON value as its data.
func (b Batch) Data(data any) {
	b.out.Raw("data: ")
	b.out.Value(data)
	b.out.Raw("\n\n")
}

// Line writes an event that has no id, and one line of text as its data.
func (b Batch) Line(text string) {
	b.out.Raw("data: " + text + "\n\n")
}

// LongEvent writes an event whose one line of data comes in pieces.
func (b Batch) LongEvent(id int64, data func(*jsonout.Writer) error) error {
	b.begin(id)
	if err := data(b.out); err != nil {
		return err
	}
	b.out.Raw("\n\n")
	return nil
}

func (b Batch) begin(id int64) {
	b.out.Raw("id: ")
	b.out.Raw(strconv.FormatInt(id, 10))
	b.out.Raw("\ndata: ")
}
