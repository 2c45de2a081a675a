package command

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/arena/arena/cmd/arena/internal/textfile"
	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/executor/workspace"
	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/history"
	"github.com/arena/arena/runtime/model"
)

const maxHistoryMB = 512

// readHistory returns the conversation in --history-file. An absent or empty file starts one.
func readHistory(folder *workspace.Workspace, name string) ([]model.Message, error) {
	rel, err := folder.Resolve(name)
	if err != nil {
		return nil, arenaerr.Validation.Errorf("--history-file must lie inside the workspace: %w", err)
	}
	var messages []model.Message
	text, err := textfile.Read(filepath.Join(folder.Dir(), rel), maxHistoryMB)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case !utf8.ValidString(text): // decoding would replace those bytes, and the rewrite would lose them
		err = errors.New("it is not UTF-8; save it as UTF-8")
	case strings.TrimSpace(text) != "":
		messages, err = history.Parse([]byte(text))
	}
	if err != nil {
		return nil, arenaerr.Corrupt.Errorf("--history-file %s was left as it is: %w", name, err)
	}
	return messages, nil
}

// writeHistory replaces --history-file in one step.
func writeHistory(ctx context.Context, session *agent.Session, folder *workspace.Workspace, name string) error {
	data, err := encodeHistory(ctx, session)
	if err == nil {
		_, err = folder.WriteFile(name, data)
	}
	if err != nil {
		return arenaerr.Storage.Errorf("--history-file was not written, but --session-id %s continues the conversation: %w", session.ID(), err)
	}
	return nil
}

func encodeHistory(ctx context.Context, session *agent.Session) ([]byte, error) {
	snapshot, err := session.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	messages := []history.Message{}
	for message, err := range snapshot.Messages(ctx) {
		if err != nil {
			return nil, err
		}
		messages = append(messages, history.From(message))
	}
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	err = encoder.Encode(map[string]any{"messages": messages})
	return data.Bytes(), err
}
