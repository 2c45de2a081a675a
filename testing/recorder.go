package arenatest

import (
	"context"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/arena/arena/events"
)

// patience is how long the kit waits for what should take no time at all.
const patience = 10 * time.Second

// Recorder keeps events in order. It is safe for concurrent use.
type Recorder struct {
	mu     sync.Mutex
	events []events.Event
	grown  chan struct{} // closed at the next event; nil unless someone waits
}

// Record returns a recorder of all that bus carries from now on.
func Record(bus *events.Bus) *Recorder {
	r := new(Recorder)
	bus.SubscribeAll(r.add)
	return r
}

func (r *Recorder) add(event events.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.events = append(r.events, event)
	if r.grown != nil {
		close(r.grown)
		r.grown = nil
	}
}

// Events returns the events so far.
func (r *Recorder) Events() []events.Event {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.events)
}

// Names returns the names of the events so far.
func (r *Recorder) Names() []string {
	var names []string
	for _, event := range r.Events() {
		names = append(names, event.EventName())
	}
	return names
}

// EventsOf returns the events so far that are of type E.
func EventsOf[E events.Event](r *Recorder) []E {
	var found []E
	for _, event := range r.Events() {
		if typed, ok := event.(E); ok {
			found = append(found, typed)
		}
	}
	return found
}

// Await returns the first event of type E, past or to come, that match accepts.
// A nil match accepts any. The test fails if none comes within ten seconds.
func Await[E events.Event](t testing.TB, r *Recorder, match func(E) bool) E {
	t.Helper()
	deadline := time.NewTimer(patience)
	defer deadline.Stop()
	for {
		grown := r.growth()
		for _, event := range EventsOf[E](r) {
			if match == nil || match(event) {
				return event
			}
		}
		select {
		case <-grown:
		case <-deadline.C:
			var none E
			t.Fatalf("no matching %T came in %v; the events were %v", none, patience, r.Names())
			return none
		}
	}
}

func (r *Recorder) growth() <-chan struct{} {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.grown == nil {
		r.grown = make(chan struct{})
	}
	return r.grown
}

// Journal is a journal in memory, which is read like any [Recorder]. Its zero
// value is ready.
type Journal struct {
	Recorder

	// Refuse, if not nil, is asked first: its error fails the write. Change it
	// only while nothing is running.
	Refuse func(events.Event) error
}

// Record keeps event, unless it is refused.
func (j *Journal) Record(_ context.Context, event events.Event) error {
	if j.Refuse != nil {
		if err := j.Refuse(event); err != nil {
			return err
		}
	}
	j.add(event)
	return nil
}
