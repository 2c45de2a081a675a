// Package fault words the failures that every store reports alike.
package fault

import (
	"context"

	arenaerr "github.com/arena/arena/errors"
)

// Context returns the coded error of a context that has ended, or nil.
func Context(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return arenaerr.From(err, arenaerr.Cancelled)
	}
	return nil
}

// Closed reports a call after Close.
func Closed() error { return arenaerr.Closed.Errorf("the store is closed") }

// Watched reports a second Watch.
func Watched() error {
	return arenaerr.Conflict.Errorf("the store is being watched already: end that Watch first")
}

// NoID reports a new session that has no id.
func NoID() error { return arenaerr.Validation.Errorf("a session needs an id") }

// NoSession reports an unknown session.
func NoSession(id string) error {
	return arenaerr.NotFound.Errorf("there is no session %q", id)
}

// NoBlob reports a hash that was not put for the session.
func NoBlob(id, hash string) error {
	return arenaerr.NotFound.Errorf("session %q has no blob %q", id, hash)
}

// Exists reports an id that is taken.
func Exists(id string) error {
	return arenaerr.Conflict.Errorf("session %q exists already: choose another id", id)
}

// Owned reports a session that another live process holds.
func Owned(id string) error {
	return arenaerr.Busy.Errorf("session %q is in use by another process: try again when that has finished", id)
}

// LeaseEnded reports a lease that this process does not hold.
func LeaseEnded(id string) error {
	return arenaerr.Conflict.Errorf("the lease on session %q has ended: claim the session again", id)
}

// Repeated reports a session's second batch in one commit.
func Repeated(id string) error {
	return arenaerr.Conflict.Errorf("session %q has two batches in one commit: join them", id)
}

// Hole reports a record that does not continue its log.
func Hole(id string, got, want int64) error {
	return arenaerr.Conflict.Errorf("record %d does not continue session %q, whose next is %d", got, id, want)
}

// Attributes reports attributes that JSON cannot hold.
func Attributes(id string, cause error) error {
	return arenaerr.Validation.Errorf("the attributes of session %q must be JSON: %w", id, cause)
}
