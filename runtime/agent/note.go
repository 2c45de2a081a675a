package agent

import (
	"context"
	"encoding/json"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/entry"
)

const maxNoteBytes = 64 << 10

// Note appends the JSON form of data to the log, under a topic, for whoever follows
// the session. Together they are at most 64 KiB.
func (s *Session) Note(ctx context.Context, topic string, data any) error {
	encoded, err := json.Marshal(data)
	if err != nil {
		return arenaerr.Validation.Errorf("a note's data must have a JSON form: %w", err)
	}
	if len(topic)+len(encoded) > maxNoteBytes {
		return arenaerr.Limit.Errorf("a note is at most %d KiB", maxNoteBytes>>10)
	}
	_, err = s.command(ctx, command{Note: &entry.Noted{Topic: topic, Data: encoded}})
	return err
}
