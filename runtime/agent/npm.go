package agent

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/history"
	"github.com/arena/arena/runtime/policy"
	"github.com/arena/arena/runtime/store"
)

// NPMAttribute is the attribute of a session that the npm server made. It holds
// that session's session.json, or {} if it had none.
const NPMAttribute = "npm"

const (
	maxNPMSessionBytes = 1 << 20
	maxNPMHistoryBytes = 512 << 20
)

type npmSession struct {
	Version             int
	ID                  string
	CurrentDate         string
	Timezone            string
	Location            struct{ City, Region, Country string }
	CreatedAt           int64
	PendingInterruption bool
}

// adoptNPM enters a session of the npm server into the catalog. Its history is
// read on first use, so that a damaged one can be reported to its owner, and mended.
func (h *Host) adoptNPM(ctx context.Context, id string) error {
	path := filepath.Join(h.sessionDir(id), "session.json")
	stored := npmSession{CreatedAt: time.Now().UnixMilli()}
	data, err := readAtMost(path, maxNPMSessionBytes)
	switch {
	case errors.Is(err, fs.ErrNotExist): // the npm command line keeps a history only
		if _, err := os.Stat(filepath.Join(h.sessionDir(id), "history.json")); err != nil {
			return arenaerr.NotFound.Errorf("there is no session %s", id)
		}
		data, err = []byte("{}"), nil
	case err == nil:
		if err = json.Unmarshal(data, &stored); err == nil && (stored.Version != 1 || stored.ID != id) {
			err = errors.New("its version is not 1, or its id is not its folder's name")
		}
	}
	if err != nil {
		return unreadable(path, err)
	}
	place := []string{stored.Location.City, stored.Location.Region, stored.Location.Country}
	place = slices.DeleteFunc(place, func(s string) bool { return s == "" })
	_, err = h.add(ctx,
		store.Session{ID: id, Created: time.UnixMilli(stored.CreatedAt), Attributes: map[string]json.RawMessage{NPMAttribute: data}},
		settings{Setup{Virtual: true, Profile: policy.Chat}, Locale{stored.CurrentDate, stored.Timezone, strings.Join(place, ", ")}})
	return err
}

// awaitsNPMHistory reports whether the session may have a history that its log lacks.
func (s *Session) awaitsNPMHistory(st *state) bool {
	return st.seq == 0 && s.info.Attributes[NPMAttribute] != nil
}

func (l *live) importNPMLocked(ctx context.Context, s *Session) error {
	path := filepath.Join(s.host.sessionDir(s.ID()), "history.json")
	data, err := readAtMost(path, maxNPMHistoryBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return unreadable(path, err)
	}
	messages, err := history.Parse(data)
	if err != nil {
		return unreadable(path, err)
	}
	var stored npmSession
	_ = json.Unmarshal(s.info.Attributes[NPMAttribute], &stored) // it was decoded when it was stored
	return l.importLocked(ctx, messages, stored.PendingInterruption)
}

func unreadable(path string, cause error) error {
	return arenaerr.Corrupt.Errorf("%s cannot be read, and was left as it is: %w", path, cause).With("file", path)
}

func readAtMost(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	if int64(len(data)) > limit {
		return nil, arenaerr.Limit.Errorf("it is larger than %d MB", limit>>20)
	}
	return data, err
}

// withoutNPMHistory returns a handle that works even if that history is damaged.
func (s *Session) withoutNPMHistory() *Session {
	other := s.With(s.Setup())
	other.info.Attributes, other.original = nil, s.original
	return other
}
