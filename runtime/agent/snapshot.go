package agent

import (
	"context"
	"iter"
	"slices"
	"sort"

	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/runtime/model"
	"github.com/arena/arena/widget"
)

// Snapshot is a session at one committed moment.
type Snapshot struct {
	// Seq is the last entry that it takes in. Deltas may follow it in the log.
	Seq         int64
	Turn        *Turn // the one that is running or waiting, or nil
	LastTurnEnd int64 // the entry that ended the latest turn, or zero
	Pending     []Request
	Imported    int // how many messages of the history came from elsewhere, before the first turn

	Interruption  Interruption    // what Continue would take up
	Queue         []QueuedMessage // oldest first
	Preferences   entry.Preferences
	Usage         model.Usage // of the whole session
	ContextTokens int         // an estimate of the conversation as the model would get it
	Compacting    bool

	session *Session
	history []remembered
}

// Turn is a turn that has not ended.
type Turn struct {
	ID     string
	Prompt string
	Start  int64       // its first entry
	Usage  model.Usage // so far
}

func (t *openTurn) public() *Turn {
	return &Turn{ID: t.id, Prompt: t.prompt, Start: t.start, Usage: t.usage}
}

// Snapshot returns the session as it is now.
func (s *Session) Snapshot(ctx context.Context) (Snapshot, error) {
	var snapshot Snapshot
	err := s.view(ctx, func(st *state) {
		snapshot = Snapshot{
			Seq: st.seq, LastTurnEnd: st.lastTurnEnd, Pending: st.pending(s.ID()),
			Imported: st.imported, session: s, history: slices.Clip(st.history),
			Interruption: st.unfinished, Queue: st.queuedMessages(), Preferences: st.preferences,
			Usage: st.usage, ContextTokens: st.contextTokens(nil), Compacting: st.window.compacting != "",
		}
		if t := st.turn; t != nil {
			snapshot.Turn, snapshot.Interruption = t.public(), NotInterrupted
		}
	})
	return snapshot, err
}

// Messages yields the history, which starts with the system message. They must
// not be changed. Images and large messages are read from the store on the way.
func (s Snapshot) Messages(ctx context.Context) iter.Seq2[model.Message, error] {
	return s.MessagesThrough(ctx, s.Seq)
}

// MessagesThrough yields the history as it was after an earlier entry.
func (s Snapshot) MessagesThrough(ctx context.Context, seq int64) iter.Seq2[model.Message, error] {
	n := sort.Search(len(s.history), func(i int) bool { return s.history[i].seq > seq })
	return s.session.messages(ctx, s.history[:n])
}

// LastText returns the newest words of the model, or "".
func (s Snapshot) LastText(ctx context.Context) (string, error) {
	for _, item := range slices.Backward(s.history) {
		if item.role == model.Assistant {
			if message, err := s.session.recall(ctx, item); err != nil || message.Content != "" {
				return message.Content, err
			}
		}
	}
	return "", nil
}

// Widgets returns the session's widgets, and the last entry that they take in.
func (s *Session) Widgets(ctx context.Context) (widgets widget.Snapshot, seq int64, err error) {
	err = s.view(ctx, func(st *state) { widgets, seq = st.widgets.Snapshot(), st.seq })
	return widgets, seq, err
}
