// Package store is the contract between Arena and the place where sessions are
// kept, with an implementation in memory. Each SQL store is a package of its own.
//
// A store knows nothing of what records mean. It keeps each session's records
// in order, lets one process at a time write them, and says when another
// process has.
//
// An open Store stands for one process: several may be open on the same data,
// and closing one frees its sessions as its death would. Every method is safe
// for concurrent use. Failures carry the code NotFound for an unknown session,
// Conflict for a lease that this process does not hold (its session may be gone),
// Closed after Close, Cancelled or Timeout for a context that ended before the
// work began, and Storage for a fault of the medium. Times are kept to the
// millisecond. What a method is given or returns is not changed afterwards, by
// either side.
//
// These interfaces will gain no method. A new ability is an optional interface,
// as [Prober] is, and a new field of a struct is set only for a store that has
// that ability. A store keeps kinds, data and attributes whatever they hold.
package store

import (
	"context"
	"encoding/json"
	"time"
)

// Store is everything that Arena keeps.
type Store interface {
	Catalog
	Log
	Inbox
	Blobs
	Settings

	// Close ends Watch and gives up this process's leases without releasing them,
	// so that their sessions become orphans. It may be called again.
	Close() error
}

// Catalog keeps what is known of sessions without reading their logs.
type Catalog interface {
	// Create adds an idle session and its first records, all or nothing. The
	// records count from 1: others are a Conflict, as is an id that is taken. An
	// empty id is a Validation error.
	Create(ctx context.Context, session Session, records []Record) error
	// Session returns one session.
	Session(ctx context.Context, id string) (Session, error)
	// Update applies change to the session and stores its User, Title, Hidden and
	// Attributes, with no other update in between, from any process. An error from
	// change is returned and stores nothing. Change gets a copy of its own, whose
	// Attributes are not nil, and must not use the store.
	Update(ctx context.Context, id string, change func(*Session) error) error
	// List returns sessions, the most recently updated first, then by falling id.
	List(ctx context.Context, query Query) ([]Session, error)
	// Delete removes a leased session with its inbox, the blobs that no other
	// session has, and all its records but those of the class Audit. Its id
	// may then be used again.
	Delete(ctx context.Context, lease Lease) error
}

// Session is a session's line in the catalog.
type Session struct {
	ID      string
	User    string // whose it is, for a host that has users
	Title   string
	Hidden  bool   // left out of lists that do not ask for it
	Status  Status // set by commits
	Created time.Time
	Updated time.Time // Created, or the time of the last record that is no Fragment
	// Attributes are settings and credentials, each under its owner's key. A value
	// may come back spelled differently; one that is no JSON is a Validation error.
	Attributes map[string]json.RawMessage
}

// Status says what a session is doing.
type Status string

// The statuses of a session.
const (
	Idle    Status = "idle"
	Running Status = "running"
	Waiting Status = "waiting" // a question or an approval is pending
)

// Query selects sessions. Its zero value lists all that are not hidden.
type Query struct {
	User       string // only this user's
	Status     Status // only those with this status
	WithHidden bool
	// UpdatedBefore and BeforeID name a place in the list, to start after it: pass
	// those of a page's last session. With no id, that whole instant is left out.
	UpdatedBefore time.Time
	BeforeID      string
	Limit         int // zero is no limit
}

// Log keeps each session's records.
type Log interface {
	// Claim makes this process the session's owner under a higher epoch, which ends
	// every earlier lease, its own too. It is Busy while another live process owns it.
	Claim(ctx context.Context, id string) (Lease, error)
	// Commit writes the batches, each of another session, in one transaction that
	// survives the death of the process. A batch whose lease has ended, whose
	// records do not continue the log, or whose session is in this commit already,
	// is left out, and its place in refused holds a Conflict; refused is nil if
	// there is none. With err, nothing was written and the leases stand.
	Commit(ctx context.Context, batches []Batch) (refused []error, err error)
	// Read returns a session's records in order. It stops short of the span's limits
	// only at the end.
	Read(ctx context.Context, id string, span Span) ([]Record, error)
	// Audit returns the records of the class Audit, of deleted sessions too, in
	// the order of their commits.
	Audit(ctx context.Context, query AuditQuery) ([]AuditRecord, error)
	// Orphans returns the ids of the sessions whose owner died holding them, sorted.
	Orphans(ctx context.Context) ([]string, error)
	// Watch calls changed with the id of each session whose log or inbox another
	// process adds to, or that it deletes, from when the store was opened until
	// ctx ends or the store closes; then it returns nil. It may report a session
	// needlessly, and pass over a letter that is taken already. There is one Watch
	// at a time: a second is a Conflict, and a later one goes on where the last
	// ended, after an error too. Changed must not block.
	Watch(ctx context.Context, changed func(id string)) error
}

// Lease is the right to write a session's log.
type Lease struct {
	Session string
	Epoch   int64
	Head    int64 // the number of the last record when the lease was given
}

// Batch is one session's part of a commit.
type Batch struct {
	Lease   Lease
	Records []Record // may be empty
	Status  Status   // empty leaves it as it is
	Title   string   // taken only by a session that has none
	Release bool     // end the lease with this commit
}

// Record is one entry of a log, encoded.
type Record struct {
	Seq   int64 // from 1, without holes
	Time  time.Time
	Class Class
	Kind  string
	Turn  string // the turn that it belongs to, if any
	Data  []byte
}

// Class says how a record is looked for, so that a store can keep the frequent
// ones cheaply.
type Class int

// The classes of records.
const (
	Milestone Class = iota // needed to know the session's state
	Fragment               // a piece of a stream, which a later milestone sums up
	Audit                  // a milestone that outlives its session
)

// Span selects records of one session.
type Span struct {
	After         int64 // start with the record after this one
	SkipFragments bool
	Limit         int // at most this many; zero is no limit
	MaxBytes      int // stop after the record whose data reaches this total; zero is no limit
}

// AuditQuery selects audit records.
type AuditQuery struct {
	Session string // only this session's
	After   int64  // a Position
	Before  int64  // a Position, or zero. If it is set, After is not, and the newest come first
	Limit   int    // zero is no limit
}

// AuditRecord is an audit record with its place among all of them.
type AuditRecord struct {
	Record
	Session  string
	Position int64
}

// Inbox carries requests to a session's owner from other processes.
type Inbox interface {
	// Post leaves a letter for whoever owns the session, now or next.
	Post(ctx context.Context, id string, letter []byte) error
	// Take removes and returns the session's letters, oldest first. A lease that
	// has ended is a Conflict.
	Take(ctx context.Context, lease Lease) ([][]byte, error)
}

// Blobs keeps large values, each once, under the hex SHA-256 of its bytes.
type Blobs interface {
	// PutBlob stores data for a session and returns its hash.
	PutBlob(ctx context.Context, id string, data []byte) (hash string, err error)
	// Blob returns what was put for that session, or NotFound.
	Blob(ctx context.Context, id, hash string) ([]byte, error)
}

// Settings keeps small values that belong to no session.
type Settings interface {
	// Setting returns the value of key, or nil.
	Setting(ctx context.Context, key string) ([]byte, error)
	// UpdateSetting replaces the value of key with what change makes of it, with no
	// other update in between; nil removes it. An error from change is returned
	// and stores nothing. Change must not use the store.
	UpdateSetting(ctx context.Context, key string, change func(old []byte) ([]byte, error)) error
}
