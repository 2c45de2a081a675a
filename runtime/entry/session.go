package entry

import (
	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/model"
)

// QueueMode says how many queued messages are delivered at once.
type QueueMode string

// The modes of a queue. Empty is OneAtATime.
const (
	OneAtATime QueueMode = "one-at-a-time"
	AllAtOnce  QueueMode = "all"
)

// Preferences are what has been chosen for one session. A zero field is the default.
type Preferences struct {
	Name             string         `json:"name,omitempty"`
	Model            string         `json:"model,omitempty"`
	Thinking         model.Thinking `json:"thinking,omitempty"`
	ActiveTools      []string       `json:"activeTools"` // nil is all, and empty is none
	SteeringMode     QueueMode      `json:"steeringMode,omitempty"`
	FollowUpMode     QueueMode      `json:"followUpMode,omitempty"`
	ManualCompaction bool           `json:"manualCompaction,omitempty"` // never compact unasked
}

// Configured holds all of a session's preferences after a change.
type Configured struct{ Preferences }

// Instructed replaces what is added to the system message in each request.
type Instructed struct {
	Text string `json:"text"`
}

// ModelReplaced says that the session's model is unusable, and which stands in.
type ModelReplaced struct {
	Wanted  string `json:"wanted"`
	Used    string `json:"used"`
	Message string `json:"message"` // for the user
}

// CompactionReason says why a conversation is summarised.
type CompactionReason string

// The reasons for a compaction.
const (
	Threshold CompactionReason = "threshold" // the window is nearly full
	Overflow  CompactionReason = "overflow"  // the provider refused a request as too long
	Manual    CompactionReason = "manual"
)

// CompactionStarted precedes the request for a summary.
type CompactionStarted struct {
	Reason CompactionReason `json:"reason"`
}

// CompactionEnded is a compaction's one end. Unless it has an error, later requests
// have Summary in place of the messages up to the entry Through. The history stays.
type CompactionEnded struct {
	Reason       CompactionReason `json:"reason"`
	Summary      string           `json:"summary,omitempty"`
	Through      int64            `json:"through,omitempty"`
	TokensBefore int              `json:"tokensBefore,omitempty"` // an estimate
	Usage        model.Usage      `json:"usage,omitzero"`
	Error        *arenaerr.Error  `json:"error,omitempty"` // with the code Cancelled if it was aborted
}

// Replied answers a command that another process sent to the session's owner.
type Replied struct {
	Command string          `json:"command"`         // its id
	Value   int64           `json:"value,omitempty"` // an entry's number or a widget's revision
	Error   *arenaerr.Error `json:"error,omitempty"`
}

func (Configured) kind() string        { return "session.configure" }
func (Instructed) kind() string        { return "session.instruct" }
func (ModelReplaced) kind() string     { return "model.replace" }
func (CompactionStarted) kind() string { return "compaction.start" }
func (CompactionEnded) kind() string   { return "compaction.end" }
func (Replied) kind() string           { return "command.reply" }
