package events

import "context"

// Event is a value that can be published. Its name, such as "tool:invoke",
// depends on its type alone.
type Event interface{ EventName() string }

// Journal keeps events durably. A runtime that has one records each event before
// it acts on it or publishes it, and does neither if Record fails. Record is
// called concurrently.
type Journal interface {
	Record(ctx context.Context, event Event) error
}
