// Package entry is the vocabulary of a session's log. Everything that happens
// in a session is one of these entries, committed before anyone sees it.
//
// Each entry makes sense by itself, so a reader may start anywhere. A turn reads:
//
//	TurnStarted
//	  StepStarted, (PartStarted | Delta | PartEnded | Retried | StepReset)*, StepEnded
//	  for each call: CallInvoked, CallReached, CallStarted, widget entries, CallEnded, Audited
//	  ...more steps
//	TurnEnded
//
// A call that needs a person has InputRequested among its entries. That request
// ends with InputAnswered, InputWithdrawn or the call. A call that a stopped turn
// never got to has only CallEnded and Audited. Calls and widget changes also
// happen outside turns.
//
// Delivered comes between steps. A compaction comes before a step, within one that
// overflowed, or outside turns. Changes to the queue and the preferences, and
// Replied, come at any time and belong to no turn.
//
// The JSON form of these types is a stored format: a field may be added, and
// any other change is a new kind. So a type switch on a Body should pass over
// the types that it does not know.
package entry

import (
	"time"
)

// Entry is one thing that happened in a session. Treat it as read-only.
type Entry struct {
	Seq  int64 // from 1, without holes
	Time time.Time
	Turn string // the id of the turn that it belongs to, if any
	Body Body
}

// Body is one of the types of this package.
type Body interface{ kind() string }
