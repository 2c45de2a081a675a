package events

import (
	"reflect"
	"slices"
	"sync/atomic"
)

// everyName is the key of the subscribers to all events, and no event's name.
const everyName = "\x00"

type subscriber struct {
	handle    func(Event)
	after     uint64 // the serial of the last event queued before it came
	cancelled atomic.Bool
}

func (s *subscriber) wants(e *envelope) bool {
	return e.serial > s.after && (e.only == nil || e.only == s) && !s.cancelled.Load()
}

// Subscribe calls handler for each event of type E. Cancel may be called at
// any time, and again; it does not wait for a handler that is under way.
func Subscribe[E Event](bus *Bus, handler func(E)) (cancel func()) {
	name := everyName
	// Only a plain value can be asked for its name without having one.
	if kind := reflect.TypeFor[E]().Kind(); kind != reflect.Interface && kind != reflect.Pointer {
		var zero E
		name = zero.EventName()
	}
	return bus.subscribe(name, func(event Event) {
		if typed, ok := event.(E); ok {
			handler(typed)
		}
	})
}

// SubscribeAll calls handler for every event.
func (b *Bus) SubscribeAll(handler func(Event)) (cancel func()) {
	return b.subscribe(everyName, handler)
}

func (b *Bus) subscribe(name string, handle func(Event)) (cancel func()) {
	b.mu.Lock()
	s := &subscriber{handle: handle, after: b.queued}
	b.subscribers[name] = append(slices.Clip(b.subscribers[name]), s)
	for _, event := range b.retained {
		b.queueLocked(event, s)
	}
	b.mu.Unlock()
	b.Deliver()

	return func() {
		s.cancelled.Store(true)
		b.mu.Lock()
		defer b.mu.Unlock()
		b.subscribers[name] = slices.DeleteFunc(slices.Clone(b.subscribers[name]), func(other *subscriber) bool { return other == s })
	}
}
